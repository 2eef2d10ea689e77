"""What a run is made from, so that nothing made from something else is resumed or replaced."""

from pathlib import Path
from typing import Any

from pssp.errors import InputError
from pssp.files import sha256
from pssp.inference.model import Model
from pssp.inference.model_file import read_card
from pssp.training.recipe import Recipe
from pssp.training.start import find_start

_USUAL_VALIDATION = "validation.tsv"


def validation_files(recipe: Recipe, folder: Path) -> list[Path]:
    """Empty where the recipe names none and the folder has none under the usual name."""
    if recipe.validation is None:
        return [path for path in [folder / _USUAL_VALIDATION] if path.is_file()]
    names = [recipe.validation] if isinstance(recipe.validation, str) else recipe.validation
    return [folder / name for name in names]


def checksums(recipe: Recipe, folder: Path, esm_folder: Path | None = None) -> list[dict[str, str]]:
    """The name, role and SHA-256 of every file that training reads; a teacher's is of its graphs."""
    files = [("train", folder / name) for source in recipe.train for name in source.files]
    files += [("validation", path) for path in validation_files(recipe, folder)]
    for role, path in files:
        if not path.is_file():
            problem = f"no such file; name its folder with --data, or another file with --{role}"
            raise InputError.at(path, problem)
    found = [{"role": role, "file": path.name, "sha256": sha256(path)} for role, path in files]
    for name in filter(None, (source.teacher for source in recipe.train)):
        teacher = Model(name, esm_folder=esm_folder)
        found.append({"role": "teacher", "file": teacher.path.name, "sha256": teacher.digest})
    if start := find_start(recipe):
        found.append({"role": "start", "file": start.path.name, "sha256": sha256(start.path)})
        found += [entry | {"role": f"start: {entry['role']}"} for entry in start.card.data]
    return found


def origin(recipe: Recipe, files: list[dict[str, str]]) -> dict[str, Any]:
    """What decides the weights. Files count by their content, so that they can be moved."""
    ignored: Any = dict.fromkeys(["about", "export", "start", "validation"], True)
    ignored["train"] = {"__all__": {"file", "teacher", "tracks_file"}}
    settings = recipe.model_dump(exclude=ignored, exclude_defaults=True)
    for source in settings.get("train", []):
        if "withhold" in source:
            source["withhold"] = sorted(source["withhold"])
    return {"recipe": settings, "data": [entry["sha256"] for entry in files]}


def refuse_replacing(path: Path, recipe: Recipe, files: list[dict[str, str]]) -> None:
    """Raise if a model at `path` is anything but an earlier export of this same run."""
    if not path.exists():
        return
    if (start := find_start(recipe)) and start.path.samefile(path):
        raise InputError.at(path, "the run starts from this model; train into another folder")
    card = read_card(path)
    if origin(Recipe.from_card(card.recipe), card.data) != origin(recipe, files):
        problem = "this model is from another recipe or other data; train into another folder"
        raise InputError.at(path, problem)
