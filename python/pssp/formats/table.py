"""The table: a header row, then a row a protein."""

import csv
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

from pssp.alphabets import SEQUENCE_LETTERS, stray_letter
from pssp.errors import InputError
from pssp.files import PathLike, decoded, open_bytes, stem
from pssp.formats.document import Document
from pssp.formats.rows import (
    STATE_COLUMNS,
    Header,
    RowError,
    as_csv_text,
    find_header,
    split_header_row,
    split_rows,
)
from pssp.formats.sequences import letters_of
from pssp.formats.track_cells import CELL_TRACKS, MISSING_CELLS, TrackReader, track_cell
from pssp.outputs import check_extension, content_suffix, write_text
from pssp.records import Chain, Prediction, Protein
from pssp.tracks import LETTERS, TrackValue

TABLE_SUFFIXES = ".tsv", ".csv"

_PREDICTION_TRACKS = list(dict.fromkeys(["ss3", "ss8", "confidence", *LETTERS]))
PREDICTION_HEADER = "\t".join(["id", "sequence", *_PREDICTION_TRACKS]).encode() + b"\n"

_NUMBER = re.compile(r"[+-]?[0-9.]+(e[+-]?[0-9]+)?", re.IGNORECASE)

# `writerow` returns what its file's `write` does, which here is the row itself. Cells are quoted if
# they hold a character of the line's ending, so that has both.
_ROW_WRITERS = {
    (delimiter, quoting): csv.writer(
        SimpleNamespace(write=str), delimiter=delimiter, quoting=quoting, lineterminator="\r\n"
    )
    for delimiter in "\t,"
    for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
}


class RowReader:
    """What a row says of its protein, but for the sequence and the tracks."""

    def __init__(self, header: Header, source: str) -> None:
        self._stem, self._rows = stem(source), 0
        self._id, self._breaks = header.columns.get("id"), header.columns.get("breaks")
        # A PDB entry's id names a protein only together with a chain.
        is_entry = self._id is not None and header.names[self._id].startswith("pdb")
        self._chain = header.columns.get("chain") if is_entry else None
        taken = self._id, self._breaks, header.columns.get("sequence")
        self._others = [
            (index, name) for index, name in enumerate(header.names) if name and index not in taken
        ]

    def next_id(self, cells: Sequence[str]) -> str:
        """The row's id; in a table with none, the file's name and the row's number."""
        if self._id is None:
            self._rows += 1
            return f"{self._stem}_{self._rows}"
        if self._chain is not None and cells[self._chain]:
            return f"{cells[self._id]}_{cells[self._chain]}"
        return cells[self._id]

    def breaks(self, cells: Sequence[str]) -> tuple[int, ...]:
        if self._breaks is None or cells[self._breaks] in MISSING_CELLS:
            return ()
        # pandas takes a column of single numbers and empty cells for floats.
        numbers = [number.removesuffix(".0") for number in cells[self._breaks].split()]
        if not all(map(str.isdecimal, numbers)):
            raise InputError("breaks must be whole numbers with spaces between them")
        return tuple(sorted(set(map(int, numbers))))

    def other_cells(self, cells: Sequence[str], taken: Container[int] = ()) -> dict[str, str]:
        if not self._others:
            return {}
        return {name: cells[index] for index, name in self._others if index not in taken}


def recognise(document: Document) -> bool:
    return find_header(document.head.splitlines()) is not None


def has_tracks(document: Document) -> bool:
    return any(isinstance(record, Chain) for _, record in read_records(document))


def read(document: Document) -> Iterator[Chain]:
    for line, record in read_records(document):
        if not isinstance(record, Chain):
            problem = "there are no states; give them as ss3 or ss8, or run pssp predict first"
            raise document.error(problem, line, record.id)
        yield record


def read_records(document: Document) -> Iterator[tuple[int, Protein]]:
    """Yield each row's line number and record, which is a `Chain` if the row has any track."""
    try:
        header, lines = split_header_row(document.lines())
        rows = list(split_rows(header, lines, header.line))
    except RowError as error:
        raise document.error(str(error), error.line) from None
    reader = RowReader(header, document.source)
    track_reader = TrackReader(header, document.source, [cells for _, cells in rows])
    sequence_index = header.columns.get("sequence")
    for line, cells in rows:
        id = reader.next_id(cells)
        try:
            if not id:
                raise InputError("the id is empty")
            written = "" if sequence_index is None else cells[sequence_index]
            sequence, tracks = _sequence_and_tracks(written, cells, track_reader)
            breaks = reader.breaks(cells)
        except InputError as error:
            raise document.error(str(error), line, id) from None
        columns = reader.other_cells(cells, track_reader.indices)
        description = columns.get("description", "")
        fields: dict[str, Any] = {"description": description, "breaks": breaks, "columns": columns}
        if tracks:
            yield line, document.chain(line, id=id, sequence=sequence, tracks=tracks, **fields)
        else:
            yield line, Protein(id, written, **fields)


