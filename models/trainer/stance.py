"""From stance tags to targets, and from logits back to tags, as `shared/inference/src/text/reading.rs` does."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from .labelled import Span
from .reader import ReadTurn
from .tasks import CHANNELS, EVENTS, MODES, OTHER, QUALIFIERS, QUALIFIERS_OF, STANCE_TYPES

GROUPS: tuple[tuple[str | None, ...], ...] = (
    (None, OTHER),
    MODES,
    (None, *QUALIFIERS),
    *((None, channel, f"no_{channel}") for channel in CHANNELS),
)
"""The heads. Each chooses one of its tags, where None is the lack of the others."""
OWNER, MODE, QUALIFIER, FIRST_CHANNEL = range(4)
COLUMNS = [slice(*ends) for ends in pairwise(accumulate(map(len, GROUPS), initial=0))]
WIDTH = COLUMNS[-1].stop
ASSERTED = ("stated", "update", "addition", "correction")
BACKGROUND_WEIGHT = 0.01
"""Words outside every detail are nobody's, so that a span found in error makes no fact."""
LEAST_OWNER = 0.6
LEAST_ASSERTED = 0.5
LEAST_CONTACT = 0.25
_TAGS = [tag for group in GROUPS for tag in group]


@dataclass
class Targets:
    """Tokens by groups."""

    classes: NDArray[np.int64]
    weights: NDArray[np.float32]


def targets(length: int, spans: Iterable[tuple[Span, list[int]]]) -> Targets:
    """For `length` tokens, given each span with its tokens' positions. A span weighs 1, however long it is."""
    made = Targets(np.zeros((length, len(GROUPS)), np.int64), np.zeros((length, len(GROUPS)), np.float32))
    details = [(span, positions) for span, positions in spans if positions and span.type in STANCE_TYPES]
    if any(span.stance for span, _ in details):
        made.classes[:, OWNER], made.weights[:, OWNER] = GROUPS[OWNER].index(OTHER), BACKGROUND_WEIGHT
    # A value inside a clause has the last word on its own tokens.
    for span, positions in sorted(details, key=lambda detail: detail[0].type not in EVENTS):
        made.weights[positions, OWNER] = 0
        for group in known_groups(span):
            made.classes[positions, group] = GROUPS[group].index(choice(span.stance, group))
            made.weights[positions, group] = 1 / len(positions)
    return made


def known_groups(span: Span) -> list[int]:
    """Of another's detail, only the owner matters."""
    if not span.stance or OTHER in span.stance:
        return [OWNER] if span.stance else []
    if span.type == "preference":
        return [OWNER, MODE, *(range(FIRST_CHANNEL, len(GROUPS)) if is_asserted(span.stance) else ())]
    return [OWNER, MODE, QUALIFIER] if span.type in QUALIFIERS_OF else [OWNER, MODE]


def choice(tags: tuple[str, ...], group: int) -> str | None:
    return next((tag for tag in tags if tag in GROUPS[group]), "stated" if group == MODE else None)


def is_asserted(tags: tuple[str, ...]) -> bool:
    """Whether the tags make a fact about the customer."""
    return OTHER not in tags and choice(tags, MODE) in ASSERTED


def decode(turn: ReadTurn, span: Span) -> tuple[str, ...]:
    """The tags of a span of the turn."""
    starts = np.array([*(token.start for token in turn.tokens), len(turn.text)]).clip(span.start, span.end)
    shares = np.diff(starts) / (span.end - span.start)
    owned = shares * turn.stances[:, 0]
    if owned.sum() < LEAST_OWNER:
        return (OTHER,)
    pooled = dict(zip(_TAGS, owned @ turn.stances / owned.sum(), strict=True))
    asserted = sum(pooled[mode] for mode in ASSERTED) >= LEAST_ASSERTED
    tags = [max((mode for mode in MODES if (mode in ASSERTED) == asserted), key=lambda mode: pooled[mode])]
    tags += [tag for tag in QUALIFIERS_OF.get(span.type, ()) if pooled[tag] > 0.5]
    if span.type == "preference" and asserted:
        votes = dict(zip(_TAGS, shares @ (turn.stances > 0.5), strict=True))
        for channel in CHANNELS:
            lesser, greater = sorted((channel, f"no_{channel}"), key=lambda tag: votes[tag])
            tags += [greater] if votes[greater] - votes[lesser] >= LEAST_CONTACT else []
    return tuple(tags)


def as_record(tags: tuple[str, ...]) -> dict[str, object]:
    """As a record's `stance` has them."""
    said = [choice(tags, group) for group in range(FIRST_CHANNEL, len(GROUPS))]
    contact = [{"channel": tag.removeprefix("no_"), "allowed": tag in CHANNELS} for tag in said if tag]
    owner = choice(tags, OWNER) or "customer"
    return {"owner": owner, "mode": choice(tags, MODE), "qualifier": choice(tags, QUALIFIER), "contact": contact}
