"""PDB files, and the dialects of modelling programs. Columns are those of the wwPDB's format 3.3."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pssp.formats.coordinates.residue_names import FORCE_FIELD_NAMES, amino_acid_letter
from pssp.formats.coordinates.structure import Residue, Structure, group_atoms
from pssp.formats.document import Document
from pssp.tracks import Floats

_SERIAL = slice(6, 11)
_ATOM_NAME = slice(12, 16)
_CONFORMATION = 16
_RESIDUE = slice(17, 27)  # name, chain and number
_RESIDUE_NAME = slice(17, 20)
_LONG_RESIDUE_NAME = slice(17, 21)
_LONG_CHAIN = slice(20, 22)
_CHAIN = 21
_NUMBER = slice(22, 27)  # with the insertion code
_COORDINATES = slice(30, 54)
_DECIMAL_POINTS = slice(34, 51, 8)
_SEGMENT = slice(72, 76)

_HEADER_ENTRY = slice(62, 66)
_SEQRES_CHAIN = slice(10, 12)
_SEQRES_NAMES = slice(19, 70)

_SPACED_ATOM = re.compile(
    r"(?P<record>ATOM|HETATM)\s*(?P<serial>\d+)\s+(?P<atom>\S{1,4})\s+(?P<name>\w{1,4})\s+"
    r"(?:(?P<chain>[A-Za-z]|\w(?=\s))\s*)?(?P<number>-?\d{1,4})\s?(?P<insertion>[A-Z]?)\s+"
    r"(?P<x>-?\d+\.\d+)\s*(?P<y>-?\d+\.\d+)\s*(?P<z>-?\d+\.\d+)\s+\S"
)
_DAMAGED = "this atom's record is cut off or damaged; write the file again"


@dataclass(slots=True)
class _Entry:
    """What one of several concatenated files says of its first model."""

    name: str = ""
    atoms: list[str] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    atoms_before_ter: list[int] = field(default_factory=list)
    sequences: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    model_records: list[str] = field(default_factory=list)
    models: int = 1


def read_structures(document: Document) -> list[Structure]:
    return [_structure(document, entry) for entry in _entries(document)]


def _entries(document: Document) -> Iterator[_Entry]:
    entry, model_has_ended = _Entry(), False
    for number, line in enumerate(document.lines(), 1):
        if line.startswith(("ATOM  ", "HETATM")) or (line[:5] == "ATOM " and line[5:6].isdigit()):
            if model_has_ended:
                entry.models, model_has_ended = entry.models + 1, False
            if entry.models > 1:
                continue
            if line[_DECIMAL_POINTS] != "..." or len(line) < _COORDINATES.stop:
                line = _in_columns(document, line, number)
            if line[_SERIAL] == "    1" and entry.atoms and line[:27] == entry.atoms[0][:27]:
                yield entry  # the first atom again: files without END have been joined
                entry = _Entry()
            entry.atoms.append(line)
            entry.line_numbers.append(number)
            continue
        line = line.removeprefix("\ufeff")  # each joined file may bring its own
        record = line[:6].rstrip()
        if record in ("ATOM", "HETATM") and len(line.split()) > 1:
            raise document.error(_DAMAGED, number)
        if entry.atoms and _starts_an_entry(record, line, entry):
            yield entry
            entry, model_has_ended = _Entry(), False
        if record == "HEADER":
            entry.name = line[_HEADER_ENTRY].strip()
        elif record == "SEQRES":
            entry.sequences[line[_SEQRES_CHAIN].strip()] += line[_SEQRES_NAMES].split()
        elif record == "TER" and entry.models == 1:
            entry.atoms_before_ter.append(len(entry.atoms))
        elif record in ("MODEL", "ENDMDL"):
            model_has_ended = bool(entry.atoms)
            entry.model_records += [line.strip()] * (record == "MODEL")
    if entry.atoms:
        yield entry


def _starts_an_entry(record: str, line: str, entry: _Entry) -> bool:
    first_model_again = record == "MODEL" and entry.model_records[:1] == [line.strip()]
    return first_model_again or record in ("END", "HEADER", "SEQRES")


def _in_columns(document: Document, line: str, number: int) -> str:
    """Put into the usual columns a record whose fields are only set apart by blanks, as in PQR."""
    if not (atom := _SPACED_ATOM.match(line)):
        raise document.error(_DAMAGED, number)
    return (
        f"{atom['record']:6}{atom['serial'][-5:]:>5} {atom['atom']:4} {atom['name']:4}"
        f"{atom['chain'] or ' '}{atom['number'][-4:]:>4}{atom['insertion']:1}   "
        + "".join(f"{float(atom[axis]):8.3f}"[:8] for axis in "xyz")
    )


def _structure(document: Document, entry: _Entry) -> Structure:
    lines = entry.atoms
    keys = [line[_RESIDUE] for line in lines]
    long_chains = _long_chain_ids(set(keys))
    ter_records = np.searchsorted(entry.atoms_before_ter, range(len(lines)), "right").tolist()

    def residue_at(index: int, atoms: dict[str, int]) -> Residue:
        line = lines[index]
        long_chain = line[_LONG_CHAIN] in long_chains
        segment = line[_SEGMENT].strip()
        return Residue(
            name=line[_RESIDUE_NAME if long_chain else _LONG_RESIDUE_NAME].strip(),
            chain=line[_LONG_CHAIN if long_chain else _CHAIN].strip(),
            number=line[_NUMBER].strip(),
            segment="" if "." in segment else segment,  # PDBQT has a charge there
            ter_records=ter_records[index],
            hetero=line[0] == "H",
            conformation=line[_CONFORMATION].strip(),
            atoms=atoms,
        )

    return Structure(
        entry=entry.name,
        residues=group_atoms([line[_ATOM_NAME].strip() for line in lines], keys, residue_at),
        positions=_positions(document, entry),
        serial=lambda index: lines[index][_SERIAL].strip(),
        deposited=lambda residue: entry.sequences.get(residue.chain, []),
        deposited_chains={
            chain: len(names)
            for chain, names in entry.sequences.items()
            if any(map(amino_acid_letter, names))
        },
        models=entry.models,
    )


def _long_chain_ids(residue_keys: set[str]) -> set[str]:
    """Chain ids of two letters. Their first column is also where a name such as GLUP ends."""
    names = defaultdict(set)
    for key in residue_keys:
        name, chain = key[:3], key[3:5]
        if " " not in chain and key[:4] not in FORCE_FIELD_NAMES and amino_acid_letter(name):
            names[chain].add(name)
    return {chain for chain in names if len(names[chain]) > 1}


def _positions(document: Document, entry: _Entry) -> Floats:
    try:
        return _parse_coordinates(entry.atoms)
    except ValueError:
        for line, number in zip(entry.atoms, entry.line_numbers, strict=True):
            try:
                _parse_coordinates([line])
            except ValueError:
                raise document.error(_DAMAGED, number) from None
        raise


def _parse_coordinates(lines: list[str]) -> Floats:
    text = "".join([line[_COORDINATES] for line in lines])
    if "\n" in text:
        raise ValueError("a line ends inside its coordinates")
    return np.frombuffer(text.encode("ascii"), "S8").astype(np.float32).reshape(-1, 3)
