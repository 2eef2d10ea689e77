"""The RCSB's `ss.txt` and `ss_dis.txt`, in which blanks are data."""

import re
from collections.abc import Iterator
from itertools import groupby

from pssp.alphabets import UNLABELLED, standard_states
from pssp.formats.document import Document, records
from pssp.records import Chain

_HEADER = re.compile(r"\s*>\S+:(sequence|secstr)\s*$", re.MULTILINE)


def recognise(document: Document) -> bool:
    return bool(_HEADER.match(document.head))


def read(document: Document) -> Iterator[Chain]:
    for name, group in groupby(records(document), lambda record: record[1].rpartition(":")[0]):
        id, entries = name.replace(":", "_"), list(group)
        line = entries[0][0]
        parts = {header.rpartition(":")[2]: lines for _, header, lines in entries}
        if len(parts) < len(entries) or not {"sequence", "secstr"} <= set(parts):
            raise document.error("each chain needs one :sequence and one :secstr record", line, id)
        sequence = [each.strip().upper() for each in parts["sequence"] if each.strip()]
        states = standard_states(_blanks_restored(parts["secstr"], sequence).replace(" ", "C"))
        if "disorder" in parts:
            marks = "".join(map(str.strip, parts["disorder"]))
            if len(marks) != len(states):
                raise document.error("the :disorder and :secstr records differ in length", line, id)
            states = "".join(
                UNLABELLED if mark == "X" else state
                for mark, state in zip(marks, states, strict=True)
            )
        yield document.chain(line, id=id, sequence="".join(sequence), ss8=states)


def _blanks_restored(lines: list[str], sequence: list[str]) -> str:
    """Editors drop the blanks that end a line; the sequence's lines say how many there were."""
    whole = "".join(lines)
    if len(whole) == sum(map(len, sequence)) or "".join(lines[len(sequence) :]).strip():
        return whole
    return "".join(a.rstrip().ljust(len(b)) for a, b in zip(lines, sequence, strict=False))
