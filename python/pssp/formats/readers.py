"""The table of readers: any file or folder of labels or predictions, as chains."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NoReturn

from pssp.errors import InputError, list_some
from pssp.files import PathLike
from pssp.formats import (
    annotations,
    caid_predictions,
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
from pssp.formats.fasta import is_fasta
from pssp.formats.folders import join_files, list_folder, suffix_of
from pssp.formats.foreign import refuse_foreign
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
    "caid": Reader(states_fasta.recognise_caid, states_fasta.read_caid),
    "caid-prediction": Reader(caid_predictions.recognise, caid_predictions.read),
    "biotrainer": Reader(states_fasta.recognise_biotrainer, states_fasta.read_biotrainer),
    "tsv": Reader(table.recognise, table.read),
    **dict.fromkeys(["states", "sspro"], _STATES),
    "fas": Reader(states_fasta.recognise_fas, states_fasta.read_fas),
}
"""In the order in which they are tried."""

_DISTINCT_FORMATS = [
    name
    for index, (name, reader) in enumerate(READERS.items())
    if reader not in list(READERS.values())[:index]
]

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

    `format`, a key of `READERS`, names the format of a file, or the one to pick from a folder.
    """
    if format is not None and format not in READERS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(READERS)}")
    if os.path.isdir(path):
        return _read_folder(Path(path), format, None if threads is None else thread_count(threads))
    document = Document(path)
    if format and not READERS[format].recognise(document):
        refuse_foreign(document.data, document.source)
    if (format := format or _recognise(document)) is None:
        _refuse_unknown(document)
    return _read(format, document)


def holds_labels(path: PathLike) -> bool:
    """Whether this is a folder, or a file that `read_labels` knows and that is not just sequences."""
    if os.path.isdir(path):
        return True
    document = Document(path)
    if (format := _recognise(document)) is None:
        return False
    if format == "tsv":
        return table.has_tracks(document)
    return format != "states" or not states_fasta.may_be_sequences(document)


def _recognise(document: Document) -> str | None:
    return next((name for name in _DISTINCT_FORMATS if READERS[name].recognise(document)), None)


def _read(format: str, document: Document) -> list[Chain]:
    if chains := list(READERS[format].read(document)):
        return chains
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
    document = Document(path)
    if format:
        return _read(format, document) if READERS[format].recognise(document) else []
    if format := _recognise(document):
        return _read(format, document)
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
