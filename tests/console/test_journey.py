"""The main job, as a person does it: from a dropped file to the receipt for its erasure."""

import json

from playwright.sync_api import expect

from .browser import Console

CALL = {
    "id": "journey",
    "customer": "imogen-vale",
    "started_at": "2026-03-05T10:00:00-05:00",
    "turns": [
        {"role": "agent", "text": "How can I help?"},
        {"role": "customer", "text": "My name is Imogen Vale. The xylophone came with a cracked frame."},
        {"role": "agent", "text": "Sorry to hear it. Which card did you pay with?"},
        {"role": "customer", "text": "It's 4111 1111 1111 1111. You can reach me at imogen@example.com."},
    ],
}
FILE = """(text) => { const carried = new DataTransfer();
    carried.items.add(new File([text], "journey.json")); return carried; }"""


def test_upload_to_highlighted_span_to_search_to_erasure_receipt(console: Console) -> None:
    page, sections = console.page, console.page.get_by_role("navigation", name="Sections")
    console.open()
    page.dispatch_event(".drop-zone", "drop", {"dataTransfer": page.evaluate_handle(FILE, json.dumps(CALL))})
    upload = page.get_by_role("list", name="Uploads")
    expect(upload.locator(".badge")).to_have_text("Complete")
    upload.get_by_role("link", name="Open the call").click()

    expect(page.locator("mark[data-type=email]")).to_have_text("imogen@example.com")
    expect(page.locator("mark[data-type=payment_card]")).to_have_text("*" * 19)
    assert "4111" not in page.content()

    sections.get_by_role("link", name="Search").click()
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("broken xylophone\n")
    page.locator(".hits > li", has_text="cracked frame").get_by_role("link", name="xylophone").first.click()
    expect(page.locator(".turn.pointed")).to_contain_text("The xylophone came with a cracked frame.")

    page.get_by_role("link", name="imogen-vale").click()
    expect(page.locator("h1")).to_have_text("Imogen Vale")
    console.button("Erase…").click()
    page.get_by_label("I understand").check()
    console.confirm("Erase for good")
    expect(page.locator("h1")).to_have_text("Erasure receipt")
    expect(page.get_by_text("Every store was read back")).to_be_visible()
    receipt = console.server.api("GET", f"/v1/erasures/{page.url.rsplit('/', 1)[1]}")
    assert (receipt["status"], receipt["conversations"]) == ("complete", 1)
    expect(page.get_by_text(receipt["signature"])).to_be_visible()

    console.open("search", q="broken xylophone")
    expect(page.locator(".region")).not_to_contain_text("cracked frame")
    console.expected_statuses.add(404)
    console.open("calls", "journey")
    expect(page.locator("h1")).to_have_text("Not found")
