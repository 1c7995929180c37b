"""Cuts a call into the encoder's windows, as `shared/inference/src/text/windows.rs` does."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain

from .labelled import Turn
from .tokens import WINDOW, Vocabulary

CONTEXT = 32
"""Tokens that a window reads before those it answers for, and after them where it has to split a turn."""


@dataclass(frozen=True)
class Window:
    ids: list[int]
    styles: list[int]
    owned: slice
    """The positions that it answers for."""


def cut(turns: list[Turn], vocabulary: Vocabulary) -> list[Window]:
    """Together they own each token of the turns, and the marker after each turn."""
    close = vocabulary.close
    said = [
        [(token.id, token.style(turn.role)) for token in [*vocabulary.tokenize(turn.text), close]] for turn in turns
    ]
    stream = list(chain.from_iterable(said))
    windows = []
    for read, owned in stretches(list(accumulate(map(len, said)))):
        seen = stream[read.start : read.stop]
        (_, first_style), (last_id, last_style) = seen[0], seen[-1]
        closing = [] if last_id == close.id else [(close.id, last_style // 4 * 4)]
        ids, styles = zip((vocabulary.open.id, first_style // 4 * 4), *seen, *closing, strict=True)
        first = 1 + owned.start - read.start
        windows.append(Window(list(ids), list(styles), slice(first, first + len(owned))))
    return windows


def stretches(turn_ends: list[int]) -> Iterator[tuple[range, range]]:
    """The tokens that each window reads, and those that it answers for."""
    done = 0
    while turn_ends and done < turn_ends[-1]:
        start = max(0, done - CONTEXT)
        limit = start + WINDOW - 2
        fitting = bisect_right(turn_ends, limit)
        end = turn_ends[fitting - 1] if fitting else 0
        read_end, owned_end = (end, end) if end > done else (limit, limit - CONTEXT)
        yield range(start, read_end), range(done, owned_end)
        done = owned_end
