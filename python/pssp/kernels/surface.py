"""The open surface of overlapping spheres, by Shrake and Rupley (1973), J. Mol. Biol. 79: 351."""

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError
from pssp.kernels import engine

POINTS = 64
"""Tried on each sphere, as in `rust/surface.rs`."""


def _spiral(count: int) -> NDArray[np.float32]:
    """Unit vectors spread evenly: at equal steps of height, each turned by the golden angle."""
    steps = np.arange(count)
    heights, turns = 1 - (2 * steps + 1) / count, steps * np.pi * (3 - np.sqrt(5))
    widths = np.sqrt(1 - heights**2)
    return np.stack([widths * np.cos(turns), widths * np.sin(turns), heights], 1, dtype=np.float32)


_DIRECTIONS = _spiral(POINTS)


def open_areas(centres: NDArray[np.float32], radii: NDArray[np.float32]) -> NDArray[np.float64]:
    """The area of each sphere that is inside no other, from shapes (count, 3) and (count,).

    >>> open_areas(np.zeros((2, 3)), np.array([1, 2])).round(1).tolist()
    [0.0, 50.3]
    """
    spheres = np.empty((len(radii), 4), np.float32)
    spheres[:, :3], spheres[:, 3] = centres, radii
    if not (np.isfinite(spheres).all() and (radii > 0).all()):
        raise InputError("centres must be finite, and radii above zero")
    shares = engine.kernels.open_points(spheres, _DIRECTIONS) / POINTS
    return np.asarray(shares * 4 * np.pi * radii**2)
