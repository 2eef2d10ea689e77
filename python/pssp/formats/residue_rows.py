"""Turns a row for each residue into chains: the part that all such formats share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pssp.alphabets import UNLABELLED, standard_states, states_track
from pssp.errors import InputError
from pssp.formats.document import Document
from pssp.formats.units import in_our_units, rsa_from_areas
from pssp.records import Chain
from pssp.tracks import LETTERS, NUMBERS, Floats, TrackValue

MISSING = frozenset(["", "NA", "nan", "NaN", "None"])


@dataclass(frozen=True, slots=True)
class Section:
    """The rows under one header, of one protein or of several.

    Attributes:
        cells: Each column, under its name from `residue_columns.column_names`.
        lines: The line number of each row.
        id: From a title above the header, if there is one.
    """

    cells: Mapping[str, Sequence[str]]
    lines: Sequence[int]
    id: str = ""


def section_of(
    document: Document,
    names: Sequence[str],
    rows: Sequence[Sequence[str]],
    lines: Sequence[int],
    id: str = "",
) -> Section:
    """From rows that must each have a cell for every name."""
    for line, row in zip(lines, rows, strict=True):
        if len(row) != len(names):
            problem = f"{len(row)} fields, not {len(names)}: the row is cut off or damaged"
            raise document.error(problem, line)
    columns = zip(names, zip(*rows, strict=True), strict=True)
    return Section({name: column for name, column in columns if name}, lines, id)


def chains_of(document: Document, sections: Iterable[Section]) -> Iterator[Chain]:
    proteins = [protein for section in sections for protein in _split_proteins(section)]
    states = (_letters(protein.cells.get("states", ())) for protein in proteins)
    unnamed_track = states_track(map(standard_states, states))
    for number, protein in enumerate(proteins, 1):
        id = protein.id or document.nth_id(number, len(proteins))
        try:
            chain = _chain(protein, id, unnamed_track)
        except _RowError as error:
            raise document.error(error.problem, protein.lines[error.row], id) from None
        except InputError as error:
            raise document.error(str(error), protein.lines[0], id) from None
        yield document.chain(protein.lines[0], **chain)


@dataclass
class _RowError(Exception):
    problem: str
    row: int


def _split_proteins(section: Section) -> Iterator[Section]:
    """A protein ends where the id changes or the positions start again."""
    count, ids = len(section.lines), section.cells.get("id")
    edges = {0, count}
    if ids:
        edges.update(row for row in range(1, count) if ids[row] != ids[row - 1])
    if positions := section.cells.get("position"):
        edges.update(row for row, position in enumerate(positions) if position == positions[0])
    for start, end in pairwise(sorted(edges)):
        cells = {name: column[start:end] for name, column in section.cells.items()}
        yield Section(cells, section.lines[start:end], ids[start] if ids else section.id)


def _chain(protein: Section, id: str, unnamed_track: str) -> dict[str, object]:
    """The fields of one protein's chain."""
    cells = dict(protein.cells)
    positions = list(map(str.strip, cells.get("position", ())))
    _check_positions(positions)
    if "states" in cells:
        cells.setdefault(_track_of_states(cells, unnamed_track), cells["states"])
    if _are_numbers(cells.get("disorder", ())):  # NetSurfP's column holds the probability
        cells.setdefault("p_disorder", cells.pop("disorder"))
    sequence = _letter_track(cells, "residue", unknown="X")
    numbers = list(map(str.strip, cells.get("number", ())))
    return {
        "id": id,
        "sequence": sequence,
        "tracks": _tracks(cells, sequence),
        "numbers": tuple(numbers) if any(numbers) and numbers != positions else None,
    }


def _check_positions(positions: list[str]) -> None:
    first = 0 if positions[:1] == ["0"] else 1
    expected = list(map(str, range(first, first + len(positions))))
    if positions != expected:
        row = next(row for row, position in enumerate(positions) if position != expected[row])
        raise _RowError(f"position {positions[row]!r} where {expected[row]} should be", row)


def _track_of_states(cells: Mapping[str, Sequence[str]], by_letters: str) -> str:
    """Whether a column such as `SS` holds three states or eight. The other columns tell best."""
    if "ss8" in cells:
        return "ss3"
    if "ss3" in cells:
        return by_letters
    return "ss8" if "p8_T" in cells and "p3_H" not in cells else by_letters


def _are_numbers(column: Sequence[str]) -> bool:
    return any(character.isdigit() for cell in column for character in cell)


def _tracks(cells: Mapping[str, Sequence[str]], sequence: str) -> dict[str, TrackValue]:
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


def _letter_track(cells: Mapping[str, Sequence[str]], name: str, unknown: str = UNLABELLED) -> str:
    """A letter a row, or nothing if the column is absent or empty."""
    column = cells.get(name, ())
    if set(map(len, column)) == {1} and len(letters := _letters(column)) == len(column):
        return letters
    column = list(map(str.strip, column))
    if MISSING.issuperset(column):
        return ""
    for row, cell in enumerate(column):
        if len(cell) != 1 and cell not in MISSING:
            raise _RowError(f"{name} must be one letter, not {cell[:20]!r}", row)
    return _letters([unknown if cell in MISSING else cell for cell in column])


def _values(cells: Mapping[str, Sequence[str]], names: Sequence[str]) -> Floats | None:
    """Shape (rows, names), or `None` if a column is absent or all are empty."""
    if not all(name in cells for name in names):
        return None
    columns = [cells[name] for name in names]
    if all(map(MISSING.issuperset, columns)):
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
            values.append(np.nan if cell.strip() in MISSING else float(cell.replace(",", ".")))
        except ValueError:
            raise _RowError(f"{name} must be a number, not {cell[:20]!r}", row) from None
    return values
