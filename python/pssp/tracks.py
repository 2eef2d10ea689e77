"""The table of tracks: everything that has a value for each residue.

Records, network heads, graph outputs, cards, readers, writers and scores all go by `TRACKS`, so a
new track is one more entry there. A track's class says how it is stored, trained and scored.

A network gives each track of numbers as `width` columns of *outputs*. Outputs can be averaged,
over the members of an ensemble or the rows of an alignment, which angles in degrees cannot.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import STATES3, STATES8, spell

Floats = NDArray[np.float32]
TrackValue = str | Floats

Loss = Literal["cross-entropy", "binary cross-entropy", "squared error", "distance"]
Metric = Literal["auc", "r", "mae"]


@dataclass(frozen=True)
class Track:
    """Attributes:
    name: The attribute of a record, and the key or column of a file.
    title: What a legend calls it.
    """

    name: str
    title: str


@dataclass(frozen=True, kw_only=True)
class Letters(Track):
    """A string with a letter for each residue, or `?` where it is unknown.

    Attributes:
        meanings: Each letter of the alphabet, in order, and its name.
        source: The track of numbers that the letters are decoded from.
        threshold: Where the source has one number a residue: the second letter is given from this
            value up. Without a threshold, each residue gets its most probable letter.
        shortest_runs: Letters that a prediction gives only in runs of at least this length.
    """

    meanings: Mapping[str, str]
    source: str
    threshold: float | None = None
    shortest_runs: Mapping[str, int] = field(default_factory=dict)

    @property
    def alphabet(self) -> str:
        return "".join(self.meanings)

    def decode(self, values: Floats) -> str:
        """The letter of each residue taken alone, from the source's values; `?` for NaN."""
        if self.threshold is None:
            codes, unknown = values.argmax(-1), np.isnan(values[..., 0])
        else:
            codes, unknown = values >= self.threshold, np.isnan(values)
        return spell(np.where(unknown, len(self.meanings), codes), self.alphabet + "?")


@dataclass(frozen=True, kw_only=True)
class Confidence(Track):
    """A string with a digit for each residue: ten times the probability of the letter that the
    track `of` gives it, rounded down, at most 9.
    """

    of: str


@dataclass(frozen=True, kw_only=True)
class Numbers(Track):
    """A float32 array with a row for each residue, which is NaN where the value is unknown.

    Attributes:
        labels: The track that holds the observed values, if that is another one.
        decimals: The places that a text format writes.
        smoothing: A prediction is the mean over a residue and this many on each side of it.
    """

    labels: str | None = None
    decimals: int = 3
    smoothing: int = 0

    loss: ClassVar[Loss]
    metric: ClassVar[Metric | None]
    limits: ClassVar[tuple[float, float]] = (0, 1)

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one residue's value."""
        return ()

    @property
    def width(self) -> int:
        """The columns of its outputs."""
        return 1

    @property
    def columns(self) -> list[str]:
        """Its columns in a table with a row a residue."""
        return [self.name]

    @property
    def observed(self) -> str:
        """The track that a reference has: what this one is trained on and scored against."""
        return self.labels or self.name

    @property
    def score_name(self) -> str:
        return f"{self.observed}_{self.metric}"

    def from_outputs(self, outputs: Floats) -> Floats:
        """Values from outputs of shape (..., width)."""
        return outputs[..., 0]

    def to_outputs(self, observed: TrackValue) -> Floats:
        """What a perfect network gives, shape (length, width); NaN where nothing was observed."""
        return np.asarray(observed, np.float32)[:, None]


@dataclass(frozen=True, kw_only=True)
class Distribution(Numbers):
    """A probability for each of `states`. It is scored through the letters decoded from it."""

    states: str

    loss = "cross-entropy"
    metric = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.states),)

    @property
    def width(self) -> int:
        return len(self.states)

    @property
    def columns(self) -> list[str]:
        return [f"{self.name}_{state}" for state in self.states]

    def from_outputs(self, outputs: Floats) -> Floats:
        return outputs

    def to_outputs(self, observed: TrackValue) -> Floats:
        return _one_hot(str(observed), self.states)


