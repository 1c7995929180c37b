"""Writes a pack's folder: adapter, graph, thresholds, known answers and gate report."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save

from models.graphs import Weights

from . import base, gate, known, labelled, stance
from .decode import Found, decode
from .graph import STANCE_FEATURES, pack_graph, reads_stances, stance_graph
from .labelled import Conversation, Turn
from .reader import ADAPTER, CONTEXT, GRAPH, STANCE_GRAPH, STRETCH, Reader
from .scoring import Tally, matches, tally
from .tasks import CHANNELS, EVENTS, MODES, QUALIFIERS, SECRETS, TOPICS, TYPES
from .tokens import WINDOW

Adapter = dict[str, NDArray[np.float32]]

FORMAT = 1
TUNING_TURNS = 1200
"""The most that one set gives."""
SURE_PRECISION = 0.9
KNOWN_SCORE = 0.8
_STANCE = {"features": STANCE_FEATURES, **STRETCH, "modes": MODES, "qualifiers": QUALIFIERS, "channels": CHANNELS}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Levels:
    """`Task` in `shared/inference/src/text/manifest.rs` says what each is."""

    edge: float
    threshold: float
    sure: float


def write_adapter(adapter: Adapter, out: Path) -> Weights:
    out.mkdir(parents=True, exist_ok=True)
    (out / ADAPTER).write_bytes(save({name: tensor.astype(np.float16) for name, tensor in adapter.items()}))
    return Weights(out / ADAPTER, ADAPTER)


def write_graphs(adapter: Adapter, out: Path) -> None:
    weights = write_adapter(adapter, out)
    (out / GRAPH).write_bytes(pack_graph(weights).SerializeToString())
    (out / STANCE_GRAPH).unlink(missing_ok=True)
    if reads_stances(weights):
        (out / STANCE_GRAPH).write_bytes(stance_graph(weights).SerializeToString())


def export(adapter: Adapter, sets: dict[str, Path], reference: Path, out: Path) -> None:
    write_graphs(adapter, out)
    reader = Reader(out)

    untuned = {kind: _untuned(kind) for kind in TYPES}
    tallies = tally([(each, _find(reader, each.turns, untuned)) for each in _held_out(sets)])
    levels = {kind: tune(untuned[kind], tallies[kind]) for kind in TYPES}
    # In doubt, mask: a secret's threshold is never raised.
    levels |= {kind: replace(levels[kind], threshold=untuned[kind].threshold) for kind in SECRETS}

    references = [each for path in labelled.find_sets([reference]).values() for each in labelled.read(path)]
    results = [(each, _find(reader, each.turns, levels)) for each in references]
    report = gate.report(reference, results, reader)
    manifest = {
        "format": FORMAT,
        "weights": asdict(base.WEIGHTS),
        "tokenizer": asdict(base.TOKENIZER),
        "window": WINDOW,
        "context": CONTEXT,
        "tasks": [
            {"type": kind, **asdict(levels[kind]), "passed_gate": report["tasks"][kind]["passed"]} for kind in TYPES
        ],
        "topics": TOPICS,
        "stance": _STANCE if reader.reads_stances else None,
        "known_answers": _known_answers(reader, levels),
    }
    write_json(out / "pack.json", manifest)
    write_json(out / "gate.json", report)


def write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n")


def _known_answers(reader: Reader, levels: dict[str, Levels]) -> dict[str, Any]:
    """The labels of the known call that the pack finds beyond doubt, each with its stance if it reads that rightly."""
    sure = [each.span for each in _find(reader, known.CALL.turns, levels) if each.score >= KNOWN_SCORE]
    read = reader.read(known.CALL.turns)
    spans = []
    for label in known.CALL.spans:
        if not any(matches(label, span) for span in sure):
            log.warning("the pack is not sure of the known call's %s, so loading will not check it", label.type)
            continue
        is_right = reader.reads_stances and stance.decode(read[label.turn], label) == label.stance
        place = {"turn": label.turn, "type": label.type, "start": label.start, "end": label.end}
        spans.append(place | ({"stance": stance.as_record(label.stance)} if is_right else {}))
    if not spans:
        raise ValueError("the pack is sure of nothing in a plain call; train it for longer")
    return {"turns": [asdict(turn) for turn in known.CALL.turns], "spans": spans}


def _untuned(kind: str) -> Levels:
    threshold = 0.3 if kind in SECRETS or kind in EVENTS else 0.35
    return Levels(edge=0.2, threshold=threshold, sure=threshold)


def tune(untuned: Levels, held_out: Tally) -> Levels:
    """The threshold with the best F2, and the score from which spans are nine in ten right.

    Held-out text is like the training text, and scores run lower on anything else, so the threshold rises by at most
    0.15 and a tie goes to the lower one.
    """
    threshold = max((round(untuned.threshold + 0.05 * step, 2) for step in range(4)), key=held_out.f2)
    sure = next((level for level in (0.7, 0.8) if held_out.precision(level) >= SURE_PRECISION), 0.9)
    return replace(untuned, threshold=threshold, sure=sure)


def _held_out(sets: dict[str, Path]) -> list[Conversation]:
    chosen = []
    for path in sets.values():
        turns = 0
        for conversation in labelled.read(path):
            if conversation.held_out and turns < TUNING_TURNS:
                chosen.append(conversation)
                turns += len(conversation.turns)
    return chosen


def _find(reader: Reader, turns: list[Turn], levels: dict[str, Levels]) -> list[Found]:
    edges = {kind: level.edge for kind, level in levels.items()}
    found = (each for index, turn in enumerate(reader.read(turns)) for each in decode(turn, index, edges))
    return [each for each in found if each.score >= levels[each.span.type].threshold]
