"""Tracks as cells of a table: a letter for each residue, or numbers with commas between them."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice

import numpy as np

from pssp.alphabets import UNLABELLED, standard_states, states_track, stray_letter
from pssp.errors import InputError
from pssp.formats.columns import COLUMN_NAMES, plain_name
from pssp.formats.rows import STATE_COLUMNS, Header
from pssp.formats.sequences import MISSING_VALUES
from pssp.formats.units import in_our_units
from pssp.tracks import LETTERS, NUMBERS, TRACKS, Floats, Numbers, TrackValue

log = logging.getLogger(__name__)

CELL_TRACKS = [
    name for name in TRACKS if name in LETTERS or (name in NUMBERS and not NUMBERS[name].shape)
]
"""The tracks that a table of labels holds: those with one letter or number for each residue."""

MISSING_CELLS = {"", "NA", *MISSING_VALUES}

_NUMBERS_CELL = re.compile(r"\[?([\d\s,.eE+-]++|nan|NaN|NA)++\]?")
_MASK = re.compile(r"[01](\.0*)?")


class TrackReader:
    """Reads the tracks in a table's `rows`.

    A column may merely share a track's name, as a protein's fraction of `disorder` does. Such a
    column stays among the table's other columns.

    Attributes:
        indices: Of the columns that hold tracks or their masks.
    """

    def __init__(self, header: Header, source: str, rows: Sequence[Sequence[str]]) -> None:
        columns = dict(header.columns)
        masks = [
            index
            for index, name in enumerate(header.names)
            if plain_name(name) in COLUMN_NAMES["mask"]
        ]
        is_prottrans = "input" in header.names and {"dssp3", "dssp8"} & set(header.names)
        if is_prottrans and "disorder" in columns:  # which is 1 where a residue is resolved
            masks.append(columns.pop("disorder"))
        self._masks = [index for index in masks if _holds_masks(index, rows)]
        self._states = _state_columns(header, rows)
        self._confidence = columns.get("confidence")
        self._others = {}
        for name in CELL_TRACKS:
            if name not in columns or name in STATE_COLUMNS:
                continue
            if _holds_track(name, columns[name], header.key, rows):
                self._others[name] = columns[name]
            else:
                message = "%s: the column %s has no %s for each residue, so it is no track"
                log.warning(message, source, name, _expected(name))
        self.indices = {*self._states.values(), *self._masks, *self._others.values()}

    def read(self, cells: Sequence[str], length: int) -> dict[str, TrackValue]:
        """The tracks that a row fills, for a sequence of `length`."""
        tracks: dict[str, TrackValue] = {}
        for name, index in self._states.items():
            if states := _states(cells[index]):
                for mask in self._masks:
                    states = masked(states, cells[mask]) if cells[mask] else states
                tracks[name] = states
        for name, index in self._others.items():
            if (cell := cells[index]) not in MISSING_CELLS:
                tracks[name] = cell.upper() if name in LETTERS else _numbers(NUMBERS[name], cell)
        # A spreadsheet may have rounded the digits, as one number.
        digits = "" if self._confidence is None else cells[self._confidence]
        if tracks and digits.isdecimal() and len(digits) == length:
            tracks["confidence"] = digits
        return tracks


def _first_filled(index: int, rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """The rows that a column is judged by."""
    return list(islice((cells for cells in rows if cells[index] not in MISSING_CELLS), 20))


def _state_columns(header: Header, rows: Sequence[Sequence[str]]) -> dict[str, int]:
    columns = {}
    for name in STATE_COLUMNS:
        if (index := header.columns.get(name)) is None:
            continue
        has_digits = any(re.search(r"\d", cells[index]) for cells in _first_filled(index, rows))
        if header.names[index] == name or not has_digits:  # Q3 names an accuracy too
            columns[name] = index
    unnamed = columns.pop("states", None)
    if unnamed is None or columns:
        return columns
    return {states_track(_states(cells[unnamed]) for cells in rows): unnamed}


def _holds_masks(index: int, rows: Sequence[Sequence[str]]) -> bool:
    """A flag for each protein, such as 1 or True, may have a mask's name."""
    return any(len(_MASK.findall(cells[index])) > 1 for cells in _first_filled(index, rows))


def _states(cell: str) -> str:
    if cell in MISSING_CELLS:
        return ""
    is_spaced = " " in cell and not cell[1::2].strip()  # as language models take their input
    return standard_states(cell[::2] if is_spaced else cell)


def masked(states: str, mask: str) -> str:
    """`states`, unlabelled where `mask` has 0 rather than 1.

    >>> masked("CHH", "011"), masked("CHH", "1.0 1.0 0.0")
    ('?HH', 'CH?')
    """
    marks = list(mask) if mask.isdigit() else re.split(r"[\s,]+", mask.strip("[] "))
    if len(marks) != len(states) or not all(map(_MASK.fullmatch, set(marks))):
        raise InputError(f"the mask must have a 0 or 1 for each of the {len(states):,} states")
    pairs = zip(states, marks, strict=True)
    return "".join(state if mark[0] == "1" else UNLABELLED for state, mark in pairs)


def _holds_track(name: str, index: int, key: int, rows: Sequence[Sequence[str]]) -> bool:
    """Whether a column is empty, or any of its first cells has values for several residues.

    `key` is the column that shows a protein's length. One value suits a track if that is 1.
    """
    filled = _first_filled(index, rows)
    counts = [(_count_values(name, cells[index]), len(cells[key])) for cells in filled]
    if all(count == length for count, length in counts):
        return True
    # 0,35 is one number in much of the world.
    return any(count > 2 or count == length == 2 for count, length in counts)


def _count_values(name: str, cell: str) -> int:
    """0 if they are not this track's."""
    if name in LETTERS:
        return 0 if stray_letter(cell.upper(), LETTERS[name].alphabet + UNLABELLED) else len(cell)
    return cell.count(",") + 1 if _NUMBERS_CELL.fullmatch(cell) else 0


def _expected(name: str) -> str:
    return f"letter of {LETTERS[name].alphabet}" if name in LETTERS else "comma-separated number"


class _ParsedNumbers(dict[str, float]):
    """Tracks repeat a few thousand numbers, and looking one up is far quicker than parsing it."""

    def __missing__(self, text: str) -> float:
        number = np.nan if text.strip() in MISSING_CELLS else float(text)
        if len(self) < 1 << 16:
            self[text] = number
        return number


_PARSED_NUMBERS = _ParsedNumbers()


def _numbers(track: Numbers, cell: str) -> Floats:
    texts = cell.strip("[]").split(",")
    try:
        values = np.fromiter(map(_PARSED_NUMBERS.__getitem__, texts), np.float32, len(texts))
    except ValueError as error:
        raise InputError(
            f"{track.name} must be numbers with commas between them ({error})"
        ) from None
    return in_our_units(values, track)


@cache
def _number_writer(decimals: int) -> Callable[[float], str]:
    @lru_cache(maxsize=1 << 16)
    def write(steps: float) -> str:
        return "" if steps == np.inf else f"{steps / 10**decimals + 0.0:.12g}"

    return write


def track_cell(name: str, tracks: Mapping[str, TrackValue]) -> str:
    """A track as a table holds it; empty if `tracks` lacks it."""
    value = tracks.get(name, "")
    if isinstance(value, str):
        return value
    decimals = NUMBERS[name].decimals
    steps = np.rint(np.asarray(value, np.float64) * 10**decimals)
    steps[np.isnan(steps)] = np.inf  # NaN equals nothing, so no cache would find it
    return ",".join(map(_number_writer(decimals), steps.tolist()))
