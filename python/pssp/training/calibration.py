"""Fits a trained ensemble's probabilities to how often it is right on the validation chains."""

from collections.abc import Sequence

import numpy as np

from pssp.alphabets import EIGHT_TO_THREE
from pssp.tracks import NUMBERS, Floats, Probability, output_columns
from pssp.training.networks.base import Calibration
from pssp.training.validation import Validation, cross_entropy

_TEMPERATURES = np.arange(70, 151) / 100
_NEWTON_STEPS = 50


def calibrate(
    validation: Validation, members: Sequence[Floats], tracks: Sequence[str]
) -> Calibration:
    """`members` has each member's outputs on the validation chains."""
    by_track = {
        name: [outputs[:, columns] for outputs in members]
        for name, columns in output_columns(tracks).items()
    }
    lines = {
        name: _platt_line(validation.labels(name)[:, 0], np.concatenate(by_track[name], 1))
        for name in tracks
        if isinstance(NUMBERS[name], Probability)
    }
    labels = validation.labels("p3")
    return Calibration(_temperature(labels, by_track["p3"], by_track.get("p8")), lines)


def _temperature(labels: Floats, p3: list[Floats], p8: list[Floats] | None) -> float:
    """The divisor of every member's logits that gives their mean the least 3-state loss."""
    known = ~np.isnan(labels[:, 0])
    if p8 and np.allclose(p8[0] @ EIGHT_TO_THREE, p3[0], atol=1e-5):
        softmaxes, to_three = np.stack(p8)[:, known], EIGHT_TO_THREE  # the network has one softmax
    else:
        softmaxes, to_three = np.stack(p3)[:, known], np.eye(3, dtype=np.float32)

    def loss(temperature: float) -> float:
        powers = softmaxes ** np.float32(1 / temperature)
        mean = (powers / powers.sum(-1, keepdims=True)).mean(0)
        return cross_entropy(labels[known], mean @ to_three)

    return float(min(_TEMPERATURES, key=loss))


def _platt_line(labels: Floats, probabilities: Floats) -> tuple[float, float]:
    """The slope and intercept of a logistic regression on the members' mean logit (Platt, 1999).

    A weak prior holds them at 1 and 0 where labels are few, or all alike.
    """
    known = ~np.isnan(labels)
    clipped = np.clip(probabilities[known].astype(float), 1e-6, 1 - 1e-6)
    logits = np.log(clipped / (1 - clipped)).mean(1)
    inputs = np.stack([logits, np.ones_like(logits)], 1)
    line = prior = np.array([1.0, 0.0])
    for _ in range(_NEWTON_STEPS):
        fitted = (1 + np.tanh(inputs @ line / 2)) / 2
        gradient = inputs.T @ (fitted - labels[known]) + (line - prior)
        curvature = (inputs.T * fitted * (1 - fitted)) @ inputs + np.eye(2)
        line = line - np.clip(np.linalg.solve(curvature, gradient), -0.2, 0.2)
    return float(line[0]), float(line[1])
