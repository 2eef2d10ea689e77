"""Tracks as cells of a table: a letter for each residue, or numbers with commas between them."""

import logging
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache

import numpy as np

from pssp.alphabets import UNLABELLED, standard_states, states_track, stray_letter
from pssp.errors import InputError
from pssp.formats.columns import COLUMN_NAMES, plain_name
from pssp.formats.rows import STATE_COLUMNS, Header
from pssp.tracks import LETTERS, NUMBERS, TRACKS, Angle, Floats, Numbers, TrackValue

log = logging.getLogger(__name__)

CELL_TRACKS = [
    name for name in TRACKS if name in LETTERS or (name in NUMBERS and not NUMBERS[name].shape)
]
"""The tracks that a table of labels holds: those with one letter or number for each residue."""

MISSING_CELLS = {"", "NA", "nan", "NaN", "None", "NULL", "null", "N/A", "#N/A", "<NA>"}

_UNDEFINED_ANGLE = 360  # as DSSP writes it
_LARGEST_EXCESS = 2  # a residue at a chain's end can be more exposed than the maximum
_MASK = re.compile(r"[01](\.0*)?")


class TrackReader:
    """Reads the tracks of one table's rows.

    A column may merely share a track's name, as a protein's fraction of `disorder` does. Its first
    filled cell decides, and a column that is no track stays among the table's other columns.
    """

    def __init__(self, header: Header, source: str) -> None:
        self._source, columns = source, header.columns
        self._states = {name: columns[name] for name in STATE_COLUMNS if name in columns}
        self._masks = [
            index
            for index, name in enumerate(header.names)
            if plain_name(name) in COLUMN_NAMES["mask"]
        ]
        self._undecided = {
            name: columns[name] for name in CELL_TRACKS if name in columns.keys() - self._states
        }
        self._others: dict[str, int] = {}
        is_prottrans = "input" in header.names and {"dssp3", "dssp8"} & set(header.names)
        if is_prottrans and "disorder" in columns:  # which is 1 where a residue is resolved
            self._masks.append(self._undecided.pop("disorder"))

    def indices(self) -> set[int]:
        """Of the columns that have turned out to hold tracks."""
        return {*self._states.values(), *self._masks, *self._others.values()}

    def guess_states(self, rows: Iterable[Sequence[str]]) -> None:
        """Settle whether a column such as `ss` holds three states or eight."""
        if (index := self._states.pop("states", None)) is not None:
            track = states_track(_states(cells[index]) for cells in rows)
            self._states.setdefault(track, index)

    def states(self, cells: Sequence[str]) -> dict[str, str]:
        """`ss3` and `ss8`, unlabelled wherever a mask is 0."""
        tracks = {name: _states(cells[index]) for name, index in self._states.items()}
        tracks = {name: states for name, states in tracks.items() if states}
        for index in self._masks:
            if cells[index]:
                tracks = {name: masked(states, cells[index]) for name, states in tracks.items()}
        return tracks

    def other_tracks(self, cells: Sequence[str], length: int) -> dict[str, TrackValue]:
        """`length` is the protein's, or 0 if only these tracks can tell it."""
        columns = self._others
        for name, index in list(self._undecided.items()):
            if cells[index] in MISSING_CELLS:
                continue
            if length == 1:  # one value suits a track and a protein alike, so it settles nothing
                columns = columns | {name: index} if _is_track(name, cells[index], 1) else columns
                continue
            del self._undecided[name]
            if _is_track(name, cells[index], length):
                self._others[name] = index
            else:
                message = (
                    "%s: the column %s has no %s for each residue, so it is not read as a track"
                )
                log.warning(message, self._source, name, _expected(name))
        return {
            name: cells[index].upper() if name in LETTERS else _numbers(NUMBERS[name], cells[index])
            for name, index in columns.items()
            if cells[index] not in MISSING_CELLS
        }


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


def _is_track(name: str, cell: str, length: int) -> bool:
    if name in LETTERS:
        count = len(cell)
        fits = not stray_letter(cell.upper(), LETTERS[name].alphabet + UNLABELLED)
    else:
        count = cell.count(",") + 1
        fits = bool(re.fullmatch(r"\[?([\d\s,.eE+-]|nan|NaN|NA)+\]?", cell))
    return fits and (count == length or count > 2)  # 0,35 is one number in much of the world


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
        values = np.fromiter(map(_PARSED_NUMBERS.__getitem__, texts), np.float64, len(texts))
    except ValueError as error:
        raise InputError(
            f"{track.name} must be numbers with commas between them ({error})"
        ) from None
    lowest, highest = track.limits
    if (outside := (values < lowest) | (values > highest)).any():
        if (far := outside & ((values < lowest) | (values > _LARGEST_EXCESS * highest))).any():
            limits = f"from {lowest} to {highest}"
            raise InputError(f"{track.name} must be {limits}, not {values[far][0]:g}")
        if isinstance(track, Angle):
            turned = np.where(values == _UNDEFINED_ANGLE, np.nan, values - 360)
            values = np.where(outside, turned, values)
        values = values.clip(lowest, highest)
    return values.astype(np.float32)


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
