"""From a caller's request to a receipt, and the holds, exports and log around that."""

import json
import subprocess
from pathlib import Path

from playwright.sync_api import Locator, Route, expect

from .browser import Console
from .server import BINARY, days_ago

ASKS = ("How can I help?", "Please delete all the personal data you hold on me.")
MARKUP = "<b>a/b?c#d</b>"


def row(card: Locator, text: str) -> Locator:
    return card.get_by_role("row").filter(has_text=text)


def agree(console: Console, action: str) -> None:
    console.page.get_by_label("I understand that this cannot be undone").check()
    console.confirm(action)


def find(console: Console, by: str, value: str) -> Locator:
    console.open("privacy", "person")
    console.page.get_by_label("By", exact=True).select_option(label=by)
    console.page.get_by_label("Value").fill(value)
    console.button("Find").click()
    return console.card("Where they may be")


def test_a_request_goes_from_its_deadline_to_a_receipt_that_verifies(console: Console, tmp_path: Path) -> None:
    page, server, customer = console.page, console.server, f"asks {MARKUP}"
    server.send("asks-late", *ASKS, customer=customer, started_at=days_ago(32.5))
    server.send("asks-in-time", *ASKS, started_at=days_ago(1.5))
    console.open("privacy")
    requests = console.card("Open requests")
    expect(row(requests, customer)).to_contain_text("3 days overdue")
    expect(row(requests, "asks-in-time")).to_contain_text("28 days left")
    expect(row(requests, customer).locator("q")).to_contain_text("delete all the personal data")
    console.check_accessible()

    row(requests, "asks-in-time").get_by_role("button", name="Decline").click()
    console.confirm("Decline")
    expect(row(requests, "asks-in-time")).to_have_count(0)
    assert server.call("asks-in-time")["status"] == "complete"

    row(requests, customer).get_by_role("button", name="Preview and approve").click()
    expect(page.locator("dialog")).to_contain_text("1 customer id and 1 conversation")
    expect(row(page.locator("dialog"), "Masked transcripts")).to_contain_text("1")
    console.check_accessible()
    console.button("Erase for good").click()
    assert server.call("asks-late")["status"] == "complete", "nothing goes until the box is ticked"
    agree(console, "Erase for good")

    expect(page.get_by_role("main")).to_contain_text("Every store was read back, and found empty")
    expect(page.get_by_role("main")).not_to_contain_text(MARKUP)
    assert page.request.get("/v1/conversations/asks-late").status == 404
    console.check_accessible()
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 1
    with page.expect_download() as saving:
        console.button("Download").click()
    saving.value.save_as(tmp_path / "receipt.json")
    receipt, key = json.loads((tmp_path / "receipt.json").read_text()), server.api("GET", "/v1/receipt-key")
    expect(console.card("Store by store").get_by_text("Empty", exact=True)).to_have_count(len(receipt["stores"]))
    verify = ["receipt", "verify", "receipt.json", "--public-key", key["public_key"], "--data", "none"]
    subprocess.run([BINARY, *verify], cwd=tmp_path, check=True)

    console.open("privacy")
    expect(row(console.card("Receipts"), receipt["id"][:12])).to_contain_text("Complete")


def test_a_receipt_follows_the_stores_as_they_answer(console: Console) -> None:
    page, server = console.page, console.server
    server.send("slowly-erased", "Hello.", "Hello.")
    id = server.api("POST", "/v1/erasures", {"customer": "slowly-erased"})["id"]
    done = server.api("GET", f"/v1/erasures/{id}?wait=60")
    # The real stores answer too soon to be watched, so the first answer is made to look earlier, and the next is held.
    stores = [store | {"remaining": None} if store["store"] == "index" else store for store in done["stores"]]
    held: list[Route] = []
    page.route(f"**/v1/erasures/{id}", lambda route: route.fulfill(json=done | {"status": "pending", "stores": stores}))
    page.route(f"**/v1/erasures/{id}?wait=*", lambda route: held.append(route))
    with page.expect_request("**/*wait=*"):
        console.open("privacy", "receipts", id)
    progress = console.card("Store by store")
    expect(progress).to_contain_text(f"{len(stores) - 1} of {len(stores)} read back empty")
    expect(row(progress, "Search entries")).to_contain_text("Waiting")
    expect(console.card("Signature")).to_have_count(0)
    held[0].continue_()
    expect(console.card("Signature")).to_contain_text(done["signature"])
    expect(row(progress, "Search entries")).to_contain_text("Empty")


def test_a_person_is_found_exported_held_and_then_erased_by_the_release(console: Console) -> None:
    page, server = console.page, console.server
    server.send("on-hold", "What is your email?", "My email is ottoline@example.com.")
    lead = row(find(console, "E-mail address", "ottoline@example.com"), "on-hold")
    lead.get_by_role("button", name="Export").click()
    with page.expect_download() as saving:
        console.button("As JSON").click()
    assert [call["id"] for call in json.loads(saving.value.path().read_text())["conversations"]] == ["on-hold"]
    page.keyboard.press("Escape")
    console.check_accessible()
    assert "ottoline" not in page.url

    lead.get_by_role("button", name="Hold").click()
    page.get_by_label("Reason").fill(MARKUP)
    console.confirm("Place the hold")
    lead.get_by_role("button", name="Erase").click()
    agree(console, "Erase when released")
    expect(page.get_by_role("main")).to_contain_text("a legal hold is in force")
    assert server.call("on-hold")["status"] == "complete"

    page.get_by_role("link", name="See the holds").click()
    hold = row(console.card("Holds in force"), "on-hold")
    expect(hold).to_contain_text(MARKUP)
    console.check_accessible()
    hold.get_by_role("button", name="Release").click()
    console.confirm("Release")
    expect(page.get_by_role("main")).to_contain_text("Every store was read back, and found empty")

    find(console, "E-mail address", "ottoline@example.com")
    expect(page.get_by_role("main")).to_contain_text("Nobody found")
    find(console, "Call id", "never-sent").get_by_role("button", name="Erase the call").click()
    expect(page.locator(".toast")).to_contain_text("Nothing is held under the id “never-sent”")

    console.open("privacy", "audit")
    page.get_by_label("About the customer with this id").fill("on-hold")
    console.button("Filter").click()
    console.settle()
    changes = console.card("Entries").get_by_role("row").filter(has_text="a legal hold")
    expect(changes).to_contain_text(["Release a legal hold", "Place a legal hold"])
    console.button("Verify the log").click()
    expect(page.get_by_role("main")).to_contain_text("The log is whole")
    console.check_accessible()


def test_what_a_key_may_not_do_is_explained(visitor: Console) -> None:
    page = visitor.page
    visitor.sign_in(visitor.server.new_key("read")["key"])
    for tab, scope in [([], "erase"), (["holds"], "erase"), (["audit"], "admin")]:
        visitor.open("privacy", *tab)
        expect(page.get_by_role("main")).to_contain_text(f"This needs the “{scope}” scope")
    find(visitor, "Customer id", "anybody").get_by_role("button", name="Erase").press("Enter")
    expect(page.locator(".toast")).to_contain_text("This needs the “erase” scope")
    expect(page.locator("dialog")).to_have_count(0)
