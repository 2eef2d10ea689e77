"""Opening users' files."""

import gzip
import hashlib
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from pssp.errors import InputError

PathLike = str | os.PathLike[str]
STANDARD_STREAM = "-"

_EXTENSIONS = re.compile(r"(\.(fa|fasta|seq))?\.[A-Za-z][A-Za-z0-9]*$", re.IGNORECASE)
_GZIP_MAGIC = b"\x1f"
_GZIP_ERRORS = EOFError, gzip.BadGzipFile, zlib.error


def source_name(path: PathLike) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def stem(path: PathLike) -> str:
    """A file's name as one word, without its extensions."""
    return "_".join(_EXTENSIONS.sub("", os.path.basename(path).removesuffix(".gz")).split())


@contextmanager
def open_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, unpacking gzip."""
    with ExitStack() as stack:
        if str(path) == STANDARD_STREAM:
            raw = cast(io.BufferedReader, sys.stdin.buffer)
        else:
            raw = stack.enter_context(open(path, "rb"))
        try:
            yield cast(BinaryIO, gzip.open(raw)) if raw.peek(1)[:1] == _GZIP_MAGIC else raw  # noqa: SIM115
        except _GZIP_ERRORS as error:
            raise _damaged(path, error) from error


def read_bytes(path: PathLike) -> bytes:
    """All that `open_bytes` gives, with less overhead for a small file."""
    if str(path) == STANDARD_STREAM:
        data = sys.stdin.buffer.read()
    else:
        with io.FileIO(path) as file:
            data = file.readall()
    try:
        return gzip.decompress(data) if data.startswith(_GZIP_MAGIC) else data
    except _GZIP_ERRORS as error:
        raise _damaged(path, error) from error


def _damaged(path: PathLike, error: Exception) -> InputError:
    return InputError.at(source_name(path), f"damaged or cut-off gzip ({error})")


@contextmanager
def decoded(raw: BinaryIO, source: str) -> Iterator[TextIO]:
    """UTF-8 text, with or without a BOM and with any line ending."""
    text = io.TextIOWrapper(raw, encoding="utf-8-sig")
    try:
        yield text
    except UnicodeDecodeError as error:
        raise InputError.at(source, "not UTF-8 text; save it as plain text in UTF-8") from error
    finally:
        if not raw.closed:
            text.detach()


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    with open_bytes(path) as raw, decoded(raw, source_name(path)) as text:
        yield text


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
