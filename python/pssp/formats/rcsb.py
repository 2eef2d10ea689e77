"""The RCSB's `ss.txt` and `ss_dis.txt`, in which blanks are data."""

import re
from collections.abc import Iterator
from itertools import groupby

from pssp.alphabets import UNLABELLED, standard_states
from pssp.formats.document import Document, records
from pssp.records import Chain

_HEADER = re.compile(r"\s*>\S+:(sequence|secstr)\s*$", re.MULTILINE)
_UNOBSERVED = re.compile("X+")
_DISORDER_LETTERS = str.maketrans("X-", "DO")

EXACT_MASK = "exact_mask"
"""The column that is 0 where a chain's unresolved residues are not known, and pass for coil."""


def recognise(document: Document) -> bool:
    return bool(_HEADER.match(document.head))


def read(document: Document) -> Iterator[Chain]:
    if document.text.removesuffix("\n").endswith(":secstr"):
        raise document.error("the file is cut off after its last header")
    for name, group in groupby(records(document), lambda record: record[1].rpartition(":")[0]):
        id, entries = name.replace(":", "_"), list(group)
        line = entries[0][0]
        parts = {header.rpartition(":")[2]: lines for _, header, lines in entries}
        if len(parts) < len(entries) or not {"sequence", "secstr"} <= set(parts):
            raise document.error("each chain needs one :sequence and one :secstr record", line, id)
        if others := parts.keys() - {"sequence", "secstr", "disorder"}:
            raise document.error(f"there is no kind of record :{others.pop()}", line, id)
        sequence = [text.strip().upper() for text in parts["sequence"] if text.strip()]
        states = standard_states(_blanks_restored(parts["secstr"], sequence).replace(" ", "C"))
        disorder = None
        if "disorder" in parts:
            marks = "".join(map(str.strip, parts["disorder"])).upper()
            if len(marks) != len(states):
                raise document.error("the :disorder and :secstr records differ in length", line, id)
            disorder = marks.translate(_DISORDER_LETTERS)
            states = _masked(states, marks)
        yield document.chain(
            line,
            id=id,
            sequence="".join(sequence),
            ss8=states,
            disorder=disorder,
            columns=None if disorder else {EXACT_MASK: "0"},
        )


def _masked(states: str, marks: str) -> str:
    """The states, with `?` at each residue that the marks call unobserved."""
    letters = list(states)
    for run in _UNOBSERVED.finditer(marks):
        letters[run.start() : run.end()] = UNLABELLED * len(run[0])
    return "".join(letters)


def _blanks_restored(lines: list[str], sequence: list[str]) -> str:
    """Editors drop the blanks that end a line; the sequence's lines say how many there were."""
    whole = "".join(lines)
    if len(whole) == sum(map(len, sequence)) or "".join(lines[len(sequence) :]).strip():
        return whole
    pairs = zip(lines or [""], sequence, strict=False)
    return "".join(states.rstrip().ljust(len(residues)) for states, residues in pairs)
