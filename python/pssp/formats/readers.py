"""The table of readers: any file or folder of labels or predictions, as chains."""

import logging
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pssp.errors import InputError, list_some
from pssp.files import PathLike
from pssp.formats import (
    annotations,
    cullpdb,
    dssp,
    jpred,
    jsonl,
    parquet,
    psipred,
    rcsb,
    residue_table,
    states_fasta,
    stride,
    structures,
    table,
)
from pssp.formats.document import Document
from pssp.parallel import process_map, thread_count
from pssp.records import Chain

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Reader:
    recognise: Callable[[Document], bool]
    read: Callable[[Document], Iterable[Chain]]


_RESIDUE_TABLE = Reader(residue_table.recognise, residue_table.read)
_STATES = Reader(states_fasta.recognise_states, states_fasta.read_states)

READERS = {
    "dssp": Reader(dssp.recognise, dssp.read),
    "npy": Reader(cullpdb.recognise, cullpdb.read),
    "parquet": Reader(parquet.recognise, parquet.read),
    "jsonl": Reader(jsonl.recognise, jsonl.read),
    "dssp-mmcif": Reader(structures.recognise_annotated, structures.read_annotated),
    "stride": Reader(stride.recognise, stride.read),
    "coordinates": Reader(structures.recognise_coordinates, structures.read_coordinates),
    "rcsb": Reader(rcsb.recognise, rcsb.read),
    "raptorx": Reader(psipred.recognise_raptorx, psipred.read_ss2),
    "ss2": Reader(psipred.recognise_ss2, psipred.read_ss2),
    "horiz": Reader(psipred.recognise_horiz, psipred.read_horiz),
    "jpred": Reader(jpred.recognise, jpred.read),
    "jalview": Reader(annotations.recognise_jalview, annotations.read_jalview),
    "hhsuite": Reader(states_fasta.recognise_hhsuite, states_fasta.read_hhsuite),
    **dict.fromkeys(["csv", "spot1d", "spider3", "netsurfp", "porter"], _RESIDUE_TABLE),
    "tsv": Reader(table.recognise, table.read),
    **dict.fromkeys(["states", "sspro"], _STATES),
    "fas": Reader(states_fasta.recognise_fas, states_fasta.read_fas),
}
"""In the order in which they are tried."""

_LABEL_SUFFIXES = {".cif", ".csv", ".dssp", ".ent", ".horiz", ".i1", ".jnet", ".pdb", ".spd33"}
_LABEL_SUFFIXES |= {".ss2", ".ss3", ".ss8", ".stride", ".tsv"}


def read_labels(
    path: PathLike, *, format: str | None = None, threads: int | None = None
) -> list[Chain]:
    """Read the chains of a file, recognised by its content, or of all such files under a folder.

    `format`, a key of `READERS`, names the format of a file, or the one to pick from a folder.
    """
    if format is not None and format not in READERS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(READERS)}")
    if os.path.isdir(path):
        return _read_folder(Path(path), format, thread_count(threads))
    document = Document(path)
    reader = READERS[format] if format else _recognise(document)
    if reader is None:
        raise _unrecognised(document)
    return _read(reader, document)


def holds_labels(path: PathLike) -> bool:
    """Whether `read_labels` knows this file's format."""
    return os.path.isdir(path) or _recognise(Document(path)) is not None


def _recognise(document: Document) -> Reader | None:
    return next(
        (each for each in dict.fromkeys(READERS.values()) if each.recognise(document)), None
    )


def _read(reader: Reader, document: Document) -> list[Chain]:
    if chains := list(reader.read(document)):
        return chains
    raise document.error("it holds no chains")


def _unrecognised(document: Document) -> InputError:
    if not next((line for line in document.lines() if line.strip()), ""):
        return document.error("the file is empty")
    if document.head.lstrip().startswith(">"):
        return document.error(
            "this FASTA holds sequences, not states; run pssp predict on it first"
        )
    return document.error(
        "not a format of labels or predictions that pssp knows; "
        "a table needs a header row with id, sequence, and ss3 or ss8"
    )


def _read_in_folder(path: str, format: str | None) -> list[Chain]:
    document = Document(path)
    if format:
        reader = READERS[format] if READERS[format].recognise(document) else None
    else:
        reader = _recognise(document)
        if reader is None and Path(path.removesuffix(".gz")).suffix in _LABEL_SUFFIXES:
            raise _unrecognised(document)
    return _read(reader, document) if reader else []


def _read_folder(folder: Path, format: str | None, threads: int) -> list[Chain]:
    paths = _files_under(folder.absolute())  # a worker may have another working folder
    files = process_map(partial(_read_in_folder, format=format), paths, threads)
    if not any(files):
        raise InputError.at(folder, f"no file here holds {format or 'labels or predictions'}")
    if skipped := [
        os.path.basename(a) for a, chains in zip(paths, files, strict=True) if not chains
    ]:
        log.warning("%s: passed over %s, in no format that applies", folder, list_some(skipped))
    return _merge(paths, files)


def _files_under(folder: Path) -> list[str]:
    paths = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        present = set(names)
        for name in sorted(names):
            unsmoothed = name.endswith(".ss") and f"{name}2" in present  # PSIPRED's first pass
            if not name.startswith(".") and not unsmoothed:
                paths.append(os.path.join(parent, name))
    return paths


def _merge(paths: list[str], files: list[list[Chain]]) -> list[Chain]:
    """Join what one run wrote about a protein into several files, such as `.ss3` and `.ss8`."""
    merged: list[Chain] = []
    seen: dict[tuple[str, str], tuple[str, int]] = {}
    for path, chains in zip(paths, files, strict=True):
        suffix = os.path.splitext(path.removesuffix(".gz"))[1]
        for chain in chains:
            earlier, at = seen.setdefault((chain.id, chain.sequence), (suffix, len(merged)))
            if earlier != suffix and (joined := _joined(merged[at], chain)):
                merged[at] = joined
            else:
                merged.append(chain)
    return merged


def _joined(a: Chain, b: Chain) -> Chain | None:
    if len(a) != len(b) or any(x and y and x != y for x, y in ((a.ss3, b.ss3), (a.ss8, b.ss8))):
        return None
    lacking = [name for name in ("ss3", "ss8", "p3", "p8") if getattr(a, name) is None]
    return replace(a, **{name: getattr(b, name) for name in lacking})
