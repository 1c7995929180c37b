import numpy as np
import pytest
from onnx import TensorProto
from safetensors.numpy import save_file

from models.graphs import Weights, open_session
from models.whisper.graphs import HEAD_SIZE, Checkpoint, Layers


@pytest.mark.parametrize("scales_rows", [False, True])
def test_the_largest_products_do_not_overflow_without_vnni(tmp_path, scales_rows):
    """Such a processor adds each two products of an unsigned input byte and a weight in 16 bits."""
    weight, x = np.repeat(np.float32([[1], [-1]]), 256, axis=1), np.ones((4, 256), np.float32)
    save_file({"model.layer.weight": weight}, tmp_path / "weights")
    weights = Weights(tmp_path / "weights")
    net = Layers("test", Checkpoint(weights, 1, 1, 0, 0, [], [], []), lambda _: scales_rows)
    graph = net.graph
    (y,) = net.linears(graph.input("x", TensorProto.FLOAT, x.shape), "layer")
    graph.output("y", y, TensorProto.FLOAT, [4, 2])
    graph.output("levels", graph.quantize(net.weight("layer.weight"))[0], TensorProto.INT8, weight.shape)
    actual, levels = open_session(graph.model(), weights).run(None, {"x": x})

    np.testing.assert_allclose(actual, x @ weight.T, rtol=1e-4)
    # With VNNI the products are right whatever the weights, so the bound itself is checked too.
    assert 2 * 255 * int(np.abs(levels).max()) <= np.iinfo(np.int16).max


def test_a_weighted_frame_draws_the_attention_of_its_copies(tmp_path):
    save_file({}, tmp_path / "weights")
    net = Layers("test", Checkpoint(Weights(tmp_path / "weights"), 1, 2, 0, 0, [], [], []), lambda _: False)
    graph, width = net.graph, 2 * HEAD_SIZE
    x, log_weights = graph.input("x", TensorProto.FLOAT, ["n", width]), graph.input("w", TensorProto.FLOAT, ["n"])
    graph.output("y", net.weighted_attention(x, x, x, log_weights), TensorProto.FLOAT, ["n", width])
    frames, copies = np.random.default_rng(1).normal(0, 0.3, (3, width)).astype(np.float32), [1, 5, 16]
    (actual,) = open_session(graph.model()).run(None, {"x": frames, "w": np.log(np.float32(copies))})

    for head in (slice(HEAD_SIZE), slice(HEAD_SIZE, width)):
        copied = np.repeat(frames[:, head], copies, axis=0)
        attention = np.exp(frames[:, head] @ copied.T / np.sqrt(HEAD_SIZE))
        np.testing.assert_allclose(actual[:, head], attention @ copied / attention.sum(1, keepdims=True), atol=1e-5)
