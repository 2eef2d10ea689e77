"""FastMap (Faloutsos and Lin, 1995): coordinates that keep given distances."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError
from pssp.kernels import engine
from pssp.kernels.dice import Fingerprints, prepare
from pssp.kernels.fallback.dice import Packed, Sparse
from pssp.parallel import thread_count

_EXACT_UP_TO = 256


def fastmap(
    objects: Fingerprints,
    dimensions: int = 100,
    *,
    tolerance: float = 1e-4,
    pivots: Literal["auto", "exact", "approximate"] = "auto",
    threads: int | None = None,
) -> NDArray[np.float64]:
    """Return coordinates of shape (objects, at most `dimensions`).

    `objects` are fingerprints as for `dice_distances`, whose distances are computed as needed, or
    a square floating-point matrix of distances. It stops once no pair is more than `tolerance`
    apart. Residual squared distances are clamped at zero, since Dice distance is not Euclidean.

    Exact pivots are the farthest pair, at quadratic cost; approximate ones come from hopping to
    the farthest object from the first. `auto` is exact for up to 256 objects.

    >>> fastmap(np.array([[0.0, 1, 3], [1, 0, 2], [3, 2, 0]])).tolist()
    [[0.0], [1.0], [3.0]]
    """
    if dimensions < 1 or not tolerance >= 0 or pivots not in ("auto", "exact", "approximate"):
        raise InputError(
            "dimensions must be 1 or more, tolerance 0 or more, and pivots auto, exact or approximate"
        )
    source: Packed | Sparse | NDArray[np.float64]
    if isinstance(objects, np.ndarray) and objects.dtype.kind == "f":
        source, count = _checked_distances(objects), len(objects)
    else:
        source, (count,) = prepare([objects])
    exact = pivots == "exact" or (pivots == "auto" and count <= _EXACT_UP_TO)
    axes = engine.kernels.fastmap(source, dimensions, tolerance, exact, thread_count(threads))
    return np.ascontiguousarray(axes.T)


def _checked_distances(matrix: NDArray[np.floating]) -> NDArray[np.float64]:
    square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]
    if not (
        square
        and (np.isfinite(matrix) & (matrix >= 0)).all()
        and np.allclose(matrix, matrix.T)
        and np.allclose(matrix.diagonal(), 0)
    ):
        raise InputError(
            "a distance matrix is square, symmetric, finite, not negative and zero on its "
            "diagonal; pass fingerprints as booleans or integers"
        )
    return np.ascontiguousarray(matrix, np.float64)
