"""Proteins to predict, from FASTA, a table, a structure, a bare sequence or Python objects."""

import io
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats import table
from pssp.formats.document import Document
from pssp.formats.protein_files import BARE_ID, can_be_cut, read_file, read_part, read_stream
from pssp.formats.protein_rules import ProteinRules, Source
from pssp.formats.sequences import missing_value, plain_sequence
from pssp.formats.track_cells import MISSING_CELLS
from pssp.records import Chain, Protein

__all__ = ["Proteins", "can_be_cut", "read_labelled", "read_part", "read_proteins"]

Proteins = str | os.PathLike[str] | Mapping[str, Any] | Iterable[Any] | Protein
"""A sequence, a path, a mapping from id to sequence, a record, or a list of any of these."""

_PYTHON = Source("input")
_NO_BIOPYTHON_DESCRIPTION = "<unknown description>"


def read_proteins(
    proteins: Proteins, *, skip_invalid: bool = False, allow_dna: bool = False, quiet: bool = False
) -> Iterator[Protein]:
    """Yield each protein in order, checked by the input rules.

    A `str` is a sequence and a `Path` a file. A record has an `id`, and a `sequence` or, as in
    Biopython, a `seq`. Messages count what was changed and name what is skipped, unless `quiet`.
    """
    rules = ProteinRules(skip_invalid=skip_invalid, allow_dna=allow_dna, quiet=quiet)
    _refuse_other_containers(proteins)
    if isinstance(proteins, Mapping):
        for id, value in proteins.items():
            yield from _from_object(str(id), value, rules)
    elif _is_sequence(proteins) or _is_record(proteins) or isinstance(proteins, os.PathLike):
        yield from _from_item(proteins, BARE_ID, rules)
    elif isinstance(proteins, Iterable) and not isinstance(proteins, bytes):
        for number, item in enumerate(proteins, 1):
            yield from _from_item(item, f"{BARE_ID}_{number}", rules)
    else:
        raise InputError(f"expected sequences, records or a Path, not {type(proteins).__name__}")
    rules.report()


def read_labelled(path: PathLike) -> Iterator[Protein]:
    """Yield the proteins of a data set. A table's row that has any track comes as a `Chain`."""
    document, rules = Document(path), ProteinRules(allow_dna=True)
    if not table.recognise(document):
        yield from read_stream(io.BytesIO(document.data), path, rules)
    else:
        for line, record in table.read_records(document):
            if isinstance(record, Chain) and record.sequence:
                yield record
            elif record.sequence and record.sequence in MISSING_CELLS:
                raise document.error(str(missing_value(record.sequence)), line, record.id)
            else:
                yield from rules.checked(
                    _as_written(record.id, record), Source(document.source), line
                )
    rules.report()


def _refuse_other_containers(proteins: object) -> None:
    """Going through these would give lines, or the names of columns, as if they were sequences."""
    if isinstance(proteins, io.IOBase):
        raise InputError("pass the file's Path, not an open file")
    is_row = isinstance(proteins, Mapping) and "id" in proteins and "sequence" in proteins
    if is_row or hasattr(type(proteins), "__dataframe__") or type(proteins).__name__ == "DataFrame":
        raise InputError("pass a table's columns as a mapping, such as dict(zip(ids, sequences))")


def _is_record(value: object) -> bool:
    return hasattr(value, "id") and (hasattr(value, "sequence") or hasattr(value, "seq"))


def _is_sequence(value: object) -> bool:
    return isinstance(value, str) or type(value).__module__ == "Bio.Seq"


def _from_item(item: Any, bare_id: str, rules: ProteinRules) -> Iterable[Protein]:
    """`bare_id` is for an item that has no id."""
    if not _is_sequence(item):
        if isinstance(item, os.PathLike):
            return read_file(item, rules)
        return _from_object(str(item.id) if _is_record(item) else bare_id, item, rules)
    text = str(item)
    if "\n" not in text and (sequence := plain_sequence(text)):
        return [Protein(bare_id, sequence)]
    if "." in text and os.path.isfile(text):
        raise InputError(f"a str is one sequence; pass a file as Path({text!r})")
    text = io.StringIO(text.removeprefix("\ufeff"), newline=None).read()
    if not text.strip():
        return rules.checked(Protein(bare_id, ""), _PYTHON)
    return rules.from_fasta([text], _PYTHON, bare_id)


def _from_object(id: str, value: Any, rules: ProteinRules) -> list[Protein]:
    try:
        written = _as_written(id, value)
    except InputError as error:
        rules.refuse(error, _PYTHON, None, id)
        return []
    return rules.checked(written, _PYTHON)


def _as_written(id: str, value: Any) -> Protein:
    """A sequence or a record, under `id` and with no tracks."""
    if isinstance(value, str):
        return Protein(id, str(value))
    if type(value) is Protein and value.id == id and isinstance(value.sequence, str):
        return value
    if not _is_record(value):
        return Protein(id, _text(value))
    sequence = _text(value.sequence if hasattr(value, "sequence") else value.seq)
    if isinstance(value, Protein):
        return Protein(
            id,
            sequence,
            description=value.description,
            breaks=value.breaks,
            numbers=value.numbers,
            columns=value.columns,
        )
    # Biopython's description is the whole header.
    header = f"{getattr(value, 'description', None) or ''} ".replace(_NO_BIOPYTHON_DESCRIPTION, "")
    return Protein(id, sequence, description=header.removeprefix(f"{value.id} ").strip())


def _text(sequence: object) -> str:
    if _is_sequence(sequence):
        return str(sequence)
    if sequence is None or (isinstance(sequence, float) and math.isnan(sequence)):
        raise InputError(f"a sequence must be text, and {sequence} is a missing value; add it")
    raise InputError(f"a sequence must be text, not {type(sequence).__name__}; give it as a str")
