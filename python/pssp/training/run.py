"""Runs a recipe: trains its members, and writes the model."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from pssp.errors import InputError, PsspError
from pssp.files import PathLike
from pssp.inference.model_file import MODEL_FILE, Card, write_model
from pssp.parallel import thread_count
from pssp.training.checkpoint import resume
from pssp.training.hardware import limit_threads
from pssp.training.loop import Trainer
from pssp.training.materials import Materials, checksums, gather, origin
from pssp.training.recipe import Recipe

log = logging.getLogger(__name__)

_PATHS = "file", "start", "teacher", "validation"


def train(
    recipe: Recipe,
    output: PathLike,
    *,
    data: PathLike = ".",
    members: Sequence[str] = (),
    threads: int | None = None,
    esm_folder: Path | None = None,
) -> Path | None:
    """Train into the folder `output`, resuming what is there, and return the model's path.

    The recipe's files are in the folder `data`. With `members`, only those are trained, and the
    result is `None` until all the others have been too.
    """
    if unknown := set(members) - set(recipe.members):
        raise InputError(f"no member {unknown.pop()!r}; the recipe has {', '.join(recipe.members)}")
    threads = thread_count(threads)
    limit_threads(threads)
    files = checksums(recipe, Path(data), esm_folder)
    paths = [Path(output) / f"{name}.checkpoint.npz" for name in recipe.members]
    made_from = origin(recipe, files)
    for path in paths:
        resume(path, made_from)
    materials = gather(recipe, Path(data), threads, esm_folder)
    Path(output).mkdir(parents=True, exist_ok=True)

    def trainer(index: int) -> Trainer:
        return Trainer(materials, index, resume(paths[index], made_from), paths[index])

    for index, name in enumerate(recipe.members):
        if name in (members or [name]):
            try:
                with FileLock(paths[index].with_suffix(".lock"), timeout=0):
                    if not (member := trainer(index)).finished:
                        member.train()
            except Timeout:
                raise PsspError(f"another process is training {name} into {output}") from None
    trainers = list(map(trainer, range(len(paths))))
    if waiting := [each.name for each in trainers if not each.finished]:
        log.info("The model will be written once these are trained too: %s", ", ".join(waiting))
        return None
    return _write_model(Path(output) / MODEL_FILE, materials, trainers, files)


def _write_model(
    path: Path, materials: Materials, trainers: list[Trainer], files: list[dict[str, str]]
) -> Path:
    recipe, validation = materials.recipe, materials.validation
    networks = [trainer.best_network() for trainer in trainers]
    window = networks[0].window

    def export(*, int8: bool, temperature: float) -> tuple[list[bytes], list[Any]]:
        graphs = [
            network.export(trainer.features, int8=int8, temperature=temperature)
            for network, trainer in zip(networks, trainers, strict=True)
        ]
        return graphs, [validation.probabilities(graph, window) for graph in graphs]

    _, exact = export(int8=False, temperature=1)
    temperature = validation.temperature(exact) if recipe.export.calibrate else 1
    graphs, shipped = export(int8=recipe.export.int8, temperature=temperature)
    score = validation.accuracy(np.mean(shipped, 0))
    settings = recipe.model_dump(exclude={"about"}, exclude_none=True)
    for table in (settings, *settings["train"]):
        table |= {key: Path(table[key]).name for key in _PATHS if key in table}
    card = Card(
        tracks=["p3", "p8"] if networks[0].states == 8 else ["p3"],
        batched=False,
        overlap=0.25,
        window=window,
        language_model=recipe.language_model,
        members={
            trainer.name: {
                "parameters": network.count_params(),
                "best_epoch": trainer.checkpoint.best_epoch.epoch,
                "residues_seen": trainer.checkpoint.residues,
                "cpu_minutes": round(trainer.checkpoint.cpu_seconds / 60, 1),
                "validation": asdict(validation.accuracy(rows)),
                "encoding": None if recipe.language_model else trainer.features.tolist(),
            }
            for trainer, network, rows in zip(trainers, networks, shipped, strict=True)
        },
        about=recipe.about.model_dump(exclude_defaults=True),
        recipe=settings,
        data=files,
        temperature=temperature,
        validation=asdict(score),
        validation_float32=asdict(validation.accuracy(np.mean(exact, 0))),
    )
    seen = (sequence for pool in materials.pools for sequence in pool.sequences)
    write_model(path, card, graphs, seen, materials.start.path if materials.start else None)
    log.info("Wrote %s: validation %s", path, score)
    return path
