"""A row a residue, under a header: our CSV, SPOT-1D, SPIDER3, NetSurfP and Porter.

Each tool orders its probabilities differently, so columns are found by name.
"""

import csv
import logging
import re
from collections.abc import Iterator
from dataclasses import replace

from pssp.alphabets import STATES3, STATES8, spell
from pssp.formats import numbers
from pssp.formats.document import Document, first_word
from pssp.formats.residue_rows import Blocks
from pssp.formats.table import csv_text, from_csv_text
from pssp.records import PROBABILITY_COLUMNS, Chain, Prediction

log = logging.getLogger(__name__)

CSV_HEADER = (
    ",".join(["id,position,residue,ss3,ss8,confidence", *PROBABILITY_COLUMNS]).encode() + b"\n"
)

_PROBABILITY_NAMES = [
    "p{states}{state}",
    "p{states}_{state}",
    "p({states}{state})",
    "p[q{states}_{state}]",
    "q{states}({state})",
]
_NAMES = {
    **dict.fromkeys(["#", "n", "position"], "position"),
    **dict.fromkeys(["aa", "seq", "residue"], "residue"),
    **dict.fromkeys(["ss", "ss3", "q3"], "ss3"),
    **dict.fromkeys(["ss8", "q8"], "ss8"),
    "id": "id",
    "confidence": "confidence",
    "helix": "p3_H",
    "sheet": "p3_E",
    "coil": "p3_C",
    **{
        form.format(states=states, state=state.lower()): f"p{states}_{state}"
        for form in _PROBABILITY_NAMES
        for states, letters in ((3, "HEC"), (8, "HGIEBTSC"))
        for state in letters
    },
    **{f"p({state.lower()})": f"p3_{state}" for state in "HEC"},
    **{state.lower(): f"p8_{state}" for state in "HGIEBTSC"},
}
_HEADER_LINES = 20
_BIOLIB_COLUMN = "q8(g)"
_DELIMITER = re.compile(r"[,;]")


def _split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return line.split()
    cells = next(csv.reader([line], delimiter=delimiter)) if '"' in line else line.split(delimiter)
    return [cell.strip() for cell in cells]


def _header(line: str) -> tuple[str | None, list[str]] | None:
    """The delimiter and our names for the columns, if this is a header row."""
    found = _DELIMITER.search(line)
    delimiter = found[0] if found else None
    names = [name.lower() for name in _split(line, delimiter)]
    columns = [_NAMES.get(name, "") for name in names]
    if names[:1] == [""] and "position" not in columns:
        columns[0] = "position"
    if "ss" in names and "t" in names:  # Porter's 8-state file
        columns[names.index("ss")] = "ss8"
    if "sequence" in names or not {"ss3", "ss8"} & set(columns):
        return None
    return (delimiter, columns) if {"position", "residue"} & set(columns) else None


def recognise(document: Document) -> bool:
    return any(map(_header, document.head.splitlines()[:_HEADER_LINES]))


def read(document: Document) -> Iterator[Chain]:
    blocks, id, columns, delimiter, fresh = Blocks(document), "", list[str](), None, False
    for number, line in enumerate(document.lines(), 1):
        if not line.strip(" \t\n,;"):
            continue
        if line.startswith(">") and "id" not in columns:
            id = first_word(line)
        elif (not columns or "." not in line) and (header := _header(line)):
            (delimiter, columns), fresh = header, True
        elif columns:
            cells = _split(line, delimiter)
            if fresh:  # one SPIDER3 release has nothing under its "#"
                columns = (
                    columns[1:]
                    if len(cells) == len(columns) - 1 and cells[0].isalpha()
                    else columns
                )
                blocks.start(id, columns)
                fresh = False
            if "id" not in columns:
                blocks.add(number, _with_points(cells, delimiter))
                continue
            at, extra = columns.index("id"), max(len(cells) - len(columns), 0)
            name = ",".join(cells[at : at + extra + 1])  # NetSurfP quotes nothing
            cells[at : at + extra + 1] = [""]
            name = from_csv_text(name) if "confidence" in columns else first_word(name)
            blocks.add(number, _with_points(cells, delimiter), name)
    chains = blocks.chains()
    return map(_from_probabilities, chains) if _BIOLIB_COLUMN in document.head else chains


def _from_probabilities(chain: Chain) -> Chain:
    """NetSurfP's early BioLib layout chose its letters by comparing numbers as text, so that
    `8.3e-05` beat `0.99`. Its probabilities are what it predicted.
    """
    if chain.p3 is None or chain.p8 is None:
        return chain
    ss3, ss8 = spell(chain.p3.argmax(1), STATES3), spell(chain.p8.argmax(1), STATES8)
    if (ss3, ss8) != (chain.ss3, chain.ss8):
        log.warning(
            "%s: the q3 and q8 letters contradict the probabilities beside them, a fault of this "
            "NetSurfP layout; using the most probable states",
            chain.id,
        )
    return replace(chain, ss3=ss3, ss8=ss8)


def _with_points(cells: list[str], delimiter: str | None) -> list[str]:
    """Spreadsheets that separate with semicolons write decimal commas."""
    return [cell.replace(",", ".") for cell in cells] if delimiter == ";" else cells


def write_csv(prediction: Prediction) -> bytes:
    p8, length = prediction.p8, len(prediction)
    return numbers.join_rows(
        length,
        csv_text(prediction.id).encode() + b",",
        numbers.positions(length),
        b",",
        numbers.letters(prediction.sequence),
        b",",
        numbers.letters(prediction.ss3),
        b",",
        numbers.letters(prediction.ss8) if prediction.ss8 else b"",
        b",",
        numbers.letters(prediction.confidence),
        numbers.probabilities(prediction.p3, ","),
        b"," * 8 if p8 is None else numbers.probabilities(p8, ","),
        b"\n",
    )
