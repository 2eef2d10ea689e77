"""One predictor against another, chain by chain."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from pssp.records import Chain
from pssp.scoring.metrics import Metrics
from pssp.scoring.statistics import (
    Interval,
    LengthFit,
    Values,
    bootstrap_ratios,
    fit_length,
    holm,
    wilcoxon_p,
)

_CHAINS_LISTED = 10


@dataclass(frozen=True, slots=True)
class ChainContrast:
    """A chain's labelled residues, and its score by the first and the second predictor."""

    id: str
    residues: int
    first: float
    second: float


@dataclass(frozen=True, slots=True)
class Contrast:
    """The first predictor against the second, in Q3 or Q8.

    Attributes:
        gain: The first's score over residues, less the second's; with its 95% interval.
        wins, ties, losses: Chains.
        wilcoxon_p: Two-sided, over the chains' scores.
        holm_p: The same, corrected for all the pairs of predictors.
        length: The absolute difference between the chains' scores, against their length.
        most_different: The ten chains whose scores differ most, in that order.
        first_scores, second_scores: Of each chain that has a label.
        differences: For each of those, the first's score less the second's.
    """

    first: str
    second: str
    gain: float
    gain_interval: Interval | None
    wins: int
    ties: int
    losses: int
    wilcoxon_p: float
    holm_p: float
    length: LengthFit | None
    most_different: list[ChainContrast]
    first_scores: Values = field(repr=False, compare=False)
    second_scores: Values = field(repr=False, compare=False)
    differences: Values = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self).items()
        return {name: value for name, value in fields if not isinstance(value, np.ndarray)}


def contrast_all(
    predictors: Mapping[str, Metrics | None], chains: Sequence[Chain], resamples: int, seed: int
) -> list[Contrast]:
    """Each predictor that has scores of `chains` against every later one."""
    scored = {name: metrics for name, metrics in predictors.items() if metrics and metrics.chains}
    contrasts = [
        _contrast(first, second, scored, chains, resamples, seed)
        for first, second in combinations(scored, 2)
    ]
    corrected = holm([contrast.wilcoxon_p for contrast in contrasts]) if contrasts else []
    return [replace(contrast, holm_p=p) for contrast, p in zip(contrasts, corrected, strict=True)]


def _contrast(
    first: str,
    second: str,
    scored: Mapping[str, Metrics],
    chains: Sequence[Chain],
    resamples: int,
    seed: int,
) -> Contrast:
    labelled = np.flatnonzero(scored[first].chain_residues)
    residues = scored[first].chain_residues[labelled]
    first_scores, second_scores = (scored[name].by_chain("q")[labelled] for name in (first, second))
    leads = 100 * (scored[first].chain_matches - scored[second].chain_matches)[labelled]
    differences = leads / residues
    distances = np.abs(differences)
    lengths = np.array(list(map(len, chains)), np.float64)[labelled]
    [gain_interval] = bootstrap_ratios(leads[:, None], residues[:, None], resamples, seed)
    p = wilcoxon_p(differences)
    return Contrast(
        first,
        second,
        gain=float(leads.sum() / residues.sum()),
        gain_interval=gain_interval,
        wins=int((leads > 0).sum()),
        ties=int((leads == 0).sum()),
        losses=int((leads < 0).sum()),
        wilcoxon_p=p,
        holm_p=p,
        length=fit_length(lengths, distances),
        most_different=[
            ChainContrast(
                id=chains[labelled[row]].id,
                residues=int(residues[row]),
                first=float(first_scores[row]),
                second=float(second_scores[row]),
            )
            for row in np.argsort(-distances, kind="stable")[:_CHAINS_LISTED]
            if distances[row]
        ],
        first_scores=first_scores,
        second_scores=second_scores,
        differences=differences,
    )
