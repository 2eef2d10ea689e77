"""The record that pssp's packages hand to each other: a protein, with or without tracks."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from pssp import views
from pssp.alphabets import UNLABELLED, spell, stray_letter
from pssp.errors import InputError
from pssp.tracks import LETTERS, NUMBERS, TRACKS, Floats, TrackValue

if TYPE_CHECKING:
    import pandas

Probabilities = Floats

_ALLOWED_LETTERS = {name: track.alphabet + UNLABELLED for name, track in LETTERS.items()}


@dataclass(frozen=True, slots=True)
class Protein:
    """An id and a sequence in upper case, with whatever else its source says of it.

    Attributes:
        description: The rest of the header, after the id.
        breaks: The zero-based positions that follow a gap in the backbone.
        numbers: The source's own number of each residue, such as `184A`, if it has any. It is
            empty for a residue that has none.
        columns: The other cells of its row in a table, by lower-case column name.
    """

    id: str
    sequence: str
    _: KW_ONLY
    description: str = field(default="", repr=False, compare=False)
    breaks: tuple[int, ...] = field(default=(), repr=False)
    numbers: Sequence[str] | None = field(default=None, repr=False, compare=False)
    columns: Mapping[str, str] | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, slots=True, init=False, repr=False, eq=False)
class Chain(Protein):
    """A protein with tracks, observed or predicted. Its sequence is empty if the source has none.

    Each track of `pssp.tracks.TRACKS` is a keyword and an attribute, which is `None` where the
    source lacks it. `tracks` maps the names of the others to their values. Letters are `?`, and
    numbers NaN, at a residue whose value is unknown.

    Attributes:
        ss3: Helix `H`, strand `E` or coil `C`.
        ss8: Alpha helix `H`, 3-10 helix `G`, pi helix `I`, strand `E`, bridge `B`, turn `T`, bend
            `S` or loop `C`.
        confidence: A digit: ten times the probability of the state in `ss3`, at most 9.
        p3: Shape (length, 3), columns `HEC`.
        p8: Shape (length, 8), columns `HGIEBTSC`.
        p_disorder, disorder: The probability of disorder; disordered `D` or ordered `O`.
        rsa, burial: Relative accessibility from 0 to 1; buried `B` below 0.25, else exposed `E`.
        phi, psi: The backbone's angles, in degrees.

    >>> Chain(id="turn", sequence="NPDG", ss8="CTTC").tracks
    {'ss8': 'CTTC'}
    """

    tracks: Mapping[str, TrackValue]

    if TYPE_CHECKING:
        ss3: str | None
        ss8: str | None
        confidence: str | None
        p3: Floats | None
        p8: Floats | None

        def __getattr__(self, name: str) -> Any: ...

    def __init__(
        self,
        *,
        id: str,
        sequence: str = "",
        description: str = "",
        breaks: tuple[int, ...] = (),
        numbers: Sequence[str] | None = None,
        columns: Mapping[str, str] | None = None,
        tracks: Mapping[str, Any] | None = None,
        **named_tracks: Any,
    ) -> None:
        given = {**tracks, **named_tracks} if tracks else named_tracks
        assign = object.__setattr__  # since the record is frozen
        assign(self, "id", id)
        assign(self, "sequence", sequence)
        assign(self, "description", description)
        assign(self, "breaks", breaks)
        assign(self, "numbers", numbers)
        assign(self, "columns", columns)
        assign(self, "tracks", {name: value for name, value in given.items() if value is not None})
        self._check()

    def _check(self) -> None:
        if not self.tracks or not (length := len(self)):
            raise InputError("there are no states")
        if not self.sequence.isascii():
            raise InputError("the sequence has letters that are not ASCII")
        for name, value in self.tracks.items():
            if name not in TRACKS:
                raise InputError(f"there is no track {name!r}; choose from {', '.join(TRACKS)}")
            if len(value) != length:
                unit = "states" if name in LETTERS else "values"
                raise InputError(f"{name} has {len(value):,} {unit} for {length:,} residues")
            if name in LETTERS and (stray := stray_letter(str(value), _ALLOWED_LETTERS[name])):
                alphabet = LETTERS[name].alphabet
                raise InputError(f"{stray!r} is no {name} state; use {alphabet} or {UNLABELLED}")
            if name in NUMBERS and np.shape(value)[1:] != NUMBERS[name].shape:
                raise InputError(f"{name} must have the shape {(length, *NUMBERS[name].shape)}")
        if self.numbers is not None and len(self.numbers) != length:
            raise InputError(f"there are {len(self.numbers):,} numbers for {length:,} residues")
        if self.breaks and not 0 < min(self.breaks) <= max(self.breaks) < length:
            raise InputError(f"breaks must lie between 1 and {length - 1}")

    def __len__(self) -> int:
        return len(self.sequence or next(iter(self.tracks.values())))

    def _text(self) -> dict[str, Any]:
        """What is compared and shown: all but the arrays and the source's remarks."""
        letters = {name: self.tracks[name] for name in TRACKS if name in self.tracks}
        letters = {name: value for name, value in letters.items() if name not in NUMBERS}
        return {"id": self.id, "sequence": self.sequence, **letters, "breaks": self.breaks}

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._text() == other._text()

    def __hash__(self) -> int:
        return hash(tuple(self._text().values()))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self._text().items())
        return f"{type(self).__name__}({fields})"


def _track_attribute(name: str) -> property:
    return property(lambda chain: chain.tracks.get(name), doc=TRACKS[name].title)


for _name in TRACKS:
    setattr(Chain, _name, _track_attribute(_name))


class Prediction(Chain):
    """A chain that pssp predicted. It has `ss3`, `confidence`, `p3` and its model's other tracks."""

    __slots__ = ()

    if TYPE_CHECKING:
        ss3: str
        confidence: str
        p3: Floats

    @classmethod
    def of(cls, protein: Protein, tracks: Mapping[str, TrackValue]) -> Self:
        """The prediction for `protein`. A model's tracks always fit, so they are not checked."""
        prediction = cls.__new__(cls)
        assign = object.__setattr__
        assign(prediction, "id", protein.id)
        assign(prediction, "sequence", protein.sequence)
        assign(prediction, "description", protein.description)
        assign(prediction, "breaks", protein.breaks)
        assign(prediction, "numbers", protein.numbers)
        assign(prediction, "columns", protein.columns)
        assign(prediction, "tracks", tracks)
        return prediction

    def to_frame(self) -> "pandas.DataFrame":
        """A row a residue, with the columns of the `csv` format."""
        return views.data_frame(self)

    def _repr_html_(self) -> str:
        return views.as_html(self)


def digits(fractions: NDArray[np.float32]) -> str:
    """Ten times each fraction, rounded down, at most 9."""
    return spell(np.minimum(fractions * 10, 9), "0123456789")
