"""Joins the outputs of a run's shards."""

from collections.abc import Iterable, Iterator, Sequence

from pssp.errors import InputError, list_some
from pssp.files import STANDARD_STREAM, PathLike
from pssp.formats.writers import WRITERS, Writer, choose_format
from pssp.jobs.job import NOTHING_LEFT
from pssp.jobs.receipts import SUFFIX, Receipt, read_receipt, receipt_path
from pssp.jobs.sinks import check_room, write_pieces
from pssp.outputs import compressed, refuse_overwriting


def merge(shards: Iterable[PathLike], output: PathLike = STANDARD_STREAM) -> None:
    """Join the outputs of all the shards of one run, given in any order, into the whole output."""
    paths = [path for path in shards if not str(path).endswith(SUFFIX)]
    if not paths:
        raise InputError("name the shards' output files")
    refuse_overwriting(output, [*paths, *map(receipt_path, paths)])
    receipts = list(map(read_receipt, paths))
    paths = _in_order(paths, receipts)
    format = receipts[0].run.format
    try:
        writer = WRITERS[choose_format(format, output)]
    except InputError as error:
        raise InputError(f"the shards are {format}, and merge converts nothing: {error}") from None
    if all(receipt.proteins == 0 for receipt in receipts):
        raise InputError(NOTHING_LEFT)
    check_room(writer, sum(receipt.proteins or 0 for receipt in receipts))
    write_pieces(output, writer, (compressed(data, output) for data in _joined(paths, writer)))


def _in_order(paths: Sequence[PathLike], receipts: Sequence[Receipt]) -> list[PathLike]:
    """Raises unless the receipts are of one run, and name each of its shards once."""
    by_index: dict[int, PathLike] = {}
    for path, receipt in zip(paths, receipts, strict=True):
        if difference := _difference(receipt, receipts[0]):
            raise InputError.at(path, f"it differs from {paths[0]} in {difference}; run them alike")
        if receipt.shard.index in by_index:
            raise InputError.at(path, f"shard {receipt.shard.index} is given twice")
        by_index[receipt.shard.index] = path
    indices = range(1, receipts[0].shard.count + 1)
    if missing := [str(index) for index in indices if index not in by_index]:
        raise InputError(f"of {len(indices)} shards these are missing: {list_some(missing)}")
    return [by_index[index] for index in indices]


def _difference(receipt: Receipt, first: Receipt) -> str:
    for subject, value, first_value in (
        ("the version of pssp", receipt.run.version, first.run.version),
        ("the number of shards", receipt.shard.count, first.shard.count),
        ("the format", receipt.run.format, first.run.format),
        ("the model or its runtime", receipt.run.model, first.run.model),
    ):
        if value != first_value:
            return f"{subject} ({value}, against {first_value})"
    return "the input or the options" if receipt.run.input != first.run.input else ""


def _joined(paths: Sequence[PathLike], writer: Writer) -> Iterator[bytes]:
    for position, path in enumerate(paths):
        pieces = writer.read_back(path)
        header = next(pieces)
        if position == 0:
            yield header
        yield from pieces
