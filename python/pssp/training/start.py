"""The trained model that a recipe's members start from."""

from dataclasses import dataclass
from pathlib import Path

from pssp.errors import InputError
from pssp.inference.model import locate
from pssp.inference.model_file import Card, read_card
from pssp.training.recipe import BiLSTMSettings, BlocksSettings, Recipe


@dataclass(frozen=True, slots=True)
class Start:
    path: Path
    card: Card
    network: BlocksSettings | BiLSTMSettings


def find_start(recipe: Recipe) -> Start | None:
    """Refuses a model that lacks one of the recipe's members, or whose network does not fit."""
    if recipe.start is None:
        return None
    path, member = locate(recipe.start)
    if member:
        raise InputError(f"start takes a whole model; name {member} under encodings instead")
    card = read_card(path)
    if missing := [name for name in recipe.members if name not in card.members]:
        problem = f"there is no member {missing[0]} to start from, only {', '.join(card.members)}"
        raise InputError.at(path, f"{problem}; leave out encodings to take those")
    earlier = Recipe.from_card(card.recipe)
    if not isinstance(earlier.network, BlocksSettings | BiLSTMSettings):
        raise InputError.at(path, "only networks of kind blocks or bilstm can be started from")
    if need := _unmet_need(earlier, recipe):
        problem = f"to start from this model, the recipe's {need}"
        raise InputError.at(path, f"{problem}; leave out [network] to take the model's")
    return Start(path, card, earlier.network)


def _unmet_need(earlier: Recipe, recipe: Recipe) -> str | None:
    """A recipe keeps the earlier network, but may add or drop blocks at the end of either stack."""
    needed, given = (
        {"standardise": one.standardise} | one.network.model_dump(exclude={"dropout"})
        for one in (earlier, recipe)
    )
    for name, value in needed.items():
        if name == "track_blocks" and not recipe.tracks:
            continue
        if name in ("blocks", "track_blocks"):
            old, new = str(value), str(given[name])
            asked = name in recipe.network.model_fields_set
            would_change_frozen_states = recipe.freeze and name == "blocks"
            drops = old.startswith(new) and asked and not would_change_frozen_states
            if not (drops or new.startswith(old)):
                return f"{name} must begin with {value}"
        elif given[name] != value:
            return f"{name} must be {value}"
    return None
