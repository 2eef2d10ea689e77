"""Relative accessibility: a residue's accessible area over the most that its kind can have."""

import numpy as np
from numpy.typing import ArrayLike

from pssp.tracks import Floats

MAXIMUM_AREAS = {
    "A": 129, "C": 167, "D": 193, "E": 223, "F": 240, "G": 104, "H": 224, "I": 197, "K": 236,
    "L": 201, "M": 224, "N": 195, "P": 159, "Q": 225, "R": 274, "S": 155, "T": 172, "V": 174,
    "W": 285, "Y": 263,
}  # fmt: skip
"""Square ångströms: the theoretical maxima of Tien et al. (2013), PLoS ONE 8: e80635."""

_MAXIMUM_BY_BYTE = np.array([MAXIMUM_AREAS.get(chr(byte), np.nan) for byte in range(256)], "f4")


def maximum_areas(sequence: str) -> Floats:
    """The most that each residue can expose; NaN for a letter that is none of the twenty."""
    return _MAXIMUM_BY_BYTE.take(np.frombuffer(sequence.encode("ascii", "replace"), np.uint8))


def relative_accessibility(sequence: str, areas: ArrayLike) -> Floats:
    """The track `rsa` from areas in square ångströms: at most 1, and NaN where unknown.

    >>> relative_accessibility("GGX", [26, 130, 50]).tolist()
    [0.25, 1.0, nan]
    """
    return np.minimum(np.asarray(areas, np.float32) / maximum_areas(sequence), np.float32(1))
