import numpy as np
from numpy.typing import NDArray

_IMPOSSIBLE = -(1 << 62)


def best_segments(
    scores: NDArray[np.int32], shortest_runs: list[int], bounds: NDArray[np.int64]
) -> NDArray[np.uint8]:
    """Searches all stretches side by side: one step of each loop is one position in all of them."""
    # Any run of n or more is a row of blocks of n to 2n - 1, so these are the only steps needed.
    blocks = [
        (state, length)
        for state, shortest in enumerate(shortest_runs)
        for length in range(shortest, 2 * shortest)
    ]
    block_states, block_lengths = np.array(blocks).T
    edges = np.union1d(bounds, _free_cuts(scores, shortest_runs))
    starts, ends = edges[:-1], edges[1:]

    # Entry i of these three is for a string that ends before row i.
    totals = np.vstack([np.zeros_like(scores[:1]), scores]).cumsum(0, np.int64)
    best = np.zeros(len(totals), np.int64)
    last_block = np.zeros(len(totals), np.intp)
    end, length, limit = starts + 1, 1, ends
    while len(end):
        start = np.maximum(end[:, None] - block_lengths, 0)
        before = np.where(block_lengths == length, 0, best[start])
        score = before + totals[end[:, None], block_states] - totals[start, block_states]
        score[:, block_lengths > length] = _IMPOSSIBLE
        best[end], last_block[end] = score.max(1), score.argmax(1)
        unfinished = end < limit
        end, length, limit = end[unfinished] + 1, length + 1, limit[unfinished]

    ends_a_block = np.zeros(len(totals), bool)
    end, limit = ends, starts
    while len(end):
        ends_a_block[end] = True
        end = end - block_lengths[last_block[end]]
        end, limit = end[end > limit], limit[end > limit]
    chosen = last_block[ends_a_block]
    return np.repeat(block_states[chosen], block_lengths[chosen]).astype(np.uint8)


def _free_cuts(scores: NDArray[np.int32], shortest_runs: list[int]) -> NDArray[np.intp]:
    """Rows at which the best string is sure to have a run that may be of any length.

    They are out of reach of every row that favours another state. Cutting there changes nothing,
    and leaves short stretches, which take few steps.
    """
    limited = np.array(shortest_runs) > 1
    favours_limited = scores[:, limited].max(1, initial=np.iinfo(np.int32).min) == scores.max(1)
    reach = max(shortest_runs) - 1
    nearby = np.convolve(favours_limited, np.ones(2 * reach + 1))[reach : reach + len(scores)]
    return np.flatnonzero(nearby == 0)
