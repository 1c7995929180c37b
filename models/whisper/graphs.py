"""Whisper as two graphs: an encoder for one window of sound, and one greedy step of the decoder for a batch."""

from collections.abc import Callable
from dataclasses import dataclass

from onnx import ModelProto, TensorProto

from models.graphs import GraphBuilder, Weights
from models.graphs.builder import CONTRIB

FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64
MEL_BINS = 80
HEAD_SIZE = 64
EPSILON = 1e-5


@dataclass(frozen=True)
class Checkpoint:
    weights: Weights
    layers: int
    heads: int
    end_token: int
    no_speech_token: int
    language_tokens: list[int]
    suppressed_tokens: list[int]
    alignment_heads: list[tuple[int, int]]
    """The (layer, head) pairs whose cross-attention follows the word being written."""


class Layers:
    """The parts that both graphs are made of. Activations are [rows, width]: frames, or windows of a batch."""

    def __init__(self, name: str, checkpoint: Checkpoint, scales_rows: Callable[[str], bool]) -> None:
        """`scales_rows` picks, by name, the linear layers whose input gets a scale a row, not one for all."""
        self.scales_rows = scales_rows
        self.graph = GraphBuilder(name)
        self.weights = checkpoint.weights
        self.heads = checkpoint.heads

    def weight(self, name: str) -> str:
        return self.graph.weight(self.weights, f"model.{name}")

    def norm(self, x: str, name: str) -> str:
        return self.graph.layer_norm(x, self.weights, f"model.{name}", EPSILON)

    def reshape(self, x: str, *shape: int) -> str:
        return self.graph.op("Reshape", x, self.graph.integers(shape))

    def quantize_rows(self, x: str) -> tuple[str, str]:
        """Bytes centred on 128 and a scale a row, so that one outlier coarsens its own row alone."""
        graph = self.graph
        columns = graph.integers([1])
        highest, lowest = (graph.op(kind, x, columns, keepdims=0) for kind in ("ReduceMax", "ReduceMin"))
        peaks = graph.op("Max", highest, graph.op("Neg", lowest), graph.constant(1e-6))
        scales = graph.op("Div", peaks, graph.constant(127))
        centres = graph.op("Expand", graph.constant(128, "uint8"), graph.op("Shape", scales))
        return graph.op("QuantizeLinear", x, scales, centres, axis=0), graph.op("Unsqueeze", scales, columns)

    def multiply(self, rows: tuple[str, str], weight: str) -> str:
        graph = self.graph
        levels, scales = graph.quantize(weight)
        operands = rows[0], graph.op("Transpose", levels), graph.constant(1), scales, graph.constant(128, "uint8")
        return graph.op("Mul", graph.contrib("MatMulIntegerToFloat", *operands), rows[1])

    def linears(self, x: str, *names: str) -> list[str]:
        rows = self.quantize_rows(x) if self.scales_rows(names[0]) else None
        results = []
        for name in names:
            weight = self.weight(f"{name}.weight")
            bias = self.weight(f"{name}.bias") if f"model.{name}.bias" in self.weights else ""
            if rows is None:
                results.append(self.graph.quantized_linear(x, weight, bias))
            else:
                product = self.multiply(rows, weight)
                results.append(self.graph.op("Add", product, bias) if bias else product)
        return results

    def add_linear(self, residual: str, x: str, name: str) -> str:
        return self.graph.op("Add", residual, *self.linears(x, name))

    def query_key_value(self, x: str, layer: str) -> list[str]:
        normed = self.norm(x, f"{layer}.self_attn_layer_norm")
        return self.linears(normed, *(f"{layer}.self_attn.{part}_proj" for part in "qkv"))

    def weighted_attention(self, query: str, key: str, value: str, log_weights: str) -> str:
        """A frame draws as much attention as that many copies of it would.

        The fast kernel takes no bias, so each head gets one more dimension, in which the product is the bias.
        """
        graph, scale = self.graph, HEAD_SIZE**-0.5
        biases = graph.op("Expand", self.reshape(log_weights, -1, 1, 1), graph.integers([1, self.heads, 1]))
        factors = graph.op("Expand", graph.constant(1 / scale), graph.op("Shape", biases))

        def widened(x: str, more: str) -> str:
            by_head = graph.op("Concat", self.reshape(x, -1, self.heads, HEAD_SIZE), more, axis=-1)
            return self.reshape(by_head, 1, -1, self.heads * (HEAD_SIZE + 1))

        parts = widened(query, factors), widened(key, biases), self.reshape(value, 1, -1, self.heads * HEAD_SIZE)
        attended = graph.contrib("MultiHeadAttention", *parts, num_heads=self.heads, scale=scale)
        return self.reshape(attended, -1, self.heads * HEAD_SIZE)

    def feed_forward(self, x: str, layer: str) -> str:
        (hidden,) = self.linears(self.norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self.add_linear(x, self.graph.contrib("Gelu", hidden), f"{layer}.fc2")


def encoder(checkpoint: Checkpoint) -> ModelProto:
    """From a log-mel spectrogram to the keys and values that each decoder layer attends to.

    Each frame has one of the window's `positions`, and `log_weights` says how many of them it stands for.
    """
    # Nearly all the encoder's rounding error comes from outliers in the input of fc2.
    net = Layers("whisper-encoder", checkpoint, scales_rows=lambda name: name.endswith("fc2"))
    graph, heads, width = net.graph, checkpoint.heads, checkpoint.heads * HEAD_SIZE

    x = graph.input("mel", FLOAT, [1, MEL_BINS, "mel_frames"])
    for name, stride in [("encoder.conv1", 1), ("encoder.conv2", 2)]:
        x = graph.op("Conv", x, net.weight(f"{name}.weight"), net.weight(f"{name}.bias"), pads=[1, 1], strides=[stride])
        x = graph.contrib("Gelu", x)
    x = graph.op("Transpose", net.reshape(x, width, -1))
    positions, log_weights = graph.input("positions", INT32, ["frames"]), graph.input("log_weights", FLOAT, ["frames"])
    x = graph.op("Add", x, graph.op("Gather", net.weight("encoder.embed_positions.weight"), positions))

    for index in range(checkpoint.layers):
        layer = f"encoder.layers.{index}"
        query, key, value = net.query_key_value(x, layer)
        x = net.add_linear(x, net.weighted_attention(query, key, value, log_weights), f"{layer}.self_attn.out_proj")
        x = net.feed_forward(x, layer)

    names = [f"decoder.layers.{index}.encoder_attn.{part}_proj" for index in range(checkpoint.layers) for part in "kv"]
    for index, projected in enumerate(net.linears(net.norm(x, "encoder.layer_norm"), *names)):
        order, shape = sound_layout(index)
        by_head = graph.op("Transpose", net.reshape(projected, 1, -1, heads, HEAD_SIZE), perm=order)
        graph.output(f"sound_{index}", by_head, FLOAT, [1, heads, *shape])
    return graph.model()


def sound_layout(index: int) -> tuple[list[int], list[int | str]]:
    """Keys (even) and values (odd) lie as the decoder's products read them, which saves a transpose a step."""
    return ([0, 2, 1, 3], ["frames", HEAD_SIZE]) if index % 2 else ([0, 2, 3, 1], [HEAD_SIZE, "frames"])


def decoder(checkpoint: Checkpoint) -> ModelProto:
    """One step. `past_N` and `present_N` are meant to be one buffer, which the step extends in place."""
    # A row is a window here, and must come out the same whatever else is in its batch.
    net = Layers("whisper-decoder", checkpoint, scales_rows=lambda _: True)
    graph, heads, width = net.graph, checkpoint.heads, checkpoint.heads * HEAD_SIZE
    tokens = graph.input("tokens", INT64, ["batch"])
    positions = graph.input("positions", INT32, ["batch"])
    log_weights = graph.input("log_weights", FLOAT, ["batch", 1, 1, "frames"])
    length = graph.op("Add", graph.op("ReduceMax", positions, keepdims=0), graph.constant(1, "int32"))

    embeddings = net.weight("decoder.embed_tokens.weight")
    x = graph.op("Gather", net.weight("decoder.embed_positions.weight"), positions)
    x = graph.op("Add", x, embed(graph, embeddings, tokens))

    alignments = []
    for index in range(checkpoint.layers):
        layer, slots = f"decoder.layers.{index}", (2 * index, 2 * index + 1)
        cache_shape: list[int | str] = ["batch", heads, "capacity", HEAD_SIZE]
        inputs = [net.reshape(part, -1, 1, width) for part in net.query_key_value(x, layer)]
        inputs += [graph.input(f"past_{slot}", FLOAT, cache_shape) for slot in slots]
        attended, *presents = graph.op_with_outputs(
            3, "GroupQueryAttention", *inputs, positions, length, domain=CONTRIB, num_heads=heads, kv_num_heads=heads
        )
        for slot, present in zip(slots, presents, strict=True):
            graph.output(f"present_{slot}", present, FLOAT, cache_shape)
        x = net.add_linear(x, net.reshape(attended, -1, width), f"{layer}.self_attn.out_proj")

        keys, values = (graph.input(f"sound_{s}", FLOAT, ["batch", heads, *sound_layout(s)[1]]) for s in slots)
        (query,) = net.linears(net.norm(x, f"{layer}.encoder_attn_layer_norm"), f"{layer}.encoder_attn.q_proj")
        query = graph.op("Mul", query, graph.constant(HEAD_SIZE**-0.5))
        scores = graph.op("MatMul", net.reshape(query, -1, heads, 1, HEAD_SIZE), keys)
        attention = graph.op("Softmax", graph.op("Add", scores, log_weights))
        attended = net.reshape(graph.op("MatMul", attention, values), -1, width)
        x = net.feed_forward(net.add_linear(x, attended, f"{layer}.encoder_attn.out_proj"), layer)
        if aligned := [head for at, head in checkpoint.alignment_heads if at == index]:
            alignments.append(graph.op("Gather", attention, graph.integers(aligned), axis=1))

    alignment = graph.op("ReduceMean", graph.op("Concat", *alignments, axis=1), graph.integers([1, 2]), keepdims=0)
    graph.output("alignment", alignment, FLOAT, ["batch", "frames"])
    choose(graph, net.multiply(net.quantize_rows(net.norm(x, "decoder.layer_norm")), embeddings), checkpoint)
    return graph.model()


def embed(graph: GraphBuilder, table: str, tokens: str) -> str:
    """Looks tokens up in the int8 table, so that the float one, four times its size, is not kept."""
    levels, scales = (graph.op("Gather", part, tokens) for part in graph.quantize(table))
    return graph.op("Mul", graph.op("Cast", levels, to=FLOAT), graph.op("Unsqueeze", scales, graph.integers([1])))


def choose(graph: GraphBuilder, logits: str, checkpoint: Checkpoint) -> None:
    """Outputs the likeliest token that is a word or the end, and how likely it, "no speech" and each language are."""
    columns, end = graph.integers([1]), checkpoint.end_token
    no_speech = graph.op("Gather", graph.op("Softmax", logits), graph.integers(checkpoint.no_speech_token), axis=1)
    graph.output("no_speech", no_speech, FLOAT, ["batch"])
    languages = graph.op("Gather", logits, graph.integers(checkpoint.language_tokens), axis=1)
    graph.output("languages", graph.op("Softmax", languages), FLOAT, ["batch", len(checkpoint.language_tokens)])

    suppressed = [token for token in checkpoint.suppressed_tokens if token < end]
    zeros = graph.op("ConstantOfShape", graph.integers([end + 1]))
    penalties = graph.op("ScatterElements", zeros, graph.integers(suppressed), graph.constant([-1e9] * len(suppressed)))
    words = graph.op("Slice", logits, graph.integers([0]), graph.integers([end + 1]), columns)
    allowed = graph.op("LogSoftmax", graph.op("Add", words, penalties))
    graph.output("next", graph.op("ArgMax", allowed, axis=1, keepdims=0), INT64, ["batch"])
    graph.output("log_probability", graph.op("ReduceMax", allowed, columns, keepdims=0), FLOAT, ["batch"])
