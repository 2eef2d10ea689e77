"""`compare`: two or more predictors on the same chains of one reference."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from pssp.errors import InputError
from pssp.files import stem
from pssp.scoring.contrasts import Contrast, contrast_all
from pssp.scoring.inputs import Labels, as_chains, load
from pssp.scoring.matching import Matching, match
from pssp.scoring.metrics import SOV_NAMES
from pssp.scoring.paired_scores import check_scorable, score_matching, warn_of_partial_tracks
from pssp.scoring.reduction import STANDARD_REDUCTION
from pssp.scoring.result import Scores
from pssp.scoring.statistics import Interval, Values, bootstrap_ratios
from pssp.scoring.track_scores import SCORED_TRACKS, TrackValues, gather_tracks


@dataclass(frozen=True, slots=True)
class Comparison:
    """Attributes:
    scores, intervals: For each predictor in order; intervals are 95%, from resampling chains.
    pairs, pairs_q8: Each predictor against every later one, in Q3, and in Q8 where both have it.
    lengths: Of the chains that have a state.
    """

    names: list[str]
    scores: list[Scores]
    intervals: list[dict[str, Interval | None]]
    pairs: list[Contrast]
    pairs_q8: list[Contrast]
    resamples: int
    lengths: Values = field(repr=False, compare=False)

    @property
    def pairs_with_first(self) -> list[Contrast]:
        """Those of `pairs` that hold the first predictor with states."""
        return [pair for pair in self.pairs if pair.first == self.pairs[0].first]

    def to_dict(self) -> dict[str, Any]:
        """What `pssp compare --json` prints."""
        rows = zip(self.names, self.scores, self.intervals, strict=True)
        return {
            "scores": [
                {"name": name, **scores.to_dict(), "intervals": intervals}
                for name, scores, intervals in rows
            ],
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
    already_reduced: bool = False,
    sov_lambda: float = 1,
    reference_format: str | None = None,
    prediction_format: str | None = None,
    resamples: int = 2000,
    seed: int = 0,
) -> Comparison:
    """Compare predictors, given one after another, as a list, or as a mapping from their names.

    Each is a path, chains, a mapping or strings, as for `score`. With `common`, only the chains
    that all of them have are scored. A track is scored on the residues that all who have it know.
    """
    predictors = _by_name(list(predictions), names)
    if resamples < 1:
        raise InputError(f"resamples must be 1 or more, not {resamples}")
    observed = load(reference, reference_format)
    loaded = {name: load(labels, prediction_format) for name, labels in predictors.items()}
    observed = as_chains(observed, next(iter(loaded.values())))
    matchings = []
    for name, predicted in loaded.items():
        try:
            matchings.append(match(observed, as_chains(predicted, observed), common=common))
            check_scorable(matchings[-1], reduction, already_reduced)
        except InputError as error:
            raise InputError.at(name, str(error)) from None
    matchings = _on_shared_chains(matchings)
    tracks = _on_shared_residues([gather_tracks(matching) for matching in matchings])
    scores = [
        score_matching(matching, reduction, sov_lambda, track_values)
        for matching, track_values in zip(matchings, tracks, strict=True)
    ]
    if not any(result.chains for result in scores):
        raise InputError("the predictors have no labelled chain in common")
    warn_of_partial_tracks(max(scores, key=lambda result: len(result.tracks)))

    named = dict(zip(predictors, scores, strict=True))
    labelled = np.any([result.three_states.chain_residues for result in scores], axis=0)
    chains = [chain for chain, _ in matchings[0].paired]
    three = {name: result.three_states for name, result in named.items()}
    eight = {name: result.eight_states for name, result in named.items()}
    return Comparison(
        names=list(predictors),
        scores=scores,
        intervals=[_intervals(result, resamples, seed) for result in scores],
        pairs=contrast_all(three, chains, resamples, seed),
        pairs_q8=contrast_all(eight, chains, resamples, seed),
        resamples=resamples,
        lengths=np.array(list(map(len, chains)), float)[labelled],
    )


def _by_name(given: list[Any], names: Sequence[str] | None) -> dict[str, Any]:
    if len(given) == 1 and isinstance(given[0], Mapping):
        names, given = names or list(given[0]), list(given[0].values())
    elif len(given) == 1 and isinstance(given[0], list | tuple):
        given = list(given[0])
    names = list(map(str, names or _default_names(given)))
    if len(given) < 2:
        raise InputError("compare needs two or more predictors")
    if len(names) != len(given) or len(set(names)) != len(names):
        raise InputError(f"give each of the {len(given)} predictors a name of its own")
    return dict(zip(names, given, strict=True))


def _default_names(predictions: list[Any]) -> list[str]:
    names = [
        stem(os.path.abspath(labels)) if isinstance(labels, str | os.PathLike) else "predictor"
        for labels in predictions
    ]
    counts = Counter(names)
    return [
        f"{name} {number}" if counts[name] > 1 else name for number, name in enumerate(names, 1)
    ]


def _on_shared_chains(matchings: list[Matching]) -> list[Matching]:
    shared = [all(row) for row in zip(*(matching.pairs for matching in matchings), strict=True)]
    narrowed = []
    for matching in matchings:
        rows = list(zip(matching.pairs, shared, strict=True))
        problems = dict(matching.problems)
        if dropped := [pair.reference.id for pair, kept in rows if pair and not kept]:
            problems["left out for another predictor"] = dropped
        pairs = [pair if kept else None for pair, kept in rows]
        narrowed.append(replace(matching, pairs=pairs, problems=problems))
    return narrowed


def _on_shared_residues(predictors: list[dict[str, TrackValues]]) -> list[dict[str, TrackValues]]:
    """Hide from each predictor the residues that another one with the same track does not know."""
    for name in SCORED_TRACKS:
        holders = [tracks[name] for tracks in predictors if name in tracks]
        unknown = np.any([~np.isfinite(values.predicted) for values in holders], axis=0)
        for values in holders:
            values.predicted[unknown] = np.nan
    return predictors


def _intervals(scores: Scores, resamples: int, seed: int) -> dict[str, Interval | None]:
    three, eight = scores.three_states, scores.eight_states
    labelled = three.chain_residues > 0
    ones = np.ones(len(labelled))
    # Each score is a ratio of two sums over the chains.
    ratios = {"q3": (100 * three.chain_matches, three.chain_residues)}
    if eight:
        ratios["q8"] = (100 * eight.chain_matches, eight.chain_residues)
    ratios |= {name: (three.by_chain(name), ones) for name in SOV_NAMES}
    parts = np.column_stack([part[labelled] for part, _ in ratios.values()])
    wholes = np.column_stack([whole[labelled] for _, whole in ratios.values()])
    intervals = bootstrap_ratios(parts, wholes, resamples, seed)
    return {"q8": None} | dict(zip(ratios, intervals, strict=True))
