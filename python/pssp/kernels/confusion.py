"""Right and wrong residues by amino acid, for strings that `overlap` has accepted."""

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import AMINO_ACIDS, code_table
from pssp.kernels import engine
from pssp.kernels.fallback.sov import STATE_BITS, STATES
from pssp.kernels.sov import state_codes

_AMINO_ACID_CODES = code_table({letter: code for code, letter in enumerate(AMINO_ACIDS)})
_SAME = bytes(range(256))
_CHAINS_AT_ONCE = 4096


def amino_acid_counts(
    sequences: list[str], references: list[str], predictions: list[str], classes: str
) -> NDArray[np.int64]:
    """Shape (20, 2): the wrong and the right residues of each amino acid."""
    codes, counts = _plain_codes(classes), np.zeros((len(AMINO_ACIDS), 2), np.int64)
    for first in range(0, len(sequences), _CHAINS_AT_ONCE):
        part = slice(first, first + _CHAINS_AT_ONCE)
        observed, predicted = (
            np.frombuffer("".join(side[part]).encode().translate(codes), np.uint8)
            for side in (references, predictions)
        )
        # 0 for wrong, 1 for right, and a higher code for a residue without a label.
        verdicts = ((observed == predicted) | (observed & STATES)).tobytes().decode()
        letters = "".join(sequences[part])
        found = engine.kernels.confusion([letters], _AMINO_ACID_CODES, [verdicts], _SAME)
        counts += found[: len(AMINO_ACIDS), :2]
    return counts


def _plain_codes(classes: str) -> bytes:
    return bytes(code & STATE_BITS for code in state_codes(classes))
