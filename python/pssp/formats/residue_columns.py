"""Finds what each column of a table with a row a residue holds.

Each tool orders its probabilities differently, so columns go by name.
"""

from collections.abc import Sequence

from pssp.alphabets import STATES3
from pssp.formats.columns import find_columns
from pssp.tracks import NUMBERS, TRACKS
from pssp.views import RESIDUE_COLUMNS, track_columns

_WANTED = [*RESIDUE_COLUMNS, "states", "asa"]
_INDEX_NAMES = "", "unnamed: 0", "index"


def column_names(header: Sequence[str]) -> list[str]:
    """Our name for each column, or nothing for one that is passed over.

    Beside those of our CSV there are `states`, of which only the letters tell whether they are
    three or eight, and `asa`, the accessible area.

    >>> column_names(["", "AA", "SS", "CN", "C", "E", "H"])
    ['position', 'residue', 'states', '', 'p3_C', 'p3_E', 'p3_H']
    """
    found = find_columns(header, _WANTED)
    eight = {name for name in NUMBERS["p8"].columns if name in found}
    if eight == {f"p8_{state}" for state in STATES3}:  # named by a letter, with no 3 or 8
        for state in STATES3:
            found.setdefault(f"p3_{state}", found.pop(f"p8_{state}"))
    # Beside an id, an index counts the rows of the whole table and not a protein's residues.
    if "id" not in found and header and header[0].strip().lower() in _INDEX_NAMES:
        found.setdefault("position", 0)
    names_by_index = {index: name for name, index in found.items()}
    return [names_by_index.get(index, "") for index in range(len(header))]


def is_residue_header(names: Sequence[str]) -> bool:
    """Whether columns with these names of ours can say something about each residue."""
    present = set(names)
    if present.issuperset(NUMBERS["p3"].columns) or present.issuperset(NUMBERS["p8"].columns):
        return True
    has_track = "states" in present or any(
        present.issuperset(track_columns(name)) for name in TRACKS
    )
    return has_track and bool(present & {"position", "residue"})
