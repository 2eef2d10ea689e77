"""The recurrence of a BiLSTM for TensorFlow, with as few operations a step as a CPU allows.

Arrays are (length, 2 directions, proteins, ...).
"""

from collections.abc import Callable

import tensorflow as tf

from pssp.training.tensors import Tensor


@tf.custom_gradient
def recurrence(
    first: Tensor, second: Tensor, loops: Tensor
) -> tuple[Tensor, Callable[..., Tensor]]:
    """The outputs, from each direction's projected inputs and the recurrent kernels."""
    units, dtype = loops.shape[1], loops.dtype
    zero = tf.zeros((2, tf.shape(first)[1], units))

    def step(before: list[Tensor], inputs: list[Tensor]) -> list[Tensor]:
        *_, c, h = before
        z = tf.cast(tf.stack(inputs), tf.float32) + tf.cast(tf.cast(h, dtype) @ loops, tf.float32)
        i, f, g, o = tf.split(z, 4, -1)
        i, f, g, o = tf.sigmoid(i), tf.sigmoid(f), tf.tanh(g), tf.sigmoid(o)
        kept = f * c
        c = kept + i * g
        squashed = tf.tanh(c)
        return [i, f, g, o, kept, squashed, c, o * squashed]

    *saved, _, outputs = _scan(step, [first, second], [zero] * 8, reverse=False)

    def gradient(upstream: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        back = tf.transpose(loops, (0, 2, 1))
        sigmoid_slope, tanh_slope = tf.raw_ops.SigmoidGrad, tf.raw_ops.TanhGrad

        def step_back(after: list[Tensor], values: list[Tensor]) -> list[Tensor]:
            (*dz, dc), (i, f, g, o, kept, squashed, dh) = after, values
            dh += tf.cast(tf.stack(dz) @ back, tf.float32)
            dc += tanh_slope(y=squashed, dy=dh * o)
            gates = [
                sigmoid_slope(y=i, dy=dc * g),
                dc * kept * (1 - f),
                tanh_slope(y=g, dy=dc * i),
                sigmoid_slope(y=o, dy=dh * squashed),
            ]
            return [*tf.unstack(tf.cast(tf.concat(gates, -1), dtype), 2), dc * f]

        start = [tf.zeros_like(first[0]), tf.zeros_like(first[0]), zero]
        *dzs, _ = _scan(step_back, [*saved, upstream], start, reverse=True)
        earlier = tf.unstack(tf.cast(outputs[:-1], dtype), 2, 1)
        for_loops = [
            tf.matmul(
                tf.reshape(h, (-1, units)), tf.reshape(dz[1:], (-1, 4 * units)), transpose_a=True
            )
            for h, dz in zip(earlier, dzs, strict=True)
        ]
        return dzs[0], dzs[1], tf.stack(for_loops)

    return outputs, gradient


def _scan(
    step: Callable[..., Tensor], inputs: list[Tensor], start: list[Tensor], *, reverse: bool
) -> Tensor:
    return tf.scan(
        step, list(map(tf.stop_gradient, inputs)), start, parallel_iterations=1, reverse=reverse
    )
