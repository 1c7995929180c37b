"""The encoder as a weightless int8 graph: plain for the embedder, or with an adapter merged in for a pack."""

from onnx import ModelProto, TensorProto

from models.graphs import GraphBuilder, Weights

from . import stance
from .base import LINEARS, NORMS, POSITIONS, SEGMENTS, WORDS, Base
from .tokens import WINDOW

TOKENS = ("windows", "tokens")
PLAINLY_ROUNDED = 384
"""Wider encoders give a few tokens huge activations, and need the slower rounding that allows for them."""
STANCE_FEATURES = 96
STANCE_STATE = 80
STANCE_LAYERS = 2


class Encoder:
    """Takes `ids` and `lengths`: the rest of each row is padding.

    With an adapter it takes `styles` in place of `lengths`, and so no padding, which allows a faster attention kernel.
    """

    def __init__(self, name: str, base: Base, adapter: Weights | None = None) -> None:
        self.graph = GraphBuilder(name)
        self.base, self.weights = base, base.weights
        self.adapter = adapter
        ids = self.graph.input("ids", TensorProto.INT32, TOKENS)
        self.mask = [] if adapter else ["", self.graph.input("lengths", TensorProto.INT32, TOKENS[:1])]
        width = self.graph.op("Squeeze", self.graph.op("Shape", ids, start=1))
        self.positions = self.graph.op("Range", self.graph.integers(0), width, self.graph.integers(1))
        states = [self._embed(ids)]
        for layer in range(base.layers):
            states.append(self._layer(states[-1], layer))
        self.hidden = states[-1]
        self.taps = [states[layer] for layer in base.taps]

    def _embed(self, ids: str) -> str:
        graph = self.graph
        words, positions = (graph.weight(self.weights, table) for table in (WORDS, POSITIONS))
        if first := self.base.first_position:
            positions = graph.op("Slice", positions, graph.integers([first]), graph.integers([first + WINDOW]))
        if SEGMENTS in self.weights:
            segment = graph.op("Gather", graph.weight(self.weights, SEGMENTS), graph.integers(0))
            positions = graph.op("Add", positions, segment)
        summed = graph.op("Add", graph.op("Gather", words, ids), graph.op("Gather", positions, self.positions))
        if self.adapter:
            styles = graph.input("styles", TensorProto.INT32, TOKENS)
            summed = graph.op("Add", summed, graph.op("Gather", graph.weight(self.adapter, "styles"), styles))
        return self._norm(summed, "norm", "embeddings.LayerNorm")

    def _layer(self, hidden: str, layer: int) -> str:
        graph = self.graph

        def add_and_norm(before: str, change: str, name: str) -> str:
            summed = graph.op("Add", before, change)
            return self._norm(summed, f"layers.{layer}.{name}", f"encoder.layer.{layer}.{NORMS[name]}")

        projected = graph.op_with_outputs(3, "Split", self._linear(hidden, layer, "attend"), axis=-1, num_outputs=3)
        attended = graph.contrib("MultiHeadAttention", *projected, *self.mask, num_heads=self.base.heads)
        hidden = add_and_norm(hidden, self._linear(attended, layer, "mix"), "mix_norm")
        widened = graph.op("Gelu", self._linear(hidden, layer, "widen"))
        return add_and_norm(hidden, self._linear(widened, layer, "narrow"), "narrow_norm")

    def _linear(self, x: str, layer: int, name: str) -> str:
        graph = self.graph

        def stacked(part: str) -> str:
            names = (f"encoder.layer.{layer}.{each}.{part}" for each in LINEARS[name])
            return graph.op("Concat", *(graph.weight(self.weights, each) for each in names), axis=0)

        if not self.adapter:
            return graph.quantized_linear(x, stacked("weight"), stacked("bias"))
        down, up, bias = (graph.weight(self.adapter, f"layers.{layer}.{name}.{p}") for p in ("down", "up", "bias"))
        change = graph.op("Transpose", graph.op("MatMul", down, up))
        linear = graph.row_quantized_linear if self.base.hidden > PLAINLY_ROUNDED else graph.quantized_linear
        return linear(x, graph.op("Add", stacked("weight"), change), bias)

    def _norm(self, x: str, trained: str, original: str) -> str:
        weights, prefix = (self.adapter, trained) if self.adapter else (self.weights, original)
        return self.graph.layer_norm(x, weights, prefix, self.base.norm_epsilon)


