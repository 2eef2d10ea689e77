"""STRIDE's output (Frishman and Argos, 1995), whose ASG records have a residue each."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pssp.formats.accessibility import relative_accessibility
from pssp.formats.coordinates.residue_names import amino_acid_letter
from pssp.formats.document import Document
from pssp.formats.dssp import defined_angles
from pssp.formats.entries import chain_id, entry_ids
from pssp.records import Chain

_RECORD = re.compile(r"^(REM  -+|ASG  \w{3} )", re.MULTILINE)
_TABLE = re.compile(r"\nASG.*(?:\n+ASG.*)*+")
_ROW = re.compile(
    r"ASG +(?P<name>\w+) (?P<chain>.) *(?P<number>\S+) +(?P<serial>\d+) +(?P<state>\w) +\w+"
    r" +(?P<phi>-?\d+\.\d\d) +(?P<psi>-?\d+\.\d\d) +(?P<area>\d+\.\d)"
)
_MISPLACED_ROW = re.compile(r"ASG(?<!\nASG)  \w{3} . *\S+ +\d+ ")
_DAMAGED = "this STRIDE row is cut off or damaged"
_ENTRY_NAME = slice(75, 79)
_UNDEFINED = "360.00"


class _Stretch(NamedTuple):
    """The columns of one chain's rows, as text."""

    chain: str
    names: tuple[str, ...]
    numbers: tuple[str, ...]
    states: tuple[str, ...]
    phi: tuple[str, ...]
    psi: tuple[str, ...]
    areas: tuple[str, ...]


def recognise(document: Document) -> bool:
    return bool(_RECORD.search(document.head))


def read(document: Document) -> Iterator[Chain]:
    entries = list(_entries(document))
    ids = entry_ids(document, [name for name, _ in entries])
    for entry_id, (_, stretches) in zip(ids, entries, strict=True):
        for stretch in stretches:
            yield _chain(document, chain_id(entry_id, stretch.chain), stretch)


def _entries(document: Document) -> Iterator[tuple[str, list[_Stretch]]]:
    """The name and the chains of each structure: a table, or the part of one until a chain recurs."""
    text = "\n" + document.text.replace("\ufeff", "")  # each joined file may bring one
    if misplaced := _MISPLACED_ROW.search(text):
        raise document.error(_DAMAGED, text.count("\n", 0, misplaced.start()))
    for table in _TABLE.finditer(text):
        lines = table[0].split("\n")
        rows = _ROW.findall(table[0])
        if len(rows) < len(lines) - lines.count(""):
            damaged = next(
                index for index, line in enumerate(lines) if line and not _ROW.match(line)
            )
            number = text.count("\n", 0, table.start()) + damaged
            raise document.error(_DAMAGED, number)
        lines = list(filter(None, lines))
        names, chains, numbers, serials, *values = zip(*rows, strict=True)
        entry_name, stretches = "", list[_Stretch]()
        for start, end in _chain_bounds(chains, serials):
            chain = chains[start].strip("- ")
            if any(chain == stretch.chain for stretch in stretches):
                yield entry_name, stretches
                stretches = []
            entry_name = lines[start][_ENTRY_NAME].strip("~ ")
            columns = (column[start:end] for column in (names, numbers, *values))
            stretches.append(_Stretch(chain, *columns))
        yield entry_name, stretches


def _chain_bounds(chains: tuple[str, ...], serials: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """A chain starts where the name changes, or where STRIDE's own count is 1 again."""
    starts = {
        row
        for row in range(1, len(chains))
        if serials[row] == "1" or chains[row] != chains[row - 1]
    }
    return pairwise([0, *sorted(starts), len(chains)])


def _chain(document: Document, id: str, stretch: _Stretch) -> Chain:
    if stretch.psi[-1] != _UNDEFINED:
        raise document.error("the chain is cut off before its last residue", id=id)
    sequence = "".join([amino_acid_letter(name) or "X" for name in stretch.names])
    phi, psi, areas = (
        np.fromiter(map(float, column), np.float32, len(column))
        for column in (stretch.phi, stretch.psi, stretch.areas)
    )
    phi = defined_angles(phi)
    return document.chain(
        None,
        id=id,
        sequence=sequence,
        numbers=list(stretch.numbers),
        # STRIDE marks no gap, but the residue after one has no phi.
        breaks=tuple((np.isnan(phi[1:]).nonzero()[0] + 1).tolist()),
        ss8="".join(stretch.states).upper(),
        rsa=relative_accessibility(sequence, areas),
        phi=phi,
        psi=defined_angles(psi),
    )
