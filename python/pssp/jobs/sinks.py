"""Where formatted predictions go: a stream, or a file that appears whole."""

import gzip
from collections.abc import Callable, Iterable
from typing import BinaryIO

from pssp.files import PathLike, is_stream
from pssp.formats.writers import Writer
from pssp.jobs.journal import JournalledFile
from pssp.outputs import is_gzip_name, write_whole

Piece = tuple[bytes, int]
"""Bytes of output, and the number of proteins that they complete."""


def compressed(data: bytes, output: PathLike) -> bytes:
    """Gzip members can be joined, so each thread packs its own. Speed matters more than size."""
    return gzip.compress(data, 1, mtime=0) if is_gzip_name(output) else data


def write_pieces(output: PathLike, writer: Writer, pieces: Iterable[Piece]) -> None:
    with write_whole(output) as file:
        if writer.convert is None:
            for data, _ in pieces:
                file.write(data)
                file.flush()
            return
        from tempfile import TemporaryFile

        with TemporaryFile() as packed:
            packed.writelines(data for data, _ in pieces)
            _convert(writer.convert, packed, file)


def write_resumably(
    output: PathLike,
    writer: Writer,
    run: str | None,
    pieces_after: Callable[[int], Iterable[Piece]],
) -> None:
    """`pieces_after(n)` gives the output that follows the first `n` proteins."""
    if is_stream(output):
        return write_pieces(output, writer, pieces_after(0))
    with JournalledFile(output, run) as journalled:
        for piece in pieces_after(journalled.proteins):
            journalled.append(*piece)
        if writer.convert is None:
            return journalled.publish()
        with write_whole(output) as file:
            return _convert(writer.convert, journalled.file, file)


def _convert(
    convert: Callable[[BinaryIO, BinaryIO], None], packed: BinaryIO, file: BinaryIO
) -> None:
    packed.seek(0)
    convert(packed, file)
