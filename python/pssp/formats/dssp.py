"""Classic DSSP files."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pssp.alphabets import standard_states
from pssp.files import PathLike, read_bytes
from pssp.formats.document import Document
from pssp.kernels.dssp import HEADER, DsspTable, parse_dssp
from pssp.records import Chain

_NAMELESS = ("", ">")


def read_dssp(path: PathLike) -> DsspTable:
    """Read every column of a classic DSSP file, plain or gzipped, into a NumPy record array.

    There is a record a residue, and each column is an array: `table.phi` or `table["phi"]`.

    | Columns | Content |
    |---|---|
    | `serial`, `number`, `insertion`, `chain` | DSSP's own number; the author's number, code and chain |
    | `amino_acid`, `disulfide` | A lower-case letter is `C` in the first and kept in the second |
    | `state` | One of `HGIEBTSP`, or `C` for a blank |
    | `gap` | `!` after a gap and `!*` after a chain's end; those rows have no record |
    | `flags`, `sheet`, `accessibility` | As written |
    | `bridge_labels`, `bridge_partners` | Two each; partners are serial numbers, or 0 |
    | `bond_offsets`, `bond_energies` | Four each, in the file's order |
    | `tco`, `kappa`, `alpha`, `phi`, `psi`, `x`, `y`, `z` | 360 is an undefined angle |
    """
    return parse_dssp(read_bytes(path), path)


def recognise(document: Document) -> bool:
    return HEADER in document.data[: 1 << 13] or document.head.startswith(
        "==== Secondary Structure"
    )


def read(document: Document) -> Iterator[Chain]:
    table = np.asarray(parse_dssp(document.data, document.source))
    names, gaps = table["chain"], table["gap"]
    # mkdssp 4.2 gives a row to each residue type at one position; the first stands for them.
    kept = np.append(True, table["number"][1:] != table["number"][:-1])
    kept[1:] |= (table["insertion"][1:] != table["insertion"][:-1]) | (names[1:] != names[:-1])
    names, gaps = names[kept], gaps[kept]
    sequence, states = (
        table[column][kept].tobytes().decode("utf-32") for column in ("amino_acid", "state")
    )
    cuts = np.flatnonzero((names[1:] != names[:-1]) | (gaps[1:] != "")) + 1
    pieces: dict[tuple[str, int], list[slice]] = {}
    ended: Counter[str] = Counter()
    for start, end in pairwise([0, *cuts.tolist(), len(names)]):
        name = str(names[start])
        if name in _NAMELESS and (gaps[start] == "!*" or not ended[name]):
            ended[name] += 1
        pieces.setdefault((name, ended[name]), []).append(slice(start, end))
    for (name, number), parts in pieces.items():
        if name in _NAMELESS:
            name = str(number) if ended[name] > 1 else ""
        yield Chain(
            id=document.chain_id(name),
            sequence="".join(sequence[part] for part in parts),
            ss8=standard_states("".join(states[part] for part in parts)),
            breaks=tuple(np.cumsum([part.stop - part.start for part in parts[:-1]]).tolist()),
        )
