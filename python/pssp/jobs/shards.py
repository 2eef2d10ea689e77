"""Cuts a run into consecutive parts for a job array."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self, TypeVar

from pssp.errors import InputError


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


Input = TypeVar("Input", bound=_Sized)


class Share(NamedTuple):
    """The stretch of one input from `start / whole` of its length up to `stop / whole`."""

    start: int
    stop: int
    whole: int

    def of(self, length: int) -> range:
        """The same stretch of `length` bytes or residues. Shares that meet give ranges that meet."""
        return range(length * self.start // self.whole, length * self.stop // self.whole)


WHOLE = Share(0, 1, 1)


@dataclass(frozen=True, slots=True)
class Shard:
    """Part `index`, counted from 1, of `count` consecutive parts of about the same size."""

    index: int
    count: int

    def __post_init__(self) -> None:
        if not 1 <= self.index <= self.count:
            raise InputError(f"shards count from 1 to N; there is no {self.index}/{self.count}")

    @classmethod
    def parse(cls, text: str) -> Self:
        index, _, count = text.partition("/")
        if not (index.isdecimal() and count.isdecimal()):
            raise InputError(f"write a shard as I/N, such as 2/8, not {text!r}")
        return cls(int(index), int(count))

    def shares(self, inputs: Sequence[Input]) -> list[tuple[Input, Share]]:
        """The inputs that this shard reaches into, and its share of each."""
        return self._shares_between(self.index - 1, self.index, inputs)

    def earlier_shares(self, inputs: Sequence[Input]) -> list[tuple[Input, Share]]:
        """The same for all the shards before this one together."""
        return self._shares_between(0, self.index - 1, inputs)

    def _shares_between(
        self, first_cut: int, last_cut: int, inputs: Sequence[Input]
    ) -> list[tuple[Input, Share]]:
        # With every size multiplied by the count, the cuts fall on multiples of the total.
        total = sum(source.size for source in inputs)
        shares, offset = [], 0
        for source in inputs:
            whole = source.size * self.count
            start, stop = max(first_cut * total - offset, 0), min(last_cut * total - offset, whole)
            if start < stop:
                share = WHOLE if stop - start == whole else Share(start, stop, whole)
                shares.append((source, share))
            offset += whole
        return shares
