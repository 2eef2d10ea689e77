"""Reads a family's alignment into one form, whichever format it came in."""

import io
import logging
import os
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError, list_some
from pssp.files import PathLike, decoded, read_bytes, source_name
from pssp.formats.alignment_rows import Row, is_alignment, split_rows
from pssp.formats.fasta import is_hhsuite_annotation
from pssp.formats.folders import list_folder
from pssp.formats.foreign import refuse_foreign
from pssp.formats.ids import split_header
from pssp.formats.protein_rules import ProteinRules, Source
from pssp.records import Protein

log = logging.getLogger(__name__)

GAP = ord("-")
FIRST_INSERTION = ord("a")
"""In a row of A3M, the bytes from this one up are insertions."""

_INSERTIONS = (string.ascii_lowercase + ".").encode()
_PLAIN_LETTERS = (string.ascii_letters + "-.").encode()
_STANDARD_LETTERS = str.maketrans("~*?", "-XX", string.digits)
_AS_INSERTION = np.frombuffer(bytes(range(256)).lower().replace(b"-", b"."), np.uint8)
_FINAL_STOP = re.compile(r"\*(?=[-.~]*$)")
_COLABFOLD_COMPLEX = re.compile(r"\s*(#([0-9]{1,6}(?:,[0-9]{1,6})+)[ \t]+[0-9,]+)\s")
_REPLACED_ANNOTATIONS = "ss_pred", "ss_conf"
_BYTES_AT_ONCE = 1 << 18


@dataclass(frozen=True, slots=True)
class Alignment:
    """An alignment to its first sequence, the query.

    Attributes:
        query: It has breaks between the chains of a complex.
        headers: Of each row, without the `>`.
        rows: As in A3M: a capital or `-` for each residue of the query, and what a row has between
            those in lower case. The first is the query's sequence.
        query_row: The query as the file has it, with `-` in each column where it has no residue.
        annotations: The header and the row of HH-suite's observed states, such as `ss_dssp`.
        complex_line: ColabFold's first line, if that lists several chains.
    """

    query: Protein
    headers: Sequence[str]
    rows: Sequence[str]
    query_row: str
    annotations: Sequence[tuple[str, str]] = ()
    complex_line: str = ""

    def matrix(self) -> NDArray[np.uint8]:
        """The rows' letters without insertions: shape (rows, residues of the query)."""
        matrix = np.empty((len(self.rows), len(self.query.sequence)), np.uint8)
        for part in _parts(self.rows):
            letters = "".join(self.rows[part]).encode().translate(None, _INSERTIONS)
            matrix[part] = np.frombuffer(letters, np.uint8).reshape(-1, matrix.shape[1])
        return matrix


def alignment_files(paths: Iterable[PathLike]) -> list[Path]:
    """`paths`, with each folder replaced by its files in the order of their names."""
    files: list[Path] = []
    for path in paths:
        if not os.path.isdir(path):
            files.append(Path(path))
            continue
        listing = list_folder(Path(path))
        for reason, names in listing.passed_over.items():
            log.warning("%s: passed over %s, %s", path, list_some(names), reason)
        if not listing.files:
            raise InputError.at(path, "this folder holds no alignment")
        files += map(Path, listing.files)
    return files


def read_alignment(path: PathLike, *, allow_dna: bool = False) -> Alignment:
    """Read A3M, A2M, aligned FASTA, Stockholm or Clustal; the content says which it is."""
    source = source_name(path)
    if os.path.isdir(path):
        raise InputError.at(source, "this is a folder; give one of its alignments")
    rows, complex_line = _read_rows(path, source)
    rows, annotations = _without_annotations(rows)
    if not rows:
        raise InputError.at(source, "this alignment has no sequence")
    texts = _as_a3m(rows + annotations, source)
    id, description = split_header(rows[0].header)
    written = Protein(id, texts[0].replace("-", "").upper(), description=description)
    [query] = ProteinRules(allow_dna=allow_dna).checked(written, Source(source), rows[0].line)
    if complex_line:
        *starts, length = accumulate(map(int, complex_line[1:].split()[0].split(",")))
        if length != len(query.sequence):
            problem = f"the chains add up to {length:,} residues, not {len(query.sequence):,}"
            raise InputError.at(source, problem, line=1)
        query = replace(query, breaks=tuple(sorted(set(starts) - {0, length})))
    query_row = texts[0].upper()
    if texts[0] != query.sequence:
        texts = [query.sequence, *_fitted_to(texts[0], texts[1:])]
    return Alignment(
        query,
        [row.header for row in rows],
        texts[: len(rows)],
        query_row,
        [(row.header, text) for row, text in zip(annotations, texts[len(rows) :], strict=True)],
        complex_line,
    )


