from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Packed = NDArray[np.uint64]
"""A row of words a fingerprint."""
Sparse = tuple[NDArray[np.uint32], NDArray[np.int64]]
"""Every fingerprint's keys, numbered without gaps, and the offset at which each one starts."""


def dice_rows(prints: Packed | Sparse) -> tuple[int, Callable[[int, int], NDArray[np.float64]]]:
    """The number of fingerprints, and the distances from one to all from a given one on."""
    if isinstance(prints, tuple):
        keys, offsets = prints
        sizes = np.diff(offsets)

        def shared(row: int, first: int) -> NDArray[np.int64]:
            own = keys[offsets[row] : offsets[row + 1]]
            running = np.append(0, np.cumsum(np.isin(keys, own, kind="table")))
            return np.diff(running[offsets[first:]])
    else:
        sizes = np.bitwise_count(prints).sum(1, np.int64)

        def shared(row: int, first: int) -> NDArray[np.int64]:
            used = np.flatnonzero(prints[row])
            counts: NDArray[np.int64] = np.bitwise_count(prints[first:, used] & prints[row, used])
            return counts.sum(1, np.int64)

    def distances(row: int, first: int) -> NDArray[np.float64]:
        total = sizes[row] + sizes[first:]
        return np.asarray((total - 2 * shared(row, first)) / np.maximum(total, 1))

    return len(sizes), distances


def dice_distances(
    prints: Packed | Sparse, first_column: int, out: NDArray[np.float64], threads: int
) -> None:
    _, distances = dice_rows(prints)
    for row in range(len(out)):
        out[row] = distances(row, first_column)
