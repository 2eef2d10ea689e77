"""Parquet: a row a protein, with a list for each state's probabilities."""

import struct
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

import numpy as np

from pssp.errors import needs_extra
from pssp.files import PathLike
from pssp.formats.document import Document
from pssp.records import PROBABILITY_COLUMNS, Chain, Prediction

_TEXT_COLUMNS = ["id", "sequence", "ss3", "ss8", "confidence"]
_GROUP_BYTES = 1 << 22
_SIZES = struct.Struct("<II")


def arrow() -> Any:
    with needs_extra("tables"):
        import pyarrow.parquet

    return pyarrow


def _schema() -> Any:
    pa = arrow()
    fields = [(name, pa.string()) for name in _TEXT_COLUMNS]
    return pa.schema(fields + [(name, pa.list_(pa.float32())) for name in PROBABILITY_COLUMNS])


def recognise(document: Document) -> bool:
    return document.data.startswith(b"PAR1")


def read(document: Document) -> Iterator[Chain]:
    pa = arrow()
    try:
        for fields in _rows(pa.BufferReader(document.data)):
            yield document.chain(None, **fields)
    except (KeyError, OSError, TypeError, pa.ArrowException) as error:
        raise document.error(
            f"not a whole Parquet table of id, sequence and states ({error})"
        ) from error


def _rows(source: Any) -> Iterator[dict[str, Any]]:
    file = arrow().parquet.ParquetFile(source)
    for table in map(file.read_row_group, range(file.num_row_groups)):
        texts = table.select(["id", *(a for a in _TEXT_COLUMNS[1:] if a in table.column_names)])
        for row, fields in enumerate(texts.to_pylist()):
            for key, names in (("p3", PROBABILITY_COLUMNS[:3]), ("p8", PROBABILITY_COLUMNS[3:])):
                if set(names) <= set(table.column_names) and table[names[0]][row].is_valid:
                    fields[key] = np.column_stack([table[name][row].values for name in names])
            yield fields


def pack(prediction: Prediction) -> bytes:
    """A protein as bytes that can be appended to a file, which `from_packed` then converts."""
    text = "\0".join(getattr(prediction, name) or "" for name in _TEXT_COLUMNS).encode()
    values = b"".join(
        each.T.tobytes() for each in (prediction.p3, prediction.p8) if each is not None
    )
    return _SIZES.pack(len(text), len(values)) + text + values


def to_packed(path: PathLike) -> Iterator[bytes]:
    return (pack(Prediction(**fields)) for fields in _rows(path))


def from_packed(packed: BinaryIO, file: BinaryIO) -> None:
    # Probabilities neither repeat nor compress.
    options = {"use_dictionary": False, "compression": "none", "write_statistics": ["id"]}
    with arrow().parquet.ParquetWriter(file, _schema(), **options) as writer:
        group, size = [], 0
        while header := packed.read(_SIZES.size):
            text, values = map(packed.read, _SIZES.unpack(header))
            cells = text.decode().split("\0")
            group.append((cells, np.frombuffer(values, np.float32).reshape(-1, len(cells[1]))))
            size += len(text) + len(values)
            if size >= _GROUP_BYTES:
                writer.write_table(_table(group))
                group, size = [], 0
        if group:
            writer.write_table(_table(group))


def _table(group: Sequence[tuple[list[str], Any]]) -> Any:
    pa = arrow()
    texts, values = zip(*group, strict=True)
    offsets = pa.array(np.cumsum([0, *(each.shape[1] for each in values)]), pa.int32())
    columns = [
        pa.array([cell or None for cell in cells], pa.string())
        for cells in zip(*texts, strict=True)
    ]
    columns += [pa.ListArray.from_arrays(offsets, column) for column in np.concatenate(values, 1)]
    columns += [pa.nulls(len(group), field.type) for field in list(_schema())[len(columns) :]]
    return pa.Table.from_arrays(columns, schema=_schema())
