"""Chooses each task's thresholds on the conversations that were held out of training."""

import logging
from dataclasses import replace

from .decode import Levels, find
from .labelled import Conversation, Sets
from .reader import Reader
from .scoring import Tally, tally
from .tasks import EVENTS, SECRETS

TUNING_TURNS = 500
"""The most that one set gives."""
SURE_PRECISION = 0.9

log = logging.getLogger(__name__)


def held_out(sets: Sets) -> list[Conversation]:
    chosen = []
    for calls in sets.values():
        turns = 0
        for call in calls:
            if call.held_out and turns < TUNING_TURNS:
                chosen.append(call)
                turns += len(call.turns)
    return chosen


def levels(reader: Reader, calls: list[Conversation]) -> dict[str, Levels]:
    untuned = {kind: _untuned(kind) for kind in reader.heads.types}
    tallies = tally([(call, find(reader, call.turns, untuned)) for call in calls])
    tuned = {kind: tune(each, tallies[kind]) for kind, each in untuned.items()}
    # In doubt, mask: a secret's threshold is never raised.
    tuned |= {kind: replace(tuned[kind], threshold=untuned[kind].threshold) for kind in SECRETS if kind in tuned}
    for kind, each in tuned.items():
        if labels := tallies[kind].labelled:
            figures = tallies[kind].recall(each.threshold), tallies[kind].precision(each.threshold)
            log.info("%s: recall %.2f and precision %.2f on %d held-out labels", kind, *figures, labels)
    return tuned


def tune(untuned: Levels, held_out: Tally) -> Levels:
    """The threshold with the best F2, and the score from which spans are nine in ten right.

    Held-out text is like the training text, and scores run lower on anything else, so the threshold rises by at most
    0.15 and a tie goes to the lower one.
    """
    threshold = max((round(untuned.threshold + 0.05 * step, 2) for step in range(4)), key=held_out.f2)
    sure = next((level for level in (0.7, 0.8) if held_out.precision(level) >= SURE_PRECISION), 0.9)
    return replace(untuned, threshold=threshold, sure=sure)


def _untuned(kind: str) -> Levels:
    """A clause's score sags at unfamiliar words, so it takes a low edge to hold it together."""
    threshold = 0.3 if kind in SECRETS or kind in EVENTS else 0.35
    return Levels(edge=0.05 if kind in EVENTS else 0.2, threshold=threshold, sure=threshold)