def _sequence_and_tracks(
    written: str, cells: Sequence[str], track_reader: TrackReader
) -> tuple[str, dict[str, TrackValue]]:
    sequence = letters_of(written).upper()
    tracks = track_reader.read(cells, len(sequence.removesuffix("*")))
    if not tracks:
        return sequence, tracks
    if written in MISSING_CELLS and len(written) != len(next(iter(tracks.values()))):
        return "", tracks
    if stray := stray_letter(sequence, SEQUENCE_LETTERS):
        raise InputError(f"{stray!r} is no amino acid")
    if sequence.endswith("*"):  # a stop is no residue, and nothing is predicted for it
        sequence = sequence[:-1]
        tracks = {
            name: value[:-1] if len(value) == len(sequence) + 1 else value
            for name, value in tracks.items()
        }
    return sequence.replace("*", "X"), tracks


def column_names(path: PathLike) -> list[str]:
    """The names in a table's header, in lower case; none if the file is no table."""
    with open_bytes(path) as file:
        header = find_header(decoded(file))
    return list(header.names) if header else []


def _row(cells: Iterable[str], delimiter: str, quoting: int = csv.QUOTE_MINIMAL) -> str:
    return str(_ROW_WRITERS[delimiter, quoting].writerow(cells)).removesuffix("\r\n")


def tsv_row(cells: Iterable[str]) -> str:
    return _row(cells, "\t") + "\n"


def csv_text(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text; `from_csv_text` undoes it."""
    may_be_split = ";" in text or "\t" in text  # by a spreadsheet that takes these for delimiters
    return _row([as_csv_text(text)], ",", csv.QUOTE_ALL if may_be_split else csv.QUOTE_MINIMAL)


def format_chains(
    chains: Sequence[Protein], *, columns: bool = False, delimiter: str = "\t"
) -> Iterator[str]:
    """The lines of a table with the tracks and breaks that any of `chains` has.

    With `columns`, it has their other columns too. With commas, no cell is left a formula.
    """
    all_tracks = [chain.tracks if isinstance(chain, Chain) else {} for chain in chains]
    filled = {name for tracks in all_tracks for name in tracks if name in CELL_TRACKS}
    filled |= {"breaks" for chain in chains if chain.breaks}
    order = dict.fromkeys([*STATE_COLUMNS, "breaks", *CELL_TRACKS])
    others = [name for chain in chains for name in chain.columns or ()] if columns else []
    ours = ["id", "sequence", *(name for name in order if name in filled)]
    others = [name for name in dict.fromkeys(others) if name not in ours]
    yield _line([*ours, *others], delimiter)
    for chain, tracks in zip(chains, all_tracks, strict=True):
        breaks = " ".join(map(str, chain.breaks))
        cells = [breaks if name == "breaks" else track_cell(name, tracks) for name in ours[2:]]
        other_cells = [(chain.columns or {}).get(name, "") for name in others]
        yield _line([chain.id, chain.sequence, *cells, *other_cells], delimiter)


def write_chains(path: PathLike, chains: Sequence[Protein], *, columns: bool = False) -> None:
    """Write the table of `format_chains`: as CSV if the name says so, and otherwise with tabs."""
    check_extension(path, TABLE_SUFFIXES)
    delimiter = "," if content_suffix(path) == ".csv" else "\t"
    write_text(path, format_chains(chains, columns=columns, delimiter=delimiter))


def _line(cells: Sequence[str], delimiter: str) -> str:
    if delimiter == "\t":
        return tsv_row(cells)
    id, *rest = cells
    rest = [cell if not cell or _NUMBER.fullmatch(cell) else csv_text(cell) for cell in rest]
    return ",".join([csv_text(id), *rest]) + "\n"


def write(prediction: Prediction) -> bytes:
    id, tracks = prediction.id, prediction.tracks
    cells = [id if id.isalnum() else _row([id], "\t"), prediction.sequence]
    cells += [str(tracks.get(name, "")) for name in _PREDICTION_TRACKS]
    return ("\t".join(cells) + "\n").encode()
