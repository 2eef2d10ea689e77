"""The table of output formats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice
from typing import BinaryIO

from pssp.errors import InputError
from pssp.files import PathLike, open_bytes
from pssp.formats import (
    annotations,
    gff3,
    jsonl,
    parquet,
    psipred,
    pymol,
    residue_csv,
    states_fasta,
    summary,
    table,
    text,
)
from pssp.outputs import check_extension, content_suffix
from pssp.records import Prediction

FormatBatch = Callable[[Sequence[Prediction]], bytes]

_BLOCK = 1 << 20


@dataclass(frozen=True, slots=True)
class Writer:
    """A file is `header`, then the bytes of each batch, wherever the batches were cut.

    Attributes:
        extensions: Those that its files may have; the first is the usual one.
        one_protein: Why a file holds only one protein, or nothing if it holds any number.
        check_output: Raises if the format cannot be written to this output.
        convert: Makes the real file of the batches, if they are not that already.
        unconvert: Gives the batches of a file that `convert` made.
    """

    extensions: tuple[str, ...]
    format_batch: FormatBatch
    header: bytes = b""
    _: KW_ONLY
    one_protein: str = ""
    binary: bool = False
    check_output: Callable[[PathLike | None], None] | None = None
    convert: Callable[[BinaryIO, BinaryIO], None] | None = None
    unconvert: Callable[[PathLike], Iterator[bytes]] | None = None

    def write_batch(self, predictions: Sequence[Prediction]) -> bytes:
        """The predictions must have the same tracks, as those of one model do."""
        return self.format_batch(predictions) if predictions else b""

    def write(self, prediction: Prediction) -> bytes:
        return self.format_batch([prediction])

    def read_back(self, path: PathLike) -> Iterator[bytes]:
        """The header of a finished file, and then the rest of it as `write_batch` gave it."""
        if self.unconvert:
            yield b""
            yield from self.unconvert(path)
            return
        with open_bytes(path) as file:
            start = b"".join(islice(file, self.header.count(b"\n")))
            # An earlier version's header may lack the last columns, or be absent.
            if not self.header.startswith(start.removesuffix(b"\n")):
                yield b""
            yield start
            yield from iter(partial(file.read, _BLOCK), b"")


def _one_by_one(write: Callable[[Prediction], bytes]) -> FormatBatch:
    return lambda predictions: b"".join(map(write, predictions))


_FASTA_EXTENSIONS = ".fas", ".fasta", ".fa"

WRITERS = {
    "tsv": Writer((".tsv",), _one_by_one(table.write), table.PREDICTION_HEADER),
    "text": Writer((".text",), text.write, text.legend()),
    "colour": Writer(
        (".ansi",), partial(text.write, paint=text.paint_ansi), text.legend(text.paint_ansi)
    ),
    "summary": Writer((".tsv", ".summary"), summary.write, summary.HEADER),
    "ss2": Writer((".ss2",), psipred.write_ss2),
    "horiz": Writer((".horiz",), psipred.write_horiz),
    "fas": Writer(_FASTA_EXTENSIONS, _one_by_one(states_fasta.write_fas)),
    "hhsuite": Writer(
        (".a3m", *_FASTA_EXTENSIONS),
        _one_by_one(states_fasta.write_hhsuite),
        one_protein="HH-suite reads an A3M file as the alignment of one protein",
    ),
    "csv": Writer((".csv",), residue_csv.write, residue_csv.HEADER),
    "jsonl": Writer((".jsonl", ".ndjson", ".json"), jsonl.write),
    "gff3": Writer((".gff3", ".gff"), gff3.write, gff3.HEADER),
    "jalview": Writer((".jva", ".jalview"), annotations.write_jalview, annotations.JALVIEW_HEADER),
    "pymol": Writer((".pml",), _one_by_one(pymol.write), pymol.HEADER),
    "parquet": Writer(
        (".parquet",),
        parquet.pack,
        binary=True,
        check_output=parquet.check_output,
        convert=parquet.from_packed,
        unconvert=parquet.to_packed,
    ),
}
"""An extension that two formats share stands for the first."""


def choose_format(format: str | None, output: PathLike | None) -> str:
    """`format`, or else the one that the output's extension names, or else the table.

    An output whose name promises another kind of file is refused.
    """
    if format is None:
        format = _format_by_extension(output)
    if format not in WRITERS:
        raise InputError(f"there is no format {format!r}; choose from {', '.join(WRITERS)}")
    writer = WRITERS[format]
    check_extension(output, writer.extensions)
    if writer.check_output:
        writer.check_output(output)
    return format


def _format_by_extension(output: PathLike | None) -> str:
    suffix = content_suffix(output or "")
    for name, writer in WRITERS.items():
        if suffix in writer.extensions:
            return name
    check_extension(output, dict.fromkeys(writer.extensions[0] for writer in WRITERS.values()))
    return "tsv"
