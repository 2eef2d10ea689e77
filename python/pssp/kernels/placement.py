"""Finds a structure's residues in the whole sequence that was predicted."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import RESIDUE_CODES, RESIDUES
from pssp.kernels import engine

UNKNOWN_RESIDUE = RESIDUES.index("X")

_RESIDUES_PER_UNMARKED_GAP = 20
_MOST_CELLS = 50_000_000

Positions = NDArray[np.intp]


def place(part: str, breaks: Sequence[int], whole: str) -> Positions | None:
    """Return the position in `whole` of each residue of `part`, or `None` if they do not match.

    `part` may lack residues at its ends, at its `breaks`, and at one other place in twenty. No
    residue may differ, but X matches any. Of equally good placements the first is taken.
    """
    spare = len(whole) - len(part)
    if spare < 0:
        return None
    if (exact := place_exactly(part, breaks, whole)) is not None:
        return exact
    if len(part) * (spare + 1) > _MOST_CELLS:
        return None
    follows_break = bytearray(len(part))
    for position in breaks:
        follows_break[position] = True
    part_codes, whole_codes = (text.encode().translate(RESIDUE_CODES) for text in (part, whole))
    offsets = engine.kernels.place(part_codes, bytes(follows_break), whole_codes, UNKNOWN_RESIDUE)
    if offsets is None:
        return None
    unmarked_gaps = np.count_nonzero(np.diff(offsets)[~np.frombuffer(follows_break, bool)[1:]])
    if unmarked_gaps > len(part) // _RESIDUES_PER_UNMARKED_GAP:
        return None
    return np.arange(len(part)) + offsets


def place_exactly(part: str, breaks: Sequence[int], whole: str) -> Positions | None:
    """The common case: each stretch between breaks occurs as it is, after a gap."""
    stretches, search_from = [], 0
    for start, end in pairwise([0, *breaks, len(part)]):
        found = whole.find(part[start:end], search_from)
        if found < 0:
            return None
        stretches.append(np.arange(found, found + end - start))
        search_from = found + end - start + 1
    return np.concatenate(stretches)
