"""Reads a row a residue, under a header: our CSV, SPOT-1D, SPIDER3, NetSurfP, Porter and the like.

A file is cut at its headers into tables, each table into cells, and `residue_rows` makes chains of
those. What is peculiar to one tool has a function of its own here.
"""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

import numpy as np

from pssp.formats.columns import plain_name
from pssp.formats.document import Document, first_word
from pssp.formats.residue_columns import column_names, is_residue_header
from pssp.formats.residue_rows import Section, chains_of, section_of
from pssp.formats.rows import from_csv_text
from pssp.formats.track_cells import MISSING_CELLS
from pssp.formats.units import rsa_from_netsurfp
from pssp.records import Chain
from pssp.tracks import LETTERS

log = logging.getLogger(__name__)

_TITLE_LINES = 20
_ROWS_TO_JUDGE_BY = 6
_DELIMITERS = "\t,;"
_EMPTY_ROW = " \t\n,;"
# What most rows have and no header has, to spare them the search for column names.
_NUMBER = re.compile(r"[\s,;]-?[0-9]+[.\s,;]")
_RESIDUE_ROW = re.compile(r"\s*[0-9]+([\s,;]+[A-Z]){2}[\s,;]")
_ONE_LETTER_COLUMNS = "ss3", "ss8", "states", "residue"
_BIOLIB_COLUMN = "q8(g)"


@dataclass(frozen=True, slots=True)
class _Header:
    """Attributes:
    delimiter: `None` where blanks part the cells.
    names: Ours for the columns.
    width: The count of columns, less the empty cells that end the header.
    """

    delimiter: str | None
    names: list[str]
    width: int
    is_netsurfp: bool


@dataclass(slots=True)
class _Table:
    header: _Header
    header_line: int
    title: str
    lines: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)


def recognise(document: Document) -> bool:
    """A table with a row a protein may have the same header, but not one letter in a cell."""
    lines = (line for line in document.head.split("\n") if line.strip(_EMPTY_ROW))
    for line in islice(lines, _TITLE_LINES):
        if header := _as_header(line):
            return _are_rows_of_residues(header, list(islice(lines, _ROWS_TO_JUDGE_BY)))
    return False


def _are_rows_of_residues(header: _Header, texts: list[str]) -> bool:
    texts = [text for text in texts if not _as_header(text)]
    if not texts:
        return "position" in header.names
    names, rows = _names_and_rows(header, texts)
    rows = [row for row in rows if len(row) == len(names)]
    if "id" in names and not {"position", "residue"} & set(names):
        # Shares of helix, strand and coil look like probabilities, but come once for an id.
        return len({row[names.index("id")] for row in rows}) < len(rows)
    columns = [names.index(name) for name in _ONE_LETTER_COLUMNS if name in names]
    cells = [row[column].strip() for row in rows for column in columns]
    longer = [cell for cell in cells if len(cell) > 1 and cell not in MISSING_CELLS]
    return 2 * len(longer) < len(cells) or not cells


def read(document: Document) -> Iterator[Chain]:
    chains = chains_of(document, [_section(document, table) for table in _tables(document)])
    return map(_from_biolib, chains) if _BIOLIB_COLUMN in document.head else chains


def _as_header(line: str) -> _Header | None:
    return None if line[0].isdecimal() or _NUMBER.search(line) else _parse_header(line)


@lru_cache(maxsize=64)  # the files of a folder have the same header
def _parse_header(line: str) -> _Header | None:
    line = line.removeprefix("\ufeff").removesuffix("\n")
    delimiter = max(_DELIMITERS, key=line.count) if set(line) & set(_DELIMITERS) else None
    [cells] = _split([line], delimiter)
    names, theirs = column_names(cells), set(map(plain_name, cells))
    if "sequence" in theirs or not is_residue_header(names):
        return None
    named = max(index for index, cell in enumerate(cells) if cell.strip()) + 1
    return _Header(delimiter, names, named, is_netsurfp="p[q3_h]" in theirs)


