"""PDB and mmCIF files: as labels, from their coordinates or mkdssp's annotation, and as proteins."""

import logging
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from pssp.errors import list_some
from pssp.formats.accessibility import relative_accessibility
from pssp.formats.coordinates import annotation, deposited, mmcif, pdb
from pssp.formats.coordinates.chains import Polymer, find_polymers
from pssp.formats.coordinates.geometry import Geometry
from pssp.formats.coordinates.residue_names import CAPS, amino_acid_letter
from pssp.formats.coordinates.structure import Residue, Structure
from pssp.formats.document import Document
from pssp.formats.entries import chain_id, entry_ids
from pssp.records import Chain, Protein
from pssp.tracks import Floats, TrackValue

log = logging.getLogger(__name__)

_MMCIF = re.compile(r"(?:\s*#.*\n)*+\s*data_\S*\s*+(?:#.*\s*+)*+(?:_|loop_)")
_PDB = re.compile(
    r"^(HEADER    |ATOM  [ \d]{5} |HETATM[ \d]{5} |ATOM +\d+ +\w+ .* -?\d+\.\d|CRYST1 |REMARK [ \d]{3} )",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class _Entry:
    """One structure of a file, with its protein chains."""

    id: str
    structure: Structure
    polymers: list[Polymer]


def recognise_coordinates(document: Document) -> bool:
    """Whether this is PDB or mmCIF, by its first lines alone."""
    head = document.head
    return not head.lstrip().startswith(">") and bool(_MMCIF.match(head) or _PDB.search(head))


def recognise_annotated(document: Document) -> bool:
    if not _MMCIF.match(document.head):
        return False
    has_summary = annotation.SUMMARY.encode() in document.data
    # Predicted models carry DSSP's ranges too, but users want all eight states of them.
    if not has_summary and (b"_ma_model_list." in document.data or b"DSSP" not in document.data):
        return False
    if has_summary and b"\ndata_" not in document.data:
        return True  # one block, which need not be parsed to know
    blocks = mmcif.read_blocks(document)
    return all(annotation.has_summary(block) or annotation.has_ranges(block) for block in blocks)


def read_coordinates(document: Document) -> list[Chain]:
    """Chains of the residues that have a whole backbone, with the tracks of their coordinates."""
    chains: list[Chain] = []
    for entry in _entries(document, _structures(document)):
        if backbones := _backbones(document, entry):
            geometry = Geometry(entry.structure.positions, list(backbones.values()))
            phi, psi = geometry.angles()
            tracks: dict[str, TrackValue] = {"ss8": geometry.states(), "phi": phi, "psi": psi}
            chains += _chains(document, backbones, geometry, tracks, geometry.areas())
    return _unless_empty(document, chains)


def read_annotated(document: Document) -> list[Chain]:
    """As `read_coordinates`, but with mkdssp's own values wherever the file has them."""
    blocks = mmcif.read_blocks(document)
    structures = [mmcif.read_structure(document, block) for block in blocks]
    chains: list[Chain] = []
    for block, entry in zip(blocks, _entries(document, structures), strict=True):
        if not (annotation.has_summary(block) or annotation.has_ranges(block)):
            raise document.error("mkdssp has not annotated this file; read it as coordinates")
        if not (backbones := _backbones(document, entry)):
            continue
        residues = [residue for chain in backbones.values() for residue in chain]
        geometry = Geometry(entry.structure.positions, list(backbones.values()))
        tracks: dict[str, TrackValue] = {}
        areas = phi = psi = None
        try:
            if annotation.has_summary(block):
                summary = annotation.Summary(block, residues)
                tracks["ss8"] = summary.states()
                areas, phi, psi = map(summary.numbers, ("accessibility", "phi", "psi"))
            else:
                tracks["ss3"] = annotation.states_of_ranges(block, residues)
                log.info(
                    "%s: ranges do not tell E from B, so this gives three states; "
                    "the format 'coordinates' gives eight",
                    document.source,
                )
        except ValueError as error:
            raise document.error(f"a number of the annotation is damaged ({error})") from error
        tracks["phi"], tracks["psi"] = (
            geometry.angles() if phi is None or psi is None else (phi, psi)
        )
        areas = geometry.areas() if areas is None else areas
        chains += _chains(document, backbones, geometry, tracks, areas)
    return _unless_empty(document, chains)


def read_structure_proteins(document: Document) -> Iterator[Protein]:
    """Each protein chain, to be predicted: its deposited sequence, or else its resolved residues.

    `numbers` is empty for an unresolved residue. `columns` says where the chain is in the file:
    its `chain` id and, if other chains share that, the range of its `atoms`' serial numbers.
    """
    entries = _entries(document, _structures(document))
    if not any(entry.polymers for entry in entries):
        raise document.error("this structure has no protein chain")
    for entry in entries:
        sharing = Counter(polymer.first.chain for polymer in entry.polymers)
        for polymer in entry.polymers:
            columns = {"chain": polymer.first.chain}
            if sharing[polymer.first.chain] > 1:
                first, last = min(polymer.first.atoms.values()), max(polymer.last.atoms.values())
                columns["atoms"] = f"{entry.structure.serial(first)}-{entry.structure.serial(last)}"
            yield _protein(document, entry, polymer, columns)


def _structures(document: Document) -> list[Structure]:
    if _MMCIF.match(document.head):
        return [mmcif.read_structure(document, block) for block in mmcif.read_blocks(document)]
    return pdb.read_structures(document)


def _entries(document: Document, structures: list[Structure]) -> list[_Entry]:
    """Find each structure's protein chains, and tell the user of all else that it holds."""
    entries = []
    ids = entry_ids(document, [structure.entry for structure in structures])
    for id, structure in zip(ids, structures, strict=True):
        polymers, others = find_polymers(structure)
        entries.append(_Entry(id, structure, polymers))
        place = f"{document.source} ({id})" if len(ids) > 1 else document.source
        if structure.models > 1:
            log.info("%s: read the first of %s models", place, f"{structure.models:,}")
        if others:
            kinds = Counter(residue.name for residue in others).most_common()
            listed = list_some([f"{count:,} {name}" for name, count in kinds])
            log.info(
                "%s: passed over %s outside the protein chains: %s", place, _count(others), listed
            )
        resolved = {polymer.first.chain for polymer in polymers}
        for chain, length in structure.deposited_chains.items():
            if chain not in resolved:
                problem = f"left out its {length:,} residues in SEQRES, since it has no atoms"
                log.warning("%s (%s): %s", document.source, chain_id(id, chain), problem)
    return entries


def _count(residues: Sequence[Residue]) -> str:
    return "1 residue" if len(residues) == 1 else f"{len(residues):,} residues"


def _backbones(document: Document, entry: _Entry) -> dict[str, list[Residue]]:
    """By chain, the residues that DSSP can judge. The others are named in a message."""
    backbones = {}
    for polymer in entry.polymers:
        id, residues = chain_id(entry.id, polymer.name), polymer.residues
        if whole := [residue for residue in residues if residue.has_backbone]:
            backbones[id] = whole
        if len(whole) < len(residues):
            lacking = [residue for residue in residues if not residue.has_backbone]
            log.warning(
                "%s (%s): left out %s of chain %s without all of the atoms N, CA, C and O: %s",
                *(document.source, id, _count(lacking), polymer.name or "''"),
                list_some([f"{residue.name} {residue.number}" for residue in lacking]),
            )
    return backbones


def _chains(
    document: Document,
    backbones: Mapping[str, list[Residue]],
    geometry: Geometry,
    tracks: Mapping[str, TrackValue],
    areas: Floats,
) -> Iterator[Chain]:
    """Cut the tracks of a whole structure into those of its chains."""
    bounds = pairwise(accumulate(map(len, backbones.values()), initial=0))
    for (id, residues), (start, end) in zip(backbones.items(), bounds, strict=True):
        sequence = "".join([residue.letter for residue in residues])
        yield document.chain(
            None,
            id=id,
            sequence=sequence,
            numbers=[residue.number for residue in residues],
            breaks=tuple(np.flatnonzero(geometry.after_gap[start:end])[1:].tolist()),
            rsa=relative_accessibility(sequence, areas[start:end]),
            **{name: values[start:end] for name, values in tracks.items()},
        )


def _unless_empty(document: Document, chains: list[Chain]) -> list[Chain]:
    if not chains:
        raise document.error("no protein residue has all of the atoms N, CA, C and O")
    return chains


def _protein(
    document: Document, entry: _Entry, polymer: Polymer, columns: dict[str, str]
) -> Protein:
    id, residues = chain_id(entry.id, polymer.name), polymer.residues
    names = entry.structure.deposited(polymer.first)
    letters = [amino_acid_letter(name) or "X" for name in names]
    indices = deposited.place(polymer, "".join(letters))
    if indices is None:
        if names:
            problem = "the deposited sequence does not fit the atoms, so only those are predicted"
            log.warning("%s (%s): %s", document.source, id, problem)
        names = [residue.name for residue in residues]
        letters, indices = [""] * len(residues), list(range(len(residues)))
    numbers = [""] * len(letters)
    for index, residue in zip(indices, residues, strict=True):
        numbers[index] = residue.number
        if residue.letter != "X" or not letters[index]:
            letters[index] = residue.letter
    start, end = int(names[0] in CAPS and not numbers[0]), len(names)
    end -= names[-1] in CAPS and not numbers[-1]

    # A gap in the backbone is a break unless the deposited sequence fills it.
    after_gaps = accumulate(map(len, polymer.stretches[:-1]))
    breaks = [indices[after] for after in after_gaps if indices[after] == indices[after - 1] + 1]
    if breaks:
        log.warning(
            "%s (%s): the backbone has a gap after residue %s, and the file does not say what is "
            "missing; the pieces are predicted apart",
            *(document.source, id, list_some([numbers[index - 1] for index in breaks])),
        )
    return Protein(
        id,
        "".join(letters[start:end]),
        breaks=tuple(index - start for index in breaks),
        numbers=numbers[start:end],
        columns=columns,
    )
