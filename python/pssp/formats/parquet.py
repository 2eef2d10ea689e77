"""Parquet: a row a protein, with a list for each column of numbers.

A Parquet file cannot be appended to, so a run collects packed batches, which are Arrow's messages,
and converts them at its end.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, BinaryIO

import numpy as np

from pssp.errors import InputError, needs_extra
from pssp.files import PathLike
from pssp.formats.batch import Batch
from pssp.formats.document import Document
from pssp.formats.residue_columns import column_names
from pssp.formats.residue_rows import Section, chains_of
from pssp.outputs import compression_suffix
from pssp.records import Chain, Prediction
from pssp.tracks import NUMBERS, TRACKS
from pssp.views import track_columns

_GROUP_RESIDUES = 1 << 16
_TEXT_COLUMNS = ["id", "sequence", *(name for name in TRACKS if name not in NUMBERS)]


def _arrow() -> Any:
    with needs_extra("tables"):
        import pyarrow.parquet

    return pyarrow


@cache
def _schema() -> Any:
    arrow = _arrow()
    fields = [("id", arrow.string()), ("sequence", arrow.string())]
    for name in TRACKS:
        kind = arrow.list_(arrow.float32()) if name in NUMBERS else arrow.string()
        fields += [(column, kind) for column in track_columns(name)]
    fields += [("numbers", arrow.list_(arrow.string())), ("breaks", arrow.list_(arrow.int32()))]
    return arrow.schema(fields)


def recognise(document: Document) -> bool:
    return document.data.startswith(b"PAR1")


def read(document: Document) -> Iterator[Chain]:
    """Also takes a row a residue, as `Prediction.to_frame().to_parquet()` writes."""
    arrow = _arrow()
    try:
        file = arrow.parquet.ParquetFile(arrow.BufferReader(document.data))
        if {"position", "residue"} & set(file.schema_arrow.names):
            yield from _read_residues(document, file.read(use_threads=False))
            return
        for group in range(file.num_row_groups):
            yield from _read_proteins(document, file.read_row_group(group, use_threads=False))
    except InputError:
        raise
    except (KeyError, OSError, TypeError, ValueError, arrow.ArrowException) as error:
        problem = f"not a whole Parquet table of id, sequence and states ({error})"
        raise document.error(problem) from error


def _read_residues(document: Document, table: Any) -> Iterator[Chain]:
    names = column_names(table.column_names)
    cells = {
        name: column.cast("string").fill_null("").to_pylist()
        for name, column in zip(names, table.columns, strict=True)
        if name
    }
    return chains_of(document, [Section(cells, lines=[0] * len(table))])


def _read_proteins(document: Document, table: Any) -> Iterator[Chain]:
    present = set(table.column_names)
    if "id" not in present:
        raise document.error("the Parquet table has no column id")
    fields = {
        name: table[name].cast("string").to_pylist() for name in _TEXT_COLUMNS if name in present
    }
    for name in ("numbers", "breaks"):
        if name in present:
            lists = table[name].cast(_schema().field(name).type).to_pylist()
            fields[name] = [items and tuple(items) for items in lists]
    for name, track in NUMBERS.items():
        if present.issuperset(track.columns):
            fields[name] = _split_lists([table[column] for column in track.columns], track.shape)
    for row in zip(*fields.values(), strict=True):
        given = {name: cell for name, cell in zip(fields, row, strict=True) if cell is not None}
        if "id" not in given:
            raise document.error("a row has no id")
        yield document.chain(None, **given)


def _split_lists(columns: Sequence[Any], shape: tuple[int, ...]) -> list[Any]:
    """Each row's array from columns of lists, or `None` where the row has none."""
    arrow = _arrow()
    lists = [column.cast(arrow.list_(arrow.float32())).combine_chunks() for column in columns]
    values = np.column_stack([column.flatten().to_numpy(zero_copy_only=False) for column in lists])
    lengths = lists[0].value_lengths().fill_null(0).to_numpy()
    arrays = np.split(values.reshape(-1, *shape), lengths.cumsum())[:-1]
    return [array if len(array) else None for array in arrays]


def check_output(output: PathLike | None) -> None:
    """Fail before anything is predicted, if Parquet cannot be written there."""
    _arrow()
    if output and (suffix := compression_suffix(output)):
        problem = f"Parquet readers cannot open a compressed file; leave out the {suffix}"
        raise InputError.at(output, problem)


def pack(predictions: Sequence[Prediction]) -> bytes:
    arrow, batch = _arrow(), Batch(predictions)
    offsets = arrow.array(np.append(0, batch.ends), arrow.int32())
    columns: dict[str, Any] = {
        "id": [prediction.id for prediction in predictions],
        "sequence": [prediction.sequence for prediction in predictions],
        "numbers": [prediction.numbers and prediction.numbers[:] for prediction in predictions],
        "breaks": [prediction.breaks or None for prediction in predictions],
    }
    for name in filter(batch.has, TRACKS):
        if name in NUMBERS:
            table = batch.values(name).reshape(batch.ends[-1], -1)
            for column, values in zip(NUMBERS[name].columns, table.T.copy(), strict=True):
                columns[column] = arrow.ListArray.from_arrays(offsets, values)
        else:
            columns[name] = [prediction.tracks[name] for prediction in predictions]
    return _packed(columns)


def _packed(columns: dict[str, Any]) -> bytes:
    """Columns that are not given are null."""
    arrow, count = _arrow(), len(columns["id"])
    arrays = [
        columns[field.name] if field.name in columns else arrow.nulls(count, field.type)
        for field in _schema()
    ]
    return bytes(arrow.record_batch(arrays, schema=_schema()).serialize())


def to_packed(path: PathLike) -> Iterator[bytes]:
    """The batches of a finished file, which may have fewer columns than `pack` gives."""
    with _arrow().parquet.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            for batch in file.read_row_group(group, use_threads=False).to_batches():
                yield _packed(dict(zip(batch.schema.names, batch.columns, strict=True)))


def from_packed(packed: BinaryIO, file: BinaryIO) -> None:
    arrow = _arrow()
    messages = arrow.ipc.MessageReader.open_stream(packed)
    batches = (arrow.ipc.read_record_batch(message, _schema()) for message in messages)
    # Probabilities neither repeat nor compress.
    options = {"use_dictionary": False, "compression": "none", "write_statistics": ["id"]}
    with arrow.parquet.ParquetWriter(file, _schema(), **options) as writer:
        for group in _row_groups(batches):
            writer.write_table(arrow.Table.from_batches(group).combine_chunks())


def _row_groups(batches: Iterable[Any]) -> Iterator[list[Any]]:
    """Groups end by residues alone, so that the file is the same however the run was cut."""
    group, residues = list[Any](), 0
    for batch in batches:
        start = 0
        for end, sequence in enumerate(batch["sequence"].to_pylist(), 1):
            residues += len(sequence)
            if residues >= _GROUP_RESIDUES:
                yield [*group, batch[start:end]]
                group, residues, start = [], 0, end
        if start < len(batch):
            group.append(batch[start:])
    if group:
        yield group
