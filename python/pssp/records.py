"""The records that pssp's packages hand to each other."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import STATE_COLOURS, STATES3, STATES8, UNLABELLED, spell, stray_letter
from pssp.errors import InputError, needs_extra

if TYPE_CHECKING:
    import pandas

Probabilities = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Protein:
    """An id and a sequence in upper case."""

    id: str
    sequence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Chain:
    """A protein's secondary structure, observed or predicted.

    Attributes:
        sequence: Empty where the source gives none.
        ss3: A letter of `HEC` or `?` a residue; `None` where the source has only eight states.
        ss8: A letter of `HGIEBTSC` or `?` a residue; `None` where it has only three.
        breaks: The zero-based positions that follow a gap in the backbone.
        p3: Shape (length, 3), columns `HEC`, where the source gives probabilities.
        p8: Shape (length, 8), columns `HGIEBTSC`.
        confidence: A digit a residue: ten times the top 3-state probability, rounded down, at most 9.
    """

    id: str
    sequence: str = ""
    ss3: str | None = None
    ss8: str | None = None
    breaks: tuple[int, ...] = ()
    p3: Probabilities | None = field(default=None, repr=False, compare=False)
    p8: Probabilities | None = field(default=None, repr=False, compare=False)
    confidence: str | None = None

    def __post_init__(self) -> None:
        if not (self.ss3 or self.ss8):
            raise InputError("there are no states")
        length = len(self)
        for name, states, alphabet in (("ss3", self.ss3, STATES3), ("ss8", self.ss8, STATES8)):
            if states is None:
                continue
            if len(states) != length:
                raise InputError(f"{name} has {len(states):,} states for {length:,} residues")
            if stray := stray_letter(states, alphabet + UNLABELLED):
                raise InputError(f"{stray!r} is no {name} state; use {alphabet} or {UNLABELLED}")
        if not self.sequence.isascii():
            raise InputError("the sequence has letters that are not ASCII")
        for rows in (self.p3, self.p8):
            if rows is not None and len(rows) != length:
                raise InputError(f"there are not {length:,} rows of probabilities")
        if self.breaks and not 0 < min(self.breaks) <= max(self.breaks) < length:
            raise InputError(f"breaks must lie between 1 and {length - 1}")

    def __len__(self) -> int:
        return len(self.sequence or self.ss8 or self.ss3 or "")


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction(Chain):
    """A chain that pssp predicted: `ss3` and `ss8` are each the most probable state."""

    ss3: str
    confidence: str
    p3: Probabilities = field(repr=False, compare=False)

    @classmethod
    def of(cls, protein: Protein, p3: Probabilities, p8: Probabilities | None) -> Self:
        ss3 = spell(p3.argmax(1), STATES3)
        ss8 = None if p8 is None else spell(p8.argmax(1), STATES8)
        confidence = digits(np.maximum(np.maximum(p3[:, 0], p3[:, 1]), p3[:, 2]))
        return cls(
            id=protein.id,
            sequence=protein.sequence,
            ss3=ss3,
            ss8=ss8,
            p3=p3,
            p8=p8,
            confidence=confidence,
        )

    def columns(self) -> dict[str, Any]:
        """The per-residue table, column by column; positions count from 1."""
        columns: dict[str, Any] = {
            "id": [self.id] * len(self),
            "position": np.arange(1, len(self) + 1),
            "residue": list(self.sequence),
            "ss3": list(self.ss3),
            "ss8": list(self.ss8 or [None] * len(self)),
            "confidence": np.array(list(self.confidence), np.int8),
        }
        p8 = np.full((len(self), 8), np.nan, np.float32) if self.p8 is None else self.p8
        return columns | dict(zip(PROBABILITY_COLUMNS, [*self.p3.T, *p8.T], strict=True))

    def to_frame(self) -> "pandas.DataFrame":
        """A row a residue, with every probability."""
        with needs_extra("tables"):
            import pandas

        return pandas.DataFrame(self.columns())

    def blocks(self, width: int = 60) -> Iterator[tuple[int, dict[str, str]]]:
        """Cut the rows of the readable view to `width`; yields the first position and the rows."""
        rows = {"sequence": self.sequence, "ss3": self.ss3, "ss8": self.ss8}
        rows["confidence"] = self.confidence
        for start in range(0, len(self), width):
            yield start + 1, {name: row[start : start + width] for name, row in rows.items() if row}

    def _repr_html_(self) -> str:
        lines = [f"<b>{html.escape(self.id)}</b>"]
        for position, rows in self.blocks():
            for name, row in rows.items():
                label = position if name == "sequence" else name
                lines.append(f"{label:>10} {_colour(row) if name.startswith('ss') else row}")
            lines.append("")
        return "<pre>" + "\n".join(lines) + "</pre>"


PROBABILITY_COLUMNS = [f"p3_{state}" for state in STATES3] + [f"p8_{state}" for state in STATES8]


def digits(fractions: NDArray[np.float32]) -> str:
    """Ten times each fraction, rounded down, at most 9."""
    return spell(np.minimum(fractions * 10, 9), "0123456789")


def _colour(states: str) -> str:
    return "".join(
        f'<span style="color:{STATE_COLOURS[state]}">{"".join(run)}</span>'
        for state, run in groupby(states)
    )
