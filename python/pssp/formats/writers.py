"""The table of output formats."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats import (
    annotations,
    jsonl,
    parquet,
    psipred,
    residue_table,
    states_fasta,
    table,
    text,
)
from pssp.outputs import is_gzip_name
from pssp.records import Prediction


@dataclass(frozen=True, slots=True)
class Writer:
    """A file is `header`, then each protein's bytes; `convert` may make the real file of that."""

    extensions: tuple[str, ...]
    write: Callable[[Prediction], bytes]
    header: bytes = b""
    convert: Callable[[BinaryIO, BinaryIO], None] | None = None


WRITERS = {
    "tsv": Writer((".tsv",), table.write, table.PREDICTION_HEADER),
    "text": Writer((".text",), text.write),
    "colour": Writer((".ansi",), partial(text.write, colour=True)),
    "ss2": Writer((".ss2",), psipred.write_ss2),
    "horiz": Writer((".horiz",), psipred.write_horiz),
    "fas": Writer((".fas", ".fasta", ".fa"), states_fasta.write_fas),
    "hhsuite": Writer((".a3m",), states_fasta.write_hhsuite),
    "csv": Writer((".csv",), residue_table.write_csv, residue_table.CSV_HEADER),
    "jsonl": Writer((".jsonl", ".ndjson", ".json"), jsonl.write),
    "gff3": Writer((".gff3", ".gff"), annotations.write_gff3, annotations.GFF3_HEADER),
    "jalview": Writer((".jva", ".jalview"), annotations.write_jalview, annotations.JALVIEW_HEADER),
    "parquet": Writer((".parquet",), parquet.pack, convert=parquet.from_packed),
}


def choose_format(format: str | None, output: PathLike | None) -> str:
    """`format`, or else the one that the output's extension names, or else the table."""
    if format is None:
        suffix = Path(str(output).lower().removesuffix(".gz")).suffix
        format = next((name for name, each in WRITERS.items() if suffix in each.extensions), "tsv")
    if format not in WRITERS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(WRITERS)}")
    if format == "parquet":
        parquet.arrow()
        if output and is_gzip_name(output):
            raise InputError.at(output, "Parquet readers cannot open gzip; leave out the .gz")
    return format
