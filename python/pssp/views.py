"""How a chain is shown: as a table with a row a residue, and as aligned rows of letters."""

import html
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from pssp.alphabets import STATE_COLOURS
from pssp.errors import needs_extra, printable
from pssp.numbering import residue_numbers, ruler_marks
from pssp.tracks import LETTERS, NUMBERS, TRACKS, Confidence

if TYPE_CHECKING:
    import pandas

    from pssp.records import Chain

Paint = Callable[[str, str], str]
"""Takes a track's name and some of its letters, and gives them in colour."""

BREAK_MARK = "/"
LETTER_COLOURS = {
    "ss3": STATE_COLOURS,
    "ss8": STATE_COLOURS,
    "disorder": {"D": "#e69f00"},
    "burial": {"B": "#009e73"},
}

_BLOCK_WIDTH = 60
_TEXT_TRACKS = [name for name in TRACKS if name not in NUMBERS]
_LABEL_WIDTH = max(map(len, ["sequence", *_TEXT_TRACKS]))
_INDENT = _LABEL_WIDTH + 2
_MEANINGS_PER_LINE = 4


def track_columns(name: str) -> list[str]:
    """A track's columns in a table."""
    return NUMBERS[name].columns if name in NUMBERS else [name]


# Scripts read these columns by position, so a further track must move none of them.
RESIDUE_COLUMNS = ["id", "position", "residue"]
RESIDUE_COLUMNS += [column for name in TRACKS for column in track_columns(name)]
RESIDUE_COLUMNS.insert(RESIDUE_COLUMNS.index("p8_C") + 1, "number")


def data_frame(chain: "Chain") -> "pandas.DataFrame":
    """A row a residue, with `RESIDUE_COLUMNS`. Those of a track that the chain lacks are empty."""
    with needs_extra("tables"):
        import pandas

    length = len(chain)
    columns: dict[str, Any] = {
        "id": [chain.id] * length,
        "position": np.arange(1, length + 1),
        "residue": list(chain.sequence),
        "number": list(residue_numbers(chain)),
    }
    for name, track in TRACKS.items():
        value = chain.tracks.get(name)
        if name in NUMBERS:
            missing = np.full((length, *NUMBERS[name].shape), np.nan, np.float32)
            table = np.reshape(missing if value is None else value, (length, -1))
            columns.update(zip(NUMBERS[name].columns, table.T, strict=True))
        elif value is None:
            columns[name] = [None] * length
        elif isinstance(track, Confidence):
            columns[name] = np.array(list(value), np.int8)
        else:
            columns[name] = list(value)
    return pandas.DataFrame({name: columns[name] for name in RESIDUE_COLUMNS})


def one_line(text: str) -> str:
    """Users' text with its control characters, tabs and line feeds spelled out."""
    if text.isprintable():
        return text
    return printable(text).replace("\t", r"\t").replace("\n", r"\n")


def aligned_lines(chain: "Chain", paint: Paint | None = None) -> Iterator[str]:
    """Blocks of a ruler, the sequence after its first residue's number, and each row of letters."""
    numbers = residue_numbers(chain)
    sequence = chain.sequence
    rows = {name: str(chain.tracks[name]) for name in _TEXT_TRACKS if name in chain.tracks}
    if chain.breaks:
        numbers = _with_breaks(numbers, chain.breaks, "")
        sequence = "".join(_with_breaks(sequence, chain.breaks, BREAK_MARK))
        rows = {name: "".join(_with_breaks(row, chain.breaks, " ")) for name, row in rows.items()}
    for start in range(0, len(numbers), _BLOCK_WIDTH):
        block = slice(start, start + _BLOCK_WIDTH)
        if ruler := _ruler(tuple(numbers[block])):
            yield ruler
        first_number = numbers[start + 1 if sequence[start] == BREAK_MARK else start]
        yield f"{first_number:>{_LABEL_WIDTH}}  {sequence[block]}"
        for name, row in rows.items():
            yield f"{name:>{_LABEL_WIDTH}}  {paint(name, row[block]) if paint else row[block]}"
        yield ""


def _with_breaks(cells: Iterable[str], breaks: Sequence[int], mark: str) -> list[str]:
    marked = list(cells)
    for position in sorted(breaks, reverse=True):
        marked.insert(position, mark)
    return marked


@lru_cache(maxsize=1024)
def _ruler(numbers: tuple[str, ...]) -> str:
    """Each round number, and then a bar that stands above its residue."""
    line = ""
    for index, number in ruler_marks(numbers):
        room = _INDENT + index - len(line)
        if room > len(number):
            line += f"{number:>{room}}|"
    return line


def legend_lines(names: Iterable[str] = TRACKS, paint: Paint | None = None) -> Iterator[str]:
    """What the letters of the tracks `names` mean."""
    for name in names:
        track = TRACKS[name]
        if isinstance(track, Confidence):
            meaning = f"0 to 9: ten times the probability of the state in {track.of}"
            yield f"{name:>{_LABEL_WIDTH}}: {meaning}"
        elif name in LETTERS:
            meanings = [
                f"{paint(name, letter) if paint else letter} {meaning}"
                for letter, meaning in LETTERS[name].meanings.items()
            ]
            for start in range(0, len(meanings), _MEANINGS_PER_LINE):
                label = "" if start else f"{name}:"
                yield f"{label:>{_LABEL_WIDTH + 1}} " + ", ".join(
                    meanings[start : start + _MEANINGS_PER_LINE]
                )


def as_html(chain: "Chain") -> str:
    """The aligned rows in colour, for a notebook."""
    lines = [
        f"<b>{html.escape(one_line(chain.id))}</b>",
        *aligned_lines(chain, _paint_html),
        *legend_lines([name for name in TRACKS if name in chain.tracks], _paint_html),
    ]
    return "<pre>" + "\n".join(lines) + "</pre>"


def _paint_html(name: str, letters: str) -> str:
    runs = groupby(letters, LETTER_COLOURS.get(name, {}).get)
    return "".join(
        f'<span style="color:{colour}">{"".join(run)}</span>' if colour else "".join(run)
        for colour, run in runs
    )
