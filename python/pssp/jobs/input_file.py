"""An input file that is read more than once, and so must stay as it is."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from xxhash import xxh3_128

from pssp.errors import InputError
from pssp.files import PathLike, is_stream, open_bytes


class InputFile:
    """Remembers the file's size and time from before it is first read. A pipe has neither."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.is_stream = is_stream(path)
        self._stamp = None if self.is_stream else _stamp(path)

    @property
    def size(self) -> int:
        """In bytes as stored. An empty file counts as one, so that some shard reports it."""
        return max(os.path.getsize(self.path), 1)

    def checksum(self) -> str:
        """Of the bytes as stored. It runs at the speed of memory, so each shard can afford it."""
        with self.path.open("rb") as file:
            checksum = hashlib.file_digest(file, xxh3_128).hexdigest()
        self.check_unchanged()
        return checksum

    def check_unchanged(self) -> None:
        """Call this after reading, and before using what was read."""
        if self._stamp and _stamp(self.path) != self._stamp:
            raise InputError.at(self.path, "it changed during the run; run again once it is whole")


def _stamp(path: PathLike) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def digest_of(texts: Iterable[str]) -> str:
    digest = xxh3_128()
    for text in texts:
        digest.update(f"{text}\0".encode(errors="surrogatepass"))
    return digest.hexdigest()


def readable_again(path: PathLike, cleanup: ExitStack) -> PathLike:
    """The path itself, or for a pipe a copy that lasts until `cleanup` ends."""
    if not is_stream(path):
        return path
    from tempfile import TemporaryDirectory

    copy = Path(cleanup.enter_context(TemporaryDirectory(prefix="copy-of-pipe-"))) / "sequence"
    with open_bytes(path) as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return copy
