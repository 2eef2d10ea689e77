"""Predictions made up from a seed, so that no test of a format depends on a model."""

import numpy as np
from pssp import Prediction, Protein
from pssp.records import digits
from pssp.tracks import LETTERS, NUMBERS


def made_up(id, length, *, names=tuple(NUMBERS), **protein_fields):
    random = np.random.default_rng(length)
    tracks = {}
    for name in names:
        track = NUMBERS[name]
        if track.shape:
            tracks[name] = random.dirichlet(np.ones(track.width), length).astype(np.float32)
        else:
            tracks[name] = random.uniform(*track.limits, length).astype(np.float32)
    for name, track in LETTERS.items():
        if track.source in tracks:
            tracks[name] = track.decode(tracks[track.source])
    # Decoding does not always give a residue its most probable state.
    tracks["ss3"] = "C" + tracks["ss3"][1:]
    given = list(map("HEC".index, tracks["ss3"]))
    tracks["confidence"] = digits(tracks["p3"][np.arange(length), given])
    sequence = "".join(random.choice(list("ACDEFGHIKLMNPQRSTVWY"), length))
    return Prediction.of(Protein(id, sequence, **protein_fields), tracks)
