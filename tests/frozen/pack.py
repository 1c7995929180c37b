"""A pack of a few kilobytes, which takes the word "zebra" for a product."""

import json
from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors.numpy import save_file

from models.graphs import GraphBuilder, Weights
from tests.console.server import ROOT

ZEBRA = 29145
"""Its id in the base's vocabulary."""


def write(folder: Path) -> None:
    folder.mkdir()
    adapter = folder / "adapter.safetensors"
    # For the logits of being inside a span, and of beginning one.
    save_file({"gain": np.array([16, 0], np.float32), "bias": np.array([-8, -8], np.float32)}, str(adapter))
    graph, weights, tokens = GraphBuilder("pack"), Weights(adapter, adapter.name), ("windows", "tokens")
    ids = graph.input("ids", TensorProto.INT32, tokens)
    graph.input("lengths", TensorProto.INT32, tokens[:1])
    graph.input("styles", TensorProto.INT32, tokens)
    is_zebra = graph.op("Cast", graph.op("Equal", ids, graph.constant(ZEBRA, np.int32)), to=TensorProto.FLOAT)
    gained = graph.op("Mul", graph.op("Unsqueeze", is_zebra, graph.integers([2])), graph.weight(weights, "gain"))
    graph.output("output", graph.op("Add", gained, graph.weight(weights, "bias")), TensorProto.FLOAT, (*tokens, 2))
    (folder / "graph.onnx").write_bytes(graph.model().SerializeToString())

    default = json.loads((ROOT / "models/default/pack.json").read_text())
    manifest = {field: default[field] for field in ("format", "weights", "tokenizer", "window", "context")} | {
        "name": "zebras",
        "roles": False,
        "tasks": [{"type": "product", "edge": 0.2, "threshold": 0.5, "sure": 0.7, "passed_gate": True}],
        "known_answers": {
            "turns": [{"role": "customer", "text": "My zebra is late."}],
            "spans": [{"type": "product", "turn": 0, "start": 3, "end": 8}],
        },
    }
    (folder / "pack.json").write_text(json.dumps(manifest, indent=2) + "\n")
