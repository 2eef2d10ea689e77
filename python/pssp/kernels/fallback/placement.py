import numpy as np
from numpy.typing import NDArray

# Closing a known gap is a small surprise, and opening an unknown one a large one.
_CLOSED, _OPENED, _IMPOSSIBLE = 1, 1 << 20, 1 << 60


def place(part: bytes, follows_break: bytes, whole: bytes, unknown: int) -> NDArray[np.intp] | None:
    if unknown not in whole and not _occurs_in_order(part.replace(bytes([unknown]), b""), whole):
        return None
    residues = np.frombuffer(part, np.uint8)[:, None]
    # A row for each residue of the part, and a column for each offset at which it may lie.
    facing = np.lib.stride_tricks.sliding_window_view(
        np.frombuffer(whole, np.uint8), len(whole) - len(part) + 1
    )
    fits = (facing == residues) | (facing == unknown) | (residues == unknown)
    costs = np.where(fits, 0, _IMPOSSIBLE)
    step_costs = [(_CLOSED, 0) if broken else (0, _OPENED) for broken in follows_break]
    for residue in range(1, len(part)):
        stay, jump = step_costs[residue]
        before = costs[residue - 1]
        best = before + stay
        np.minimum(best[1:], np.minimum.accumulate(before[:-1]) + jump, out=best[1:])
        np.minimum(best + costs[residue], _IMPOSSIBLE, out=costs[residue])
    if costs[-1].min() == _IMPOSSIBLE:
        return None
    offsets = [int(costs[-1].argmin())]
    for residue in range(len(part) - 1, 0, -1):
        offset, (stay, _) = offsets[-1], step_costs[residue]
        stayed = costs[residue - 1, offset] + stay == costs[residue, offset]
        offsets.append(offset if stayed else int(costs[residue - 1, :offset].argmin()))
    return np.array(offsets[::-1], np.intp)


def _occurs_in_order(part: bytes, whole: bytes) -> bool:
    """A quick test that every placement passes."""
    rest = iter(whole)
    return all(code in rest for code in part)
