"""Writes ONNX graphs straight from published weights.

An exporter would need PyTorch and a minute a model, and could not place the rescaling that
eight-bit transformers need to keep their accuracy.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

Floats = NDArray[np.float32]
Operand = str | NDArray[Any] | list[int] | float
RUNTIME_OPS = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention"}
# Seven bits: without VNNI, x86 sums pairs of products in 16 bits, and eight would saturate.
WEIGHT_LIMIT = 63
SMOOTHING = 0.5


class Graph:
    """With `input_peaks` (per layer, each channel's largest input) linear layers are int8."""

    def __init__(
        self, weights: Callable[[str], Floats], input_peaks: Mapping[str, Floats] | None = None
    ) -> None:
        self.weight = weights
        self.input_peaks = input_peaks
        self.linear_inputs: dict[str, str] = {}
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []

    def input(self, name: str, shape: Sequence[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def many(self, op: str, count: int, *operands: Operand, **attributes: Any) -> list[str]:
        outputs = [f"{op}{len(self._nodes)}_{index}" for index in range(count)]
        domain = "com.microsoft" if op in RUNTIME_OPS else None
        inputs = [self._name(operand) for operand in operands]
        self._nodes.append(helper.make_node(op, inputs, outputs, domain=domain, **attributes))
        return outputs

    def __call__(self, op: str, *operands: Operand, **attributes: Any) -> str:
        return self.many(op, 1, *operands, **attributes)[0]

    def norm(self, x: str, layer: str) -> str:
        return self("LayerNormalization", x, *self.parameters(layer), epsilon=1e-6)

    def parameters(self, *layers: str) -> tuple[Floats, Floats]:
        """Weight and bias; those of several layers are stacked to run as one."""
        weight, bias = (
            np.concatenate([self.weight(f"{layer}.{part}") for layer in layers])
            for part in ("weight", "bias")
        )
        return weight, bias

    def float_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        return self("Add", self("MatMul", x, weight.reshape(len(weight), -1).T), bias)

    def linear(self, x: str, *layers: str, gain: str | None = None, spiky: bool = False) -> str:
        """`gain` names a scale on the output. `spiky` inputs get a range for each token."""
        weight, bias = self.parameters(*layers)
        if gain:
            weight, bias = weight * self.weight(gain)[:, None], bias * self.weight(gain)
        self.linear_inputs[layers[0]] = x
        if self.input_peaks is None:
            return self.float_linear(x, weight, bias)

        # SmoothQuant: a few channels are far larger than the rest, so the weights take a share.
        peaks = np.maximum(self.input_peaks[layers[0]].astype(np.float32), 1e-2)
        share = peaks**SMOOTHING / np.maximum(np.abs(weight).max(0), 1e-6) ** (1 - SMOOTHING)
        weight = weight * share
        step = np.maximum(np.abs(weight).max(1), 1e-12) / WEIGHT_LIMIT
        rounded = np.rint(weight / step[:, None]).astype(np.int8).T
        x = self("Mul", x, 1 / share)
        if not spiky:
            return self("DynamicQuantizeMatMul", x, rounded, step, "", bias)
        reach = self("ReduceMax", self("Abs", x), [-1])
        x = self("DynamicQuantizeMatMul", self("Mul", x, self("Reciprocal", reach)), rounded, step)
        return self("Add", self("Mul", x, reach), bias)

    def attention(self, x: str, projections: Sequence[str], heads: int) -> str:
        parts = self.many("Split", 3, self.linear(x, *projections), axis=-1, num_outputs=3)
        return self("MultiHeadAttention", *parts, num_heads=heads)

    def serialise(self, outputs: Mapping[str, str]) -> bytes:
        nodes = [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(
            self._nodes + nodes, "network", self._inputs, results, self._constants
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()
        )

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        value = np.asarray(operand, np.float32 if isinstance(operand, float) else None)
        self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
        return self._constants[-1].name
