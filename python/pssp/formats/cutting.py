"""Cuts a text file between records, without parsing what lies before the cut."""

import io
from collections.abc import Callable, Iterator
from itertools import chain
from typing import BinaryIO, TextIO

from pssp.files import BLOCK, PathLike, open_bytes, stream_of

_A_CHARACTER_A_BYTE = "latin-1"


def cut(
    file: BinaryIO, span: range, starts_record: Callable[[str], bool], *, is_first: bool
) -> tuple[int, Iterator[bytes]]:
    """The first byte, and all the bytes, of the records that start within `span`.

    Each end moves on to the next line that `starts_record`; only the first part's start stays.
    """

    def is_start(line: str) -> bool:
        return starts_record(line.encode(_A_CHARACTER_A_BYTE).decode(errors="replace"))

    # From one byte earlier, the first line read ends at the span's start or after it.
    position = span.start if is_first else span.start - 1
    _skip(file, position)
    text = io.TextIOWrapper(file, _A_CHARACTER_A_BYTE, newline="")
    first_line = ""
    if not is_first:
        position += len(text.readline())
        while (first_line := text.readline()) and not is_start(first_line):
            position += len(first_line)
        if position >= span.stop:
            return position, iter(())
    rest = _up_to_record(text, span.stop - position - len(first_line), is_start)
    return position, (piece.encode(_A_CHARACTER_A_BYTE) for piece in chain([first_line], rest))


def _up_to_record(text: TextIO, size: int, is_start: Callable[[str], bool]) -> Iterator[str]:
    """From the start of a line: `size` characters, and all that follows up to the next record."""
    if size > 0:
        while size > 1 and (block := text.read(min(BLOCK, size - 1))):
            size -= len(block)
            yield block
        yield text.readline()
    while (line := text.readline()) and not is_start(line):
        yield line


def _first_blocks(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size and (block := file.read(min(BLOCK, size))):
        size -= len(block)
        yield block


def _skip(file: BinaryIO, size: int) -> None:
    if file.seekable():
        file.seek(size)
    else:
        for _ in _first_blocks(file, size):
            pass


def count_lines(path: PathLike, size: int) -> int:
    """The lines in the first `size` bytes of a file, with any line ending."""
    with open_bytes(path) as file:
        text = io.TextIOWrapper(stream_of(_first_blocks(file, size)), _A_CHARACTER_A_BYTE)
        return sum(block.count("\n") for block in iter(lambda: text.read(BLOCK), ""))
