"""What a network should give for a stretch of a chain, and how much each residue counts."""

from collections.abc import Sequence

import numpy as np

from pssp.alphabets import EIGHT_TO_THREE, reduce_states
from pssp.records import Chain
from pssp.tracks import NUMBERS, Distribution, Floats, TrackValue
from pssp.training.plan import Example


def observed_values(chain: Chain, name: str) -> TrackValue | None:
    """The labels that the track `name` learns from. Three states follow from eight."""
    if name == "p3" and chain.ss8:
        return reduce_states(chain.ss8)
    return chain.tracks.get(NUMBERS[name].observed)


def targets_of(example: Example, tracks: Sequence[str]) -> list[tuple[Floats, Floats]]:
    """For each track, targets of shape (length, width) and weights of shape (length, 1)."""
    teacher = example.pool.teacher
    taught = teacher.outputs_for(example.chain.sequence) if teacher else {}
    if "p8" in taught:
        taught["p3"] = taught["p8"] @ EIGHT_TO_THREE
    return [_target(example, name, taught.get(name)) for name in tracks]


def _target(example: Example, name: str, taught: Floats | None) -> tuple[Floats, Floats]:
    track, source = NUMBERS[name], example.pool.source
    weighted = np.zeros((len(example), track.width), np.float32)
    weights = np.zeros((len(example), 1), np.float32)
    if example.chain.id in example.pool.withheld.get(track.observed, ()):
        return weighted, weights
    observed = observed_values(example.chain, name)
    if observed is not None:
        labels = track.to_outputs(observed[example.part])
        known = ~np.isnan(labels[:, :1])
        weighted += np.where(known, labels, 0)
        weights += known
        if isinstance(track, Distribution) and "C" in track.states:
            coil_weights = ~known * np.float32(source.unlabelled_as_coil)
            weighted += coil_weights * track.to_outputs("C")
            weights += coil_weights
    if taught is not None:
        share = 1 if observed is None else source.teacher_share
        weighted = (1 - share) * weighted + share * taught[example.part]
        weights = (1 - share) * weights + share
    return np.asarray(weighted / np.maximum(weights, 1e-12), np.float32), weights
