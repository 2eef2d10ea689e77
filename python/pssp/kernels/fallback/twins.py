"""The same names as `pssp._native`."""

from pssp.kernels.fallback.confusion import confusion
from pssp.kernels.fallback.dice import dice_distances
from pssp.kernels.fallback.dssp import parse_dssp
from pssp.kernels.fallback.fastmap import fastmap
from pssp.kernels.fallback.padding import pad
from pssp.kernels.fallback.placement import place
from pssp.kernels.fallback.segments import best_segments
from pssp.kernels.fallback.sov import overlap
from pssp.kernels.fallback.sov_arrays import overlap_arrays
from pssp.kernels.fallback.surface import open_points

__all__ = [
    "best_segments",
    "confusion",
    "dice_distances",
    "fastmap",
    "open_points",
    "overlap",
    "overlap_arrays",
    "pad",
    "parse_dssp",
    "place",
]
