"""STRIDE's output."""

import re
from collections.abc import Iterator

from pssp.formats.document import Document
from pssp.records import Chain

_RECORD = re.compile(r"^(REM  -+|ASG  \w{3} )", re.MULTILINE)
_ROW = re.compile(r"ASG +(\w+) (.) *\S+ +\d+ +(\w) +\w+ +(-?\d+\.\d\d) +(-?\d+\.\d\d)")
_UNDEFINED = "360.00"


def recognise(document: Document) -> bool:
    return bool(_RECORD.search(document.head))


def read(document: Document) -> Iterator[Chain]:
    from gemmi import one_letter_code

    chains: dict[str, list[tuple[str, ...]]] = {}
    for number, line in enumerate(document.lines(), 1):
        if line.startswith("ASG"):
            if not (row := _ROW.match(line)):
                raise document.error("this STRIDE row is cut off or damaged", number)
            chains.setdefault(row[2].strip("- "), []).append(row.group(1, 3, 4, 5))
    for name, rows in chains.items():
        residues, states, phi, psi = zip(*rows, strict=True)
        if psi[-1] != _UNDEFINED:
            raise document.error("the chain is cut off before its last residue", id=name)
        yield document.chain(
            None,
            id=document.chain_id(name),
            sequence=one_letter_code(residues),
            ss8="".join(states).upper(),
            # STRIDE marks no gap, but the residue after one has no phi.
            breaks=tuple(index for index, angle in enumerate(phi) if angle == _UNDEFINED and index),
        )
