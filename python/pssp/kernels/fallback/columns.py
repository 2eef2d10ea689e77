"""Reads the right-aligned numbers of all the rows of a fixed-width table at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Field(NamedTuple):
    """The zero-based columns `start:end` of a number, and its decimal places."""

    start: int
    end: int
    places: int = 0


class NumberColumns:
    """A number is blanks, perhaps a minus, and at least one digit before its point.

    >>> table = np.frombuffer(b" -7 1.5" b"1 2 1.5", np.uint8).reshape(2, 7)
    >>> numbers, valid = NumberColumns([Field(0, 3), Field(3, 7, 1)]).read(table)
    >>> numbers[0].tolist(), valid.tolist()
    ([-7.0, 1.5], [True, False])
    """

    def __init__(self, fields: Sequence[Field]) -> None:
        self._points = [field.end - 1 - field.places for field in fields if field.places]
        self._scales = np.array([10.0**field.places for field in fields])
        # Every other column of a field: where it is, whose it is, and its power of ten.
        columns, owners, powers = list[int](), list[int](), list[int]()
        for owner, field in enumerate(fields):
            span = [
                column for column in range(field.start, field.end) if column not in self._points
            ]
            columns += span
            owners += [owner] * len(span)
            powers += reversed(range(len(span)))
        self._columns = np.array(columns)
        self._must_be_digit = np.array(powers) <= [fields[owner].places for owner in owners]
        self._continues_field = np.diff(owners) == 0
        # Shape (fields, columns): a product with one of these sums over each field's columns.
        self._members = (np.arange(len(fields))[:, None] == owners).astype(np.float32)
        self._place_values = self._members * 10.0 ** np.array(powers)

    def read(self, table: NDArray[np.uint8]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """The numbers, shape (rows, fields), and for each row whether all are well formed."""
        letters = table.T[self._columns]
        values = letters - np.uint8(ord("0"))
        digit, minus, blank = values < 10, letters == ord("-"), letters == ord(" ")

        well_formed = digit | ((minus | blank) & ~self._must_be_digit[:, None])
        number_has_begun = ~blank[:-1] & self._continues_field[:, None]
        well_formed[1:] &= digit[1:] | ~number_has_begun
        has_points = (table.T[self._points] == ord(".")).all(0)

        sizes = self._place_values @ (values * digit).astype(np.float64)
        negative = self._members @ minus.astype(np.float32) > 0
        signed = np.where(negative, 0 - sizes, sizes)  # unlike -sizes, this leaves no -0.0
        return signed.T / self._scales, well_formed.all(0) & has_points
