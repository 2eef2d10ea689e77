"""Splits FASTA into records, whether they hold sequences or states."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain

COMMENT_MARKS = "#", ";"

_RECORD_START = re.compile("\n[ \t\ufeff]*>")  # files joined by `cat` keep their BOMs
_FASTA = re.compile(r"(\s*[#;].*\n)*+\s*>")

_HHSUITE_ANNOTATIONS = {
    "ss_pred": r"(?i)[HGIEBTSCL.\s-]+",
    "ss_dssp": r"(?i)[HGIEBTSCLP~.\s-]+",
    "ss_conf": r"[0-9.\s-]+",
    "sa_dssp": r"(?i)[A-F.\s-]+",
    "aa_dssp": r"(?i)[A-Z.\s-]+",
}


def is_fasta(head: str) -> bool:
    """Whether a header comes first, comments apart."""
    return bool(_FASTA.match(head))


def starts_record(line: str) -> bool:
    return bool(_RECORD_START.match("\n" + line))


def split_records(
    blocks: Iterable[str], longest: float = math.inf
) -> Iterator[tuple[int, str | None, str]]:
    """Yield the line number, the header without its `>`, and the text under it, of each record.

    `blocks` are the text, cut anywhere. Text before the first header, comments apart, comes as a
    record whose header is `None`. To bound the memory, a record is yielded as soon as it has more
    than `longest` characters, and the rest of it is dropped.

    >>> list(split_records([">a b\\nMK\\nV\\n>", "c\\nW"]))
    [(1, 'a b', 'MK\\nV'), (4, 'c', 'W')]
    """
    line, unfinished = 0, "\n"  # as if line 0 were an empty header
    cut_short = False
    for block in chain(blocks, ["\n>"]):
        *records, unfinished = _RECORD_START.split(unfinished + block)
        if cut_short and records:
            line += records.pop(0).count("\n") + 1
            cut_short = False
        too_long = len(unfinished) > longest
        if too_long and not cut_short:
            records.append(unfinished)
        for record in records:
            header, _, body = record.partition("\n")
            if line:
                yield line, header, body
            elif first_line := _first_filled_line(body):
                yield first_line, None, body
            line += record.count("\n") + 1
        if too_long:
            line += unfinished.count("\n") if cut_short else -1
            # Only a line's start can be that of the next header.
            _, newline, last_line = unfinished.rpartition("\n")
            unfinished = "" if last_line.strip() else newline
            line -= len(unfinished)
            cut_short = True


def _first_filled_line(text: str) -> int | None:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(COMMENT_MARKS):
            return number
    return None


def is_hhsuite_annotation(id: str, body: str) -> bool:
    """Whether this record of an A3M describes the alignment's columns, and is no protein."""
    return id in _HHSUITE_ANNOTATIONS and bool(re.fullmatch(_HHSUITE_ANNOTATIONS[id], body))
