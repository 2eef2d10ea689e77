"""Data sets as lists of records, whose tracks, breaks and other columns pass through every step."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats.proteins import read_labelled
from pssp.formats.table import write_chains
from pssp.records import Protein

Record = TypeVar("Record", bound=Protein)


def read_set(*paths: PathLike) -> list[Protein]:
    """The proteins of tables, FASTA files and folders of them. One with any track is a `Chain`."""
    proteins: list[Protein] = []
    for path in map(Path, paths):
        if path.is_dir():
            inside = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
            if not inside:
                raise InputError.at(path, "this folder is empty")
            proteins += read_set(*inside)
        else:
            proteins += read_labelled(path)
    if not proteins:
        raise InputError(f"{', '.join(map(str, paths))}: there are no chains")
    return proteins


def write_set(path: PathLike, proteins: Sequence[Protein]) -> None:
    write_chains(path, proteins, columns=True)


def cell(protein: Protein, column: str) -> str:
    """Its text in one of the other columns, which is empty if there is no such column."""
    return (protein.columns or {}).get(column.lower(), "")


def with_cell(record: Record, column: str, text: str) -> Record:
    return replace(record, columns={**(record.columns or {}), column: text})


def breaks_within(protein: Protein, start: int, end: int) -> tuple[int, ...]:
    """The breaks of the stretch `start:end`, counted from its start."""
    return tuple(position - start for position in protein.breaks if start < position < end)
