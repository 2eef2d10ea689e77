"""What every network has in common: its inputs, its outputs and its loss."""

import warnings
from typing import Any

import keras
import numpy as np
from keras import ops
from onnx import TensorProto

from pssp.alphabets import EIGHT_TO_THREE
from pssp.graphs.builder import Array, Graph, floats, ints
from pssp.training.hardware import is_tensorflow_on_cpu

Tensor = Any

# Keras's recurrent layers obey a mask, yet warn that they do not pass it on. Each is handed its own.
warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask", UserWarning)


class Network(keras.Model):
    """Maps a batch to log-probabilities: three columns, followed by eight if `states` is 8.

    The batch has `features` (proteins, length, width), which are zero in the padding; `mask`
    (proteins, length, 1), one at real residues; and `previous` (proteins, length, states), the
    label before each residue. The exported graph has shape (1, length, width) throughout.
    """

    states = 8
    window: int | None = None

    def logits(self, batch: dict[str, Tensor], training: bool) -> dict[int, Tensor]:
        """The scores of each head, by its number of states."""
        raise NotImplementedError

    def export_logits(self, graph: Graph, x: str) -> dict[int, str]:
        raise NotImplementedError

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        heads = {states: ops.log_softmax(x) for states, x in self.logits(batch, training).items()}
        if 3 not in heads:
            heads[3] = ops.log(ops.matmul(ops.exp(heads[8]), EIGHT_TO_THREE) + 1e-12)
        return ops.concatenate([heads[states] for states in sorted(heads)], -1)

    def export(self, features: Array | int, *, int8: bool, temperature: float = 1) -> bytes:
        """The graph for one protein, from a table of residue features or embeddings of a width."""
        graph = Graph(int8=int8)
        if isinstance(features, int):
            x = graph.input(np.float32, ["length", features], "inputs")
        else:
            codes = graph.op(
                "Cast", graph.input(np.uint8, ["length"], "inputs"), to=TensorProto.INT32
            )
            x = graph.op("Gather", features, codes)
        heads = {
            states: graph.op("Softmax", graph.op("Mul", logits, floats(1 / temperature)))
            for states, logits in self.export_logits(
                graph, graph.op("Unsqueeze", x, ints(0))
            ).items()
        }
        if 3 not in heads:
            heads[3] = graph.op("MatMul", heads[8], EIGHT_TO_THREE)
        joined = graph.op("Concat", *(heads[states] for states in sorted(heads)), axis=-1)
        graph.output(graph.op("Squeeze", joined, ints(0)), ["length", sum(heads)], "probabilities")
        return graph.serialise()


def cross_entropy(targets: Tensor, log_probabilities: Tensor) -> Tensor:
    """Targets carry their weights: they sum to one over a batch, and to zero over its padding."""
    # Keras would not divide a scalar between devices.
    return -ops.reshape(ops.sum(targets * log_probabilities), (1,))


def bidirectional_lstm(layer: keras.layers.Bidirectional, x: Tensor, mask: Tensor) -> Tensor:
    """Keras's own call, which uses cuDNN on a GPU, or a faster loop on a CPU."""
    if layer.built and is_tensorflow_on_cpu():
        from pssp.training.networks.cpu_lstm import both_ways

        return both_ways(layer, x, mask)
    return layer(x, mask=real_residues(mask))


def real_residues(mask: Tensor) -> Tensor:
    """The mask in the form that Keras's recurrent layers take."""
    return mask[:, :, 0] > 0
