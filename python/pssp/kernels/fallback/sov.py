"""The twin of `rust/sov.rs`, which cites the papers and explains each field."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

STATE_BITS = 15
STATES = 8
"""A code's low bits are a state below this, or this for no label."""

SUMS = np.dtype(
    [
        (name, float)
        for name in ("residues", "matches", "sov94", "sov99", "sov_refine", "normaliser")
    ]
)
SCORE_TOTALS = np.dtype([(name, float) for name in ("chains", "q", "sov94", "sov99", "sov_refine")])
STATE_TOTALS = np.dtype(
    [("sums", SUMS), ("scores", SCORE_TOTALS), ("predicted_as", np.int64, STATES)]
)
FRACTIONS = {
    "q": ("matches", "residues"),
    "sov94": ("sov94", "residues"),
    "sov99": ("sov99", "normaliser"),
    "sov_refine": ("sov_refine", "normaliser"),
}
"""Each score's numerator and denominator, among the fields of `SUMS`."""

_CODES = STATE_BITS + 1
_CHAINS_AT_ONCE = 4096

Codes = NDArray[np.uint8]
Integers = NDArray[np.int64]
Result = tuple[int, int, tuple[float, ...], tuple[float, ...], bytes, bytes]
"""The flags of each side; residues and matches; the `SCORE_TOTALS` of all chains; the `SUMS` of
each chain; and the `STATE_TOTALS` of each state."""


def overlap(
    references: list[str], predictions: list[str], codes: bytes, lambda_: float
) -> Result | None:
    try:
        texts = ["".join(side).encode("ascii") for side in (references, predictions)]
    except (TypeError, UnicodeError):
        return None
    lengths = list(map(len, references))
    if lengths != list(map(len, predictions)):
        return None
    observed, predicted = (np.frombuffer(text.translate(codes), np.uint8) for text in texts)
    return score_chains(observed, predicted, np.array(lengths, np.int64), lambda_)


def score_chains(observed: Codes, predicted: Codes, lengths: Integers, lambda_: float) -> Result:
    """Score chains of these `lengths`, whose codes lie end to end."""
    chains, states = np.zeros(len(lengths), SUMS), np.zeros(STATES, STATE_TOTALS)
    starts = np.concatenate([[0], np.cumsum(lengths)])
    for first in range(0, len(lengths), _CHAINS_AT_ONCE):
        last = min(first + _CHAINS_AT_ONCE, len(lengths))
        rows = slice(starts[first], starts[last])
        sides = (np.asarray(side[rows] & STATE_BITS, np.uint8) for side in (observed, predicted))
        sums, confusion = _sums_and_confusion(*sides, lengths=lengths[first:last], lambda_=lambda_)
        for name, values in sums.items():
            chains[name][first:last] = values.sum(1)
            states["sums"][name] += values.sum(0)
        for name, total in _score_totals(sums).items():
            states["scores"][name] += total
        states["predicted_as"] += confusion
    return (
        int(np.bitwise_or.reduce(observed)),
        int(np.bitwise_or.reduce(predicted)),
        (float(chains["residues"].sum()), float(chains["matches"].sum())),
        tuple(map(float, _score_totals(chains).values())),
        chains.tobytes(),
        states.tobytes(),
    )


def _score_totals(sums: Any) -> dict[str, Any]:
    """The fields of `SCORE_TOTALS`, summed over the first axis, which is the chains."""
    totals = {"chains": (sums["residues"] > 0).sum(0)}
    for name, (numerator, denominator) in FRACTIONS.items():
        totals[name] = (sums[numerator] / np.maximum(sums[denominator], 1)).sum(0)
    return totals


def _sums_and_confusion(
    observed: Codes, predicted: Codes, *, lengths: Integers, lambda_: float
) -> tuple[dict[str, NDArray[np.float64]], Integers]:
    """The fields of `SUMS`, each of shape (chains, states); and the confusion matrix."""
    predicted = np.where(observed < STATES, predicted, observed)
    chain_ends = np.cumsum(lengths)
    observed_cuts, predicted_cuts = _cuts(observed, chain_ends), _cuts(predicted, chain_ends)
    observed_bounds, predicted_bounds = (
        np.flatnonzero(observed_cuts),
        np.flatnonzero(predicted_cuts),
    )

    def cells(starts: Integers) -> Integers:
        """The chain and observed state at each position, as one number."""
        return np.searchsorted(chain_ends, starts, "right") * _CODES + observed[starts]

    def total(cells: Integers, values: NDArray[Any]) -> NDArray[np.float64]:
        sums = np.bincount(cells, values, len(lengths) * _CODES).astype(float)
        return sums.reshape(-1, _CODES)[:, :STATES]

    segment_cells, segment_lengths = cells(observed_bounds[:-1]), np.diff(observed_bounds)
    residues = total(segment_cells, segment_lengths)
    squares = total(segment_cells, segment_lengths**2)
    states_present = (residues > 0).sum(1)
    allowance = lambda_ * states_present * residues.sum(1) / np.maximum(squares.sum(1), 1)

    # Between two cuts of either side lies all that one segment shares with another.
    shared_bounds = np.flatnonzero(observed_cuts | predicted_cuts)
    starts, minov = shared_bounds[:-1], np.diff(shared_bounds)
    confusion = np.bincount(observed[starts] * _CODES + predicted[starts], minov, _CODES**2)
    same_state = observed[starts] == predicted[starts]
    starts, minov = starts[same_state], minov[same_state]

    segment1 = np.searchsorted(observed_bounds, starts, "right") - 1
    segment2 = np.searchsorted(predicted_bounds, starts, "right") - 1
    length1, length2 = segment_lengths[segment1], np.diff(predicted_bounds)[segment2]
    pair_cells = segment_cells[segment1]
    maxov = length1 + length2 - minov
    weight = length1 / maxov
    delta94 = np.minimum(np.minimum(maxov - minov, minov), length1 // 2)
    delta99 = np.minimum(delta94, length2 // 2)
    delta_refine = np.minimum(maxov - minov, allowance[pair_cells // _CODES] * weight * minov)
    is_further_partner = np.diff(segment1, prepend=-1) == 0
    sums = {
        "residues": residues,
        "matches": total(pair_cells, minov),
        "sov94": total(pair_cells, weight * (minov + delta94)),
        "sov99": total(pair_cells, weight * (minov + delta99)),
        "sov_refine": total(pair_cells, weight * (minov + delta_refine)),
        "normaliser": residues + total(pair_cells, length1 * is_further_partner),
    }
    return sums, confusion.reshape(_CODES, _CODES)[:STATES, :STATES].astype(np.int64)


def _cuts(states: Codes, chain_ends: Integers) -> NDArray[np.bool_]:
    """True where a segment starts, and at the very end."""
    cuts = np.ones(len(states) + 1, bool)
    cuts[1:-1] = states[1:] != states[:-1]
    cuts[chain_ends] = True
    return cuts
