"""Trains one member of an ensemble, from wherever its checkpoint stopped."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, partial
from pathlib import Path
from typing import Any

import keras

from pssp.errors import PsspError
from pssp.inference.esm import LANGUAGE_MODELS
from pssp.inference.model_file import read_graph
from pssp.outputs import write_text
from pssp.training.batches import Batches, Collator, Masking, residue_table
from pssp.training.checkpoint import Checkpoint, Epoch
from pssp.training.hardware import mirrored_strategy
from pssp.training.inputs import TrainingInputs
from pssp.training.losses import weighted_loss
from pssp.training.networks.base import Network
from pssp.training.networks.build import build_network
from pssp.training.networks.restore import inherit, restore
from pssp.training.optimisers import build_optimiser
from pssp.training.packing import Packing
from pssp.training.plan import Example, plan_epoch
from pssp.training.progress import ProgressLog
from pssp.training.recipe import STATE_TRACKS, NetworkSettings
from pssp.training.start import Start

SECONDS_BETWEEN_CHECKPOINTS = 120


class Trainer:
    def __init__(
        self, inputs: TrainingInputs, index: int, checkpoint: Checkpoint, path: Path
    ) -> None:
        recipe = inputs.recipe
        self.inputs = inputs
        self.name = recipe.members[index]
        self.checkpoint = checkpoint
        self._path = path
        self._seed = recipe.seed + index
        self._packing = Packing.of(recipe)
        self._plan: Callable[[int], list[list[Example]]] = partial(
            plan_epoch, inputs.pools, recipe.schedule, self._seed, packing=self._packing
        )
        if self._packing:  # each plan is needed twice, and a GPU would wait for it the second time
            self._plan = cache(self._plan)
        if inputs.embeddings:
            self.features: Any = LANGUAGE_MODELS[recipe.encodings[index]].width
        else:
            self.features = residue_table(recipe.encodings[index], standardise=recipe.standardise)  # type: ignore[arg-type]

    @property
    def finished(self) -> bool:
        schedule, done = self.inputs.recipe.schedule, len(self.checkpoint.history)
        stalled = done - self.best_epoch.epoch if done else 0
        return done >= schedule.epochs or stalled >= (schedule.patience or math.inf)

    @property
    def best_epoch(self) -> Epoch:
        """The first with the highest validation Q3; or the last, if asked or the states are frozen."""
        history, recipe = self.checkpoint.history, self.inputs.recipe
        if recipe.freeze or recipe.schedule.keep == "last":
            return history[-1]
        return max(history, key=lambda epoch: epoch.validation_q3)

    def network(self) -> Network:
        """A network with this member's random weights."""
        keras.utils.set_random_seed(self._seed)
        network = self._build(self.inputs.recipe.network, list(self.inputs.loss_weights))
        if self.inputs.recipe.freeze:
            network.freeze()
        return network

    def _build(self, settings: NetworkSettings, tracks: Sequence[str]) -> Network:
        embedded = isinstance(self.features, int)
        width = self.features if embedded else self.features.shape[1]
        further_tracks = [name for name in tracks if name not in STATE_TRACKS[8]]
        return build_network(settings, width, further_tracks, embedded=embedded)

    def best_network(self) -> Network:
        """With `start_share`, the weights that it inherited move that far back. New ones stay."""
        network = self.network()
        network.set_weights(self.checkpoint.best)
        if (start := self.inputs.start) and (share := self.inputs.recipe.export.start_share):
            inherit(network, self._restored(start))
            pairs = zip(network.get_weights(), self.checkpoint.best, strict=True)
            network.set_weights([best + share * (first - best) for first, best in pairs])
        return network

    def train(self) -> None:
        recipe, checkpoint = self.inputs.recipe, self.checkpoint
        sizes = [len(self._plan(epoch)) for epoch in range(recipe.schedule.epochs)]
        strategy = mirrored_strategy()
        with strategy.scope() if strategy else nullcontext():
            self._network = network = self.network()
            optimiser = build_optimiser(recipe.optimiser, sum(sizes))
            # XLA would compile again for every length, and is slower on a CPU.
            network.compile(
                optimiser,
                weighted_loss(network.tracks),
                jit_compile=keras.backend.backend() == "jax",
            )
            optimiser.build(network.trainable_variables)
        if (start := self.inputs.start) and not checkpoint.variables:
            self._start_from(start)
        self._variables = network.variables + optimiser.variables
        for variable, value in zip(self._variables, checkpoint.variables, strict=False):
            variable.assign(value)
        collate = Collator(
            self.inputs.embeddings or self.features,
            self.inputs.loss_weights,
            strategy.num_replicas_in_sync if strategy else 1,
            self._packing,
        )
        masking = Masking(recipe.schedule.masking, self._seed, sum(sizes))
        self._steps = sum(sizes[: len(checkpoint.history)]) + checkpoint.batch
        self._progress = ProgressLog(sum(sizes), self._steps)
        self._saved_at, self._cpu_at = time.monotonic(), time.process_time()
        while not self.finished:
            self._remaining = self._plan(len(checkpoint.history))[checkpoint.batch :]
            self._earlier_loss = checkpoint.loss_sum
            self._keep_latest_weights()
            if self._remaining:
                callback = keras.callbacks.LambdaCallback(
                    on_train_batch_end=self._after_batch, on_epoch_end=self._keep_latest_weights
                )
                batches = Batches(self._remaining, collate, masking, self._steps)
                network.fit(batches, shuffle=False, verbose=0, callbacks=[callback])
            optimiser.finalize_variable_values(network.trainable_variables)
            self._after_epoch()
            network.set_weights(self._latest_weights)
            self._save()

    def _restored(self, start: Start) -> Network:
        earlier = self._build(start.network, start.card.tracks)
        restore(earlier, read_graph(start.path, self.name))
        return earlier

    def _start_from(self, start: Start) -> None:
        inherit(self._network, self._restored(start))
        self.checkpoint.residues = start.card.members[self.name]["residues_seen"]
        self.checkpoint.cpu_seconds = start.card.members[self.name]["cpu_minutes"] * 60

    def _keep_latest_weights(self, *_: object) -> None:
        """With `average_steps`, an epoch ends on averaged weights, but the next goes on from these."""
        self._latest_weights = self._network.get_weights()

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
        checkpoint, network, validation = self.checkpoint, self._network, self.inputs.validation
        outputs = validation.outputs(network.runner(network.export(self.features)))
        score = validation.accuracy(outputs, network.tracks, segments=False)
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
            score.tracks,
        )
        checkpoint.history.append(epoch)
        checkpoint.batch, checkpoint.loss_sum = 0, 0
        if self.best_epoch is epoch:
            checkpoint.best = network.get_weights()
        rows: list[Sequence[object]] = [list(epoch.cells())]
        rows += [list(row.cells().values()) for row in checkpoint.history]
        lines = (
            "\t".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows
        )
        write_text(self._path.with_name(f"{self.name}.history.tsv"), lines)

    def _label(self) -> str:
        epochs = self.inputs.recipe.schedule.epochs
        return f"{self.name}, epoch {len(self.checkpoint.history) + 1} of {epochs}"

    def _count_cpu(self) -> None:
        now = time.process_time()
        self.checkpoint.cpu_seconds += now - self._cpu_at
        self._cpu_at = now

    def _save(self) -> None:
        if keras.backend.backend() == "jax":  # which holds the state outside the variables
            self._network.jax_state_sync()
        self._count_cpu()
        self.checkpoint.variables = [
            keras.ops.convert_to_numpy(variable) for variable in self._variables
        ]
        self.checkpoint.save(self._path)
        self._saved_at = time.monotonic()
