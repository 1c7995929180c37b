"""Remakes docs/console.png from the demo: `python -m tests.console.screenshot`."""

import json
import subprocess

from playwright.sync_api import expect

from .browser import chromium
from .server import BINARY, ROOT


def main() -> None:
    with subprocess.Popen([BINARY, "demo", "--json"], stdout=subprocess.PIPE, cwd=ROOT) as demo, chromium() as browser:
        try:
            assert demo.stdout
            page = browser.new_page(viewport={"width": 1320, "height": 800})
            page.goto(json.loads(demo.stdout.readline())["url"])
            page.get_by_role("link", name="lost-card").click()
            expect(page.locator(".page-header .badge")).to_have_text("Complete")
            page.locator(".part", has_text="To do").get_by_role("link").first.click()
            page.evaluate("scrollTo(0, 0)")
            page.mouse.move(0, 0)
            page.screenshot(path=ROOT / "docs/console.png")
        finally:
            demo.terminate()


if __name__ == "__main__":
    main()
