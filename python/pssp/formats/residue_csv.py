"""Writes our CSV, with a row a residue. `residue_table` reads it."""

from collections.abc import Sequence

from pssp.formats.batch import Batch, Cells, decimal_cells, position_cells, word_cells
from pssp.formats.table import csv_text
from pssp.numbering import residue_numbers
from pssp.records import Prediction
from pssp.tracks import NUMBERS, TRACKS
from pssp.views import RESIDUE_COLUMNS, track_columns

HEADER = ",".join(RESIDUE_COLUMNS).encode() + b"\n"

_PLACE_OF_ID = b"\x02"


def write(predictions: Sequence[Prediction]) -> bytes:
    batch = Batch(predictions)
    positions = position_cells(batch.positions)
    numbered = any(prediction.numbers for prediction in predictions)
    # Each entry fills the column that it is named for, and the further columns of the same track.
    parts: dict[str, list[Cells | bytes]] = {
        "id": [_PLACE_OF_ID],
        "position": [b",", positions],
        "residue": [b",", batch.sequence()],
        "number": [b",", _number_cells(batch) if numbered else positions],
        **{track_columns(name)[0]: _track_cells(batch, name) for name in TRACKS},
    }
    texts = batch.rows(*(part for name in RESIDUE_COLUMNS for part in parts.get(name, ())), b"\n")
    return b"".join(
        text.replace(_PLACE_OF_ID, csv_text(prediction.id).encode())
        for prediction, text in zip(predictions, texts, strict=True)
    )


def _number_cells(batch: Batch) -> Cells:
    numbers: list[str] = []
    for prediction in batch.predictions:
        numbers += residue_numbers(prediction)
    return word_cells(numbers)


def _track_cells(batch: Batch, name: str) -> list[Cells | bytes]:
    if not batch.has(name):
        return [b"," * len(track_columns(name))]
    if name in NUMBERS:
        return [decimal_cells(batch.values(name), NUMBERS[name], ",")]
    return [b",", batch.letters(name)]
