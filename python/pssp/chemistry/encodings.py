"""The three encodings of Trinh and Kumar (2024)."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import AMINO_ACIDS
from pssp.chemistry.fingerprints import fingerprints
from pssp.errors import InputError
from pssp.kernels.fastmap import fastmap

EncodingName = Literal["one-hot", "morgan", "atom-pair"]
ENCODINGS: tuple[EncodingName, ...] = get_args(EncodingName)

# With exact pivots FastMap finds a 15th axis, with 0.15% of the variance; the paper has 14.
_ATOM_PAIR_AXES = 14


def encoding(name: EncodingName) -> NDArray[np.float64]:
    """Return a row for each of `ACDEFGHIKLMNPQRSTVWY`, of 20, 18 or 14 columns.

    `morgan` and `atom-pair` are FastMap coordinates of the fingerprints under Dice distance.

    >>> encoding("morgan").shape
    (20, 18)
    """
    match name:
        case "one-hot":
            return np.eye(len(AMINO_ACIDS))
        case "morgan":
            return fastmap(fingerprints(name))
        case "atom-pair":
            return fastmap(fingerprints(name), _ATOM_PAIR_AXES)
    raise InputError(f"there is no encoding {name!r}; choose from {', '.join(ENCODINGS)}")
