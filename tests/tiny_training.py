"""A recipe and data that train in seconds."""

from pssp.inference.model import locate
from pssp.inference.model_file import read_card
from pssp.training.recipe import read_recipe
from pssp.training.run import train
from samples import learnable_table

RECIPE = """
encodings = ["morgan"]

[[train]]
file = "train.tsv"

[network]
kind = "gru"
width = 16
dropout = 0.1

[optimiser]
learning_rate = 0.03
average_steps = 3

[schedule]
epochs = 3
batch_proteins = 8
masking = 0.05
"""


FAST = read_card(locate("fast")[0]).recipe["network"]


def write_data(folder):
    (folder / "train.tsv").write_text(learnable_table(121))
    (folder / "validation.tsv").write_text(learnable_table(12, seed=1))
    (folder / "recipe.toml").write_text(RECIPE)
    return folder


def trained(data, output, members=(), **settings):
    settings = {name.replace("__", "."): value for name, value in settings.items()}
    return train(
        read_recipe(data / "recipe.toml", settings), output, data=data, members=members, threads=1
    )
