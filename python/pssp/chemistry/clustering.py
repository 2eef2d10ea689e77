"""Groups of similar amino acids, as in section 3.1 of Trinh and Kumar (2024)."""

from typing import Any

from pssp.alphabets import AMINO_ACIDS
from pssp.chemistry.encodings import EncodingName, encoding
from pssp.errors import needs_extra

with needs_extra("report"):
    from scipy.cluster import hierarchy

CUTOFF = 0.5


def tree(name: EncodingName) -> Any:
    """SciPy's complete linkage of an encoding's vectors."""
    return hierarchy.linkage(encoding(name), "complete")


def clusters(name: EncodingName, cutoff: float = CUTOFF) -> list[str]:
    """
    >>> clusters("morgan")
    ['AITV', 'CDEKLMNQRS', 'FHWY', 'G', 'P']
    """
    groups: dict[int, str] = {}
    for letter, group in zip(
        AMINO_ACIDS, hierarchy.fcluster(tree(name), cutoff, "distance"), strict=True
    ):
        groups[group] = groups.get(group, "") + letter
    return list(groups.values())
