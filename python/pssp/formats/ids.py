"""Ids in headers: where one ends, how one is written, and the residue numbers that one implies."""

import re
from collections.abc import Sequence
from typing import Any

from pssp.errors import InputError, printable

_RANGE = re.compile(r"/([0-9]{1,9})-([0-9]{1,9})$")


def split_header(header: str) -> tuple[str, str]:
    """The id, which is the first word, and the description."""
    words = header.split(None, 1)
    return (words[0], words[1].rstrip()) if len(words) > 1 else (header.strip(), "")


def one_word(id: str) -> str:
    """An id for a header, which is read only up to its first blank.

    >>> one_word("heavy chain 2")
    'heavy_chain_2'
    """
    return printable("_".join(id.split()))


def check_encoding(id: str) -> None:
    if "\ufffd" in id:
        raise InputError("the id is not UTF-8 text; save the file as UTF-8")


class CountedNumbers(Sequence[str]):
    """Consecutive residue numbers, which become text only when they are asked for."""

    def __init__(self, numbers: range) -> None:
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return tuple(map(str, self.numbers[index]))
        return str(self.numbers[index])


def numbers_in_id(id: str, length: int) -> CountedNumbers | None:
    """The residue numbers of a part of a protein, if its id ends in a range of that length.

    >>> list(numbers_in_id("P53_HUMAN/94-96", 3))
    ['94', '95', '96']
    """
    if "/" not in id or not (found := _RANGE.search(id)):
        return None
    numbers = range(int(found[1]), int(found[2]) + 1)
    return CountedNumbers(numbers) if len(numbers) == length else None
