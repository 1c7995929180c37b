"""Reviewing records, by keyboard alone but for the last test."""

from typing import Any

from playwright.sync_api import expect

from .browser import Console


def press(console: Console, *keys: str) -> None:
    for key in keys:
        console.page.keyboard.press(key)


def decide(console: Console, key: str, told: str) -> None:
    press(console, key)
    expect(console.page.locator(".last-decision")).to_contain_text(told)
    console.settle()


def human(console: Console, id: str) -> list[Any]:
    return [(it["type"], it["text"]) for it in console.server.call(id)["records"] if it["tier"] == "human"]


def test_the_queue_is_worked_through_and_a_slip_is_undone(doubting: Console) -> None:
    console = doubting
    said = ["Hello.", "I'd like a refund for the lamp.", "Of course.", "I want to cancel my subscription."]
    call = console.server.send("queued", *said)
    first, second = (record["text"] for record in call["records"] if record["type"] == "request")
    in_hand = console.page.locator(".in-hand mark.found")
    console.open("review", type="request")
    expect(console.page.locator(".current .said")).to_have_text(said[1])
    expect(console.page.locator(".question")).to_contain_text("The model was unsure")
    assert "".join(in_hand.all_text_contents()) == first
    console.check_accessible()

    decide(console, "r", f"Rejected “{first}”")
    decide(console, "r", f"Rejected “{second}”")
    press(console, "k")
    expect(console.page.locator(".question .badge")).to_have_text("Rejected")
    decide(console, "a", f"Accepted “{second}”")
    assert [it["text"] for it in console.server.call("queued")["records"] if it["type"] == "request"] == [second]
    assert human(console, "queued") == [("request", second)]
    expect(console.page.get_by_text("That is the end of the queue")).to_be_visible()
    console.page.reload()
    expect(console.page.get_by_text("Nothing is in doubt")).to_be_visible()


def test_spans_are_fixed_and_added_and_the_call_becomes_a_reference(console: Console) -> None:
    page = console.page
    call = console.server.send("whole", "🙂🙂 it was the blue widget thing 🙂 for $25.00 or so", "Mm-hm.")
    money = next(record for record in call["records"] if record["type"] == "money")
    console.open("review", "calls", "whole", turn=0, start=money["start"], end=money["end"], type="money")
    expect(page.locator(".question strong")).to_have_text("Money")

    press(console, "n", "ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Tab")
    page.keyboard.type("Product")
    console.check_accessible()
    decide(console, "Enter", "Added “blue widget thing” as product")

    press(console, "f", "Shift+ArrowRight", "Escape")
    expect(page.locator(".span-editor")).to_have_count(0)
    press(console, "f", "Shift+ArrowRight", "Shift+ArrowRight")
    decide(console, "Enter", "Fixed “$25.00 or so” as money")
    assert human(console, "whole") == [("product", "blue widget thing"), ("money", "$25.00 or so")]

    press(console, "s")
    expect(page.get_by_text("In the reference set", exact=True)).to_be_visible()
    console.settle()
    press(console, "c", "Space", "Enter")
    expect(console.card("This call")).to_contain_text("Checked throughout:Person name")
    review = console.server.api("GET", "/v1/conversations/whole/review")
    assert review["reference"] and {"money", "product", "request"} < set(review["complete"])

    console.open("calls", "whole")
    expect(console.button("Product person")).to_be_visible()

    console.open("review", "models")
    console.button("Freeze reviewed calls").press("Enter")
    page.keyboard.type("reviewed\n")
    expect(console.card("Reference sets").locator("tbody tr")).to_contain_text("reviewedpeople")


def test_words_are_chosen_by_pointing_at_the_first_and_the_last(console: Console) -> None:
    console.server.send("pointed", "well um the big shiny one I mean")
    console.open("review", "calls", "pointed")
    console.button("Add").click()
    for word in ["one", "big"]:
        console.page.locator(".word", has_text=word).click()
    console.page.get_by_label("Type").select_option("product")
    console.button("Save").click()
    expect(console.page.locator(".last-decision")).to_contain_text("Added")
    assert human(console, "pointed") == [("product", "big shiny one")]
