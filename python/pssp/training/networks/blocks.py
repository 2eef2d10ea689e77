"""Our own network: a convolution, then residual blocks of gated convolutions and BiLSTMs."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from keras import initializers, layers, ops

from pssp.graphs.builder import Graph, floats, ints
from pssp.training.hardware import product_dtype
from pssp.training.networks import mixed, onnx_layers
from pssp.training.networks.base import Network
from pssp.training.networks.lstm import bidirectional_lstm
from pssp.training.packing import GAP
from pssp.training.recipe import BlocksSettings
from pssp.training.tensors import Tensor

_STEM_WIDTH = 9
_DEPTHWISE_WIDTH = 11


def _dense(inputs: int, outputs: int, **options: Any) -> layers.Dense:
    layer = layers.Dense(outputs, **{"use_bias": False} | options)
    layer.build((None, inputs))
    return layer


class Norm(layers.Layer):
    """A layer norm, or a quicker RMS norm without weights; zero in the padding."""

    def __init__(self, kind: str) -> None:
        super().__init__(autocast=False)
        self.layer = layers.LayerNormalization(epsilon=mixed.EPSILON) if kind == "layer" else None

    def call(self, x: Tensor, present: Tensor) -> Tensor:
        if self.layer is None:
            return mixed.rms_norm(x, present)
        return ops.cast(self.layer(x) * present, x.dtype)

    def export(self, graph: Graph, x: str, width: int) -> str:
        if self.layer is None:
            scale = np.ones(width, np.float32)
            return graph.op("SimplifiedLayerNormalization", x, scale, epsilon=mixed.EPSILON)
        return onnx_layers.layer_norm(graph, self.layer, x)


class GatedConvolution(layers.Layer):
    """A depthwise convolution, optionally plus a projection of the chain's mean, then a GLU."""

    def __init__(self, width: int, gate: str, *, with_mean: bool) -> None:
        super().__init__(autocast=False)
        taps = initializers.RandomNormal(stddev=_DEPTHWISE_WIDTH**-0.5)
        self.convolution = layers.DepthwiseConv1D(
            _DEPTHWISE_WIDTH, padding="same", depthwise_initializer=taps
        )
        self.convolution.build((None, None, width))
        self.mean = _dense(width, width) if with_mean else None
        self.gate = _dense(width, 2 * width, activation=gate, use_bias=True)
        self.value = _dense(width, 2 * width)
        self.out = _dense(2 * width, width, kernel_initializer="zeros")

    def call(self, x: Tensor, present: Tensor, chains: Tensor = None) -> Tensor:
        shift = ops.cast(self.convolution.bias, x.dtype)
        if self.mean is not None:
            members = present if chains is None else chains
            shares = members / ops.maximum(ops.sum(members, 1, keepdims=True), 1)
            means = ops.matmul(ops.cast(ops.swapaxes(shares, 1, 2), x.dtype), x)
            means = mixed.dense(self.mean, means)
            shift += means if chains is None else ops.matmul(ops.cast(chains, x.dtype), means)
        y = mixed.depthwise(self.convolution.kernel, x) + shift
        return mixed.dense(self.out, mixed.dense(self.gate, y) * mixed.dense(self.value, y))

    def export(self, graph: Graph, x: str) -> str:
        y = onnx_layers.convolution(graph, self.convolution, x)
        if self.mean is not None:
            # As a product, which ONNX Runtime computes several times as fast as ReduceMean.
            length = graph.op("Shape", x, start=1, end=2)
            share = graph.op("Reciprocal", graph.op("CastLike", length, x))
            shape = graph.op("Concat", graph.op("Shape", x, end=1), ints(1), length, axis=0)
            mean = graph.op("MatMul", graph.op("Expand", share, shape), x)
            y = graph.op("Add", y, onnx_layers.dense(graph, self.mean, mean))
        gate, value = (onnx_layers.dense(graph, layer, y) for layer in (self.gate, self.value))
        return onnx_layers.dense(graph, self.out, graph.op("Mul", gate, value))

    def layers_in_graph(self) -> list[layers.Layer]:
        mean = [self.mean] if self.mean else []
        return [self.convolution, *mean, self.gate, self.value, self.out]


class PooledBiLSTM(layers.Layer):
    """A BiLSTM that takes one step for every `stride` residues, and a projection."""

    def __init__(self, width: int, stride: int) -> None:
        super().__init__(autocast=False)
        self.width = width
        self.stride = stride
        self.lstm = layers.Bidirectional(layers.LSTM(width, return_sequences=True))
        self.out = _dense(2 * width, width, kernel_initializer="zeros")

    def call(self, x: Tensor, present: Tensor, chains: Tensor = None) -> Tensor:
        proteins, length, _ = ops.shape(x)
        x = ops.pad(x, [[0, 0], [0, -length % self.stride], [0, 0]])
        groups = ops.reshape(x, (proteins, -1, self.stride * self.width))
        pooled = sum(ops.split(groups, self.stride, -1)) / self.stride
        steps = present[:, :: self.stride]
        y = bidirectional_lstm(self.lstm, pooled, steps, packed=chains is not None)
        y = mixed.dense(self.out, ops.cast(y, x.dtype))
        return ops.reshape(ops.concatenate([y] * self.stride, -1), ops.shape(x))[:, :length]

    def export(self, graph: Graph, x: str) -> str:
        length = graph.op("Shape", x, start=1, end=2)
        missing = graph.op("Mod", graph.op("Neg", length), ints(self.stride))
        x = graph.op("Pad", x, graph.op("Concat", ints(0), missing, axis=0), floats(0), ints(1))
        groups = graph.op("Reshape", x, ints(0, -1, self.stride, self.width))
        pooled = graph.op("ReduceMean", groups, ints(2), keepdims=0)
        y = onnx_layers.recurrent_on_each(graph, self.lstm, pooled)
        y = onnx_layers.dense(graph, self.out, y)
        y = graph.op(
            "Reshape", graph.op("Tile", y, ints(1, 1, self.stride)), ints(0, -1, self.width)
        )
        return graph.op("Slice", y, ints(0), length, ints(1))

    def layers_in_graph(self) -> list[layers.Layer]:
        return [self.lstm, self.out]


