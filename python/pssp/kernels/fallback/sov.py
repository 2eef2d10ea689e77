import numpy as np
from numpy.typing import NDArray

STATE_BITS = 15
STATES = 8

_CHAINS_AT_ONCE = 4096

Sums = NDArray[np.float64]


def overlap(
    references: list[str], predictions: list[str], codes: bytes, lambda_: float
) -> tuple[Sums, Sums, Sums, int, int]:
    chains, states, scores = [np.zeros((0, 6))], np.zeros((STATES, 6)), np.zeros((STATES, 4))
    flags = [0, 0]
    for first in range(0, len(references), _CHAINS_AT_ONCE):
        part = slice(first, first + _CHAINS_AT_ONCE)
        both = [
            np.frombuffer("".join(side[part]).encode().translate(codes), np.uint8)
            for side in (references, predictions)
        ]
        flags = [old | int(np.bitwise_or.reduce(new)) for old, new in zip(flags, both, strict=True)]
        lengths = np.array([len(each) for each in references[part]])
        sums = _sums(both[0] & STATE_BITS, both[1] & STATE_BITS, lengths, lambda_)
        chains.append(sums.sum(1))
        states += sums.sum(0)
        scores += (sums[..., [0, 2, 3, 4]] / np.maximum(sums[..., [0, 0, 5, 5]], 1)).sum(0)
    return np.concatenate(chains), states, scores, flags[0], flags[1]


def _sums(
    observed: NDArray[np.integer],
    predicted: NDArray[np.integer],
    lengths: NDArray[np.int64],
    lambda_: float,
) -> Sums:
    """Shape (chains, states, 6)."""
    predicted = np.where(observed < STATES, predicted, observed)
    chain_ends = np.cumsum(lengths)
    cuts = np.zeros((2, len(observed) + 1), bool)
    cuts[:, 1:-1] = observed[1:] != observed[:-1], predicted[1:] != predicted[:-1]
    cuts[:, 0] = cuts[:, chain_ends] = True
    bounds1, bounds2, joint = (np.flatnonzero(each) for each in (*cuts, cuts.any(0)))

    def total(starts: NDArray[np.int64], values: Sums) -> Sums:
        cells = np.searchsorted(chain_ends, starts, "right") * 16 + observed[starts]
        sums = np.bincount(cells, values, 16 * len(lengths)).astype(float)
        return sums.reshape(-1, 16)[:, :STATES]

    sizes = np.diff(bounds1).astype(float)
    residues, squares = total(bounds1[:-1], sizes), total(bounds1[:-1], sizes**2)
    allowance = lambda_ * (residues > 0).sum(1) * residues.sum(1) / np.maximum(squares.sum(1), 1)

    paired = observed[joint[:-1]] == predicted[joint[:-1]]
    starts, minov = joint[:-1][paired], np.diff(joint)[paired]
    i, j = (np.searchsorted(bounds, starts, "right") - 1 for bounds in (bounds1, bounds2))
    length1, length2 = sizes[i], bounds2[j + 1] - bounds2[j]
    maxov = length1 + length2 - minov
    weight = length1 / maxov
    delta94 = np.minimum(np.minimum(maxov - minov, minov), length1 // 2)
    delta99 = np.minimum(delta94, length2 // 2)
    refined = allowance[np.searchsorted(chain_ends, starts, "right")] * weight * minov
    deltas = delta94, delta99, np.minimum(maxov - minov, refined)
    columns = [
        residues,
        total(starts, minov),
        *(total(starts, weight * (minov + d)) for d in deltas),
    ]
    return np.stack(
        [*columns, residues + total(starts, length1 * (np.diff(i, prepend=-1) == 0))], -1
    )
