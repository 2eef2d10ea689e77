"""What a network should give for a chain, and how much each residue counts."""

from collections.abc import Sequence

import numpy as np

from pssp.alphabets import EIGHT_TO_THREE, reduce_states
from pssp.records import Chain
from pssp.tracks import NUMBERS, Distribution, Floats, TrackValue
from pssp.training.plan import Pool


def observed_values(chain: Chain, name: str) -> TrackValue | None:
    """The labels that the track `name` learns from. Three states follow from eight."""
    if name == "p3" and chain.ss8:
        return reduce_states(chain.ss8)
    return chain.tracks.get(NUMBERS[name].observed)


def targets_of(chain: Chain, pool: Pool, tracks: Sequence[str]) -> Floats:
    """A row for each residue: the tracks' targets side by side, and then a weight for each track."""
    taught = pool.teacher.outputs_for(chain.sequence) if pool.teacher else {}
    if "p8" in taught:
        taught["p3"] = taught["p8"] @ EIGHT_TO_THREE
    by_track = [_target(chain, pool, name, taught.get(name)) for name in tracks]
    targets, weights = zip(*by_track, strict=True)
    return np.concatenate(targets + weights, -1, dtype=np.float32)


def _target(chain: Chain, pool: Pool, name: str, taught: Floats | None) -> tuple[Floats, Floats]:
    track, source = NUMBERS[name], pool.source
    weighted = np.zeros((len(chain), track.width), np.float32)
    weights = np.zeros((len(chain), 1), np.float32)
    if chain.id in pool.withheld.get(track.observed, ()):
        return weighted, weights
    only_taught = taught is not None and source.teacher_share == 1
    if only_taught or (observed := observed_values(chain, name)) is None:
        return (weighted, weights) if taught is None else (taught, weights + 1)
    labels = track.to_outputs(observed)
    known = ~np.isnan(labels[:, :1])
    weighted += np.where(known, labels, 0)
    weights += known
    if isinstance(track, Distribution) and "C" in track.states:
        coil_weights = ~known * np.float32(source.unlabelled_as_coil)
        weighted += coil_weights * track.to_outputs("C")
        weights += coil_weights
    if taught is not None:
        share = source.teacher_share
        weighted = (1 - share) * weighted + share * taught
        weights = (1 - share) * weights + share
    return np.asarray(weighted / np.maximum(weights, 1e-12), np.float32), weights