def _tables(document: Document) -> list[_Table]:
    """Cut the file at each header, and at each title such as `>id`."""
    tables: list[_Table] = []
    title, has_ids = "", False
    for number, line in enumerate(document.lines(), 1):
        if not line.strip(_EMPTY_ROW):
            continue
        if line.startswith(">") and not has_ids:
            if title:
                raise document.error("no rows follow this title", number - 1, title)
            title = first_word(line)
        elif header := _as_header(line):
            tables.append(_Table(header, number, title))
            title, has_ids = "", "id" in header.names
        elif tables:
            if title:  # with no header of its own
                tables.append(_Table(tables[-1].header, number, title))
                title = ""
            tables[-1].lines.append(number)
            tables[-1].texts.append(line)
        elif _RESIDUE_ROW.match(line):
            raise document.error("this row has no header above it", number)
    if title:
        raise document.error("the file ends before this protein's rows", id=title)
    return tables


def _section(document: Document, table: _Table) -> Section:
    if not table.texts:
        raise document.error("no rows follow this header", table.header_line, table.title)
    names, rows = _names_and_rows(table.header, table.texts)
    section = section_of(document, names, rows, table.lines, table.title)
    if cells := section.cells.get("id"):
        # NetSurfP writes the whole FASTA header.
        ids = {
            cell: first_word(cell) if table.header.is_netsurfp else from_csv_text(cell.strip())
            for cell in set(cells)
        }
        return replace(section, cells={**section.cells, "id": [ids[cell] for cell in cells]})
    return section


def _names_and_rows(header: _Header, texts: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    names, delimiter = header.names, header.delimiter
    if delimiter == "\t" and delimiter not in texts[0]:  # tabs in the header alone
        delimiter = None
    rows = _split(texts, delimiter)
    names = names[: max(header.width, len(rows[0]))]
    first_row = _without_empty_tail(rows[0], len(names))
    if len(first_row) == len(names) - 1 and first_row[0].isalpha() and names[0] == "position":
        names = names[1:]  # one release of SPIDER3 has nothing under its "#"
    elif len(first_row) == len(names) + 1 and first_row[0].isdecimal() and not header.is_netsurfp:
        names = ["", *names]  # R writes no header above its row names
    if max(map(len, rows)) > len(names):
        rows = [_without_empty_tail(row, len(names)) for row in rows]
        if header.is_netsurfp and names[0] == "id":
            rows = [_with_whole_id(row, len(names)) for row in rows]
    return names, rows


def _split(texts: Iterable[str], delimiter: str | None) -> list[list[str]]:
    """Each line by itself, so that a stray quote cannot swallow the rows after it."""
    if delimiter is None:
        return [text.replace('"', "").split() for text in texts]
    return [
        next(csv.reader([text.rstrip("\n")], delimiter=delimiter, skipinitialspace=True))
        if '"' in text
        else text.rstrip("\n").split(delimiter)
        for text in texts
    ]


def _without_empty_tail(row: list[str], width: int) -> list[str]:
    return row if "".join(row[width:]).strip() else row[:width]


def _with_whole_id(row: list[str], width: int) -> list[str]:
    """NetSurfP quotes nothing, so each comma in its first column makes a further cell."""
    id_cells = max(len(row) - width, 0) + 1
    return [",".join(row[:id_cells]), *row[id_cells:]]


def _from_biolib(chain: Chain) -> Chain:
    """NetSurfP's early BioLib layout has no areas, and chose its letters by comparing numbers as
    text, so that `8.3e-05` beat `0.99`. Its probabilities are what it predicted.
    """
    tracks = dict(chain.tracks)
    if chain.sequence and chain.rsa is not None:
        tracks["rsa"] = rsa_from_netsurfp(chain.sequence, chain.rsa)
    for name, track in LETTERS.items():
        if track.source in tracks:
            tracks[name] = track.decode(np.asarray(tracks[track.source]))
    if any(tracks.get(name) != chain.tracks.get(name) for name in ("ss3", "ss8")):
        log.warning(
            "%s: the q3 and q8 letters contradict the probabilities beside them, a fault of this "
            "NetSurfP layout; using the most probable states",
            chain.id,
        )
    return replace(chain, tracks=tracks)
