"""The trained model that a recipe's members start from."""

from dataclasses import dataclass
from pathlib import Path

from pssp.errors import InputError
from pssp.inference.model import locate
from pssp.inference.model_file import Card, read_card
from pssp.training.recipe import Recipe


@dataclass(frozen=True, slots=True)
class Start:
    path: Path
    card: Card


def find_start(recipe: Recipe) -> Start | None:
    """Refuses a model that lacks one of the recipe's members, or has another network."""
    if recipe.start is None:
        return None
    path, member = locate(recipe.start)
    if member:
        raise InputError(f"start takes a whole model; name {member} under encodings instead")
    card = read_card(path)
    if missing := [name for name in recipe.members if name not in card.members]:
        problem = f"there is no member {missing[0]} to start from, only {', '.join(card.members)}"
        raise InputError.at(path, problem)
    theirs = Recipe.model_validate(card.recipe)
    settings = [
        {"standardise": each.standardise} | each.network.model_dump(exclude={"dropout"})
        for each in (theirs, recipe)
    ]
    for name, value in settings[0].items():
        if value != settings[1].get(name):
            raise InputError.at(
                path, f"to start from this model, the recipe's {name} must be {value}"
            )
    return Start(path, card)
