"""Proteins from a file, or from the part of it that one shard takes."""

import logging
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import BinaryIO, Literal, TextIO

from pssp.errors import InputError
from pssp.files import (
    BLOCK,
    STANDARD_STREAM,
    PathLike,
    blocks_of,
    decoded,
    open_bytes,
    source_name,
    stem,
    stream_of,
)
from pssp.formats import fasta
from pssp.formats.cutting import count_lines, cut
from pssp.formats.document import HEAD_BYTES, Document
from pssp.formats.foreign import refuse_foreign
from pssp.formats.protein_rules import LONGEST_HEADER, ProteinRules, Source
from pssp.formats.rows import (
    STATE_COLUMNS,
    Header,
    RowError,
    find_header,
    split_header_row,
    split_rows,
)
from pssp.formats.sequences import missing_value
from pssp.formats.table import RowReader
from pssp.formats.track_cells import MISSING_CELLS
from pssp.records import Protein

log = logging.getLogger(__name__)

BARE_ID = "sequence"

_MISSING_SEQUENCES = MISSING_CELLS - {""} | {"na", "-", ".", "?"}


def read_file(path: PathLike, rules: ProteinRules) -> Iterator[Protein]:
    with open_bytes(path) as file:
        yield from read_stream(file, path, rules)


def read_stream(file: BinaryIO, path: PathLike, rules: ProteinRules) -> Iterator[Protein]:
    """The proteins of FASTA, a table, a structure or a bare sequence, recognised by its content."""
    start = Document(path, file.read(HEAD_BYTES))
    refuse_foreign(start.data, start.source)
    source = Source(start.source)
    whole = stream_of(chain([start.data], blocks_of(file)))
    kind = _kind(start)
    if kind == "structure":
        from pssp.formats.structures import read_structure_proteins

        proteins = iter(read_structure_proteins(Document(path, whole.read())))
    elif kind == "table":
        proteins = _from_table(decoded(whole), source, rules)
    else:
        bare_id = BARE_ID if str(path) == STANDARD_STREAM else stem(path)
        proteins = rules.from_fasta(_text_blocks(whole), source, bare_id)
    left_out_before = rules.left_out
    if (first := next(proteins, None)) is not None:
        yield first
        yield from proteins
    elif rules.left_out == left_out_before:
        rules.report()
        raise source.error("it holds no sequences")


def _kind(start: Document) -> Literal["fasta", "structure", "table", "bare"]:
    if fasta.is_fasta(start.head):
        return "fasta"
    from pssp.formats.structures import recognise_coordinates

    if recognise_coordinates(start):
        return "structure"
    if (header := find_header(start.head.splitlines())) is None:
        return "bare"
    if "sequence" not in header.names:  # NetSurfP's column `seq` has one residue
        from pssp.formats import residue_table

        if residue_table.recognise(start):
            problem = "this table has a row a residue; pssp labels turns it into a row a protein"
            raise start.error(problem)
    return "table"


def _text_blocks(file: BinaryIO) -> Iterator[str]:
    return iter(partial(decoded(file).read, BLOCK), "")


def _bounded_lines(text: TextIO, source: Source) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, LONGEST_HEADER + 1), ""), 1):
        if len(line) > LONGEST_HEADER:
            raise source.error("the row is over the limit of 1 MB", number)
        yield line


def _header_and_rest(text: TextIO, source: Source) -> tuple[Header, Iterator[str]]:
    try:
        header, lines = split_header_row(_bounded_lines(text, source))
    except RowError as error:
        raise source.error(str(error), error.line) from None
    if "sequence" not in header.columns:
        raise source.error("the table has no column named sequence", header.line)
    return header, lines


def _from_table(text: TextIO, source: Source, rules: ProteinRules) -> Iterator[Protein]:
    header, lines = _header_and_rest(text, source)
    if "id" not in header.columns and not rules.quiet:
        log.warning("%s: no column is named id, so the rows are numbered", source.name)
    return _from_rows(header, split_rows(header, lines, header.line), source, rules)


def _from_rows(
    header: Header, rows: Iterable[tuple[int, list[str]]], source: Source, rules: ProteinRules
) -> Iterator[Protein]:
    reader, sequence_index = RowReader(header, source.name), header.columns["sequence"]
    states = [header.columns[name] for name in STATE_COLUMNS if name in header.columns]
    try:
        for line, cells in rows:
            id, text = reader.next_id(cells), cells[sequence_index]
            labels = (
                [cells[index] for index in states if cells[index] not in MISSING_CELLS]
                if states
                else ()
            )
            try:
                if text in _MISSING_SEQUENCES and len(text) not in map(len, labels):
                    raise missing_value(text)
                columns = reader.other_cells(cells)
                description = columns.get("description", "")
                written = Protein(
                    id, text, description=description, breaks=reader.breaks(cells), columns=columns
                )
            except InputError as error:
                rules.refuse(error, source, line, id)
                continue
            yield from rules.checked(written, source, line, is_known_protein=bool(labels))
    except RowError as error:
        raise source.error(str(error), error.line) from None


def can_be_cut(path: PathLike) -> bool:
    """Whether `read_part` finds this file's records from any byte: FASTA, or a table with ids."""
    with open_bytes(path) as file:
        start = Document(path, file.read(HEAD_BYTES))
    refuse_foreign(start.data, start.source)
    kind = _kind(start)
    header = find_header(start.head.splitlines()) if kind == "table" else None
    return kind == "fasta" or (header is not None and "id" in header.columns)


def read_part(
    path: PathLike,
    start: int,
    stop: int,
    *,
    skip_invalid: bool = False,
    allow_dna: bool = False,
    quiet: bool = False,
) -> Iterator[Protein]:
    """The proteins whose records start from byte `start` of the unpacked file, and before `stop`.

    Consecutive parts together give what `read_proteins` does, and each checks only its own records.
    A file that cannot be cut counts as one record.
    """
    rules = ProteinRules(skip_invalid=skip_invalid, allow_dna=allow_dna, quiet=quiet)
    if start >= stop:
        return
    if can_be_cut(path):
        yield from _read_part(path, start, stop, rules)
    elif start == 0:
        yield from read_file(path, rules)
    rules.report()


def _read_part(path: PathLike, start: int, stop: int, rules: ProteinRules) -> Iterator[Protein]:
    header, top = _table_header(path)
    starts_record = header.looks_like_row if header else fasta.starts_record
    with open_bytes(path) as file:
        span = range(max(start, top), max(stop, top))
        first_byte, blocks = cut(file, span, starts_record, is_first=start == 0)
        source = Source(source_name(path), cache(partial(count_lines, path, first_byte)))
        if header:
            lines = _bounded_lines(decoded(stream_of(blocks)), source)
            yield from _from_rows(header, split_rows(header, lines, 0), source, rules)
        else:
            yield from rules.from_fasta(_text_blocks(stream_of(blocks)), source, stem(path))


def _table_header(path: PathLike) -> tuple[Header | None, int]:
    """A table's header and the byte that follows it; for FASTA, nothing and 0."""
    with open_bytes(path) as file:
        start = Document(path, file.read(HEAD_BYTES))
        if fasta.is_fasta(start.head):
            return None, 0
        whole = stream_of(chain([start.data], blocks_of(file)))
        header, _ = _header_and_rest(decoded(whole), Source(start.source))
    return header, sum(map(len, start.data.splitlines(keepends=True)[: header.line]))
