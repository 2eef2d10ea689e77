"""Data sets as rows of the table, whose extra columns pass through every step."""

from collections.abc import Sequence
from pathlib import Path

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.formats.proteins import read_proteins
from pssp.formats.table import Row, chain_of, has_column, read_rows, tsv_row
from pssp.outputs import write_text


def read_set(*paths: PathLike) -> list[Row]:
    """The rows of tables, or of FASTA files, which give only `id` and `sequence`."""
    rows: list[Row] = []
    for path in map(Path, paths):
        if path.is_dir():
            rows += read_set(*sorted(path.glob("[!.]*")))
            continue
        proteins = read_proteins(path, allow_dna=True)
        if not has_column(path, "sequence"):
            rows += [{"id": each.id, "sequence": each.sequence} for each in proteins]
            continue
        for protein, (line, row) in zip(proteins, read_rows(path), strict=True):
            if row.get("ss3") or row.get("ss8"):
                chain = chain_of(row, path, line)
                row |= {name: states for name in ("ss3", "ss8") if (states := getattr(chain, name))}
            rows.append(row | {"sequence": protein.sequence})
    if not rows:
        raise InputError(f"{', '.join(map(str, paths))}: there are no chains")
    return rows


def write_set(path: PathLike, rows: Sequence[Row]) -> None:
    columns = list(
        dict.fromkeys(["id", "sequence", *(name for row in rows for name in row if name)])
    )
    write_text(
        path, map(tsv_row, [columns, *([row.get(name, "") for name in columns] for row in rows)])
    )