Block = GatedConvolution | PooledBiLSTM


class Blocks(Network):
    """One 8-state softmax, whose sums give the three states.

    Further tracks come from the last block too, through `track_blocks` of their own.
    """

    batched = True

    def __init__(
        self, settings: BlocksSettings, further_tracks: Sequence[str], *, embedded: bool
    ) -> None:
        super().__init__(further_tracks)
        self.width = width = settings.width
        self.stride = settings.stride
        self.dropout = layers.Dropout(settings.dropout, autocast=False)
        self.embedded = embedded
        self.stem = (
            layers.Dense(width) if embedded else layers.Conv1D(width, _STEM_WIDTH, padding="same")
        )
        self.blocks = [_block(letter, settings) for letter in settings.blocks]
        self.norms = [Norm(settings.norm) for _ in self.blocks]
        self.last_norm = Norm(settings.norm)
        self.head = layers.Dense(8, name="head")
        self.frozen = False
        if further_tracks:
            self.track_blocks = [_block(letter, settings) for letter in settings.track_blocks]
            self.track_norms = [Norm(settings.norm) for _ in self.track_blocks]
            self.track_norm = Norm(settings.norm)

    def freeze(self) -> None:
        """Keep all that the states depend on as it is, and run it without dropout."""
        self.frozen = True
        for layer in (self.stem, *self.blocks, *self.norms, self.last_norm, self.head):
            layer.trainable = False

    @property
    def frozen_products(self) -> int:
        in_blocks = [layer for block in self.blocks for layer in block.layers_in_graph()]
        return sum(isinstance(layer, layers.Dense) for layer in in_blocks) if self.frozen else 0

    def logits(self, batch: dict[str, Tensor], training: bool) -> tuple[dict[int, Tensor], Tensor]:
        x, mask = batch["features"], batch["mask"]
        chains = None
        if (
            "chain" in batch
        ):  # a column for each chain that a row can hold, with one at its residues
            chains = ops.one_hot(batch["chain"], mask.shape[1] // (self.stride + GAP)) * mask

        def through(blocks: list[Block], norms: list[Norm], x: Tensor, training: bool) -> Tensor:
            for norm, block in zip(norms, blocks, strict=True):
                x += self.dropout(block(norm(x, mask), mask, chains), training=training)
            return x

        learning = training and not self.frozen
        x = self.stem(self.dropout(x, training=learning) if self.embedded else x)
        x = through(self.blocks, self.norms, ops.cast(x, product_dtype(self.width)), learning)
        heads = {8: self.head(self.last_norm(x, mask))}
        if self.further_tracks:
            x = self.track_norm(through(self.track_blocks, self.track_norms, x, training), mask)
        return heads, x

    def export_logits(self, graph: Graph, x: str) -> tuple[dict[int, str], str]:
        def through(blocks: list[Block], norms: list[Norm], x: str) -> str:
            for norm, block in zip(norms, blocks, strict=True):
                x = graph.op("Add", x, block.export(graph, norm.export(graph, x, self.width)))
            return x

        if self.embedded:  # a few channels of an embedding dwarf the rest, which int8 would blur
            x = onnx_layers.dense(graph, self.stem, x, exact=True)
        else:
            x = onnx_layers.convolution(graph, self.stem, x)
        x = through(self.blocks, self.norms, x)
        last = self.last_norm.export(graph, x, self.width)
        heads = {8: onnx_layers.dense(graph, self.head, last, exact=True)}
        if self.further_tracks:
            x = through(self.track_blocks, self.track_norms, x)
            x = self.track_norm.export(graph, x, self.width)
        return heads, x

    def layers_in_graph(self) -> list[layers.Layer]:
        def stack(blocks: list[Block], norms: list[Norm], last: Norm) -> list[layers.Layer]:
            found = []
            for norm, block in zip(norms, blocks, strict=True):
                found += [norm, *block.layers_in_graph()]
            return [layer for layer in (*found, last) if layer.weights]

        found = [self.stem, *stack(self.blocks, self.norms, self.last_norm), self.head]
        if self.further_tracks:
            found += [*stack(self.track_blocks, self.track_norms, self.track_norm), self.track_head]
        return found

    def layers_shared_with(self, earlier: Self) -> list[tuple[layers.Layer, layers.Layer]]:
        """A block starts by adding nothing, so those that `earlier` lacks change no prediction."""
        pairs = [(self.stem, earlier.stem), (self.head, earlier.head)]
        pairs += [(self.last_norm, earlier.last_norm)]
        pairs += zip(self.blocks, earlier.blocks, strict=False)
        pairs += zip(self.norms, earlier.norms, strict=False)
        if self.track_head and earlier.track_head:
            pairs += [(self.track_norm, earlier.track_norm)]
            pairs += zip(self.track_blocks, earlier.track_blocks, strict=False)
            pairs += zip(self.track_norms, earlier.track_norms, strict=False)
        return pairs


def _block(letter: str, settings: BlocksSettings) -> Block:
    if letter == "r":
        return PooledBiLSTM(settings.width, settings.stride)
    return GatedConvolution(settings.width, settings.gate, with_mean=letter == "g")
