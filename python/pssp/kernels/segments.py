"""The most probable string of states in which every run is long enough to exist."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pssp.kernels import engine

_LEAST_PROBABILITY = np.float32(1e-30)
_SCORE_UNIT = np.float32(1 << 24)


def most_probable_segments(
    probabilities: NDArray[np.float32], shortest_runs: Sequence[int], bounds: Sequence[int]
) -> NDArray[np.uint8]:
    """The state of each residue in the string with the greatest product of probabilities.

    Args:
        probabilities: Shape (residues, states): the rows of one chain after another.
        shortest_runs: For each state, the fewest residues in a run of it.
        bounds: The row at which each chain starts, and then the number of rows.

    >>> helix = np.array([0.1, 0.6, 0.1, 0.4, 0.9, 0.9], np.float32)
    >>> most_probable_segments(np.column_stack([helix, 1 - helix]), [3, 1], [0, 6]).tolist()
    [1, 1, 1, 0, 0, 0]
    """
    rows, states = probabilities.shape
    edges = np.asarray(bounds, np.int64)
    if len(shortest_runs) != states or min(shortest_runs) != 1:
        raise ValueError("every state needs a shortest run, and the least of them must be 1")
    if edges[0] != 0 or edges[-1] != rows or (edges[1:] <= edges[:-1]).any():
        raise ValueError(f"bounds must rise from 0 to {rows}")
    # Whole numbers add up exactly, so both engines settle a near tie in the same way.
    logarithms = np.log(np.maximum(probabilities, _LEAST_PROBABILITY, order="C"))
    scores = (logarithms * _SCORE_UNIT).astype(np.int32)
    return engine.kernels.best_segments(scores, list(shortest_runs), edges)
