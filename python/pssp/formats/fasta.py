"""Splits FASTA, or a bare sequence, into records, holding no more than the limits allow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TextIO

from pssp.formats.document import first_word
from pssp.formats.sequences import LONGEST_SEQUENCE, TOO_LONG, letters_of, looks_wrapped

LONGEST_HEADER = 1_000_000

_GENBANK_START, _GENBANK_END = "ORIGIN", "//"


@dataclass(slots=True)
class Record:
    """A record before it is checked. `problem` is a fault that reading has already found."""

    line: int | None
    id: str
    lines: list[str] = field(default_factory=list)
    problem: str = ""
    labelled: bool = False


def bounded_lines(text: TextIO) -> Iterator[str]:
    """Lines, each cut just past the header limit; the rest of such a line is skipped on demand."""
    while line := text.readline(LONGEST_HEADER + 2):
        yield line
        while len(line) > LONGEST_HEADER + 1 and not line.endswith("\n"):
            line = text.readline(LONGEST_HEADER + 2)


def fasta_records(lines: Iterable[str], bare_id: str) -> Iterator[Record]:
    """A record past a limit is yielded as soon as that is known, and the rest of it dropped."""
    record: Record | None = None
    size, bare, numbered = 0, False, False
    for number, raw in enumerate(lines, 1):
        line = raw.strip()
        if not line.isalpha():
            line = line.lstrip("\ufeff")
            if line.startswith(">"):
                if record and not record.problem:
                    if bare:
                        record.problem = "text stands before the first header; give it one"
                    yield record
                record, size, bare = Record(number, first_word(line[:LONGEST_HEADER])), 0, False
                if len(raw.removesuffix("\n")) > LONGEST_HEADER + 1:
                    record.problem = "the header is over the limit of 1 MB; shorten it"
                    yield record
                continue
            if line.startswith((";", "#")) or line == _GENBANK_END:
                continue
            numbered = numbered or line[:1].isdigit() or line[-1:].isdigit()
            if not (line := letters_of(line)) and len(raw) <= LONGEST_HEADER:
                continue
        elif not size and line == _GENBANK_START:
            continue
        if record is None:
            record, bare = Record(number, bare_id), True
        if not record.problem:
            record.lines.append(line)
            size += len(line)
            if size > LONGEST_SEQUENCE + 1 or len(raw) > LONGEST_HEADER:
                record.problem = TOO_LONG
                yield record
    if record and not record.problem:
        if bare and len(record.lines) > 1:
            record.problem = _headerless_problem(record.lines, numbered)
        yield record


def _headerless_problem(lines: list[str], numbered: bool) -> str:
    if not "".join(lines).replace("*", "").isalpha():
        return (
            "not FASTA, a table or a bare sequence; give each sequence under a line such as >name"
        )
    if numbered or looks_wrapped(lines):
        return ""
    return (
        "these lines have no header, and could be one protein or many peptides; "
        "put a line such as >name above each sequence"
    )
