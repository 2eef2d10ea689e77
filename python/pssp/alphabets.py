"""The letters of sequences and of secondary structure, and the order of every array's columns."""

from collections.abc import Iterable
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
RESIDUES = AMINO_ACIDS + "X"
"""What a network can be shown; a residue's code is its index here."""

READ_AS = {"B": "D", "Z": "E", "J": "L", "U": "C", "O": "K", "*": "X"}
"""Ambiguous and rare letters, and the residue that a network sees in their place."""

SEQUENCE_LETTERS = RESIDUES + "".join(READ_AS)

STATES3 = "HEC"
STATES8 = "HGIEBTSC"
STATES8_AS_3 = "HHHEECCC"
UNLABELLED = "?"
STATE_SYNONYMS = dict.fromkeys("LP-~", "C")
"""Other tools' letters for loop, and DSSP 4's polyproline helix."""
UNRESOLVED = "X"
"""What published test sets have in place of `UNLABELLED`."""

STATE_COLOURS = dict(zip(STATES8, ["#c8402e"] * 3 + ["#1f6fb4"] * 2 + ["#7a7a7a"] * 3, strict=True))

EIGHT_TO_THREE = np.array(
    [[reduced == state for state in STATES3] for reduced in STATES8_AS_3], np.float32
)
"""Shape (8, 3): multiplying by it sums 8-state probabilities into three states."""

NO_CODE = 255


def code_table(codes: dict[str, int]) -> bytes:
    """A table for `bytes.translate` from letters, in either case, to codes; else `NO_CODE`."""
    return bytes(
        codes.get(letter, NO_CODE) for letter in bytes(range(256)).upper().decode("latin-1")
    )


RESIDUE_CODES = code_table(
    {letter: RESIDUES.index(READ_AS.get(letter, letter)) for letter in SEQUENCE_LETTERS}
)

_REDUCTION = str.maketrans(STATES8, STATES8_AS_3)
_SYNONYMS = bytes(
    ord((STATE_SYNONYMS | {UNRESOLVED: UNLABELLED}).get(chr(byte), chr(byte)))
    for byte in bytes(range(256)).upper()
)


def encode_residues(sequence: str) -> NDArray[np.uint8]:
    """Return the index in `RESIDUES` of each letter, shape (length,)."""
    return np.frombuffer(sequence.encode().translate(RESIDUE_CODES), np.uint8)


def spell(codes: NDArray[Any], alphabet: str) -> str:
    """The letters of `alphabet` at `codes`."""
    return codes.astype(np.uint8).tobytes().translate(_letter_table(alphabet)).decode()


@cache
def _letter_table(alphabet: str) -> bytes:
    return alphabet.encode().ljust(256)


def stray_letter(text: str, alphabet: str) -> str:
    """The first character of `text` that is not in `alphabet`, or an empty string."""
    return text.encode(errors="backslashreplace").translate(None, alphabet.encode()).decode()[:1]


def standard_states(states: str) -> str:
    """Write another tool's states in our letters."""
    return states.encode(errors="backslashreplace").translate(_SYNONYMS).decode()


def states_track(strings: Iterable[str]) -> Literal["ss3", "ss8"]:
    """The track of states that come with no name: eight if any string has a letter beyond `HEC`.

    >>> states_track(["CHHC", "C?EC"]), states_track(["CHHC", "CTTC"])
    ('ss3', 'ss8')
    """
    letters = "".join(strings)
    return "ss8" if any(state in letters for state in STATES8 if state not in STATES3) else "ss3"


def reduce_states(ss8: str) -> str:
    """Reduce eight states to three: HGI to H, EB to E, TSC to C.

    >>> reduce_states("GHIBETSC?")
    'HHHEECCC?'
    """
    return ss8.translate(_REDUCTION)
