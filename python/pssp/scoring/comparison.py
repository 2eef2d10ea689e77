"""`compare`: two or more predictors on the same chains of one reference."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from pssp.errors import InputError
from pssp.files import stem
from pssp.scoring.matching import match
from pssp.scoring.metrics import SOV_NAMES, Metrics
from pssp.scoring.scores import STANDARD_REDUCTION, Labels, Scores, as_chains, load, score_pairs
from pssp.scoring.statistics import (
    Interval,
    LengthFit,
    Values,
    bootstrap_ratios,
    fit_length,
    holm,
    wilcoxon_p,
)


@dataclass(frozen=True, slots=True)
class Contrast:
    """The first predictor against the second, in Q3 or Q8.

    Attributes:
        gain: The first's score over residues, less the second's; with its 95% interval.
        wins, ties, losses: Chains.
        wilcoxon_p: Two-sided, over the chains' scores.
        holm_p: The same, corrected for all the pairs of predictors.
        length: The absolute difference between the chains' scores, against their length.
        differences: For each chain, the first's score less the second's.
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
    differences: Values = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "differences"}


@dataclass(frozen=True, slots=True)
class Comparison:
    """Attributes:
    scores, intervals: For each predictor in order; intervals are 95%, from resampling chains.
    pairs, pairs_q8: Each predictor against every later one, in Q3, and in Q8 where both have it.
    lengths: Of the chains that have a label.
    """

    names: list[str]
    scores: list[Scores]
    intervals: list[dict[str, Interval | None]]
    pairs: list[Contrast]
    pairs_q8: list[Contrast]
    resamples: int
    lengths: Values = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `pssp compare --json` prints."""
        rows = zip(self.names, self.scores, self.intervals, strict=True)
        return {
            "scores": [{"name": a, **scores.to_dict(), "intervals": b} for a, scores, b in rows],
            "pairs": [pair.to_dict() for pair in self.pairs],
            "pairs_q8": [pair.to_dict() for pair in self.pairs_q8],
            "resamples": self.resamples,
        }


def compare(
    reference: Labels,
    *predictions: Labels | Sequence[Labels] | Mapping[str, Labels],
    names: Sequence[str] | None = None,
    common: bool = False,
    reduction: str = STANDARD_REDUCTION,
    sov_lambda: float = 1,
    reference_format: str | None = None,
    prediction_format: str | None = None,
    resamples: int = 2000,
    seed: int = 0,
) -> Comparison:
    """Compare predictors, given one after another, as a list, or as a mapping from their names.

    Each is what `score` takes. With `common`, only the chains that all of them have are scored.
    """
    given: list[Any] = list(predictions)
    if len(given) == 1 and isinstance(given[0], Mapping):
        names, given = names or list(given[0]), list(given[0].values())
    elif len(given) == 1 and isinstance(given[0], list | tuple):
        given = list(given[0])
    names = list(names or _default_names(given))
    if len(given) < 2 or len(set(names)) != len(given) or len(names) != len(given) or resamples < 1:
        raise InputError(
            "compare needs two or more predictors, a name of its own for each, and resamples"
        )
    observed = load(reference, reference_format)
    loaded = [load(each, prediction_format) for each in given]
    observed = as_chains(observed, loaded[0])
    matchings = []
    for name, predicted in zip(names, loaded, strict=True):
        try:
            matchings.append(match(observed, as_chains(predicted, observed), common=common))
        except InputError as error:
            raise InputError.at(name, str(error)) from None
    shared = [all(row) for row in zip(*(each.pairs for each in matchings), strict=True)]
    scores = []
    for each in matchings:
        rows = [(pair, kept) for pair, kept in zip(each.pairs, shared, strict=True) if pair]
        dropped = [pair.reference.id for pair, kept in rows if not kept]
        left_out = each.problems | ({"left out for another predictor": dropped} if dropped else {})
        pairs = [pair for pair, kept in rows if kept]
        scores.append(score_pairs(pairs, reduction, sov_lambda, left_out, len(each.unused)))
    if not scores[0].chains:
        raise InputError("the predictors have no labelled chain in common")
    labelled = scores[0].three_states.chain_residues > 0
    lengths = np.array([len(each) for each in observed], float)[shared][labelled]
    contrasts = [
        _contrasts(dict(zip(names, metrics, strict=True)), lengths, resamples, seed)
        for metrics in zip(
            *((each.three_states, each.eight_states) for each in scores), strict=True
        )
    ]
    intervals = [_intervals(each, resamples, seed) for each in scores]
    return Comparison(names, scores, intervals, contrasts[0], contrasts[1], resamples, lengths)


def _default_names(predictions: list[Any]) -> list[str]:
    names = [
        stem(os.path.abspath(each)) if isinstance(each, str | os.PathLike) else "predictor"
        for each in predictions
    ]
    counts = Counter(names)
    return [f"{a} {n}" if counts[a] > 1 else a for n, a in enumerate(names, 1)]


def _intervals(scores: Scores, resamples: int, seed: int) -> dict[str, Interval | None]:
    three, eight = scores.three_states, scores.eight_states
    ones = np.ones(len(three.chain_residues))
    ratios = {"q3": (100 * three.chain_matches, three.chain_residues)}
    ratios |= {"q8": (100 * eight.chain_matches, eight.chain_residues)} if eight else {}
    ratios |= {name: (three.chain_scores[:, 1 + i], ones) for i, name in enumerate(SOV_NAMES)}
    parts, wholes = (
        np.column_stack(a)[three.chain_residues > 0] for a in zip(*ratios.values(), strict=True)
    )
    return {"q8": None} | dict(
        zip(ratios, bootstrap_ratios(parts, wholes, resamples, seed), strict=True)
    )


def _contrasts(
    metrics: dict[str, Metrics | None], lengths: Values, resamples: int, seed: int
) -> list[Contrast]:
    found = []
    for (first, a), (second, b) in combinations([(n, m) for n, m in metrics.items() if m], 2):
        labelled = a.chain_residues > 0
        leads, residues = (
            100 * (a.chain_matches - b.chain_matches)[labelled],
            a.chain_residues[labelled],
        )
        differences = leads / residues
        p = wilcoxon_p(differences)
        found.append(
            Contrast(
                first,
                second,
                gain=float(leads.sum() / residues.sum()),
                gain_interval=bootstrap_ratios(leads[:, None], residues[:, None], resamples, seed)[
                    0
                ],
                wins=int((leads > 0).sum()),
                ties=int((leads == 0).sum()),
                losses=int((leads < 0).sum()),
                wilcoxon_p=p,
                holm_p=p,
                length=fit_length(lengths, np.abs(differences)),
                differences=differences,
            )
        )
    corrected = holm([each.wilcoxon_p for each in found]) if found else []
    return [replace(each, holm_p=p) for each, p in zip(found, corrected, strict=True)]
