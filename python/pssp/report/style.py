"""The look of every figure, and saving one."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from pssp.errors import InputError, needs_extra
from pssp.files import PathLike
from pssp.outputs import write_whole

with needs_extra("report"):
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a7a7a", "#332288"]
"""Distinct under the common kinds of colour blindness."""

_DPI = 200
_TALLEST_PIXELS = 65_000  # viewers refuse taller images
_KINDS = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_SETTINGS = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    # All have letters of one width, so that a sequence fits its drawing in any viewer of SVG.
    "font.monospace": ["DejaVu Sans Mono", "Menlo", "Liberation Mono", "Courier New"],
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": _DPI,
    "svg.fonttype": "none",  # text stays text, which an editor can change
    "svg.hashsalt": "pssp",
    "text.hinting": "no_hinting",
    "text.parse_math": False,  # a $ in an id is a dollar sign
}


@contextmanager
def styled(width: float, height: float) -> Iterator[Figure]:
    """A figure of this size in inches, to be drawn inside the block."""
    with matplotlib.rc_context(_SETTINGS):  # type: ignore[arg-type]
        yield Figure((width, height))


def figure_kind(path: PathLike) -> str:
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _KINDS:
        raise InputError.at(path, "a figure's name must end in .svg, .png or .pdf")
    return kind


def render(figure: Figure, file: BinaryIO, kind: str) -> None:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        dpi = min(_DPI, _TALLEST_PIXELS / figure.get_figheight())
        figure.savefig(file, format=kind, dpi=dpi, metadata=_KINDS[kind])


def save(figure: Figure, path: PathLike) -> None:
    """Write SVG, PNG or PDF, by the extension."""
    kind = figure_kind(path)
    with write_whole(path) as file:
        render(figure, file, kind)


__all__ = ["PALETTE", "Figure", "figure_kind", "render", "save", "styled"]
