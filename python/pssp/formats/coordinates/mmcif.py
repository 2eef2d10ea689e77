"""mmCIF files, which may hold several data blocks."""

from functools import cache, partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from pssp.formats.coordinates.structure import Residue, Structure, group_atoms
from pssp.formats.document import Document

if TYPE_CHECKING:
    from gemmi.cif import Block

NO_VALUE = (".", "?")


def read_blocks(document: Document) -> list["Block"]:
    """The blocks that have atoms; others, such as a ligand's restraints, hold no structure."""
    import gemmi

    text = "".join(document.lines()).replace("\ufeff", "")  # each joined file may bring one
    try:
        blocks = gemmi.cif.read_string(text, check_level=0)  # which lets two blocks share a name
    except (RuntimeError, ValueError) as error:
        raise document.error(f"not valid mmCIF ({error})") from error
    return [block for block in blocks if block.find_values("_atom_site.Cartn_x")]


def read_structure(document: Document, block: "Block") -> Structure:
    models = list(block.find_values("_atom_site.pdbx_PDB_model_num"))
    in_first_model = [model == models[0] for model in models]
    count = sum(in_first_model) or len(block.find_values("_atom_site.Cartn_x"))

    def column(*names: str, needed: bool = False) -> list[str]:
        """The first model's values of the first of these columns that has any."""
        for name in names:
            found = block.find_values(f"_atom_site.{name}")
            values = list(compress(found, in_first_model) if models else found)
            if any(value not in NO_VALUE for value in values):
                return values
        if needed:
            raise document.error(f"not valid mmCIF: its atoms have no {names[0]}")
        return ["."] * count

    while in_first_model and not in_first_model[-1]:
        in_first_model.pop()  # so that the later models are not even looked at
    names = column("label_comp_id", "auth_comp_id", needed=True)
    numbers = column("auth_seq_id", "label_seq_id", needed=True)
    insertions, conformations = column("pdbx_PDB_ins_code"), column("label_alt_id")
    chains, segments = column("auth_asym_id", "label_asym_id"), column("label_asym_id")
    positions, records = column("label_seq_id"), column("group_PDB")

    def residue_at(index: int, atoms: dict[str, int]) -> Residue:
        position = int(positions[index]) if positions[index].isdecimal() else None
        return Residue(
            name=text_of(names[index]),
            chain=text_of(chains[index]),
            number=text_of(numbers[index]) + text_of(insertions[index]),
            segment=text_of(segments[index]),
            position=position,
            hetero=position is None and records[index] != "ATOM",
            conformation=text_of(conformations[index]),
            atoms=atoms,
        )

    try:
        coordinates = np.array([column(f"Cartn_{axis}") for axis in "xyz"], np.float32).T
    except ValueError as error:
        raise document.error(f"an atom's coordinates are damaged ({error})") from error
    if not np.isfinite(coordinates).all():
        raise document.error("an atom's coordinates are damaged (they are not finite)")
    atom_names = [
        name.strip("\"'") for name in column("label_atom_id", "auth_atom_id", needed=True)
    ]
    keys = list(zip(numbers, insertions, names, segments, chains, strict=True))
    lazy_column, sequence_of = cache(column), cache(partial(_deposited, block))
    return Structure(
        entry=block.name,
        residues=group_atoms(atom_names, keys, residue_at),
        positions=coordinates,
        serial=lambda index: lazy_column("id")[index],
        deposited=lambda residue: sequence_of(
            lazy_column("label_entity_id")[min(residue.atoms.values())]
        ),
        deposited_chains={},
        models=len(set(models)) or 1,
    )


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
