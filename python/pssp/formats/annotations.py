"""Jalview's annotation rows: helices and strands, and a graph for each track of single numbers.

A row has a cell a residue. Jalview itself spreads it over the columns of the sequence that
`SEQUENCE_REF` names.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from pssp.alphabets import UNLABELLED
from pssp.formats.batch import Batch, Cells, decimal_cells
from pssp.formats.document import Document
from pssp.records import Chain, Prediction
from pssp.tracks import LETTERS, NUMBERS, TrackValue
from pssp.views import one_line

JALVIEW_HEADER = b"JALVIEW_ANNOTATION\n"

_STATE_CELLS = {"H": "H|", "E": "E|", "C": "|"}
_GRAPHS = {f"pssp {name}": track for name, track in NUMBERS.items() if not track.shape}
_LETTERS_BY_SOURCE = {track.source: name for name, track in LETTERS.items()}
_NAME_AND_RANGE = re.compile(r"(.+)/([0-9]+)-[0-9]+")
_WHOLE_ID = "# id\t"
_WHOLE_ALIGNMENT = "ALIGNMENT"


def write_jalview(predictions: Sequence[Prediction]) -> bytes:
    batch = Batch(predictions)
    lines = [list(map(_reference_and_states, predictions))]
    for label, track in _GRAPHS.items():
        if batch.has(track.name):
            values = decimal_cells(batch.values(track.name), track)
            letters = _LETTERS_BY_SOURCE.get(track.name, "")
            under_value: list[Cells | bytes]
            under_value = [b",", batch.letters(letters)] if batch.has(letters) else []
            start = f"LINE_GRAPH\t{label}\t".encode()
            lines.append(
                [start + cells + b"\n" for cells in batch.rows(values, *under_value, b"|")]
            )
    return b"".join(map(b"".join, zip(*lines, strict=True)))


def write_jalview_columns(prediction: Prediction, aligned: str) -> bytes:
    """Rows for a whole alignment, in which the protein is `aligned`: a gap gets an empty cell."""
    lines = [f"{_WHOLE_ID}{one_line(prediction.id)}", f"SEQUENCE_REF\t{_WHOLE_ALIGNMENT}"]
    for line in write_jalview([prediction]).decode().split("\n"):
        if line.startswith(("NO_GRAPH", "LINE_GRAPH")):
            start, _, row = line.rpartition("\t")
            cells = iter(_cells([row]))
            spread = ["|" if letter == "-" else f"{next(cells)}|" for letter in aligned]
            lines.append(f"{start}\t{''.join(spread)}")
    return "\n".join([*lines, ""]).encode()


def _reference_and_states(prediction: Prediction) -> bytes:
    """Jalview reads `P53/77-152` as the name `P53` and a first residue, and so must be told."""
    id = one_line(prediction.id)
    reference = f"SEQUENCE_REF\t{id}"
    if ranged := _NAME_AND_RANGE.fullmatch(id):
        name, first = ranged.groups()
        reference = f"{_WHOLE_ID}{id}\nSEQUENCE_REF\t{name}\t{first}"
    cells = prediction.ss3
    for state, cell in _STATE_CELLS.items():
        cells = cells.replace(state, cell)
    return f"{reference}\nNO_GRAPH\tpssp\t{cells}\n".encode()


def recognise_jalview(document: Document) -> bool:
    return document.head.lstrip().startswith("JALVIEW_ANNOTATION")


@dataclass(slots=True)
class _Record:
    line: int
    id: str
    tracks: dict[str, TrackValue] = field(default_factory=dict)


def read_jalview(document: Document) -> Iterator[Chain]:
    """Each `NO_GRAPH` row is a chain, and our graphs under it are its tracks."""
    records: list[_Record] = []
    id, whole_id = document.stem, ""
    for number, line in enumerate(document.lines(), 1):
        kind, *fields = line.strip().split("\t")
        if not fields:
            continue
        if line.startswith(_WHOLE_ID):
            whole_id = fields[0]
        elif kind == "SEQUENCE_REF":
            id, whole_id = whole_id or fields[0].strip(), ""
        elif kind == "NO_GRAPH":
            states = "".join(cell or "C" for cell in _cells(fields))
            records.append(_Record(number, id, {"ss3": states}))
        elif records and fields[0] in _GRAPHS:
            try:
                records[-1].tracks |= _graph_tracks(_GRAPHS[fields[0]].name, _cells(fields))
            except ValueError as error:
                raise document.error(f"a value is damaged ({error})", number, id) from None
    for record in records:
        yield document.chain(record.line, id=record.id, tracks=record.tracks)


def _cells(fields: Sequence[str]) -> list[str]:
    return fields[-1].removesuffix("|").split("|")


def _graph_tracks(name: str, cells: Sequence[str]) -> dict[str, TrackValue]:
    values, _, letters = zip(*(cell.partition(",") for cell in cells), strict=True)
    tracks: dict[str, TrackValue] = {name: np.array([value or "nan" for value in values], "f4")}
    if name in _LETTERS_BY_SOURCE and any(letters):
        tracks[_LETTERS_BY_SOURCE[name]] = "".join(letter or UNLABELLED for letter in letters)
    return tracks
