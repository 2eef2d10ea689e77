"""Any file or folder of labels or predictions, as chains.

`label_formats` imports every format, which takes longer than scoring a small table, so it is
imported only where it is needed.
"""

import logging
import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

from pssp.errors import InputError, list_some
from pssp.files import PathLike
from pssp.formats import table
from pssp.formats.document import Document
from pssp.formats.fasta import is_fasta
from pssp.formats.folders import join_files, list_folder, suffix_of
from pssp.formats.foreign import refuse_foreign
from pssp.parallel import process_map, thread_count
from pssp.records import Chain

log = logging.getLogger(__name__)


_OUR_TABLE = b"id\tsequence\tss3", b"id\tsequence\tss8"

_LABEL_SUFFIXES = {".cif", ".csv", ".dssp", ".ent", ".horiz", ".i1", ".jnet", ".pdb", ".spd33"}
_LABEL_SUFFIXES |= {".ss2", ".ss3", ".ss8", ".stride", ".tsv"}

# Starting processes takes about a second, and so does reading this much text.
_BYTES_TO_REPAY_PROCESSES = 16_000_000
_SPEEDS = {".dssp": 20}
"""How many times quicker than other text these files are read."""


def read_labels(
    path: PathLike, *, format: str | None = None, threads: int | None = None
) -> list[Chain]:
    """Read the chains of a file, recognised by its content, or of all such files under a folder.

    `format`, such as `dssp`, names the format of a file, or the one to pick from a folder.
    """
    if os.path.isdir(path):
        return _read_folder(Path(path), format, None if threads is None else thread_count(threads))
    document = Document(path)
    if format is None and document.data.startswith(_OUR_TABLE):
        return _some(table.read(document), document)
    from pssp.formats.label_formats import format_of, reader_named

    if format and not reader_named(format).recognise(document):
        refuse_foreign(document.data, document.source)
    if (format := format or format_of(document)) is None:
        _refuse_unknown(document)
    return _some(reader_named(format).read(document), document)


def holds_labels(path: PathLike) -> bool:
    """Whether this is a folder, or a file that `read_labels` knows and that is not just sequences."""
    from pssp.formats.label_formats import format_of, holds_only_sequences

    if os.path.isdir(path):
        return True
    document = Document(path)
    format = format_of(document)
    return format is not None and not holds_only_sequences(format, document)


def _some(chains: Iterable[Chain], document: Document) -> list[Chain]:
    if found := list(chains):
        return found
    raise document.error("it holds no chains")


def _refuse_unknown(document: Document) -> NoReturn:
    refuse_foreign(document.data, document.source)
    if not document.text.strip():
        raise document.error("the file is empty")
    if is_fasta(document.head):
        raise document.error("this FASTA holds sequences, not states; run pssp predict on it first")
    raise document.error(
        "not a format of labels or predictions that pssp knows; "
        "a table needs a header row with id, sequence, and ss3 or ss8"
    )


def _read_in_folder(path: str, format: str | None) -> list[Chain]:
    from pssp.formats.label_formats import format_of, reader_named

    document = Document(path)
    if format and not reader_named(format).recognise(document):
        return []
    if format := format or format_of(document):
        return _some(reader_named(format).read(document), document)
    if suffix_of(path) in _LABEL_SUFFIXES:
        _refuse_unknown(document)
    return []


def _read_folder(folder: Path, format: str | None, threads: int | None) -> list[Chain]:
    listing = list_folder(folder.absolute())  # a worker may have another working folder
    paths = listing.files
    processes = threads if threads != 1 and _repays_processes(paths) else 1
    files = process_map(partial(_read_in_folder, format=format), paths, processes)
    for path, chains in zip(paths, files, strict=True):
        if not chains:
            listing.pass_over(path, "in no format that applies")
    for reason, names in listing.passed_over.items():
        log.warning("%s: passed over %s, %s", folder, list_some(names), reason)
    if not any(files):
        raise InputError.at(folder, f"no file here holds {format or 'labels or predictions'}")
    chains, copies = join_files(zip(paths, files, strict=True))
    if copies:
        log.warning("%s: read %s once, though a subfolder has a copy", folder, list_some(copies))
    return chains


def _repays_processes(paths: Sequence[str]) -> bool:
    work = sum(os.path.getsize(path) / _SPEEDS.get(suffix_of(path), 1) for path in paths)
    return len(paths) > 1 and work >= _BYTES_TO_REPAY_PROCESSES
