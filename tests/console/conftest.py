"""One server and one browser for all the tests, so each test uses ids of its own."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser

pytest.register_assert_rewrite(f"{__package__}.browser")

from .browser import Console, chromium  # noqa: E402
from .frontier import frontier  # noqa: E402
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
    """Not signed in."""
    yield from _checked(Console(browser, server))


@pytest.fixture
def console(visitor: Console) -> Console:
    """Signed in, with every scope."""
    visitor.sign_in(visitor.server.key)
    return visitor


@pytest.fixture
def alone(browser: Browser, tmp_path: Path) -> Iterator[Console]:
    """Signed in to a server of its own, which has the stand-in frontier and shadows every call."""
    with frontier() as settings, serving(tmp_path, CALLMEM_PROMOTION_SHADOW_SAMPLE="1", **settings) as server:
        yield from _signed_in(browser, server)


@pytest.fixture
def doubting(browser: Browser, tmp_path: Path) -> Iterator[Console]:
    """Signed in to a server of its own, which is sure of no request, however good the model."""
    with serving(tmp_path, CALLMEM_TASKS="{request = {sure = 1.0}}") as server:
        yield from _signed_in(browser, server)


def _signed_in(browser: Browser, server: Server) -> Iterator[Console]:
    console = Console(browser, server)
    console.sign_in(server.key)
    return _checked(console)


def _checked(console: Console) -> Iterator[Console]:
    """Any error in the page fails the test."""
    yield console
    console.page.context.close()
    assert console.faults == []
