"""Pools the outputs for the rows of an alignment into those of its query, column by column."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import EIGHT_TO_THREE, STATES3
from pssp.tracks import Floats, output_columns

_QUERY_WEIGHT = 3
_SHARING_FROM = 0.3
"""Rows share their weight in proportion to their identity above this."""
_TAPER = 12
"""A network takes the end of a fragment for that of a chain, so this many residues count less."""

_SHARPENING = 0.7
"""A mean of many rows is right more often than it says, so its power rises by up to this."""
_GAINS = np.array([0.15 if state == "E" else 0 for state in STATES3])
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
    columns = output_columns(tracks)
    if "p3" in columns:
        factors = _calibration(pooled[:, columns["p3"]], mixing[:, None])
        # Eight states follow the three into which they fall, so that the two keep agreeing.
        for name, state_factors in {"p3": factors, "p8": factors @ EIGHT_TO_THREE.T}.items():
            if name in columns:
                odds = pooled[:, columns[name]] * state_factors
                pooled[:, columns[name]] = odds / odds.sum(1, keepdims=True)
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
    return np.where(present, np.minimum(np.minimum(*distances) / _TAPER, 1), 0)


def _calibration(p3: NDArray[np.float64], mixing: NDArray[np.float64]) -> NDArray[np.float64]:
    """The factor by which each of the three states' mean probabilities changes."""
    gains = 1 + _GAINS * mixing
    return gains * (gains * p3) ** (_SHARPENING * mixing)
