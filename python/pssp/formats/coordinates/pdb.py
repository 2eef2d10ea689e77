"""PDB files, and the dialects of modelling programs. Columns are those of the wwPDB's format 3.3."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from pssp.formats.coordinates.residue_names import FORCE_FIELD_NAMES, amino_acid_letter
from pssp.formats.coordinates.structure import Residue, Structure, group_atoms
from pssp.formats.document import Document
from pssp.kernels.fallback.columns import Field, NumberColumns
from pssp.tracks import Floats

_ATOM = slice(0, 27)  # all that names it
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
_SEGMENT = slice(72, 76)

_XYZ = NumberColumns([Field(0, 8, 3), Field(8, 16, 3), Field(16, 24, 3)])  # within _COORDINATES

_HEADER_ENTRY = slice(62, 66)
_SEQRES_CHAIN = slice(10, 12)
_SEQRES_NAMES = slice(19, 70)

_ATOM_IN_COLUMNS = r"(?:ATOM [ \d]|HETATM).{28}\..{7}\..{7}\..{3}.*"
_RECORDS = re.compile(
    # An atom with the serial number 1 starts a run, since it may start another file.
    rf"\n(?:(?P<atoms>{_ATOM_IN_COLUMNS}(?:\n(?!.{{6}}    1){_ATOM_IN_COLUMNS})*+)"
    r"|(?P<odd_atom>[ \t]*(?:ATOM\b|HETATM).*)"
    r"|(?:HEADER|SEQRES|TER|MODEL|END).*)"
)
_SPACED_ATOM = re.compile(
    r"(?P<record>ATOM|HETATM)\s*(?P<serial>\d+)\s+(?P<atom>\S{1,4})\s+(?P<name>\w{1,4})\s+"
    r"(?:(?P<chain>[A-Za-z]|\w(?=\s))\s*)?(?P<number>-?\d{1,4})\s?(?P<insertion>[A-Z]?)\s+"
    r"(?P<x>-?\d+\.\d+)\s*(?P<y>-?\d+\.\d+)\s*(?P<z>-?\d+\.\d+)\s+\S"
)
_DECIMAL = re.compile(r" *[-+]?(\d+\.\d*|\.\d+) *")
_DAMAGED = "this atom's record is cut off or damaged; write the file again"


@dataclass(slots=True)
class _Entry:
    """What one of several concatenated files says of its first model."""

    name: str = ""
    atoms: list[str] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    atoms_before_ter: list[int] = field(default_factory=list)
    sequences: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    first_model: str = ""
    models: int = 1


def read_structures(document: Document) -> list[Structure]:
    return [_structure(document, entry) for entry in _entries(document)]


def _entries(document: Document) -> Iterator[_Entry]:
    entry, model_has_ended, previous = _Entry(), False, ""
    for number, text, atoms in _records(document):
        if atoms:
            if previous == "ENDMDL" and entry.first_model and entry.atoms:
                yield entry  # atoms outside any model: a file without models has been joined on
                entry, model_has_ended = _Entry(), False
            previous = "ATOM"
            entry.models, model_has_ended = entry.models + model_has_ended, False
            if entry.models > 1:
                continue
            if entry.atoms and atoms[0][_ATOM] == entry.atoms[0][_ATOM]:
                yield entry  # its first atom again: files without END have been joined
                entry = _Entry()
            entry.atoms += atoms
            entry.line_numbers += range(number, number + len(atoms))
            continue
        record = previous = text[:6].split()[0]
        if entry.atoms and _starts_an_entry(record, text, entry):
            yield entry
            entry, model_has_ended = _Entry(), False
        if record == "HEADER":
            entry.name = text[_HEADER_ENTRY].strip()
        elif record == "SEQRES":
            entry.sequences[text[_SEQRES_CHAIN].strip()] += text[_SEQRES_NAMES].split()
        elif record == "TER" and entry.models == 1:
            entry.atoms_before_ter.append(len(entry.atoms))
        elif record in ("MODEL", "ENDMDL"):
            model_has_ended = bool(entry.atoms)
            if record == "MODEL":
                entry.first_model = entry.first_model or text.strip()
    if entry.atoms:
        yield entry


def _records(document: Document) -> Iterator[tuple[int, str, list[str]]]:
    """The line number, the text and the atoms' lines of each record that matters, or run of atoms."""
    text = "\n" + document.text.replace("\ufeff", "")  # each joined file may bring one
    number = counted = 0
    for match in _RECORDS.finditer(text):
        number += text.count("\n", counted, match.start() + 1)
        counted, record = match.start() + 1, match[0][1:]
        if match["atoms"]:
            yield number, record, record.split("\n")
        elif match["odd_atom"]:
            yield number, record, [_in_columns(document, record, number)]
        else:
            yield number, record, []


def _starts_an_entry(record: str, line: str, entry: _Entry) -> bool:
    first_model_again = record == "MODEL" and entry.first_model == line.strip()
    return first_model_again or record in ("END", "HEADER", "SEQRES")


def _in_columns(document: Document, line: str, number: int) -> str:
    """Put into the usual columns a record whose fields are only set apart by blanks, as in PQR."""
    if not (atom := _SPACED_ATOM.match(line.lstrip())):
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

    def residue_at(index: int, atoms: dict[str, int]) -> Residue:
        line = lines[index]
        long_chain = line[_LONG_CHAIN] in long_chains
        segment = line[_SEGMENT].strip()
        return Residue(
            name=line[_RESIDUE_NAME if long_chain else _LONG_RESIDUE_NAME].strip(),
            chain=line[_LONG_CHAIN if long_chain else _CHAIN].strip(),
            number=line[_NUMBER].strip(),
            segment="" if "." in segment else segment,  # PDBQT has a charge there
            ter_records=bisect_right(entry.atoms_before_ter, index),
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
    text = "".join([line[_COORDINATES] for line in entry.atoms]).encode("ascii", "replace")
    numbers, valid = _XYZ.read(np.frombuffer(text, np.uint8).reshape(len(entry.atoms), -1))
    for index in np.flatnonzero(~valid):  # such as Fortran's -.123
        line = entry.atoms[index][_COORDINATES]
        if not all(_DECIMAL.fullmatch(line[start : start + 8]) for start in (0, 8, 16)):
            raise document.error(_DAMAGED, entry.line_numbers[index])
        numbers[index] = [float(line[start : start + 8]) for start in (0, 8, 16)]
    return numbers.astype(np.float32)
