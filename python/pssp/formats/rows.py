"""Finds the header of a table with a row a protein, and splits the rows under it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from pssp.formats.columns import COLUMN_NAMES, find_columns, plain_name
from pssp.tracks import LETTERS, NUMBERS

TITLE_LINES = 20
STATE_COLUMNS = "ss3", "ss8", "states"

_DELIMITERS = "\t,;"
_LONGEST_HEADER = 1 << 16
_CONTENT_COLUMNS = ["sequence", *STATE_COLUMNS, *LETTERS, *NUMBERS]
_KNOWN_COLUMNS = ["id", "chain", "description", "breaks", "mask", "confidence", *_CONTENT_COLUMNS]
_FORMULA = re.compile(r"'*[=+\-@]")
_LETTERS_CELL = re.compile(r' *("?)[A-Za-z*?][A-Za-z*? -]*\1\s*')
_STRAY_QUOTE = "a quote opens a cell and does not close it; remove the quote, or close it"

csv.field_size_limit(max(csv.field_size_limit(), 1 << 24))


def as_csv_text(cell: str) -> str:
    """A cell that a spreadsheet shows as text, and does not take for a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def from_csv_text(cell: str) -> str:
    """Undo `as_csv_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


class RowError(ValueError):
    """A fault in a table's layout. The caller knows the file's name, and its first line's number."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


@dataclass(frozen=True)
class Header:
    """Attributes:
    names: Of each column, in lower case.
    is_padded: A blank follows its delimiters.
    has_row_names: R writes a first column of these with no cell in the header; `names` has one.
    """

    line: int
    delimiter: str
    names: tuple[str, ...]
    is_padded: bool = False
    has_row_names: bool = False

    @cached_property
    def columns(self) -> dict[str, int]:
        """The index of each column that pssp knows, by our name for it."""
        columns = find_columns(self.names, _KNOWN_COLUMNS)
        if "id" not in columns and not self.names[0]:  # the index of pandas or R
            columns["id"] = 0
        return columns

    @cached_property
    def key(self) -> int:
        """The index of the sequences or, without those, of the states or another track."""
        return next(self.columns[name] for name in _CONTENT_COLUMNS if name in self.columns)

    def looks_like_row(self, line: str) -> bool:
        """No such line is accepted inside a quoted cell, so one always starts a row."""
        cells = line.split(self.delimiter)
        if len(cells) < len(self.names) or not _LETTERS_CELL.fullmatch(cells[self.key]):
            return False
        is_prose = all(cell.startswith(" ") for cell in cells[1:])
        return self.is_padded or not is_prose


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _is_header(cells: Sequence[str]) -> bool:
    found = find_columns(cells, ["id", *_CONTENT_COLUMNS])
    if len(cells) < 2 or not found.keys() - {"id"}:
        return False
    # A title may have a word such as "peptide" between commas; a row, the sequence PEPTIDE.
    return len(found) > 1 or any(plain_name(cell) in ("sequence", "seq") for cell in cells)


def find_header(lines: Iterable[str]) -> Header | None:
    """The first of the top lines that names an id and a sequence or track, or else a sequence."""
    headers = []
    for number, line in enumerate(islice(lines, TITLE_LINES), 1):
        if line.startswith(">"):
            break
        for delimiter in _DELIMITERS:
            if delimiter in line and _is_header(cells := _cells(line[:_LONGEST_HEADER], delimiter)):
                names = tuple(cell.strip().lower() for cell in cells)
                header = Header(number, delimiter, names, is_padded=f"{delimiter} " in line)
                if len(header.columns) > 1:
                    return header
                headers.append(header)
    return headers[0] if headers else None


def split_header_row(lines: Iterator[str]) -> tuple[Header, Iterator[str]]:
    """The header of a table that `find_header` knows, and the lines that follow it."""
    top = list(islice(lines, TITLE_LINES + 1))
    if (header := find_header(top)) is None:
        raise RowError("no header row with the columns id, sequence, and ss3 or ss8", 0)
    for name in ("id", "sequence", *STATE_COLUMNS):
        written = header.names[header.columns[name]] if name in header.columns else ""
        if written and header.names.count(written) > 1:
            raise RowError(f"the column {written} stands twice", header.line)
    below = top[header.line :]
    first_row = next((line for line in below if line.strip(_DELIMITERS + " \n")), "")
    if _has_row_names(header, top[header.line - 1], _cells(first_row, header.delimiter)):
        header = replace(header, names=("", *header.names), has_row_names=True)
    return header, chain(below, lines)


