"""Reads a recipe's files of chains."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from pssp.alphabets import UNLABELLED, spell
from pssp.errors import InputError
from pssp.files import open_text
from pssp.formats.proteins import read_proteins
from pssp.formats.readers import read_labels
from pssp.records import Chain
from pssp.training.recipe import Source, UsersSource

Cluster = list[Chain]

_HELD_OUT_SHARE = 0.1
_COIL_WINDOW = 25
_DISORDERED_FROM, _ORDERED_UP_TO = 0.8, 0.45


def read_labelled(path: Path, states: int) -> list[Chain]:
    chains = read_labels(path)
    for chain in chains:
        if not chain.sequence:
            raise InputError.at(path, "training needs each chain's sequence", id=chain.id)
        if states == 8 and chain.ss3 and not chain.ss8:
            problem = "there are no 8-state labels; add them, or train a network with states = 3"
            raise InputError.at(path, problem, id=chain.id)
    values = (value for chain in chains for value in chain.tracks.values())
    if all(isinstance(value, str) and not value.strip(UNLABELLED) for value in values):
        raise InputError.at(path, "no residue has a label")
    return chains


def read_clusters(
    source: Source, folder: Path, states: int, tracks: Collection[str] = ()
) -> list[Cluster]:
    """The chains that `source` may ever show a network that learns the labels named in `tracks`."""
    path = folder / source.file
    if source.teacher and source.teacher_share == 1:
        chains = _read_unlabelled(path)
    else:
        chains = read_labelled(path, states)
    if source.tracks_file:
        chains = _with_tracks_from(folder / source.tracks_file, chains)
    if source.disorder_from_coil:
        chains = list(map(_with_disorder_from_coil, chains))
    clusters = _group(chains, source, path)
    if not source.resample:
        clusters = [[_best_labelled(cluster, tracks)] for cluster in clusters]
    if source.max_residues:
        # In an order that looks random, so that a higher limit only adds to what is cached.
        clusters.sort(key=_checksum)
        totals = accumulate(len(cluster[0]) for cluster in clusters)
        clusters = clusters[: max(1, sum(total <= source.max_residues for total in totals))]
    return clusters


def read_ids(path: Path) -> frozenset[str]:
    with open_text(path) as file:
        return frozenset(file.read().split())


def hold_out(clusters: Sequence[Cluster], path: Path) -> tuple[list[Cluster], list[Chain]]:
    """Split off a tenth of the clusters to validate on. Equal sequences stay on one side."""
    checksums = sorted(set(map(_checksum, clusters)))
    chosen = set(checksums[: max(1, round(_HELD_OUT_SHARE * len(checksums)))])
    held_out = [chain for cluster in clusters if _checksum(cluster) in chosen for chain in cluster]
    sequences = {chain.sequence for chain in held_out}
    rest = [[chain for chain in cluster if chain.sequence not in sequences] for cluster in clusters]
    if not any(rest):
        raise InputError.at(path, "too few chains to hold some out; give a file with --validation")
    return list(filter(None, rest)), held_out


def unbroken_pieces(chain: Chain) -> list[Chain]:
    """The stretches between a chain's breaks, which a network must not see joined."""
    if not chain.breaks:
        return [chain]
    return [
        Chain(
            id=chain.id,
            sequence=chain.sequence[start:stop],
            tracks={name: values[start:stop] for name, values in chain.tracks.items()},
        )
        for start, stop in pairwise([0, *chain.breaks, len(chain)])
    ]


def _read_unlabelled(path: Path) -> list[Chain]:
    return [
        Chain(
            id=protein.id,
            sequence=protein.sequence,
            breaks=protein.breaks,
            columns=protein.columns,
            ss8=UNLABELLED * len(protein.sequence),
        )
        for protein in read_proteins(path, allow_dna=True, quiet=True)
    ]


def _with_tracks_from(path: Path, chains: list[Chain]) -> list[Chain]:
    """Each chain, with the further tracks that the file has for its id and sequence."""
    further = {(chain.id, chain.sequence): chain.tracks for chain in read_labels(path)}
    if not any((chain.id, chain.sequence) in further for chain in chains):
        raise InputError.at(path, "no chain here has the id and sequence of a training chain")
    return [
        replace(chain, tracks={**further.get((chain.id, chain.sequence), {}), **chain.tracks})
        for chain in chains
    ]


def _with_disorder_from_coil(chain: Chain) -> Chain:
    """AlphaFold models a disordered region as a long loop, without even turns or bends."""
    is_loop = np.array(list(chain.ss8 or UNLABELLED * len(chain))) == "C"
    padded = np.pad(is_loop, _COIL_WINDOW // 2, "reflect")
    share = np.convolve(padded, np.ones(_COIL_WINDOW), "valid") / _COIL_WINDOW
    codes = np.select([share >= _DISORDERED_FROM, share <= _ORDERED_UP_TO], [0, 1], 2)
    return replace(chain, tracks={"disorder": spell(codes, "DO" + UNLABELLED), **chain.tracks})


def _group(chains: list[Chain], source: Source, path: Path) -> list[Cluster]:
    column = (source.cluster or "").lower()
    names = [(chain.columns or {}).get(column) for chain in chains]
    if not column or (isinstance(source, UsersSource) and not any(names)):
        return [[chain] for chain in chains]
    clusters = defaultdict(list)
    for name, chain in zip(names, chains, strict=True):
        if not name:
            problem = f"the recipe samples by {source.cluster}, which is missing"
            raise InputError.at(path, problem, id=chain.id)
        clusters[name].append(chain)
    return list(clusters.values())


def _best_labelled(cluster: Cluster, tracks: Collection[str]) -> Chain:
    """The chain with the most of `tracks`, and then with the least share of unlabelled states."""

    def lacks(chain: Chain) -> tuple[int, float]:
        states = chain.ss8 or chain.ss3 or UNLABELLED
        return len(set(tracks) - set(chain.tracks)), states.count(UNLABELLED) / len(states)

    return min(cluster, key=lacks)


def _checksum(cluster: Cluster) -> int:
    return zlib.crc32(cluster[0].sequence.encode())
