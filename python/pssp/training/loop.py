"""Trains one member of an ensemble, from wherever its checkpoint stopped."""

import math
import time
from contextlib import nullcontext
from dataclasses import astuple, fields
from functools import partial
from pathlib import Path
from typing import Any

import keras

from pssp.errors import PsspError
from pssp.inference.esm import CHECKPOINTS
from pssp.inference.model_file import read_graph
from pssp.outputs import write_text
from pssp.training.batches import Batches, Collator, Masking, residue_table
from pssp.training.checkpoint import Checkpoint, Epoch
from pssp.training.data import Example, plan_epoch
from pssp.training.hardware import mirrored_strategy
from pssp.training.materials import Materials
from pssp.training.networks.base import Network, cross_entropy
from pssp.training.networks.build import build_network
from pssp.training.networks.restore import restore
from pssp.training.optimisers import build_optimiser
from pssp.training.progress import Progress

SECONDS_BETWEEN_CHECKPOINTS = 120


class Trainer:
    def __init__(
        self, materials: Materials, index: int, checkpoint: Checkpoint, path: Path
    ) -> None:
        recipe = materials.recipe
        self.materials = materials
        self.name = recipe.members[index]
        self.checkpoint = checkpoint
        self._path = path
        self._seed = recipe.seed + index
        self._plan = partial(plan_epoch, materials.pools, recipe.schedule, self._seed)
        if materials.embeddings:
            self.features: Any = CHECKPOINTS[recipe.encodings[index]].width
        else:
            self.features = residue_table(recipe.encodings[index], standardise=recipe.standardise)  # type: ignore[arg-type]

    @property
    def finished(self) -> bool:
        schedule, done = self.materials.recipe.schedule, len(self.checkpoint.history)
        stalled = done - self.checkpoint.best_epoch.epoch if done else 0
        return done >= schedule.epochs or stalled >= (schedule.patience or math.inf)

    def network(self) -> Network:
        """A network with this member's random weights."""
        keras.utils.set_random_seed(self._seed)
        embedded = isinstance(self.features, int)
        width = self.features if embedded else self.features.shape[1]
        return build_network(self.materials.recipe.network, width, embedded=embedded)

    def best_network(self) -> Network:
        network = self.network()
        network.set_weights(self.checkpoint.best)
        return network

    def train(self) -> None:
        recipe, checkpoint = self.materials.recipe, self.checkpoint
        sizes = [len(self._plan(epoch)) for epoch in range(recipe.schedule.epochs)]
        strategy = mirrored_strategy()
        with strategy.scope() if strategy else nullcontext():
            self._network = network = self.network()
            optimiser = build_optimiser(recipe.optimiser, sum(sizes))
            # XLA would compile again for every length, and is slower on a CPU.
            network.compile(optimiser, cross_entropy, jit_compile=keras.backend.backend() == "jax")
            optimiser.build(network.trainable_variables)
        if (start := self.materials.start) and not checkpoint.variables:
            restore(network, self.features, read_graph(start.path, self.name))
            before = start.card.members[self.name]
            checkpoint.residues = before["residues_seen"]
            checkpoint.cpu_seconds = before["cpu_minutes"] * 60
        self._variables = network.variables + optimiser.variables
        for variable, value in zip(self._variables, checkpoint.variables, strict=False):
            variable.assign(value)
        collate = Collator(
            self.materials.embeddings or self.features,
            network.states,
            recipe.schedule.ss3_weight,
            strategy.num_replicas_in_sync if strategy else 1,
        )
        masking = Masking(recipe.schedule.masking, self._seed, sum(sizes))
        self._steps = sum(sizes[: len(checkpoint.history)]) + checkpoint.batch
        self._progress = Progress(sum(sizes), self._steps)
        self._saved_at, self._cpu_at = time.monotonic(), time.process_time()
        while not self.finished:
            self._remaining = self._plan(len(checkpoint.history))[checkpoint.batch :]
            self._earlier_loss = checkpoint.loss_sum
            if self._remaining:
                callback = keras.callbacks.LambdaCallback(on_train_batch_end=self._after_batch)
                batches = Batches(self._remaining, collate, masking, self._steps)
                network.fit(batches, shuffle=False, verbose=0, callbacks=[callback])
            self._after_epoch()

    def _after_batch(self, index: int, logs: dict[str, float]) -> None:
        checkpoint, loss = self.checkpoint, float(logs["loss"])
        if not math.isfinite(loss):
            raise PsspError(f"{self.name} diverged; lower the learning rate or set clip_norm")
        batch: list[Example] = self._remaining[index]
        self._steps += 1
        checkpoint.batch += 1
        checkpoint.residues += sum(map(len, batch))
        checkpoint.loss_sum = self._earlier_loss + loss * (index + 1)
        self._progress.report(self._steps, f"{self._label()}: loss {loss:.4f}")
        if time.monotonic() - self._saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            self._save()

    def _after_epoch(self) -> None:
        checkpoint, network, validation = self.checkpoint, self._network, self.materials.validation
        graph = network.export(self.features, int8=False)
        score = validation.accuracy(validation.probabilities(graph, network.window))
        self._progress.report(self._steps, f"{self._label()}: validation {score}", always=True)
        self._count_cpu()
        loss = checkpoint.loss_sum / checkpoint.batch
        epoch = Epoch(
            len(checkpoint.history) + 1,
            round(loss, 5),
            round(score.loss, 5),
            score.q3,
            score.q8,
            checkpoint.residues,
            round(checkpoint.cpu_seconds, 1),
        )
        checkpoint.history.append(epoch)
        checkpoint.batch, checkpoint.loss_sum = 0, 0
        if checkpoint.best_epoch is epoch:
            checkpoint.best = network.get_weights()
        rows = [[column.name for column in fields(Epoch)], *map(astuple, checkpoint.history)]
        lines = (
            "\t".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows
        )
        write_text(self._path.with_name(f"{self.name}.history.tsv"), lines)
        self._save()

    def _label(self) -> str:
        epochs = self.materials.recipe.schedule.epochs
        return f"{self.name}, epoch {len(self.checkpoint.history) + 1} of {epochs}"

    def _count_cpu(self) -> None:
        now = time.process_time()
        self.checkpoint.cpu_seconds += now - self._cpu_at
        self._cpu_at = now

    def _save(self) -> None:
        if keras.backend.backend() == "jax":  # which holds the state outside the variables
            self._network.jax_state_sync()
        self._count_cpu()
        self.checkpoint.variables = [keras.ops.convert_to_numpy(each) for each in self._variables]
        self.checkpoint.save(self._path)
        self._saved_at = time.monotonic()
