"""Runs Keras's recurrent layers under a mask."""

import warnings

from keras import layers

from pssp.training.hardware import is_tensorflow_on_cpu
from pssp.training.tensors import Tensor

# Keras's recurrent layers obey a mask, yet warn that they do not pass it on. Each is handed its own.
warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask", UserWarning)


def bidirectional_lstm(layer: layers.Bidirectional, x: Tensor, mask: Tensor) -> Tensor:
    """Keras's own call, which uses cuDNN on a GPU, or a faster loop on a CPU."""
    if layer.built and is_tensorflow_on_cpu():
        from pssp.training.networks.cpu_lstm import both_ways

        return both_ways(layer, x, mask)
    return layer(x, mask=real_residues(mask))


def real_residues(mask: Tensor) -> Tensor:
    """The mask in the form that Keras's recurrent layers take."""
    return mask[:, :, 0] > 0
