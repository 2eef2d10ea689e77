"""A structure's first model, and how its atoms are grouped into residues."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from operator import ne

from pssp.formats.coordinates.residue_names import amino_acid_letter
from pssp.tracks import Floats

_TERMINAL_OXYGENS = ("OT1", "OC1", "O1")  # force fields' names for the O of the last residue
_WHOLE_NUMBER = re.compile(r"-?\d+")


@dataclass(slots=True, kw_only=True)
class Residue:
    """An amino acid, or any other group of atoms.

    Attributes:
        number: The author's number with its insertion code.
        segment: PDB's segment id, or mmCIF's `label_asym_id`.
        position: mmCIF's `label_seq_id`: its place in the deposited sequence, from 1.
        ter_records: How many TER records stand before it.
        hetero: Written as HETATM, with no place in a deposited sequence.
        conformation: The alternative location of its first atom.
        atoms: The index of each atom, by name.
        letter: Empty unless it is an amino acid.
    """

    name: str
    chain: str
    number: str
    segment: str
    position: int | None = None
    ter_records: int = 0
    hetero: bool
    conformation: str
    atoms: dict[str, int]
    letter: str = ""

    @property
    def whole_number(self) -> int:
        """Its number without the insertion code, or 0 where an overflow has left no digits."""
        digits = _WHOLE_NUMBER.match(self.number)
        return int(digits[0]) if digits else 0

    @property
    def has_backbone(self) -> bool:
        atoms = self.atoms
        return "N" in atoms and "CA" in atoms and "C" in atoms and "O" in atoms


@dataclass(frozen=True, slots=True, kw_only=True)
class Structure:
    """Attributes:
    entry: The name that the file gives it, if any.
    positions: Of each atom, in ångströms, shape (atoms, 3).
    serial: Gives the file's own number of an atom.
    deposited: Gives the names of all residues, resolved or not, of the chain that a residue is in.
    deposited_chains: The length of each protein chain that a PDB header lists.
    models: How many the file has.
    """

    entry: str
    residues: list[Residue]
    positions: Floats
    serial: Callable[[int], str]
    deposited: Callable[[Residue], Sequence[str]]
    deposited_chains: Mapping[str, int]
    models: int


def group_atoms(
    atom_names: list[str],
    residue_keys: Sequence[object],
    residue_at: Callable[[int, dict[str, int]], Residue],
) -> list[Residue]:
    """The residues, each in its first conformation.

    Atoms that follow each other and have one key are one residue, which `residue_at` makes from
    the index of the first and the indices of all by name.
    """
    residues = []
    latest: dict[tuple[str, str, str, int], Residue] = {}
    for start, atoms in _pieces(atom_names, residue_keys):
        piece = residue_at(start, atoms)
        place = piece.chain, piece.segment, piece.number, piece.ter_records
        earlier = latest.get(place)
        if earlier is None or not _continues(earlier, piece):
            latest[place] = piece
            residues.append(piece)
        elif earlier.name == piece.name:
            earlier.atoms = atoms | earlier.atoms
    for residue in residues:
        _identify(residue)
    return residues


def _pieces(atom_names: list[str], keys: Sequence[object]) -> Iterator[tuple[int, dict[str, int]]]:
    """The first index, and all indices by name, of each run of atoms with one key."""
    changes = compress(range(1, len(keys)), map(ne, keys, keys[1:]))
    for start, end in pairwise([0, *changes, len(keys)] if keys else []):
        atoms = {}
        for index in range(start, end):
            atoms[atom_names[index]] = index
        if len(atoms) < end - start:
            names = atom_names[start:end]
            # Other conformations, or another residue under the same name and number.
            atoms, may_be_two = {}, names.count("CA") > 1
            for index, name in enumerate(names, start):
                if may_be_two and name in atoms:
                    yield start, atoms
                    start, atoms = index, {}
                atoms.setdefault(name, index)
        yield start, atoms


def _continues(earlier: Residue, piece: Residue) -> bool:
    """Whether `piece` is more of the residue that has its number, or another conformation of it."""
    if piece.conformation and piece.conformation != earlier.conformation:
        return True
    same_amino_acid = piece.name == earlier.name and bool(amino_acid_letter(piece.name))
    return same_amino_acid and earlier.atoms.keys().isdisjoint(piece.atoms)


def _identify(residue: Residue) -> None:
    """Give an amino acid its letter, and its carbonyl oxygen the usual name."""
    atoms = residue.atoms
    residue.letter = amino_acid_letter(residue.name)
    if not residue.letter and "CA" in atoms and "N" in atoms and "C" in atoms:
        residue.letter = "X"
    if residue.letter and "O" not in atoms:
        oxygen = next((name for name in _TERMINAL_OXYGENS if name in atoms), None)
        if oxygen:
            atoms["O"] = atoms.pop(oxygen)
