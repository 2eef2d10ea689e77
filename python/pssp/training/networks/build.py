"""Builds the network that a recipe names."""

import numpy as np

from pssp.training.networks.base import Network
from pssp.training.networks.bilstm import BiLSTM
from pssp.training.networks.blocks import Blocks
from pssp.training.networks.decoder import EncoderDecoder
from pssp.training.networks.recurrent import Recurrent
from pssp.training.recipe import BiLSTMSettings, BlocksSettings, NetworkSettings, RecurrentSettings


def build_network(settings: NetworkSettings, features: int, *, embedded: bool = False) -> Network:
    """A network with fresh weights, for `features` inputs a residue."""
    network: Network
    match settings:
        case BlocksSettings():
            network = Blocks(settings, embedded=embedded)
        case BiLSTMSettings():
            network = BiLSTM(settings)
        case RecurrentSettings():
            network = Recurrent(settings)
        case _:
            network = EncoderDecoder(settings)
    widths = {"features": features, "mask": 1, "previous": network.states}
    network({name: np.ones((1, 2, width), np.float32) for name, width in widths.items()})
    return network
