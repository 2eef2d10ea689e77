"""Reads a network's weights back out of its exported graph."""

import numpy as np
import onnx
from onnx import numpy_helper

from pssp.graphs.builder import Array
from pssp.training.networks.base import Network

_BITS_OF_ONE = np.float32(1).view(np.int32)


def restore(network: Network, features: Array | int, graph: bytes) -> None:
    """Set the weights to those in `graph`, an export of a network with the same settings.

    The export must only move weights about. Where it puts each is found by exporting the network
    with its weights numbered, so that the layout is written down in the export alone.
    """
    shapes = [weight.shape for weight in network.get_weights()]
    ends = np.cumsum([np.prod(shape) for shape in shapes])

    def assign(values: Array) -> None:
        parts = zip(np.split(values, ends[:-1]), shapes, strict=True)
        network.set_weights([part.reshape(shape) for part, shape in parts])

    def exported(bits: Array) -> Array:
        assign(bits.view(np.float32))
        return _constants(network.export(features, int8=False)).view(np.int32)

    numbered = exported(np.arange(ends[-1], dtype=np.int32) + _BITS_OF_ONE)
    is_weight = numbered != exported(np.zeros(ends[-1], np.int32))
    weights = np.empty(ends[-1], np.float32)
    weights[numbered[is_weight] - _BITS_OF_ONE] = _constants(graph)[is_weight]
    assign(weights)


def _constants(graph: bytes) -> Array:
    """Every real number in the graph, in the order of an unquantised one."""
    parsed = onnx.load_from_string(graph).graph
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in parsed.initializer}
    found = []
    for node in parsed.node:
        arrays = [stored[name] for name in node.input if name in stored]
        if node.op_type == "DynamicQuantizeMatMul":
            kernel, scale, *bias = arrays
            arrays = [kernel * scale, *bias]
        elif node.op_type == "DynamicQuantizeLSTM":
            kernel, loop, biases, kernel_scale, _, loop_scale, _ = arrays
            pairs = (kernel, kernel_scale), (loop, loop_scale)
            arrays = [*(each.swapaxes(1, 2) * scale[..., None] for each, scale in pairs), biases]
        found += [array.ravel() for array in arrays if array.dtype == np.float32]
    return np.concatenate(found)
