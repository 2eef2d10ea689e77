"""The GRU encoder-decoder of Sonsare and Gunavathi (2024), with or without Bahdanau attention.

In training the decoder is fed the true label before each residue or, with `feed_own_state`, its own
most probable state. The exported graph has no input for labels: it always feeds its own state,
and serves both validation and prediction.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from keras import initializers, layers, ops

from pssp.graphs.builder import Graph, Value, ints
from pssp.training.networks import onnx_layers
from pssp.training.networks.base import Network
from pssp.training.networks.lstm import real_residues
from pssp.training.recipe import DecoderSettings
from pssp.training.tensors import Tensor

_REACH = 16
"""Offsets up to this have a learned energy each; farther ones share the last."""
_MASKED = -1e9


@ops.custom_gradient
def _energies(keys: Tensor, query: Tensor, vector: Tensor) -> tuple[Tensor, Callable[..., Any]]:
    """tanh(keys + query) . vector, recomputed for the gradient.

    Keeping the tanh of every step would take proteins x length x length x width floats.
    """

    def gradient(*arguments: Tensor, upstream: Tensor = None) -> tuple[Tensor, ...]:
        upstream = arguments[0] if upstream is None else upstream
        hidden = ops.tanh(keys + query[:, None])
        inner = upstream[:, :, None] * vector[:, 0] * (1 - ops.square(hidden))
        flat = ops.reshape(hidden, (-1, vector.shape[0]))
        for_vector = ops.matmul(ops.reshape(upstream, (1, -1)), flat)
        return inner, ops.sum(inner, 1), ops.transpose(for_vector)

    return ops.matmul(ops.tanh(keys + query[:, None]), vector)[:, :, 0], gradient


class Attention(layers.Layer):
    """Additive attention; with `positions`, plus an energy for the offset from the current step."""

    def __init__(self, units: int, width: int, *, positions: bool) -> None:
        super().__init__()
        self.key = layers.Dense(width, kernel_initializer="orthogonal")
        self.key.build((None, 2 * units))
        self.query = layers.Dense(width, use_bias=False, kernel_initializer="orthogonal")
        self.query.build((None, units))
        self.vector = self.add_weight((width,), initializers.RandomNormal(stddev=0.001))
        self.offsets = None
        if positions:
            self.offsets = self.add_weight((2 * _REACH + 1,), "zeros")
            self.offsets.assign(-np.abs(np.arange(-_REACH, _REACH + 1)))
        self.built = True

    def reader(self, annotations: Tensor, mask: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
        """A function from the decoder's state and step to its context."""
        keys, blocked = self.key(annotations), (1 - mask[:, :, 0]) * _MASKED
        places = ops.arange(ops.shape(annotations)[1])
        vector = ops.expand_dims(self.vector, 1)

        def context(state: Tensor, step: Tensor) -> Tensor:
            energies = _energies(keys, self.query(state), vector) + blocked
            if self.offsets is not None:
                offsets = ops.clip(places - step, -_REACH, _REACH) + _REACH
                energies += ops.matmul(ops.one_hot(offsets, 2 * _REACH + 1), self.offsets)
            return ops.matmul(ops.softmax(energies)[:, None], annotations)[:, 0]

        return context

    def export_weights(
        self, graph: Graph, body: Graph, annotations: str, state: str, step: str
    ) -> str:
        """One step's weights, shape (1, 1, length), in the loop's `body`."""
        keys = onnx_layers.dense(graph, self.key, annotations)
        hidden = body.op("Tanh", body.op("Add", keys, onnx_layers.dense(body, self.query, state)))
        energies = body.op(
            "Reshape", body.op("MatMul", hidden, self.vector.numpy()[:, None]), ints(1, 1, -1)
        )
        if self.offsets is not None:
            places = graph.op(
                "Range", np.array(_REACH), _length(graph, annotations, _REACH), np.array(1)
            )
            offsets = body.op(
                "Clip", body.op("Sub", places, step), np.array(0), np.array(2 * _REACH)
            )
            energies = body.op("Add", energies, body.op("Gather", self.offsets.numpy(), offsets))
        return body.op("Softmax", energies)


def _length(graph: Graph, x: str, plus: int = 0) -> str:
    return graph.op("Add", graph.op("Gather", graph.op("Shape", x), np.array(1)), np.array(plus))


