"""Gathers the tracks of numbers from paired chains, and scores those that both sides have."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.records import Chain
from pssp.scoring.matching import Matching
from pssp.scoring.pairs import Pair
from pssp.scoring.track_metrics import observed_numbers, pooled_score
from pssp.tracks import LETTERS, NUMBERS, Floats, Numbers

SCORED_TRACKS = {track.score_name: track for track in NUMBERS.values() if track.metric}
"""By the name of the score, such as `disorder_auc`."""


@dataclass(frozen=True, slots=True)
class TrackValues:
    """One track of whole reference chains, end to end; NaN where a side does not know it.

    Attributes:
        starts: Where each chain starts.
    """

    track: Numbers
    observed: Floats
    predicted: Floats
    starts: NDArray[np.intp]

    def score(self) -> "TrackScore":
        labelled = np.isfinite(self.observed)
        counted = np.add.reduceat(labelled & np.isfinite(self.predicted), self.starts, dtype=int)
        return TrackScore(
            value=pooled_score(self.track, self.observed, self.predicted),
            chains=int(np.count_nonzero(counted)),
            residues=int(counted.sum()),
            labelled_residues=int(labelled.sum()),
            values=self,
        )


@dataclass(frozen=True, slots=True)
class TrackScore:
    """Attributes:
    value: The track's metric, pooled over residues; `None` where that is undefined.
    chains, residues: Those that counted, which are those that both sides know.
    labelled_residues: Those that the reference knows.
    """

    value: float | None
    chains: int
    residues: int
    labelled_residues: int
    values: TrackValues = field(repr=False, compare=False)

    def by_chain(self) -> list[float | None]:
        values = self.values
        sides = [np.split(side, values.starts[1:]) for side in (values.observed, values.predicted)]
        return [pooled_score(values.track, *chain) for chain in zip(*sides, strict=True)]

    def to_dict(self) -> dict[str, Any]:
        names = "chains", "residues", "labelled_residues"
        return {name: getattr(self, name) for name in names}


def shared_tracks(matching: Matching) -> dict[str, Numbers]:
    """The scored tracks that both sides have, by the names of their scores."""
    return {
        name: track
        for name, track in SCORED_TRACKS.items()
        if track.observed in matching.observed_tracks and track.name in matching.predicted_tracks
    }


def gather_tracks(matching: Matching) -> dict[str, TrackValues]:
    return {
        name: _gather(track, matching.paired) for name, track in shared_tracks(matching).items()
    }


def _gather(track: Numbers, paired: Sequence[tuple[Chain, Pair]]) -> TrackValues:
    lengths = np.array([len(reference) for reference, _ in paired], np.intp)
    starts = np.cumsum(lengths) - lengths
    observed, predicted = np.full((2, lengths.sum()), np.nan, np.float32)
    for start, (reference, pair) in zip(starts.tolist(), paired, strict=True):
        if track.observed in reference.tracks:
            whole = slice(start, start + len(reference))
            observed[whole] = observed_numbers(track, reference.tracks[track.observed])
            if track.name in pair.prediction.tracks:
                covered = (
                    slice(None) if pair.reference_positions is None else pair.reference_positions
                )
                predicted[whole][covered] = pair.prediction.tracks[track.name]
    return TrackValues(track, observed, predicted, starts)


def letters_only_advice(matching: Matching) -> str:
    """What to tell a user whose prediction has a track's letters, where a score needs numbers."""
    lacking = [
        f"{name} needs {track.name}, but the prediction has only the letters of {letters.name}"
        for name, track in SCORED_TRACKS.items()
        for letters in LETTERS.values()
        if letters.source == track.name
        and track.observed in matching.observed_tracks
        and track.name not in matching.predicted_tracks
        and letters.name in matching.predicted_tracks
    ]
    remedy = "pssp predict writes the numbers with -f jsonl, -f parquet or -f csv"
    return "; ".join([*lacking, remedy]) if lacking else ""
