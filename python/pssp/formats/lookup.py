"""Finds a protein by what a user would type for it."""

import re
from collections.abc import Iterable
from typing import TypeVar

from pssp.errors import InputError, list_some, shorten
from pssp.records import Protein

Record = TypeVar("Record", bound=Protein)

_PARTS_OF_AN_ID = re.compile("[|/]")
_IDS_TO_SHOW = 5


def find_by_id(proteins: Iterable[Record], name: str) -> list[Record]:
    """Those whose id is `name`; or else those of the one id that has it as a part.

    >>> find_by_id([Protein("sp|P04637|P53_HUMAN", "MEEP")], "P04637")
    [Protein(id='sp|P04637|P53_HUMAN', sequence='MEEP')]
    """
    exact, partial, first_ids = [], [], list[str]()
    for protein in proteins:
        if protein.id == name:
            exact.append(protein)
        elif name in protein.id and name in _PARTS_OF_AN_ID.split(protein.id):
            partial.append(protein)
        elif len(first_ids) < _IDS_TO_SHOW:
            first_ids.append(protein.id)
    if exact:
        return exact
    ids = list(dict.fromkeys(protein.id for protein in partial))
    if len(ids) > 1:
        raise InputError(
            f"{shorten(name)!r} is part of several ids: {list_some(ids)}; give one whole"
        )
    if not ids:
        raise InputError(f"no protein has the id {name!r}; the first are {list_some(first_ids)}")
    return partial
