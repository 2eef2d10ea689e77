"""What each lever of `benches/levers.toml` is worth on the validation set, in a scale model.

    python benches/levers.py DATA_FOLDER OUTPUT_FOLDER [LEVER ...]

The scale model is one member, on an eighth of the families and with a sixth of the parameters, so
that it can learn its data by heart about as soon as the full one. Each run resumes.
"""

import sys
import zlib
from pathlib import Path

from pssp.datasets.tables import cell, read_set, write_set
from pssp.inference.model_file import read_card
from pssp.report.tables import Table
from pssp.training.recipe import read_recipe
from pssp.training.run import train

RECIPE = Path(__file__).with_suffix(".toml")
ONE_IN = 8
# Fewer steps need a faster decay of the weights, to forget over the same share of the run.
SCALED = {
    "encodings": ["one-hot"],
    "network.width": 64,
    "optimiser.learning_rate": 0.003,
    "optimiser.weight_decay": 0.4,
    "optimiser.warmup": 0.01,
    "schedule.batch_residues": 4000,
    "schedule.epochs": 7,
}
# The training files that each variant leaves out, by their place in the recipe, and its settings.
WITHOUT = {
    "nothing": ([], {}),
    "swissprot": ([3], {}),
    "teacher": ([], {"train.0.teacher": None}),
    "members": ([1, 2], {}),
    "alphafold": ([4], {}),
    "regularisation": ([], {"schedule.masking": 0, "optimiser.weight_decay": 0.1}),
    "size": ([], {"network.width": 32, "network.blocks": "ggrgg"}),
}


def shrink(source, data, output):
    name = f"{source.file.partition('.')[0]}.tsv"
    if not (output / name).exists():
        rows = read_set(data / source.file)
        families = (zlib.crc32((cell(row, "cluster30") or row.id).encode()) for row in rows)
        kept = [row for row, family in zip(rows, families, strict=True) if family % ONE_IN == 0]
        write_set(output / name, kept)
    return source.model_copy(update={"file": name})


def variant(lever, data, output):
    left_out, settings = WITHOUT[lever]
    recipe = read_recipe(RECIPE, SCALED | settings | {"validation": str(data / "validation.tsv")})
    sources = [shrink(a, data, output) for i, a in enumerate(recipe.train) if i not in left_out]
    recipe = recipe.model_copy(update={"train": sources})
    card = read_card(train(recipe, output / lever, data=output, threads=1))
    score, residues = card.validation, card.members["one-hot"]["residues_seen"]
    return [lever, score["q3"], score["q8"], f"{score['loss']:.4f}", residues]


def main(data, output, *levers):
    data, output = Path(data).absolute(), Path(output)
    output.mkdir(parents=True, exist_ok=True)
    rows = [variant(lever, data, output) for lever in levers or WITHOUT]
    print(Table("", ["Without", "Q3", "Q8", "Loss", "Residues seen"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
