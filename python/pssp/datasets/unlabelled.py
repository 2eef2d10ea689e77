"""Picks the unlabelled sequences that are worth a teacher's time."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from pssp.datasets import mmseqs
from pssp.datasets.tables import breaks_within
from pssp.inference.model import Model
from pssp.inference.windows import equal_pieces
from pssp.parallel import thread_count, thread_map
from pssp.records import Protein

_SHORTEST, _LONGEST = 50, 500
_IDENTITY = 0.5
_SENSITIVITY = 1
# Nine in ten validation chains have less coil, and four in five a lower confidence.
_MOST_COIL = 0.6
_MOST_CONFIDENCE = 7.5


def pick(proteins: Sequence[Protein], *, threads: int | None = None) -> list[Protein]:
    """One piece from each family, unless `fast` calls it mostly coil or is already sure of it."""
    pieces = list(_pieces(proteins))
    sequences = [piece.sequence for piece in pieces]
    numbers = mmseqs.cluster(sequences, _IDENTITY, sensitivity=_SENSITIVITY, threads=threads)
    clusters = defaultdict(list)
    for number, piece in zip(numbers, pieces, strict=True):
        clusters[number].append(piece)
    chosen = {
        min(members, key=lambda piece: zlib.crc32(piece.sequence.encode()))
        for members in clusters.values()
    }
    candidates = [piece for piece in dict.fromkeys(pieces) if piece in chosen]
    return [
        Protein(prediction.id, prediction.sequence, breaks=prediction.breaks)
        for prediction in thread_map(Model("fast").predict, candidates, thread_count(threads))
        if prediction.ss3.count("C") < _MOST_COIL * len(prediction)
        and np.mean(list(map(int, prediction.confidence))) < _MOST_CONFIDENCE
    ]


def _pieces(proteins: Sequence[Protein]) -> Iterator[Protein]:
    for protein in proteins:
        if len(protein.sequence) >= _SHORTEST:
            parts = equal_pieces(len(protein.sequence), _LONGEST)
            for part in parts:
                span = f"/{part.start + 1}-{part.stop}" if len(parts) > 1 else ""
                breaks = breaks_within(protein, part.start, part.stop)
                yield Protein(protein.id + span, protein.sequence[part], breaks=breaks)
