"""What mkdssp writes into an mmCIF file: ranges of states and, lately, a row for each residue."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from pssp.alphabets import UNLABELLED, reduce_states, standard_states
from pssp.formats.coordinates.mmcif import NO_VALUE, text_of
from pssp.formats.coordinates.structure import Residue
from pssp.tracks import Floats

if TYPE_CHECKING:
    from gemmi.cif import Block

SUMMARY = "_dssp_struct_summary."
_RANGE_STATES = {"HELX_RH_AL_P": "H", "HELX_RH_3T_P": "G", "HELX_RH_PI_P": "I", "STRN": "E"}


def has_summary(block: "Block") -> bool:
    return bool(block.find_values(SUMMARY + "secondary_structure"))


def has_ranges(block: "Block") -> bool:
    return "DSSP" in block.find_values("_struct_conf_type.criteria")


class Summary:
    """The rows for some residues. A damaged number is a `ValueError`."""

    def __init__(self, block: "Block", residues: Sequence[Residue]) -> None:
        self._block = block
        labels = zip(self._column("label_asym_id"), self._column("label_seq_id"), strict=True)
        row_of = {(text_of(chain), int(place)): row for row, (chain, place) in enumerate(labels)}
        self._rows = [row_of.get((residue.segment, residue.position or 0)) for residue in residues]

    def _column(self, name: str) -> list[str]:
        return list(self._block.find_values(SUMMARY + name))

    def states(self) -> str:
        states = [text_of(state)[:1] or "C" for state in self._column("secondary_structure")]
        letters = [UNLABELLED if row is None else states[row] for row in self._rows]
        return standard_states("".join(letters))

    def numbers(self, name: str) -> Floats | None:
        """A column of numbers, unless mkdssp left it empty."""
        values = [np.nan if value in NO_VALUE else float(value) for value in self._column(name)]
        if np.isnan(values).all():
            return None
        return np.array([np.nan if row is None else values[row] for row in self._rows], np.float32)


def states_of_ranges(block: "Block", residues: Sequence[Residue]) -> str:
    """Three states, since a range does not tell E from B. A damaged number is a `ValueError`."""
    columns = ["conf_type_id", "beg_label_asym_id", "beg_label_seq_id", "end_label_seq_id"]
    last_position = max(residue.position or 0 for residue in residues)
    states = {}
    for row in block.find("_struct_conf.", columns):
        kind, chain, first, last = row.str(0), row.str(1), int(row[2]), int(row[3])
        for position in range(max(first, 1), min(last, last_position) + 1):
            states[chain, position] = _RANGE_STATES.get(kind, "C")
    letters = [states.get((residue.segment, residue.position or 0), "C") for residue in residues]
    return reduce_states("".join(letters))
