"""Scores of the tracks that are numbers: disorder, accessibility and the backbone's angles."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pssp.tracks import Floats, Metric, Numbers, TrackValue

Values = NDArray[np.float64]


def pooled_score(track: Numbers, observed: TrackValue, predicted: Floats) -> float | None:
    """The track's metric over the residues where both sides are known.

    Args:
        observed: The value of the track `track.observed`: letters or numbers, of any number of
            chains joined end to end.
        predicted: The value of `track` for the same residues.

    Returns:
        `None` where the score is undefined: the track has no metric, no residue is known, or the
        values do not vary.

    >>> from pssp.tracks import NUMBERS
    >>> pooled_score(NUMBERS["p_disorder"], "OOD?D", np.array([0.1, 0.6, 0.5, 0.0, 0.9]))
    0.75
    """
    if track.metric is None:
        return None
    observed_values = observed_numbers(track, observed).astype(np.float64)
    predicted_values = np.asarray(predicted, np.float64)
    known = np.isfinite(observed_values) & np.isfinite(predicted_values)
    if not known.any():
        return None
    return _METRICS[track.metric](observed_values[known], predicted_values[known])


def observed_numbers(track: Numbers, observed: TrackValue) -> Floats:
    """Observed letters as the numbers that a perfect prediction has; numbers stay as they are."""
    if isinstance(observed, str):
        return track.from_outputs(track.to_outputs(observed))
    return np.asarray(observed)


def _area_under_roc_curve(observed: Values, predicted: Values) -> float | None:
    """The chance that a positive residue outscores a negative one; a tie counts as half."""
    positives, negatives = np.sort(predicted[observed == 1]), np.sort(predicted[observed == 0])
    if not len(positives) or not len(negatives):
        return None
    beaten = np.searchsorted(negatives, positives, side="left").sum()
    beaten_or_tied = np.searchsorted(negatives, positives, side="right").sum()
    return float((beaten + beaten_or_tied) / 2 / (len(positives) * len(negatives)))


def _pearson_correlation(observed: Values, predicted: Values) -> float | None:
    if not np.ptp(observed) or not np.ptp(predicted):
        return None
    return float(np.corrcoef(observed, predicted)[0, 1])


def _mean_angle_error(observed: Values, predicted: Values) -> float:
    """In degrees, the short way round."""
    error = np.abs(observed - predicted) % 360
    return float(np.minimum(error, 360 - error).mean())


_METRICS: dict[Metric, Callable[[Values, Values], float | None]] = {
    "auc": _area_under_roc_curve,
    "r": _pearson_correlation,
    "mae": _mean_angle_error,
}
