"""JSON Lines: an object a protein, with every probability."""

import json
from collections.abc import Iterator

import numpy as np

from pssp.formats import numbers
from pssp.formats.document import Document
from pssp.records import Chain, Prediction, Probabilities


def recognise(document: Document) -> bool:
    return document.head.lstrip().startswith("{") and '"id"' in document.head


def read(document: Document) -> Iterator[Chain]:
    for number, line in enumerate(document.lines(), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            fields = {
                key: record[key] + "" for key in ("sequence", "ss3", "ss8") if record.get(key)
            }
            fields["id"] = record["id"] + ""
            for key, states in (("p3", 3), ("p8", 8)):
                if record.get(key):
                    fields[key] = np.array(record[key], np.float32).reshape(-1, states)
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
            raise document.error(
                "expected one JSON object with id and ss3 or ss8", number
            ) from None
        yield document.chain(number, **fields)


def write(prediction: Prediction) -> bytes:
    fields = {
        name: getattr(prediction, name) for name in ("id", "sequence", "ss3", "ss8", "confidence")
    }
    start = json.dumps(fields, separators=(",", ":")).removesuffix("}").encode()
    return b'%b,"p3":%b,"p8":%b}\n' % (start, _array(prediction.p3), _array(prediction.p8))


def _array(values: Probabilities | None) -> bytes:
    if values is None:
        return b"null"
    rows = numbers.join_rows(len(values), b",[", numbers.probabilities(values, ",")[:, 1:], b"]")
    return b"[%b]" % rows[1:]
