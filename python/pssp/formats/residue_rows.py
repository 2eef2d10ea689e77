"""Turns a row for each residue into chains: the part that all such formats share."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import UNLABELLED, standard_states, states_track
from pssp.errors import InputError
from pssp.formats.document import Document
from pssp.formats.track_cells import MISSING_CELLS
from pssp.formats.units import in_our_units, rsa_from_areas
from pssp.numbering import counting
from pssp.records import Chain
from pssp.tracks import LETTERS, NUMBERS, Floats, TrackValue

log = logging.getLogger(__name__)

Cells = Mapping[str, Sequence[str]]

_DIGIT = re.compile("[0-9]")


@dataclass(frozen=True, slots=True)
class Section:
    """The rows under one header, of one protein or of several.

    Attributes:
        cells: Each column, under its name from `residue_columns.column_names`.
        lines: The line number of each row.
        id: From a title above the header, if there is one.
    """

    cells: Cells
    lines: Sequence[int]
    id: str = ""

    def id_at(self, row: int) -> str:
        return self.cells["id"][row] if "id" in self.cells else self.id


def section_of(
    document: Document,
    names: Sequence[str],
    rows: Sequence[Sequence[str]],
    lines: Sequence[int],
    id: str = "",
) -> Section:
    """From rows that must each have a cell for every name."""
    if set(map(len, rows)) != {len(names)}:
        row = next(row for row, cells in enumerate(rows) if len(cells) != len(names))
        problem = f"{len(rows[row])} fields, not {len(names)}: the row is cut off or damaged"
        raise document.error(problem, lines[row])
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return Section({name: column for name, column in columns if name}, lines, id)


def chains_of(document: Document, sections: Sequence[Section]) -> Iterator[Chain]:
    spans = [_protein_spans(section) for section in sections]
    count, read = sum(map(len, spans)), 0
    states = (_letters(section.cells.get("states", ())) for section in sections)
    unnamed_track = states_track(map(standard_states, states))
    for section, proteins in zip(sections, spans, strict=True):
        # A whole section is parsed at once, since a NumPy call costs more than a peptide's rows.
        try:
            _check_positions(section.cells.get("position", ()), proteins)
            sequence = _letter_track(section.cells, "residue", unknown="X")
            tracks = _tracks(_with_track_names(section.cells, unnamed_track), sequence)
        except _RowError as error:
            line = section.lines[error.row]
            raise document.error(error.problem, line, section.id_at(error.row)) from None
        except InputError as error:
            raise document.error(str(error), section.lines[0], section.id) from None
        _warn_of_incomplete_tracks(document, section.cells)
        with_gaps = [name for name, values in tracks.items() if _unknown(values).any()]
        for rows in proteins:
            read += 1
            protein_tracks = {name: values[rows] for name, values in tracks.items()}
            known = {
                name: values
                for name, values in protein_tracks.items()
                if name not in with_gaps or not _unknown(values).all()
            }
            yield document.chain(
                section.lines[rows.start],
                id=section.id_at(rows.start) or document.nth_id(read, count),
                sequence=sequence[rows],
                numbers=_own_numbers(section, rows),
                tracks=known or protein_tracks,
            )


@dataclass
class _RowError(Exception):
    problem: str
    row: int


def _protein_spans(section: Section) -> list[slice]:
    """A protein ends where the id changes or the positions start again."""
    count = len(section.lines)
    edges = {0, count}
    if ids := section.cells.get("id"):
        edges.update(row for row in range(1, count) if ids[row] != ids[row - 1])
    if (positions := section.cells.get("position")) and positions.count(first := positions[0]) > 1:
        edges.update(row for row, position in enumerate(positions) if position == first)
    return [slice(start, end) for start, end in pairwise(sorted(edges))]


def _check_positions(column: Sequence[str], proteins: Sequence[slice]) -> None:
    """Each protein's must count from 0 or 1, or else rows have been lost or moved."""
    for rows in proteins if column else ():
        positions = tuple(map(str.strip, column[rows]))
        expected = counting(len(positions), first=0 if positions[0] in ("0", "0.0") else 1)
        if positions == expected:
            continue
        for row, position in enumerate(positions):
            if position.removesuffix(".0") != expected[row]:
                problem = f"position {position!r} where {expected[row]} should be"
                raise _RowError(problem, rows.start + row)


