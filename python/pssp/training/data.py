"""Reads a recipe's files and draws each epoch's batches from them, the same way every time."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from pssp.alphabets import UNLABELLED
from pssp.errors import InputError
from pssp.formats.proteins import read_proteins
from pssp.formats.readers import read_labels
from pssp.formats.table import read_rows
from pssp.inference.windows import equal_pieces
from pssp.records import Chain
from pssp.training.cache import ResidueCache
from pssp.training.recipe import Schedule, Source


@dataclass(frozen=True, slots=True)
class Pool:
    """One source's chains, in clusters."""

    source: Source
    clusters: list[list[Chain]]
    soft_labels: ResidueCache | None = None

    @property
    def sequences(self) -> list[str]:
        return [chain.sequence for cluster in self.clusters for chain in cluster]


@dataclass(frozen=True, slots=True)
class Example:
    """A stretch of a chain."""

    chain: Chain
    part: slice
    pool: Pool

    def __len__(self) -> int:
        return int(self.part.stop - self.part.start)


def read_labelled(path: Path, states: int) -> list[Chain]:
    chains = read_labels(path)
    for chain in chains:
        if not chain.sequence:
            raise InputError.at(path, "training needs each chain's sequence", id=chain.id)
        if states == 8 and chain.ss8 is None:
            problem = "there are no 8-state labels; add them, or train a network with states = 3"
            raise InputError.at(path, problem, id=chain.id)
    if not any(labels_of(chain).strip(UNLABELLED) for chain in chains):
        raise InputError.at(path, "no residue has a label")
    return chains


def labels_of(chain: Chain) -> str:
    return chain.ss8 or chain.ss3 or ""


def read_clusters(source: Source, path: Path, states: int) -> list[list[Chain]]:
    """The chains that `source` may ever show the network."""
    if source.teacher and source.teacher_share == 1:
        chains = [
            Chain(id=each.id, sequence=each.sequence, ss8=UNLABELLED * len(each.sequence))
            for each in read_proteins(path, allow_dna=True, quiet=True)
        ]
    else:
        chains = read_labelled(path, states)
    names = _column(path, source.cluster) if source.cluster else range(len(chains))
    groups = defaultdict(list)
    for name, chain in zip(names, chains, strict=True):
        groups[name].append(chain)
    clusters = list(groups.values())
    if not source.resample:
        clusters = [[min(cluster, key=_unlabelled_share)] for cluster in clusters]
    if source.max_residues:
        # In an order that looks random, so that a higher limit only adds to what is cached.
        clusters.sort(key=lambda cluster: zlib.crc32(cluster[0].sequence.encode()))
        totals = accumulate(len(cluster[0]) for cluster in clusters)
        clusters = clusters[: max(1, sum(total <= source.max_residues for total in totals))]
    return clusters


def _column(path: Path, name: str) -> list[str]:
    values = []
    for line, row in read_rows(path):
        if not (value := row.get(name.lower())):
            raise InputError.at(path, f"the recipe samples by {name}, which is missing", line=line)
        values.append(value)
    return values


def _unlabelled_share(chain: Chain) -> float:
    return labels_of(chain).count(UNLABELLED) / len(chain)


def padded_length(length: int) -> int:
    """Rounds up by a sixteenth at most: back ends compile their kernels anew for every shape."""
    step = 1 << max(length.bit_length() - 5, 2)
    return -(-length // step) * step


def plan_epoch(
    pools: Sequence[Pool], schedule: Schedule, seed: int, epoch: int
) -> list[list[Example]]:
    """Draw one chain from each cluster, and deal them into shuffled batches of similar length."""
    random = np.random.default_rng([seed, epoch])
    examples = []
    for index, pool in enumerate(pools):
        if epoch >= pool.source.until * schedule.epochs:
            continue
        # A share takes its turn through the clusters, so that all are seen before any is repeated.
        order = np.random.default_rng([seed, index, 1]).permutation(len(pool.clusters))
        count = max(1, round(pool.source.share * len(order)))
        taken = order.take(range(epoch * count, (epoch + 1) * count), mode="wrap").tolist()
        for cluster, draw in zip(taken, random.random(count).tolist(), strict=True):
            members = pool.clusters[cluster]
            chain = members[int(draw * len(members))]
            parts = equal_pieces(len(chain), schedule.max_length)
            examples += [Example(chain, part, pool) for part in parts]
    lengths = np.array([padded_length(len(example)) for example in examples])
    batches: list[list[Example]] = [[]]
    for index in np.argsort(lengths + random.random(len(lengths))).tolist():
        example = examples[index]
        room = schedule.batch_proteins or round((schedule.batch_residues or 0) / lengths[index])
        if len(batches[-1]) >= max(room, 1):
            batches.append([])
        batches[-1].append(example)
    return [batches[index] for index in random.permutation(len(batches))]
