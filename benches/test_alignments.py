"""A deep alignment in each format: 100,000 rows of 300 residues."""

import numpy as np
import pssp
import pytest
from pssp.alphabets import AMINO_ACIDS

ROWS, LENGTH, BLOCK = 100_000, 300, 60


@pytest.fixture(scope="module")
def rows():
    """Every tenth column is a gap in the query."""
    random = np.random.default_rng(0)
    letters = np.frombuffer(f"{AMINO_ACIDS}--".encode(), np.uint8)
    query = random.choice(letters[:-2], LENGTH * 10 // 9)
    query[::10] = ord("-")
    changed = random.random((ROWS, len(query)), np.float32) < random.random((ROWS, 1)) * 0.7
    changed[0] = False
    matrix = np.where(changed, letters[random.integers(0, 22, changed.shape, np.uint8)], query)
    return [row.tobytes().decode() for row in matrix]


def as_fasta(rows):
    return "".join(f">row{index}\n{row}\n" for index, row in enumerate(rows))


def as_a3m(rows):
    matrix = np.frombuffer(bytearray("".join(rows), "ascii"), np.uint8).reshape(len(rows), -1)
    matrix[:, ::10] = np.where(matrix[:, ::10] == ord("-"), ord("."), matrix[:, ::10] + 32)
    return as_fasta(row.tobytes().decode().replace(".", "") for row in matrix)


def block(rows, start, end):
    return "".join(f"row{index:<12} {row[start:end]}\n" for index, row in enumerate(rows))


def as_stockholm(rows):
    return f"# STOCKHOLM 1.0\n{block(rows, 0, None)}//\n"


def as_clustal(rows):
    starts = range(0, len(rows[0]), BLOCK)
    return "\n".join(["CLUSTAL W\n", *(block(rows, start, start + BLOCK) for start in starts)])


@pytest.mark.parametrize("write", [as_a3m, as_fasta, as_stockholm, as_clustal])
def test_a_deep_alignment(benchmark, tmp_path, rows, write):
    path = tmp_path / "alignment"
    path.write_text(write(rows))
    benchmark.pedantic(pssp.predict_alignment, [path], {"threads": 1}, rounds=2)
