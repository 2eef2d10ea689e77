"""Classic DSSP files."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError, list_some
from pssp.files import PathLike, read_bytes
from pssp.formats.accessibility import relative_accessibility
from pssp.formats.document import Document
from pssp.formats.entries import chain_id, entry_ids
from pssp.kernels.dssp import HEADER, DsspTable, parse_dssp
from pssp.records import Chain
from pssp.tracks import Floats, TrackValue

log = logging.getLogger(__name__)

UNDEFINED_ANGLE = 360
_TITLE = "==== Secondary Structure"
_ENTRY_NAME = re.compile(rb"^HEADER.{56}(\w{4})", re.MULTILINE)
_NAMELESS = ("", ">")  # the second stands for a name that does not fit

Rows = NDArray[np.void]


def read_dssp(path: PathLike) -> DsspTable:
    """Read every column of a classic DSSP file, plain or compressed, into a NumPy record array.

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
    return HEADER in document.data[: 1 << 13] or document.head.startswith(_TITLE)


def read(document: Document) -> Iterator[Chain]:
    try:
        entries = [(document.stem, parse_dssp(document.data, document.source))]
    except InputError:
        if document.data.count(HEADER) < 2:
            raise
        entries = _joined_files(document)
    for entry_id, table in entries:
        yield from _chains(document, entry_id, np.asarray(table))


def _joined_files(document: Document) -> list[tuple[str, DsspTable]]:
    data = document.data
    starts = [0]
    for before, header in pairwise(match.start() for match in re.finditer(HEADER, data)):
        title = data.rfind(_TITLE.encode(), before, header)
        starts.append(title if title >= 0 else header)
    names, tables, lines_before = [], [], 0
    for start, end in pairwise([*starts, len(data)]):
        text = data[start:end]
        names.append(found[1].decode() if (found := _ENTRY_NAME.search(text)) else "")
        tables.append(parse_dssp(text, document.source, lines_before))
        lines_before += text.count(b"\n")
    return list(zip(entry_ids(document, names), tables, strict=True))


@dataclass(slots=True)
class _Part:
    """A chain's name in the file, and its stretches of rows between gaps."""

    name: str
    stretches: list[slice]


def _chains(document: Document, entry_id: str, table: Rows) -> Iterator[Chain]:
    table = _without_repeats(document, table)
    parts = _parts(table)
    sequence, insertions = _text(table["amino_acid"]), _text(table["insertion"])
    numbers = table["number"].copy()  # so that a chain does not keep the whole table alive
    tracks: dict[str, TrackValue] = {
        "ss8": _text(table["state"]).replace("P", "C"),
        "rsa": relative_accessibility(sequence, table["accessibility"]),
        "phi": defined_angles(table["phi"]),
        "psi": defined_angles(table["psi"]),
    }
    for name, part in zip(_distinct_names(parts), parts, strict=True):
        spans = part.stretches
        yield Chain(
            id=chain_id(entry_id, name),
            sequence=_take(sequence, spans),
            breaks=tuple(accumulate([span.stop - span.start for span in spans[:-1]])),
            numbers=_AuthorNumbers(_take(numbers, spans), _take(insertions, spans)),
            tracks={track: _take(values, spans) for track, values in tracks.items()},
        )


def _distinct_names(parts: list[_Part]) -> Iterator[str]:
    """Chains that share a name, or have none, are counted."""
    names = [part.name for part in parts]
    for index, name in enumerate(names):
        stem = "" if name in _NAMELESS else name
        if names.count(name) == 1:
            yield stem
        else:
            yield f"{stem}_{names[: index + 1].count(name)}".removeprefix("_")


def _take(values: Any, spans: list[slice]) -> Any:
    """These spans of a string or an array, joined."""
    if len(spans) == 1:
        return values[spans[0]]
    pieces = [values[span] for span in spans]
    return "".join(pieces) if isinstance(values, str) else np.concatenate(pieces)


def _without_repeats(document: Document, table: Rows) -> Rows:
    """mkdssp 4.2 gives a row to each kind of residue at one position. The first stands for all."""
    numbers = table["number"]
    same_number = (numbers[1:] == numbers[:-1]).nonzero()[0]
    if not len(same_number):
        return table
    repeats = same_number + 1
    for column in ("insertion", "chain"):
        repeats = repeats[table[column][repeats] == table[column][repeats - 1]]
    repeats = repeats[table["gap"][repeats] != "!*"]
    if not len(repeats):
        return table
    log.info(
        "%s: passed over %d rows that repeat a position with another kind of residue, at %s",
        *(document.source, len(repeats), list_some(list(map(str, numbers[repeats])))),
    )
    return np.delete(table, repeats)


def _parts(table: Rows) -> list[_Part]:
    names = table["chain"]
    after_gap = table["gap"].view(np.uint64) != 0  # much quicker than comparing it as text
    starts = ((names[1:] != names[:-1]) | after_gap[1:]).nonzero()[0] + 1
    parts: list[_Part] = []
    latest: dict[str, _Part] = {}
    for start, end in pairwise([0, *starts.tolist(), len(table)]):
        name, stretch = str(names[start]), slice(start, end)
        part = latest.get(name)
        if part is None or _starts_again(table, part, stretch):
            part = latest[name] = _Part(name, [])
            parts.append(part)
        part.stretches.append(stretch)
    return parts


def _starts_again(table: Rows, part: _Part, stretch: slice) -> bool:
    """Whether rows with the name of `part` are another chain: marked as one, or numbered anew."""
    follows_at_once = part.stretches[-1].stop == stretch.start
    if table["gap"][stretch.start] == "!*" and (follows_at_once or part.name in _NAMELESS):
        return True
    numbers, insertions = table["number"], table["insertion"]
    number, insertion = numbers[stretch.start], insertions[stretch.start]
    same_number = (numbers[: stretch.start] == number).nonzero()[0].tolist()
    return any(
        span.start <= row < span.stop and insertions[row] == insertion
        for row in same_number
        for span in part.stretches
    )


def _text(letters: NDArray[Any]) -> str:
    """A column of single letters, with a zero for each blank."""
    return letters.view(np.uint32).astype(np.uint8).tobytes().decode()


def defined_angles(degrees: NDArray[Any]) -> Floats:
    """NaN in place of the 360 that DSSP and STRIDE write for an undefined angle."""
    angles = degrees.astype(np.float32)
    angles[angles == UNDEFINED_ANGLE] = np.nan
    return angles


class _AuthorNumbers(Sequence[str]):
    """Spelled out when first asked for, since that takes as long as reading the file."""

    def __init__(self, numbers: NDArray[np.int32], insertions: str) -> None:
        self._numbers, self._insertions = numbers, insertions

    @cached_property
    def _spelled(self) -> list[str]:
        pairs = zip(self._numbers.tolist(), self._insertions, strict=True)
        return [f"{number}{insertion}".removesuffix("\0") for number, insertion in pairs]

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self._spelled[index]

    def __eq__(self, other: object) -> bool:
        return self._spelled == other

    def __repr__(self) -> str:
        return repr(self._spelled)
