"""Builds the network that a recipe names."""

from collections.abc import Sequence

import numpy as np

from pssp.training.networks.base import Network
from pssp.training.networks.bilstm import BiLSTM
from pssp.training.networks.blocks import Blocks
from pssp.training.networks.decoder import EncoderDecoder
from pssp.training.networks.recurrent import Recurrent
from pssp.training.recipe import BiLSTMSettings, BlocksSettings, NetworkSettings, RecurrentSettings


def build_network(
    settings: NetworkSettings,
    features: int,
    further_tracks: Sequence[str] = (),
    *,
    embedded: bool = False,
) -> Network:
    """A network with fresh weights, for `features` inputs a residue."""
    network: Network
    match settings:
        case BlocksSettings():
            network = Blocks(settings, further_tracks, embedded=embedded)
        case BiLSTMSettings():
            network = BiLSTM(settings, further_tracks)
        case RecurrentSettings():
            network = Recurrent(settings, further_tracks)
        case _:
            network = EncoderDecoder(settings, further_tracks)
    widths = {"features": features, "mask": 1, "previous": network.states}
    network({name: np.ones((1, 2, width), np.float32) for name, width in widths.items()})
    return network
