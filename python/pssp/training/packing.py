"""Puts several chains in each row, so that every batch has one shape and little padding."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pssp.training.recipe import Recipe

GAP = 5
"""The least padding after a chain: as far as any convolution reaches."""


@dataclass(frozen=True, slots=True)
class Packing:
    """Attributes:
    batch_residues: The size of a batch, padding included.
    longest: The longest chain, which fills a row.
    stride: Chains start at multiples of this, as a network that pools residues needs.
    """

    batch_residues: int
    longest: int
    stride: int = 1

    @classmethod
    def of(cls, recipe: Recipe) -> "Packing | None":
        schedule = recipe.schedule
        if not (schedule.pack and schedule.batch_residues):
            return None
        stride = getattr(recipe.network, "stride", 1)
        return cls(schedule.batch_residues, schedule.max_length, stride)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows of a batch, and their length."""
        length = self.room_for(self.longest)
        return max(1, round(self.batch_residues / length)), length

    def room_for(self, length: int) -> int:
        """A chain and its gap, in whole strides, of which at least one is all padding."""
        return length + -length % self.stride + GAP + -GAP % self.stride

    def fill_rows(self, lengths: Sequence[int]) -> list[list[int]]:
        """Each row's chains, as indices. A row keeps taking the longest chain that still fits."""
        waiting = defaultdict(list)
        for index, length in enumerate(lengths):
            waiting[self.room_for(length)].append(index)
        sizes, rows, row_length = sorted(waiting), [], self.shape[1]
        while sizes:
            row, room = [], row_length
            while fitting := bisect_right(sizes, room):
                size = sizes[fitting - 1]
                row.append(waiting[size].pop())
                room -= size
                if not waiting[size]:
                    sizes.remove(size)
            rows.append(row)
        return rows

    def places(self, lengths: Sequence[int]) -> list[tuple[int, int]]:
        """The row and the first column of each chain, when they are laid down in this order."""
        places, row, column, row_length = [], 0, 0, self.shape[1]
        for room in map(self.room_for, lengths):
            if column + room > row_length:
                row, column = row + 1, 0
            places.append((row, column))
            column += room
        return places
