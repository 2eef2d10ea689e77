"""PDB and mmCIF files: the states that mkdssp wrote into them, or those of their coordinates."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from pssp.alphabets import reduce_states, standard_states
from pssp.errors import needs_extra
from pssp.formats.document import Document
from pssp.records import Chain

if TYPE_CHECKING:
    import gemmi

log = logging.getLogger(__name__)

_BACKBONE = ("N", "CA", "C", "O")
_LONGEST_PEPTIDE_BOND = 2.5  # ångströms, as in DSSP
_MMCIF = re.compile(r"(\s*#.*\n)*\s*data_")
_PDB = re.compile(
    r"^(HEADER    |ATOM  [ \d]{5}|HETATM[ \d]{5}|CRYST1 |REMARK [ \d]{3} )", re.MULTILINE
)
_RANGE_STATES = {"HELX_RH_AL_P": "H", "HELX_RH_3T_P": "G", "HELX_RH_PI_P": "I", "STRN": "E"}
_SUMMARY = "_dssp_struct_summary."


@dataclass(frozen=True, slots=True)
class Residue:
    chain: str
    label: tuple[str, int | None]
    letter: str
    backbone: list[list[float]]
    after_gap: bool


def recognise_coordinates(document: Document) -> bool:
    return bool(_MMCIF.match(document.head) or _PDB.search(document.head))


def recognise_annotated(document: Document) -> bool:
    if not _MMCIF.match(document.head):
        return False
    if _SUMMARY.encode() in document.data:
        return True
    # Predicted models carry DSSP's ranges too, but users want all eight states of them.
    if b"_ma_model_list." in document.data or b"DSSP" not in document.data:
        return False
    return "DSSP" in _block(document).find_values("_struct_conf_type.criteria")


def read_annotated(document: Document) -> Iterator[Chain]:
    import gemmi

    block = _block(document)
    residues = _residues(document, gemmi.make_structure_from_block(block))
    summary = block.find(_SUMMARY, ["label_asym_id", "label_seq_id", "secondary_structure"])
    ranges = ["conf_type_id", "beg_label_asym_id", "beg_label_seq_id", "end_label_seq_id"]
    if not summary and "DSSP" not in block.find_values("_struct_conf_type.criteria"):
        raise document.error("mkdssp has not annotated this file; read it as coordinates")
    try:
        states = {(row.str(0), int(row[1])): row.str(2) or "C" for row in summary} or {
            (row.str(1), position): _RANGE_STATES.get(row.str(0), "C")
            for row in block.find("_struct_conf.", ranges)
            for position in range(int(row[2]), min(int(row[3]), int(row[2]) + len(residues)) + 1)
        }
    except ValueError as error:
        raise document.error(f"a residue number of the annotation is damaged ({error})") from error
    if not summary:
        log.info(
            "%s: ranges do not tell E from B, so this gives three states; "
            "the format 'coordinates' gives eight",
            document.source,
        )
    letters = [states.get(each.label, "?" if summary else "C") for each in residues]  # type: ignore[arg-type]
    return _chains(document, residues, letters, eight=bool(summary))


def read_coordinates(document: Document) -> Iterator[Chain]:
    import gemmi

    if _MMCIF.match(document.head):
        structure = gemmi.make_structure_from_block(_block(document))
    else:
        try:
            structure = gemmi.read_pdb_string("".join(document.lines()))
        except RuntimeError as error:
            raise document.error(f"not a valid PDB file ({error})") from error
    residues = _residues(document, structure)
    return _chains(document, residues, _assign(residues), eight=True)


def _block(document: Document) -> "gemmi.cif.Block":
    import gemmi

    try:
        return gemmi.cif.read_string("".join(document.lines()))[0]
    except (IndexError, RuntimeError, ValueError) as error:
        raise document.error(f"not valid mmCIF ({error})") from error


def _residues(document: Document, structure: "gemmi.Structure") -> list[Residue]:
    """The first model's amino acids that have a whole backbone, in their first conformation."""
    import gemmi

    structure.setup_entities()
    structure.remove_alternative_conformations()
    residues: list[Residue] = []
    for chain in structure[0] if len(structure) else []:
        carbon = None
        for residue in chain.get_polymer():
            atoms: list[Any] = [residue.find_atom(name, "*") for name in _BACKBONE]
            if None in atoms:
                continue
            known = gemmi.find_tabulated_residue(residue.name)
            letter = (known.one_letter_code.strip().upper() if known else "") or "X"
            gap = carbon is None or carbon.dist(atoms[0].pos) > _LONGEST_PEPTIDE_BOND
            backbone, carbon = [atom.pos.tolist() for atom in atoms], atoms[2].pos
            label = residue.subchain, residue.label_seq
            residues.append(Residue(chain.name.strip(), label, letter, backbone, gap))
    if not residues:
        raise document.error("no protein residue has all of the atoms N, CA, C and O")
    return residues


def _assign(residues: list[Residue]) -> list[str]:
    with needs_extra("structures"):
        import mdtraj

    topology = mdtraj.Topology()
    for residue in residues:
        if residue.after_gap:
            stretch = topology.add_chain()
        added = topology.add_residue("PRO" if residue.letter == "P" else "ALA", stretch)
        for name in _BACKBONE:
            topology.add_atom(name, mdtraj.element.get_by_symbol(name[0]), added)
    nanometres = np.array([each.backbone for each in residues], np.float32).reshape(1, -1, 3) / 10
    states = mdtraj.compute_dssp(mdtraj.Trajectory(nanometres, topology), simplified=False)[0]
    return [state.strip() or "C" for state in states]


def _chains(
    document: Document, residues: list[Residue], states: Iterable[str], *, eight: bool
) -> Iterator[Chain]:
    for name, group in groupby(zip(residues, states, strict=True), lambda pair: pair[0].chain):
        members, letters = zip(*group, strict=True)
        ss8 = standard_states("".join(letters))
        yield document.chain(
            None,
            id=document.chain_id(name),
            sequence="".join(each.letter for each in members),
            breaks=tuple(index for index, each in enumerate(members) if each.after_gap and index),
            **{"ss8": ss8} if eight else {"ss3": reduce_states(ss8)},
        )
