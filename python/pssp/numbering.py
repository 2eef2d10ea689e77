"""The residue numbers that outputs show: a protein's own, or else its positions."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pssp.records import Chain

_NOT_IN_A_NUMBER = re.compile("[^0-9A-Za-z-]")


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
