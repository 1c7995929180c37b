"""A page of the console in Chromium, and what every test asks of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from playwright.sync_api import Browser, ConsoleMessage, Locator, expect, sync_playwright

from .server import ROOT, Server

AXE = Path(os.environ.get("CALLMEM_TEST_AXE", ROOT / ".venv/node_modules/axe-core/axe.min.js"))
WIDE, NARROW = (1360, 900), (375, 740)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Only a test that fails waits this long.
PATIENCE_MS = 120_000


@contextmanager
def chromium() -> Iterator[Browser]:
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "the console's tests need Chromium on PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


class Console:
    """`faults` gathers uncaught errors, violations of the content security policy, and all else logged as an error."""

    def __init__(self, browser: Browser, server: Server, **options: Any) -> None:
        self.server = server
        self.faults: list[str] = []
        self.expected_statuses: set[int] = set()
        """Chromium logs every refused request. A test names those that it means to cause."""
        self.page = browser.new_context(base_url=server.url, reduced_motion="reduce", **options).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("console", self._logged)
        self.page.on("pageerror", lambda error: self.faults.append(f"uncaught: {error.stack or error}"))
        self.page.add_init_script(
            "addEventListener('securitypolicyviolation', (it) => console.error('violated', it.violatedDirective))"
        )
        self.resize(WIDE)

    def _logged(self, message: ConsoleMessage) -> None:
        is_expected = any(f"responded with a status of {status}" in message.text for status in self.expected_statuses)
        if message.type == "error" and not is_expected:
            self.faults.append(f"{message.text} ({message.location['url']})")

    def sign_in(self, key: str) -> None:
        expect(self.page.request.post("/v1/session", data={"key": key})).to_be_ok()

    def open(self, *parts: str, **query: object) -> None:
        """Loads a page afresh, as a link from elsewhere would."""
        self.page.goto("about:blank")
        path = "/".join(quote(part, safe="") for part in parts)
        self.page.goto(f"/console/#/{path}?{urlencode(query)}".removesuffix("?"))
        self.settle()

    def settle(self) -> None:
        expect(self.page.locator("h1")).to_be_visible()
        expect(self.page.locator(".loading, [aria-busy]")).to_have_count(0)

    def resize(self, size: tuple[int, int]) -> None:
        self.page.set_viewport_size({"width": size[0], "height": size[1]})

    def button(self, name: str) -> Locator:
        return self.page.get_by_role("button", name=name, exact=True)

    def card(self, title: str) -> Locator:
        return self.page.get_by_role("region", name=title, exact=True)

    def confirm(self, action: str) -> None:
        self.page.locator("dialog").get_by_role("button", name=action, exact=True).click()
        expect(self.page.locator("dialog")).to_have_count(0)

    def check_accessible(self) -> None:
        """axe finds nothing in the page as it stands, light or dark, wide or narrow; nor does it scroll sideways."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        # To preload style sheets, axe would itself break the content security policy.
        run = """async () => (await axe.run({ preload: false, resultTypes: ["violations"] })).violations
            .flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.target}: ${node.failureSummary}`))"""
        self.resize(NARROW)
        assert self.page.evaluate("document.documentElement.scrollWidth") <= NARROW[0], self.page.url
        assert self.page.evaluate(run) == [], f"narrow {self.page.url}"
        self.resize(WIDE)
        self.page.emulate_media(color_scheme="dark")
        assert self.page.evaluate(run) == [], f"dark {self.page.url}"
        self.page.emulate_media(color_scheme="light")
        assert self.page.evaluate(run) == [], f"light {self.page.url}"
