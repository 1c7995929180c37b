"""Checks that an exported int8 graph computes what the trainer's float network does."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

MOST_ERROR = 0.25
MOST_CHANGED = 0.03
FORGIVEN_CHANGES = 2
CHANGE = 0.4
"""In a probability: enough to take a token from doubt to certainty."""


@dataclass(frozen=True)
class Fidelity:
    tokens: int
    error: float
    """The root mean square of the logits' differences, as a share of their own spread."""
    marked: int
    """The tokens that either takes to be inside a span, counted once for each type,"""
    changed: int
    """and those of them on which the two plainly disagree."""


def check(trained: NDArray[np.float32], exported: NDArray[np.float32], inside: slice) -> Fidelity:
    """Takes both one's logits for the same tokens, and fails if they differ by more than rounding explains."""
    expected, actual = (0.5 + 0.5 * np.tanh(logits[:, inside] / 2) for logits in (trained, exported))
    marked = np.maximum(expected, actual) >= 0.5
    error = np.sqrt(np.square(exported - trained).mean() / trained.var(axis=0).mean())
    changed = (marked & (np.abs(expected - actual) > CHANGE)).sum()
    found = Fidelity(len(trained), round(float(error), 3), int(marked.sum()), int(changed))
    if not (found.error <= MOST_ERROR and found.changed <= FORGIVEN_CHANGES + MOST_CHANGED * found.marked):
        raise ValueError(
            f"the int8 graph differs from the trained network: its logits by {found.error:.0%} of their spread, and on "
            f"{found.changed} of {found.marked} marked tokens; choose a base that bears rounding better"
        )
    return found
