"""A thin layer over `onnx.helper`. A value is its name, and each method returns the name of its result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from models.graphs.weights import Weights

Shape = Sequence[int | str]

CONTRIB = "com.microsoft"
OPSETS = {"": 20, CONTRIB: 1}
IR_VERSION = 9
# Seven bits: without VNNI, x86 adds pairs of u8 x s8 products in 16 bits, which full-range weights overflow.
WEIGHT_LIMIT = 63.0


class GraphBuilder:
    """Arithmetic on weights is ordinary nodes, which ONNX Runtime folds into constants when it loads the graph."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._nodes: list[NodeProto] = []
        self._inputs: list[ValueInfoProto] = []
        self._outputs: list[ValueInfoProto] = []
        self._initializers: dict[str, TensorProto] = {}
        self._constants: dict[bytes, str] = {}

    def input(self, name: str, element: int, shape: Shape) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def output(self, name: str, value: str, element: int, shape: Shape) -> None:
        """Renames `value`, rather than copy it, so that a caller can bind the buffer that its node writes."""
        for node in self._nodes:
            for names in (node.input, node.output):
                names[:] = [name if other == value else other for other in names]
        self._outputs.append(helper.make_tensor_value_info(name, element, shape))

    def op(self, kind: str, *inputs: str, domain: str = "", **attributes: Any) -> str:
        return self.op_with_outputs(1, kind, *inputs, domain=domain, **attributes)[0]

    def op_with_outputs(self, count: int, kind: str, *inputs: str, domain: str = "", **attributes: Any) -> list[str]:
        outputs = [f"v{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, domain=domain or None, **attributes))
        return outputs

    def contrib(self, kind: str, *inputs: str, **attributes: Any) -> str:
        """One of ONNX Runtime's own operators. An empty name skips an optional input."""
        return self.op(kind, *inputs, domain=CONTRIB, **attributes)

    def constant(self, value: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        """A small tensor kept in the graph itself."""
        tensor = numpy_helper.from_array(np.asarray(value, dtype))
        tensor.name = self._constants.setdefault(tensor.SerializeToString(), f"c{len(self._constants)}")
        self._initializers[tensor.name] = tensor
        return tensor.name

    def integers(self, value: ArrayLike) -> str:
        return self.constant(value, np.int64)

    def weight(self, weights: Weights, name: str) -> str:
        """A tensor of `weights`, as float32."""
        tensor = weights.reference(name)
        self._initializers[tensor.name] = tensor
        if tensor.data_type == TensorProto.FLOAT:
            return tensor.name
        return self.op("Cast", tensor.name, to=TensorProto.FLOAT)

    def linear(self, x: str, weight: str, bias: str = "") -> str:
        """PyTorch's `Linear` in float32. `weight` is any constant expression of shape [out, in]."""
        product = self.op("MatMul", x, self.op("Transpose", weight))
        return self.op("Add", product, bias) if bias else product

    def quantized_linear(self, x: str, weight: str, bias: str = "") -> str:
        """`linear` in int8. All of `x` shares one scale, so rows of a batch affect each other's rounding."""
        levels, scales = self.quantize(weight)
        return self.contrib("DynamicQuantizeMatMul", x, self.op("Transpose", levels), scales, "", bias)

    def row_quantized_linear(self, x: str, weight: str, bias: str) -> str:
        """`quantized_linear` with each row of `x` scaled by its own peak, so that one huge token coarsens no other."""
        peaks = self.op("Max", self.op("ReduceMax", self.op("Abs", x), self.integers([-1])), self.constant(1e-6))
        return self.op("Add", self.op("Mul", self.quantized_linear(self.op("Div", x, peaks), weight), peaks), bias)

    def quantize(self, weight: str) -> tuple[str, str]:
        """The int8 levels [out, in] and float32 scales [out] of `weight`."""
        last_axis = self.integers([1])
        peaks = self.op("ReduceMax", self.op("Abs", weight), last_axis, keepdims=0)
        scales = self.op("Div", self.op("Max", peaks, self.constant(1e-12)), self.constant(WEIGHT_LIMIT))
        levels = self.op("Round", self.op("Div", weight, self.op("Unsqueeze", scales, last_axis)))
        return self.op("Cast", levels, to=TensorProto.INT8), scales

    def layer_norm(self, x: str, weights: Weights, prefix: str, epsilon: float) -> str:
        """PyTorch's `LayerNorm`, with the tensors `prefix.weight` and `prefix.bias`."""
        scale, bias = (self.weight(weights, f"{prefix}.{part}") for part in ("weight", "bias"))
        return self.op("LayerNormalization", x, scale, bias, axis=-1, epsilon=epsilon)

    def model(self) -> ModelProto:
        initializers = list(self._initializers.values())
        graph = helper.make_graph(self._nodes, self._name, self._inputs, self._outputs, initializers)
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
