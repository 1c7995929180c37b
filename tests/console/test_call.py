"""A call's page: what is marked where, and what is heard."""

import re
from collections import defaultdict
from typing import Any

import pytest
from playwright.sync_api import Locator, expect

from .browser import Console
from .frontier import Frontier
from .server import Server

# Each is more than one UTF-16 unit, or more than one code point, or both.
EMOJI = "🙂👩‍👩‍👧🇬🇧𠮷e\u0301"


def turn(console: Console, number: int) -> Locator:
    return console.page.locator(f"[data-turn='{number}']")


def position(console: Console) -> float:
    return float(console.page.locator("audio").evaluate("(audio) => audio.currentTime"))


def check_marks(console: Console, call: Any) -> None:
    """Each turn reads as it is stored, and the marks of each type cover just the words of its records."""
    for number, said in enumerate(call["turns"]):
        assert turn(console, number).locator(".said").text_content() == said["text"]
    covered: dict[tuple[int, str], set[int]] = defaultdict(set)
    for record in call["records"]:
        covered[record["turn"], record["type"]] |= set(range(record["start"], record["end"]))
    for (number, type), points in covered.items():
        marks = turn(console, number).locator(f"mark[data-type={type}]:not([data-type={type}] *)")
        assert "".join(marks.all_text_contents()) == "".join(call["turns"][number]["text"][at] for at in sorted(points))
    expect(console.page.locator(".tag")).to_have_count(len(call["records"]))


def test_marks_hold_their_words_after_emoji_and_where_they_overlap(console: Console) -> None:
    call = console.server.send(
        "emoji",
        f"{EMOJI} Hello {EMOJI}, how can I help?",
        f"{EMOJI} My card is 4111 1111 1111 1111. {EMOJI} Write to zoe@example.com {EMOJI} please.",
        f"{EMOJI} I'll send the refund of $25.00 by Friday.",
    )
    console.open("calls", "emoji")
    check_marks(console, call)
    assert "zoe@example.com" in console.page.locator("mark[data-type=email]").all_text_contents()
    expect(console.page.locator("mark[data-type=commitment] mark[data-type=money]")).to_have_text("$25.00")
    expect(console.page.locator("mark.secret")).to_have_text("*" * 19)
    assert "4111" not in console.page.content()

    email = next(record for record in call["records"] if record["text"] == "zoe@example.com")
    console.open("calls", "emoji", turn=1, start=email["start"], end=email["end"])
    expect(console.page.locator("mark.found")).to_have_text("zoe@example.com")
    console.page.get_by_label("Find in this call").fill("PLEASE")
    expect(console.page.locator("mark.found")).to_have_text("please")


def test_a_record_tells_its_tier_and_confidence(console: Console) -> None:
    call = console.server.send("tiers", "Hello.", "Ring me on 415 555 0132.")
    (phone,) = (record for record in call["records"] if record["type"] == "phone")
    sure = f"{int(phone['score'] * 100 + 1e-4)}%"
    console.open("calls", "tiers")
    console.button(f"Phone rule {sure}").press("Enter")
    about = console.page.get_by_role("dialog", name="Record")
    expect(about).to_contain_text("+14155550132")
    expect(about).to_contain_text(f"Confidence{sure}")
    console.check_accessible()
    console.page.keyboard.press("Escape")
    expect(console.button(f"Phone rule {sure}")).to_be_focused()
    console.page.locator("mark[data-type=phone]").click()
    expect(about).to_be_visible()


def test_the_player_goes_to_a_link_a_record_and_a_turn(console: Console) -> None:
    call = console.server.send_example("lost-card.mp3")
    page, turns = console.page, call["turns"]
    last = call["records"][-1]
    console.open("calls", call["id"], turn=2)
    expect(page.get_by_role("slider", name="Position")).to_have_attribute("aria-valuetext", re.compile(r"^0:[1-9]"))
    page.wait_for_function("() => document.querySelector('audio').readyState >= 2")
    assert position(console) == pytest.approx(turns[2]["start_s"], abs=0.01)
    assert page.locator("audio").evaluate("(audio) => audio.paused")
    console.check_accessible()

    # Where each play began, however slow this machine is to look.
    page.evaluate("""() => { window.began = [];
        const audio = document.querySelector("audio"), play = audio.play.bind(audio);
        audio.play = () => (began.push(audio.currentTime), play()); }""")
    page.locator(".tag").last.click()
    console.button("Play from here").click()
    assert turns[last["turn"]]["start_s"] - 0.01 <= page.evaluate("began[0]") < turns[last["turn"]]["end_s"]
    page.keyboard.press("Escape")
    turn(console, 0).get_by_role("button", name="Play from").click()
    assert page.evaluate("began[1]") == pytest.approx(turns[0]["start_s"], abs=0.01)
    page.wait_for_function(
        "(start) => document.querySelector('audio').currentTime > start", arg=turns[0]["start_s"] + 0.2
    )
    console.button("Pause").click()

    slider = page.get_by_role("slider", name="Position")
    slider.press("End")
    expect(turn(console, len(turns) - 1)).to_have_class(re.compile("playing"))
    slider.press("ArrowLeft")
    assert position(console) == pytest.approx(call["audio"]["seconds"] - 5, abs=0.05)


