"""Pools the outputs for the rows of an alignment into those of its query, column by column."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pssp.tracks import NUMBERS, Distribution, Floats, output_columns

_QUERY_WEIGHT = 3
_SHARING_FROM = 0.3
"""Rows share their weight in proportion to their identity above this."""
_TAPER = 12
"""A network takes the end of a fragment for that of a chain, so this many residues count less."""

_SHARPENING = 0.7
"""A mean of many rows is right more often than it says, so its power rises by up to this."""
_GAINS = {("p3", "E"): 0.15}
"""A mean also calls too few strands: 18% of residues where 23% are observed."""


def pool(
    outputs: Floats,
    present: NDArray[np.bool_],
    similarity: NDArray[np.float64],
    tracks: Sequence[str],
) -> Floats:
    """The weighted mean of each column, shape (columns, width). The first row is the query.

    Args:
        outputs: Shape (rows, columns, width), with `tracks` side by side.
        present: Shape (rows, columns): whether the row has a residue there.
        similarity: Shape (rows, rows): the identity of each row to each other.
    """
    if len(outputs) == 1:
        return outputs[0]
    weights = _row_weights(similarity)[:, None] * _residue_weights(present)
    weights /= weights.sum(0)
    pooled = (weights[..., None] * outputs).sum(0)
    mixing = 1 - np.square(weights).sum(0)  # 0 for one row, and towards 1 for many
    for name, columns in output_columns(tracks).items():
        if isinstance(track := NUMBERS[name], Distribution):
            pooled[:, columns] = _calibrated(track, pooled[:, columns], mixing[:, None])
    return pooled.astype(np.float32)


def _row_weights(similarity: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = 1 / np.maximum(similarity - _SHARING_FROM, 0).sum(1)
    weights[0] *= _QUERY_WEIGHT
    return weights


def _residue_weights(present: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Rises from each end of a row, unless the query ends there too."""
    distances = []
    for direction in (1, -1):
        seen = present[:, ::direction]
        distances.append(np.where(seen[:, :1], _TAPER, seen.cumsum(1))[:, ::direction])
    return present * np.minimum(np.minimum(*distances) / _TAPER, 1)


def _calibrated(
    track: Distribution, mean: NDArray[np.float64], mixing: NDArray[np.float64]
) -> NDArray[np.float64]:
    gains = np.array([_GAINS.get((track.name, state), 0) for state in track.states])
    odds = (mean * (1 + gains * mixing)) ** (1 + _SHARPENING * mixing)
    return odds / odds.sum(1, keepdims=True)
