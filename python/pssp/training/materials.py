"""Everything that a recipe's members train and are validated on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pssp.errors import InputError
from pssp.files import sha256
from pssp.inference.model import Model
from pssp.training.cache import ResidueCache, embeddings, soft_labels
from pssp.training.data import Pool, read_clusters, read_labelled
from pssp.training.recipe import Recipe
from pssp.training.start import Start, find_start
from pssp.training.validation import Validation


@dataclass(frozen=True, slots=True)
class Materials:
    recipe: Recipe
    pools: list[Pool]
    validation: Validation
    embeddings: ResidueCache | None
    start: Start | None


def checksums(recipe: Recipe, folder: Path, esm_folder: Path | None = None) -> list[dict[str, str]]:
    """The name, role and SHA-256 of every file that training reads; a teacher's is of its graphs."""
    files = [("train", folder / source.file) for source in recipe.train]
    files.append(("validation", folder / recipe.validation))
    for role, path in files:
        if not path.is_file():
            problem = f"no such file; name its folder with --data, or another file with --{role}"
            raise InputError.at(path, problem)
    found = [{"role": role, "file": path.name, "sha256": sha256(path)} for role, path in files]
    for teacher in (Model(a.teacher, esm_folder=esm_folder) for a in recipe.train if a.teacher):
        found.append({"role": "teacher", "file": teacher.path.name, "sha256": teacher.digest})
    if start := find_start(recipe):
        found.append({"role": "start", "file": start.path.name, "sha256": sha256(start.path)})
        found += [each | {"role": f"start: {each['role']}"} for each in start.card.data]
    return found


def origin(recipe: Recipe, data: list[dict[str, str]]) -> dict[str, Any]:
    """What decides the weights. Files count by their content, so that they can be moved."""
    ignored: Any = dict.fromkeys(["about", "export", "start", "validation"], True)
    ignored["train"] = {"__all__": {"file", "teacher"}}
    settings = recipe.model_dump(exclude=ignored, exclude_defaults=True)
    return {"recipe": settings, "data": [each["sha256"] for each in data]}


def gather(recipe: Recipe, folder: Path, threads: int, esm_folder: Path | None = None) -> Materials:
    """Read the files, and compute whatever embeddings and soft labels the cache lacks."""
    states = getattr(recipe.network, "states", 8)
    held_out = read_labelled(folder / recipe.validation, states)
    pools = []
    for source in recipe.train:
        clusters = read_clusters(source, folder / source.file, states)
        teacher = (
            soft_labels(Model(source.teacher, esm_folder=esm_folder)) if source.teacher else None
        )
        pools.append(Pool(source, clusters, teacher))
    embedded = (
        embeddings(recipe.language_model, folder=esm_folder) if recipe.language_model else None
    )
    if embedded:
        embedded.fill((chain.sequence for chain in held_out), threads)
    for pool in pools:
        for cache in filter(None, (embedded, pool.soft_labels)):
            cache.fill(pool.sequences, threads)
    validation = Validation(held_out, embedded, threads)
    return Materials(recipe, pools, validation, embedded, find_start(recipe))
