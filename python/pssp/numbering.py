"""The residue numbers that users see and type: a protein's own, or else its positions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Self

from pssp.errors import InputError

if TYPE_CHECKING:
    from pssp.records import Chain

_NOT_IN_A_NUMBER = re.compile("[^0-9A-Za-z-]")
_NUMBER = re.compile("(-?[0-9]{1,9})([A-Za-z]?)")
_RANGE = re.compile(rf"\s*{_NUMBER.pattern}\s*(?:-|\u2013|:|\.\.)\s*{_NUMBER.pattern}\s*")


def counting(length: int, first: int = 1) -> tuple[str, ...]:
    """So many consecutive numbers, as text."""
    return _numbers_below(1 << (first + length).bit_length())[first : first + length]


@cache
def _numbers_below(limit: int) -> tuple[str, ...]:
    return tuple(map(str, range(limit)))


def residue_numbers(chain: "Chain") -> Sequence[str]:
    """A word of letters, digits and `-` for each residue; empty for one that has no number."""
    if chain.numbers is None:
        return counting(len(chain))
    numbers = chain.numbers[:]
    # They come from users' files, and go unquoted into tables, pages and terminals.
    if _NOT_IN_A_NUMBER.search("".join(numbers)):
        return [_NOT_IN_A_NUMBER.sub("?", number) for number in numbers]
    return numbers


def ruler_marks(numbers: Sequence[str]) -> list[tuple[int, str]]:
    """The index and the number of each residue whose number is a multiple of ten."""
    return [(index, number) for index, number in enumerate(numbers) if number[-1:] == "0"]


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
