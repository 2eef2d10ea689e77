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


def split_records(blocks: Iterable[str]) -> Iterator[tuple[int, str | None, str]]:
    """Yield the line number, the header without its `>`, and the text under it, of each record.

    `blocks` are the text, cut anywhere. Text before the first header, comments apart, comes as a
    record whose header is `None`.

    >>> list(split_records([">a b\\nMK\\nV\\n>", "c\\nW"]))
    [(1, 'a b', 'MK\\nV'), (4, 'c', 'W')]
    """
    for line, texts in record_texts(blocks, math.inf):
        yield from parse_records(line, texts)


def record_texts(blocks: Iterable[str], longest: float) -> Iterator[tuple[int, list[str]]]:
    """Yield the texts of the records that end in each block, and the first one's line number.

    What precedes the first header comes first and alone, under an empty header on line 0. To bound
    the memory, a record is yielded as soon as it is longer than `longest`, and its rest is dropped.
    """
    line, unfinished, is_dropped = 0, "\n", False
    for block in chain(blocks, ["\n>"]):
        text = unfinished + block
        *texts, unfinished = _RECORD_START.split(text)
        next_line = line + text.count("\n") - unfinished.count("\n")
        if texts and (is_dropped or line == 0):
            first = texts.pop(0)
            if not is_dropped:
                yield line, [first]
            line, is_dropped = line + first.count("\n") + 1, False
        if texts:
            yield line, texts
        line = next_line
        if is_dropped or len(unfinished) > longest:
            if not is_dropped:
                yield line, [unfinished]
            # All that can matter is a line break, which the next header may follow.
            _, line_break, last_line = unfinished.rpartition("\n")
            kept = "" if last_line.strip() else line_break
            line += unfinished.count("\n") - len(kept)
            unfinished, is_dropped = kept, True


def parse_records(line: int, texts: Iterable[str]) -> Iterator[tuple[int, str | None, str]]:
    """What `split_records` yields, for what `record_texts` does."""
    for text in texts:
        header, _, body = text.partition("\n")
        if line:
            yield line, header, body
        elif first_line := _first_filled_line(body):
            yield first_line, None, body
        line += text.count("\n") + 1


def _first_filled_line(text: str) -> int | None:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(COMMENT_MARKS):
            return number
    return None


def is_hhsuite_annotation(id: str, body: str) -> bool:
    """Whether this record of an A3M describes the alignment's columns, and is no protein."""
    return id in _HHSUITE_ANNOTATIONS and bool(re.fullmatch(_HHSUITE_ANNOTATIONS[id], body))
