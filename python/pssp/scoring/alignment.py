"""Finds a structure's residues in the whole sequence that was predicted."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import RESIDUES, encode_residues

_RESIDUES_PER_UNMARKED_GAP = 20
_MOST_CELLS = 50_000_000
_UNKNOWN = RESIDUES.index("X")
# Costs: closing a known gap is a small surprise, and opening an unknown one a large one.
_CLOSED, _OPENED, _IMPOSSIBLE = 1, 1 << 10, 1 << 29


def place(part: str, breaks: Sequence[int], whole: str) -> NDArray[np.intp] | None:
    """Return the position in `whole` of each residue of `part`, or `None` if they do not match.

    `part` may lack residues at its ends, at its `breaks`, and at one other place in twenty. No
    residue may differ, but X matches any. Of equally good placements the first is taken.
    """
    spare = len(whole) - len(part)
    if spare < 0:
        return None
    if (exact := _place_pieces(part, breaks, whole)) is not None:
        return exact
    if len(part) * (spare + 1) > _MOST_CELLS:
        return None
    own, others = encode_residues(part), encode_residues(whole)
    if not spare:
        same = (own == others) | (own == _UNKNOWN) | (others == _UNKNOWN)
        return np.arange(len(part)) if same.all() else None
    # Row i, column k: residue i lies at position i + k.
    facing = np.lib.stride_tricks.sliding_window_view(others, spare + 1)
    fits = (facing == own[:, None]) | (facing == _UNKNOWN) | (own == _UNKNOWN)[:, None]
    costs = np.where(fits, np.int32(0), np.int32(_IMPOSSIBLE))
    steps = dict.fromkeys(breaks, (_CLOSED, 0))
    for i in range(1, len(part)):
        stay, jump = steps.get(i, (0, _OPENED))
        best = costs[i - 1] + stay
        np.minimum(best[1:], np.minimum.accumulate(costs[i - 1, :-1]) + jump, out=best[1:])
        np.minimum(best + costs[i], _IMPOSSIBLE, out=costs[i])
    offsets = [int(costs[-1].argmin())]
    if costs[-1, offsets[0]] // _OPENED > len(part) // _RESIDUES_PER_UNMARKED_GAP:
        return None
    for i in range(len(part) - 1, 0, -1):
        k = offsets[-1]
        stayed = costs[i - 1, k] + steps.get(i, (0, _OPENED))[0] == costs[i, k]
        offsets.append(k if stayed else int(costs[i - 1, :k].argmin()))
    return np.arange(len(part)) + offsets[::-1]


def _place_pieces(part: str, breaks: Sequence[int], whole: str) -> NDArray[np.intp] | None:
    """The common case: each stretch between breaks occurs as it is, after a gap."""
    positions, at = np.arange(len(part)), 0
    for start, end in pairwise([0, *breaks, len(part)]):
        at = whole.find(part[start:end], at)
        if at < 0:
            return None
        positions[start:end] += at - start
        at += end - start + 1
    return positions
