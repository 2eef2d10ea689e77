"""Everything that a recipe's members train and are validated on."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pssp.errors import InputError
from pssp.inference.model import Model
from pssp.records import Chain
from pssp.tracks import NUMBERS
from pssp.training.cache import ResidueCache, Teacher, embeddings
from pssp.training.plan import Pool
from pssp.training.provenance import validation_files
from pssp.training.recipe import STATE_TRACKS, Recipe, Source
from pssp.training.sources import hold_out, read_clusters, read_ids, read_labelled
from pssp.training.start import Start, find_start
from pssp.training.validation import Validation

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TrainingInputs:
    """Attributes:
    loss_weights: The tracks that the networks learn, in order, and their weights.
    """

    recipe: Recipe
    loss_weights: dict[str, float]
    pools: list[Pool]
    validation: Validation
    embeddings: ResidueCache | None
    start: Start | None


def gather(
    recipe: Recipe, folder: Path, threads: int, esm_folder: Path | None = None
) -> TrainingInputs:
    """Read the files, and compute whatever embeddings and teachers' outputs the cache lacks."""
    pools = [_read_pool(source, recipe, folder, esm_folder) for source in recipe.train]
    held_out = _validation_chains(recipe, folder, pools)
    loss_weights, start = _learnable(recipe, pools), find_start(recipe)
    if start and (dropped := [name for name in start.card.tracks if name not in loss_weights]):
        log.warning("Unlike its start, the new model will not predict %s", ", ".join(dropped))
    embedded = None
    if recipe.language_model:
        embedded = embeddings(recipe.language_model, folder=esm_folder)
    validation = Validation(held_out, embedded, threads)
    for pool in pools:
        for cache in filter(None, (embedded, pool.teacher)):
            cache.fill(pool.sequences, threads)
    return TrainingInputs(recipe, loss_weights, pools, validation, embedded, start)


def _read_pool(source: Source, recipe: Recipe, folder: Path, esm_folder: Path | None) -> Pool:
    return Pool(
        source,
        read_clusters(source, folder, recipe.states, recipe.tracks),
        Teacher(Model(source.teacher, esm_folder=esm_folder)) if source.teacher else None,
        {labels: read_ids(folder / name) for labels, name in source.withhold.items()},
    )


def _validation_chains(recipe: Recipe, folder: Path, pools: list[Pool]) -> list[Chain]:
    """Without a validation file, they are taken out of the first of `pools`."""
    if paths := validation_files(recipe, folder):
        return [chain for path in paths for chain in read_labelled(path, recipe.states)]
    path = folder / pools[0].source.file
    clusters, held_out = hold_out(pools[0].clusters, path)
    pools[0] = replace(pools[0], clusters=clusters)
    log.warning(
        "No validation file was given, so %s chain(s) of %s are held out. "
        "Their relatives among the training chains may flatter the score.",
        f"{len(held_out):,}",
        path.name,
    )
    return held_out


def _learnable(recipe: Recipe, pools: Sequence[Pool]) -> dict[str, float]:
    """The recipe's tracks, less those that neither a chain nor a teacher has."""
    labels = {name for pool in pools for chain in pool.chains for name in chain.tracks}
    taught = {name for pool in pools if pool.teacher for name in pool.teacher.tracks}
    if not (recipe.start or taught or labels & {"ss3", "ss8"}):
        raise InputError("no training chain has states; add a column ss8, or start from a model")
    learnable = {}
    for name, weight in recipe.loss_weights.items():
        if name in STATE_TRACKS[8] or name in taught or NUMBERS[name].observed in labels:
            learnable[name] = weight
        else:
            log.warning("No training chain has %s, so it is not learned", NUMBERS[name].observed)
    if recipe.freeze and list(learnable) == STATE_TRACKS[8]:
        raise InputError("with freeze only further tracks are learned, and there are none")
    return learnable