@pytest.fixture(scope="module")
def long_call(server: Server) -> Any:
    said = ["Okay.", "Yes.", "One moment.", "Sure."]
    turns = [
        {"role": ("agent", "customer")[at % 2], "text": said[at % 4], "start_s": at * 3.6, "end_s": at * 3.6 + 3}
        for at in range(3000)
    ]
    turns[2501]["text"] = "The gooseberry order is with far@example.com now."
    return server.send("three-hours", turns=turns)


def test_a_three_hour_call_draws_only_what_is_near(console: Console, long_call: Any) -> None:
    page, drawn = console.page, console.page.locator(".turn")
    console.open("calls", "three-hours", turn=2501, start=4, end=14)
    expect(page.locator(".page-header")).to_contain_text("2:59:59 · 3,000 turns")
    expect(page.locator("mark.found")).to_have_text("gooseberry")
    expect(page.locator("mark.found")).to_be_in_viewport()
    expect(turn(console, 2501)).to_be_focused()
    assert drawn.count() <= 200

    page.keyboard.press("End")
    expect(turn(console, 2999)).to_be_in_viewport()
    page.get_by_label("Find in this call").fill("one moment")
    expect(page.get_by_text("1 of 750")).to_be_visible()
    expect(turn(console, 2)).to_be_in_viewport()
    page.get_by_label("Jump to").select_option("email")
    expect(page.locator("mark[data-type=email]")).to_be_in_viewport()
    page.locator("mark[data-type=email]").click()
    expect(page.get_by_role("dialog", name="Record")).to_be_in_viewport(ratio=1)
    expect(turn(console, 2501)).to_be_in_viewport()
    assert drawn.count() < 1000


def test_a_live_call_grows_and_holds_back_what_may_be_a_secret(console: Console) -> None:
    def say(text: str) -> None:
        console.server.api("POST", "/v1/conversations/growing/turns", {"turns": [{"role": "customer", "text": text}]})

    console.server.api("POST", "/v1/live", {"id": "growing", "customer": "growing"})
    console.open("calls", "growing")
    expect(console.page.get_by_text("No words to show")).to_be_visible()
    say("Is 7391 any use to you at all?")
    expect(turn(console, 0).locator("mark.secret")).to_have_text("****")
    say("Goodbye.")
    console.server.api("POST", "/v1/conversations/growing/close")
    expect(turn(console, 1)).to_contain_text("Goodbye.")
    expect(console.page.locator(".page-header .badge")).to_have_text("Complete")


def test_gaps_are_shown_at_their_turns_until_a_retry_fills_them(alone: Console) -> None:
    task = {"name": "rival_offer", "description": "What a competitor has offered the customer."}
    alone.server.api("POST", "/v1/tasks", task)
    call = alone.server.send("gappy", "How can I help?", "Skyline offered me the same for less.")
    assert call["status"] == "partial"
    alone.open("calls", "gappy")
    expect(alone.page.locator(".notice")).to_contain_text(call["gaps"][0]["reason"], ignore_case=True)
    expect(turn(alone, 1).locator(".gap")).to_contain_text("Gap: records may be missing")
    alone.check_accessible()

    Frontier.is_open = True
    alone.button("Retry").click()
    expect(alone.page.locator(".page-header .badge")).to_have_text("Complete")
    expect(alone.page.locator(".gap, .notice")).to_have_count(0)


def test_a_call_is_assigned_to_a_customer_found_by_name(console: Console) -> None:
    console.server.send("owner-1", "Who am I speaking to?", "My name is Henrietta Blackwood.")
    console.server.send("stray", "Hello?", "Sorry, I was cut off.", customer=None)
    console.open("calls", "stray")
    console.button("Assign").click()
    console.page.get_by_label("Customer", exact=True).fill("blackwood")
    console.page.get_by_role("button", name="owner-1").click()
    console.check_accessible()
    console.confirm("Assign")
    expect(console.page.get_by_role("link", name="owner-1")).to_be_visible()
    assert console.server.call("stray")["customer"] == "owner-1"
