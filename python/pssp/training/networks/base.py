"""What every network has in common: its inputs, its heads for further tracks, and its export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import keras
import numpy as np
from keras import layers, ops
from onnx import TensorProto

from pssp.alphabets import EIGHT_TO_THREE
from pssp.graphs.builder import Array, Graph, floats, ints
from pssp.inference.member import Member
from pssp.tracks import NUMBERS, output_width
from pssp.training.losses import OBJECTIVES
from pssp.training.networks import onnx_layers
from pssp.training.recipe import STATE_TRACKS
from pssp.training.tensors import Tensor


@dataclass(frozen=True, slots=True)
class Calibration:
    """Attributes:
    temperature: Divides the logits of the states.
    lines: For a further track, the slope and intercept that its logits go through.
    """

    temperature: float = 1
    lines: Mapping[str, tuple[float, float]] = field(default_factory=dict)


class Network(keras.Model):
    """Maps a batch to logits: the columns of its `tracks`, side by side.

    The batch has `features` (proteins, length, width), which are zero in the padding; `mask`
    (proteins, length, 1), one at real residues; and `previous` (proteins, length, states), the
    label before each residue. A packed batch has `chain` (rows, length) in place of `previous`:
    the number of each residue's chain in its row. Inside an exported graph, tensors have the shape
    (proteins, length, width), where `proteins` is 1 unless the network is `batched`.
    """

    states = 8
    batched = False
    window: int | None = None
    overlap = 0.25

    def __init__(self, further_tracks: Sequence[str]) -> None:
        super().__init__()
        self.further_tracks = tuple(further_tracks)
        self.track_head = None
        if further_tracks:
            self.track_head = layers.Dense(output_width(further_tracks), name="track_head")

    @property
    def tracks(self) -> list[str]:
        return [*STATE_TRACKS[self.states], *self.further_tracks]

    @property
    def frozen_products(self) -> int:
        """How many of the export's int8 products, from the first, training leaves as they are."""
        return 0

    def logits(self, batch: dict[str, Tensor], training: bool) -> tuple[dict[int, Tensor], Tensor]:
        """The logits of each head by its number of states, and the input of `track_head`."""
        raise NotImplementedError

    def export_logits(self, graph: Graph, x: str) -> tuple[dict[int, str], str]:
        raise NotImplementedError

    def layers_in_graph(self) -> list[layers.Layer]:
        """The layers that have weights. Those of one shape are in the order of the export."""
        raise NotImplementedError

    def layers_shared_with(self, earlier: Self) -> list[tuple[layers.Layer, layers.Layer]]:
        """Each layer that `earlier` has too, and its counterpart there; not `track_head`."""
        raise NotImplementedError

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        heads, hidden = self.logits(batch, training)
        if 3 not in heads:
            heads[3] = ops.log(ops.matmul(ops.softmax(heads[8]), EIGHT_TO_THREE) + 1e-12)
        further = [self.track_head(hidden)] if self.track_head else []
        return ops.concatenate([heads[states] for states in sorted(heads)] + further, -1)

    def export(
        self,
        features: Array | int,
        graph: Graph | None = None,
        calibration: Calibration | None = None,
    ) -> bytes:
        """Write the network into `graph`, by default one in float32.

        `features` is the table of the residues' features, or the width of embeddings.
        """
        graph, calibration = graph or Graph(int8=False), calibration or Calibration()
        axes = ["proteins", "length"] if self.batched else ["length"]
        if isinstance(features, int):
            x = graph.input(np.float32, [*axes, features], "inputs")
        else:
            codes = graph.op("Cast", graph.input(np.uint8, axes, "inputs"), to=TensorProto.INT32)
            x = graph.op("Gather", features, codes)
        x = x if self.batched else graph.op("Unsqueeze", x, ints(0))
        logits, hidden = self.export_logits(graph, x)
        heads = {
            states: graph.op("Softmax", graph.op("Mul", head, floats(1 / calibration.temperature)))
            for states, head in logits.items()
        }
        if 3 not in heads:
            heads[3] = graph.op("MatMul", heads[8], EIGHT_TO_THREE)
        outputs = [heads[states] for states in sorted(heads)]
        outputs += self._export_further_tracks(graph, hidden, calibration)
        joined = graph.op("Concat", *outputs, axis=-1)
        joined = joined if self.batched else graph.op("Squeeze", joined, ints(0))
        graph.output(joined, [*axes, output_width(self.tracks)], "probabilities")
        return graph.serialise()

    def runner(self, graph: bytes) -> Member:
        """Runs an export of this network on one protein at a time."""
        return Member(graph, batched=self.batched, window=self.window, overlap=self.overlap)

    def _export_further_tracks(
        self, graph: Graph, hidden: str, calibration: Calibration
    ) -> list[str]:
        if not self.track_head:
            return []
        widths = ints(*(NUMBERS[name].width for name in self.further_tracks))
        joined = onnx_layers.dense(graph, self.track_head, hidden, exact=True)
        parts = graph.ops("Split", joined, widths, outputs=len(widths), axis=-1)
        outputs = []
        for name, logits in zip(self.further_tracks, parts, strict=True):
            if name in calibration.lines:
                slope, intercept = map(floats, calibration.lines[name])
                logits = graph.op("Add", graph.op("Mul", logits, slope), intercept)
            outputs.append(graph.op(OBJECTIVES[NUMBERS[name].loss].activation, logits))
        return outputs