def reads_stances(adapter: Weights) -> bool:
    return "stance.project.weight" in adapter


def pack_graph(base: Base, adapter: Weights) -> ModelProto:
    """Gives each token's logits, and after them its features for the stance graph, if the adapter has one."""
    encoder = Encoder("pack", base, adapter)
    graph = encoder.graph

    def head(x: str, name: str) -> str:
        return graph.linear(x, *_weight_and_bias(graph, adapter, name))

    output = head(graph.op("Gelu", head(encoder.hidden, "head_hidden")), "head_output")
    (width,) = adapter.shape("head_output.bias")
    if reads_stances(adapter):
        taps = graph.op("Concat", *encoder.taps, axis=-1)
        features = graph.op("Tanh", graph.quantized_linear(taps, *_weight_and_bias(graph, adapter, "stance.project")))
        output, width = graph.op("Concat", output, features, axis=-1), width + STANCE_FEATURES
    graph.output("output", output, TensorProto.FLOAT, (*TOKENS, width))
    return graph.model()


def stance_graph(adapter: Weights) -> ModelProto:
    """From a stretch of tokens' features to their probabilities in each of `stance.GROUPS`."""
    graph = GraphBuilder("stance")
    features = graph.input("features", TensorProto.FLOAT, (*TOKENS, STANCE_FEATURES))
    lengths = graph.input("lengths", TensorProto.INT32, TOKENS[:1])
    # ONNX wants time first, and PyTorch's gates in another order.
    gates = graph.integers([gate * STANCE_STATE + unit for gate in (0, 3, 1, 2) for unit in range(STANCE_STATE)])

    def both_ways(name: str) -> str:
        tensors = (graph.weight(adapter, f"stance.context.{name}{way}") for way in ("", "_reverse"))
        stacked = graph.op("Concat", *(graph.op("Unsqueeze", each, graph.integers([0])) for each in tensors), axis=0)
        return graph.op("Gather", stacked, gates, axis=1)

    context = graph.op("Transpose", features, perm=(1, 0, 2))
    for layer in range(STANCE_LAYERS):
        weights = [both_ways(f"weight_{part}_l{layer}") for part in ("ih", "hh")]
        biases = graph.op("Concat", *(both_ways(f"bias_{part}_l{layer}") for part in ("ih", "hh")), axis=1)
        states = graph.op(
            "LSTM", context, *weights, biases, lengths, direction="bidirectional", hidden_size=STANCE_STATE
        )
        context = graph.op("Reshape", graph.op("Transpose", states, perm=(0, 2, 1, 3)), graph.integers([0, 0, -1]))
    joined = graph.op("Concat", features, graph.op("Transpose", context, perm=(1, 0, 2)), axis=-1)
    logits = graph.linear(joined, *_weight_and_bias(graph, adapter, "stance.output"))
    sizes = graph.integers([len(group) for group in stance.GROUPS])
    groups = graph.op_with_outputs(len(stance.GROUPS), "Split", logits, sizes, axis=-1)
    probabilities = graph.op("Concat", *(graph.op("Softmax", group) for group in groups), axis=-1)
    graph.output("output", probabilities, TensorProto.FLOAT, (*TOKENS, stance.WIDTH))
    return graph.model()


def _weight_and_bias(graph: GraphBuilder, adapter: Weights, name: str) -> tuple[str, str]:
    return graph.weight(adapter, f"{name}.weight"), graph.weight(adapter, f"{name}.bias")


def embedder_graph(base: Base) -> ModelProto:
    encoder = Encoder("embedder", base)
    encoder.graph.output("output", encoder.hidden, TensorProto.FLOAT, (*TOKENS, base.hidden))
    return encoder.graph.model()
