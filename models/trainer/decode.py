"""From a turn's logits to spans, as `shared/inference/src/text/decode.rs` does when serving."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .labelled import Span, Turn
from .reader import Reader, ReadTurn
from .tasks import EVENTS, SECRETS

BEGINS_LOGIT = 2.0
BRIDGED_WORDS = 2
END_SHARE = 0.5
SHORT_TURN_TOKENS = 4
LEAST_TOPIC_PROBABILITY = 0.2


@dataclass(frozen=True)
class Found:
    span: Span
    score: float


@dataclass(frozen=True)
class Levels:
    """`Task` in `shared/inference/src/text/manifest.rs` says what each is."""

    edge: float
    threshold: float
    sure: float


def find(reader: Reader, turns: list[Turn], levels: dict[str, Levels]) -> list[Found]:
    edges = {kind: level.edge for kind, level in levels.items()}
    found = (each for index, turn in enumerate(reader.read(turns)) for each in decode(turn, index, edges))
    return [each for each in found if each.score >= levels[each.span.type].threshold]


def decode(turn: ReadTurn, index: int, edges: dict[str, float]) -> list[Found]:
    """The runs of words that score at least their type's edge, each with its mean score."""
    if not turn.tokens:
        return []
    probabilities = 1 / (1 + np.exp(-turn.logits))
    word_starts = {is_event: _word_starts(turn, is_event) for is_event in (False, True)}
    found = []
    for column, kind in enumerate(turn.heads.types):
        if probabilities[:, column].max() < edges[kind]:
            continue
        starts = word_starts[kind in EVENTS]
        ends = [*starts[1:], len(turn.tokens)]
        inside = np.add.reduceat(probabilities[:, column], starts) / np.subtract(ends, starts)
        words = [turn.text[turn.tokens[a].start : turn.tokens[b - 1].end] for a, b in zip(starts, ends, strict=True)]
        begins = turn.logits[starts, turn.heads.begins.start + column] > (0 if kind in EVENTS else BEGINS_LOGIT)
        if kind == "person_name":
            begins &= [not (word[0].isalpha() and len(word) > 1) for word in words]
        for run in _runs(kind, np.flatnonzero(inside >= edges[kind]).tolist(), begins.tolist(), words):
            if kind not in SECRETS and not (run := _trimmed(kind, run, inside.tolist(), words)):
                continue
            if kind in EVENTS and len(run) == 1 and len(turn.tokens) > SHORT_TURN_TOKENS:
                continue
            first, last = starts[run.start], ends[run.stop - 1] - 1
            topic = _topic(turn, first, last) if kind == "request" else None
            span = Span(index, kind, turn.tokens[first].start, turn.tokens[last].end, topic)
            found.append(Found(span, float(inside[run].mean())))
    return found


def _word_starts(turn: ReadTurn, keep_contractions: bool) -> list[int]:
    starts = [0]
    for at, (before, token) in enumerate(pairwise(turn.tokens), 1):
        contracted = token.glued and any(turn.text[each.start] in "'’" for each in (before, token))
        if not (token.continues_word or (keep_contractions and contracted)):
            starts.append(at)
    return starts


def _runs(kind: str, high: list[int], begins: list[bool], words: list[str]) -> list[range]:
    bridged = BRIDGED_WORDS if kind in EVENTS else 0
    runs: list[range] = []
    for at in high:
        gap = words[runs[-1].stop : at] if runs else None
        if gap is not None and not begins[at] and len(gap) <= bridged and not set(gap) & set(".?!"):
            runs[-1] = range(runs[-1].start, at + 1)
        else:
            runs.append(range(at, at + 1))
    return runs


def _trimmed(kind: str, run: range, inside: list[float], words: list[str]) -> range:
    least = 0 if kind in EVENTS else END_SHARE * max(inside[at] for at in run)
    counting = [at for at in run if inside[at] >= least and words[at][0] not in ".,;:?!-"]
    return range(counting[0], counting[-1] + 1) if counting else range(0)


def _topic(turn: ReadTurn, first: int, last: int) -> str | None:
    pooled = turn.logits[first : last + 1, turn.heads.topic].mean(axis=0)
    probability = 1 / np.exp(pooled - pooled.max()).sum()
    return turn.heads.topics[int(pooled.argmax())] if probability >= LEAST_TOPIC_PROBABILITY else None
