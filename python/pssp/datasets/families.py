"""Clusters, splits that keep a family on one side, and labels copied within a family."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pssp.datasets import mmseqs
from pssp.datasets.copying import copied_tracks
from pssp.datasets.leaks import without_leaks
from pssp.datasets.tables import Record, breaks_within, cell, with_cell
from pssp.errors import InputError, shorten
from pssp.formats.rcsb import EXACT_MASK
from pssp.records import Chain, Protein

_SMALL_FAMILY = 3
_IDENTITIES = 0.28, 0.9
_HOMOLOGUES_PER_CHAIN = 12
_SHORTEST_STRETCH = 30
_HOMOLOGUE_SENSITIVITY = 5.7


def with_clusters(
    proteins: Sequence[Record], percents: Sequence[int], *, threads: int | None = None
) -> list[Record]:
    """Add a column such as `cluster30` for each percent identity."""
    sequences = [protein.sequence for protein in proteins]
    for percent in percents:
        numbers = mmseqs.cluster(sequences, percent / 100, threads=threads)
        proteins = [
            with_cell(protein, f"cluster{percent}", str(number))
            for protein, number in zip(proteins, numbers, strict=True)
        ]
    return list(proteins)


def split(
    proteins: Sequence[Record],
    chains: int,
    *,
    by: str = "cluster30",
    seed: int = 0,
    threads: int | None = None,
) -> tuple[list[Record], list[Record]]:
    """Hold out a chain from each of `chains` small clusters, and drop its relatives from the rest."""
    if not all(cell(protein, by) for protein in proteins):
        raise InputError(f"every chain needs a {by}; run pssp data cluster first")
    clusters = defaultdict(list)
    for protein in proteins:
        clusters[cell(protein, by)].append(protein)
    if chains >= len(clusters):
        raise InputError(f"{len(clusters):,} clusters are too few to hold out {chains:,}")
    names = random.Random(seed).sample(list(clusters), len(clusters))
    # Small families cost the training set least, and exact masks make the scores exact.
    names.sort(
        key=lambda name: (len(clusters[name]) > _SMALL_FAMILY, not any(map(_exact, clusters[name])))
    )
    held_out = [max(clusters[name], key=_exact) for name in names[:chains]]
    taken = set(names[:chains])
    rest = [protein for protein in proteins if cell(protein, by) not in taken]
    return without_leaks(rest, held_out, threads=threads), held_out


def _exact(protein: Protein) -> bool:
    return cell(protein, EXACT_MASK) == "1"


def homologues(
    labelled: Sequence[Protein], others: Sequence[Protein], *, threads: int | None = None
) -> Iterator[Chain]:
    """Stretches of `others` that are 28 to 90% identical to a labelled chain, with its labels.

    Each sequence is used once, for its closest chain, and each chain for at most twelve.
    """
    sources = list(map(_with_states, labelled))
    queries = [protein.sequence for protein in labelled]
    targets = [protein.sequence for protein in others]
    hits = mmseqs.search(queries, targets, sensitivity=_HOMOLOGUE_SENSITIVITY, threads=threads)
    used, counts = set[int](), Counter[int]()
    for hit in sorted(hits, key=lambda hit: (-hit.identity, hit.query, hit.target)):
        stretch = hit.target_aligned.replace("-", "")
        if (
            hit.target in used
            or counts[hit.query] == _HOMOLOGUES_PER_CHAIN
            or len(stretch) < _SHORTEST_STRETCH
        ):
            continue
        used.add(hit.target)
        if _IDENTITIES[0] <= hit.identity <= _IDENTITIES[1]:
            counts[hit.query] += 1
            source, target = sources[hit.query], others[hit.target]
            columns = source.columns or {}
            yield Chain(
                id=f"{target.id}/{hit.target_start + 1}@{source.id}",
                sequence=stretch,
                tracks=copied_tracks(source, hit),
                breaks=breaks_within(target, hit.target_start, hit.target_start + len(stretch)),
                columns={name: columns[name] for name in columns if name.startswith("cluster")},
            )


def _with_states(protein: Protein) -> Chain:
    if not isinstance(protein, Chain) or not protein.ss8:
        raise InputError(f"every labelled chain needs its ss8, and {shorten(protein.id)} has none")
    return protein
