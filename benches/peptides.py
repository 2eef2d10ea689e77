"""Accuracy on ProteinNet's peptides, which are too short for the test sets.

    python benches/peptides.py MODEL TRAINING_FILE ...

A peptide is left out if it lies within a sequence of the training files, or shares five residues
in a row with a peptide among them.
"""

import sys
from itertools import pairwise

import pssp
from pssp.datasets import leaks, sources
from pssp.datasets.tables import read_set
from pssp.report.tables import Table

LENGTHS = [5, 10, 20]


def words(sequence):
    return {sequence[start : start + 5] for start in range(len(sequence) - 4)}


def main(model, *training_files):
    rows = sources.distinct(
        row
        for row in sources.proteinnet(None)
        if LENGTHS[0] <= len(row.sequence) < LENGTHS[-1]
        and "X" not in row.sequence
        and row.ss8.strip("?")
    )
    trained_on = [row.sequence for row in read_set(*training_files)]
    seen = {leak.test for leak in leaks.contained(trained_on, [row.sequence for row in rows])}
    known = set().union(*(words(each) for each in trained_on if len(each) < LENGTHS[-1]))
    rows = [a for i, a in enumerate(rows) if i not in seen and not known & words(a.sequence)]
    table = []
    for low, high in pairwise(LENGTHS):
        chosen = [row for row in rows if low <= len(row.sequence) < high]
        observed = [row.ss8 for row in chosen]
        predictions = pssp.predict([row.sequence for row in chosen], model)
        ours = pssp.score(observed, [each.ss3 for each in predictions])
        coil = pssp.score(observed, ["C" * len(each) for each in observed])
        table.append([f"{low} to {high - 1}", ours.chains, ours.q3, coil.q3])
    print(Table("", ["Length", "Chains", "Q3", "Q3 of all coil"], table))


if __name__ == "__main__":
    main(*sys.argv[1:])
