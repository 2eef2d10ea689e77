"""Turns sequences and labels of uneven length into rectangular arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import (
    NO_CODE,
    RESIDUE_CODES,
    STATES3,
    STATES8,
    UNLABELLED,
    code_table,
    reduce_states,
)
from pssp.errors import InputError
from pssp.kernels import engine

_LABEL_CODES = {
    8: code_table({state: STATES8.index(state) for state in STATES8} | {UNLABELLED: 8}),
    3: code_table(
        {state: STATES3.index(reduce_states(state)) for state in STATES8} | {UNLABELLED: 3}
    ),
}


@dataclass(frozen=True, slots=True)
class Padded:
    """Arrays of shape (sequences, length), padded on the right.

    Attributes:
        residues: Indices into `ACDEFGHIKLMNPQRSTVWYX`; 0 in the padding.
        mask: True at real residues.
        labels: Indices into `HGIEBTSC` or `HEC`; the number of states where there is no label.
        labelled: True where there is a label.
    """

    residues: NDArray[np.uint8]
    mask: NDArray[np.bool_]
    labels: NDArray[np.uint8] | None = None
    labelled: NDArray[np.bool_] | None = None


def pad(
    sequences: Iterable[str],
    labels: Iterable[str] | None = None,
    *,
    length: int | None = None,
    states: Literal[3, 8] = 8,
) -> Padded:
    """Pad to `length`, or to the longest sequence. Nothing is ever cut off.

    >>> batch = pad(["ACD", "Y"], ["HE?", "C"])
    >>> batch.residues.tolist(), batch.labels.tolist()
    ([[0, 1, 2], [19, 0, 0]], [[0, 3, 8], [7, 8, 8]])
    """
    if isinstance(sequences, str) or isinstance(labels, str) or states not in _LABEL_CODES:
        raise InputError("pass lists of sequences and of labels, and 3 or 8 states")
    sequences = list(sequences)
    lengths = list(map(len, sequences))
    longest = max(lengths, default=0)
    width = longest if length is None else length
    if width < longest:
        raise InputError(f"length is {width}, but the longest sequence has {longest} residues")
    residues = _encode(sequences, RESIDUE_CODES, width, 0, "amino acid")
    mask = np.arange(width, dtype=np.int32) < np.array(lengths, np.int32)[:, None]
    if labels is None:
        return Padded(residues, mask)
    labels = list(labels)
    if list(map(len, labels)) != lengths:
        raise InputError("each sequence needs one string of labels of its own length")
    codes = _encode(labels, _LABEL_CODES[states], width, states, "state")
    return Padded(residues, mask, codes, codes < states)


def _encode(rows: list[str], codes: bytes, width: int, fill: int, kind: str) -> NDArray[np.uint8]:
    if all(map(str.isascii, rows)):
        array = engine.kernels.pad(rows, codes, width, fill)
        if array.max(initial=0) != NO_CODE:
            return array
    raise next(
        InputError(f"row {index}: {letter!r} is no {kind}")
        for index, row in enumerate(rows)
        for letter in row
        if not letter.isascii() or codes[ord(letter)] == NO_CODE
    )
