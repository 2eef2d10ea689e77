"""From a network's outputs to predictions, for a whole batch at once."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import spell
from pssp.kernels.segments import most_probable_segments
from pssp.records import Prediction, Protein, digits
from pssp.tracks import (
    LETTERS,
    NUMBERS,
    TRACKS,
    Confidence,
    Floats,
    Letters,
    Numbers,
    TrackValue,
    output_columns,
)


def decode(outputs: Floats, names: Sequence[str], proteins: Sequence[Protein]) -> list[Prediction]:
    """`outputs` has the rows of one protein after another, and the tracks `names` side by side."""
    edges = [0, *accumulate([len(protein.sequence) for protein in proteins])]
    breaks = [
        start + position
        for start, protein in zip(edges, proteins, strict=False)
        if protein.breaks
        for position in protein.breaks
    ]
    tracks = decode_tracks(outputs, names, sorted({*edges, *breaks}) if breaks else edges)
    spans = list(map(slice, edges, edges[1:]))
    parts = zip(*(_cut(values, spans) for values in tracks.values()), strict=True)
    return [
        Prediction.of(protein, dict(zip(tracks, values)))  # noqa: B905 (strict= doubles its cost)
        for protein, values in zip(proteins, parts, strict=True)
    ]


def decode_tracks(
    outputs: Floats, names: Sequence[str], bounds: Sequence[int] | None = None
) -> dict[str, TrackValue]:
    """Every track that follows from `outputs`, in the table's order.

    `bounds` has the row at which each unbroken chain starts, and then the number of rows.
    """
    bounds = bounds or [0, len(outputs)]
    numbers = {
        name: _numbers(NUMBERS[name], outputs[:, columns], bounds)
        for name, columns in output_columns(names).items()
    }
    letters = {
        name: _letters(track, numbers[track.source], bounds)
        for name, track in LETTERS.items()
        if track.source in numbers
    }
    confidences = {
        name: _confidence(LETTERS[track.of], letters[track.of], numbers)
        for name, track in TRACKS.items()
        if isinstance(track, Confidence) and track.of in letters
    }
    found: dict[str, TrackValue] = {**numbers, **letters, **confidences}
    return {name: found[name] for name in TRACKS if name in found}


def _numbers(track: Numbers, outputs: Floats, bounds: Sequence[int]) -> Floats:
    if track.smoothing:
        outputs = outputs.take(_neighbours(track.smoothing, bounds), axis=0).mean(0)
    return np.ascontiguousarray(track.from_outputs(outputs))


def _neighbours(reach: int, bounds: Sequence[int]) -> NDArray[np.intp]:
    """A column for each residue: the rows within `reach`. A chain's end stands for those beyond."""
    edges = np.array(bounds)
    lengths = np.diff(edges)
    rows = np.arange(-reach, reach + 1)[:, None] + np.arange(edges[-1])
    return rows.clip(edges[:-1].repeat(lengths), edges[1:].repeat(lengths) - 1)


def _letters(track: Letters, values: Floats, bounds: Sequence[int]) -> str:
    if not track.shortest_runs:
        return track.decode(values)
    runs = [track.shortest_runs.get(letter, 1) for letter in track.alphabet]
    return spell(most_probable_segments(_by_letter(values), runs, bounds), track.alphabet)


def _confidence(track: Letters, letters: str, numbers: Mapping[str, Floats]) -> str:
    probabilities = _by_letter(numbers[track.source])
    to_codes = bytes.maketrans(track.alphabet.encode(), bytes(range(len(track.alphabet))))
    codes = np.frombuffer(letters.encode().translate(to_codes), np.uint8)
    return digits(probabilities[np.arange(len(codes)), codes])


def _by_letter(values: Floats) -> Floats:
    """A column for each letter, also where one number gives the probability of the second."""
    return values if values.ndim == 2 else np.column_stack([1 - values, values])


def _cut(values: TrackValue, spans: Sequence[slice]) -> Iterable[TrackValue]:
    if isinstance(values, str):
        return [values[span] for span in spans]
    return [values[span].copy() for span in spans]  # a view would keep the whole batch in memory
