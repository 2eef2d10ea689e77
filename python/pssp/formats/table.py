"""The table: a header row, then a row a protein."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from pssp.alphabets import SEQUENCE_LETTERS, standard_states, stray_letter
from pssp.errors import InputError
from pssp.files import PathLike, open_bytes, open_text, source_name
from pssp.formats.document import Document
from pssp.formats.sequences import letters_of
from pssp.records import Chain, Prediction

Row = dict[str, str]

PREDICTION_HEADER = b"id\tsequence\tss3\tss8\tconfidence\n"

_DELIMITERS = "\t,;"
_KEY_COLUMNS = {"sequence", "ss3", "ss8"}
TITLE_LINES = 20
_LONGEST_HEADER = 1 << 16
_FORMULA = re.compile(r"'*[=+\-@]")
_NEEDS_QUOTES = re.compile(r'["\t,;\r\n]')

csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


def find_header(lines: Iterable[str]) -> tuple[int, str, list[str]] | None:
    """Read up to the header row; return its line number, delimiter and lower-case names."""
    for number, line in enumerate(islice(lines, TITLE_LINES), 1):
        if line.startswith(">"):
            break
        for delimiter in _DELIMITERS:
            reader = csv.reader(
                [line[:_LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True
            )
            cells = next(reader, [])
            names = [cell.strip().lower() for cell in cells]
            if len(names) > 1 and _KEY_COLUMNS & set(names):
                return number, delimiter, names
    return None


def parse_rows(lines: Iterable[str], source: str) -> Iterator[tuple[int, Row]]:
    """Yield the line number and the cells, by column name, of each row that is not empty."""
    lines = iter(lines)
    header = find_header(lines)
    if header is None or "id" not in header[2]:
        raise InputError.at(source, "no header row with the columns id, sequence, and ss3 or ss8")
    start, delimiter, names = header
    if repeated := {name for name in _KEY_COLUMNS | {"id"} if names.count(name) > 1}:
        raise InputError.at(source, f"the column {repeated.pop()} stands twice", line=start)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    named = max(index for index, name in enumerate(names) if name) + 1
    try:
        for raw in reader:
            cells = [*map(str.strip, raw), *[""] * (named - len(raw))]
            row = dict(zip(names, cells, strict=False))
            if not any(cells) or (row["id"].lower() == "id" and find_header([delimiter.join(raw)])):
                continue
            if any(cells[len(names) :]):
                problem = f"{len(cells)} cells under {len(names)} columns; quote cells that hold "
                raise InputError.at(source, problem + repr(delimiter), line=start + reader.line_num)
            if delimiter != "\t":
                row["id"] = from_csv_text(row["id"])
            yield start + reader.line_num, row
    except csv.Error as error:
        raise InputError.at(source, str(error), line=start + reader.line_num) from error


def read_rows(path: PathLike) -> Iterator[tuple[int, Row]]:
    with open_text(path) as lines:
        yield from parse_rows(lines, source_name(path))


def chain_of(row: Row, source: object, line: int) -> Chain:
    ss3 = standard_states(row["ss3"]) if row.get("ss3") else None
    ss8 = standard_states(row["ss8"]) if row.get("ss8") else None
    sequence = letters_of(row.get("sequence", "")).upper()
    if len(sequence) == len(ss8 or ss3 or "") + 1:
        sequence = sequence.removesuffix("*")
    try:
        if not row["id"]:
            raise InputError("the id is empty")
        if stray := stray_letter(sequence, SEQUENCE_LETTERS):
            raise InputError(f"{stray!r} is no amino acid")
        breaks = row.get("breaks", "").split()
        if not all(map(str.isdecimal, breaks)):
            raise InputError("breaks must be whole numbers with spaces between them")
        digits = row.get("confidence", "")  # which a spreadsheet may have rounded, as a number
        return Chain(
            id=row["id"],
            sequence=sequence,
            ss3=ss3,
            ss8=ss8,
            breaks=tuple(sorted(set(map(int, breaks)))) if breaks else (),
            confidence=digits if digits.isdecimal() and len(digits) == len(sequence) else None,
        )
    except InputError as error:
        raise InputError.at(source, str(error), line=line, id=row["id"]) from None


def recognise(document: Document) -> bool:
    header = find_header(document.head.splitlines())
    return header is not None and "id" in header[2]


def read(document: Document) -> Iterator[Chain]:
    for line, row in parse_rows(document.lines(), document.source):
        yield chain_of(row, document.source, line)


def tsv_row(cells: Sequence[str]) -> str:
    """A row whose first cell, the id, is quoted if a reader would otherwise misread it."""
    first = (
        _quoted(cells[0]) if cells[0].startswith('"') or not cells[0].isprintable() else cells[0]
    )
    return "\t".join([first, *cells[1:]]) + "\n"


def csv_text(text: str) -> str:
    """A CSV cell that a spreadsheet shows as text; `from_csv_text` undoes it."""
    text = "'" + text if _FORMULA.match(text) else text
    return _quoted(text) if _NEEDS_QUOTES.search(text) else text


def from_csv_text(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def format_chains(chains: Sequence[Chain]) -> Iterator[str]:
    """The table of labelled chains, with the columns that any of them fills."""
    columns = [name for name in ("ss3", "ss8") if any(getattr(each, name) for each in chains)]
    broken = any(each.breaks for each in chains)
    yield tsv_row(["id", "sequence", *columns] + ["breaks"] * broken)
    for each in chains:
        states = [getattr(each, name) or "" for name in columns]
        yield tsv_row(
            [each.id, each.sequence, *states] + [" ".join(map(str, each.breaks))] * broken
        )


def has_column(path: PathLike, name: str) -> bool:
    with open_bytes(path) as file:
        header = find_header(file.read(_LONGEST_HEADER).decode("utf-8-sig", "replace").splitlines())
    return header is not None and name.lower() in header[2]


def write(prediction: Prediction) -> bytes:
    cells = [prediction.id, prediction.sequence, prediction.ss3, prediction.ss8 or ""]
    return tsv_row([*cells, prediction.confidence]).encode()
