"""The overview, on a server of its own, since its figures are of the whole tenant."""

import json
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from playwright.sync_api import Browser, expect

from .browser import Console
from .server import days_ago, serving

REFUND = ("How can I help?", "I'd like a refund. I'm really frustrated with your billing.")
PROMISE = (*REFUND, "I'll send the refund tomorrow.")
CANCEL = ("How can I help?", "I want to cancel my subscription.")


class Frontier(BaseHTTPRequestHandler):
    """A stand-in LLM that refuses until it is let in, and then finds nothing."""

    is_open = False

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        tasks = request["response_format"]["json_schema"]["schema"]["properties"]
        choice = {"message": {"content": json.dumps({task: [] for task in tasks})}, "finish_reason": "stop"}
        self.send_response(200 if self.is_open else 400)
        self.end_headers()
        usage = {"prompt_tokens": 100, "completion_tokens": 0}
        self.wfile.write(json.dumps({"choices": [choice], "usage": usage}).encode())


@pytest.fixture
def alone(browser: Browser, tmp_path: Path) -> Iterator[Console]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Frontier) as llm:
        Thread(target=llm.serve_forever, daemon=True).start()
        settings = {
            "CALLMEM_LLM_FRONTIER_URL": f"http://127.0.0.1:{llm.server_port}/v1",
            "CALLMEM_LLM_FRONTIER_MODEL": "large",
            "CALLMEM_LLM_PRICES": "{large = {input = 10, output = 10}}",
        }
        with serving(tmp_path, **settings) as server:
            console = Console(browser, server)
            console.sign_in(server.key)
            yield console
            console.page.context.close()
            assert console.faults == []
        llm.shutdown()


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
