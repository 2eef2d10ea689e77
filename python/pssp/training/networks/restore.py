"""Reads a trained network back out of its exported graph."""

from collections.abc import Iterator, Sequence

import numpy as np
import onnx
from onnx import numpy_helper

from pssp.alphabets import EIGHT_TO_THREE
from pssp.graphs.builder import Array, InputRange
from pssp.tracks import output_columns
from pssp.training.networks.base import Network
from pssp.training.networks.onnx_layers import from_onnx_gates

_WITH_WEIGHTS = {"Conv", "DynamicQuantizeLSTM", "DynamicQuantizeMatMul", "LayerNormalization"}
_WITH_WEIGHTS |= {"LSTM", "MatMul", "MatMulIntegerToFloat"}


def restore(network: Network, graph: bytes) -> None:
    """Set the weights to those in `graph`, an export of a network with the same settings."""
    stored = _layer_weights(onnx.load_from_string(graph).graph)
    learned = [weights for weights in stored if not np.array_equal(weights[0], EIGHT_TO_THREE)]
    # Each layer takes the first of its shape, since files differ in the order of a BiLSTM's heads.
    for layer in network.layers_in_graph():
        shapes = [weights[0].shape for weights in learned]
        layer.set_weights(learned.pop(shapes.index(layer.weights[0].shape)))


def inherit(network: Network, earlier: Network) -> None:
    """Copy the weights of `earlier`, which may have more or fewer blocks, and other tracks."""
    for layer, earlier_layer in network.layers_shared_with(earlier):
        layer.set_weights(earlier_layer.get_weights())
    if network.track_head and earlier.track_head:
        weights, learned = network.track_head.get_weights(), earlier.track_head.get_weights()
        new, old = output_columns(network.further_tracks), output_columns(earlier.further_tracks)
        for name in new.keys() & old.keys():
            for array, learned_array in zip(weights, learned, strict=True):
                array[..., new[name]] = learned_array[..., old[name]]
        network.track_head.set_weights(weights)


def stored_input_ranges(graph: bytes) -> list[InputRange]:
    """The fixed range of each int8 product in `graph`, in order. A graph may have none."""
    proto = onnx.load_from_string(graph).graph
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in proto.initializer}
    quantisers = [node for node in proto.node if node.op_type == "QuantizeLinear"]
    pairs = [[constants[name].item() for name in node.input[1:]] for node in quantisers]
    return [InputRange(-zero * scale, (255 - zero) * scale) for scale, zero in pairs]


def _layer_weights(graph: onnx.GraphProto) -> Iterator[list[Array]]:
    """The weights of each operator that has any, in order, as its Keras layer holds them."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    biases = {
        node.input[0]: [constants[node.input[1]]]
        for node in graph.node
        if node.op_type == "Add" and node.input[1] in constants
    }
    for node in graph.node:
        arrays = [constants[name] for name in node.input if name in constants]
        if node.op_type == "Scan":
            yield from _layer_weights(onnx.helper.get_node_attr_value(node, "body"))
        elif arrays and node.op_type in _WITH_WEIGHTS:
            yield _as_in_keras(node, arrays) + biases.get(node.output[0], [])


def _as_in_keras(node: onnx.NodeProto, arrays: Sequence[Array]) -> list[Array]:
    match node.op_type, arrays:
        case "DynamicQuantizeMatMul", [kernel, scale, *bias]:
            return [kernel * scale, *bias]
        case "MatMulIntegerToFloat", [kernel, _, scale, _, *bias]:
            return [kernel * scale, *bias]
        case "Conv", [kernel, bias]:
            depthwise = onnx.helper.get_node_attr_value(node, "group") > 1
            return [kernel[:, :, 0].transpose((2, 0, 1) if depthwise else (2, 1, 0)), bias]
        case "LSTM", [kernel, loop, bias]:
            return _lstm_weights(kernel.swapaxes(1, 2), loop.swapaxes(1, 2), bias)
        case "DynamicQuantizeLSTM", [kernel, loop, bias, kernel_scale, _, loop_scale, _]:
            return _lstm_weights(kernel * kernel_scale[:, None], loop * loop_scale[:, None], bias)
    return list(arrays)


def _lstm_weights(kernels: Array, loops: Array, biases: Array) -> list[Array]:
    """Each array has a first axis of two directions. The second half of ONNX's bias is zero."""
    directions = zip(kernels, loops, biases[:, : kernels.shape[-1]], strict=True)
    return [from_onnx_gates(weights) for direction in directions for weights in direction]
