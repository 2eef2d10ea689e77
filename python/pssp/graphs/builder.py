"""Writes ONNX graphs in float32 or with int8 products."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

Array = NDArray[Any]
Value = str | Array
"""The name of a tensor in the graph, or a constant."""

RUNTIME_DOMAIN = "com.microsoft"
_OPSETS = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
_IR_VERSION = 9
_PAGE = 4096
# x86 without VNNI adds pairs of uint8 x int8 products in 16 bits, which 8-bit weights overflow.
_WEIGHT_LIMIT = 63


def ints(*values: int) -> Array:
    """A vector of the kind that ONNX takes for shapes and axes."""
    return np.array(values, np.int64)


def floats(values: Any) -> Array:
    return np.asarray(values, np.float32)


def quantise_columns(matrix: Array) -> tuple[Array, Array]:
    """Return int8 weights of shape (..., inputs, outputs) and the scale of each output."""
    scale = np.maximum(np.abs(matrix).max(axis=-2, keepdims=True), 1e-12) / _WEIGHT_LIMIT
    return np.rint(matrix / scale).astype(np.int8), floats(scale.squeeze(-2))


@dataclass(frozen=True, slots=True)
class InputRange:
    """The values that the 256 levels of an int8 product's input cover. Others are clipped."""

    low: float
    high: float

    def scale_and_zero(self) -> tuple[Array, Array]:
        low, high = min(self.low, 0), max(self.high, 0)
        scale = max(high - low, 1e-6) / 255
        return floats(scale), np.array(round(-low / scale), np.uint8)


class Graph:
    """A graph under construction, whose methods add nodes and return the names of their results.

    With `weights_file`, large constants go straight to that file, which must stay beside the graph.

    An int8 product scales its input by that input's own range, unless `input_ranges` has a fixed
    one for each product, in order. Only then is a protein's result the same in any batch.
    """

    def __init__(
        self,
        *,
        int8: bool,
        weights_file: Path | None = None,
        input_ranges: Sequence[InputRange] | None = None,
    ) -> None:
        self.int8 = int8
        self._weights_file = weights_file
        self._input_ranges = input_ranges
        self._product_inputs: list[str] = []
        self._names = count()
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def loop_body(self) -> "Graph":
        """A graph nested in this one: it can read this one's tensors."""
        body = Graph(int8=self.int8)
        body._names = self._names
        return body

    def input(self, dtype: type, shape: Sequence[int | str | None], name: str | None = None) -> str:
        name = name or self._name()
        self._inputs.append(_describe(name, dtype, shape))
        return name

    def output(
        self,
        value: str,
        shape: Sequence[int | str | None],
        name: str | None = None,
        dtype: type = np.float32,
    ) -> None:
        name = name or self._name()
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(_describe(name, dtype, shape))

    def constant(self, array: Array) -> str:
        tensor = numpy_helper.from_array(array, self._name())
        if self._weights_file and array.nbytes > _PAGE:
            with self._weights_file.open("ab") as file:
                file.write(
                    bytes(-file.tell() % _PAGE)
                )  # ONNX Runtime maps aligned weights in place
                onnx.external_data_helper.set_external_data(
                    tensor, self._weights_file.name, file.tell(), array.nbytes
                )
                file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        self._constants.append(onnx.TensorProto.FromString(tensor.SerializeToString()))
        return tensor.name

    def ops(self, kind: str, *inputs: Value, outputs: int, **attributes: Any) -> list[str]:
        """Add a node with several results. An empty name skips an optional input."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        results = [self._name() for _ in range(outputs)]
        self._nodes.append(helper.make_node(kind, names, results, **attributes))
        return results

    def op(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        return self.ops(kind, *inputs, outputs=1, **attributes)[0]

    def dense(
        self, x: str, kernel: Array, bias: Array | None = None, *, exact: bool = False
    ) -> str:
        """`x @ kernel + bias`; in float32 even in an int8 graph if `exact`."""
        if not exact:
            self._product_inputs.append(x)
            if self.int8:
                return self._int8_product(x, kernel, bias)
        product = self.op("MatMul", x, kernel)
        return product if bias is None else self.op("Add", product, bias)

    def _int8_product(self, x: str, kernel: Array, bias: Array | None) -> str:
        weights, weight_scales = quantise_columns(kernel)
        tail: list[Value] = [] if bias is None else ["", bias]
        if self._input_ranges is None:
            return self.op(
                "DynamicQuantizeMatMul", x, weights, weight_scales, *tail, domain=RUNTIME_DOMAIN
            )
        scale, zero = self._input_ranges[len(self._product_inputs) - 1].scale_and_zero()
        inputs = self.op("QuantizeLinear", x, scale, zero), weights, scale, weight_scales, zero
        return self.op("MatMulIntegerToFloat", *inputs, *tail, domain=RUNTIME_DOMAIN)

    def compact(self, matrices: Array) -> Value:
        """Float32 weights (..., outputs, inputs) that an int8 graph stores in a byte each."""
        if not self.int8:
            return matrices
        weights, scale = quantise_columns(matrices.swapaxes(-1, -2))
        restored = self.op("Cast", weights.swapaxes(-1, -2), to=onnx.TensorProto.FLOAT)
        return self.op("Mul", restored, scale[..., None])

    def layer_norm(self, x: str, scale: Array, bias: Array, epsilon: float) -> str:
        return self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def proto(self) -> onnx.GraphProto:
        return helper.make_graph(self._nodes, "pssp", self._inputs, self._outputs, self._constants)

    def serialise(self) -> bytes:
        model = helper.make_model(self.proto(), opset_imports=_OPSETS, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def serialise_extremes(self) -> bytes:
        """The graph with a further output, `extremes`, from which to choose `input_ranges`.

        It has a row for each product that could be in int8: its least and its greatest input.
        """
        extremes = [
            self.op("Reshape", self.op(reduction, x), ints(1))
            for x in self._product_inputs
            for reduction in ("ReduceMin", "ReduceMax")
        ]
        rows = self.op("Reshape", self.op("Concat", *extremes, axis=0), ints(-1, 2))
        self.output(rows, [len(self._product_inputs), 2], "extremes")
        return self.serialise()

    def _name(self) -> str:
        return f"t{next(self._names)}"


def _describe(name: str, dtype: type, shape: Sequence[int | str | None]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(
        name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape
    )
