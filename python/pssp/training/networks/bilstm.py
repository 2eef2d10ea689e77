"""The network of Trinh and Kumar (2024), section 2.5, and its baseline from SPOT-1D-Single."""

from collections.abc import Sequence
from typing import Self

from keras import layers

from pssp.graphs.builder import Graph
from pssp.training.hardware import product_dtype
from pssp.training.networks import onnx_layers
from pssp.training.networks.base import Network
from pssp.training.networks.lstm import bidirectional_lstm
from pssp.training.recipe import BiLSTMSettings
from pssp.training.tensors import Tensor


class BiLSTM(Network):
    """Two BiLSTM layers of n units, then two dense layers for each head: n wide for three states
    and 2n for eight. With `shared_head`, the baseline's form, both heads use the wider pair.
    """

    def __init__(self, settings: BiLSTMSettings, further_tracks: Sequence[str]) -> None:
        super().__init__(further_tracks)
        n = settings.width
        self.lstms = [layers.Bidirectional(layers.LSTM(n, return_sequences=True)) for _ in range(2)]
        self.dropout = layers.Dropout(settings.dropout)
        policy = "mixed_bfloat16" if product_dtype(n) == "bfloat16" else "float32"
        wide = [layers.Dense(2 * n, "relu", dtype=policy) for _ in range(2)]
        shared = settings.shared_head
        self.shared = wide if shared else []
        self.ss3 = [layers.Dense(n, "relu", dtype=policy) for _ in range(0 if shared else 2)]
        self.ss8 = [] if shared else wide
        self.head3 = layers.Dense(3, name="head3")
        self.head8 = layers.Dense(8, name="head8")

    def logits(self, batch: dict[str, Tensor], training: bool) -> tuple[dict[int, Tensor], Tensor]:
        def through(stack: list[layers.Dense], x: Tensor) -> Tensor:
            for layer in stack:
                x = layer(x)
            return x

        x, mask, packed = batch["features"], batch["mask"], "chain" in batch
        for lstm in self.lstms:
            x = self.dropout(bidirectional_lstm(lstm, x, mask, packed=packed), training=training)
        x = through(self.shared, x)
        wide = through(self.ss8, x)
        return {3: self.head3(through(self.ss3, x)), 8: self.head8(wide)}, wide

    def export_logits(self, graph: Graph, x: str) -> tuple[dict[int, str], str]:
        def through(stack: list[layers.Dense], x: str) -> str:
            for layer in stack:
                x = onnx_layers.dense(graph, layer, x)
            return x

        for lstm in self.lstms:
            x = onnx_layers.recurrent(graph, lstm, x)
        x = through(self.shared, x)
        wide = through(self.ss8, x)
        return {
            3: onnx_layers.dense(graph, self.head3, through(self.ss3, x), exact=True),
            8: onnx_layers.dense(graph, self.head8, wide, exact=True),
        }, wide

    def layers_in_graph(self) -> list[layers.Layer]:
        return self._state_layers() + ([self.track_head] if self.track_head else [])

    def layers_shared_with(self, earlier: Self) -> list[tuple[layers.Layer, layers.Layer]]:
        return list(zip(self._state_layers(), earlier._state_layers(), strict=True))

    def _state_layers(self) -> list[layers.Layer]:
        return [*self.lstms, *self.shared, *self.ss3, self.head3, *self.ss8, self.head8]
