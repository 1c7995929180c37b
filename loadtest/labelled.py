"""Labelled calls, in the format that `callmem eval` reads."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from models.trainer.labelled import Span
from models.trainer.scoring import matches


@dataclass
class Call:
    id: str
    turns: list[dict[str, str]]
    labelled: list[set[str]]
    """For each turn, the types that are known to be absent where they are not marked."""
    spans: list[Span]

    def words(self, span: Span) -> str:
        return self.turns[span.turn]["text"][span.start : span.end]


def span_of(marked: dict[str, Any], first_turn: int = 0) -> Span:
    return Span(turn=first_turn + marked["turn"], type=marked["type"], start=marked["start"], end=marked["end"])


def read(path: Path) -> list[Call]:
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    rows = [json.loads(line) for line in text.splitlines()]
    # Requests are labelled by turn, and not as spans.
    return [
        Call(
            row["id"],
            row["turns"],
            [set(row["labelled"]) - {"request"}] * len(row["turns"]),
            [*map(span_of, row["spans"])],
        )
        for row in rows
    ]


def join(calls: list[Call], tokens: int, length: Callable[[Call], int]) -> list[Call]:
    """The calls end to end, cut as soon as `tokens` is reached. What is left over is left out."""
    joined: list[Call] = []
    whole, size = Call("", [], [], []), 0
    for call in calls:
        whole.spans += [span_of(vars(span), len(whole.turns)) for span in call.spans]
        whole.turns += call.turns
        whole.labelled += call.labelled
        size += length(call)
        if size >= tokens:
            whole.id = f"joined-{len(joined)}"
            joined.append(whole)
            whole, size = Call("", [], [], []), 0
    return joined


def score(calls: list[Call], records: list[list[dict[str, Any]]]) -> tuple[float, float]:
    """Recall and precision over the labelled types."""
    labelled = found = false = 0
    for call, of_call in zip(calls, records, strict=True):
        unfound = [span for span in call.spans if span.type in call.labelled[span.turn]]
        ignored = [span for span in call.spans if span.type == "ignore"]
        labelled += len(unfound)
        for record in (span for span in map(span_of, of_call) if span.type in call.labelled[span.turn]):
            if label := next((span for span in unfound if matches(span, record)), None):
                unfound.remove(label)
                found += 1
            else:
                false += not any(overlaps(span, record) for span in ignored)
    return found / labelled, found / max(1, found + false)


def overlaps(a: Span, b: Span) -> bool:
    return a.turn == b.turn and a.start < b.end and b.start < a.end
