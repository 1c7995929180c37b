"""Reads conversations with an exported graph, as `shared/inference/src/text` does, to tune and score a pack."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray

from models.graphs import Weights, open_session

from . import base
from .labelled import Turn
from .tasks import WIDTH
from .tokens import CLOSE, OPEN, WINDOW, Token, marker, tokenize

GRAPH, STANCE_GRAPH, ADAPTER = "graph.onnx", "stance.onnx", "adapter.safetensors"
CONTEXT = 32
"""Tokens that a window reads before those it answers for, and after them where it has to split a turn."""
STRETCH = {"owned": 512, "before": 64, "after": 128}
"""The tokens that the stance graph answers for at a time, and those that it reads on either side."""


@dataclass(frozen=True)
class ReadTurn:
    text: str
    tokens: list[Token]
    logits: NDArray[np.float32]
    stances: NDArray[np.float32]
    """Each token's probabilities, of which there are none if the pack reads no stances."""


class Reader:
    def __init__(self, pack: Path) -> None:
        adapter = Weights(pack / ADAPTER, ADAPTER)
        self._encoder = Encoder(onnx.load(pack / GRAPH, load_external_data=False), adapter)
        self.reads_stances = (pack / STANCE_GRAPH).exists()
        if self.reads_stances:
            self._stance = open_session(onnx.load(pack / STANCE_GRAPH, load_external_data=False), adapter)

    def read(self, turns: list[Turn]) -> list[ReadTurn]:
        if not turns:
            return []
        logits, features = np.hsplit(self._encoder.run(turns), [WIDTH])
        stances = np.concatenate(list(self._stances(features))) if self.reads_stances else features
        read, first = [], 0
        for turn in turns:
            tokens = tokenize(turn.text)
            own = slice(first, first + len(tokens))
            read.append(ReadTurn(turn.text, tokens, logits[own], stances[own]))
            first = own.stop + 1
        return read

    def _stances(self, features: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
        for first in range(0, len(features), STRETCH["owned"]):
            start = max(0, first - STRETCH["before"])
            seen = features[start : first + STRETCH["owned"] + STRETCH["after"]]
            inputs = {"features": seen[None], "lengths": np.array([len(seen)], np.int32)}
            yield self._stance.run(None, inputs)[0][0, first - start :][: STRETCH["owned"]]


class Encoder:
    def __init__(self, graph: onnx.ModelProto, adapter: Weights) -> None:
        self.session = open_session(graph, Weights(base.WEIGHTS.download()), adapter)

    def run(self, turns: list[Turn]) -> NDArray[np.float32]:
        """A row for each token of the turns, and one for the marker after each turn."""
        said = [
            [(token.id, token.style(turn.role)) for token in [*tokenize(turn.text), marker(CLOSE)]] for turn in turns
        ]
        stream = list(chain.from_iterable(said))
        rows = [
            self._run(stream[read.start : read.stop])[owned.start - read.start : owned.stop - read.start]
            for read, owned in windows(list(accumulate(map(len, said))))
        ]
        return np.concatenate(rows)

    def _run(self, window: list[tuple[int, int]]) -> NDArray[np.float32]:
        (_, first_style), (last_id, last_style) = window[0], window[-1]
        closing = [] if last_id == CLOSE else [(CLOSE, last_style // 4 * 4)]
        ids, styles = np.array([(OPEN, first_style // 4 * 4), *window, *closing], np.int32).T
        inputs = {"ids": ids[None], "styles": styles[None], "lengths": np.array([len(ids)], np.int32)}
        return np.asarray(self.session.run(None, inputs)[0][0, 1:])


def windows(turn_ends: list[int]) -> Iterator[tuple[range, range]]:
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
