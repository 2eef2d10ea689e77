"""Proteins to predict, from FASTA, a table, a bare sequence or Python objects."""

import io
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any, TextIO

from pssp.errors import InputError
from pssp.files import STANDARD_STREAM, PathLike, open_bytes, source_name, stem
from pssp.formats.fasta import LONGEST_HEADER, Record, bounded_lines, fasta_records
from pssp.formats.sequences import letters_of, sequence_of
from pssp.formats.table import TITLE_LINES, find_header, parse_rows
from pssp.records import Protein

log = logging.getLogger(__name__)

Proteins = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any] | Protein
"""A sequence, a path, a mapping from id to sequence, a record, or a list of any of these."""

_BARE_ID = "sequence"


def read_proteins(
    proteins: Proteins, *, skip_invalid: bool = False, allow_dna: bool = False, quiet: bool = False
) -> Iterator[Protein]:
    """Yield each protein in order, checked by the input rules.

    A `str` is a sequence and a `Path` a file. A record has an `id`, and a `sequence` or, as in
    Biopython, a `seq`. Messages count inner stops and name what is skipped, unless `quiet`.
    """
    stops = 0
    for source, record in _records(proteins):
        try:
            sequence = _checked(record, allow_dna)
        except InputError as error:
            advice = "" if skip_invalid else ", or pass --skip-invalid"
            fault = InputError.at(source, f"{error}{advice}", line=record.line, id=record.id)
            if not skip_invalid:
                raise fault from None
            if not quiet:
                log.warning("Left out %s", fault)
            continue
        stops += sequence.count("*")
        yield Protein(record.id, sequence.replace("*", "X"))
    if stops and not quiet:
        log.warning("Read %s inner stop%s (*) as X", f"{stops:,}", "s" * (stops > 1))


def _checked(record: Record, allow_dna: bool) -> str:
    if record.problem:
        raise InputError(record.problem)
    if not record.id:
        raise InputError("there is no id; add one")
    if "\ufffd" in record.id or not record.id.isprintable():
        raise InputError("the id has control characters or is not UTF-8; save it as UTF-8 text")
    return sequence_of(record.lines, allow_dna=allow_dna or record.labelled)


def _records(proteins: Proteins) -> Iterator[tuple[str, Record]]:
    if isinstance(proteins, Mapping):
        for id, value in proteins.items():
            yield "input", _pasted(str(id), _sequence_in(value) or value)
        return
    single = isinstance(proteins, str | os.PathLike) or _sequence_in(proteins) is not None
    if not single and (isinstance(proteins, bytes) or not isinstance(proteins, Iterable)):
        raise InputError(f"expected sequences, records or a Path, not {type(proteins).__name__}")
    if isinstance(proteins, io.IOBase):
        raise InputError("pass the file's Path, not an open file")
    single = single or _is_biopython_sequence(proteins)
    item: Any
    for number, item in enumerate([proteins] if single else proteins, 1):  # type: ignore[arg-type]
        if isinstance(item, os.PathLike):
            yield from _file_records(item)
        elif (sequence := _sequence_in(item)) is not None:
            yield "input", _pasted(str(item.id), sequence)
        elif isinstance(item, str) and "." in item and os.path.isfile(item):
            raise InputError(f"a str is one sequence; pass a file as Path({item!r})")
        else:
            text = io.StringIO(_text(item), newline=None)
            id = _BARE_ID if single else f"{_BARE_ID}_{number}"
            for record in list(fasta_records(bounded_lines(text), id)) or [Record(None, id)]:
                yield "input", record


def _sequence_in(record: Any) -> Any:
    return (
        getattr(record, "sequence", getattr(record, "seq", None)) if hasattr(record, "id") else None
    )


def _is_biopython_sequence(value: object) -> bool:
    return type(value).__module__ == "Bio.Seq"


def _text(sequence: object) -> str:
    if not (isinstance(sequence, str) or _is_biopython_sequence(sequence)):
        raise InputError(f"a sequence must be text, not {type(sequence).__name__}")
    return str(sequence)


def _pasted(id: str, sequence: object, line: int | None = None) -> Record:
    return Record(line, id, list(filter(None, map(letters_of, _text(sequence).splitlines()))))


def _file_records(path: PathLike) -> Iterator[tuple[str, Record]]:
    source, empty = source_name(path), True
    with open_bytes(path) as raw:
        # A description in another encoding does no harm; ids and sequences are checked.
        text = io.TextIOWrapper(raw, encoding="utf-8-sig", errors="replace")
        bare_id = _BARE_ID if str(path) == STANDARD_STREAM else stem(path)
        for record in _text_records(text, source, bare_id):
            empty = False
            yield source, record
        text.detach()
    if empty:
        raise InputError.at(source, "it holds no sequences")


def _text_records(text: TextIO, source: str, bare_id: str) -> Iterator[Record]:
    lines, first = bounded_lines(text), []
    for line in islice(lines, TITLE_LINES):
        first.append(line)
        if line.startswith(">") or len(line) > LONGEST_HEADER:
            break
    if "\0" in "".join(first):
        raise InputError.at(source, "not UTF-8 text; save it as FASTA or CSV in UTF-8")
    if not find_header(first):
        yield from fasta_records(chain(first, lines), bare_id)
        return
    for number, row in parse_rows(_whole_lines(chain(first, lines), source), source):
        if "sequence" not in row:
            raise InputError.at(source, "the table has no sequence column")
        record = _pasted(row["id"], row["sequence"], number)
        record.labelled = bool(row.get("ss3") or row.get("ss8"))
        yield record


def _whole_lines(lines: Iterable[str], source: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_HEADER:
            raise InputError.at(source, "the row is over the limit of 1 MB", line=number)
        yield line
