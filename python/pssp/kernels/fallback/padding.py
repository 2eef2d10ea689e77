import numpy as np
from numpy.typing import NDArray


def pad(rows: list[str], codes: bytes, width: int, fill: int) -> NDArray[np.uint8]:
    filler = bytes([fill])
    flat = bytearray().join(row.encode().translate(codes).ljust(width, filler) for row in rows)
    return np.frombuffer(flat, np.uint8).reshape(len(rows), width)
