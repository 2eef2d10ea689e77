"""Scores the chains of a `Matching`: their states, and their other tracks."""

import logging
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import pairwise

from pssp.alphabets import STATES8, UNLABELLED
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
from pssp.scoring.track_scores import TrackValues, gather_tracks, letters_only_advice

log = logging.getLogger(__name__)


def check_scorable(matching: Matching, reduction: str, already_reduced: bool) -> None:
    """Raise if the two sides have no track in common, or cannot both be reduced as asked."""
    paired = matching.paired()
    with_states = [pair for _, pair in paired if _both_have_states(pair)]
    if not already_reduced:
        check_reducible([pair.reference for pair in with_states], "reference", reduction)
        check_reducible([pair.prediction for pair in with_states], "prediction", reduction)
    advice = letters_only_advice(paired)
    if not with_states and not gather_tracks(paired):
        observed = ", ".join({name: None for _, pair in paired for name in pair.reference.tracks})
        predicted = ", ".join({name: None for _, pair in paired for name in pair.prediction.tracks})
        cause = advice or f"the reference has {observed}, and the prediction {predicted}"
        raise InputError(f"there is nothing to score: {cause}")
    if advice:
        log.warning("%s", advice)


def score_matching(
    matching: Matching,
    reduction: str = STANDARD_REDUCTION,
    sov_lambda: float = 1,
    track_values: Mapping[str, TrackValues] | None = None,
) -> Scores:
    """`track_values` stands in for the values of the matching's own tracks."""
    paired = matching.paired()
    pairs = [pair for _, pair in paired]
    has_states = list(map(_both_have_states, pairs))

    def column(texts: Iterable[str | None]) -> list[str]:
        """A string for each pair, cut at its breaks; empty where there are no states to score."""
        return [
            _cut(text, pair.reference.breaks) if text and scored else ""
            for text, pair, scored in zip(texts, pairs, has_states, strict=True)
        ]

    sequences = column(
        pair.reference.sequence or pair.prediction.sequence or "X" * len(pair.reference)
        for pair in pairs
    )

    def metrics(observed: list[str], predicted: list[str], classes: str) -> Metrics:
        counts = partial(amino_acid_counts, sequences, observed, predicted, classes)
        return Metrics(overlap(observed, predicted, classes, sov_lambda), classes, counts)

    classes = reduced_classes(reduction)
    three = metrics(
        column(states_to_reduce(pair.reference, classes) for pair in pairs),
        column(states_to_reduce(pair.prediction, classes) for pair in pairs),
        classes,
    )
    eight = None
    scored_pairs = list(filter(_both_have_states, pairs))
    if scored_pairs and all(pair.reference.ss8 and pair.prediction.ss8 for pair in scored_pairs):
        eight = metrics(
            column(pair.reference.ss8 for pair in pairs),
            column(pair.prediction.ss8 for pair in pairs),
            STATES8,
        )
    if track_values is None:
        track_values = gather_tracks(paired)
    return Scores(
        three,
        eight,
        ids=[pair.reference.id for pair in pairs],
        reduction=reduction,
        sov_lambda=sov_lambda,
        left_out=matching.problems,
        unused_predictions=len(matching.unused),
        tracks={name: values.score() for name, values in track_values.items()},
    )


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
