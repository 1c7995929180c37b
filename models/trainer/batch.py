"""Examples as flat arrays, with their windows laid end to end, so that a step has no loop over them."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import stance
from .examples import Example
from .windows import Window

Arrays = dict[str, NDArray[Any]]
_BY_TOKEN = ("inside", "begins", "known", "owned")


def inputs(windows: Sequence[Example | Window]) -> Arrays:
    """`present` says which places of the padded windows hold a token, and `places` lists them."""
    lengths = np.array([len(window.ids) for window in windows])
    present = np.arange(lengths.max()) < lengths[:, None]
    return {
        "ids": np.concatenate([window.ids for window in windows]),
        "styles": np.concatenate([window.styles for window in windows]),
        "positions": present.nonzero()[1].copy(),
        "present": present,
        "places": np.flatnonzero(present),
    }


def labelled_inputs(examples: list[Example]) -> Arrays:
    """`inputs` with their targets. A group of tokens is a row of their indices, padded with -1."""
    topics, agents, clause_turns = [], [], []
    clauses: list[NDArray[np.int64]] = []
    for example, first in zip(examples, accumulate((len(each.ids) for each in examples), initial=0), strict=False):
        topics += [(np.add(positions, first), topic) for positions, topic in example.topics]
        agents += [(np.add(positions, first), is_agent) for positions, is_agent in example.agents]
        for turn in example.requests:
            clause_turns.append(np.arange(len(turn)) + len(clauses))
            clauses += [np.add(positions, first) for positions in turn]
    stances = [stance.targets(len(each.ids), each.spans) for each in examples]
    return {
        **inputs(examples),
        **{name: np.concatenate([getattr(each, name) for each in examples]) for name in _BY_TOKEN},
        "stance_classes": np.concatenate([each.classes for each in stances]),
        "stance_weights": np.concatenate([each.weights for each in stances]),
        "topic_tokens": _padded([tokens for tokens, _ in topics]),
        "topics": np.array([topic for _, topic in topics], np.int64),
        "turn_tokens": _padded([tokens for tokens, _ in agents]),
        "agents": np.array([is_agent for _, is_agent in agents], np.float32),
        "clause_tokens": _padded(clauses),
        "turn_clauses": _padded(clause_turns),
    }


def _padded(groups: list[NDArray[np.int64]]) -> NDArray[np.int64]:
    rows = np.full((len(groups), max(map(len, groups), default=1)), -1, np.int64)
    for row, group in zip(rows, groups, strict=True):
        row[: len(group)] = group
    return rows
