"""The recurrence of a BiLSTM for JAX, with as few kernels a step as a GPU allows.

Arrays are (length, 2 directions, proteins, ...).
"""

from collections.abc import Callable

import jax
from jax import numpy as jnp

from pssp.training.tensors import Tensor

_UNROLL = 4


def _cell(gates: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    i, f, g, o = jnp.split(gates.astype("float32"), 4, -1)
    memory = jax.nn.sigmoid(f) * memory + jax.nn.sigmoid(i) * jnp.tanh(g)
    return memory, (jax.nn.sigmoid(o) * jnp.tanh(memory)).astype(gates.dtype)


def _step_before(x: Tensor) -> Tensor:
    return jnp.concatenate([jnp.zeros_like(x[:1]), x[:-1]])


@jax.custom_gradient
def recurrence(
    first: Tensor, second: Tensor, loops: Tensor
) -> tuple[Tensor, Callable[..., Tensor]]:
    """The outputs, from each direction's projected inputs and the recurrent kernels."""
    projected = jnp.stack([first, second], 1)
    zero = jnp.zeros((2, first.shape[1], loops.shape[1]))

    def step(before: tuple[Tensor, Tensor], inputs: Tensor) -> tuple[Tensor, Tensor]:
        memory, output = before
        after = _cell(inputs + output @ loops, memory)
        return after, after

    start = zero, zero.astype(loops.dtype)
    _, (memories, outputs) = jax.lax.scan(step, start, projected, unroll=_UNROLL)

    def gradient(upstream: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        earlier = _step_before(outputs)
        all_gates = projected + jnp.einsum("ldpu,dug->ldpg", earlier, loops)

        def step_back(after: tuple[Tensor, Tensor], values: Tensor) -> tuple[Tensor, Tensor]:
            (for_gates, for_memory), (gates, memory, for_output) = after, values
            for_output += for_gates @ loops.swapaxes(1, 2)
            before = jax.vjp(_cell, gates, memory)[1]((for_memory, for_output))
            return before, before[0]

        end = jnp.zeros_like(projected[0]), zero
        values = all_gates, _step_before(memories), upstream
        _, for_gates = jax.lax.scan(step_back, end, values, reverse=True, unroll=_UNROLL)
        return for_gates[:, 0], for_gates[:, 1], jnp.einsum("ldpu,ldpg->dug", earlier, for_gates)

    return outputs, gradient
