"""PSIPRED's `.ss2` and `.horiz`, which S4PRED also writes, and RaptorX's kin of `.ss2`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter

import numpy as np

from pssp.alphabets import STATES3, standard_states
from pssp.formats.batch import Batch, decimal_cells, position_cells
from pssp.formats.document import Document, first_word
from pssp.formats.ids import one_word
from pssp.formats.residue_rows import Section, chains_of, section_of
from pssp.records import Chain, Prediction, digits
from pssp.tracks import NUMBERS

PSIPRED_ORDER = "CHE"

_BLOCK = 60
_NARROWEST_BLOCK = 50
_RULER_STEP = 10
_HEADER = re.compile(r"\ufeff?# PSIPRED [VH]FORMAT(?: \([^)]*\))? *(\S*)")
_ROW = re.compile(r"\s*\d+\s+[A-Za-z*]\s+[HEC](\s+-?\d\.\d+){3}\s*$", re.MULTILINE)
_RAPTORX_ORDER = re.compile(r"#probabilities are in the order of ((?:[A-Z] )+[A-Z])")
_HORIZ_ROW = re.compile(r"\s*(Pred|AA): ?(\S*)\s*$")
_RULER = re.compile(r" ++([0-9]{1,9}0)\b")
_TO_PSIPRED = [STATES3.index(state) for state in PSIPRED_ORDER]


def _header(kind: str, prediction: Prediction) -> str:
    return f"# PSIPRED {kind} (pssp) {one_word(prediction.id)}\n"


def recognise_ss2(document: Document) -> bool:
    return "# PSIPRED VFORMAT" in document.head or bool(_ROW.match(document.head))


def recognise_raptorx(document: Document) -> bool:
    return bool(_RAPTORX_ORDER.search(document.head))


@dataclass(slots=True)
class _Vertical:
    """The rows under one header, whose probabilities are those of the states in `order`."""

    header_line: int
    id: str
    order: str = PSIPRED_ORDER
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        count = len(self.order)
        return ["position", "residue", f"ss{count}", *(f"p{count}_{state}" for state in self.order)]


def read_ss2(document: Document) -> Iterator[Chain]:
    """The letter is the state, even where smoothing has made another more probable."""
    parts, title = [_Vertical(1, "")], ""
    for number, line in enumerate(document.lines(), 1):
        if not (cells := line.split()):
            continue
        if not line.startswith(("#", ">", "\ufeff")):
            parts[-1].lines.append(number)
            parts[-1].rows.append(cells)
        elif line.startswith(">"):
            if title:
                raise document.error("no header follows this title", id=title)
            title = first_word(line)
        elif header := _HEADER.match(line):
            parts.append(_Vertical(number, header[1] or title))
            title = ""
        elif order := _RAPTORX_ORDER.match(line):
            parts.append(_Vertical(number, title, standard_states(order[1].replace(" ", ""))))
            title = ""
    if title:
        raise document.error("no header follows this title", id=title)
    parts = parts if parts[0].rows else parts[1:]  # the first is for a file with no header
    alike = groupby(parts, attrgetter("order"))
    return chains_of(document, [_section(document, list(group)) for _, group in alike])


def _section(document: Document, parts: Sequence[_Vertical]) -> Section:
    """One section for parts that have the same columns, which is quicker than one each."""
    rows, lines, ids = list[list[str]](), list[int](), list[str]()
    for part in parts:
        if not part.rows:
            raise document.error("no rows follow this header", part.header_line, part.id)
        rows += part.rows
        lines += part.lines
        ids += [part.id] * len(part.rows)
    return Section({**section_of(document, parts[0].names, rows, lines).cells, "id": ids}, lines)


def write_ss2(predictions: Sequence[Prediction]) -> bytes:
    batch = Batch(predictions)
    texts = batch.rows(
        position_cells(batch.positions, 4),
        b" ",
        batch.sequence(),
        b" ",
        batch.letters("ss3"),
        b" ",
        decimal_cells(batch.values("p3")[:, _TO_PSIPRED], NUMBERS["p3"], "  "),
        b"\n",
    )
    return b"".join(
        b"%b\n%b" % (_header("VFORMAT", prediction).encode(), text)
        for prediction, text in zip(predictions, texts, strict=True)
    )


def recognise_horiz(document: Document) -> bool:
    head = document.head
    return "# PSIPRED HFORMAT" in head or "\nPred: " in head or head.startswith("Pred: ")


@dataclass(slots=True)
class _Block:
    """A `Pred:` row, the `AA:` row under it, and the first number of the ruler under that."""

    line: int
    states: str
    sequence: str = ""
    first_mark: int | None = None


@dataclass(slots=True)
class _Horizontal:
    header_line: int
    id: str
    blocks: list[_Block] = field(default_factory=list)


def read_horiz(document: Document) -> Iterator[Chain]:
    proteins = [
        (part.id, blocks)
        for part in _horizontal_parts(document)
        for blocks in _blocks_by_protein(document, part)
    ]
    for number, (id, blocks) in enumerate(proteins, 1):
        yield document.chain(
            blocks[0].line,
            id=id or document.nth_id(number, len(proteins)),
            sequence="".join(block.sequence for block in blocks).upper(),
            ss3=standard_states("".join(block.states for block in blocks)),
        )


def _horizontal_parts(document: Document) -> list[_Horizontal]:
    parts = [_Horizontal(1, "")]
    for number, line in enumerate(document.lines(), 1):
        if line == "\n" or line.startswith("Conf"):
            continue
        blocks = parts[-1].blocks
        if row := _HORIZ_ROW.match(line):
            label, letters = row.groups()
            if not letters:  # PSIPRED adds an empty block at a multiple of 60
                continue
            if label == "Pred":
                blocks.append(_Block(number, letters))
            elif blocks and not blocks[-1].sequence:
                blocks[-1].sequence = letters
            else:
                raise document.error("this AA row has no whole Pred row above it", number)
        elif header := _HEADER.match(line):
            parts.append(_Horizontal(number, header[1]))
        elif blocks and (ruler := _RULER.match(line)):
            blocks[-1].first_mark = int(ruler[1])
    return parts if parts[0].blocks else parts[1:]  # the first is for a file with no header


def _blocks_by_protein(document: Document, part: _Horizontal) -> list[list[_Block]]:
    """Files that have no header may have been joined."""
    if not part.blocks:
        raise document.error("no Pred row follows this header", part.header_line, part.id)
    proteins: list[list[_Block]] = []
    residues = 0
    for block in part.blocks:
        if not proteins or _starts_a_protein(block, proteins[-1][-1]):
            proteins.append([])
            residues = 0
        if block.first_mark not in (None, residues + _RULER_STEP):
            problem = f"the ruler starts at {block.first_mark} after {residues} residues"
            raise document.error(f"{problem}: a block is missing or cut off", block.line, part.id)
        proteins[-1].append(block)
        residues += len(block.states)
    return proteins


def _starts_a_protein(block: _Block, previous: _Block) -> bool:
    """Whether the ruler starts again or, where there is none, the block before was not full."""
    if block.first_mark:
        return block.first_mark == _RULER_STEP
    width = len(previous.states)
    return width < max(len(block.states), _NARROWEST_BLOCK) or width % _RULER_STEP != 0


def confidence_digits(predictions: Sequence[Prediction]) -> str:
    """PSIPRED's confidence for each residue of all the predictions: ten times the lead of the given
    state's probability over the best of the others, or 0 if it has none.
    """
    batch = Batch(predictions)
    probabilities, given = batch.values("p3"), batch.given_states()
    helix, strand, coil = np.where(given, np.float32(0), probabilities).T
    best_other = np.maximum(np.maximum(helix, strand), coil)
    return digits(np.maximum(probabilities[given] - best_other, np.float32(0)))


def write_horiz(predictions: Sequence[Prediction]) -> bytes:
    confidence, offset, pieces = confidence_digits(predictions), 0, []
    for prediction in predictions:
        sequence, states = prediction.sequence, prediction.ss3
        pieces.append(_header("HFORMAT", prediction))
        for start in range(0, len(sequence), _BLOCK):
            end = min(start + _BLOCK, len(sequence))
            marks = range(start + _RULER_STEP, end + 1, _RULER_STEP)
            ruler = "".join([f"{mark:{_RULER_STEP}}" for mark in marks])
            pieces.append(
                f"\nConf: {confidence[offset + start : offset + end]}\nPred: {states[start:end]}\n"
                f"  AA: {sequence[start:end]}\n      {ruler}\n\n"
            )
        offset += len(sequence)
    return "".join(pieces).encode()
