"""Finds the chains of one set that would give away another's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pssp.datasets import mmseqs
from pssp.formats.table import Row

_WORD = 10


@dataclass(frozen=True, slots=True)
class Leak:
    """Indices into the training set and the test set."""

    train: int
    test: int
    kind: Literal["identical", "substring", "homologue"]
    identity: float


def find_leaks(
    train: Sequence[Row], test: Sequence[Row], *, threads: int | None = None
) -> list[Leak]:
    """Every pair that is identical, of which one lies within the other, or that MMseqs2 aligns.

    The search runs both ways, since its prefilter and its E-values depend on which is the query.
    """
    ours, theirs = ([row["sequence"] for row in rows] for rows in (train, test))
    found = [
        Leak(a.query, a.target, "homologue", a.identity)
        for a in mmseqs.search(ours, theirs, threads=threads)
    ]
    found += [
        Leak(a.target, a.query, "homologue", a.identity)
        for a in mmseqs.search(theirs, ours, threads=threads)
    ]
    # MMseqs2 masks low-complexity stretches, and cannot seed on a short peptide.
    inside = [*_within(ours, theirs), *((a, b) for b, a in _within(theirs, ours))]
    found += [
        Leak(a, b, "identical" if ours[a] == theirs[b] else "substring", 1) for a, b in inside
    ]
    return [leak for _, leak in sorted({(each.train, each.test): each for each in found}.items())]


def _within(parts: Sequence[str], wholes: Sequence[str]) -> Iterator[tuple[int, int]]:
    by_start = defaultdict(list)
    for index, part in enumerate(parts):
        by_start[part[:_WORD]].append(index)
    sizes = {len(start) for start in by_start}
    for number, whole in enumerate(wholes):
        words = {whole[i : i + size] for size in sizes for i in range(len(whole) - size + 1)}
        for word in words & by_start.keys():
            yield from ((index, number) for index in by_start[word] if parts[index] in whole)


def without_leaks(
    train: Sequence[Row], test: Sequence[Row], *, threads: int | None = None
) -> list[Row]:
    """What is left of `train` once `find_leaks` finds nothing in it.

    A smaller set makes E-values smaller, which can bring out new hits, so this repeats.
    """
    rows = list(train)
    while rows and (leaking := {leak.train for leak in find_leaks(rows, test, threads=threads)}):
        rows = [row for index, row in enumerate(rows) if index not in leaking]
    return rows
