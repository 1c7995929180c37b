"""Signing in and out, moving between pages, and what a key does not allow."""

import pytest
from playwright.sync_api import expect

from .browser import Console

SECTIONS = ["overview", "calls", "customers", "search", "review", "privacy"]


def enter_key(console: Console, key: str) -> None:
    console.page.get_by_label("API key").fill(key)
    console.page.keyboard.press("Enter")


def test_signing_in_keeps_the_link_and_leaves_no_key_in_the_page(visitor: Console) -> None:
    page, key = visitor.page, visitor.server.key
    visitor.expected_statuses.add(401)
    visitor.open("search", q="boiler")
    enter_key(visitor, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("not known")
    visitor.check_accessible()
    enter_key(visitor, key)
    expect(page.get_by_role("searchbox")).to_have_value("boiler")
    assert page.evaluate("document.cookie") == ""
    assert key not in page.evaluate("JSON.stringify([localStorage, sessionStorage])") + page.content()

    visitor.button("Sign out").click()
    expect(page.get_by_text("You have signed out.")).to_be_visible()
    assert page.request.get("/v1/conversations").status == 401


def test_a_sign_in_that_ends_leads_back_to_the_same_page(visitor: Console) -> None:
    key = visitor.server.new_key("read")
    visitor.expected_statuses.add(401)
    visitor.sign_in(key["key"])
    visitor.open("search")
    visitor.server.api("DELETE", f"/v1/keys/{key['id']}")
    visitor.page.get_by_role("link", name="Customers").click()
    expect(visitor.page.get_by_text("Your sign-in has ended.")).to_be_visible()
    enter_key(visitor, visitor.server.key)
    expect(visitor.page.locator("h1")).to_have_text("Customers")


def test_the_focus_and_title_follow_the_page_and_the_theme_is_kept(console: Console) -> None:
    page = console.page
    console.open()
    page.keyboard.press("Tab")
    expect(console.button("Skip to the page")).to_be_focused()
    page.get_by_role("link", name="Customers").press("Enter")
    expect(page.get_by_role("heading", name="Customers")).to_be_focused()
    expect(page).to_have_title("Customers · callmem")
    expect(page.locator("nav [aria-current]")).to_have_text("Customers")

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.get_by_label("Dark theme").check()
    page.reload()
    expect(page.get_by_label("Dark theme")).to_be_checked()
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_what_is_missing_or_out_of_reach_says_what_to_do(console: Console) -> None:
    page = console.page
    console.expected_statuses.add(404)
    console.open("nowhere")
    expect(page.locator("h1")).to_have_text("There is no such page")
    console.open("calls", "never-was")
    expect(page.get_by_role("alert")).to_contain_text("It may have been erased")
    console.check_accessible()

    console.server.send("reachable", "Hello.")
    page.route("**/v1/conversations/reachable", lambda route: route.abort(), times=1)
    console.open("calls", "reachable")
    expect(page.locator("h1")).to_have_text("No connection")
    assert "ERR_FAILED" in console.faults.pop()
    console.button("Try again").click()
    expect(page.locator("h1")).to_have_text("reachable")


def test_a_control_that_the_key_does_not_allow_explains_itself(visitor: Console) -> None:
    page = visitor.page
    visitor.server.send("look-only", "Hello.", "My email is look@example.com.")
    visitor.sign_in(visitor.server.new_key("read")["key"])
    for path, control, scope in [
        (["calls"], "Choose files", "ingest"),
        (["calls", "look-only"], "Erase…", "erase"),
        (["customers", "look-only"], "Merge", "write"),
        (["review", "calls", "look-only"], "Add", "write"),
    ]:
        visitor.open(*path)
        expect(visitor.button(control)).to_be_disabled()
        visitor.button(control).press("Enter")
        expect(page.locator(".toast")).to_contain_text(f"needs the “{scope}” scope")
        expect(page.locator("dialog, .span-editor")).to_have_count(0)

    visitor.sign_in(visitor.server.new_key("ingest")["key"])
    visitor.open("search")
    expect(page.locator("main")).to_contain_text("needs the “read” scope")


def test_a_key_for_one_customer_finds_its_way(visitor: Console) -> None:
    visitor.server.send("only-me", "Hello.", "My kettle is broken.")
    visitor.sign_in(visitor.server.new_key("read", customer="only-me")["key"])
    visitor.open("customers")
    visitor.page.get_by_role("link", name="only-me").click()
    expect(visitor.card("Recent calls").get_by_role("listitem")).to_have_count(1)
    visitor.open("search", q="kettle")
    expect(visitor.page.locator(".hits")).to_contain_text("My kettle is broken.")
    visitor.open("review")
    expect(visitor.page.locator("main")).to_contain_text("for one customer")


@pytest.mark.parametrize("path", [*SECTIONS, "calls/double-charge", "customers/dana-whitlock", "review/models"])
def test_axe_finds_nothing(console: Console, path: str) -> None:
    console.server.send_example("double-charge.json")
    console.open(*path.split("/"))
    expect(console.page.locator("main [role=alert]:not(:empty)")).to_have_count(0)
    console.check_accessible()
