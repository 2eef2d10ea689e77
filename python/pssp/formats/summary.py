"""The summary: a tab-separated row a protein, with the share of its residues in each state."""

from collections.abc import Sequence

import numpy as np

from pssp.formats.batch import Batch, decimal_cells
from pssp.formats.table import csv_text
from pssp.records import Prediction
from pssp.tracks import LETTERS, NUMBERS
from pssp.views import one_line

# Each of the three states, and the letter above the threshold of each track that has one.
_COUNTED = [("ss3", state) for state in LETTERS["ss3"].alphabet]
_COUNTED += [
    (name, track.alphabet[1]) for name, track in LETTERS.items() if track.threshold is not None
]
_SHARES = [LETTERS[name].meanings[letter] for name, letter in _COUNTED]

HEADER = "\t".join(["id", "length", *_SHARES, "mean_confidence", "description\n"]).encode()


def write(predictions: Sequence[Prediction]) -> bytes:
    """`mean_confidence` is the mean probability of the states in `ss3`."""
    batch = Batch(predictions)
    by_residue = np.full((batch.ends[-1], len(_COUNTED) + 1), np.nan)
    for column, (name, letter) in enumerate(_COUNTED):
        if batch.has(name):
            by_residue[:, column] = batch.letters(name)[:, 0] == ord(letter)
    by_residue[:, -1] = batch.values("p3")[batch.given_states()]
    means = np.add.reduceat(by_residue, batch.starts) / batch.lengths[:, None]
    cells = decimal_cells(means, NUMBERS["p3"], "\t")
    return "".join(
        f"{_cell(prediction.id)}\t{len(prediction.sequence)}"
        f"{shares.decode()}\t{_cell(prediction.description)}\n".replace("\0", "")
        for prediction, shares in zip(predictions, map(bytes, cells), strict=True)
    ).encode()


def _cell(text: str) -> str:
    return csv_text(one_line(text)) if text else ""
