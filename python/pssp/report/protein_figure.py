"""Figures of one protein: its states, confidence, disorder and burial, and its attention map."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import STATES3, UNLABELLED, reduce_states
from pssp.errors import InputError, list_some, shorten
from pssp.formats.lookup import ResidueRange
from pssp.numbering import residue_numbers, ruler_marks
from pssp.records import Chain
from pssp.report.canvas import COLUMNS, ROW_HEIGHT, Canvas
from pssp.report.style import Figure, styled
from pssp.scoring.matching import match
from pssp.tracks import LETTERS, Floats
from pssp.views import LETTER_COLOURS

log = logging.getLogger(__name__)

_MOST_LINES = 500
_CONFIDENCE_COLOUR = "0.6"
_BANDS = {
    "disorder": {**LETTER_COLOURS["disorder"], "O": "#b9c3cf"},
    "burial": {**LETTER_COLOURS["burial"], "E": "#cdebe2"},
}


@dataclass(frozen=True, slots=True)
class _Panel:
    """What is drawn of one chain. All but `shown` cover the whole chain.

    Attributes:
        shown: The indices of the residues to draw.
        states: Three states, by the label of their row.
        bands: Letters of a track in `_BANDS`, by the label of their row and the track's name.
    """

    chain: Chain
    shown: range
    numbers: Sequence[str]
    confidence: Floats | None
    states: dict[str, str]
    bands: dict[tuple[str, str], str]


def protein_figure(
    chains: Chain | Sequence[Chain],
    references: Sequence[Chain] | None = None,
    *,
    residues: str | None = None,
) -> Figure:
    """Draw each chain, with the observed structure under it if `references` are given.

    `residues`, such as `"94-312"`, is the part to draw, in each chain's own numbers.
    """
    parts = _parts([chains] if isinstance(chains, Chain) else chains, residues)
    if sum(-(-len(shown) // COLUMNS) for _, shown in parts) > _MOST_LINES:
        raise InputError(
            f"over {_MOST_LINES} lines of {COLUMNS} residues do not fit a figure; "
            "choose one protein with --id, or a part with --range"
        )
    panels = [_panel(chain, shown, references) for chain, shown in parts]
    with styled(1, 1) as figure:
        canvas = Canvas(figure)
        for panel in panels:
            _draw_panel(canvas, panel)
        _draw_legend(canvas, panels)
        canvas.finish()
    return figure


def _parts(chains: Sequence[Chain], residues: str | None) -> list[tuple[Chain, range]]:
    """The chains that have residues in the range, and the indices of those."""
    if residues is None:
        return [(chain, range(len(chain))) for chain in chains]
    wanted = ResidueRange.parse(residues)
    parts = [(chain, wanted.indices(residue_numbers(chain))) for chain in chains]
    if outside := [f"{chain.id} ({_span(chain)})" for chain, shown in parts if not shown]:
        problem = f"no residue is numbered {wanted} in {list_some(outside)}"
        if len(outside) == len(parts):
            raise InputError(problem)
        log.warning("Not drawn: %s", problem)
    return [(chain, shown) for chain, shown in parts if shown]


def _span(chain: Chain, shown: slice = slice(None)) -> str:
    numbers = [number for number in residue_numbers(chain)[shown] if number] or ["?"]
    return f"residues {numbers[0]} to {numbers[-1]}"


def _panel(chain: Chain, shown: range, references: Sequence[Chain] | None) -> _Panel:
    confidence = _confidence(chain)
    # States with no confidence may have been observed or predicted: their file does not say.
    states = {"Structure" if confidence is None else "Predicted": _three_states(chain)}
    bands = {(LETTERS[name].title, name): getattr(chain, name) for name in _BANDS}
    if chain.p_disorder is not None:  # its curve has the letters' colours
        del bands["Disorder", "disorder"]
    if references:
        reference, positions = _reference_of(chain, references)
        states["Observed"] = _placed(_three_states(reference), positions, len(chain))
        for name in _BANDS.keys() & chain.tracks.keys() & reference.tracks.keys():
            letters = _placed(getattr(reference, name), positions, len(chain))
            bands[f"Observed {name}", name] = letters
    return _Panel(
        chain,
        shown,
        residue_numbers(chain),
        confidence,
        {label: letters for label, letters in states.items() if letters},
        {key: bands[key] for key in sorted(bands, key=_band_order) if bands[key]},
    )


def _band_order(key: tuple[str, str]) -> tuple[int, str]:
    label, name = key
    return list(_BANDS).index(name), label


def _three_states(chain: Chain) -> str:
    return chain.ss3 or reduce_states(chain.ss8 or "")


def _confidence(chain: Chain) -> Floats | None:
    """The probability of each residue's state, which need not be its most probable one."""
    if chain.p3 is not None:
        given = np.array(list(_three_states(chain) or UNLABELLED))[:, None] == list(STATES3)
        probabilities: Floats = np.where(given, chain.p3, 0).sum(1)
        return probabilities
    if chain.confidence:
        return (np.array(list(chain.confidence), np.float32) + np.float32(0.5)) / np.float32(10)
    return None


