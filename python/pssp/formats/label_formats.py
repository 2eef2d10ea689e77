"""The table of readers: each format of labels or predictions, and how to tell it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pssp.errors import InputError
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
from pssp.records import Chain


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


def reader_named(format: str) -> Reader:
    if format not in READERS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(READERS)}")
    return READERS[format]


def format_of(document: Document) -> str | None:
    return next((name for name in _DISTINCT_FORMATS if READERS[name].recognise(document)), None)


def holds_only_sequences(format: str, document: Document) -> bool:
    """Whether a file that `format` claims has, or may well have, nothing but sequences."""
    if format == "tsv":
        return not table.has_tracks(document)
    return format == "states" and states_fasta.may_be_sequences(document)