class EncoderDecoder(Network):
    def __init__(self, settings: DecoderSettings, further_tracks: Sequence[str]) -> None:
        super().__init__(further_tracks)
        n = self.units = settings.width
        self.states, self.window, self.overlap = settings.states, settings.window, settings.overlap
        self.feed_label, self.feed_own_state = settings.feed_label, settings.feed_own_state
        gru = layers.GRU(n, return_sequences=True, kernel_initializer="orthogonal")
        self.encoder = layers.Bidirectional(gru)
        self.dropout = layers.Dropout(settings.dropout)
        self.start = layers.Dense(n, "tanh", kernel_initializer="orthogonal")
        self.attention = None
        if settings.kind == "attention":
            self.attention = Attention(
                n, settings.attention_width or n, positions=settings.positions
            )
        self.cell = layers.GRUCell(n, kernel_initializer="orthogonal")
        self.cell.build((None, 2 * n + self.states * self.feed_label))
        self.head = layers.Dense(self.states, kernel_initializer="orthogonal", name="head")
        self.head.build((None, n))

    def logits(self, batch: dict[str, Tensor], training: bool) -> tuple[dict[int, Tensor], Tensor]:
        mask, n = batch["mask"], self.units
        annotations = self.encoder(batch["features"], mask=real_residues(mask))
        annotations = self.dropout(annotations, training=training)
        backward = annotations[:, 0, n:]
        last = mask - ops.pad(mask[:, 1:], [[0, 0], [0, 1], [0, 0]])
        summary = ops.concatenate([ops.sum(annotations[:, :, :n] * last, 1), backward], -1)
        read = self.attention.reader(annotations, mask) if self.attention else lambda *_: summary

        def advance(state: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
            step, label = ops.cast(inputs[0, 0], "int32"), inputs[:, 1:]
            if self.feed_own_state:  # before the first residue there is none
                label = ops.one_hot(ops.argmax(self.head(state), -1), self.states)
                label *= ops.cast(step > 0, label.dtype)
            x = read(state, step)
            state, _ = self.cell.call(
                ops.concatenate([x, label], -1) if self.feed_label else x, [state]
            )
            return state, state

        # On TensorFlow, `scan` takes only one input of unknown length.
        steps = ops.concatenate([ops.cumsum(ops.ones_like(mask), 1) - 1, batch["previous"]], -1)
        steps = ops.transpose(steps, (1, 0, 2))
        _, states = ops.scan(advance, self.start(backward), steps)
        states = self.dropout(ops.transpose(states, (1, 0, 2)), training=training)
        return {self.states: self.head(states)}, annotations

    def export_logits(self, graph: Graph, x: str) -> tuple[dict[int, str], str]:
        n = self.units
        annotations = onnx_layers.recurrent(graph, self.encoder, x)
        forward, backward = graph.ops("Split", annotations, outputs=2, axis=-1, num_outputs=2)
        backward = graph.op("Gather", backward, ints(0), axis=1)
        summary = graph.op(
            "Concat", graph.op("Gather", forward, ints(-1), axis=1), backward, axis=-1
        )
        first_state = onnx_layers.dense(graph, self.start, backward)

        body = graph.loop_body()
        step, going = body.input(np.int64, []), body.input(np.bool_, [])
        state, label = (
            body.input(np.float32, [1, 1, n]),
            body.input(np.float32, [1, 1, self.states]),
        )
        context, weights = summary, None
        if self.attention:
            weights = self.attention.export_weights(graph, body, annotations, state, step)
            context = body.op("MatMul", weights, annotations)
        fed = body.op("Concat", context, label, axis=-1) if self.feed_label else context
        state = onnx_layers.recurrent(body, self.cell, fed, state)
        logits = onnx_layers.dense(body, self.head, state, exact=True)
        body.output(going, [], dtype=np.bool_)
        body.output(state, [1, 1, n])
        body.output(body.op("Hardmax", logits), [1, 1, self.states])
        body.output(logits, [1, 1, self.states])
        if weights:
            body.output(weights, [1, 1, "length"])

        start: list[Value] = [
            _length(graph, x),
            np.array(True),
            first_state,
            np.zeros((1, 1, self.states), "f4"),
        ]
        _, _, logits, *maps = graph.ops(
            "Loop", *start, outputs=3 + bool(weights), body=body.proto()
        )
        for rows in maps:
            graph.output(graph.op("Squeeze", rows, ints(1, 2)), ["length", "length"], "attention")
        return {self.states: graph.op("Reshape", logits, ints(1, -1, self.states))}, annotations
