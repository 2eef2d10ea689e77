"""Draws each epoch's batches from a recipe's chains, the same way every time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pssp.inference.windows import equal_pieces
from pssp.records import Chain
from pssp.training.cache import Teacher
from pssp.training.packing import Packing
from pssp.training.recipe import Schedule, Source
from pssp.training.sources import Cluster, unbroken_pieces


@dataclass(frozen=True, slots=True)
class Pool:
    """One source's chains, in clusters.

    Attributes:
        withheld: For a name of labels, the ids that get no such target, from the teacher either.
    """

    source: Source
    clusters: list[Cluster]
    teacher: Teacher | None = None
    withheld: Mapping[str, frozenset[str]] = field(default_factory=dict)
    _pieces: dict[int, list[Chain]] = field(default_factory=dict, init=False)

    @property
    def chains(self) -> list[Chain]:
        return [chain for cluster in self.clusters for chain in cluster]

    @property
    def sequences(self) -> list[str]:
        """What a network is shown: each chain, in pieces if it has breaks."""
        return [piece.sequence for chain in self.chains for piece in self.pieces(chain)]

    def pieces(self, chain: Chain) -> list[Chain]:
        """The same objects in every epoch, so that a packed run keeps their targets only once."""
        if id(chain) not in self._pieces:
            self._pieces[id(chain)] = unbroken_pieces(chain)
        return self._pieces[id(chain)]


@dataclass(frozen=True, slots=True)
class Example:
    """A stretch of a chain that has no breaks."""

    chain: Chain
    part: slice
    pool: Pool

    def __len__(self) -> int:
        return int(self.part.stop - self.part.start)

    @property
    def sequence(self) -> str:
        return self.chain.sequence[self.part]


def padded_length(length: int) -> int:
    """Rounds up by a sixteenth at most: back ends compile their kernels anew for every shape."""
    step = 1 << max(length.bit_length() - 5, 2)
    return -(-length // step) * step


def plan_epoch(
    pools: Sequence[Pool], schedule: Schedule, seed: int, epoch: int, packing: Packing | None = None
) -> list[list[Example]]:
    """Draw one chain from each cluster, and deal them into batches: packed, or of similar length."""
    random = np.random.default_rng([seed, epoch])
    examples = []
    for index, pool in enumerate(pools):
        if epoch < pool.source.until * schedule.epochs:
            order = np.random.default_rng([seed, index, 1]).permutation(len(pool.clusters))
            for chain in _draw(pool, order, epoch, random):
                parts = _cut(len(chain), schedule, epoch, random)
                examples += [Example(chain, part, pool) for part in parts]
    if packing:
        return _pack(examples, packing, random)
    batches = _deal(examples, schedule, random)
    if schedule.crops and epoch < schedule.crops.epochs:
        batches.sort(key=lambda batch: padded_length(len(batch[-1])))
    return batches


def _draw(pool: Pool, order: np.ndarray, epoch: int, random: np.random.Generator) -> list[Chain]:
    # A share takes its turn through the clusters, so that all are seen before any is repeated.
    count = max(1, round(pool.source.share * len(order)))
    taken = order.take(range(epoch * count, (epoch + 1) * count), mode="wrap").tolist()
    chains = []
    for cluster, draw in zip(taken, random.random(count).tolist(), strict=True):
        members = pool.clusters[cluster]
        chains += pool.pieces(members[int(draw * len(members))])
    return chains


def _cut(length: int, schedule: Schedule, epoch: int, random: np.random.Generator) -> list[slice]:
    if schedule.crops is None:
        return equal_pieces(length, schedule.max_length)
    crop = min(schedule.crops.length_after(epoch + random.random()), length)
    # The cuts fall elsewhere in every epoch. A crop that overhangs an end is moved inside.
    first = -int(random.integers(crop))
    starts = {min(max(start, 0), length - crop) for start in range(first, length, crop)}
    return [slice(start, start + crop) for start in sorted(starts)]


def _pack(
    examples: Sequence[Example], packing: Packing, random: np.random.Generator
) -> list[list[Example]]:
    shuffled = [examples[index] for index in random.permutation(len(examples)).tolist()]
    rows, height = packing.fill_rows(list(map(len, shuffled))), packing.shape[0]
    order = random.permutation(len(rows))
    # In equal batches, since a last one of a few rows would count as much as any other.
    return [
        [shuffled[index] for row in batch.tolist() for index in rows[row]]
        for batch in np.array_split(order, -(-len(rows) // height))
    ]


def _deal(
    examples: Sequence[Example], schedule: Schedule, random: np.random.Generator
) -> list[list[Example]]:
    lengths = np.array([padded_length(len(example)) for example in examples])
    batches: list[list[Example]] = [[]]
    for index in np.argsort(lengths + random.random(len(lengths))).tolist():
        room = schedule.batch_proteins or round((schedule.batch_residues or 0) / lengths[index])
        if len(batches[-1]) >= max(room, 1):
            batches.append([])
        batches[-1].append(examples[index])
    return [batches[index] for index in random.permutation(len(batches))]