@dataclass(frozen=True, kw_only=True)
class Probability(Numbers):
    """The probability of the second of two `states`, scored by the area under the ROC curve."""

    states: str

    loss = "binary cross-entropy"
    metric = "auc"

    def to_outputs(self, observed: TrackValue) -> Floats:
        return _one_hot(str(observed), self.states)[:, 1:]


@dataclass(frozen=True, kw_only=True)
class Fraction(Numbers):
    """A share from 0 to 1, scored by Pearson's correlation."""

    loss = "squared error"
    metric = "r"


@dataclass(frozen=True, kw_only=True)
class Angle(Numbers):
    """Degrees, scored by the mean error the short way round. Its outputs are sine and cosine."""

    decimals: int = 1

    loss = "distance"
    metric = "mae"
    limits = (-180, 180)

    @property
    def width(self) -> int:
        return 2

    def from_outputs(self, outputs: Floats) -> Floats:
        # In float32, NumPy's last bit can depend on where the arrays lie in memory.
        radians = np.arctan2(outputs[..., 0], outputs[..., 1], dtype=np.float64)
        return np.degrees(radians).astype(np.float32)

    def to_outputs(self, observed: TrackValue) -> Floats:
        radians = np.radians(np.asarray(observed, np.float32))
        return np.stack([np.sin(radians), np.cos(radians)], -1)


_TABLE = [
    Letters(
        "ss3",
        "Three states",
        meanings={"H": "helix", "E": "strand", "C": "coil"},
        source="p3",
        shortest_runs={"H": 3},
    ),
    Letters(
        "ss8",
        "Eight states",
        meanings={
            "H": "alpha helix",
            "G": "3-10 helix",
            "I": "pi helix",
            "E": "strand",
            "B": "bridge",
            "T": "turn",
            "S": "bend",
            "C": "loop",
        },
        source="p8",
    ),
    Confidence("confidence", "Confidence", of="ss3"),
    Distribution("p3", "Probability of three states", states=STATES3, labels="ss3"),
    Distribution("p8", "Probability of eight states", states=STATES8, labels="ss8"),
    Probability(
        "p_disorder", "Probability of disorder", states="OD", labels="disorder", smoothing=2
    ),
    Letters(
        "disorder",
        "Disorder",
        meanings={"O": "ordered", "D": "disordered"},
        source="p_disorder",
        threshold=0.5,
    ),
    # The accessible area over the theoretical maximum of Tien et al. (2013).
    Fraction("rsa", "Relative accessibility"),
    Letters(
        "burial", "Burial", meanings={"B": "buried", "E": "exposed"}, source="rsa", threshold=0.25
    ),
    Angle("phi", "Phi"),
    Angle("psi", "Psi"),
]

TRACKS: dict[str, Track] = {track.name: track for track in _TABLE}
"""Every track, in the order in which files have them."""

LETTERS = {name: track for name, track in TRACKS.items() if isinstance(track, Letters)}
NUMBERS = {name: track for name, track in TRACKS.items() if isinstance(track, Numbers)}


def output_columns(names: Sequence[str]) -> dict[str, slice]:
    """Where each track lies among the outputs of a network that gives `names`, side by side."""
    columns, start = {}, 0
    for name in names:
        columns[name] = slice(start, start + NUMBERS[name].width)
        start += NUMBERS[name].width
    return columns


def output_width(names: Sequence[str]) -> int:
    return sum(NUMBERS[name].width for name in names)


def _one_hot(letters: str, states: str) -> Floats:
    codes = np.frombuffer(letters.encode(), np.uint8)
    matches = codes[:, None] == np.frombuffer(states.encode(), np.uint8)
    return np.where(matches.any(1, keepdims=True), matches, np.nan).astype(np.float32)
