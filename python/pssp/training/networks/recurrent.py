"""The plain RNN and the GRU of Sonsare and Gunavathi (2024): one layer, read left to right."""

from collections.abc import Sequence

from keras import layers

from pssp.graphs.builder import Graph
from pssp.training.networks import onnx_layers
from pssp.training.networks.base import Network
from pssp.training.recipe import RecurrentSettings
from pssp.training.tensors import Tensor


class Recurrent(Network):
    def __init__(self, settings: RecurrentSettings, further_tracks: Sequence[str]) -> None:
        super().__init__(further_tracks)
        self.states = settings.states
        kind = layers.GRU if settings.kind == "gru" else layers.SimpleRNN
        self.rnn = kind(settings.width, return_sequences=True, kernel_initializer="orthogonal")
        self.dropout = layers.Dropout(settings.dropout)
        self.head = layers.Dense(self.states, kernel_initializer="orthogonal", name="head")

    def logits(self, batch: dict[str, Tensor], training: bool) -> tuple[dict[int, Tensor], Tensor]:
        # Padding comes after the last residue, so it needs no mask.
        x = self.dropout(self.rnn(batch["features"]), training=training)
        return {self.states: self.head(x)}, x

    def export_logits(self, graph: Graph, x: str) -> tuple[dict[int, str], str]:
        x = onnx_layers.recurrent(graph, self.rnn, x)
        return {self.states: onnx_layers.dense(graph, self.head, x, exact=True)}, x
