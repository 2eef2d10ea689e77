"""Matching residues and segment overlap, for strings of states."""

from dataclasses import dataclass
from functools import cache

from pssp.alphabets import STATE_SYNONYMS, STATES3, STATES8, UNLABELLED, code_table
from pssp.errors import InputError
from pssp.kernels import engine
from pssp.kernels.fallback.sov import STATES, Sums

_EIGHT_STATE_FLAG, _UNLABELLED_FLAG, _INVALID_FLAG = 0x10, 0x20, 0x80


@dataclass(frozen=True, slots=True)
class Overlap:
    """Six sums: residues, matches, the numerators of SOV'94, SOV'99 and SOV_refine, SOV'99's N.

    Attributes:
        chains: The sums of each chain, shape (chains, 6).
        states: The sums of each state, shape (8, 6).
        state_scores: For each state, the chains that have it and the sum of each SOV over them.
        eight_states: Whether both sides use letters beyond `HEC`.
    """

    chains: Sums
    states: Sums
    state_scores: Sums
    eight_states: bool


@cache
def state_codes(classes: str) -> bytes:
    """Codes for `classes`, which gives the state that each letter of `HGIEBTSC` counts as."""
    alphabet = STATES8 if classes == STATES8 else STATES3
    codes = {
        letter: alphabet.index(state) | _EIGHT_STATE_FLAG * (letter not in STATES3)
        for letter, state in zip(STATES8, classes, strict=True)
    }
    codes |= {synonym: codes[letter] for synonym, letter in STATE_SYNONYMS.items()}
    return code_table(codes | {UNLABELLED: STATES | _UNLABELLED_FLAG})


def overlap(references: list[str], predictions: list[str], classes: str, lambda_: float) -> Overlap:
    """Score pairs of strings. `?` in a reference is left out, and cuts the segments of both."""
    if len(references) != len(predictions):
        raise InputError(f"{len(references):,} references, but {len(predictions):,} predictions")
    if not 0 <= lambda_ < float("inf"):
        raise InputError(f"SOV_refine's lambda must be 0 or more, not {lambda_}")
    codes = state_codes(classes)
    even = list(map(len, references)) == list(map(len, predictions))
    if not (even and all(map(str.isascii, references)) and all(map(str.isascii, predictions))):
        _check_each(references, predictions, codes)
    *sums, observed, predicted = engine.kernels.overlap(references, predictions, codes, lambda_)
    if observed & _INVALID_FLAG or predicted & _UNLABELLED_FLAG:
        _check_each(references, predictions, codes)
    return Overlap(sums[0], sums[1], sums[2], bool(observed & predicted & _EIGHT_STATE_FLAG))


def _check_each(references: list[str], predictions: list[str], codes: bytes) -> None:
    for number, (reference, prediction) in enumerate(zip(references, predictions, strict=True), 1):
        place = f"chain {number}"
        if len(reference) != len(prediction):
            raise InputError.at(place, f"{len(prediction)} states for {len(reference)} residues")
        for letter in set(reference + prediction):
            if not letter.isascii() or codes[ord(letter)] & _INVALID_FLAG:
                raise InputError.at(place, f"{letter!r} is no state; use {STATES8} or {UNLABELLED}")
        if lacks_states(reference, prediction):
            raise InputError.at(place, f"the prediction has {UNLABELLED} at a labelled residue")


def lacks_states(reference: str, prediction: str) -> bool:
    """Whether the prediction has no state at some residue that has a label."""
    if UNLABELLED not in prediction:
        return False
    return any(a != b == UNLABELLED for a, b in zip(reference, prediction, strict=True))
