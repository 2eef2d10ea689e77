"""A figure on which rows are drawn under each other, in line with the letters of a sequence."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from pssp.alphabets import STATE_COLOURS
from pssp.report.style import Figure
from pssp.tracks import Floats

COLUMNS = 80
ROW_HEIGHT = 2.4
CURVE_HEIGHT = 3.6
GREY = "0.35"

_LEFT_MARGIN = 16
_RIGHT_MARGIN = 4
_FONT_POINTS = 10
# Both axes count in the width of a letter of DejaVu Sans Mono, which Matplotlib ships.
_INCHES = _FONT_POINTS * 1233 / 2048 / 72
_RUN = re.compile("H+|E+|C+")
_HALF_HEIGHTS = {"H": 0.75, "E": 0.45, "C": 0.1}
_NARROWEST_MARK = 4

Outline = Sequence[tuple[float, float]]


class Canvas:
    """Attributes:
    y: How far down the drawing has come. Methods that draw a whole row move it on.
    """

    def __init__(self, figure: Figure) -> None:
        figure.set_layout_engine("none")
        self._figure = figure
        self._axes: Any = figure.add_axes((0, 0, 1, 1))
        self._outlines: list[Outline] = []
        self._colours: list[str] = []
        self.y = 0.0

    def finish(self) -> None:
        """Size the figure to what has been drawn."""
        from matplotlib.collections import PolyCollection

        shapes = PolyCollection(self._outlines, facecolors=self._colours, linewidths=0)
        self._axes.add_collection(shapes)
        self._axes.set(xlim=(-_LEFT_MARGIN, COLUMNS + _RIGHT_MARGIN), ylim=(self.y, 0))
        self._axes.set_axis_off()
        width = _LEFT_MARGIN + COLUMNS + _RIGHT_MARGIN
        self._figure.set_size_inches(width * _INCHES, self.y * _INCHES)

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self._axes.text(x, y, text, va="center", **style)

    def box(self, left: float, right: float, top: float, bottom: float, colour: str) -> None:
        self._shape([(left, top), (right, top), (right, bottom), (left, bottom)], colour)

    def segments(self, left: float, states: str, *, continues: bool = False) -> None:
        """Bars for helices, arrows for strands and lines for coil.

        The last strand has no arrowhead if it `continues`.
        """
        middle = self.y + ROW_HEIGHT / 2
        for run in _RUN.finditer(states):
            start, end, state = left + run.start(), left + run.end(), run[0][0]
            half = _HALF_HEIGHTS[state]
            upper_edge = [(start, half), (end, half)]
            if state == "E" and not (continues and run.end() == len(states)):
                upper_edge = [(start, half), (end - 1, half), (end - 1, 1), (end, 0)]
            outline = [(x, middle - height) for x, height in upper_edge]
            outline += [(x, middle + height) for x, height in reversed(upper_edge)]
            self._shape(outline, STATE_COLOURS[state])

    def band(self, left: float, letters: str, colours: Mapping[str, str]) -> None:
        middle = self.y + ROW_HEIGHT / 2
        for letter, run in groupby(letters):
            right = left + len(list(run))
            if letter in colours:
                self.box(left, right, middle - 0.5, middle + 0.5, colours[letter])
            left = right

    def gap(self, x: float, top: float, bottom: float) -> None:
        """Marks a break in the backbone."""
        self._axes.plot([x, x], [top, bottom], color="white", linewidth=2.5)
        self._axes.plot([x, x], [top, bottom], color="black", linewidth=0.8, dashes=(2, 1.5))

    def states_row(self, label: str, states: str, *, continues: bool) -> None:
        self.segments(0, states, continues=continues)
        self._end_row(label, ROW_HEIGHT)

    def band_row(self, label: str, letters: str, colours: Mapping[str, str]) -> None:
        self.band(0, letters, colours)
        self._end_row(label, ROW_HEIGHT)

    def curve_row(self, label: str, values: Floats, colours: Sequence[str]) -> None:
        """A bar from 0 to 1 for each residue, in its colour, and the scale at the right."""
        top, length = self.y + 0.6, len(values)
        base = top + CURVE_HEIGHT
        self.box(0, length, top, base, "0.95")
        heights = base - CURVE_HEIGHT * np.nan_to_num(values).clip(0, 1)
        for colour, run in groupby(range(length), colours.__getitem__):
            steps = [(index + side, heights[index]) for index in run for side in (0, 1)]
            self._shape([(steps[0][0], base), *steps, (steps[-1][0], base)], colour)
        self.box(0, length, base - CURVE_HEIGHT / 2 - 0.03, base - CURVE_HEIGHT / 2 + 0.03, "white")
        for value in (0, 0.5, 1):
            y = base - CURVE_HEIGHT * value
            self.box(length, length + 0.4, y - 0.04, y + 0.04, GREY)
            self.text(length + 0.7, y, f"{value:g}", size=5.5, color=GREY)
        self._end_row(label, CURVE_HEIGHT + 1.2)

    def sequence_row(self, label: str, sequence: str) -> None:
        self.text(0, self.y + ROW_HEIGHT / 2, sequence, family="monospace", size=_FONT_POINTS)
        self._end_row(label, ROW_HEIGHT)

    def ruler_row(self, marks: Sequence[tuple[int, str]]) -> None:
        """Numbers under the residues at these indices. One that has no room is left out."""
        previous = -_NARROWEST_MARK
        for index, number in marks:
            if index - previous >= _NARROWEST_MARK:
                self.box(index + 0.45, index + 0.55, self.y - 0.3, self.y + 0.2, GREY)
                self.text(index + 0.5, self.y + 1, number, ha="center", size=6.5, color=GREY)
                previous = index
        self.y += ROW_HEIGHT

    def _end_row(self, label: str, height: float) -> None:
        self.text(-1.5, self.y + height / 2, label, ha="right", size=8, color=GREY)
        self.y += height

    def _shape(self, outline: Outline, colour: str) -> None:
        self._outlines.append(outline)
        self._colours.append(colour)
