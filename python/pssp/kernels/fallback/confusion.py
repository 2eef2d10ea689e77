import numpy as np
from numpy.typing import NDArray

SIDE = 32


def confusion(
    rows: list[str], row_codes: bytes, columns: list[str], column_codes: bytes
) -> NDArray[np.int64]:
    row = np.frombuffer("".join(rows).encode().translate(row_codes), np.uint8) % SIDE
    column = np.frombuffer("".join(columns).encode().translate(column_codes), np.uint8) % SIDE
    counts = np.bincount(row.astype(np.uint16) * SIDE + column, minlength=SIDE * SIDE)
    return counts.reshape(SIDE, SIDE).astype(np.int64)
