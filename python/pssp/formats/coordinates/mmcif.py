"""mmCIF files, which may hold several data blocks."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from pssp.formats.coordinates.structure import Residue, Structure, group_atoms
from pssp.formats.document import Document
from pssp.tracks import Floats

if TYPE_CHECKING:
    from gemmi.cif import Block, Column

NO_VALUE = (".", "?")


def read_blocks(document: Document) -> list["Block"]:
    """The blocks that have atoms; others, such as a ligand's restraints, hold no structure."""
    import gemmi

    text = document.text.replace("\ufeff", "")  # each joined file may bring one
    try:
        blocks = gemmi.cif.read_string(text, check_level=0)  # which lets two blocks share a name
    except (RuntimeError, ValueError) as error:
        raise document.error(f"not valid mmCIF ({error})") from error
    return [block for block in blocks if block.find_values("_atom_site.Cartn_x")]


class _FirstModel:
    """The rows of `_atom_site` that belong to the first model."""

    def __init__(self, document: Document, block: "Block") -> None:
        self._document, self._block = document, block
        models = list(block.find_values("_atom_site.pdbx_PDB_model_num"))
        self.models = len(set(models)) or 1
        self._rows: Sequence[int] = range(len(block.find_values("_atom_site.Cartn_x")))
        if self.models > 1:
            self._rows = [row for row, model in enumerate(models) if model == models[0]]

    def _find(self, names: Sequence[str]) -> "Column | None":
        """The first of these columns that has a value."""
        for name in names:
            column = self._block.find_values(f"_atom_site.{name}")
            if column and not set(NO_VALUE).issuperset(column[row] for row in self._rows):
                return column
        return None

    def column(self, *names: str) -> list[str]:
        if (column := self._find(names)) is None:
            raise self._document.error(f"not valid mmCIF: its atoms have no {names[0]}")
        return list(column) if self.models == 1 else [column[row] for row in self._rows]

    def optional_column(self, name: str) -> list[str]:
        column = self._block.find_values(f"_atom_site.{name}")
        if not column:
            return ["."] * len(self._rows)
        return list(column) if self.models == 1 else [column[row] for row in self._rows]

    def cells(self, name: str) -> Callable[[int], str]:
        """Gives an atom's text in a column, which is cheaper where few atoms are asked for."""
        column, rows = self._block.find_values(f"_atom_site.{name}"), self._rows
        return (lambda atom: column.str(rows[atom])) if column else (lambda atom: "")

    def has(self, name: str) -> bool:
        return self._find([name]) is not None


def read_structure(document: Document, block: "Block") -> Structure:
    model = _FirstModel(document, block)
    names = model.column("label_comp_id", "auth_comp_id")
    numbers = model.column("auth_seq_id", "label_seq_id")
    insertions = model.optional_column("pdbx_PDB_ins_code")
    segments = model.optional_column("label_asym_id")
    chain_of = model.cells("auth_asym_id" if model.has("auth_asym_id") else "label_asym_id")
    position_of, record_of = model.cells("label_seq_id"), model.cells("group_PDB")
    conformation_of, entity_of = model.cells("label_alt_id"), model.cells("label_entity_id")

    def residue_at(index: int, atoms: dict[str, int]) -> Residue:
        position = position_of(index)
        return Residue(
            name=text_of(names[index]),
            chain=chain_of(index).strip(),
            number=text_of(numbers[index]) + text_of(insertions[index]),
            segment=text_of(segments[index]),
            position=int(position) if position.isdecimal() else None,
            hetero=not position and record_of(index) == "HETATM",
            conformation=conformation_of(index),
            atoms=atoms,
        )

    atom_names = [name.strip("\"'") for name in model.column("label_atom_id", "auth_atom_id")]
    keys = list(zip(numbers, insertions, names, segments, strict=True))
    sequence_of = cache(partial(_deposited, block))
    return Structure(
        entry=block.name,
        residues=group_atoms(atom_names, keys, residue_at),
        positions=_positions(document, [model.column(f"Cartn_{axis}") for axis in "xyz"]),
        serial=model.cells("id"),
        deposited=lambda residue: sequence_of(entity_of(min(residue.atoms.values()))),
        deposited_chains={},
        models=model.models,
    )


def _positions(document: Document, axes: list[list[str]]) -> Floats:
    try:
        positions = np.stack(
            [np.fromiter(map(float, axis), np.float32, len(axis)) for axis in axes], 1
        )
    except ValueError as error:
        raise document.error(f"an atom's coordinates are damaged ({error})") from error
    if not np.isfinite(positions).all():
        raise document.error("an atom's coordinates are damaged (they are not finite)")
    return positions


def text_of(value: str) -> str:
    """A value without its quotes, or an empty string for none."""
    if value in NO_VALUE:
        return ""
    return value[1:-1].strip() if value[0] in "'\"" else value


def _deposited(block: "Block", entity: str) -> list[str]:
    """The names of an entity's residues; of two kinds at one position, the first."""
    import gemmi

    names: dict[str, str] = {}
    for row in block.find("_entity_poly_seq.", ["entity_id", "num", "mon_id"]):
        if row[0] == entity:
            names.setdefault(row[1], row.str(2))
    if names:
        return list(names.values())
    for row in block.find("_entity_poly.", ["entity_id", "pdbx_seq_one_letter_code_can"]):
        if row[0] == entity:
            letters = "".join(row.str(1).split())
            kind = gemmi.ResidueKind.AA
            return [gemmi.expand_one_letter(letter, kind) or "UNK" for letter in letters]
    return []