def _read_rows(path: PathLike, source: str) -> tuple[list[Row], str]:
    content = read_bytes(path)
    text = decoded(io.BytesIO(content)).read()
    if not is_alignment(text):
        refuse_foreign(content, source)
        problem = "this is no alignment in A3M, aligned FASTA, Stockholm or Clustal format"
        raise InputError.at(source, problem if text.strip() else "this file is empty")
    del content
    several_chains = _COLABFOLD_COMPLEX.match(text)
    return split_rows(text, source), several_chains[1] if several_chains else ""


def _without_annotations(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The sequences, and HH-suite's annotations but for an earlier prediction."""
    sequences, annotations = [], []
    for row in rows:
        id = split_header(row.header)[0] if row.header[2:3] == "_" else ""
        if not (id and is_hhsuite_annotation(id, row.text)):
            sequences.append(row)
        elif id not in _REPLACED_ANNOTATIONS:
            annotations.append(row)
    return sequences, annotations


def _as_a3m(rows: list[Row], source: str) -> list[str]:
    """Rows of letters and `-`, which all have the same number of capitals and `-` together."""
    texts = _plain_texts(rows, source)
    equally_long = len(set(map(len, texts))) == 1
    query = texts[0]
    query_has_insertions = not (query.isupper() or query.islower() or "." in query)
    if not equally_long or (query_has_insertions and not any("." in text for text in texts)):
        widths = [len(text.encode().translate(None, _INSERTIONS)) for text in texts]
        if len(set(widths)) == 1 and widths[0]:
            return [text.replace(".", "") for text in texts]
        if not equally_long:
            raise _uneven(rows, widths if query.isupper() else list(map(len, texts)), source)
    return [text.upper().replace(".", "-") for text in texts]


def _plain_texts(rows: list[Row], source: str) -> list[str]:
    """Each row in letters, `-` and `.` alone."""
    texts = [row.text for row in rows]
    if not any(
        "".join(texts[part]).encode().translate(None, _PLAIN_LETTERS) for part in _parts(texts)
    ):
        return texts
    # A final stop fills a column if it was there when the rows were aligned.
    stop = "-" if len(set(map(len, texts))) == 1 else ""
    texts = [_FINAL_STOP.sub(stop, text) if "*" in text else text for text in texts]
    texts = [text.translate(_STANDARD_LETTERS) for text in texts]
    for row, text in zip(rows, texts, strict=True):
        if stray := text.encode().translate(None, _PLAIN_LETTERS).decode()[:1]:
            problem = f"{stray!r} is neither an amino acid nor a gap; remove it"
            raise InputError.at(source, problem, line=row.line, id=split_header(row.header)[0])
    return texts


def _uneven(rows: list[Row], widths: list[int], source: str) -> InputError:
    index = next((index for index, width in enumerate(widths) if width != widths[0]), 0)
    problem = (
        f"this row has {widths[index]:,} columns and the first has {widths[0]:,}; the file is cut "
        "short or is not one alignment. Align the sequences, or predict them without --alignment"
    )
    return InputError.at(
        source, problem, line=rows[index].line, id=split_header(rows[index].header)[0]
    )


def _fitted_to(query: str, rows: list[str]) -> Iterator[str]:
    """Rewrite rows of A3M so that their columns are exactly the residues of `query`."""
    letters = np.frombuffer(query.encode(), np.uint8)
    in_column = letters < FIRST_INSERTION
    gap_columns = np.flatnonzero(letters[in_column] == GAP)
    columns_after_insertions = in_column.cumsum()[~in_column]
    for part in _parts(rows):
        text = np.frombuffer(bytearray("\n".join([*rows[part], ""]), "ascii"), np.uint8)
        # Where each row has each column. The end of its line serves as one more.
        places = np.flatnonzero(text < FIRST_INSERTION).reshape(len(rows[part]), -1)
        under_gaps = places.take(gap_columns, axis=1)
        text[under_gaps] = _AS_INSERTION.take(text.take(under_gaps))
        if len(columns_after_insertions):
            text = np.insert(text, places[:, columns_after_insertions].ravel(), GAP)
        yield from text.tobytes().translate(None, b".").decode().splitlines()


def _parts(rows: Sequence[str]) -> Iterator[slice]:
    """Cuts rows into parts whose temporary arrays stay small."""
    step = _BYTES_AT_ONCE // (len(rows[0]) + 1) + 1 if rows else 1
    return (slice(start, start + step) for start in range(0, len(rows), step))
