"""From a network's outputs to the tracks of a prediction."""

from collections.abc import Sequence

from pssp.records import digits
from pssp.tracks import LETTERS, NUMBERS, Floats, TrackValue, output_columns


def decode(outputs: Floats, names: Sequence[str]) -> dict[str, TrackValue]:
    """`outputs` has a row a residue, and the columns of the tracks `names` side by side."""
    numbers = {
        name: NUMBERS[name].from_outputs(outputs[:, columns])
        for name, columns in output_columns(names).items()
    }
    letters = {
        name: track.decode(numbers[track.source])
        for name, track in LETTERS.items()
        if track.source in numbers
    }
    return {**letters, "confidence": digits(numbers["p3"].max(1)), **numbers}
