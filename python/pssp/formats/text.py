"""The aligned view for reading on a terminal."""

import re
from collections.abc import Sequence

from pssp.records import Prediction
from pssp.views import BREAK_MARK, Paint, aligned_lines, legend_lines, one_line

_RED, _GREEN, _YELLOW, _BLUE = 31, 32, 33, 34
_STATE_COLOURS = [(re.compile("[HGI]+"), _RED), (re.compile("[EB]+"), _BLUE)]
_COLOURS = {
    "ss3": _STATE_COLOURS,
    "ss8": _STATE_COLOURS,
    "disorder": [(re.compile("D+"), _YELLOW)],
    "burial": [(re.compile("B+"), _GREEN)],
}


def paint_ansi(name: str, letters: str) -> str:
    for run, code in _COLOURS.get(name, ()):
        letters = run.sub(f"\x1b[{code}m\\g<0>\x1b[0m", letters)
    return letters


def legend(paint: Paint | None = None) -> bytes:
    return "\n".join([*legend_lines(paint=paint), "", ""]).encode()


def write(predictions: Sequence[Prediction], paint: Paint | None = None) -> bytes:
    lines = []
    for prediction in predictions:
        breaks = f"; {BREAK_MARK} marks a gap in the backbone" if prediction.breaks else ""
        lines.append(f"{one_line(prediction.id)}  ({len(prediction):,} residues{breaks})")
        lines.extend(aligned_lines(prediction, paint))
    return "\n".join([*lines, ""]).encode()
