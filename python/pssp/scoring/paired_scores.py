"""Scores the chains of a `Matching`: their states, and their other tracks."""

import logging
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import STATES8, STATES8_AS_3, UNLABELLED
from pssp.errors import InputError
from pssp.kernels.confusion import amino_acid_counts
from pssp.kernels.sov import overlap
from pssp.scoring.matching import Matching
from pssp.scoring.metrics import Metrics
from pssp.scoring.pairs import Pair, states_of
from pssp.scoring.reduction import (
    STANDARD_REDUCTION,
    check_reducible,
    reduced_classes,
    states_to_reduce,
)
from pssp.scoring.result import Scores
from pssp.scoring.track_scores import TrackValues, gather_tracks, letters_only_advice, shared_tracks

log = logging.getLogger(__name__)


def check_scorable(matching: Matching, reduction: str, already_reduced: bool) -> None:
    """Raise if the two sides have no track in common, or cannot both be reduced as asked."""
    with_states = (pair for pair in matching.pairs if pair and _both_have_states(pair))
    advice = letters_only_advice(matching)
    if not shared_tracks(matching) and not any(with_states):
        observed, predicted = (
            ", ".join(sorted(names))
            for names in (matching.observed_tracks, matching.predicted_tracks)
        )
        cause = advice or f"the reference has {observed}, and the prediction {predicted}"
        raise InputError(f"there is nothing to score: {cause}")
    if reduced_classes(reduction) != STATES8_AS_3 and not already_reduced:
        pairs = [pair for _, pair in matching.paired if _both_have_states(pair)]
        check_reducible([pair.reference for pair in pairs], "reference", reduction)
        check_reducible([pair.prediction for pair in pairs], "prediction", reduction)
    if advice:
        log.warning("%s", advice)


def score_matching(
    matching: Matching,
    reduction: str = STANDARD_REDUCTION,
    sov_lambda: float = 1,
    track_values: Mapping[str, TrackValues] | None = None,
) -> Scores:
    """`track_values` stands in for the values of the matching's own tracks."""
    pairs = [pair for pair in matching.pairs if pair]
    references, predictions = (
        [pair.reference for pair in pairs],
        [pair.prediction for pair in pairs],
    )
    classes = reduced_classes(reduction)
    observed, predicted = (states_to_reduce(side, classes) for side in (references, predictions))
    three = _metrics(pairs, observed, predicted, classes, sov_lambda)
    eight = None
    if "ss8" in matching.observed_tracks & matching.predicted_tracks:
        observed, predicted = (
            [chain.ss8 or "" for chain in side] for side in (references, predictions)
        )
        eight = _metrics(pairs, observed, predicted, STATES8, sov_lambda)
        if eight.chains < three.chains:
            log.warning(
                "Eight states are not scored: only some of the chains have them on both sides"
            )
            eight = None
    if track_values is None:
        track_values = gather_tracks(matching)
    return Scores(
        three,
        eight,
        ids=[reference.id for reference in references],
        reduction=reduction,
        sov_lambda=sov_lambda,
        left_out=matching.problems,
        unused_predictions=len(matching.unused),
        tracks={name: values.score() for name, values in track_values.items()},
    )


def _metrics(
    pairs: list[Pair], observed: list[str], predicted: list[str], classes: str, sov_lambda: float
) -> Metrics:
    """Cuts the strings at their chains' breaks. A pair of which one is empty is not scored."""
    for number, pair in enumerate(pairs):
        if not (observed[number] and predicted[number]):
            observed[number] = predicted[number] = ""
        elif breaks := pair.reference.breaks:
            observed[number] = _cut(observed[number], breaks)
            predicted[number] = _cut(predicted[number], breaks)
    counts = partial(_count_amino_acids, pairs, observed, predicted, classes)
    return Metrics(overlap(observed, predicted, classes, sov_lambda), classes, counts)


def _count_amino_acids(
    pairs: list[Pair], observed: list[str], predicted: list[str], classes: str
) -> NDArray[np.int64]:
    sequences = []
    for pair, states in zip(pairs, observed, strict=True):
        sequence = pair.reference.sequence or pair.prediction.sequence
        known = sequence and states
        sequences.append(_cut(sequence, pair.reference.breaks) if known else "X" * len(states))
    return amino_acid_counts(sequences, observed, predicted, classes)


def warn_of_partial_tracks(scores: Scores) -> None:
    for name, track in scores.tracks.items():
        if track.residues < track.labelled_residues:
            counts = f"{track.residues:,} of the {track.labelled_residues:,}"
            log.warning(
                "%s counts %s residues with a label; the rest lack a prediction", name, counts
            )


def _both_have_states(pair: Pair) -> bool:
    return bool(states_of(pair.reference) and states_of(pair.prediction))


def _cut(text: str, breaks: tuple[int, ...]) -> str:
    if not breaks:
        return text
    return UNLABELLED.join(text[start:end] for start, end in pairwise([0, *breaks, len(text)]))