def _warn_of_incomplete_tracks(document: Document, cells: Cells) -> None:
    for name, track in NUMBERS.items():
        absent = [column for column in track.columns if column not in cells]
        if 0 < len(absent) < len(track.columns) - 1:  # one column alone may be a chance name
            log.warning(
                "%s: passed over %s, which lacks %s", document.source, name, ", ".join(absent)
            )


def _own_numbers(section: Section, rows: slice) -> tuple[str, ...] | None:
    if "number" not in section.cells:
        return None
    numbers = tuple(
        "" if cell in MISSING_CELLS else cell.strip() for cell in section.cells["number"][rows]
    )
    return numbers if any(numbers) and numbers != counting(len(numbers)) else None


def _unknown(values: TrackValue) -> NDArray[np.bool_]:
    if isinstance(values, str):
        return np.frombuffer(values.encode(), np.uint8) == ord(UNLABELLED)
    return np.isnan(values)


def _with_track_names(cells: Cells, unnamed_track: str) -> Cells:
    """Gives a track's name to the two columns whose meaning depends on what they hold."""
    named = dict(cells)
    if "states" in cells:
        named.setdefault(_track_of_states(cells, unnamed_track), cells["states"])
    if _DIGIT.search("".join(cells.get("disorder", ()))):  # NetSurfP's holds the probability
        named.setdefault("p_disorder", named.pop("disorder"))
    return named


def _track_of_states(cells: Cells, by_letters: str) -> str:
    """Whether a column such as `SS` holds three states or eight. The other columns tell best."""
    if "ss8" in cells:
        return "ss3"
    if "ss3" in cells:
        return by_letters
    return "ss8" if "p8_T" in cells and "p3_H" not in cells else by_letters


def _tracks(cells: Cells, sequence: str) -> dict[str, TrackValue]:
    """Letters that are given stand, even where another is more probable; the rest are decoded."""
    numbers = {}
    for name, track in NUMBERS.items():
        if (values := _values(cells, track.columns)) is not None:
            numbers[name] = in_our_units(values.reshape(-1, *track.shape), track)
    # Tools divide by different maxima, so the area itself is the better source.
    if sequence and (areas := _values(cells, ["asa"])) is not None:
        numbers["rsa"] = rsa_from_areas(sequence, areas[:, 0])
    tracks: dict[str, TrackValue] = dict(numbers)
    for name, letter_track in LETTERS.items():
        if letters := _letter_track(cells, name):
            tracks[name] = standard_states(letters) if letter_track.threshold is None else letters
        elif letter_track.source in numbers:
            tracks[name] = letter_track.decode(numbers[letter_track.source])
    digits = _letters(cells.get("confidence", ()))
    if digits.isdecimal() and len(digits) == len(cells["confidence"]):
        tracks["confidence"] = digits
    return tracks


def _letters(column: Sequence[str]) -> str:
    return "".join("".join(column).split()).upper()


def _letter_track(cells: Cells, name: str, unknown: str = UNLABELLED) -> str:
    """A letter a row, or nothing if the column is absent or empty."""
    if (column := cells.get(name)) is None:
        return ""
    if len(letters := _letters(column)) == len(column) and all(map(str.strip, column)):
        return letters
    column = list(map(str.strip, column))
    if MISSING_CELLS.issuperset(column):
        return ""
    for row, cell in enumerate(column):
        if len(cell) != 1 and cell not in MISSING_CELLS:
            raise _RowError(f"{name} must be one letter, not {cell[:20]!r}", row)
    return _letters([unknown if cell in MISSING_CELLS else cell for cell in column])


def _values(cells: Cells, names: Sequence[str]) -> Floats | None:
    """Shape (rows, names), or `None` if a column is absent or all are empty."""
    if not all(map(cells.__contains__, names)):
        return None
    columns = [cells[name] for name in names]
    if all(map(MISSING_CELLS.issuperset, columns)):
        return None
    try:
        values = np.array(columns, np.float32)
    except ValueError:
        values = np.array([_with_gaps(cells[name], name) for name in names], np.float32)
    return None if np.isnan(values).all() else values.T


def _with_gaps(column: Sequence[str], name: str) -> list[float]:
    values = []
    for row, cell in enumerate(column):
        try:
            # Spreadsheets in many languages write decimal commas.
            values.append(
                np.nan if cell.strip() in MISSING_CELLS else float(cell.replace(",", "."))
            )
        except ValueError:
            raise _RowError(f"{name} must be a number, not {cell[:20]!r}", row) from None
    return values
