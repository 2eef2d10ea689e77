"""Writing files that appear whole or not at all, and never replace an input."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from pssp.errors import InputError
from pssp.files import STANDARD_STREAM, PathLike, is_stream


@contextmanager
def write_whole(path: PathLike) -> Iterator[BinaryIO]:
    """Open `path` for writing; it takes that name only if the block succeeds. `-` is standard output."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if is_stream(path):
        with open(path, "ab") as stream:
            yield stream
        return
    target = output_target(path)
    partial = target.with_name(f".pssp-{os.urandom(6).hex()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def output_target(path: PathLike) -> Path:
    """Where an output really goes, past any link."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError.at(path, "this is a folder; name a file")
    if not target.parent.is_dir():
        raise InputError.at(path, "its folder does not exist; create it first")
    return target


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write UTF-8 text whole, and gzipped if the name ends in `.gz`."""
    with ExitStack() as stack:
        file = stack.enter_context(write_whole(path))
        if is_gzip_name(path):
            file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        for piece in pieces:
            file.write(piece.encode())


def is_gzip_name(path: PathLike) -> bool:
    return str(path).lower().endswith(".gz")


def refuse_overwriting(output: PathLike | None, inputs: Iterable[PathLike]) -> None:
    """Raise if `output` is one of `inputs`, or a file already inside one, under any name."""
    if output is None or str(output) == STANDARD_STREAM or not os.path.isfile(output):
        return
    target = Path(output).resolve()
    for source in inputs:
        if str(source) == STANDARD_STREAM:
            same = os.path.samestat(os.fstat(0), target.stat())
        else:
            same = os.path.exists(source) and any(
                map(Path(source).samefile, [target, *target.parents])
            )
        if same:
            raise InputError.at(output, "this is also an input; choose another name for the output")
