"""Small structures that the tests write for themselves."""

from dataclasses import dataclass, replace

import numpy as np
from Bio.SeqUtils import seq3

PHI, PSI = -57.0, -47.0


@dataclass(frozen=True)
class Residue:
    name: str
    number: int
    atoms: dict
    chain: str = "A"
    segment: str = ""
    insertion: str = ""
    record: str = "ATOM"
    conformation: str = ""
    position: int | None = None
    entity: int = 1


def _place(first, second, third, length, angle, torsion):
    """The point at this distance from the third, and at these angles to the others."""
    angle, torsion = np.radians([angle, torsion])
    along = (third - second) / np.linalg.norm(third - second)
    normal = np.cross(second - first, along)
    normal /= np.linalg.norm(normal)
    across = np.cos(torsion) * np.cross(normal, along) + np.sin(torsion) * normal
    return third + length * (np.sin(angle) * across - np.cos(angle) * along)


def _ideal_helix(length):
    nitrogen, alpha, carbon = np.array([[0, 0, 0], [1.458, 0, 0], [2.009, 1.422, 0]])
    for _ in range(length):
        oxygen = _place(nitrogen, alpha, carbon, 1.231, 120.5, PSI + 180)
        yield {"N": nitrogen, "CA": alpha, "C": carbon, "O": oxygen}
        nitrogen = _place(nitrogen, alpha, carbon, 1.329, 116.2, PSI)
        alpha = _place(alpha, carbon, nitrogen, 1.458, 121.7, 180)
        carbon = _place(carbon, nitrogen, alpha, 1.525, 111.2, PHI)


_HELIX = list(_ideal_helix(50))


def helix(sequence, first=1, shift=0, **fields):
    return [
        Residue(
            seq3(letter).upper(),
            first + index,
            {name: point + (shift, 0, 0) for name, point in _HELIX[index].items()},  # noqa: RUF005
            **{"position": first + index} | fields,
        )
        for index, letter in enumerate(sequence)
    ]


def changed(residues, index, **fields):
    residues = list(residues)
    residues[index] = replace(residues[index], **fields)
    return residues


def pdb(items):
    """Residues as atom records, and any text as a line."""
    lines, serial = [], 0
    for item in items:
        if isinstance(item, str):
            lines.append(item)
            continue
        for name, (x, y, z) in item.atoms.items():
            serial += 1
            lines.append(
                f"{item.record:6}{serial:5}  {name:3}{item.conformation:1}"
                f"{item.name:{5 - max(len(item.chain), 1)}}{item.chain:1}{item.number:4}{item.insertion:1}"
                f"   {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00      {item.segment:4} {name[0]}"
            )
    return "\n".join(lines) + "\n"


def seqres(sequence, chain="A"):
    names = [seq3(letter).upper() for letter in sequence]
    return [
        f"SEQRES {start // 13 + 1:3} {chain} {len(names):4}  {' '.join(names[start : start + 13])}"
        for start in range(0, len(names), 13)
    ]


def loop(category, columns, rows):
    tags = [f"_{category}.{column}" for column in columns.split()]
    return "\n".join(["loop_", *tags, *(" ".join(map(str, row)) for row in rows), ""])


def mmcif(residues, name="test", deposited=""):
    columns = "group_PDB label_atom_id label_alt_id label_comp_id label_asym_id label_entity_id "
    columns += "label_seq_id pdbx_PDB_ins_code auth_seq_id auth_asym_id Cartn_x Cartn_y Cartn_z"
    rows = [
        (
            *(item.record, atom, item.conformation or ".", item.name),
            *(item.segment or item.chain or ".", item.entity, item.position or "."),
            *(item.insertion or "?", item.number, item.chain or "."),
            *(f"{value:.3f}" for value in point),
        )
        for item in residues
        for atom, point in item.atoms.items()
    ]
    listed = [(1, index, seq3(letter).upper()) for index, letter in enumerate(deposited, 1)]
    return (
        f"data_{name}\n"
        + (loop("entity_poly_seq", "entity_id num mon_id", listed) if listed else "")
        + loop("atom_site", "id " + columns, [(serial, *row) for serial, row in enumerate(rows, 1)])
    )
