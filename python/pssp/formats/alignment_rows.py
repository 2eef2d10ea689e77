"""Splits the text of an alignment into named rows: A3M or aligned FASTA, Stockholm or Clustal.

Biopython reads these too, but it takes three seconds for 100,000 rows of Stockholm.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pssp.errors import InputError
from pssp.formats.fasta import COMMENT_MARKS, is_fasta, split_records

_STOCKHOLM = re.compile(r"\s*# ?STOCKHOLM")
_CLUSTAL = re.compile(r"\s*(CLUSTAL|PROBCONS|MSAPROBS|\w+ .*multiple sequence alignment)")
_STOCKHOLM_END = "//"
_CONSERVATION_MARKS = "*:. \t"
_SEVERAL = "a second alignment starts here; give each its own file"


class Row(NamedTuple):
    """`text` is as it was written, without blanks. `line` is where the row starts."""

    line: int
    header: str
    text: str


def is_alignment(text: str) -> bool:
    return bool(_STOCKHOLM.match(text) or _CLUSTAL.match(text) or is_fasta(text))


def split_rows(text: str, source: str) -> list[Row]:
    if _STOCKHOLM.match(text):
        return _stockholm_rows(text.split("\n"), source)
    if _CLUSTAL.match(text):
        return _joined_blocks(_clustal_pieces(text.split("\n"), source))
    return _fasta_rows(text, source)


def _fasta_rows(text: str, source: str) -> list[Row]:
    """MMseqs2, and so ColabFold, ends the result of each search with a NUL."""
    rows: list[Row] = []
    lines_before = 0
    for search in text.split("\0"):
        found = [
            Row(lines_before + line, header.strip(), _without_blanks(body))
            for line, header, body in split_records([search])
            if header is not None
        ]
        if search.strip() and not is_fasta(search):
            raise InputError.at(source, "a NUL stands inside a record", line=lines_before + 1)
        if rows and found and found[0].text != rows[0].text:
            raise InputError.at(source, _SEVERAL, line=found[0].line)
        rows += found
        lines_before += search.count("\n")
    return rows


def _without_blanks(body: str) -> str:
    if "#" in body or ";" in body:
        lines = (line.strip().lstrip("\ufeff") for line in body.split("\n"))
        body = "".join(line for line in lines if not line.startswith(COMMENT_MARKS))
    return "".join(body.split())


def _stockholm_rows(lines: list[str], source: str) -> list[Row]:
    descriptions: dict[str, str] = {}
    pieces: list[Row | None] = []
    end = 0
    for number, line in enumerate(lines, 1):
        words = line.split()
        if not words:
            pieces.append(None)
        elif end:
            raise InputError.at(source, _SEVERAL, line=number)
        elif words[0] == _STOCKHOLM_END:
            end = number
        elif not words[0].startswith("#"):
            pieces.append(Row(number, words[0], "".join(words[1:])))
        elif words[0] == "#=GS" and words[2:3] == ["DE"]:
            descriptions[words[1]] = " ".join([descriptions.get(words[1], ""), *words[3:]])
    if not end:
        raise InputError.at(
            source, f"the closing {_STOCKHOLM_END} is missing; the file is cut short"
        )
    return [
        Row(row.line, row.header + descriptions[row.header], row.text)
        if row.header in descriptions
        else row
        for row in _joined_blocks(pieces)
    ]


def _clustal_pieces(lines: list[str], source: str) -> Iterator[Row | None]:
    filled = (number for number, line in enumerate(lines, 1) if line.strip())
    title = next(filled)
    for number, line in enumerate(lines[title:], title + 1):
        if not line.strip(_CONSERVATION_MARKS):
            yield None
            continue
        if line.lstrip("\ufeff") == lines[title - 1]:
            raise InputError.at(source, _SEVERAL, line=number)
        name, *groups = line.split()
        if len(groups) > 1:
            groups = [group for group in groups if not group.isdigit()]  # the count of residues
        yield Row(number, name, "".join(groups))


def _joined_blocks(pieces: Iterable[Row | None]) -> list[Row]:
    """Join the pieces of each row. `None` parts two blocks; a name may repeat within a block."""
    rows: dict[tuple[str, int], tuple[int, list[str]]] = {}
    in_block: dict[str, int] = {}
    for piece in pieces:
        if piece is None:
            in_block = {}
            continue
        line, name, text = piece
        occurrence = in_block[name] = in_block.get(name, 0) + 1
        if row := rows.get((name, occurrence)):
            row[1].append(text)
        else:
            rows[name, occurrence] = line, [text]
    joined = [Row(line, name, "".join(texts)) for (name, _), (line, texts) in rows.items()]
    return _joined_repeats(joined)


def _joined_repeats(rows: list[Row]) -> list[Row]:
    """Where the whole list of names repeats, those are blocks that no blank line parts."""
    names = [row.header for row in rows]
    repeats = math.gcd(*Counter(names).values())
    count = len(names) // max(repeats, 1)
    if repeats == 1 or count == 1 or names != names[:count] * repeats:
        return rows
    return [
        row._replace(text="".join(piece.text for piece in rows[index::count]))
        for index, row in enumerate(rows[:count])
    ]
