"""Finds where a chain's resolved residues lie in its deposited sequence."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pssp.formats.coordinates.chains import Polymer
from pssp.formats.coordinates.structure import Residue

_MOST_MISMATCHES = 0.1
# A mismatch costs 1. Among placements that match equally well, the author's numbers decide.
_UNEXPECTED_GAP_COST = 0.01


def place(polymer: Polymer, sequence: str) -> list[int] | None:
    """The index in `sequence` of each residue, or `None` if the two do not belong together."""
    residues = polymer.residues
    if len(residues) > len(sequence):
        return None
    stated = [(residue.position or 0) - 1 for residue in residues]
    if _fits(residues, stated, sequence):
        return stated
    aligned = _align(polymer.stretches, sequence)
    return aligned if _fits(residues, aligned, sequence) else None


def _fits(residues: Sequence[Residue], indices: list[int], sequence: str) -> bool:
    if not all(before < after for before, after in pairwise([-1, *indices, len(sequence)])):
        return False
    pairs = (
        (residue.letter, sequence[index]) for residue, index in zip(residues, indices, strict=True)
    )
    mismatches = sum(found != listed and "X" not in (found, listed) for found, listed in pairs)
    return mismatches <= _MOST_MISMATCHES * len(residues)


def _align(stretches: list[list[Residue]], sequence: str) -> list[int]:
    """Place the stretches whole and in order, at the least cost."""
    letters = np.frombuffer(sequence.encode(), np.uint8)
    # Each stretch is shifted by all the unresolved residues before it, so shifts never fall.
    shifts = np.arange(len(letters) - sum(map(len, stretches)) + 1)
    expected_gaps = [stretches[0][0].whole_number - 1] + [
        after[0].whole_number - before[-1].whole_number - 1 for before, after in pairwise(stretches)
    ]
    costs = [np.where(shifts == 0, 0, np.inf)]  # the least for each shift, after each stretch
    start = 0
    for stretch, gap in zip(stretches, expected_gaps, strict=True):
        after_any_gap = np.minimum.accumulate(costs[-1]) + _UNEXPECTED_GAP_COST
        reached = np.minimum(after_any_gap, _after_gap(costs[-1], gap))
        found = np.frombuffer("".join(residue.letter for residue in stretch).encode(), np.uint8)
        windows = sliding_window_view(letters[start:], len(stretch))[: len(shifts)]
        costs.append(reached + (windows != found).sum(1))
        start += len(stretch)

    shift, chosen = int(costs[-1].argmin()), []
    for before, gap in zip(costs[-2::-1], expected_gaps[::-1], strict=True):
        chosen.append(shift)
        unexpected = shift - shifts[: shift + 1] != gap
        shift = int((before[: shift + 1] + unexpected * _UNEXPECTED_GAP_COST).argmin())
    residue_shifts = np.repeat(chosen[::-1], list(map(len, stretches)))
    return list((np.arange(start) + residue_shifts).tolist())


def _after_gap(costs: NDArray[np.float64], gap: int) -> NDArray[np.float64]:
    """The costs, moved to the shifts that a gap of this many residues leads to."""
    moved = np.full(len(costs), np.inf)
    if 0 <= gap < len(costs):
        moved[gap:] = costs[: len(costs) - gap]
    return moved
