"""Finds the chains of one set that would give away another's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pssp.datasets import mmseqs
from pssp.formats.table import Row

_WORD = 10
_SMALLEST_CLEAN_SHARE = 0.1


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
    ours, theirs = _sequences(train), _sequences(test)
    found = [
        *_hits_from_train(ours, theirs, threads),
        *_hits_from_test(ours, theirs, threads, mmseqs.E_VALUE),
        *contained(ours, theirs),
    ]
    return [leak for _, leak in sorted({(each.train, each.test): each for each in found}.items())]


def without_leaks(
    train: Sequence[Row], test: Sequence[Row], *, threads: int | None = None
) -> list[Row]:
    """What is left of `train` once `find_leaks` finds nothing in it.

    The E-values of the test chains' hits shrink with the set that is searched. That search is
    therefore wider than the audit's, which keeps clean any part with a tenth of its residues.
    """
    theirs = _sequences(test)
    wider = mmseqs.E_VALUE / _SMALLEST_CLEAN_SHARE
    searches: list[Callable[[list[str]], Iterable[Leak]]] = [
        lambda ours: contained(ours, theirs),
        lambda ours: _hits_from_test(ours, theirs, threads, wider),
        lambda ours: _hits_from_train(ours, theirs, threads),  # the slowest, on what is left
    ]
    rows = list(train)
    for search in searches:
        leaking = {leak.train for leak in search(_sequences(rows))}
        rows = [row for index, row in enumerate(rows) if index not in leaking]
    left, given = (sum(map(len, _sequences(each))) for each in (rows, train))
    if 0 < left < given * _SMALLEST_CLEAN_SHARE:
        return without_leaks(rows, test, threads=threads)
    return rows


def _sequences(rows: Sequence[Row]) -> list[str]:
    return [row["sequence"] for row in rows]


def _hits_from_train(ours: list[str], theirs: list[str], threads: int | None) -> list[Leak]:
    hits = mmseqs.search(ours, theirs, threads=threads)
    return [Leak(hit.query, hit.target, "homologue", hit.identity) for hit in hits]


def _hits_from_test(
    ours: list[str], theirs: list[str], threads: int | None, e_value: float
) -> list[Leak]:
    hits = mmseqs.search(theirs, ours, e_value=e_value, threads=threads)
    return [Leak(hit.target, hit.query, "homologue", hit.identity) for hit in hits]


def contained(ours: list[str], theirs: list[str]) -> list[Leak]:
    """Exact matches, which MMseqs2 misses in low-complexity stretches and in short peptides."""
    inside = [*_within(ours, theirs), *((a, b) for b, a in _within(theirs, ours))]
    return [Leak(a, b, "identical" if ours[a] == theirs[b] else "substring", 1) for a, b in inside]


def _within(parts: Sequence[str], wholes: Sequence[str]) -> Iterator[tuple[int, int]]:
    by_start = defaultdict(list)
    for index, part in enumerate(parts):
        by_start[part[:_WORD]].append(index)
    sizes = {len(start) for start in by_start}
    for number, whole in enumerate(wholes):
        words = {whole[i : i + size] for size in sizes for i in range(len(whole) - size + 1)}
        for word in words & by_start.keys():
            yield from ((index, number) for index in by_start[word] if parts[index] in whole)
