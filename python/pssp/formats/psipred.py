"""PSIPRED's `.ss2` and `.horiz`, which S4PRED also writes, and RaptorX's kin of `.ss2`."""

import re
from collections.abc import Iterator

import numpy as np

from pssp.alphabets import STATES3, standard_states
from pssp.formats import numbers
from pssp.formats.document import Document
from pssp.formats.residue_rows import Blocks
from pssp.records import Chain, Prediction, Probabilities, digits

PSIPRED_ORDER = "CHE"

_BLOCK = 60
_HEADER = re.compile(r"# PSIPRED [VH]FORMAT(?: \([^)]*\))? *(\S*)")
_ROW = re.compile(r"\s*\d+\s+[A-Za-z*]\s+[HEC](\s+-?\d\.\d+){3}\s*$", re.MULTILINE)
_RAPTORX_ORDER = re.compile(r"#probabilities are in the order of ((?:[A-Z] )+[A-Z])")
_HORIZ_ROW = re.compile(r"\s*(Pred|AA): ?(\S*)\s*$")
_TO_PSIPRED = [STATES3.index(state) for state in PSIPRED_ORDER]


def recognise_ss2(document: Document) -> bool:
    return "# PSIPRED VFORMAT" in document.head or bool(_ROW.match(document.head))


def recognise_raptorx(document: Document) -> bool:
    return bool(_RAPTORX_ORDER.search(document.head))


def _columns(order: str) -> list[str]:
    return [
        "position",
        "residue",
        f"ss{len(order)}",
        *(f"p{len(order)}_{state}" for state in order),
    ]


def read_ss2(document: Document) -> Iterator[Chain]:
    """The letter is the state, even where smoothing has made another more probable."""
    blocks = Blocks(document)
    blocks.start("", _columns(PSIPRED_ORDER))
    for number, line in enumerate(document.lines(), 1):
        if header := _HEADER.match(line):
            blocks.start(header[1], _columns(PSIPRED_ORDER))
        elif order := _RAPTORX_ORDER.match(line):
            blocks.start("", _columns(standard_states(order[1].replace(" ", ""))))
        elif (cells := line.split()) and not line.startswith("#"):
            blocks.add(number, cells)
    return blocks.chains()


def write_ss2(prediction: Prediction) -> bytes:
    length = len(prediction)
    return f"# PSIPRED VFORMAT (pssp) {prediction.id}\n\n".encode() + numbers.join_rows(
        length,
        numbers.positions(length, 4),
        b" ",
        numbers.letters(prediction.sequence),
        b" ",
        numbers.letters(prediction.ss3),
        b" ",
        numbers.probabilities(prediction.p3[:, _TO_PSIPRED], "  "),
        b"\n",
    )


def recognise_horiz(document: Document) -> bool:
    return "# PSIPRED HFORMAT" in document.head or "\nPred: " in document.head


def read_horiz(document: Document) -> Iterator[Chain]:
    found: list[tuple[int, str, dict[str, list[str]]]] = [(1, "", {"Pred": [], "AA": []})]
    for number, line in enumerate(document.lines(), 1):
        if header := _HEADER.match(line):
            found.append((number, header[1], {"Pred": [], "AA": []}))
        elif row := _HORIZ_ROW.match(line):
            found[-1][2][row[1]].append(row[2])
    found = [record for record in found if record[2]["Pred"]]
    for index, (number, id, rows) in enumerate(found, 1):
        sequence, states = "".join(rows["AA"]).upper(), standard_states("".join(rows["Pred"]))
        yield document.chain(
            number, id=id or document.nth_id(index, len(found)), sequence=sequence, ss3=states
        )


def margin_digits(p3: Probabilities) -> str:
    """PSIPRED's confidence: ten times the best probability's lead over the second."""
    helix, strand, coil = p3.T
    high, low = np.maximum(helix, strand), np.minimum(helix, strand)
    return digits(np.maximum(high, coil) - np.maximum(np.minimum(high, coil), low))


def write_horiz(prediction: Prediction) -> bytes:
    confidence, length = margin_digits(prediction.p3), len(prediction)
    blocks = [f"# PSIPRED HFORMAT (pssp) {prediction.id}\n"]
    for start in range(0, length, _BLOCK):
        part = slice(start, min(start + _BLOCK, length))
        ruler = "".join([f"{mark:10}" for mark in range(start + 10, part.stop + 1, 10)])
        blocks.append(
            f"\nConf: {confidence[part]}\nPred: {prediction.ss3[part]}\n"
            f"  AA: {prediction.sequence[part]}\n      {ruler}\n\n"
        )
    return "".join(blocks).encode()
