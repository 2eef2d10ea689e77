import numpy as np
from numpy.typing import NDArray

SIDE = 32


def confusion(
    rows: list[str], row_codes: bytes, columns: list[str], column_codes: bytes
) -> NDArray[np.int64]:
    a = np.frombuffer("".join(rows).encode().translate(row_codes), np.uint8) % SIDE
    b = np.frombuffer("".join(columns).encode().translate(column_codes), np.uint8) % SIDE
    counts = np.bincount(a.astype(np.uint16) * SIDE + b, minlength=SIDE * SIDE)
    return counts.reshape(SIDE, SIDE).astype(np.int64)
