"""Dice distances between molecular fingerprints."""

import operator
from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError
from pssp.kernels import engine
from pssp.kernels.fallback.dice import Packed, Sparse
from pssp.parallel import thread_count

Fingerprints = NDArray[Any] | Iterable[Any]

_WORD_BITS = 64


def dice_distances(
    fingerprints: Fingerprints, others: Fingerprints | None = None, *, threads: int | None = None
) -> NDArray[np.float64]:
    """Return 1 - 2|A & B| / (|A| + |B|) for each pair, shape (fingerprints, others).

    Fingerprints are a matrix with a row each (booleans, zeros and ones, or bits packed into
    unsigned integers), or a list of sparse ones: collections of set bits, or RDKit fingerprints,
    whose counts are ignored. `others` defaults to `fingerprints`. Two empty ones are 0 apart.

    >>> dice_distances([{1, 2, 3}], [{2, 3, 8_000_000}, {1, 2, 3}]).round(3).tolist()
    [[0.333, 0.0]]
    """
    groups = [fingerprints] if others is None else [fingerprints, others]
    prints, counts = prepare(groups)
    out = np.empty((counts[0], counts[-1]))
    if out.size:
        engine.kernels.dice_distances(prints, sum(counts[:-1]), out, thread_count(threads))
    return out


def prepare(groups: list[Fingerprints]) -> tuple[Packed | Sparse, list[int]]:
    """Join groups of fingerprints in the form that the kernels take, and count each group."""
    matrices = [group for group in groups if isinstance(group, np.ndarray)]
    if not matrices:
        lists = [list(map(_set_bits, group)) for group in groups]
        return _compact(list(chain.from_iterable(lists))), list(map(len, lists))
    if len(matrices) < len(groups) or len({(m.shape[1:], m.dtype) for m in matrices}) > 1:
        raise InputError("both groups of fingerprints must have the same form, width and dtype")
    return _pack(np.concatenate(matrices)), list(map(len, matrices))


def _pack(matrix: NDArray[Any]) -> Packed:
    if matrix.ndim != 2:
        raise InputError(f"a fingerprint matrix has a row each, not shape {matrix.shape}")
    if matrix.dtype.kind != "u" or matrix.max(initial=0) <= 1:
        if not ((matrix == 0) | (matrix == 1)).all():
            raise InputError(
                "a fingerprint matrix holds zeros and ones, or packed unsigned integers"
            )
        matrix = np.packbits(matrix.astype(bool), axis=1)
    octets = np.ascontiguousarray(matrix).view(np.uint8)
    return np.pad(octets, ((0, 0), (0, -octets.shape[1] % 8))).view(np.uint64)


def _set_bits(fingerprint: Any) -> Collection[int]:
    if hasattr(fingerprint, "GetOnBits"):
        return tuple(fingerprint.GetOnBits())
    if hasattr(fingerprint, "GetNonzeroElements"):
        return tuple(fingerprint.GetNonzeroElements())
    if not isinstance(fingerprint, Collection) or len(set(fingerprint)) < len(fingerprint):
        raise InputError(
            "a sparse fingerprint lists each set bit once; pass rows of zeros and ones as one "
            "NumPy matrix"
        )
    return fingerprint


def _compact(prints: list[Collection[int]]) -> Packed | Sparse:
    """Renumber the bits in use, and pack them where words are less work than keys."""
    sizes = np.array([len(each) for each in prints], np.int64)
    try:
        bits = np.fromiter(map(operator.index, chain.from_iterable(prints)), np.uint64)
    except (OverflowError, TypeError, ValueError) as error:
        raise InputError("set bits must be whole numbers from 0 to 2**64 - 1") from error
    used, keys = np.unique(bits, return_inverse=True)
    words = -(-len(used) // _WORD_BITS)
    if words * len(prints) > 4 * len(keys):
        return keys.astype(np.uint32), np.append(0, np.cumsum(sizes))
    packed = np.zeros((len(prints), words), np.uint64)
    place = np.repeat(np.arange(len(prints)), sizes), keys // _WORD_BITS
    np.bitwise_or.at(packed, place, np.uint64(1) << (keys % _WORD_BITS).astype(np.uint64))
    return packed
