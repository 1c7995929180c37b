import numpy as np
import pytest
from onnx import TensorProto
from safetensors.numpy import save_file

from models.graphs import GraphBuilder, Weights, open_session


@pytest.mark.parametrize(
    ("method", "tolerance"), [("linear", 1e-5), ("quantized_linear", 0.03), ("row_quantized_linear", 0.03)]
)
def test_a_linear_layer_merges_weights_from_two_files(tmp_path, method, tolerance):
    random = np.random.default_rng(1)
    weight, bias, x = (random.normal(size=shape).astype(np.float32) for shape in [(96, 64), (96,), (5, 64)])
    change = random.normal(size=weight.shape).astype(np.float16)
    weight[0] = change[0] = 0  # A dead unit must not divide by zero.
    save_file({"weight": weight, "bias": bias}, tmp_path / "base")
    save_file({"change": change}, tmp_path / "adapter")
    base, adapter = Weights(tmp_path / "base"), Weights(tmp_path / "adapter", "adapter.safetensors")

    graph = GraphBuilder("test")
    merged = graph.op("Add", graph.weight(base, "weight"), graph.weight(adapter, "change"))
    y = getattr(graph, method)(graph.input("x", TensorProto.FLOAT, ["rows", 64]), merged, graph.weight(base, "bias"))
    graph.output("y", y, TensorProto.FLOAT, ["rows", 96])
    (actual,) = open_session(graph.model(), base, adapter).run(None, {"x": x})

    expected = x @ (weight + change).T + bias
    assert np.abs(actual - expected).max() < tolerance * np.abs(expected).max()
    assert graph.model().ByteSize() < weight.nbytes / 10
