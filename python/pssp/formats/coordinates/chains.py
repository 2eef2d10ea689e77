"""Parts a structure's amino acids into chains.

Residues that are bonded always stay together. Where the backbone has a gap, the file's labels say
whether the same chain goes on or another begins.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from pssp.formats.coordinates.structure import Residue, Structure
from pssp.tracks import Floats

LONGEST_PEPTIDE_BOND = 2.5  # ångströms, as in DSSP
_LONGEST_STEP = 4.3  # between alpha carbons, which a peptide bond holds 3.8 apart
_TERMINAL_OXYGENS = {"OXT", "OT2", "OC2", "O2"}


@dataclass(slots=True)
class Polymer:
    """A chain's amino acids, in stretches of bonded residues.

    Attributes:
        name: Its chain id, with its segment or a count where several chains share that id.
    """

    name: str = ""
    stretches: list[list[Residue]] = field(default_factory=list)
    numbers: set[str] = field(default_factory=set)

    @property
    def first(self) -> Residue:
        return self.stretches[0][0]

    @property
    def last(self) -> Residue:
        return self.stretches[-1][-1]

    @property
    def residues(self) -> list[Residue]:
        return [residue for stretch in self.stretches for residue in stretch]


def find_polymers(structure: Structure) -> tuple[list[Polymer], list[Residue]]:
    """The protein chains, and every other residue: water, nucleic acids and ligands."""
    others = [residue for residue in structure.residues if not residue.letter]
    stretches = _stretches(structure)
    polymers: list[Polymer] = []
    latest: dict[tuple[str, str], Polymer] = {}
    for stretch, following in zip(stretches, [*stretches[1:], []], strict=False):
        first = stretch[0]
        if _is_ligand(stretch, following, polymers):
            others += stretch
            continue
        polymer = latest.get((first.chain, first.segment))
        if polymer is None or _starts_again(structure, polymer, stretch):
            polymer = latest[first.chain, first.segment] = Polymer()
            polymers.append(polymer)
        polymer.stretches.append(stretch)
        polymer.numbers.update([residue.number for residue in stretch])
    _name(polymers)
    return polymers, others


def _stretches(structure: Structure) -> list[list[Residue]]:
    amino_acids = [residue for residue in structure.residues if residue.letter]
    bonds = _distances(structure.positions, amino_acids, "C", "N")
    stretches = [amino_acids[:1]] if amino_acids else []
    for (before, after), bond in zip(pairwise(amino_acids), bonds, strict=True):
        if before.chain == after.chain and (
            bond <= LONGEST_PEPTIDE_BOND or _bonded_without_atoms(structure, before, after)
        ):
            stretches[-1].append(after)
        else:
            stretches.append([after])
    return stretches


def _distances(
    positions: Floats, residues: Sequence[Residue], atom: str, next_atom: str
) -> list[float]:
    """From an atom of each residue to one of the next; infinite where either is missing."""
    starts = np.array([residue.atoms.get(atom, -1) for residue in residues[:-1]], int)
    ends = np.array([residue.atoms.get(next_atom, -1) for residue in residues[1:]], int)
    lengths = np.linalg.norm(positions[ends] - positions[starts], axis=1)
    return list(np.where((starts < 0) | (ends < 0), np.inf, lengths).tolist())


def _bonded_without_atoms(structure: Structure, before: Residue, after: Residue) -> bool:
    """Where the peptide bond's atoms are missing, alpha carbons tell, or else the numbers."""
    if "C" in before.atoms and "N" in after.atoms:
        return False
    if "CA" in before.atoms and "CA" in after.atoms:
        step = structure.positions[after.atoms["CA"]] - structure.positions[before.atoms["CA"]]
        return bool(step @ step <= _LONGEST_STEP**2)
    return _same_part(before, after) and after.whole_number == before.whole_number + 1


def _same_part(one: Residue, other: Residue) -> bool:
    same_ids = one.chain == other.chain and one.segment == other.segment
    return same_ids and one.ter_records == other.ter_records


def _is_ligand(stretch: list[Residue], following: list[Residue], polymers: list[Polymer]) -> bool:
    """HETATM records are a chain's too, unless they lie alone or after the chain's end."""
    if not all(residue.hetero for residue in stretch):
        return False
    first = stretch[0]
    if following and _same_part(first, following[0]) and not following[0].hetero:
        return False
    if len(stretch) == 1:
        return True
    same_id = [polymer for polymer in polymers if polymer.first.chain == first.chain]
    after_its_chain = bool(same_id) and not _same_part(same_id[-1].last, first)
    return after_its_chain and not all(residue.hetero for residue in same_id[-1].residues)


def _starts_again(structure: Structure, polymer: Polymer, stretch: list[Residue]) -> bool:
    """Whether the stretch after a gap is another chain, although its ids are the same."""
    last, first = polymer.last, stretch[0]
    if first.position and last.position:
        return first.position <= last.position
    if any(residue.number in polymer.numbers for residue in stretch):
        return True
    after_ter = first.ter_records != last.ter_records
    if not first.chain and not first.segment and (after_ter or _TERMINAL_OXYGENS & set(last.atoms)):
        return True
    if structure.deposited(first):
        return False  # a deposited fusion protein may go back to lower numbers after a gap
    return first.whole_number < (last if after_ter else polymer.first).whole_number


def _name(polymers: list[Polymer]) -> None:
    by_chain = defaultdict(list)
    for polymer in polymers:
        by_chain[polymer.first.chain].append(polymer)
    for chain, sharing in by_chain.items():
        segments = [polymer.first.segment for polymer in sharing]
        if len(sharing) == 1:
            segments = [""]
        elif len(set(segments)) < len(segments):
            segments = [str(count) for count in range(1, len(sharing) + 1)]
        for polymer, segment in zip(sharing, segments, strict=True):
            polymer.name = "_".join(f"{chain} {segment}".split())
    uses = Counter[str]()
    for polymer in polymers:
        uses[polymer.name] += 1
        if uses[polymer.name] > 1:  # a blank chain's segment may be another chain's id
            polymer.name += f"#{uses[polymer.name]}"
