"""The rows of a classic DSSP file. Columns count from zero."""

import numpy as np
from numpy.typing import NDArray

from pssp.kernels.fallback.columns import Field, NumberColumns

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

# The same memory, with each column as a row of numbers, and each letter as its code.
_ROW_AS_NUMBERS = np.dtype(
    [
        (name, number, (ROW[name].itemsize // number.itemsize,))
        for name in ROW.names or ()
        for number in [np.dtype("f8" if ROW[name].base.kind == "f" else "i4")]
    ]
)

_INSERTION = 10
_CHAIN = 11
_AMINO_ACID = 13  # or ! in the row of a gap
_CHAIN_END = 14
_STATE = 16
_FLAGS = slice(17, 23)
_BRIDGE_LABELS = slice(23, 25)
_SHEET = 33
_LETTERED = slice(2, 34)
_LONG_CHAINS = slice(143, 153), slice(153, 163)  # CHAIN and AUTHCHAIN, from mkdssp 3
_AFTER_CLASSIC = slice(CLASSIC, 163)

_NUMBERS = {
    "serial": [Field(0, 5)],
    "number": [Field(5, 10)],
    "bridge_partners": [Field(25, 29), Field(29, 33)],
    "accessibility": [Field(34, 38)],
    "bond_offsets": [Field(39, 45), Field(50, 56), Field(61, 67), Field(72, 78)],
    "bond_energies": [Field(46, 50, 1), Field(57, 61, 1), Field(68, 72, 1), Field(79, 83, 1)],
    "tco": [Field(85, 91, 3)],
    "kappa": [Field(91, 97, 1)],
    "alpha": [Field(97, 103, 1)],
    "phi": [Field(103, 109, 1)],
    "psi": [Field(109, 115, 1)],
    "x": [Field(115, 122, 1)],
    "y": [Field(122, 129, 1)],
    "z": [Field(129, 136, 1)],
}
# mkdssp 3 repeats the numbers that can overflow, in wider fields.
_WIDE_NUMBERS = _NUMBERS | {
    "serial": [Field(166, 174)],
    "number": [Field(177, 185)],
    "bridge_partners": [Field(188, 196), Field(199, 207)],
    "bond_offsets": [Field(210, 218), Field(221, 229), Field(232, 240), Field(243, 251)],
}
_CLASSIC_COLUMNS, _WIDE_COLUMNS = (
    NumberColumns([field for fields in numbers.values() for field in fields])
    for numbers in (_NUMBERS, _WIDE_NUMBERS)
)

_SPACES = b" \t\n\x0c\r"
_IS_STATE = np.isin(np.arange(256), list(b" HGIEBTSP"))
_IS_LETTER = np.array([bytes([byte]).isalpha() for byte in range(256)])

Bytes = NDArray[np.uint8]


def parse_dssp(text: bytes, start: int, width: int) -> NDArray[np.uint64] | int:
    """The memory of an array of `ROW`, or the index of the first line that is no row."""
    width = max(width, CLASSIC)
    lines = [line.rstrip(_SPACES)[:width] for line in text[start:].split(b"\n")]
    lengths = np.array(list(map(len, lines)))
    padded = b"".join([line.ljust(width) for line in lines])
    table = np.frombuffer(padded, np.uint8).reshape(-1, width)
    is_gap = table[:, _AMINO_ACID] == ord("!")
    is_residue = (lengths > 0) & ~is_gap
    rows = table[is_residue]

    numbers, valid = (_WIDE_COLUMNS if width >= WIDE else _CLASSIC_COLUMNS).read(rows)
    valid &= _printable(rows[:, _LETTERED]) & _printable(rows[:, _AFTER_CLASSIC])
    valid &= _IS_LETTER[rows[:, _AMINO_ACID]] & _IS_STATE[rows[:, _STATE]]
    needed = np.where(is_residue & (width >= WIDE), WIDE, CLASSIC)
    damaged = (lengths > 0) & (lengths < needed)
    damaged[is_residue] |= ~valid
    if damaged.any():
        return int(damaged.argmax())

    memory = np.zeros(len(rows) * ROW.itemsize // 8, np.uint64)
    columns = memory.view(_ROW_AS_NUMBERS)
    first = 0
    for name, fields in _NUMBERS.items():
        columns[name] = numbers[:, first : first + len(fields)]
        first += len(fields)
    _fill_letters(columns, rows)
    ends_chain = is_gap & (table[:, _CHAIN_END] == ord("*"))
    columns["gap"][:, 0] = _follows(is_gap, is_residue) * ord("!")
    columns["gap"][:, 1] = _follows(ends_chain, is_residue) * ord("*")
    return memory


def _fill_letters(columns: NDArray[np.void], rows: Bytes) -> None:
    letters = rows[:, : _LETTERED.stop]
    unless_blank = letters * (letters != ord(" "))
    amino_acids, states = letters[:, _AMINO_ACID], letters[:, _STATE]
    in_disulfide = amino_acids >= ord("a")
    columns["insertion"][:, 0] = unless_blank[:, _INSERTION]
    columns["amino_acid"][:, 0] = np.where(in_disulfide, ord("C"), amino_acids)
    columns["disulfide"][:, 0] = amino_acids * in_disulfide
    columns["state"][:, 0] = np.where(states == ord(" "), ord("C"), states)
    columns["flags"] = letters[:, _FLAGS]
    columns["bridge_labels"] = unless_blank[:, _BRIDGE_LABELS]
    columns["sheet"][:, 0] = unless_blank[:, _SHEET]
    columns["chain"][:, 0] = unless_blank[:, _CHAIN]
    for place in _LONG_CHAINS:
        if (cells := rows[:, place]).size:
            names = np.strings.strip(cells.copy().view(f"S{cells.shape[1]}"))
            codes = names.astype("S10").view(np.uint8)
            columns["chain"] = np.where(codes[:, :1], codes, columns["chain"])


def _printable(cells: Bytes) -> NDArray[np.bool_]:
    return np.asarray(((cells >= ord(" ")) & (cells <= ord("~"))).all(1))


def _follows(marks: NDArray[np.bool_], is_residue: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each residue, whether a marked line stands between it and the residue before."""
    so_far = np.cumsum(marks)[is_residue]
    return so_far > np.append(0, so_far[:-1])
