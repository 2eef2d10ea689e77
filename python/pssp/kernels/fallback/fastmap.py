from functools import cache

import numpy as np
from numpy.typing import NDArray

from pssp.kernels.fallback.dice import Packed, Sparse, dice_rows

_HOPS = 4


def fastmap(
    objects: Packed | Sparse | NDArray[np.float64],
    dimensions: int,
    tolerance: float,
    exact: bool,
    threads: int,
) -> NDArray[np.float64]:
    if isinstance(objects, np.ndarray) and objects.dtype == np.float64:
        count, distances = len(objects), lambda row, _: objects[row]
    else:
        count, distances = dice_rows(objects)  # type: ignore[arg-type]
    if exact:
        distances = cache(distances)
    axes: list[NDArray[np.float64]] = []

    def residual(row: int) -> NDArray[np.float64]:
        squares: NDArray[np.float64] = np.square(distances(row, 0))
        for axis in axes:
            squares -= np.square(axis - axis[row])
        return np.maximum(squares, 0)

    while len(axes) < dimensions and count:
        a = int(np.argmax([residual(row).max() for row in range(count)])) if exact else 0
        for _ in range(0 if exact else _HOPS):
            a = int(residual(a).argmax())
        from_a = residual(a)
        b = int(from_a.argmax())
        span = np.sqrt(from_a[b])
        if span <= tolerance:
            break
        axes.append((from_a + from_a[b] - residual(b)) / (2 * span))
    return np.array(axes).reshape(len(axes), count)
