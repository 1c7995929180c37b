"""A customer's page: trusting a fact, and mending one."""

from datetime import UTC, datetime
from typing import Any

from playwright.sync_api import Locator, expect

from .browser import Console

OLD, NEW, RIGHT = "+14155550111", "+14155550122", "+14155550133"


def entry(console: Console, value: str) -> Locator:
    return console.page.locator(".entry").filter(has=console.page.locator(".value", has_text=value))


def standing(console: Console, customer: str) -> list[Any]:
    return [fact["value"] for fact in console.server.api("GET", f"/v1/customers/{customer}/facts")["facts"]]


def test_a_fact_shows_what_it_replaced_and_leads_to_its_words(console: Console) -> None:
    page, ask = console.page, "What's the best number for you?"
    console.server.send("ruth-1", ask, "My number is 415 555 0111.", customer="ruth", started_at="2026-01-05T10:00:00Z")
    console.server.send("ruth-2", ask, "I have a new number, it's 415 555 0122.", customer="ruth")
    console.open("customers", q="415 555 0122")
    page.get_by_role("link", name="ruth").click()
    expect(entry(console, NEW)).to_contain_text(f"Replaced {OLD}")
    expect(entry(console, OLD)).to_contain_text(f"Held until 5 Mar 2026, then {NEW}")
    console.check_accessible()

    console.card("Brief").get_by_role("link", name=NEW).click()
    expect(page.locator("h1")).to_have_text("ruth-2")
    expect(page.locator("mark.found")).to_have_text("415 555 0122")
    page.go_back()

    entry(console, NEW).get_by_role("button", name="Correct").click()
    page.locator("dialog").get_by_label("Phone").fill("415 555 0133")
    console.confirm("Save the correction")
    expect(entry(console, RIGHT)).to_contain_text(f"Corrects {NEW}")
    assert standing(console, "ruth") == [RIGHT]

    entry(console, RIGHT).get_by_role("button", name="Reject").click()
    console.confirm("Reject the fact")
    expect(console.card("Brief")).to_contain_text(OLD)
    assert standing(console, "ruth") == [OLD]


def test_a_refused_correction_says_why_and_keeps_what_was_typed(console: Console) -> None:
    console.server.send("seth", "Your email?", "My email is seth@example.com.")
    console.expected_statuses.add(422)
    console.open("customers", "seth")
    entry(console, "seth@example.com").get_by_role("button", name="Correct").click()
    box = console.page.locator("dialog").get_by_label("Email")
    box.fill("4111 1111 1111 1111")
    box.press("Enter")
    expect(console.page.locator("dialog [role=alert]")).to_be_visible()
    expect(box).to_have_value("4111 1111 1111 1111")
    assert standing(console, "seth") == ["seth@example.com"]


def test_a_commitment_is_marked_as_kept(console: Console) -> None:
    console.server.send("tess", "I'll send you a new router tomorrow.", started_at=datetime.now(UTC).isoformat())
    console.open("customers", "tess")
    owed = console.card("Open commitments")
    expect(owed.get_by_role("link", name="new router")).to_be_visible()
    console.button("Mark as kept").click()
    console.confirm("Mark as kept")
    expect(owed).to_contain_text("Nothing is owed.")
    assert [it["status"] for it in console.server.api("GET", "/v1/customers/tess/commitments")["commitments"]] == [
        "kept"
    ]


def test_two_ids_are_merged_and_parted(console: Console) -> None:
    console.server.send("uma-home", "Your email?", "My email is uma@example.com.")
    console.server.send("uma-shop", "Your number?", "My number is 415 555 0144.")
    console.open("customers", "uma-home")
    console.button("Merge").click()
    console.page.get_by_label("The same person as").fill("uma-shop")
    console.page.locator("dialog").get_by_role("button", name="uma-shop").click()
    console.confirm("Merge")
    expect(console.card("Brief")).to_contain_text("+14155550144")
    expect(console.page.locator(".notice").first).to_contain_text("Merged with uma-shop.")

    console.button("Unmerge").click()
    console.confirm("Undo the merge")
    expect(console.card("Brief")).not_to_contain_text("+14155550144")
    assert standing(console, "uma-home") == ["uma@example.com"]
