"""Runs a BiLSTM under a mask."""

import warnings

import keras
from keras import layers, ops

from pssp.training.hardware import is_tensorflow_on_cpu, product_dtype
from pssp.training.tensors import Tensor

# Keras's recurrent layers obey a mask, yet warn that they do not pass it on. Each is handed its own.
warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask", UserWarning)

_SHUT = -1e4


def bidirectional_lstm(
    layer: layers.Bidirectional, x: Tensor, mask: Tensor, *, packed: bool = False
) -> Tensor:
    """Our own loop where it is faster or the rows are packed; else Keras's, and so cuDNN."""
    if layer.built and (packed or is_tensorflow_on_cpu() or keras.backend.backend() == "jax"):
        return _both_ways(layer, x, mask)
    return layer(ops.cast(x, "float32"), mask=real_residues(mask))


def real_residues(mask: Tensor) -> Tensor:
    """The mask in the form that Keras's recurrent layers take."""
    return mask[:, :, 0] > 0


def _both_ways(layer: layers.Bidirectional, x: Tensor, present: Tensor) -> Tensor:
    """What `layer` gives at the real residues. In the padding it gives zero, and forgets.

    Both directions share one loop, and whatever does not depend on the step before, in the
    gradient too, is one large operation outside it.
    """
    if keras.backend.backend() == "jax":
        from pssp.training.networks.jax_lstm import recurrence
    else:
        from pssp.training.networks.tensorflow_lstm import recurrence

    cells = layer.forward_layer.cell, layer.backward_layer.cell
    dtype = product_dtype(cells[0].units)
    # Two more inputs carry the bias, and shut every gate in the padding.
    parts = [ops.cast(part, dtype) for part in (x, ops.ones_like(present), 1 - present)]
    x = ops.transpose(ops.concatenate(parts, -1), (1, 0, 2))
    projected = []
    for cell, inputs in zip(cells, (x, ops.flip(x, 0)), strict=True):
        shut = ops.full((1, 4 * cell.units), _SHUT)
        kernel = ops.concatenate([cell.kernel, ops.expand_dims(cell.bias, 0), shut])
        projected.append(ops.tensordot(inputs, ops.cast(kernel, dtype), 1))
    loops = ops.cast(ops.stack([cell.recurrent_kernel.value for cell in cells]), dtype)
    forward, backward = ops.unstack(recurrence(*projected, loops), 2, 1)
    return ops.transpose(ops.concatenate([forward, ops.flip(backward, 0)], -1), (1, 0, 2))
