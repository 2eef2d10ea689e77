"""Splits the text of an alignment into named rows: A3M or aligned FASTA, Stockholm or Clustal.

Biopython reads these too, but it takes three seconds for 100,000 rows of Stockholm.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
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


@dataclass(slots=True)
class _Block:
    """Lines that stand together in Stockholm or Clustal: each is a piece of one row."""

    lines: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def add(self, line: int, name: str, text: str) -> None:
        self.lines.append(line)
        self.names.append(name)
        self.texts.append(text)


def is_alignment(text: str) -> bool:
    return bool(_STOCKHOLM.match(text) or _CLUSTAL.match(text) or is_fasta(text))


def split_rows(text: str, source: str) -> list[Row]:
    if _STOCKHOLM.match(text):
        return _stockholm_rows(text.split("\n"), source)
    if _CLUSTAL.match(text):
        return _clustal_rows(text.split("\n"), source)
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
    blocks = [_Block()]
    ended = False
    for number, line in enumerate(lines, 1):
        words = line.split()
        if not words:
            blocks.append(_Block())
        elif ended:
            raise InputError.at(source, _SEVERAL, line=number)
        elif words[0] == _STOCKHOLM_END:
            ended = True
        elif not words[0].startswith("#"):
            blocks[-1].add(number, words[0], "".join(words[1:]))
        elif words[0] == "#=GS" and words[2:3] == ["DE"]:
            descriptions[words[1]] = " ".join([descriptions.get(words[1], ""), *words[3:]])
    if not ended:
        problem = f"the closing {_STOCKHOLM_END} is missing; the file is cut short"
        raise InputError.at(source, problem)
    return [
        Row(row.line, row.header + descriptions[row.header], row.text)
        if row.header in descriptions
        else row
        for row in _joined_blocks(blocks)
    ]


def _clustal_rows(lines: list[str], source: str) -> list[Row]:
    numbered = enumerate(lines, 1)
    title = next(line for _, line in numbered if line.strip())
    blocks = [_Block()]
    for number, line in numbered:
        if not line.lstrip(_CONSERVATION_MARKS):
            blocks.append(_Block())
        elif line.endswith(title):
            raise InputError.at(source, _SEVERAL, line=number)
        elif words := line.split():
            if len(words) > 2 and words[-1].isdigit():  # the count of residues
                words.pop()
            blocks[-1].add(number, words[0], "".join(words[1:]))
    return _joined_blocks(blocks)


def _joined_blocks(blocks: list[_Block]) -> list[Row]:
    """Join the pieces of each row. A name that repeats within a block is that of another row."""
    first, *others = [block for block in blocks if block.names] or blocks
    if all(block.names == first.names for block in others):
        texts = map("".join, zip(first.texts, *(block.texts for block in others), strict=True))
        return _joined_repeats(list(map(Row, first.lines, first.names, texts)))
    rows: dict[tuple[str, int], Row] = {}
    for block in blocks:
        seen: Counter[str] = Counter()
        for line, name, text in zip(block.lines, block.names, block.texts, strict=True):
            seen[name] += 1
            row = rows.get((name, seen[name]), Row(line, name, ""))
            rows[name, seen[name]] = Row(row.line, name, row.text + text)
    return list(rows.values())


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
