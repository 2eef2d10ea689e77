"""Figures of one protein: its helices, strands and confidence, and its attention map."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import STATE_COLOURS, UNLABELLED, reduce_states
from pssp.errors import InputError, shorten
from pssp.records import Chain
from pssp.report.style import Figure, styled
from pssp.scoring.matching import match

_COLUMNS = 80
_MARGIN = 13
_MOST_ROWS = 500
_FONT_POINTS = 10
# Both axes count in the width of a letter of DejaVu Sans Mono, which Matplotlib ships.
_INCHES = _FONT_POINTS * 1233 / 2048 / 72
_TRACK = 2.4
_RUN = re.compile("H+|E+|C+")


def protein_figure(
    chains: Chain | Sequence[Chain], references: Sequence[Chain] | None = None
) -> Figure:
    """Draw each chain, with the observed structure under it if `references` are given."""
    chains = [chains] if isinstance(chains, Chain) else chains
    if sum(-(-len(each) // _COLUMNS) for each in chains) > _MOST_ROWS:
        raise InputError(
            f"over {_MOST_ROWS * _COLUMNS:,} residues do not fit a figure; choose one protein with --id"
        )
    with styled(1, 1) as figure:
        figure.set_layout_engine("none")
        axes, y = figure.add_axes((0, 0, 1, 1)), 0.0
        for chain in chains:
            y = _draw_chain(axes, y, chain, _observed(chain, references) if references else None)
        for x, (state, label) in enumerate({"H": "helix", "E": "strand", "C": "coil"}.items()):
            _draw_states(axes, y + 1, state * 4, left=14 * x)
            axes.text(14 * x + 5, y + 1, label, va="center", size=8)
        axes.set(xlim=(-_MARGIN, _COLUMNS + 2), ylim=(y + 4, 0))
        axes.set_axis_off()
        figure.set_size_inches((_MARGIN + _COLUMNS + 2) * _INCHES, (y + 4) * _INCHES)
    return figure


def _ss3(chain: Chain) -> str:
    return chain.ss3 or reduce_states(chain.ss8 or "")


def _observed(chain: Chain, references: Sequence[Chain]) -> str:
    """The reference's states at the chain's positions."""
    own = [each for each in references if each.id == chain.id] or references
    pair = next(filter(None, match(own, [chain], common=True, quiet=True).pairs))
    states = np.full(len(chain), UNLABELLED)
    states[slice(None) if pair.positions is None else pair.positions] = list(_ss3(pair.reference))
    return "".join(states)


def _draw_chain(axes: Any, y: float, chain: Chain, observed: str | None) -> float:
    def label(text: str) -> None:
        axes.text(-1.5, y, text, ha="right", va="center", size=8, color="0.35")

    heights = None if chain.p3 is None else np.minimum(chain.p3.max(1), 1)
    if heights is None and chain.confidence:
        heights = (np.array(list(chain.confidence), float) + 0.5) / 10
    tracks = {"Predicted" if heights is not None or observed else "Structure": _ss3(chain)}
    tracks |= {"Observed": observed} if observed else {}
    axes.text(0, y + 2.5, shorten(chain.id), weight="bold", size=11, va="center")
    y += 6
    for start, end in pairwise([*range(0, len(chain), _COLUMNS), len(chain)]):
        if heights is not None:
            edges, base = np.arange(end - start + 1), y + 1
            axes.stairs(
                np.full(end - start, base - _TRACK), edges, baseline=base, fill=True, color="0.95"
            )
            axes.stairs(
                base - _TRACK * heights[start:end], edges, baseline=base, fill=True, color="0.6"
            )
            label("Confidence")
            y += _TRACK + 0.3
        for name, states in tracks.items():
            _draw_states(axes, y, states[start:end], continues=states[end - 1 : end + 1] == "EE")
            label(name)
            y += _TRACK
        axes.text(
            0,
            y,
            chain.sequence[start:end],
            family="DejaVu Sans Mono",
            size=_FONT_POINTS,
            va="center",
        )
        label("Sequence" if chain.sequence else "")
        for mark in range(start + 10, end + 1, 10):
            axes.text(
                mark - start - 0.5,
                y + 1.7,
                str(mark),
                ha="center",
                va="center",
                size=6.5,
                color="0.35",
            )
        y += 2.3 * _TRACK
    return y - _TRACK


def _draw_states(
    axes: Any, y: float, states: str, *, left: float = 0, continues: bool = False
) -> None:
    for run in _RUN.finditer(states):
        a, b, state = left + run.start(), left + run.end(), run[0][0]
        half = 0.1 if state == "C" else 0.75
        outline = [(a, half), (b, half)]
        if state == "E":
            cut = continues and run.end() == len(states)
            outline = (
                [(a, 0.45), (b, 0.45)] if cut else [(a, 0.45), (b - 1, 0.45), (b - 1, 1), (b, 0)]
            )
        xs, heights = np.array(outline + [(x, -height) for x, height in reversed(outline)]).T
        axes.fill(xs, y + heights, color=STATE_COLOURS[state], linewidth=0)


def attention_figure(weights: NDArray[np.float32], id: str = "") -> Figure:
    with styled(5.6, 4.8) as figure:
        axes, end = figure.subplots(), len(weights) + 0.5
        image = axes.imshow(weights, cmap="Blues", vmin=0, extent=(0.5, end, end, 0.5))
        axes.set(title=shorten(id, 50), xlabel="Residue attended to", ylabel="Residue predicted")
        figure.colorbar(image, label="Attention weight")
    return figure
