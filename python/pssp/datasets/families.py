"""Clusters, splits that keep a family on one side, and labels copied within a family."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pssp.alphabets import UNLABELLED
from pssp.datasets import mmseqs
from pssp.datasets.leaks import without_leaks
from pssp.errors import InputError
from pssp.formats.table import Row

_SMALL_FAMILY = 3
_IDENTITIES = 0.28, 0.9
_HOMOLOGUES_PER_CHAIN = 12
_SHORTEST_STRETCH = 30
_DISTRUSTED_NEXT_TO_GAP = 2
_HOMOLOGUE_SENSITIVITY = 5.7


def with_clusters(
    rows: Sequence[Row], percents: Sequence[int], *, threads: int | None = None
) -> list[Row]:
    """Add a column such as `cluster30` for each percent identity."""
    sequences, rows = [row["sequence"] for row in rows], [dict(row) for row in rows]
    for percent in percents:
        for row, number in zip(
            rows, mmseqs.cluster(sequences, percent / 100, threads=threads), strict=True
        ):
            row[f"cluster{percent}"] = str(number)
    return rows


def split(
    rows: Sequence[Row],
    chains: int,
    *,
    by: str = "cluster30",
    seed: int = 0,
    threads: int | None = None,
) -> tuple[list[Row], list[Row]]:
    """Hold out a chain from each of `chains` small clusters, and drop its relatives from the rest."""
    if not all(row.get(by) for row in rows):
        raise InputError(f"every chain needs a {by}; run pssp data cluster first")
    clusters = defaultdict(list)
    for row in rows:
        clusters[row[by]].append(row)
    if chains >= len(clusters):
        raise InputError(f"{len(clusters):,} clusters are too few to hold out {chains:,}")
    names = random.Random(seed).sample(list(clusters), len(clusters))
    # Small families cost the training set least, and exact masks make the scores exact.
    names.sort(
        key=lambda name: (len(clusters[name]) > _SMALL_FAMILY, not any(map(_exact, clusters[name])))
    )
    held_out = [max(clusters[name], key=_exact) for name in names[:chains]]
    taken = set(names[:chains])
    return without_leaks(
        [row for row in rows if row[by] not in taken], held_out, threads=threads
    ), held_out


def _exact(row: Row) -> bool:
    return row.get("exact_mask") == "1"


def homologues(
    labelled: Sequence[Row], others: Sequence[Row], *, threads: int | None = None
) -> Iterator[Row]:
    """Stretches of `others` that are 28 to 90% identical to a labelled chain, with its labels.

    Each sequence is used once, for its closest chain, and each chain for at most twelve.
    """
    if not all(row.get("ss8") for row in labelled):
        raise InputError("every labelled chain needs its ss8")
    queries, targets = ([row["sequence"] for row in rows] for rows in (labelled, others))
    hits = mmseqs.search(queries, targets, sensitivity=_HOMOLOGUE_SENSITIVITY, threads=threads)
    used, counts = set[int](), Counter[int]()
    for hit in sorted(hits, key=lambda hit: (-hit.identity, hit.query, hit.target)):
        stretch, source = hit.target_aligned.replace("-", ""), labelled[hit.query]
        if (
            hit.target in used
            or counts[hit.query] == _HOMOLOGUES_PER_CHAIN
            or len(stretch) < _SHORTEST_STRETCH
        ):
            continue
        used.add(hit.target)
        if _IDENTITIES[0] <= hit.identity <= _IDENTITIES[1]:
            counts[hit.query] += 1
            ss8 = copy_labels(
                source["ss8"][hit.query_start :], hit.query_aligned, hit.target_aligned
            )
            id = f"{others[hit.target]['id']}/{hit.target_start + 1}@{source['id']}"
            clusters = {name: value for name, value in source.items() if name.startswith("cluster")}
            yield {"id": id, "sequence": stretch, "ss8": ss8, **clusters}


def copy_labels(labels: str, source: str, target: str) -> str:
    """Carry the labels of one aligned sequence over to the other, except near gaps.

    >>> copy_labels("HHHHEEEE", "AAAA-CCCC", "AAAAGCCCC")
    'HH?????EE'
    """
    remaining, reach = iter(labels), _DISTRUSTED_NEXT_TO_GAP
    columns = [UNLABELLED if letter == "-" else next(remaining) for letter in source]
    gaps = [i for i, pair in enumerate(zip(source, target, strict=True)) if "-" in pair]
    near = {i + step for i in gaps for step in range(-reach, reach + 1)}
    return "".join(
        UNLABELLED if i in near else a for i, a in enumerate(columns) if target[i] != "-"
    )