def _has_row_names(header: Header, header_line: str, cells: Sequence[str]) -> bool:
    if len(cells) != len(header.names) + 1 or not cells[-1].strip():
        return False
    # Without R's quotes, the spare cell might be the last one instead.
    return header_line.startswith('"') or (cells[0].isdigit() and not _is_upper(cells[header.key]))


def _is_upper(cell: str) -> bool:
    return cell.isalpha() and cell.isupper()


def split_rows(header: Header, lines: Iterable[str], line: int) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and a cell for each column, of each row that is not empty.

    `line` is the number of the line before `lines`.
    """
    width, delimiter, key = len(header.names), header.delimiter, header.key
    content_names = {name for ours in _CONTENT_COLUMNS for name in COLUMN_NAMES[ours]}
    id_index = header.columns.get("id", key)
    header_names = {*COLUMN_NAMES["id"], *content_names, *filter(None, header.names)}
    lines = iter(lines)
    quoted_rows = _QuotedRows(header, lines)
    for text in lines:
        first_line = line = line + 1
        if '"' in text:
            cells, further_lines = quoted_rows.split(text, line)
            line += further_lines
        else:
            cells = text.split(delimiter)
        cells = list(map(str.strip, cells))
        if delimiter != "\t" and "'" in text:
            cells = list(map(from_csv_text, cells))
        if not any(cells):
            continue
        given = len(cells)
        if given != width:
            cells += [""] * (width - given)
        suspect = cells[id_index].lower() in header_names or cells[key].lower() in header_names
        if suspect and _repeats_header(header, cells[:given], first_line):
            continue
        if given != width and (any(cells[width:]) or header.has_row_names):
            problem = f"{given} cells under {width} columns; quote cells that hold {delimiter!r}"
            raise RowError(problem, first_line)
        yield first_line, cells


class _QuotedRows:
    """Splits rows that hold quotes, and may run on into further `lines`."""

    def __init__(self, header: Header, lines: Iterator[str]) -> None:
        self._header, self._lines = header, lines
        self._row_start: list[str] = []
        self._reader = csv.reader(self._feed(), delimiter=header.delimiter, skipinitialspace=True)

    def _feed(self) -> Iterator[str]:
        while True:
            if self._row_start:
                yield self._row_start.pop()
            elif (line := next(self._lines, None)) and not self._header.looks_like_row(line):
                yield line
            else:
                raise csv.Error(_STRAY_QUOTE)

    def split(self, text: str, line: int) -> tuple[list[str], int]:
        """The cells of the row that starts with `text`, and the number of its further lines."""
        self._row_start.append(text)
        lines_before = self._reader.line_num
        try:
            cells = next(self._reader)
        except csv.Error as error:
            raise RowError(str(error), line) from None
        further_lines = self._reader.line_num - lines_before - 1
        if further_lines and self._swallows_short_row(cells):
            raise RowError(_STRAY_QUOTE, line)
        return cells, further_lines

    def _swallows_short_row(self, cells: Sequence[str]) -> bool:
        """A remark may hold commas and line breaks; but hardly tabs, and a sequence neither."""
        delimiter, key = self._header.delimiter, self._header.key
        suspects = cells if delimiter == "\t" else cells[key : key + 1]
        return any("\n" in cell and delimiter in cell for cell in suspects)


def _repeats_header(header: Header, cells: Sequence[str], line: int) -> bool:
    """Tables joined by `cat` repeat their header, which must be the same."""
    names = [cell.lower().strip('\ufeff"') for cell in cells]
    if [*filter(None, names)] == [*filter(None, header.names)]:
        return True
    is_peptide = "PEPTIDE" in cells[header.key : header.key + 1]  # everyone's first try
    # SS, PHI and RSA are peptides too, so only a name for sequences or states tells.
    names_content = find_columns(names, ["sequence", "ss3", "ss8"])
    if "sequence" in names or (names_content and find_columns(names, ["id"]) and not is_peptide):
        raise RowError("a second header, with other columns; give each table as a file", line)
    return False
