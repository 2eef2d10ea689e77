"""Opening users' files."""

import hashlib
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO, cast

from pssp.errors import InputError

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"
BLOCK = 1 << 16

# Importing xopen takes a tenth of a run on one protein, so a plain file does without it.
_COMPRESSED = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9])|(?P<xz>\xfd7zXZ)|(?P<zst>\x28\xb5\x2f\xfd)"
)
_COMPRESSION_NAMES = {"gz": "gzip", "bz2": "bzip2", "xz": "xz", "zst": "Zstandard"}
_COMPRESSION_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_EXTENSIONS = re.compile(r"(\.(fa|fasta|seq))?\.[A-Za-z][A-Za-z0-9]*$", re.IGNORECASE)


def source_name(path: PathLike) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def uncompressed_name(path: PathLike) -> str:
    return _COMPRESSION_SUFFIX.sub("", os.path.basename(path))


def stem(path: PathLike) -> str:
    """A file's name as one word, without its extensions."""
    return "_".join(_EXTENSIONS.sub("", uncompressed_name(path)).split())


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._blocks, self._unread = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unread = self._unread or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(unread))
        buffer[:size], self._unread = unread[:size], unread[size:]
        return size


def stream_of(blocks: Iterable[bytes]) -> BinaryIO:
    """A file that holds `blocks`, one after another."""
    return io.BufferedReader(_Blocks(blocks), BLOCK)


def blocks_of(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.read, BLOCK), b"")


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, unpacking gzip, bzip2, xz and Zstandard."""
    with ExitStack() as stack:
        if str(path) == STANDARD_STREAM:
            # Reading whole blocks would make a terminal ask for Ctrl-D twice.
            read_some = partial(cast(io.BufferedReader, sys.stdin.buffer).read1, BLOCK)
            file = stream_of(iter(read_some, b""))
        else:
            file = stack.enter_context(open(path, "rb"))
        compressed = _COMPRESSED.match(cast(io.BufferedReader, file).peek())
        yield stream_of(_unpacked(file, compressed.lastgroup, path)) if compressed else file


def read_bytes(path: PathLike) -> bytes:
    """All that `open_bytes` gives, with less overhead for a small file."""
    if str(path) == STANDARD_STREAM:
        data = sys.stdin.buffer.read()
    else:
        with io.FileIO(path) as file:
            data = file.readall()
    if compressed := _COMPRESSED.match(data):
        return b"".join(_unpacked(io.BytesIO(data), compressed.lastgroup, path))
    return data


def _unpacked(file: BinaryIO, format: str | None, path: PathLike) -> Iterator[bytes]:
    from xopen import xopen

    with xopen(file, "rb", threads=0, format=format) as unpacking:
        try:
            yield from blocks_of(unpacking)
        except Exception as error:  # each library has errors of its own, with no common base
            problem = f"damaged or cut-off {_COMPRESSION_NAMES[str(format)]} ({error})"
            raise InputError.at(source_name(path), problem) from error


def content_size(path: PathLike) -> int:
    """The number of bytes that `open_bytes` gives."""
    with open_bytes(path) as file:
        return file.seek(0, os.SEEK_END) if file.seekable() else sum(map(len, blocks_of(file)))


def decoded(file: BinaryIO) -> TextIO:
    """UTF-8 text, with or without a BOM and with any line ending.

    Other bytes become U+FFFD: they do no harm in a remark, and ids and sequences are checked.
    """
    return io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace")


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open a file that must be UTF-8 throughout."""
    with open_bytes(path) as file:
        try:
            yield io.TextIOWrapper(file, encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            problem = "not UTF-8 text; save it as plain text in UTF-8"
            raise InputError.at(source_name(path), problem) from error


def is_stream(path: PathLike) -> bool:
    """Whether `path` is a pipe, a device or a descriptor: read only once, and never renamed over."""
    named = str(path) == STANDARD_STREAM or str(path).startswith(("/dev/std", "/dev/fd/"))
    return named or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)))


def sha256(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_folder() -> Path:
    """`PSSP_CACHE`, or else `pssp` in the user's cache folder."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pssp"
    return Path(os.environ.get("PSSP_CACHE") or default)
