"""Reads conversations with an exported graph, as `shared/inference/src/text` does, to tune and score a pack."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from models.graphs import Weights, open_session

from .base import Base
from .labelled import Turn
from .tasks import Heads
from .tokens import Token
from .windows import Window, cut

MANIFEST, GRAPH, STANCE_GRAPH, ADAPTER = "pack.json", "graph.onnx", "stance.onnx", "adapter.safetensors"
STRETCH = {"owned": 512, "before": 64, "after": 128}
"""The tokens that the stance graph answers for at a time, and those that it reads on either side."""


@dataclass(frozen=True)
class ReadTurn:
    text: str
    tokens: list[Token]
    heads: Heads
    logits: NDArray[np.float32]
    stances: NDArray[np.float32]
    """Each token's probabilities, of which there are none if the pack reads no stances."""


def base_and_heads(pack: Path) -> tuple[Base, Heads]:
    manifest: dict[str, Any] = json.loads((pack / MANIFEST).read_text(encoding="utf-8"))
    heads = Heads(tuple(task["type"] for task in manifest["tasks"]), manifest.get("roles", True))
    return Base.of_pack(pack, manifest), heads


class Reader:
    def __init__(self, pack: Path, base: Base, heads: Heads) -> None:
        self.vocabulary, self.heads = base.vocabulary, heads
        adapter = Weights(pack / ADAPTER, ADAPTER)
        self._encoder = open_session(onnx.load(pack / GRAPH, load_external_data=False), base.weights, adapter)
        self.reads_stances = (pack / STANCE_GRAPH).exists()
        if self.reads_stances:
            self._stance = open_session(onnx.load(pack / STANCE_GRAPH, load_external_data=False), adapter)

    def read(self, turns: list[Turn]) -> list[ReadTurn]:
        if not turns:
            return []
        rows = np.concatenate([self.rows(window) for window in cut(turns, self.vocabulary)])
        logits, features = np.hsplit(rows, [self.heads.width])
        stances = np.concatenate(list(self._stances(features))) if self.reads_stances else features
        read, first = [], 0
        for turn in turns:
            tokens = self.vocabulary.tokenize(turn.text)
            own = slice(first, first + len(tokens))
            read.append(ReadTurn(turn.text, tokens, self.heads, logits[own], stances[own]))
            first = own.stop + 1
        return read

    def rows(self, window: Window) -> NDArray[np.float32]:
        """The graph's output for the tokens that the window owns."""
        inputs = {"ids": [window.ids], "styles": [window.styles]}
        (output,) = self._encoder.run(None, {name: np.array(each, np.int32) for name, each in inputs.items()})
        return np.asarray(output[0, window.owned])

    def _stances(self, features: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
        for first in range(0, len(features), STRETCH["owned"]):
            start = max(0, first - STRETCH["before"])
            seen = features[start : first + STRETCH["owned"] + STRETCH["after"]]
            inputs = {"features": seen[None], "lengths": np.array([len(seen)], np.int32)}
            yield self._stance.run(None, inputs)[0][0, first - start :][: STRETCH["owned"]]
