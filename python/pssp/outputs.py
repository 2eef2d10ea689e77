"""Writing files that appear whole or not at all, hold what their name says, and replace no input."""

import io
import os
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import combinations
from pathlib import Path
from typing import BinaryIO, Literal

from pssp.errors import InputError
from pssp.files import STANDARD_STREAM, PathLike, is_stream

COMPRESSION_SUFFIXES = ".gz", ".bz2", ".xz", ".zst"

_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1
_WELL_KNOWN_SUFFIXES = {
    *(".tsv", ".csv", ".json", ".jsonl", ".ndjson", ".xml", ".yaml", ".yml", ".toml"),
    *(".parquet", ".feather", ".arrow", ".npy", ".npz", ".h5", ".hdf5", ".pkl", ".pickle"),
    *(".rds", ".rdata", ".mat", ".sqlite", ".db", ".pt", ".onnx", ".pssp"),
    *(".xlsx", ".xls", ".ods", ".docx", ".doc", ".odt", ".rtf", ".pptx", ".html", ".htm"),
    *(".svg", ".png", ".pdf", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp", ".eps"),
    *(".fasta", ".fas", ".fa", ".faa", ".fastq", ".a3m", ".a2m", ".sto", ".aln", ".hhm"),
    *(".gff", ".gff3", ".gtf", ".bed", ".gb", ".pdb", ".cif", ".dssp", ".pml", ".pse"),
    *(".ss2", ".horiz", ".jva", ".jalview"),
    *(".zip", ".tar", ".tgz", ".7z", ".rar", ".lz4", ".lzma", ".bgz", ".zstd"),
    *COMPRESSION_SUFFIXES,
}


def compression_suffix(path: PathLike) -> str:
    """One of `COMPRESSION_SUFFIXES`, or nothing."""
    suffix = Path(path).suffix.lower()
    return suffix if suffix in COMPRESSION_SUFFIXES else ""


def content_suffix(path: PathLike) -> str:
    """The extension in lower case, under any that names a compression.

    >>> content_suffix("out/All.CSV.gz")
    '.csv'
    """
    return Path(Path(path).stem if compression_suffix(path) else path).suffix.lower()


def check_extension(path: PathLike | None, allowed_suffixes: Collection[str]) -> None:
    """Raise if the name promises another kind of file. Names such as `x.txt` or `x.out` pass."""
    suffix = "" if path is None else content_suffix(path)
    if suffix in _WELL_KNOWN_SUFFIXES and suffix not in allowed_suffixes:
        *others, last = allowed_suffixes or [".txt"]
        names = f"{', '.join(others)} or {last}" if others else last
        raise InputError.at(
            path, f"the output would not be a {suffix} file; end its name in {names}"
        )


class InputsToKeep:
    """Files and folders that no output may replace, nor any file already inside them."""

    def __init__(self, inputs: Iterable[PathLike]) -> None:
        self._identities = set()
        for path in inputs:
            with suppress(OSError):  # what does not exist cannot be lost
                self._identities.add(_identity(path))

    def refuse_overwriting(self, output: PathLike | None) -> None:
        if output is not None and str(output) == STANDARD_STREAM:
            if (
                os.path.isfile(_STANDARD_OUTPUT)
                and _identity(output, _STANDARD_OUTPUT) in self._identities
            ):
                raise InputError("standard output goes into an input; send it to another file")
            return
        if output is None or not os.path.isfile(output):
            return
        target = Path(output).resolve()
        if not self._identities.isdisjoint(map(_identity, [target, *target.parents])):
            raise InputError.at(output, "this is also an input; choose another name for the output")


def refuse_overwriting(output: PathLike | None, inputs: Iterable[PathLike]) -> None:
    """Raise if `output` is one of `inputs`, or a file already inside one, under any name."""
    InputsToKeep(inputs).refuse_overwriting(output)


def refuse_same_output(*outputs: PathLike | None) -> None:
    """Raise if two outputs are one file, under any names. `None` is an output not asked for."""
    given = [output for output in outputs if output is not None and str(output) != os.devnull]
    for first, second in combinations(given, 2):
        if _is_same_file(first, second):
            name = "standard output" if str(first) == STANDARD_STREAM else first
            raise InputError.at(name, "two outputs would go here; give each its own file")


def _is_same_file(first: PathLike, second: PathLike) -> bool:
    try:
        return _identity(first, _STANDARD_OUTPUT) == _identity(second, _STANDARD_OUTPUT)
    except OSError:  # one of them does not exist yet
        return os.path.realpath(first) == os.path.realpath(second)


def _identity(path: PathLike, stream: int = _STANDARD_INPUT) -> tuple[int, int]:
    """What all the names of one file share. `-` is the descriptor `stream`."""
    status = os.stat(stream if str(path) == STANDARD_STREAM else path)
    return status.st_dev, status.st_ino


def output_target(path: PathLike) -> Path:
    """Where an output really goes, past any link."""
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError.at(path, "this is a folder; name a file")
    if not target.parent.is_dir():
        raise InputError.at(path, "its folder does not exist; create it first")
    return target


def open_partial(partial: Path, target: Path, mode: Literal["w+b", "a+b"]) -> BinaryIO:
    """Open the file that is to replace `target`, for others to read only if they may read that."""
    file = partial.open(mode)
    with suppress(OSError):  # there may be no target yet, and some file systems have no modes
        partial.chmod(target.stat().st_mode & 0o777 | 0o600)
    return file


def publish(partial: Path, target: Path) -> None:
    """Give a finished file its name in one step, with the group and mode of the file it replaces."""
    with suppress(OSError, AttributeError):  # Windows has no groups
        os.chown(partial, -1, target.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(target, partial)
    partial.replace(target)


@contextmanager
def write_whole(path: PathLike) -> Iterator[BinaryIO]:
    """Open `path` for writing; it takes that name only if the block succeeds.

    `-` is standard output. The bytes are stored as they are: see `write_compressed`.
    """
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
        with open_partial(partial, target, "w+b") as file:
            yield file
        publish(partial, target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def write_compressed(path: PathLike) -> Iterator[BinaryIO]:
    """Like `write_whole`, and compresses if the name ends in one of `COMPRESSION_SUFFIXES`."""
    with write_whole(path) as file, _compressing(file, path) as packing:
        yield packing


def write_text(path: PathLike, pieces: Iterable[str]) -> None:
    """Write UTF-8 text whole, compressed as the name says."""
    with write_compressed(path) as file:
        for piece in pieces:
            file.write(piece.encode())


def compressed(data: bytes, path: PathLike) -> bytes:
    """`data`, compressed as the name says. Such pieces, one after another, are a valid file."""
    if not compression_suffix(path):
        return data
    buffer = io.BytesIO()
    with _compressing(buffer, path) as packing:
        packing.write(data)
    return buffer.getvalue()


def _compressing(file: BinaryIO, path: PathLike) -> AbstractContextManager[BinaryIO]:
    if not (suffix := compression_suffix(path)):
        return nullcontext(file)
    from xopen import xopen

    # The lowest level, since a higher one can take longer than predicting does.
    return xopen(file, "wb", compresslevel=1, threads=0, format=suffix[1:])
