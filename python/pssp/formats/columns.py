"""The names that the field gives to the columns of its tables."""

import re
from collections.abc import Iterable, Sequence

from pssp.alphabets import STATES3, STATES8
from pssp.tracks import NUMBERS, TRACKS


def _probability_names(states: str, state: str) -> list[str]:
    """As SPOT-1D, SPIDER3, NetSurfP and people write them."""
    count, state = len(states), state.lower()
    return [
        f"p{count}{state}",
        f"p({count}{state})",
        f"p({count}_{state})",
        f"p[q{count}_{state}]",
        f"q{count}({state})",
        *([f"p({state})"] if states == STATES3 else [state, f"p_{state}", f"prob_{state}"]),
    ]


_OTHER_NAMES: dict[str, list[str]] = {
    "id": [
        *("identifier", "entry", "accession", "acc", "protein_id", "sequence_id", "seq_id"),
        *("seqid", "uniprot_id", "uniprot", "pdb_id", "pdbid", "pdb", "name", "entry_name"),
        *("protein_name", "sequence_name", "seq_name", "peptide_id", "header", "protein", "gene"),
    ],
    "chain": ["chain_code", "chain_id"],
    "sequence": [
        *("seq", "sequences", "seqs", "protein_sequence", "protein_seq", "aa_sequence", "aa_seq"),
        *("amino_acid_sequence", "peptide_sequence", "seqres", "primary", "input", "peptide"),
    ],
    "position": ["pos", "n", "#"],
    "residue": ["aa", "amino_acid", "seq"],
    "ss3": ["sst3", "dssp3", "q3", "ss_3", "3_state"],
    "ss8": ["sst8", "dssp8", "q8", "ss_8", "8_state"],
    # Three states or eight: only the letters tell.
    "states": ["ss", "sst", "dssp", "secstr", "secondary_structure"],
    "p_disorder": ["disorder(p_t)"],
    "asa": ["sasa"],
    "mask": ["valid_mask", "cb513_mask"],
    **{f"p3_{state}": _probability_names(STATES3, state) for state in STATES3},
    **{f"p8_{state}": _probability_names(STATES8, state) for state in STATES8},
}
for _state, _name in zip("HEECC", ("helix", "sheet", "strand", "coil", "loop"), strict=True):
    _OTHER_NAMES[f"p3_{_state}"] += [_name, f"p_{_name}", f"prob_{_name}"]

_OUR_NAMES = [
    *_OTHER_NAMES,
    *("description", "breaks", "number"),
    *TRACKS,
    *(column for track in NUMBERS.values() for column in track.columns),
]

COLUMN_NAMES = {ours: [ours.lower(), *_OTHER_NAMES.get(ours, [])] for ours in _OUR_NAMES}
"""Our name for each column, and all its names in lower case, the most telling first."""

_SEPARATORS = re.compile(r"[\s.\-]+")


def plain_name(cell: str) -> str:
    """A header's cell as `COLUMN_NAMES` spells it.

    >>> plain_name(" Entry Name"), plain_name("#ID")
    ('entry_name', 'id')
    """
    name = cell.strip().lower()
    return _SEPARATORS.sub("_", name.lstrip("# ") or name)


def find_columns(header: Sequence[str], wanted: Iterable[str]) -> dict[str, int]:
    """The index in `header` of each wanted column that it has. The most telling name wins.

    >>> find_columns(["Name", "Seq", "ID"], ["id", "sequence", "ss3"])
    {'id': 2, 'sequence': 1}
    """
    names = [plain_name(cell) for cell in header]
    found = {}
    for ours in wanted:
        if present := [name for name in COLUMN_NAMES[ours] if name in names]:
            found[ours] = names.index(present[0])
    return found
