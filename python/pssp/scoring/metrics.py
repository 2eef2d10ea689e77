"""Every score of one alphabet, worked out from the kernels' sums when it is first asked for."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import AMINO_ACIDS, STATES3, STATES8
from pssp.kernels.confusion import amino_acid_counts, confusion
from pssp.kernels.sov import overlap

SOV_NAMES = ("sov94", "sov99", "sov_refine")

# The columns of the sums under Q and each SOV.
_DENOMINATORS = [0, 0, 5, 5]


def percent(part: float, whole: float) -> float | None:
    return float(100 * part / whole) if whole else None


class Metrics:
    """Scores in percent, MCC too; `None` where undefined.

    Attributes:
        states: `HEC` or `HGIEBTSC`, the order of every row and column.
        residues: Those that have a label.
        q: The share of them that is right.
        q_mean, sov94, sov99, sov_refine: Means over the chains that have a label.
        chain_residues, chain_matches: Shape (chains,).
        chain_scores: Q and the three SOVs of each chain, shape (chains, 4); NaN without a label.
    """

    def __init__(
        self,
        references: list[str],
        predictions: list[str],
        sequences: list[str] | None,
        classes: str,
        lambda_: float,
    ) -> None:
        self.states = STATES8 if classes == STATES8 else STATES3
        self._strings, self._sequences, self._classes = (
            (references, predictions),
            sequences,
            classes,
        )
        self._sums = overlap(references, predictions, classes, lambda_)
        self.saw_eight_states = self._sums.eight_states
        chains = self._sums.chains
        self.chain_residues, self.chain_matches = chains[:, 0], chains[:, 1]
        with np.errstate(invalid="ignore"):
            self.chain_scores = 100 * chains[:, 1:5] / chains[:, _DENOMINATORS]
        labelled = self.chain_scores[self.chain_residues > 0]
        self.chains, self.residues = len(labelled), int(self.chain_residues.sum())
        self.q = percent(self.chain_matches.sum(), self.residues)
        means: list[float | None] = labelled.mean(0).tolist() if self.chains else [None] * 4
        self.q_mean, self.sov94, self.sov99, self.sov_refine = means

    @cached_property
    def pooled(self) -> dict[str, float | None]:
        """Each SOV with its sums taken over all chains."""
        return _pooled(self._sums.states.sum(0))

    @cached_property
    def confusion(self) -> NDArray[np.int64]:
        """A row for each observed state, and a column for each predicted one."""
        return confusion(*self._strings, self._classes)[: len(self.states), : len(self.states)]

    @cached_property
    def mcc(self) -> float | None:
        """Gorodkin's multi-class form."""
        return _mcc(self.confusion)

    @cached_property
    def per_state(self) -> dict[str, dict[str, Any]]:
        """A state that no reference has gets no score."""
        found = {}
        for index, state in enumerate(self.states):
            right = int(self.confusion[index, index])
            observed, predicted = (
                int(self.confusion[index].sum()),
                int(self.confusion[:, index].sum()),
            )
            rest = self.residues - observed - predicted + right
            chains, *sums = self._sums.state_scores[index]
            found[state] = {
                "residues": observed,
                "accuracy": percent(right, observed),
                "precision": percent(right, predicted) if observed else None,
                "f1": percent(2 * right, observed + predicted) if observed else None,
                "mcc": _mcc(np.array([[right, observed - right], [predicted - right, rest]])),
                **{
                    name: percent(total, chains)
                    for name, total in zip(SOV_NAMES, sums, strict=True)
                },
                "pooled": _pooled(self._sums.states[index]),
            }
        return found

    @cached_property
    def per_amino_acid(self) -> dict[str, float | None] | None:
        """Q for each of the twenty; `None` without sequences."""
        if self._sequences is None:
            return None
        counts = amino_acid_counts(self._sequences, *self._strings, self._classes)
        return {a: percent(row[1], row.sum()) for a, row in zip(AMINO_ACIDS, counts, strict=True)}

    def to_dict(self) -> dict[str, Any]:
        names = [
            "states",
            "q",
            "q_mean",
            *SOV_NAMES,
            "pooled",
            "mcc",
            "per_state",
            "per_amino_acid",
        ]
        return {name: getattr(self, name) for name in names} | {
            "confusion": self.confusion.tolist()
        }


def _pooled(sums: NDArray[np.float64]) -> dict[str, float | None]:
    ratios = zip(SOV_NAMES, sums[2:5], sums[_DENOMINATORS[1:]], strict=True)
    return {name: percent(part, whole) for name, part, whole in ratios}


def _mcc(counts: NDArray[np.int64]) -> float | None:
    matrix = counts.astype(float)
    total, observed, predicted = matrix.sum(), matrix.sum(1), matrix.sum(0)
    spread = (total**2 - observed @ observed) * (total**2 - predicted @ predicted)
    return percent(matrix.trace() * total - observed @ predicted, math.sqrt(max(spread, 0)))
