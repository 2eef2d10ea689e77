import numpy as np
from numpy.typing import NDArray

_BLOCK = 32


def open_points(
    spheres: NDArray[np.float32], directions: NDArray[np.float32]
) -> NDArray[np.uint32]:
    centres, radii = spheres[:, :3].T.copy(), spheres[:, 3]
    reach = 2 * radii.max(initial=0)
    counts = np.full(len(spheres), len(directions), np.uint32)
    # Atoms that follow each other lie together, so a small box holds all that a block can touch.
    for start in range(0, len(spheres), _BLOCK):
        block = np.arange(start, min(start + _BLOCK, len(spheres)))
        inside = centres[:, block]
        low, high = inside.min(1, keepdims=True) - reach, inside.max(1, keepdims=True) + reach
        nearby = np.flatnonzero(((centres >= low) & (centres <= high)).all(0))
        squares = ((centres[:, None, nearby] - inside[:, :, None]) ** 2).sum(0)
        touching = squares < (radii[block, None] + radii[nearby]) ** 2
        rows, columns = np.nonzero(touching & (block[:, None] != nearby))
        sphere, other = block[rows], nearby[columns]
        offsets = centres[:, other] - centres[:, sphere]
        limits = radii[sphere] ** 2 + squares[rows, columns] - radii[other] ** 2
        depths = offsets.T @ directions.T
        covered = depths > (limits / (2 * radii[sphere]))[:, None]
        touched, first_pairs = np.unique(sphere, return_index=True)
        covered_bits = np.bitwise_or.reduceat(np.packbits(covered, 1), first_pairs)
        counts[touched] -= np.bitwise_count(covered_bits).sum(1, np.uint32)
    return counts
