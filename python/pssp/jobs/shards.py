"""Cuts a run into consecutive parts for a job array, and joins their outputs."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

from pssp.errors import InputError, list_some
from pssp.files import STANDARD_STREAM, PathLike, open_bytes, sha256
from pssp.formats import parquet
from pssp.formats.writers import WRITERS, choose_format
from pssp.jobs.sinks import compressed, write_pieces
from pssp.outputs import refuse_overwriting, write_text

FORMAT_VERSION = 1

_SUFFIX = ".shard"
_BLOCK = 1 << 20


@dataclass(frozen=True, slots=True)
class Shard:
    """Part `index`, counted from 1, of `count` parts with about as many residues each."""

    index: int
    count: int

    def __post_init__(self) -> None:
        if not 1 <= self.index <= self.count:
            raise InputError(f"shards count from 1 to N; there is no {self.index}/{self.count}")

    @classmethod
    def parse(cls, text: str) -> Self:
        index, _, count = text.partition("/")
        if not (index.isdecimal() and count.isdecimal()):
            raise InputError(f"write a shard as I/N, such as 2/8, not {text!r}")
        return cls(int(index), int(count))

    def span(self, residues: int) -> range:
        """It takes the proteins that start at these of all the input's residues."""
        return range(residues * (self.index - 1) // self.count, residues * self.index // self.count)


@dataclass(frozen=True, slots=True)
class _Receipt:
    """Kept beside a shard's output, for `merge`."""

    index: int
    count: int
    run: str
    format: str
    sha256: str
    format_version: int = FORMAT_VERSION


def write_receipt(output: PathLike, shard: Shard, run: str, format: str) -> None:
    receipt = _Receipt(shard.index, shard.count, run, format, sha256(output))
    write_text(f"{output}{_SUFFIX}", [json.dumps(asdict(receipt)), "\n"])


def _read_receipt(output: PathLike) -> _Receipt:
    digest = sha256(output)
    try:
        receipt = _Receipt(**json.loads(Path(f"{output}{_SUFFIX}").read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        problem = f"its {_SUFFIX} file is missing or damaged; write shards with --shard I/N -o FILE"
        raise InputError.at(output, problem) from None
    if receipt.format_version != FORMAT_VERSION or receipt.format not in WRITERS:
        raise InputError.at(output, "this shard needs a newer pssp")
    if receipt.sha256 != digest:
        raise InputError.at(output, "changed since it was predicted; run this shard again")
    return receipt


def merge(shards: Iterable[PathLike], output: PathLike = STANDARD_STREAM) -> None:
    """Join the outputs of all the shards of one run, given in any order, into the whole output."""
    paths = [path for path in shards if not str(path).endswith(_SUFFIX)]
    if not paths:
        raise InputError("name the shards' output files")
    refuse_overwriting(output, paths)
    receipts = list(map(_read_receipt, paths))
    first, by_index = receipts[0], dict[int, PathLike]()
    for path, receipt in zip(paths, receipts, strict=True):
        if (receipt.run, receipt.count) != (first.run, first.count):
            raise InputError.at(
                path, f"its input, model, format or shard count differs from {paths[0]}"
            )
        if receipt.index in by_index:
            raise InputError.at(path, f"shard {receipt.index} is given twice")
        by_index[receipt.index] = path
    if missing := [str(index) for index in range(1, first.count + 1) if index not in by_index]:
        raise InputError(f"of {first.count} shards these are missing: {list_some(missing)}")
    if choose_format(None, output) not in ("tsv", choose_format(first.format, output)):
        raise InputError.at(output, f"the shards are {first.format}; merging does not convert them")
    writer = WRITERS[first.format]
    bodies = _bodies([by_index[index] for index in sorted(by_index)], first.format)
    write_pieces(
        output, writer, ((compressed(a, output), 0) for a in chain([writer.header], bodies))
    )


def _bodies(paths: Sequence[PathLike], format: str) -> Iterator[bytes]:
    for path in paths:
        if format == "parquet":
            yield from parquet.to_packed(path)
            continue
        with open_bytes(path) as file:
            file.read(len(WRITERS[format].header))
            yield from iter(partial(file.read, _BLOCK), b"")
