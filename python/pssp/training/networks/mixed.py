"""Operations that keep their input's type, so that float32 weights can train in bfloat16.

Their gradients are written out where TensorFlow's own are slow on a CPU.
"""

from typing import Any

import keras
from keras import layers, ops

from pssp.training.hardware import is_tensorflow_on_cpu
from pssp.training.tensors import Tensor

EPSILON = 1e-5


def dense(layer: layers.Dense, x: Tensor) -> Tensor:
    """For (proteins, length, width), as one product of matrices."""
    proteins, length, _ = ops.shape(x)
    y = ops.matmul(ops.reshape(x, (-1, layer.kernel.shape[0])), ops.cast(layer.kernel, x.dtype))
    y = y + ops.cast(layer.bias, x.dtype) if layer.use_bias else y
    return ops.reshape(layer.activation(y), (proteins, length, layer.units))


def depthwise(kernel: Tensor, x: Tensor) -> Tensor:
    """A convolution of each channel with an odd number of taps, from a kernel (taps, width, 1)."""
    kernel = ops.cast(kernel, x.dtype)
    if keras.backend.backend() == "jax":
        return _sum_of_shifts(x, kernel)
    return (_depthwise if is_tensorflow_on_cpu() else _convolve)(x, kernel)


def _sum_of_shifts(x: Tensor, kernel: Tensor) -> Tensor:
    """XLA fuses this with the operations around it."""
    taps, length = kernel.shape[0], x.shape[1]
    padded = ops.cast(ops.pad(x, [[0, 0], [taps // 2, taps // 2], [0, 0]]), "float32")
    total = sum(padded[:, tap : tap + length] * kernel[tap, :, 0] for tap in range(taps))
    return ops.cast(total, x.dtype)


def _convolve(x: Tensor, kernel: Tensor) -> Tensor:
    return ops.depthwise_conv(x, kernel, padding="same")


@ops.custom_gradient
def _depthwise(x: Tensor, kernel: Tensor) -> Any:
    def gradient(upstream: Tensor) -> tuple[Tensor, Tensor]:
        # The kernel's gradient is itself a convolution: of the batch, with `upstream` as the kernel.
        half = kernel.shape[0] // 2
        batch = ops.pad(x, [[0, 0], [half, half], [0, 0]])[None]
        taps = ops.depthwise_conv(batch, upstream[..., None])
        return _convolve(upstream, ops.flip(kernel, 0)), ops.reshape(taps, kernel.shape)

    return _convolve(x, kernel), gradient


def rms_norm(x: Tensor, present: Tensor) -> Tensor:
    """Each residue divided by its root mean square; zero in the padding."""

    def mean(y: Tensor) -> Tensor:
        return ops.mean(ops.cast(y, "float32"), -1, keepdims=True)

    @ops.custom_gradient
    def normalise(x: Tensor) -> Any:
        scale = ops.cast(ops.rsqrt(mean(ops.square(x)) + EPSILON) * present, x.dtype)
        y = x * scale

        def gradient(*given: Tensor, upstream: Tensor = None) -> Tensor:
            dy = given[0] if upstream is None else upstream  # PyTorch passes it by name
            return (dy - y * ops.cast(mean(dy * y), y.dtype)) * scale

        return y, gradient

    return normalise(x)
