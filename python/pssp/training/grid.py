"""Trains a recipe once for each combination of settings, as for Table 2 of Trinh and Kumar."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pssp.errors import InputError
from pssp.files import PathLike
from pssp.inference.model_file import Card, read_card
from pssp.jobs.file_names import file_name
from pssp.training.recipe import read_recipe, with_files
from pssp.training.run import train


def search(
    recipe: PathLike,
    varied: Mapping[str, Sequence[Any]],
    output: PathLike,
    *,
    settings: Mapping[str, Any] | None = None,
    data: PathLike = ".",
    train_file: PathLike | None = None,
    validation: PathLike | None = None,
    threads: int | None = None,
) -> Iterator[tuple[dict[str, Any], Card]]:
    """Yield each point and its model's card. Each has a folder in `output`, from which it resumes."""
    if not all(isinstance(values, list | tuple) and values for values in varied.values()):
        raise InputError("give each varied setting a list of values, as in network.width=[200,300]")
    points = [dict(zip(varied, values, strict=True)) for values in product(*varied.values())]
    recipes = [read_recipe(recipe, {**(settings or {}), **point}) for point in points]
    for point, chosen in zip(points, recipes, strict=True):
        folder = Path(output) / file_name(
            "_".join(f"{name}-{value}" for name, value in point.items())
        )
        if path := train(
            with_files(chosen, train_file, validation), folder, data=data, threads=threads
        ):
            yield point, read_card(path)
