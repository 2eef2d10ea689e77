"""Builds the per-residue text of many predictions at once, as arrays of bytes.

Formatting each number by itself would outlast predicting it, and so would a NumPy call a peptide.
"""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import STATES3
from pssp.records import Prediction
from pssp.tracks import Floats, Numbers

Cells = NDArray[np.uint8]
"""A row of bytes a residue. Zero bytes are padding, and are left out of the text."""

_END_OF_PROTEIN = b"\x01"


class Batch:
    """One model's predictions, with their residues laid end to end.

    Attributes:
        lengths: Of each protein.
        ends: The index that follows each protein's last residue.
        starts: The index of each protein's first residue.
    """

    def __init__(self, predictions: Sequence[Prediction]) -> None:
        self.predictions = predictions
        self.lengths = np.array([len(prediction.sequence) for prediction in predictions])
        self.ends = self.lengths.cumsum()
        self.starts = self.ends - self.lengths

    def has(self, name: str) -> bool:
        return name in self.predictions[0].tracks

    @cached_property
    def positions(self) -> NDArray[np.intp]:
        """Of each residue in its protein, counted from 1."""
        positions: NDArray[np.intp] = np.arange(1, self.ends[-1] + 1)
        return positions - self.starts.repeat(self.lengths)

    def sequence(self) -> Cells:
        return letter_cells("".join([prediction.sequence for prediction in self.predictions]))

    def letters(self, name: str) -> Cells:
        tracks = [str(prediction.tracks[name]) for prediction in self.predictions]
        return letter_cells("".join(tracks))

    def values(self, name: str) -> Floats:
        tracks = [prediction.tracks[name] for prediction in self.predictions]
        return np.concatenate(tracks, dtype=np.float32)

    def given_states(self) -> NDArray[np.bool_]:
        """True in the column of `p3` that each residue's `ss3` names, which need not be the highest."""
        given: NDArray[np.bool_] = self.letters("ss3") == letter_cells(STATES3).T
        return given

    def rows(self, *parts: Cells | bytes) -> list[bytes]:
        """Each protein's text: the parts side by side, residue after residue.

        A part that is bytes is the same for every residue.
        """
        cells = [
            np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part for part in parts
        ]
        table = np.zeros((self.ends[-1], sum(part.shape[-1] for part in cells) + 1), np.uint8)
        column = 0
        for part in cells:
            table[:, column : column + part.shape[-1]] = part
            column += part.shape[-1]
        table[self.ends - 1, -1] = ord(_END_OF_PROTEIN)
        return table.tobytes().translate(None, b"\0").split(_END_OF_PROTEIN)[:-1]


def letter_cells(letters: str) -> Cells:
    return np.frombuffer(letters.encode(), np.uint8)[:, None]


def word_cells(words: Sequence[str]) -> Cells:
    """A word of ASCII for each residue."""
    return np.array(words, "S")[:, None].view(np.uint8)


def position_cells(positions: NDArray[np.intp], width: int = 1) -> Cells:
    """Whole numbers, right-aligned to at least `width`."""
    count = 1 << max(9, int(positions.max()).bit_length())
    return _whole_numbers(count, width).take(positions, axis=0)


def decimal_cells(values: Floats, track: Numbers, prefix: str = "", unknown: str = "") -> Cells:
    """Each value to the track's places, or `unknown` for NaN, after `prefix`."""
    (low, high), scale = track.limits, 10**track.decimals
    table = _decimals(round(low * scale), round(high * scale), track.decimals, prefix, unknown)
    steps = (values.clip(low, high) - low) * scale + 0.5
    codes = np.fmin(steps, len(table) - 1).astype(np.intp, order="C")  # fmin passes over NaN
    return table.take(codes).reshape(len(values), -1).view(np.uint8)


@cache
def _whole_numbers(count: int, width: int) -> Cells:
    return word_cells([f"{number:{width}}" for number in range(count)])


@cache
def _decimals(first: int, last: int, places: int, prefix: str, unknown: str) -> NDArray[np.bytes_]:
    """The text of each value that can be written, in order, and then `unknown`."""
    texts = [f"{prefix}{step / 10**places:.{places}f}" for step in range(first, last + 1)]
    return np.array([*texts, prefix + unknown], "S")
