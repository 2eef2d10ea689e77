"""Scores exported graphs on the validation chains, the way that they will predict."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import UNLABELLED, encode_residues
from pssp.errors import InputError
from pssp.inference.decoding import decode_tracks
from pssp.parallel import thread_map
from pssp.records import Chain
from pssp.scoring.track_metrics import pooled_score
from pssp.tracks import LETTERS, NUMBERS, Floats, TrackValue, output_columns
from pssp.training.cache import ResidueCache
from pssp.training.sources import unbroken_pieces
from pssp.training.targets import observed_values


@dataclass(frozen=True, slots=True)
class Accuracy:
    """Q3 and Q8 in percent, the three states' mean cross-entropy, and other tracks' scores."""

    q3: float
    q8: float | None
    loss: float
    tracks: Mapping[str, float]

    def for_card(self) -> dict[str, float | None]:
        return {"q3": self.q3, "q8": self.q8, "loss": self.loss, **self.tracks}

    def __str__(self) -> str:
        states = [f"Q3 {self.q3:.2f}"] + ([] if self.q8 is None else [f"Q8 {self.q8:.2f}"])
        return ", ".join(states + [f"{name} {value:.4g}" for name, value in self.tracks.items()])


class Validation:
    """Its arrays have a row for each residue of all the chains, one chain after another."""

    def __init__(
        self, chains: Sequence[Chain], embeddings: ResidueCache | None, threads: int
    ) -> None:
        self._chains = [piece for chain in chains for piece in unbroken_pieces(chain)]
        if np.isnan(self.labels("p3")).all():
            raise InputError("no validation chain has states; give another file with --validation")
        if embeddings:
            embeddings.fill((chain.sequence for chain in self._chains), threads)
        self._inputs = embeddings.__getitem__ if embeddings else encode_residues
        self._threads = threads

    def outputs(self, network: Callable[[NDArray[Any]], Floats]) -> Floats:
        def run(chain: Chain) -> Floats:
            return network(self._inputs(chain.sequence))

        return np.concatenate(list(thread_map(run, self._chains, self._threads)))

    def labels(self, name: str) -> Floats:
        """What a perfect network gives for the track `name`; NaN where there is no label."""
        return NUMBERS[name].to_outputs(self._observed(name))

    def accuracy(
        self, outputs: Floats, tracks: Sequence[str], *, segments: bool = True
    ) -> Accuracy:
        """Without `segments`, each residue takes its most probable state, however short its run."""
        decoded = decode_tracks(outputs, tracks, [0, *accumulate(map(len, self._chains))])
        if not segments:
            decoded["ss3"] = LETTERS["ss3"].decode(np.asarray(decoded["p3"]))

        def percent_right(name: str) -> float:
            track = NUMBERS[name]
            given = track.to_outputs(decoded[track.observed])
            return round(100 * float(np.nanmean((given * self.labels(name)).sum(1))), 3)

        scores = {}
        for name in tracks:
            if (track := NUMBERS[name]).metric:
                score = pooled_score(track, self._observed(name), np.asarray(decoded[name]))
                if score is not None:
                    scores[track.score_name] = round(score, 4)
        p3 = outputs[:, output_columns(tracks)["p3"]]
        return Accuracy(
            q3=percent_right("p3"),
            q8=percent_right("p8") if "p8" in tracks else None,
            loss=cross_entropy(self.labels("p3"), p3),
            tracks=scores,
        )

    def _observed(self, name: str) -> TrackValue:
        values = [(observed_values(chain, name), len(chain)) for chain in self._chains]
        if NUMBERS[name].labels:
            return "".join(str(letters or UNLABELLED * length) for letters, length in values)
        return np.concatenate(
            [np.full(length, np.nan, "f4") if rows is None else rows for rows, length in values]
        )


def cross_entropy(labels: Floats, probabilities: Floats) -> float:
    """The mean over the residues whose labels are not NaN."""
    return -float(np.nanmean(np.log((labels * probabilities).sum(1) + 1e-12)))
