"""Keras's own layers as ONNX's fused operators; Keras's exporter would write slow loops."""

from typing import Any

import keras
import numpy as np
from keras import layers

from pssp.graphs.builder import RUNTIME_DOMAIN, Array, Graph, ints, quantise_columns

# ONNX's gates are input, output, forget, cell; Keras's are input, forget, cell, output.
_LSTM_GATES = [0, 3, 1, 2]


def dense(graph: Graph, layer: layers.Dense, x: str, *, exact: bool = False) -> str:
    x = graph.dense(x, *layer.get_weights(), exact=exact)
    match layer.activation:
        case keras.activations.linear:
            return x
        case keras.activations.relu:
            return graph.op("Relu", x)
        case keras.activations.tanh:
            return graph.op("Tanh", x)
        case keras.activations.silu:
            return graph.op("Mul", x, graph.op("Sigmoid", x))
    raise NotImplementedError(layer.activation)


def layer_norm(graph: Graph, layer: layers.LayerNormalization, x: str) -> str:
    scale, bias = layer.get_weights()
    return graph.layer_norm(x, scale, bias, layer.epsilon)


def convolution(graph: Graph, layer: layers.Conv1D | layers.DepthwiseConv1D, x: str) -> str:
    """As a two-dimensional convolution, for which ONNX Runtime has vectorised kernels."""
    kernel, bias = layer.get_weights()
    depthwise = isinstance(layer, layers.DepthwiseConv1D)
    kernel = kernel.transpose((1, 2, 0) if depthwise else (2, 1, 0))[:, :, None]
    half = kernel.shape[-1] // 2
    x = graph.op("Transpose", graph.op("Unsqueeze", x, ints(1)), perm=[0, 3, 1, 2])
    x = graph.op(
        "Conv", x, kernel, bias, pads=[0, half, 0, half], group=len(bias) if depthwise else 1
    )
    return graph.op("Squeeze", graph.op("Transpose", x, perm=[0, 2, 3, 1]), ints(1))


def recurrent(graph: Graph, layer: layers.Layer, x: str, state: str = "") -> str:
    """An RNN, GRU or LSTM, one way or both; or a GRU cell, run from `state` (1, 1, units)."""
    both = isinstance(layer, layers.Bidirectional)
    directions = [layer.forward_layer, layer.backward_layer] if both else [layer]
    weights = zip(*(direction.get_weights() for direction in directions), strict=True)
    kernel, loop, bias = map(np.stack, weights)
    attributes = {"hidden_size": loop.shape[1], "direction": "bidirectional" if both else "forward"}
    x = graph.op("Transpose", x, perm=[1, 0, 2])
    if isinstance(directions[0], layers.LSTM):
        x = _lstm(
            graph, x, _to_onnx_gates(kernel), _to_onnx_gates(loop), _to_onnx_gates(bias), attributes
        )
    else:
        matrices = [graph.compact(matrix.swapaxes(1, 2)) for matrix in (kernel, loop)]
        if isinstance(directions[0], layers.SimpleRNN):
            x = graph.op("RNN", x, *matrices, _with_zero_bias(bias), **attributes)
        else:
            biases = bias.reshape(len(bias), -1)
            x = graph.op(
                "GRU", x, *matrices, biases, "", state, linear_before_reset=1, **attributes
            )
    return graph.op("Reshape", x, ints(1, -1, len(directions) * loop.shape[1]))


def recurrent_on_each(graph: Graph, layer: layers.Bidirectional, x: str) -> str:
    """A recurrent layer on several proteins, one after another.

    ONNX Runtime's int8 LSTM takes its scales from all that it is given, so proteins that shared a
    call would affect each other.
    """
    body = graph.loop_body()
    protein = body.op("Unsqueeze", body.input(np.float32, [None, None]), ints(0))
    body.output(body.op("Squeeze", recurrent(body, layer, protein), ints(0)), [None, None])
    return graph.op("Scan", x, body=body.proto(), num_scan_inputs=1)


def _lstm(graph: Graph, x: str, kernel: Array, loop: Array, bias: Array, attributes: Any) -> str:
    if not graph.int8:
        matrices = (matrix.swapaxes(1, 2) for matrix in (kernel, loop))
        return graph.op("LSTM", x, *matrices, _with_zero_bias(bias), **attributes)
    (kernel, kernel_scale), (loop, loop_scale) = quantise_columns(kernel), quantise_columns(loop)
    zero = np.zeros(bias.shape, np.int8)
    inputs = [x, kernel, loop, _with_zero_bias(bias), "", "", "", ""]
    scales = [kernel_scale, zero, loop_scale, zero]
    return graph.op("DynamicQuantizeLSTM", *inputs, *scales, domain=RUNTIME_DOMAIN, **attributes)  # type: ignore[arg-type]


def _to_onnx_gates(weights: Array) -> Array:
    gates = np.split(weights, 4, -1)
    return np.concatenate([gates[gate] for gate in _LSTM_GATES], -1)


def from_onnx_gates(weights: Array) -> Array:
    gates = np.split(weights, 4, -1)
    return np.concatenate([gates[_LSTM_GATES.index(gate)] for gate in range(4)], -1)


def _with_zero_bias(bias: Array) -> Array:
    """ONNX has a second bias, on the recurrent product."""
    return np.concatenate([bias, np.zeros_like(bias)], -1)
