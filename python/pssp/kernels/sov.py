"""Matching residues and segment overlap (SOV), for strings of states.

A segment is a run of one state. SOV rewards each pair of an observed and a predicted segment that
have the same state and share a residue, and forgives small differences at their ends.

References:
    SOV'94: Rost, Sander and Schneider (1994), "Redefining the goals of protein secondary structure
        prediction", J. Mol. Biol. 235, 13-26. Every pair counts here, as in Zemla et al.'s table;
        Rost et al.'s own figure counts only a segment's first.
    SOV'99: Zemla, Venclovas, Fidelis and Rost (1999), "A modified definition of Sov, a
        segment-based measure for protein secondary structure prediction assessment", Proteins 34,
        220-223.
    SOV_refine: Liu and Wang (2018), "SOV_refine: a further refined definition of segment overlap
        score and its significance for protein structure similarity", Source Code Biol. Med. 13, 1.
"""

from functools import cache
from math import inf

from pssp.alphabets import (
    STATE_SYNONYMS,
    STATES3,
    STATES8,
    UNLABELLED,
    UNRESOLVED,
    code_table,
    standard_states,
)
from pssp.errors import InputError
from pssp.kernels import engine
from pssp.kernels.fallback.sov import STATES, Result

EIGHT_STATE_FLAG, UNLABELLED_FLAG, INVALID_FLAG = 0x10, 0x20, 0x80


@cache
def state_codes(classes: str) -> bytes:
    """Codes for `classes`, which gives the state that each letter of `HGIEBTSC` counts as."""
    alphabet = STATES8 if classes == STATES8 else STATES3
    codes = {
        letter: alphabet.index(state) | EIGHT_STATE_FLAG * (letter not in STATES3)
        for letter, state in zip(STATES8, classes, strict=True)
    }
    codes[UNLABELLED] = codes[UNRESOLVED] = STATES | UNLABELLED_FLAG
    synonyms = {synonym: codes[letter] for synonym, letter in STATE_SYNONYMS.items()}
    return code_table(codes | synonyms)


def overlap(references: list[str], predictions: list[str], classes: str, lambda_: float) -> Result:
    """Score pairs of strings. `?` in a reference is left out, and cuts the segments of both."""
    if not 0 <= lambda_ < inf:
        raise bad_lambda(lambda_)
    codes = state_codes(classes)
    result = engine.kernels.overlap(references, predictions, codes, lambda_)
    # An invalid letter's code has every flag. This is the whole check where nothing is wrong.
    if result is None or result[0] & INVALID_FLAG or result[1] & UNLABELLED_FLAG:
        _check_each(references, predictions, codes)
    assert result is not None
    return result


def bad_lambda(lambda_: float) -> InputError:
    return InputError(f"SOV_refine's lambda must be 0 or more, not {lambda_}")


def _check_each(references: list[str], predictions: list[str], codes: bytes) -> None:
    if len(references) != len(predictions):
        raise InputError(f"{len(references):,} references, but {len(predictions):,} predictions")
    for number, (reference, prediction) in enumerate(zip(references, predictions, strict=True), 1):
        place = f"chain {number}"
        check_is_string(reference, place)
        check_is_string(prediction, place)
        if len(reference) != len(prediction):
            raise InputError.at(place, f"{len(prediction)} states for {len(reference)} residues")
        for letter in set(reference + prediction):
            if not letter.isascii() or codes[ord(letter)] & INVALID_FLAG:
                raise InputError.at(place, f"{letter!r} is no state; use {STATES8} or {UNLABELLED}")
        if lacks_states(standard_states(reference), standard_states(prediction)):
            raise InputError.at(place, f"the prediction has {UNLABELLED} at a labelled residue")


def check_is_string(states: object, place: str) -> None:
    if isinstance(states, str):
        return
    if states is None or isinstance(states, float):
        raise InputError.at(place, f"its states are missing ({states}); leave it out")
    raise InputError.at(
        place,
        f"expected a string of states such as 'CHHHC', not {type(states).__name__}; "
        "arrays are scored whole, padded to the shape (proteins, length), with states= and mask=",
    )


def lacks_states(reference: str, prediction: str) -> bool:
    """Whether the prediction has no state at some residue that has a label."""
    if UNLABELLED not in prediction:
        return False
    return any(
        observed != predicted == UNLABELLED
        for observed, predicted in zip(reference, prediction, strict=True)
    )
