"""The gate's and the shadow's figures, for the built-in pack sent in as a tenant's own."""

import json
import time
from typing import Any

from playwright.sync_api import expect

from .browser import Console
from .frontier import Frontier
from .server import ROOT


def labelled(number: int) -> Any:
    """The pack finds the amount, and cannot know that this set takes the verb for a product."""
    said = f"I paid ${number}.50 for it last week."
    money = {"turn": 0, "type": "money", "start": 7, "end": said.index(" for")}
    spans = [{"turn": 0, "type": "product", "start": 2, "end": 6}, money]
    return {"turns": [{"role": "customer", "text": said}], "labelled": ["money", "product"], "spans": spans}


def test_gate_and_shadow_figures_are_the_servers(alone: Console) -> None:
    page, server = alone.page, alone.server
    Frontier.is_open = True
    alone.open("review", "models")
    expect(alone.card("The gate")).to_contain_text("No model has been scored")
    expect(alone.card("Shadow")).to_contain_text("Nothing runs in shadow")

    (pack,) = server.run("models", "add", str(ROOT / "models/default"))
    calls = "\n".join(json.dumps(labelled(number)) for number in range(10, 50))
    server.api("POST", "/v1/models/references?name=spring&labeller=model", calls.encode())
    results = {it["task"]: it for it in server.api("POST", "/v1/models/gate", {"pack": pack["id"]})["results"]}
    server.send("shadowed", "What was it?", "They charged me $18.20 and then $7.")
    while server.api("GET", "/v1/models/shadow")["waiting"]:
        time.sleep(0.1)
    (trial,) = server.api("GET", "/v1/models/shadow")["trials"]

    page.reload()
    rows = alone.card("The gate").locator("tbody tr", has_text=pack["id"])
    money = rows.filter(has_text="Money")
    low, high = results["money"]["recall_interval"]
    expect(money).to_contain_text("In shadow")
    expect(money).to_contain_text("Passed40 labels by a model, in spring")
    expect(money).to_contain_text(f"{results['money']['recall']:.1%}{low:.0%} to {high:.0%}")
    expect(rows.filter(has_text="Product")).to_contain_text("Recall too low")
    expect(alone.card("Shadow")).to_contain_text(f"In 1 call: {trial['agreed']} found by both")
    expect(alone.card("Reference sets").locator("tbody tr")).to_contain_text("spring")
    alone.check_accessible()
