"""One server and one browser for all the tests, so each test uses ids of its own."""

from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser

pytest.register_assert_rewrite(f"{__package__}.browser")

from .browser import Console, chromium  # noqa: E402
from .server import Server, serving  # noqa: E402


@pytest.fixture(scope="package")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    with serving(tmp_path_factory.mktemp("console")) as running:
        yield running


@pytest.fixture(scope="package")
def browser() -> Iterator[Browser]:
    with chromium() as running:
        yield running


@pytest.fixture
def visitor(browser: Browser, server: Server) -> Iterator[Console]:
    """Not signed in. Any error in the page fails the test."""
    console = Console(browser, server)
    yield console
    console.page.context.close()
    assert console.faults == []


@pytest.fixture
def console(visitor: Console) -> Console:
    """Signed in, with every scope."""
    visitor.sign_in(visitor.server.key)
    return visitor
