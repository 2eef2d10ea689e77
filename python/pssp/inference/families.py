"""Predicts from a family's alignment: diverse rows are predicted alone, and pooled by column.

The constants were chosen on alignments of validation chains; `benches/alignments.py` measures them.
"""

import logging
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pssp.files import PathLike
from pssp.formats.alignments import FIRST_INSERTION, GAP, Alignment, read_alignment
from pssp.inference.model import Model, load_model
from pssp.inference.pooling import pool
from pssp.parallel import thread_map
from pssp.records import Prediction
from pssp.tracks import output_width

log = logging.getLogger(__name__)

MOST_ROWS = 32

# Identity is the share of a row's residues that another row has in the same columns.
_UNRELATED_BELOW = 0.15
_DISTINCT_BELOW = 0.5
_REDUNDANT_FROM = 0.9
_MOST_CANDIDATES = 2000
_ROWS_AT_ONCE = 1024

Matrix = NDArray[np.uint8]


def predict_alignment(
    path: PathLike,
    model: PathLike | Model = "default",
    *,
    threads: int | None = None,
    allow_dna: bool = False,
) -> Prediction:
    """Predict the first sequence of an alignment, with the help of its relatives.

    Args:
        path: One alignment as A3M, aligned FASTA, Stockholm or Clustal.
        model: A shipped model's name, the path that `pssp train` wrote, or a `Model`.
        threads: Defaults to the cores that this process may use.
        allow_dna: Predict a sequence that looks like nucleotides.
    """
    return predict_family(read_alignment(path, allow_dna=allow_dna), load_model(model), threads)


def predict_family(alignment: Alignment, model: Model, threads: int | None = 1) -> Prediction:
    """The prediction for the alignment's query. Each chain of a complex has its own rows."""
    query, matrix = alignment.query, alignment.matrix()
    pooled = []
    for start, end in pairwise([0, *query.breaks, len(query.sequence)]):
        chosen = choose_rows(matrix[:, start:end], query.id)
        parts = [_Part.of(alignment.rows[index], start, end) for index in chosen]
        outputs = np.zeros((len(parts), end - start, output_width(model.card.tracks)), np.float32)
        results = thread_map(
            lambda part: model.outputs(model.inputs(part.sequence)), parts, threads
        )
        for row, part, result in zip(outputs, parts, results, strict=True):
            row[part.columns] = result[part.in_column]
        letters = matrix[chosen, start:end]
        similarity = np.stack([identity(letters, row) for row in letters], axis=1)
        pooled.append(pool(outputs, letters != GAP, similarity, model.card.tracks))
    return model.decode(np.concatenate(pooled), [query])[0]


@dataclass(frozen=True, slots=True)
class _Part:
    """A row's own residues within some columns, its insertions among them.

    Attributes:
        in_column: For each residue, whether it stands in a column.
        columns: For each column, whether a residue stands in it.
    """

    sequence: str
    in_column: NDArray[np.bool_]
    columns: NDArray[np.bool_]

    @classmethod
    def of(cls, row: str, start: int, end: int) -> "_Part":
        letters = np.frombuffer(row.encode(), np.uint8)
        places = np.flatnonzero(letters < FIRST_INSERTION)
        # What a row has beyond the query's ends may be whole domains, and is left out.
        letters = letters[places[start] : places[end - 1] + 1]
        residues = letters[letters != GAP]
        columns = letters[letters < FIRST_INSERTION] != GAP
        return cls(residues.tobytes().decode().upper(), residues < FIRST_INSERTION, columns)


def identity(rows: Matrix, other: Matrix) -> NDArray[np.float64]:
    """The share of each row's residues that the row `other` has too; 1 for a row of gaps alone."""
    shares = []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        present = part != GAP
        different = (present & (part != other)).sum(1, dtype=np.uint32)
        shares.append(1 - different / np.maximum(present.sum(1, dtype=np.uint32), 1))
    return np.concatenate(shares)


def choose_rows(matrix: Matrix, name: str) -> list[int]:
    """The query, and then the rows that add most: long ones, unlike those chosen before.

    Rows that are distinct count as equally so. Else the most remote would win, which are the
    worst aligned.
    """
    to_query = identity(matrix, matrix[0])
    if (unrelated := int((to_query < _UNRELATED_BELOW).sum())) * 2 >= len(matrix):
        message = (
            "%s: %s of the other %s rows hardly resemble it, and are not used; are they aligned?"
        )
        log.warning(message, name, f"{unrelated:,}", f"{len(matrix) - 1:,}")
    useful = np.flatnonzero((to_query >= _UNRELATED_BELOW) & (to_query < _REDUNDANT_FROM))
    candidates = useful[:: len(useful) // _MOST_CANDIDATES + 1]
    rows, nearest = matrix[candidates], to_query[candidates]
    lengths = (rows != GAP).sum(1)
    chosen = [0]
    while len(chosen) < MOST_ROWS and (nearest < _REDUNDANT_FROM).any():
        novelty = (1 - np.maximum(nearest, _DISTINCT_BELOW)) * (nearest < _REDUNDANT_FROM)
        best = int((novelty * lengths).argmax())
        chosen.append(int(candidates[best]))
        nearest = np.maximum(nearest, identity(rows, rows[best]))
    return chosen
