"""Finds the chains of one set that would give away another's."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pssp.datasets import mmseqs
from pssp.datasets.tables import Record
from pssp.files import PathLike
from pssp.formats.table import csv_text, tsv_row
from pssp.outputs import content_suffix, write_text
from pssp.records import Protein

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
    train: Sequence[Protein], test: Sequence[Protein], *, threads: int | None = None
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
    by_pair = {(leak.train, leak.test): leak for leak in found}  # an exact match has the last word
    return [by_pair[pair] for pair in sorted(by_pair)]


def write_leaks(
    path: PathLike, leaks: Iterable[Leak], train: Sequence[Protein], test: Sequence[Protein]
) -> None:
    """A row a pair: as CSV if the name says so, and otherwise with tabs."""
    rows = [["id", "test_id", "kind", "identity"]]
    rows += [
        [train[leak.train].id, test[leak.test].id, leak.kind, f"{leak.identity:.3f}"]
        for leak in leaks
    ]
    if content_suffix(path) == ".csv":
        write_text(path, (",".join(map(csv_text, row)) + "\n" for row in rows))
    else:
        write_text(path, map(tsv_row, rows))


def without_leaks(
    train: Sequence[Record], test: Sequence[Protein], *, threads: int | None = None
) -> list[Record]:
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
    kept = list(train)
    for search in searches:
        leaking = {leak.train for leak in search(_sequences(kept))}
        kept = [protein for index, protein in enumerate(kept) if index not in leaking]
    left, given = sum(map(len, _sequences(kept))), sum(map(len, _sequences(train)))
    if 0 < left < given * _SMALLEST_CLEAN_SHARE:
        return without_leaks(kept, test, threads=threads)
    return kept


def _sequences(proteins: Sequence[Protein]) -> list[str]:
    return [protein.sequence for protein in proteins]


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
    pairs = [*_within(ours, theirs), *((train, test) for test, train in _within(theirs, ours))]
    return [
        Leak(train, test, "identical" if ours[train] == theirs[test] else "substring", 1)
        for train, test in pairs
    ]


def _within(parts: Sequence[str], wholes: Sequence[str]) -> Iterator[tuple[int, int]]:
    by_start = defaultdict(list)
    for index, part in enumerate(parts):
        by_start[part[:_WORD]].append(index)
    sizes = {len(start) for start in by_start}
    for number, whole in enumerate(wholes):
        words = {whole[i : i + size] for size in sizes for i in range(len(whole) - size + 1)}
        for word in words & by_start.keys():
            yield from ((index, number) for index in by_start[word] if parts[index] in whole)
