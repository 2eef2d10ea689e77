"""Converts an ESM-2 checkpoint (Lin et al., 2023) into an ONNX graph."""

from pathlib import Path

import numpy as np
from onnx import TensorProto
from safetensors import safe_open

from pssp.alphabets import RESIDUES
from pssp.graphs.builder import RUNTIME_DOMAIN, Array, Graph, floats, ints

_VOCABULARY = "^_$?LAGVSERTIDPKQNFYMHWCX"  # start, padding, end, unknown, then the residues
_POSITIONS = 1024
_EPSILON = 1e-5
_TOKEN_DROPOUT_SCALE = 0.88  # the checkpoints apply it even when no token is masked


def convert(checkpoint: Path, target: Path, *, int8: bool) -> None:
    """Write the graph to `target` and its weights beside it.

    It maps `residues` (length,) to `hidden` (length + 2, width), start and end tokens included.
    """
    with safe_open(checkpoint, "np") as tensors:
        builder = _Builder(tensors, Graph(int8=int8, weights_file=target.with_suffix(".weights")))
        target.write_bytes(builder.build().serialise())


class _Builder:
    def __init__(self, tensors: safe_open, graph: Graph) -> None:
        self.tensors = tensors
        self.graph = graph
        # Stored rounded to half precision; the exact frequencies give other activations.
        frequencies = self.weight("encoder.layer.0.attention.self.rotary_embeddings.inv_freq")
        angles = np.outer(np.arange(_POSITIONS), frequencies)
        self.rotation = [graph.constant(floats(wave(angles))) for wave in (np.cos, np.sin)]
        self.table = self.weight("embeddings.word_embeddings.weight")
        self.heads = self.table.shape[1] // (2 * len(frequencies))

    def build(self) -> Graph:
        graph = self.graph
        rows = self.table[[_VOCABULARY.index(letter) for letter in RESIDUES + "^$"]]
        residues = graph.op(
            "Cast", graph.input(np.uint8, ["length"], "residues"), to=TensorProto.INT64
        )
        tokens = graph.op("Concat", ints(len(RESIDUES)), residues, ints(len(RESIDUES) + 1), axis=0)
        x = graph.op("Gather", floats(rows * _TOKEN_DROPOUT_SCALE), tokens)
        x = graph.op("Unsqueeze", x, ints(0))
        names = self.tensors.keys()
        for layer in range(sum(name.endswith("query.weight") for name in names)):
            x = graph.op("Add", x, self.attention(x, f"encoder.layer.{layer}.attention"))
            x = graph.op("Add", x, self.feed_forward(x, f"encoder.layer.{layer}"))
        x = self.norm(x, "encoder.emb_layer_norm_after")
        graph.output(graph.op("Squeeze", x, ints(0)), ["tokens", rows.shape[1]], "hidden")
        return graph

    def attention(self, x: str, name: str) -> str:
        graph = self.graph
        parts = [f"{name}.self.{part}" for part in ("query", "key", "value")]
        projected = self.dense(self.norm(x, f"{name}.LayerNorm"), *parts)
        query, key, value = graph.ops("Split", projected, outputs=3, axis=-1, num_outputs=3)
        query, key = (
            graph.op("RotaryEmbedding", part, ints(0), *self.rotation, domain=RUNTIME_DOMAIN)
            for part in (query, key)
        )
        mixed = graph.op(
            "MultiHeadAttention", query, key, value, num_heads=self.heads, domain=RUNTIME_DOMAIN
        )
        return self.dense(mixed, f"{name}.output.dense")

    def feed_forward(self, x: str, name: str) -> str:
        inner = self.dense(self.norm(x, f"{name}.LayerNorm"), f"{name}.intermediate.dense")
        return self.dense(self.graph.op("Gelu", inner), f"{name}.output.dense")

    def dense(self, x: str, *names: str) -> str:
        """Apply the named layers side by side."""
        graph = self.graph
        kernel = np.concatenate([self.weight(f"{name}.weight") for name in names]).T
        bias = np.concatenate([self.weight(f"{name}.bias") for name in names])
        if not graph.int8:
            return graph.dense(x, kernel, bias)
        # A few tokens have huge activations. A scale for each keeps them from coarsening the rest.
        size = graph.op("Max", graph.op("ReduceMax", graph.op("Abs", x), ints(-1)), floats(0.1))
        product = graph.dense(graph.op("Div", x, size), kernel)
        return graph.op("Add", graph.op("Mul", product, size), bias)

    def norm(self, x: str, name: str) -> str:
        return self.graph.layer_norm(
            x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), _EPSILON
        )

    def weight(self, name: str) -> Array:
        return floats(self.tensors.get_tensor(f"esm.{name}"))
