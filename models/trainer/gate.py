"""Scores an exported pack on a frozen reference set, and says which tasks may serve."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from models.graphs import checksum

from . import labelled, stance
from .decode import Levels, find
from .labelled import Conversation, find_sets
from .reader import Reader
from .scoring import TOPIC, Tally, tally

LEAST_RECALL = 0.9
LEAST_LABELS = 10
"""With fewer, recall says too little for a task to pass."""


def report(reference: Path, reader: Reader, levels: dict[str, Levels]) -> dict[str, Any]:
    calls = [call for path in span_sets(reference).values() for call in labelled.read(path, reader.heads.types)]
    tallies = tally([(call, find(reader, call.turns, levels)) for call in calls])
    return {
        "reference": {"sha256": {file.name: checksum(file) for file in files(reference)}, "conversations": len(calls)},
        "least_recall": LEAST_RECALL,
        "tasks": {kind: {**_figures(tallies[kind]), "passed": passes(tallies[kind])} for kind in levels},
        "topic": _figures(tallies[TOPIC]),
        "role": _roles(calls, reader) if reader.heads.roles else None,
        "stance": _stances(stance_sets(reference), reader) if reader.reads_stances else None,
    }


def files(reference: Path) -> list[Path]:
    return [*span_sets(reference).values(), *stance_sets(reference).values()]


def span_sets(reference: Path) -> dict[str, Path]:
    """Those in the folder, and in its `events` if it has one."""
    return find_sets([reference, *filter(Path.is_dir, [reference / "events"])])


def stance_sets(reference: Path) -> dict[str, Path]:
    return find_sets([reference / "stances"]) if (reference / "stances").is_dir() else {}


def passes(counted: Tally) -> bool:
    return counted.labelled >= LEAST_LABELS and counted.recall() >= LEAST_RECALL


def _figures(counted: Tally) -> dict[str, float]:
    return {
        "labelled": counted.labelled,
        "recall": round(counted.recall(), 3),
        "precision": round(counted.precision(), 3),
    }


def _roles(conversations: list[Conversation], reader: Reader) -> dict[str, float]:
    """How many single turns get their role back when all roles are hidden."""
    right = []
    for conversation in conversations:
        hidden = reader.read([replace(turn, role="unknown") for turn in conversation.turns])
        for turn, read in zip(conversation.turns, hidden, strict=True):
            if turn.role != "unknown" and read.tokens:
                right.append(bool(read.logits[:, reader.heads.agent].mean() > 0) == (turn.role == "agent"))
    return {"turns": len(right), "accuracy": round(sum(right) / max(1, len(right)), 3)}


def _stances(sets: dict[str, Path], reader: Reader) -> dict[str, Any]:
    """On the labelled spans, whether or not the pack finds them. A fact is a detail of the customer's, asserted."""
    pairs = []
    for conversation in (each for path in sets.values() for each in labelled.read(path)):
        read = reader.read(conversation.turns)
        pairs += [(span, stance.decode(read[span.turn], span)) for span in conversation.spans if span.stance]

    def agreement(groups: range) -> dict[str, float]:
        right = [
            all(stance.choice(span.stance, group) == stance.choice(tags, group) for group in groups)
            for span, tags in pairs
            if groups.start in stance.known_groups(span)
        ]
        return {"labelled": len(right), "accuracy": round(sum(right) / max(1, len(right)), 3)}

    facts = Tally(labelled=sum(stance.is_asserted(span.stance) for span, _ in pairs))
    for span, tags in pairs:
        if stance.is_asserted(tags):
            (facts.right if stance.is_asserted(span.stance) else facts.wrong).append(1)
    single = {"owner": stance.OWNER, "mode": stance.MODE, "qualifier": stance.QUALIFIER}
    return {
        **{name: agreement(range(group, group + 1)) for name, group in single.items()},
        "contact": agreement(range(stance.FIRST_CHANNEL, len(stance.GROUPS))),
        "fact": _figures(facts),
    }
