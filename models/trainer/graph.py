"""The encoder as a weightless int8 graph: plain for the embedder, or with an adapter merged in for a pack."""

from onnx import ModelProto, TensorProto

from models.graphs import GraphBuilder, Weights

from . import base
from .tasks import WIDTH

TOKENS = ("windows", "tokens")


class Encoder:
    """Takes `ids`, `lengths` (the rest of each row is padding) and, with an adapter, `styles`."""

    def __init__(self, name: str, adapter: Weights | None = None, weights: Weights | None = None) -> None:
        self.graph = GraphBuilder(name)
        self.weights = weights or Weights(base.WEIGHTS.download())
        self.adapter = adapter
        ids = self.graph.input("ids", TensorProto.INT32, TOKENS)
        self.lengths = self.graph.input("lengths", TensorProto.INT32, TOKENS[:1])
        width = self.graph.op("Squeeze", self.graph.op("Shape", ids, start=1))
        self.positions = self.graph.op("Range", self.graph.integers(0), width, self.graph.integers(1))
        self.hidden = self._embed(ids)
        for layer in range(base.LAYERS):
            self.hidden = self._layer(self.hidden, layer)

    def _embed(self, ids: str) -> str:
        graph = self.graph
        words, positions, segments = (
            graph.weight(self.weights, f"embeddings.{table}_embeddings.weight")
            for table in ("word", "position", "token_type")
        )
        positions = graph.op("Add", positions, graph.op("Gather", segments, graph.integers(0)))
        summed = graph.op("Add", graph.op("Gather", words, ids), graph.op("Gather", positions, self.positions))
        if self.adapter:
            styles = graph.input("styles", TensorProto.INT32, TOKENS)
            summed = graph.op("Add", summed, graph.op("Gather", graph.weight(self.adapter, "styles"), styles))
        return self._norm(summed, "norm", "embeddings.LayerNorm")

    def _layer(self, hidden: str, layer: int) -> str:
        graph = self.graph

        def add_and_norm(before: str, change: str, name: str) -> str:
            summed = graph.op("Add", before, change)
            return self._norm(summed, f"layers.{layer}.{name}", f"encoder.layer.{layer}.{base.NORMS[name]}")

        projected = graph.op_with_outputs(3, "Split", self._linear(hidden, layer, "attend"), axis=-1, num_outputs=3)
        attended = graph.contrib("MultiHeadAttention", *projected, "", self.lengths, num_heads=base.HEADS)
        hidden = add_and_norm(hidden, self._linear(attended, layer, "mix"), "mix_norm")
        widened = graph.op("Gelu", self._linear(hidden, layer, "widen"))
        return add_and_norm(hidden, self._linear(widened, layer, "narrow"), "narrow_norm")

    def _linear(self, x: str, layer: int, name: str) -> str:
        graph = self.graph

        def stacked(part: str) -> str:
            names = (f"encoder.layer.{layer}.{each}.{part}" for each in base.LINEARS[name])
            return graph.op("Concat", *(graph.weight(self.weights, each) for each in names), axis=0)

        if not self.adapter:
            return graph.quantized_linear(x, stacked("weight"), stacked("bias"))
        down, up, bias = (graph.weight(self.adapter, f"layers.{layer}.{name}.{p}") for p in ("down", "up", "bias"))
        change = graph.op("Transpose", graph.op("MatMul", down, up))
        return graph.quantized_linear(x, graph.op("Add", stacked("weight"), change), bias)

    def _norm(self, x: str, trained: str, original: str) -> str:
        weights, prefix = (self.adapter, trained) if self.adapter else (self.weights, original)
        return self.graph.layer_norm(x, weights, prefix, base.NORM_EPSILON)


def pack_graph(adapter: Weights) -> ModelProto:
    encoder = Encoder("pack", adapter)
    graph = encoder.graph

    def head(x: str, name: str) -> str:
        return graph.linear(x, graph.weight(adapter, f"{name}.weight"), graph.weight(adapter, f"{name}.bias"))

    logits = head(graph.op("Gelu", head(encoder.hidden, "head_hidden")), "head_output")
    graph.output("output", logits, TensorProto.FLOAT, (*TOKENS, WIDTH))
    return graph.model()


def embedder_graph() -> ModelProto:
    encoder = Encoder("embedder")
    encoder.graph.output("output", encoder.hidden, TensorProto.FLOAT, (*TOKENS, base.HIDDEN))
    return encoder.graph.model()
