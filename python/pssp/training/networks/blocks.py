"""Our own network: a convolution, then residual blocks of gated convolutions and BiLSTMs."""

from keras import initializers, layers, ops

from pssp.inference.graph import Graph, floats, ints
from pssp.training.networks import onnx_layers
from pssp.training.networks.base import Network, Tensor, bidirectional_lstm
from pssp.training.recipe import BlocksSettings

_STEM_WIDTH = 9
_DEPTHWISE_WIDTH = 11
_EPSILON = 1e-5


class GatedConvolution(layers.Layer):
    """A depthwise convolution, optionally plus a projection of the chain's mean, then SwiGLU."""

    def __init__(self, width: int, *, with_mean: bool) -> None:
        super().__init__()
        taps = initializers.RandomNormal(stddev=_DEPTHWISE_WIDTH**-0.5)
        self.convolution = layers.DepthwiseConv1D(
            _DEPTHWISE_WIDTH, padding="same", depthwise_initializer=taps
        )
        self.mean = layers.Dense(width, use_bias=False) if with_mean else None
        self.gate = layers.Dense(2 * width, "silu")
        self.value = layers.Dense(2 * width, use_bias=False)
        self.out = layers.Dense(width, use_bias=False, kernel_initializer="zeros")

    def call(self, x: Tensor, present: Tensor) -> Tensor:
        y = self.convolution(x)
        if self.mean is not None:
            y += self.mean(ops.sum(x, 1, keepdims=True) / ops.sum(present, 1, keepdims=True))
        return self.out(self.gate(y) * self.value(y))

    def export(self, graph: Graph, x: str) -> str:
        y = onnx_layers.convolution(graph, self.convolution, x)
        if self.mean is not None:
            # As a product, which ONNX Runtime computes several times as fast as ReduceMean.
            length = graph.op("Shape", x, start=1, end=2)
            share = graph.op("Reciprocal", graph.op("CastLike", length, x))
            mean = graph.op("MatMul", graph.op("Expand", share, length), x)
            y = graph.op("Add", y, onnx_layers.dense(graph, self.mean, mean))
        gate, value = (onnx_layers.dense(graph, layer, y) for layer in (self.gate, self.value))
        return onnx_layers.dense(graph, self.out, graph.op("Mul", gate, value))


class PooledBiLSTM(layers.Layer):
    """A BiLSTM that takes one step for every `stride` residues, and a projection."""

    def __init__(self, width: int, stride: int) -> None:
        super().__init__()
        self.width = width
        self.stride = stride
        self.lstm = layers.Bidirectional(layers.LSTM(width, return_sequences=True))
        self.out = layers.Dense(width, use_bias=False, kernel_initializer="zeros")

    def call(self, x: Tensor, present: Tensor) -> Tensor:
        proteins, length, _ = ops.shape(x)
        x = ops.pad(x, [[0, 0], [0, -length % self.stride], [0, 0]])
        pooled = ops.mean(ops.reshape(x, (proteins, -1, self.stride, self.width)), 2)
        y = self.out(bidirectional_lstm(self.lstm, pooled, present[:, :: self.stride]))
        return ops.reshape(ops.tile(y, (1, 1, self.stride)), ops.shape(x))[:, :length]

    def export(self, graph: Graph, x: str) -> str:
        length = graph.op("Shape", x, start=1, end=2)
        missing = graph.op("Mod", graph.op("Neg", length), ints(self.stride))
        x = graph.op("Pad", x, graph.op("Concat", ints(0), missing, axis=0), floats(0), ints(1))
        groups = graph.op("Reshape", x, ints(1, -1, self.stride, self.width))
        pooled = graph.op("ReduceMean", groups, ints(2), keepdims=0)
        y = onnx_layers.dense(graph, self.out, onnx_layers.recurrent(graph, self.lstm, pooled))
        y = graph.op(
            "Reshape", graph.op("Tile", y, ints(1, 1, self.stride)), ints(1, -1, self.width)
        )
        return graph.op("Slice", y, ints(0), length, ints(1))


class Blocks(Network):
    """One 8-state softmax, whose sums give the three states."""

    def __init__(self, settings: BlocksSettings, *, embedded: bool) -> None:
        super().__init__()
        width = settings.width
        self.dropout = layers.Dropout(settings.dropout)
        self.embedded = embedded
        self.stem = (
            layers.Dense(width) if embedded else layers.Conv1D(width, _STEM_WIDTH, padding="same")
        )
        self.blocks = [
            PooledBiLSTM(width, settings.stride)
            if letter == "r"
            else GatedConvolution(width, with_mean=letter == "g")
            for letter in settings.blocks
        ]
        self.norms = [layers.LayerNormalization(epsilon=_EPSILON) for _ in self.blocks]
        self.last_norm = layers.LayerNormalization(epsilon=_EPSILON)
        self.head = layers.Dense(8, name="head")

    def logits(self, batch: dict[str, Tensor], training: bool) -> dict[int, Tensor]:
        x, mask = batch["features"], batch["mask"]
        x = self.stem(self.dropout(x, training=training) if self.embedded else x)
        for norm, block in zip(self.norms, self.blocks, strict=True):
            x += self.dropout(block(norm(x) * mask, mask), training=training)
        return {8: self.head(self.last_norm(x))}

    def export_logits(self, graph: Graph, x: str) -> dict[int, str]:
        if self.embedded:  # a few channels of an embedding dwarf the rest, which int8 would blur
            x = onnx_layers.dense(graph, self.stem, x, exact=True)
        else:
            x = onnx_layers.convolution(graph, self.stem, x)
        for norm, block in zip(self.norms, self.blocks, strict=True):
            x = graph.op("Add", x, block.export(graph, onnx_layers.layer_norm(graph, norm, x)))
        x = onnx_layers.layer_norm(graph, self.last_norm, x)
        return {8: onnx_layers.dense(graph, self.head, x, exact=True)}
