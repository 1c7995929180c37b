"""The rows for `extract` and `ingest`, with their recall on the labels of the reference calls."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from models.trainer.labelled import Span

from .. import labelled
from . import taggers
from .environment import spacy_model
from .own import Figures
from .table import Row

REFERENCE = Path(__file__).resolve().parents[2] / "models/reference/calls.jsonl"
# BERT would take minutes over the whole call, which repeats itself. Its time is scaled up by characters.
BERT_SHARE = 0.1
LEAST_OVER_BERT = 10
LEAST_OVER_PRESIDIO = 1


def labels_of(turns: list[str]) -> list[Span]:
    """The long call is the reference calls over and over, with other turns planted among them."""
    reference = [
        (turn["text"], [span for span in call.spans if span.turn == at and span.type != "ignore"])
        for call in labelled.read(REFERENCE)
        for at, turn in enumerate(call.turns)
    ]
    labels, next_turn = [], 0
    for at, text in enumerate(turns):
        expected, spans = reference[next_turn % len(reference)]
        if text == expected:
            labels += [replace(span, turn=at) for span in spans]
            next_turn += 1
    return labels


def recall(labels: list[Span], found: list[Span]) -> str:
    """Any overlap of the same type counts, since the peers learnt other rules for where a span ends."""
    by_place = defaultdict(list)
    for span in found:
        by_place[span.turn, span.type].append(span)
    hits = sum(any(labelled.overlaps(label, span) for span in by_place[label.turn, label.type]) for label in labels)
    return f"{hits / len(labels):.3f}"


def compare(figures: Figures, saved: dict[str, Any], cache: Path) -> Iterator[Row]:
    turns = [turn["text"] for turn in saved["turns"]]
    labels = labels_of(turns)
    found = {command: [*map(labelled.span_of, records)] for command, records in saved["records"].items()}
    extracting, planted = figures["extract, in s"].value, figures["planted spans missed"]

    def seconds(name: str) -> str:
        return f"{figures[f'{name}, in s'].value:.1f} s"

    def beside(peer: str, tagged: taggers.Tagged, types: Collection[str], read: int, least: float) -> Row:
        took = tagged.seconds * sum(map(len, turns)) / sum(map(len, turns[:read]))
        shared = [label for label in labels if label.type in types and label.turn < read]
        ours, theirs = recall(shared, found["extract"]), recall(shared, tagged.spans)
        return Row(
            work="The same",
            against=peer,
            ours=seconds("extract"),
            theirs=f"{took:.1f} s",
            ratio=f"{took / extracting:.2f} times the speed",
            target=f"At least {least}",
            quality=f"Recall {ours} against {theirs}, on {len(types)} types",
            holds=took / extracting >= least,
        )

    ratio = figures["extract over the encoder alone"]
    yield Row(
        work=f"`extract`, {figures['tokens'].value:,.0f} tokens",
        against="The encoder's bare pass",
        ours=f"{seconds('extract')}, {figures['extract, peak megabytes'].value:.0f} MB",
        theirs=seconds("the encoder alone"),
        ratio=f"{ratio.value:.2f} times the time",
        target=f"At most {ratio.at_most}",
        quality=f"Recall {recall(labels, found['extract'])}, on every type",
        holds=ratio.holds and planted.holds,
    )
    read = int(BERT_SHARE * len(turns))
    yield beside(taggers.BERT, taggers.by_bert(turns[:read]), taggers.BERT_TYPES.values(), read, LEAST_OVER_BERT)
    presidio = taggers.by_presidio(turns, spacy_model(cache))
    yield beside("Presidio", presidio, taggers.PRESIDIO_TYPES.values(), len(turns), LEAST_OVER_PRESIDIO)

    ratio, peak = figures["ingest over the models alone"], figures["ingest, peak megabytes"]
    yield Row(
        work="`ingest` of that call, until searchable",
        against="Its three bare passes",
        ours=f"{seconds('ingest')}, {peak.value:.0f} MB",
        theirs=seconds("the models alone"),
        ratio=f"{ratio.value:.2f} times the time",
        target=f"At most {ratio.at_most}, and {peak.at_most:.0f} MB",
        quality=f"Recall {recall(labels, found['ingest'])}",
        holds=ratio.holds and peak.holds and planted.holds,
    )
    ratio = figures["short calls over the long one"]
    yield Row(
        work=f"`ingest` of its turns as {figures['short calls'].value:,.0f} calls",
        against="As one call",
        ours=seconds("short calls"),
        theirs=seconds("ingest"),
        ratio=f"{ratio.value:.2f} times the time",
        target=f"At most {ratio.at_most}",
        quality=f"Recall {recall(labels, found['short calls'])} against {recall(labels, found['ingest'])}",
        holds=ratio.holds and planted.holds,
    )
