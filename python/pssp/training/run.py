"""Runs a recipe: trains its members, and writes the model."""

import logging
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from pssp.errors import InputError, PsspError
from pssp.files import PathLike
from pssp.inference.model_file import MODEL_FILE
from pssp.parallel import thread_count
from pssp.training.checkpoint import resume
from pssp.training.export import export_model, report_start
from pssp.training.hardware import limit_resources
from pssp.training.inputs import gather
from pssp.training.loop import Trainer
from pssp.training.provenance import checksums, origin, refuse_replacing
from pssp.training.recipe import Recipe

log = logging.getLogger(__name__)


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
    limit_resources(threads)
    files = checksums(recipe, Path(data), esm_folder)
    paths = [Path(output) / f"{name}.checkpoint.npz" for name in recipe.members]
    made_from = origin(recipe, files)
    for path in paths:
        resume(path, made_from)
    model_path = Path(output) / MODEL_FILE
    refuse_replacing(model_path, recipe, files)
    inputs = gather(recipe, Path(data), threads, esm_folder)
    Path(output).mkdir(parents=True, exist_ok=True)

    def trainer(index: int) -> Trainer:
        return Trainer(inputs, index, resume(paths[index], made_from), paths[index])

    for index, name in enumerate(recipe.members):
        if name in (members or [name]):
            try:
                with FileLock(paths[index].with_suffix(".lock"), timeout=0):
                    if not (member := trainer(index)).finished:
                        member.train()
            except Timeout:
                raise PsspError(f"another process is training {name} into {output}") from None
    trainers = list(map(trainer, range(len(paths))))
    if waiting := [member.name for member in trainers if not member.finished]:
        log.info("The model will be written once these are trained too: %s", ", ".join(waiting))
        return None
    export_model(model_path, inputs, trainers, files)
    report_start(inputs, esm_folder)
    return model_path
