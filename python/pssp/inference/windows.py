"""Cuts a long protein into pieces, or runs a network over it in overlapping windows."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray


def equal_pieces(length: int, longest: int) -> list[slice]:
    """Cut `length` residues into the fewest pieces of at most `longest`, without overlap."""
    pieces = -(-length // longest)
    cuts = [length * piece // pieces for piece in range(pieces + 1)]
    return [slice(*ends) for ends in pairwise(cuts)]


def window_starts(length: int, window: int, overlap: float = 0.25) -> list[int]:
    """Spread the fewest windows over `length` residues that overlap by at least that share."""
    stride = window - int(window * overlap)
    gaps = max(0, -(-(length - window) // stride))
    return [0] + [(length - window) * step // gaps for step in range(1, gaps + 1)]


def in_windows(
    network: Callable[[NDArray[Any]], NDArray[np.float32]],
    inputs: NDArray[Any],
    window: int,
    overlap: float = 0.25,
) -> NDArray[np.float32]:
    """Apply `network`, which maps rows to as many rows, to at most `window` rows at a time.

    Each residue takes its row from the window in which it is farthest from a cut.
    """
    if len(inputs) <= window:
        return network(inputs)
    starts = window_starts(len(inputs), window, overlap)
    cuts = [
        0,
        *((a + window + b) // 2 for a, b in pairwise(starts)),
        len(inputs),
    ]
    return np.concatenate(
        [
            network(inputs[start : start + window])[first - start : last - start]
            for start, first, last in zip(starts, cuts, cuts[1:], strict=False)
        ]
    )
