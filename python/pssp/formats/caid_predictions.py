"""Disorder predictions as CAID takes them: `>id`, then position, residue, score and perhaps 1 or 0."""

import re
from collections.abc import Iterator

from pssp.formats.document import Document, first_word, records
from pssp.formats.residue_rows import Section, chains_of, section_of
from pssp.records import Chain

_START = re.compile(
    r"\s*(#.*\n\s*)*>.*\n\s*1[ \t]+[A-Za-z][ \t]+[0-9.eE+-]+([ \t]+[01])?[ \t]*(\n|$)"
)
_NAMES = "position", "residue", "p_disorder", "disorder"
_LETTERS = {"0": "O", "1": "D"}


def recognise(document: Document) -> bool:
    return bool(_START.match(document.head))


def read(document: Document) -> Iterator[Chain]:
    return chains_of(document, [_section(document, *record) for record in records(document)])


def _section(document: Document, header_line: int, header: str, texts: list[str]) -> Section:
    id = first_word(header)
    rows = {line: text.split() for line, text in enumerate(texts, header_line + 1) if text.strip()}
    if not rows:
        raise document.error("no rows follow this header", header_line, id)
    cells = [[*row[:3], *(_LETTERS.get(call, call) for call in row[3:])] for row in rows.values()]
    names = _NAMES if len(cells[0]) > 3 else _NAMES[:3]
    return section_of(document, names, cells, list(rows), id)
