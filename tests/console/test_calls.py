"""Sending files, and the list of calls."""

import json
from typing import Any

from playwright.sync_api import Locator, expect

from .browser import Console


def choose(console: Console, name: str, *calls: Any) -> Locator:
    """Sends a file of these calls, and gives its line among the uploads."""
    content = "\n".join(call if isinstance(call, str) else json.dumps(call) for call in calls)
    with console.page.expect_file_chooser() as chooser:
        console.button("Choose files").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content.encode()})
    return console.page.get_by_role("list", name="Uploads").get_by_role("listitem").filter(has_text=name)


def test_each_file_tells_what_became_of_it(console: Console) -> None:
    def call(id: str, text: str) -> Any:
        return {"id": id, "turns": [{"text": text}]}

    console.expected_statuses |= {409, 422}
    console.open("calls", customer="uploader")
    console.button("Add details").click()
    console.page.get_by_label("Customer id for these files").fill("uploader")
    console.page.get_by_label("Began at").fill("2026-04-01T09:30")

    mixed = choose(console, "mixed.jsonl", call("up-1", "One."), {"turns": 7}, call("up-2", "Two."))
    expect(mixed).to_contain_text("2 calls, 1 refused.")
    expect(console.page.locator("tbody tr")).to_have_count(2)
    expect(console.page.locator("tbody tr").first).to_contain_text("1 Apr 2026, 09:30")
    expect(choose(console, "empty.json", "")).to_contain_text("Refused")

    other = choose(console, "other.json", call("up-1", "Something else."))
    expect(other).to_contain_text("Refused")
    console.check_accessible()
    other.get_by_role("button", name="Replace the stored call").click()
    other.get_by_role("link", name="Open the call").click()
    expect(console.page.locator(".said")).to_have_text("Something else.")


def test_filters_are_kept_in_the_url(console: Console) -> None:
    page, rows = console.page, console.page.locator("tbody .row-link")
    wish, queue = "I'd like a refund, please.", {"queue": "sifted"}
    console.server.send("sift-1", "Hello.", wish, metadata=queue, started_at="2026-01-10T10:00:00Z")
    console.server.send("sift-2", "Hello.", "Goodbye.", metadata=queue, started_at="2026-02-10T10:00:00Z")
    console.open("calls", metadata="queue=sifted")
    expect(rows).to_have_text(["sift-2", "sift-1"])
    page.get_by_label("Topic").select_option("refund")
    expect(rows).to_have_text(["sift-1"])

    rows.click()
    expect(page.locator("h1")).to_have_text("sift-1")
    page.go_back()
    expect(page.get_by_label("Topic")).to_have_value("refund")
    page.get_by_label("From").fill("2026-02-01")
    page.reload()
    expect(page.get_by_text("No call fits these filters")).to_be_visible()
    console.check_accessible()
    console.button("Clear the filters").click()
    expect(rows.filter(has_text="sift-2")).to_be_visible()
    assert page.url.endswith("#/calls")
