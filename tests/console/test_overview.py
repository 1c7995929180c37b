"""The overview, on a server of its own, since its figures are of the whole tenant."""

from playwright.sync_api import expect

from .browser import Console
from .frontier import Frontier
from .server import days_ago

REFUND = ("How can I help?", "I'd like a refund. I'm really frustrated with your billing.")
PROMISE = (*REFUND, "I'll send the refund tomorrow.")
CANCEL = ("How can I help?", "I want to cancel my subscription.")


def test_the_overview_counts_the_calls_and_retries_what_is_stuck(alone: Console) -> None:
    page, server = alone.page, alone.server
    alone.open("overview")
    expect(page.get_by_role("main")).to_contain_text("No calls in this period")
    expect(alone.card("Overdue commitments")).to_contain_text("Nothing is overdue")
    alone.check_accessible()

    server.send("long-ago", *CANCEL, customer="bob", started_at=days_ago(40))
    server.send("promised", *PROMISE, customer="<b>ann</b>", started_at=days_ago(5))
    server.send("again", *REFUND, customer="<b>ann</b>", started_at=days_ago(2))
    alone.open("overview")
    topics = alone.card("Topics")
    expect(topics.get_by_role("img")).to_have_accessible_name("Calls by topic: Refund 2")
    expect(topics.locator(".bar")).to_have_count(2)
    expect(alone.card("Complaints and escalations").get_by_role("listitem")).to_have_text(
        ["Complaints2", "Escalations0"]
    )
    expect(alone.card("Repeat callers").get_by_role("listitem")).to_have_text(["<b>ann</b>2 calls"])
    expect(alone.card("Overdue commitments").locator("tbody tr")).to_contain_text(["I'll send the refund tomorrow"])
    topics.get_by_text("Show as a table").click()
    assert sum(map(int, topics.locator("td.numeric").all_inner_texts())) == 2
    alone.check_accessible()

    page.get_by_role("radio", name="90 days").check()
    expect(topics.get_by_role("img")).to_have_accessible_name("Calls by topic: Refund 2, Cancel 1")
    backlog = alone.card("Backlog and failures")
    expect(backlog.get_by_role("link", name="3 With gaps")).to_be_visible()
    alone.button("Retry long-ago").click()
    expect(page.locator(".toast")).to_contain_text("long-ago still cannot be finished")
    alone.settle()
    Frontier.is_open = True
    alone.button("Retry long-ago").click()
    expect(backlog.get_by_role("link", name="2 With gaps")).to_be_visible()

    server.call("long-ago")
    page.reload()
    costs = server.api("GET", "/v1/costs")
    assert 0 < costs["usd"] < 0.1 and costs["all_frontier"]["usd"] < 0.1
    amounts = alone.card("LLM spend").get_by_role("listitem").locator("strong")
    expect(amounts).to_have_text([f"${costs['usd']:.4f}", f"${costs['all_frontier']['usd']:.4f}"])
    topics.get_by_role("link", name="Refund").click()
    expect(page.locator("tbody .row-link")).to_have_text(["again", "promised"])