def _reference_of(chain: Chain, references: Sequence[Chain]) -> tuple[Chain, NDArray[np.intp]]:
    """The chain's reference, and where its residues lie in the chain."""
    same_id = [reference for reference in references if reference.id == chain.id]
    pairs = match(same_id or references, [chain], common=True, quiet=True).pairs
    pair = next(pair for pair in pairs if pair is not None)
    return pair.reference, np.arange(len(chain)) if pair.positions is None else pair.positions


def _placed(letters: str, positions: NDArray[np.intp], length: int) -> str:
    if not letters:
        return ""
    placed = np.full(length, UNLABELLED)
    placed[positions] = list(letters)
    return "".join(placed)


def _draw_panel(canvas: Canvas, panel: _Panel) -> None:
    chain, shown = panel.chain, panel.shown
    title = shorten(chain.id, 50)
    if len(shown) < len(chain):
        title += f", {_span(chain, slice(shown.start, shown.stop))}"
    canvas.text(0, canvas.y + 2.5, title, weight="bold", size=11)
    canvas.y += 4.5
    for start in shown[::COLUMNS]:
        _draw_line(canvas, panel, start, min(start + COLUMNS, shown.stop))
        canvas.y += 1


def _draw_line(canvas: Canvas, panel: _Panel, start: int, end: int) -> None:
    chain, line, top = panel.chain, slice(start, end), canvas.y
    if panel.confidence is not None:
        canvas.curve_row("Confidence", panel.confidence[line], [_CONFIDENCE_COLOUR] * (end - start))
    for label, states in panel.states.items():
        canvas.states_row(label, states[line], continues=states[end - 1 : end + 1] == "EE")
    if chain.p_disorder is not None:
        letters = chain.disorder or LETTERS["disorder"].decode(chain.p_disorder)
        colours = [_BANDS["disorder"].get(letter, "none") for letter in letters[line]]
        canvas.curve_row("Disorder", chain.p_disorder[line], colours)
    for (label, name), letters in panel.bands.items():
        canvas.band_row(label, letters[line], _BANDS[name])
    if chain.sequence:
        canvas.sequence_row("Sequence", chain.sequence[line])
    for position in chain.breaks:
        if start <= position < end:
            canvas.gap(position - start, top, canvas.y)
    numbers = panel.numbers[line]
    first_mark = [(0, numbers[0])] if numbers[0] else []
    canvas.ruler_row(first_mark + ruler_marks(numbers))


def _draw_legend(canvas: Canvas, panels: Sequence[_Panel]) -> None:
    def caption(left: float, text: str) -> None:
        canvas.text(left + 5, canvas.y + ROW_HEIGHT / 2, text, size=8)

    entry_width = 17
    if any(panel.states for panel in panels):
        for column, (state, meaning) in enumerate(LETTERS["ss3"].meanings.items()):
            canvas.segments(column * entry_width, state * 4)
            caption(column * entry_width, meaning)
    if any(position in panel.shown for panel in panels for position in panel.chain.breaks):
        canvas.gap(3 * entry_width + 2, canvas.y + 0.2, canvas.y + ROW_HEIGHT - 0.2)
        caption(3 * entry_width, "gap in the backbone")
    canvas.y += ROW_HEIGHT
    entries = [
        (name, letter)
        for name, colours in _BANDS.items()
        if any({name, LETTERS[name].source} & panel.chain.tracks.keys() for panel in panels)
        for letter in colours
    ]
    for column, (name, letter) in enumerate(entries):
        canvas.band(column * entry_width, letter * 4, _BANDS[name])
        caption(column * entry_width, LETTERS[name].meanings[letter])
    canvas.y += (ROW_HEIGHT if entries else 0) + 1.5


def attention_figure(weights: NDArray[np.float32], id: str = "") -> Figure:
    with styled(5.6, 4.8) as figure:
        axes, end = figure.subplots(), len(weights) + 0.5
        image = axes.imshow(weights, cmap="Blues", vmin=0, extent=(0.5, end, end, 0.5))
        axes.set(title=shorten(id, 50), xlabel="Residue attended to", ylabel="Residue predicted")
        figure.colorbar(image, label="Attention weight")
    return figure
