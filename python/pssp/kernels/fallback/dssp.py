import numpy as np
from numpy.typing import NDArray

CLASSIC = 136
WIDE = 251

_DECIMALS = ("tco", "kappa", "alpha", "phi", "psi", "x", "y", "z")
ROW = np.dtype(
    (
        np.record,
        [
            ("serial", "i4"),
            ("number", "i4"),
            ("insertion", "U1"),
            ("chain", "U10"),
            ("amino_acid", "U1"),
            ("disulfide", "U1"),
            ("state", "U1"),
            ("flags", "U6"),
            ("bridge_labels", "U1", 2),
            ("bridge_partners", "i4", 2),
            ("sheet", "U1"),
            ("accessibility", "i4"),
            ("gap", "U2"),
            ("bond_offsets", "i4", 4),
            ("bond_energies", "f8", 4),
            *((name, "f8") for name in _DECIMALS),
        ],
    )
)

# Each number's first column, end and decimal places.
_NARROW = [(0, 5), (5, 10), (25, 29), (29, 33), *((c, c + 6) for c in range(39, 73, 11))]
_WIDE = [(c, c + 8) for c in range(166, WIDE, 11)]
_ALWAYS = [
    (34, 38, 0),
    *((c, c + 4, 1) for c in range(46, 80, 11)),
    (85, 91, 3),
    *((c, c + 6, 1) for c in range(91, 110, 6)),
    *((c, c + 7, 1) for c in range(115, 130, 7)),
]
_BLANK, _MINUS, _DIGIT, _OTHER = range(4)
_KINDS = bytes(
    " -".find(chr(b)) if b in b" -" else _DIGIT + (b not in b"0123456789") for b in range(256)
)
_SPACES = b" \t\n\x0c\r"


class _Layout:
    """Reads all the numbers of all rows at once."""

    def __init__(self, wholes: list[tuple[int, int]]) -> None:
        fields = [(start, end, 0) for start, end in wholes] + _ALWAYS
        self.points = [end - 1 - places for _, end, places in fields if places]
        self.scales = np.array([10.0**places for _, _, places in fields])
        spans = [[c for c in range(start, end) if c not in self.points] for start, end, _ in fields]
        self.columns = np.concatenate(spans)
        owner = np.repeat(np.arange(len(fields)), list(map(len, spans)))
        powers = np.concatenate([np.arange(len(span))[::-1] for span in spans])
        self.members = (owner == np.arange(len(fields))[:, None]).astype(float)
        self.weights = self.members * 10.0**powers
        self.needs_digit = (powers <= np.array(fields)[owner, 2])[:, None]
        self.inner = (owner[1:] == owner[:-1])[:, None]

    def read(self, table: NDArray[np.uint8]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        letters = table.T[self.columns]
        kinds = np.frombuffer(letters.tobytes().translate(_KINDS), np.uint8).reshape(letters.shape)
        digit = kinds == _DIGIT
        bad = (kinds == _OTHER) | (self.needs_digit & ~digit)
        bad[1:] |= self.inner & (kinds[:-1] != _BLANK) & ~digit[1:]
        sizes = self.weights @ ((letters - ord("0")) * digit)
        values = np.where(self.members @ (kinds == _MINUS), 0 - sizes, sizes).T / self.scales
        return values, ~bad.any(0) & (table[:, self.points] == ord(".")).all(1)


_LAYOUTS = {False: _Layout(_NARROW), True: _Layout(_WIDE)}
_STATES = np.isin(np.arange(256), list(b" HGIEBTSP"))
_LETTERS = np.array([bytes([byte]).isalpha() for byte in range(256)])


def parse_dssp(text: bytes, start: int, width: int) -> NDArray[np.uint64] | int:
    width = max(width, CLASSIC)
    lines = [line.rstrip(_SPACES)[:width] for line in text[start:].split(b"\n")]
    lengths = np.array(list(map(len, lines)))
    table = np.frombuffer(b"".join([line.ljust(width) for line in lines]), np.uint8).reshape(
        -1, width
    )
    gap = table[:, 13] == ord("!")
    kept = (lengths > 0) & ~gap
    rows = table[kept]
    numbers, valid = _LAYOUTS[width >= WIDE].read(rows)
    valid &= (np.hstack([rows[:, 2:34], rows[:, CLASSIC:163]]) - ord(" ") < 95).all(1)
    valid &= _LETTERS[rows[:, 13]] & _STATES[rows[:, 16]]
    bad = (lengths > 0) & (lengths < np.where(gap | (width < WIDE), CLASSIC, WIDE))
    bad[kept] |= ~valid
    if bad.any():
        return int(bad.argmax())

    buffer = np.zeros(len(rows) * ROW.itemsize // 8, np.uint64)
    words = buffer.view(np.int32).reshape(-1, ROW.itemsize // 4)
    letters = rows[:, :34] * (rows[:, :34] != ord(" "))
    bonded = rows[:, 13] >= ord("a")
    words[:, [0, 1, 24, 25, 30, 31, 32, 33, 27]] = numbers[:, :9]
    words[:, [2, 3, 22, 23, 26]] = letters[:, [10, 11, 23, 24, 33]]
    words[:, 13], words[:, 14] = np.where(bonded, ord("C"), rows[:, 13]), rows[:, 13] * bonded
    words[:, 15], words[:, 16:22] = np.where(letters[:, 16], rows[:, 16], ord("C")), rows[:, 17:23]
    for column, marks, mark in ((28, gap, "!"), (29, gap & (table[:, 14] == ord("*")), "*")):
        seen = np.cumsum(marks)[kept]
        words[:, column] = (seen > np.append(0, seen[:-1])) * ord(mark)
    words.view(np.float64)[:, 17:] = numbers[:, 9:]
    for first in range(143, min(width, 163), 10):
        names = np.strings.strip(
            rows[:, first : first + 10].copy().view(f"S{min(10, width - first)}")
        )
        padded = names.astype("S10").view(np.uint8)
        words[:, 3:13] = np.where(padded[:, :1], padded, words[:, 3:13])
    return buffer
