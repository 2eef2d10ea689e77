"""Turns a row for each residue into chains: the part that all such formats share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from pssp.alphabets import STATES3, STATES8, standard_states
from pssp.formats.document import Document
from pssp.records import PROBABILITY_COLUMNS, Chain, Probabilities

_LARGEST_PROBABILITY = 1.5  # PSIPRED's come from separate outputs, and can pass 1


@dataclass(slots=True)
class Block:
    """A protein's rows. `columns` are named as in our own CSV; other names are passed over."""

    id: str
    columns: Sequence[str]
    lines: list[int] = field(default_factory=list)
    rows: list[Sequence[str]] = field(default_factory=list)


class Blocks:
    """Collects rows; a protein ends where the id changes or the positions start again."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._blocks: list[Block] = []

    def start(self, id: str, columns: Sequence[str]) -> None:
        self._blocks.append(Block(id, columns))

    def add(self, line: int, cells: Sequence[str], id: str | None = None) -> None:
        block = self._blocks[-1]
        if len(cells) != len(block.columns):
            problem = (
                f"{len(cells)} fields, not {len(block.columns)}: the row is cut off or damaged"
            )
            raise self._document.error(problem, line)
        at = block.columns.index("position") if "position" in block.columns else None
        again = at is not None and bool(block.rows) and cells[at] == block.rows[0][at]
        if again or (id is not None and id != block.id):
            self.start(block.id if id is None else id, block.columns)
            block = self._blocks[-1]
        block.lines.append(line)
        block.rows.append(cells)

    def chains(self) -> Iterator[Chain]:
        blocks = [block for block in self._blocks if block.rows]
        for number, block in enumerate(blocks, 1):
            yield self._chain(block, block.id or self._document.nth_id(number, len(blocks)))

    def _chain(self, block: Block, id: str) -> Chain:
        document = self._document
        columns = dict(zip(block.columns, zip(*block.rows, strict=True), strict=True))
        if positions := columns.get("position"):
            first = 0 if positions[0] == "0" else 1
            for expected, (line, position) in enumerate(
                zip(block.lines, positions, strict=True), first
            ):
                if position != str(expected):
                    raise document.error(
                        f"position {position!r} where {expected} should be", line, id
                    )
        text = {name: "".join(columns.get(name, ())) for name in ("residue", "ss3", "ss8")}
        for name, letters in text.items():
            if letters and (odd := [len(cell) != 1 for cell in columns[name]]).count(True):
                raise document.error(f"{name} must be one letter", block.lines[odd.index(True)], id)
        try:
            p3, p8 = (
                _probabilities([columns.get(name, ("",)) for name in names])
                for names in (
                    PROBABILITY_COLUMNS[: len(STATES3)],
                    PROBABILITY_COLUMNS[-len(STATES8) :],
                )
            )
        except ValueError as error:
            raise document.error(
                f"a probability is damaged ({error})", block.lines[0], id
            ) from None
        ss3, ss8 = (standard_states(text[name]) or None for name in ("ss3", "ss8"))
        sequence = text["residue"].upper()
        return document.chain(
            block.lines[0], id=id, sequence=sequence, ss3=ss3, ss8=ss8, p3=p3, p8=p8
        )


def _probabilities(columns: list[tuple[str, ...]]) -> Probabilities | None:
    if not all(column[0] for column in columns):
        return None
    values = np.array(columns, np.float32).T
    if values.min() < 0 or values.max() > _LARGEST_PROBABILITY:  # SPOT-1D-LM once wrote logits
        values = np.exp(values - values.max(1, keepdims=True))
        values /= values.sum(1, keepdims=True)
    return values
