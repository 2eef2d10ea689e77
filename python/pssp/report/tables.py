"""A table that prints as aligned text and fills the HTML page."""

from collections.abc import Sequence
from dataclasses import dataclass

from pssp.views import one_line

Cell = str | int | float | None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def cell_text(cell: Cell) -> str:
    match cell:
        case None:
            return "-"
        case float():
            return f"{cell:.2f}"
        case int():
            return f"{cell:,}"
    return one_line(cell)


@dataclass(frozen=True, slots=True)
class Table:
    """The first `labels` columns are text, and the rest numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    labels: int = 1

    def header_cells(self) -> list[str]:
        return list(map(one_line, self.header))

    def cells(self) -> list[list[str]]:
        return [list(map(cell_text, row)) for row in self.rows]

    def __str__(self) -> str:
        rows = [self.header_cells(), *self.cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                cell.ljust(width) if index < self.labels else cell.rjust(width)
                for index, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in rows
        ]
        return "\n".join(filter(None, [self.title, *lines, self.note])) + "\n"


def as_text(*parts: Table | str) -> str:
    return "\n".join(map(str, parts))
