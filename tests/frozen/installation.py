"""A small installation with something of every kind in it, and what it answers."""

import json
from typing import Any

from tests.console.frontier import Frontier, frontier
from tests.console.server import ROOT, serving

from . import pack
from .program import Callmem

# Their answers depend on neither the clock nor the machine.
QUESTIONS = """list
list --tenant other
show moved
show refund
show greeting
show asked
facts ann --history
commitments bob
customers find --email ann@example.org
customers find --phone 2125550188
knowledge list
knowledge show returns.md
hold list
retention show
erasures list
receipt key
keys list
models tasks list --tenant other
webhooks list --tenant other
models reference list
costs --conversation asked"""


def make(callmem: Callmem) -> list[str]:
    """Gives the names of the files and folders to keep."""
    store_calls(callmem)
    put_memory_right(callmem)
    teach(callmem)
    administer(callmem)
    leave_work_unfinished(callmem)
    asked = [question.split() for question in QUESTIONS.splitlines()]
    answers = [{"args": args, "lines": callmem.lines(*args)} for args in asked]
    assert all(answer["lines"] for answer in answers), "an empty answer would prove nothing"
    callmem.write("answers.jsonl", answers)
    callmem.lines("backup", "backup")
    (callmem.folder / "erasures.jsonl").write_text(callmem.text("erasures", "log"))
    for lock in (callmem.folder / "data").glob("*.lock"):
        lock.unlink()
    return ["data", "answers.jsonl", "backup", "erasures.jsonl", "receipt.json", "api-key.json", "pack", "dataset"]


def call(id: str, customer: str, day: int, *said: str) -> dict[str, Any]:
    turns = [{"role": ("agent", "customer")[number % 2], "text": text} for number, text in enumerate(said)]
    return {"id": id, "customer": customer, "started_at": f"2020-03-{day:02}T10:00:00-05:00", "turns": turns}


def ingest(callmem: Callmem, sent: dict[str, Any], *flags: str, **settings: str) -> None:
    # From standard input, since a file's path would be stored.
    callmem.lines("ingest", "-", *flags, input=json.dumps(sent), **settings)


def store_calls(callmem: Callmem) -> None:
    ingest(callmem, call("joined", "ann", 2, "Your address?", "I live at 41 Maple Street, Dayton."))
    said = "I've moved to 12 Mill Lane, York. My email is ann@example.com, and my card is 4111 1111 1111 1111."
    ingest(callmem, call("moved", "ann", 5, "How can I help?", said) | {"metadata": {"queue": "accounts"}})
    said = "You charged me $40 twice for the lamp. My number is 415 555 0132."
    ingest(callmem, call("refund", "bob", 6, "How can I help?", said, "I'll send the refund by Friday."))
    ingest(callmem, call("leaving", "cy", 7, "How can I help?", "My name is Cy Young, and I lost my card."))
    ingest(callmem, call("moved", "ann", 8, "How can I help?", "Is the ferry running?"), "--tenant", "other")
    with frontier() as tier:
        Frontier.is_open = True
        ingest(callmem, call("asked", "dee", 9, "How can I help?", "What is my balance?"), **tier)
    recording = (ROOT / "models/whisper/good-morning.mp3").read_bytes()
    callmem.lines("ingest", "-", "--id", "greeting", "--customer", "dee", input=recording, CALLMEM_AUDIO_KEEP="true")
    document = "# Returns\n\nSofas can be sent back within thirty days."
    callmem.lines("knowledge", "add", "-", "--name", "returns.md", input=document)


def put_memory_right(callmem: Callmem) -> None:
    [email] = (fact for fact in callmem.lines("facts", "ann") if fact["key"] == "email")
    callmem.lines("correct", "ann", email["id"], "ann@example.org")
    callmem.lines("remember", "ann", "Please never text me.")
    by_phone = {"identifiers": {"phone": "212 555 0188"}}
    ingest(callmem, call("again", "bobby", 10, "How can I help?", "Has the courier left yet?") | by_phone)
    ingest(callmem, call("misfiled", "dee", 10, "How can I help?", "Is the shop open?"))
    callmem.lines("assign", "misfiled", "--customer", "bob")
    callmem.lines("customers", "merge", "bobby", "bob")


def teach(callmem: Callmem) -> None:
    with serving(callmem.folder) as server:
        server.api("POST", "/v1/conversations/refund/review", {"complete": ["money"]})
        server.call("refund")
    callmem.lines("models", "dataset", "--task", "money", "--out", "dataset")
    labels = {"labelled": ["product"], "spans": [{"type": "product", "turn": 1, "start": 3, "end": 8}]}
    labelled = [call(f"ref-{n}", "", 1, "Hello.", f"My zebra is {n} days late.") | labels for n in range(2, 38)]
    callmem.lines("models", "reference", "add", "late", callmem.write("set.jsonl", labelled), "--labeller", "model")
    pack.write(callmem.folder / "pack")
    for step in ("add pack", "gate zebras", "promote zebras"):
        callmem.lines("models", *step.split())
    callmem.lines("models", "tasks", "add", str(ROOT / "models/tutorial/rival_offer.toml"), "--tenant", "other")


def administer(callmem: Callmem) -> None:
    callmem.write("receipt.json", callmem.lines("erase", "--customer", "cy", "--yes"))
    callmem.write("api-key.json", callmem.lines("keys", "create", "--scope", "read", "--name", "crm"))
    callmem.lines("hold", "add", "--customer", "bob", "--reason", "Case 12")
    callmem.lines("retention", "set", "--llm-log", "36500")
    callmem.lines("webhooks", "add", "https://crm.example.com/callmem", "--event", "model.drifted", "--tenant", "other")


def leave_work_unfinished(callmem: Callmem) -> None:
    callmem.lines("live", "open", "--id", "ongoing", "--customer", "fay", "--tenant", "busy")
    turns = json.dumps([{"role": "customer", "text": "Write to fay@example.com."}])
    callmem.lines("live", "append", "ongoing", "--tenant", "busy", input=turns)
    ingest(callmem, call("queued", "eve", 11, "Your PIN?", "My PIN is 7302."), "--no-wait", "--tenant", "busy")
