"""JSON Lines: an object a protein, with every track."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pssp.errors import InputError
from pssp.formats.batch import Batch, decimal_cells
from pssp.formats.document import Document
from pssp.numbering import residue_numbers
from pssp.records import Chain, Prediction
from pssp.tracks import NUMBERS, TRACKS, TrackValue

_TRACK_KEY = re.compile(rf'"({"|".join(TRACKS)})"\s*:')
_NETSURFP_KEY = re.compile(r'"q[38](_prob)?"\s*:')  # its JSON repeats the CSV beside it
_OBJECT = "{" + ",".join(f'"{key}":%b' for key in ["id", "sequence", *TRACKS]) + "%b}\n"
_compact = json.JSONEncoder(separators=(",", ":")).encode


def recognise(document: Document) -> bool:
    head = document.head
    if not head.lstrip().startswith("{") or _NETSURFP_KEY.search(head):
        return False
    return '"sequence"' in head or bool(_TRACK_KEY.search(head))


def read(document: Document) -> Iterator[Chain]:
    for number, line in enumerate(document.lines(), 1):
        if not line.strip():
            continue
        try:
            fields = _fields(json.loads(line))
        except InputError as error:
            raise document.error(str(error), number) from None
        except (RecursionError, ValueError):
            raise document.error("expected one whole JSON object on each line", number) from None
        yield document.chain(number, **fields)


def _fields(record: object) -> dict[str, Any]:
    if not isinstance(record, dict) or not record.get("id"):
        raise InputError("expected a JSON object with id and ss3 or ss8")
    fields: dict[str, Any] = {}
    for key in ("id", "sequence", *TRACKS):
        if record.get(key):
            fields[key] = _numbers(record, key) if key in NUMBERS else _text(record, key)
    for key, kind in (("numbers", str), ("breaks", int)):
        if items := record.get(key):
            if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
                raise InputError(f"{key} must be a list of {kind.__name__}")
            fields[key] = tuple(items)
    return fields


def _text(record: dict[str, Any], key: str) -> str:
    if not isinstance(text := record[key], str):
        raise InputError(f"{key} must be a string")
    return text


def _numbers(record: dict[str, Any], key: str) -> TrackValue:
    try:
        return np.array(record[key], np.float32).reshape(-1, *NUMBERS[key].shape)
    except (OverflowError, TypeError, ValueError):
        raise InputError(f"{key} must have {len(NUMBERS[key].columns)} numbers a residue") from None


def write(predictions: Sequence[Prediction]) -> bytes:
    batch, template = Batch(predictions), _OBJECT.encode()
    columns = [
        [_compact(prediction.id).encode() for prediction in predictions],
        [b'"%b"' % prediction.sequence.encode() for prediction in predictions],
        *(_track_values(batch, name) for name in TRACKS),
        list(map(_numbering, predictions)),
    ]
    return b"".join([template % values for values in zip(*columns, strict=True)])


def _track_values(batch: Batch, name: str) -> list[bytes]:
    """The track's JSON for each protein."""
    if not batch.has(name):
        return [b"null"] * len(batch.predictions)
    if name not in NUMBERS:
        return [f'"{prediction.tracks[name]}"'.encode() for prediction in batch.predictions]
    cells = decimal_cells(batch.values(name), NUMBERS[name], ",", unknown="null")
    # Each value follows a comma, which the first of a list must lose.
    texts = batch.rows(b",[", cells[:, 1:], b"]") if NUMBERS[name].shape else batch.rows(cells)
    return [b"[%b]" % text[1:] for text in texts]


def _numbering(prediction: Prediction) -> bytes:
    """The keys that only a protein with its own numbers or with breaks has."""
    text = ""
    if prediction.numbers is not None:
        text += f',"numbers":{_compact(list(residue_numbers(prediction)))}'
    if prediction.breaks:
        text += f',"breaks":{_compact(prediction.breaks)}'
    return text.encode()
