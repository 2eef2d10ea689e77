"""Finds a protein, or a range of its residues, by what a user would type."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from pssp.errors import InputError, list_some, shorten
from pssp.records import Protein

Record = TypeVar("Record", bound=Protein)

_PARTS_OF_AN_ID = re.compile("[|/]")
_IDS_TO_SHOW = 5
_NUMBER = re.compile("(-?[0-9]{1,9})([A-Za-z]?)")
_RANGE = re.compile(rf"\s*{_NUMBER.pattern}\s*(?:-|\u2013|:|\.\.)\s*{_NUMBER.pattern}\s*")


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


@dataclass(frozen=True, slots=True)
class ResidueRange:
    """From one residue number to another, both included. Each may have an insertion code."""

    first: int
    last: int
    first_code: str = ""
    last_code: str = ""

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _RANGE.fullmatch(text)) or int(found[1]) > int(found[3]):
            raise InputError(f"write a range as FIRST-LAST, such as 94-312, not {text!r}")
        return cls(int(found[1]), int(found[3]), found[2].upper(), found[4].upper())

    def __str__(self) -> str:
        return f"{self.first}{self.first_code}-{self.last}{self.last_code}"

    def indices(self, numbers: Sequence[str]) -> range:
        """From the first to the last of the residues in the range, with all that lie between.

        >>> ResidueRange.parse("2-3A").indices(["1", "2", "", "3", "3A", "3B", "4"])
        range(1, 5)
        """
        inside = [
            index
            for index, found in enumerate(map(_NUMBER.fullmatch, numbers))
            if found and self.first <= int(found[1]) <= self.last
        ]
        if not inside:
            return range(0)
        start, end = inside[0], inside[-1]
        if self.first_code and (first := f"{self.first}{self.first_code}") in numbers:
            start = numbers.index(first)
        if self.last_code and (last := f"{self.last}{self.last_code}") in numbers:
            end = numbers.index(last)
        return range(start, end + 1)
