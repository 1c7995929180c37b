"""Builds labelled calls from the rule `call`."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from models.dialogues import grammar
from models.dialogues.labels import TYPES, unmark
from models.dialogues.speech import Style
from models.dialogues.values import Values

TEXT = Path(__file__).parent / "text"
_SPEAKER = re.compile(r"\b([AC]): ")
_ROLES = {"A": "agent", "C": "customer", "both": "unknown"}
_ONE_CHANNEL = 0.07


def generate(seed: int, count: int) -> Iterator[dict[str, Any]]:
    """Yields `count` calls. Each depends only on the seed and its own position."""
    rules = grammar.load(TEXT)
    for index in range(count):
        name = f"dialogues-{seed}-{index}"
        random = Random(name)
        script = grammar.Expander(rules, random, Values(random)).expand("<call>")
        yield {"id": name, "labelled": list(TYPES), **transcribe(script, random)}


def transcribe(script: str, random: Random) -> dict[str, Any]:
    style = Style.draw(random)
    turns, spans, requests = [], [], []
    spoken = _turns(script, random)
    if random.random() < _ONE_CHANNEL:
        spoken = _run_together(spoken)
    for turn, (speaker, marked) in enumerate(spoken):
        text, found = unmark(style.apply(marked, random))
        turns.append({"role": _ROLES[speaker], "text": text})
        topics: list[str | None] = []
        for start, end, label, tags in found:
            kind, _, topic = label.partition(".")
            span = {"turn": turn, "type": kind, "start": start, "end": end}
            spans.append(span | ({"topic": topic} if topic else {}) | ({"stance": tags} if tags else {}))
            if topic and topic not in topics:
                topics.append(topic)
        requests += [{"turn": turn, "topic": topic} for topic in topics or [None]]
    return {"turns": turns, "spans": spans, "requests": requests}


def _turns(script: str, random: Random) -> list[tuple[str, str]]:
    """Cuts a script at its speakers; one who speaks twice running usually keeps the turn."""
    _, *parts = _SPEAKER.split(script)
    turns: list[tuple[str, str]] = []
    for speaker, words in zip(parts[::2], parts[1::2], strict=True):
        if turns and turns[-1][0] == speaker and random.random() < 0.85:
            turns[-1] = (speaker, f"{turns[-1][1]} {words}")
        elif words.strip():
            turns.append((speaker, words))
    return turns


def _run_together(turns: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """On one channel, a recogniser often puts a question and its answer in the same turn."""
    pairs = (turns[index : index + 2] for index in range(0, len(turns), 2))
    return [("both", " ".join(words for _, words in pair)) for pair in pairs]
