"""The rules for a sequence as users paste or save it."""

import re
from collections.abc import Sequence

from pssp.alphabets import SEQUENCE_LETTERS, STATES8, stray_letter
from pssp.errors import InputError

LONGEST_SEQUENCE = 100_000
TOO_LONG = f"over the limit of {LONGEST_SEQUENCE:,} residues; split it"

_POSITION_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+|(?<!\d)\d++(?![A-Za-z])")
_DNA_LENGTH, _DNA_SHARE, _DNA_BASES = 50, 0.95, 3
_SHORTEST_STATE_LINE = 4
_NARROWEST_WRAP = 50


def letters_of(line: str) -> str:
    """A line without its spaces and position numbers."""
    line = line.strip()
    return line if line.isalpha() else "".join(_POSITION_NUMBER.sub("", line).split())


def sequence_of(lines: Sequence[str], *, allow_dna: bool) -> str:
    """Join what `letters_of` gave into a sequence in upper case, or say why it is none."""
    text = "".join(lines)
    if not text.isascii():
        raise InputError(_explain(next(letter for letter in text if not letter.isascii())))
    sequence = text.upper().removesuffix("*")
    if not sequence:
        raise InputError("the sequence is empty; add it")
    if len(sequence) > LONGEST_SEQUENCE:
        raise InputError(TOO_LONG)
    if _has_state_line(lines):
        raise InputError(
            "a line of states stands under the sequence, as in a prediction; remove it"
        )
    if stray := stray_letter(sequence, SEQUENCE_LETTERS):
        raise InputError(_explain(stray))
    if sequence == "SEQUENCEUNAVAILABLE":
        raise InputError("BioMart's 'Sequence unavailable' is no sequence; remove the record")
    if not allow_dna and _is_dna(sequence):
        raise InputError(
            "this looks like DNA or RNA; translate it, or pass --allow-dna if it is a protein"
        )
    return sequence


def _explain(letter: str) -> str:
    if letter in "\ufffd\0":
        return "not UTF-8 text; save it as plain text in UTF-8"
    if letter in "-.~":
        return f"{letter!r} is an alignment gap; remove the gaps"
    return f"{letter!r} is no amino acid; remove it"


def _is_dna(sequence: str) -> bool:
    if len(sequence) < _DNA_LENGTH:
        return False
    share = 1 - len(sequence.encode().translate(None, b"ACGTUN")) / len(sequence)
    return (
        share >= _DNA_SHARE - 1e-9
        and len(set(sequence.replace("U", "T")) & set("ACGT")) >= _DNA_BASES
    )


def _has_state_line(lines: Sequence[str]) -> bool:
    if len(lines) > 2 and "." in lines[2]:  # S4PRED's rows of probabilities
        lines = lines[:2]
    half = len(lines) // 2
    if not half or len(lines[0]) != len(lines[half]) or len(lines[0]) < _SHORTEST_STATE_LINE:
        return False
    if stray_letter(lines[half].upper(), STATES8):
        return False
    above, below = "".join(lines[:half]).upper(), "".join(lines[half:]).upper()
    states = "C" in below and not stray_letter(below, STATES8)
    return states and len(above) == len(below) and bool(stray_letter(above, STATES8))


def looks_wrapped(lines: Sequence[str]) -> bool:
    """Whether lines with no header are one wrapped sequence, and not a list of peptides."""
    *full, last = (len(line.removesuffix("*")) for line in lines)
    width = full[0]
    usual = width >= _NARROWEST_WRAP or (width % 10 == 0 and last < width)
    return usual and set(full) == {width} and last <= width
