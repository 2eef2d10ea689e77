"""`Scores`: what scoring one predictor gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from pssp.scoring.metrics import SOV_NAMES, Metrics
from pssp.scoring.track_scores import SCORED_TRACKS, TrackScore

CONVENTIONS = (
    "SOV is the mean over chains, which are never joined. Unlabelled residues and chain breaks cut "
    "segments. SOV'94 counts every overlapping pair. A state absent from the reference has no score."
)

_HEADLINE = "chains", "residues", "q3", "q8", *SOV_NAMES


@dataclass(slots=True, repr=False)  # freezing it would take longer than scoring a chain does
class Scores:
    """Scores of states in percent; `None` where undefined.

    The scores of the other tracks are attributes too: `disorder_auc` and `rsa_r` are fractions,
    and `phi_mae` and `psi_mae` degrees. Each is `None` unless both sides have the track.

    Attributes:
        three_states, eight_states: Every metric; the second needs eight states on both sides.
        ids: The paired chains, in the order of the per-chain arrays.
        left_out: The ids of the chains that `common` dropped, by cause.
        unused_predictions: How many predictions had no reference.
        tracks: For each track that both sides have, by its score's name: how much of it counted.
    """

    three_states: Metrics
    eight_states: Metrics | None
    ids: Sequence[str] | range
    reduction: str
    sov_lambda: float
    left_out: dict[str, list[str]] = field(default_factory=dict)
    unused_predictions: int = 0
    tracks: Mapping[str, TrackScore] = field(default_factory=dict)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> float | None: ...

    @property
    def _widest(self) -> Metrics | TrackScore:
        if self.three_states.chains or not self.tracks:
            return self.three_states
        return max(self.tracks.values(), key=lambda track: track.residues)

    @property
    def chains(self) -> int:
        """Those whose states were scored; without states, those of the track that has most."""
        return self._widest.chains

    @property
    def residues(self) -> int:
        """Those scored in `chains`."""
        return self._widest.residues

    @property
    def q3(self) -> float | None:
        return self.three_states.q

    @property
    def q8(self) -> float | None:
        return self.eight_states.q if self.eight_states else None

    @property
    def sov94(self) -> float | None:
        return self.three_states.sov94

    @property
    def sov99(self) -> float | None:
        return self.three_states.sov99

    @property
    def sov_refine(self) -> float | None:
        return self.three_states.sov_refine

    @property
    def alphabets(self) -> list[Metrics]:
        """Those of `three_states` and `eight_states` that scored anything."""
        both = self.three_states, self.eight_states
        return [metrics for metrics in both if metrics and metrics.chains]

    def __repr__(self) -> str:
        shown = (f"{name}={getattr(self, name)}" for name in (*_HEADLINE, *self.tracks))
        return f"Scores({', '.join(shown)})"

    def to_dict(self) -> dict[str, Any]:
        """What `pssp score --json` prints."""
        return {name: getattr(self, name) for name in (*_HEADLINE, *SCORED_TRACKS)} | {
            "three_states": self.three_states.to_dict(),
            "eight_states": self.eight_states and self.eight_states.to_dict(),
            "tracks": {name: track.to_dict() for name, track in self.tracks.items()},
            "left_out": self.left_out,
            "unused_predictions": self.unused_predictions,
            "reduction": self.reduction,
            "sov_lambda": self.sov_lambda,
            "conventions": CONVENTIONS,
        }

    def per_chain(self) -> dict[str, Any]:
        """The columns of `pssp score --per-chain`, as `pandas.DataFrame` takes them.

        `residues` counts those with a state. A score that a chain does not have is NaN.
        """
        three, eight = self.three_states, self.eight_states
        columns = {"id": list(map(str, self.ids)), "residues": three.chain_residues.astype(int)}
        columns |= {"q3": three.by_chain("q")} | {name: three.by_chain(name) for name in SOV_NAMES}
        if eight:
            columns["q8"] = eight.by_chain("q")
            columns |= {f"{name}_8": eight.by_chain(name) for name in SOV_NAMES}
        tracks = self.tracks.items()
        return columns | {name: np.array(track.by_chain(), float) for name, track in tracks}


def _track_score_attribute(name: str) -> property:
    return property(lambda scores: scores.tracks[name].value if name in scores.tracks else None)


for _name in SCORED_TRACKS:
    setattr(Scores, _name, _track_score_attribute(_name))
