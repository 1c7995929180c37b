"""The gate's and the shadow's figures.

A copy of the built-in pack, with its amounts renamed, stands in for one trained on a tenant's task. The frontier that
serves the task finds nothing, so the two disagree.
"""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from playwright.sync_api import expect

from .browser import Console
from .frontier import Frontier
from .server import ROOT


def labelled(number: int) -> Any:
    """The pack finds the amount, and cannot know that this set takes "I" for a place."""
    said = f"I was charged ${number} for the blanket."
    spans = [{"turn": 0, "type": "place", "start": 0, "end": 1}, {"turn": 0, "type": "charge", "start": 14, "end": 17}]
    return {"turns": [{"role": "customer", "text": said}], "labelled": ["charge", "place"], "spans": spans}


def test_gate_and_shadow_figures_are_the_servers(alone: Console, tmp_path: Path) -> None:
    page, server = alone.page, alone.server
    Frontier.is_open = True
    alone.open("review", "models")
    expect(alone.card("The gate")).to_contain_text("not scored on your calls")
    expect(alone.card("Shadow")).to_contain_text("Nothing runs in shadow")

    server.api("POST", "/v1/tasks", {"name": "charge", "description": "An amount that was charged."})
    manifest = shutil.copytree(ROOT / "models/default", tmp_path / "pack") / "pack.json"
    manifest.write_text(
        json.dumps(json.loads(manifest.read_text().replace("money", "charge")) | {"name": "spring-pack"})
    )
    (pack,) = server.run("models", "add", str(manifest.parent))
    calls = "\n".join(json.dumps(labelled(number)) for number in range(10, 50))
    server.api("POST", "/v1/models/references?name=spring&labeller=model", calls.encode())
    results = {it["task"]: it for it in server.api("POST", "/v1/models/gate", {"pack": pack["id"]})["results"]}
    server.send("shadowed", "How can I help?", "I was charged $70 for the blanket.")
    while server.api("GET", "/v1/models/shadow")["waiting"]:
        time.sleep(0.1)

    page.reload()
    rows = alone.card("The gate").locator("tbody tr", has_text=pack["id"])
    charges = rows.filter(has_text="Charge")
    low, high = results["charge"]["recall_interval"]
    expect(charges).to_contain_text("In shadow")
    expect(charges).to_contain_text("Passed40 labels by a model, in spring")
    expect(charges).to_contain_text(f"{results['charge']['recall']:.1%}{low:.0%} to {high:.0%}")
    expect(rows.filter(has_text="Place")).to_contain_text("Recall too low")
    expect(alone.card("Shadow")).to_contain_text("0 found by both, 0 only served, 1 only by the candidate")
    expect(alone.card("Reference sets").locator("tbody tr")).to_contain_text("spring")
    page.get_by_text("Read the latest").click()
    alone.check_accessible()
    page.get_by_role("link", name="$70").click()
    expect(page.locator(".pointed mark.found")).to_have_text("$70")
