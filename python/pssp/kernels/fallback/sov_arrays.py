from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.kernels.fallback.sov import STATES, Codes, Result, score_chains

_NO_CLASS = 255


def overlap_arrays(
    references: NDArray[Any],
    predictions: NDArray[Any],
    mask: NDArray[np.uint8],
    codes: bytes,
    lambda_: float,
) -> Result:
    counts = mask.view(bool)
    # Of each stretch that does not count, one residue is kept, to cut the segments there.
    kept = counts.copy()
    kept[:, 1:] |= counts[:, :-1]
    kept_counts = counts[kept]
    observed, predicted = (
        np.where(kept_counts, _codes(side, kept, codes), np.uint8(STATES))
        for side in (references, predictions)
    )
    return score_chains(observed, predicted, np.count_nonzero(kept, 1), lambda_)


def _codes(array: NDArray[Any], kept: NDArray[np.bool_], codes: bytes) -> Codes:
    if array.ndim == 3:
        scores = array.reshape(kept.size, -1).compress(kept.ravel(), 0)
        classes = scores.argmax(1).astype(np.uint8)
        classes[np.flatnonzero(np.isnan(scores)) // scores.shape[1]] = _NO_CLASS
    else:
        numbers = array[kept]
        classes = numbers.astype(np.uint8)
        classes[classes != numbers] = _NO_CLASS
    table = codes.ljust(256, bytes([_NO_CLASS]))
    return np.frombuffer(classes.tobytes().translate(table), np.uint8)
