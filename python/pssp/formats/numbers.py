"""Builds per-residue text as arrays of bytes: formatting each number would outlast predicting it."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from pssp.records import Probabilities

Cells = NDArray[np.uint8]
"""A row of bytes a residue. Zero bytes are left out of the text."""


@cache
def _thousandths(prefix: str) -> NDArray[np.bytes_]:
    return np.array([f"{prefix}{value / 1000:.3f}" for value in range(1001)], "S")


@cache
def _positions(count: int, width: int) -> NDArray[np.bytes_]:
    return np.array([f"{position:{width}}" for position in range(1, count + 1)], "S")


def probabilities(values: Probabilities, prefix: str) -> Cells:
    """Each value to three places, after `prefix`."""
    codes = (values * 1000 + 0.5).astype(np.intp, order="C")
    return _thousandths(prefix).take(codes, mode="clip").view(np.uint8)


def positions(length: int, width: int = 1) -> Cells:
    """1, 2, 3 and so on, right-aligned to at least `width`."""
    return _positions(1 << max(9, length.bit_length()), width)[:length, None].view(np.uint8)


def letters(text: str) -> Cells:
    return np.frombuffer(text.encode(), np.uint8)[:, None]


def join_rows(length: int, *parts: Cells | bytes) -> bytes:
    """The parts side by side; bytes are the same in every row."""
    cells = [np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part for part in parts]
    rows = np.empty((length, sum(each.shape[-1] for each in cells)), np.uint8)
    column = 0
    for each in cells:
        rows[:, column : column + each.shape[-1]] = each
        column += each.shape[-1]
    return rows.tobytes().replace(b"\0", b"")
