"""What an alignment adds to a model's accuracy, by the alignment's depth.

python benches/alignments.py MODEL LABELS FOLDER_OR_ALIGNMENT ...

Depth is the number of rows that pssp pools, the query included.
"""

import sys
from pathlib import Path

import pssp
from pssp.formats.alignments import alignment_files, read_alignment
from pssp.inference.families import MOST_ROWS, choose_rows, predict_family
from pssp.inference.model import load_model
from pssp.report.tables import Table

DEPTHS = [(1, 7), (8, 15), (16, MOST_ROWS - 1), (MOST_ROWS, MOST_ROWS), (1, MOST_ROWS)]


def main(model_name, labels, *paths):
    model = load_model(model_name)
    observed = {chain.id: chain for chain in pssp.read_labels(Path(labels))}
    results = []
    for alignment in map(read_alignment, alignment_files(paths)):
        query = alignment.query
        depth = len(choose_rows(alignment.matrix(), query.id))
        alone, pooled = model.predict(query), predict_family(alignment, model)
        results.append((depth, observed[query.id], alone, pooled))
    table = []
    for least, most in DEPTHS:
        if group := [chains for depth, *chains in results if least <= depth <= most]:
            references, *both = map(list, zip(*group, strict=True))
            alone, pooled = (pssp.score(references, predictions) for predictions in both)
            name = f"{least} to {most}" if least < most else str(most)
            scores = [alone.q3, pooled.q3, alone.q8, pooled.q8, alone.sov99, pooled.sov99]
            table.append([name, len(group), *scores])
    header = ["Depth", "Chains", "Q3 alone", "pooled", "Q8 alone", "pooled", "SOV alone", "pooled"]
    print(Table("", header, table))


if __name__ == "__main__":
    main(*sys.argv[1:])
