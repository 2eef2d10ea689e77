"""The `.npy` in which Zhou and Troyanskaya (2014) distribute CullPDB and CB513."""

import io
from collections.abc import Iterator

import numpy as np

from pssp.alphabets import spell
from pssp.formats.document import Document
from pssp.records import Chain

_LENGTH, _FEATURES = 700, 57
# One-hot columns; each group ends with one more, for padding.
_RESIDUES, _STATES = "ACEDGFIHKMLNQPSRTWVYX", "CBEGIHST"
_FIRST_STATE = len(_RESIDUES) + 1


def recognise(document: Document) -> bool:
    return document.data.startswith(b"\x93NUMPY")


def read(document: Document) -> Iterator[Chain]:
    try:
        array = np.load(io.BytesIO(document.data))
    except (EOFError, ValueError) as error:
        raise document.error(f"not a whole NumPy array ({error})") from error
    if array.shape[1:] not in ((_LENGTH * _FEATURES,), (_LENGTH, _FEATURES)):
        raise document.error(f"expected {_LENGTH} x {_FEATURES} values a chain, not {array.shape}")
    for index, rows in enumerate(array.reshape(-1, _LENGTH, _FEATURES)):
        real = rows[rows[:, : len(_RESIDUES)].any(1)]
        labels = real[:, _FIRST_STATE : _FIRST_STATE + len(_STATES)]
        codes = np.where(labels.any(1), labels.argmax(1), len(_STATES))
        yield document.chain(
            None,
            id=f"{document.stem}_{index}",
            sequence=spell(real[:, : len(_RESIDUES)].argmax(1), _RESIDUES),
            ss8=spell(codes, _STATES + "?") or None,
        )
