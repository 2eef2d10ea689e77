"""Every score of one alphabet, worked out from the kernels' sums when it is first asked for."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import AMINO_ACIDS, STATES3, STATES8
from pssp.kernels.fallback.sov import FRACTIONS, STATE_TOTALS, SUMS, Result

SOV_NAMES = ("sov94", "sov99", "sov_refine")


def percent(part: float, whole: float) -> float | None:
    return float(100 * part / whole) if whole else None


class Metrics:
    """Scores in percent, MCC too; `None` where undefined.

    Attributes:
        states: `HEC` or `HGIEBTSC`, the order of every row and column.
        chains, residues: Those that have a label.
        q: The share of the residues that is right.
        q_mean, sov94, sov99, sov_refine: Means over the chains.
    """

    q: float | None = None
    q_mean: float | None = None
    sov94: float | None = None
    sov99: float | None = None
    sov_refine: float | None = None

    def __init__(
        self,
        result: Result,
        classes: str,
        count_amino_acids: Callable[[], NDArray[np.int64]] | None = None,
    ) -> None:
        # No array is made here, since that would take longer than scoring a chain does.
        _, _, (residues, matches), score_totals, self._chain_bytes, self._state_bytes = result
        chains, q, sov94, sov99, sov_refine = score_totals
        self.states = STATES8 if classes == STATES8 else STATES3
        self.chains, self.residues = int(chains), int(residues)
        self._count_amino_acids = count_amino_acids
        if chains:
            self.q = 100 * matches / residues
            self.q_mean = 100 * q / chains
            self.sov94 = 100 * sov94 / chains
            self.sov99 = 100 * sov99 / chains
            self.sov_refine = 100 * sov_refine / chains

    @property
    def _chain_sums(self) -> NDArray[np.void]:
        return np.frombuffer(self._chain_bytes, SUMS)

    @property
    def _state_totals(self) -> NDArray[np.void]:
        return np.frombuffer(self._state_bytes, STATE_TOTALS)[: len(self.states)]

    @property
    def chain_residues(self) -> NDArray[np.float64]:
        """The labelled residues of each chain."""
        return self._chain_sums["residues"]

    @property
    def chain_matches(self) -> NDArray[np.float64]:
        """The right residues of each chain."""
        return self._chain_sums["matches"]

    def by_chain(self, name: str) -> NDArray[np.float64]:
        """`q` or one of `SOV_NAMES`, for each chain; NaN for a chain without a label."""
        numerator, denominator = FRACTIONS[name]
        with np.errstate(invalid="ignore"):
            return 100 * self._chain_sums[numerator] / self._chain_sums[denominator]

    @cached_property
    def chain_scores(self) -> NDArray[np.float64]:
        """Q and the three SOVs of each chain, shape (chains, 4)."""
        return np.column_stack([self.by_chain(name) for name in ("q", *SOV_NAMES)])

    @cached_property
    def pooled(self) -> dict[str, float | None]:
        """Each SOV with its sums taken over all chains."""
        return _pooled(self._state_totals["sums"])

    @cached_property
    def confusion(self) -> NDArray[np.int64]:
        """A row for each observed state, and a column for each predicted one."""
        return self._state_totals["predicted_as"][:, : len(self.states)].copy()

    @cached_property
    def mcc(self) -> float | None:
        """Matthews' correlation coefficient, in Gorodkin's (2004) form for several classes."""
        return _mcc(self.confusion)

    @cached_property
    def per_state(self) -> dict[str, dict[str, Any]]:
        """Each state against the rest. `accuracy` and `recall` are two names of one score.

        A state that no reference has gets no score.
        """
        return {state: self._of_state(index) for index, state in enumerate(self.states)}

    def _of_state(self, index: int) -> dict[str, Any]:
        right = int(self.confusion[index, index])
        observed = int(self.confusion[index].sum())
        predicted = int(self.confusion[:, index].sum())
        missed, false_alarms = observed - right, predicted - right
        rest = self.residues - right - missed - false_alarms
        totals = self._state_totals[index]
        scores = totals["scores"]
        return {
            "residues": observed,
            "accuracy": percent(right, observed),
            "recall": percent(right, observed),
            "precision": percent(right, predicted) if observed else None,
            "f1": percent(2 * right, observed + predicted) if observed else None,
            "mcc": _mcc(np.array([[right, missed], [false_alarms, rest]])),
            **{name: percent(scores[name], scores["chains"]) for name in SOV_NAMES},
            "pooled": _pooled(totals["sums"]),
        }

    @cached_property
    def per_amino_acid(self) -> dict[str, float | None] | None:
        """Q for each of the twenty; `None` without sequences."""
        if self._count_amino_acids is None:
            return None
        return {
            letter: percent(right, wrong + right)
            for letter, (wrong, right) in zip(AMINO_ACIDS, self._count_amino_acids(), strict=True)
        }

    def to_dict(self) -> dict[str, Any]:
        names = "states", "q", "q_mean", *SOV_NAMES, "pooled", "mcc", "per_state", "per_amino_acid"
        values = {name: getattr(self, name) for name in names}
        return values | {"confusion": self.confusion.tolist()}


def _pooled(sums: NDArray[np.void]) -> dict[str, float | None]:
    return {
        name: percent(sums[numerator].sum(), sums[denominator].sum())
        for name, (numerator, denominator) in FRACTIONS.items()
        if name in SOV_NAMES
    }


def _mcc(counts: NDArray[np.int64]) -> float | None:
    matrix = counts.astype(float)
    total, observed, predicted = matrix.sum(), matrix.sum(1), matrix.sum(0)
    spread = (total**2 - observed @ observed) * (total**2 - predicted @ predicted)
    return percent(matrix.trace() * total - observed @ predicted, math.sqrt(max(spread, 0)))
