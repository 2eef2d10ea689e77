"""Turns a run's trained members into a model file."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pssp.alphabets import encode_residues
from pssp.graphs.builder import Graph, InputRange
from pssp.inference.model import Model
from pssp.inference.model_file import Card, read_graph, write_model
from pssp.inference.runtime import open_graph
from pssp.tracks import Floats
from pssp.training.calibration import calibrate
from pssp.training.inputs import TrainingInputs
from pssp.training.loop import Trainer
from pssp.training.networks.base import Calibration, Network
from pssp.training.networks.restore import stored_input_ranges

log = logging.getLogger(__name__)

_SCALE_SAMPLE = 200
_UNCLIPPED_SHARE = 0.75
"""Fixed int8 scales cover every value in this share of the sampled training chains."""


def export_model(
    path: Path, inputs: TrainingInputs, trainers: Sequence[Trainer], files: list[dict[str, str]]
) -> None:
    recipe, validation, tracks = inputs.recipe, inputs.validation, list(inputs.loss_weights)
    networks = [trainer.best_network() for trainer in trainers]
    members = list(zip(trainers, networks, strict=True))
    exact = [
        validation.outputs(network.runner(network.export(trainer.features)))
        for trainer, network in members
    ]
    calibration = calibrate(validation, exact, tracks) if recipe.export.calibrate else Calibration()
    frozen_from = inputs.start if recipe.freeze else None
    if frozen_from:  # another temperature, or other int8 scales, would change the states
        calibration = replace(calibration, temperature=frozen_from.card.temperature)
    graphs, shipped = [], []
    for trainer, network in members:
        fixed = recipe.export.int8 and network.batched
        ranges = input_ranges(network, trainer.features, inputs) if fixed else None
        if ranges and frozen_from:
            kept = stored_input_ranges(read_graph(frozen_from.path, trainer.name))
            kept = kept[: network.frozen_products]
            ranges[: len(kept)] = kept
        graph = Graph(int8=recipe.export.int8, input_ranges=ranges)
        graphs.append(network.export(trainer.features, graph, calibration))
        shipped.append(validation.outputs(network.runner(graphs[-1])))
    accuracy = validation.accuracy(np.mean(shipped, 0), tracks)
    card = Card(
        tracks=tracks,
        batched=networks[0].batched,
        window=networks[0].window,
        overlap=networks[0].overlap,
        language_model=recipe.language_model,
        members={
            trainer.name: {
                "parameters": network.count_params(),
                "best_epoch": trainer.best_epoch.epoch,
                "residues_seen": trainer.checkpoint.residues,
                "cpu_minutes": round(trainer.checkpoint.cpu_seconds / 60, 1),
                "validation": validation.accuracy(outputs, tracks).for_card(),
                "encoding": None if recipe.language_model else trainer.features.tolist(),
            }
            for (trainer, network), outputs in zip(members, shipped, strict=True)
        },
        about=recipe.about.model_dump(exclude_defaults=True),
        recipe=recipe.for_card(),
        data=files,
        temperature=calibration.temperature,
        validation=accuracy.for_card(),
        validation_float32=validation.accuracy(np.mean(exact, 0), tracks).for_card(),
    )
    seen = (chain.sequence for pool in inputs.pools for chain in pool.chains)
    write_model(path, card, graphs, seen, inputs.start.path if inputs.start else None)
    log.info("Wrote %s: validation %s", path, accuracy)


def report_start(inputs: TrainingInputs, esm_folder: Path | None) -> None:
    """Log the score of the model that the run started from, on the same chains."""
    if inputs.start:
        model = Model(inputs.start.path, esm_folder=esm_folder)
        outputs = inputs.validation.outputs(model.outputs)
        accuracy = inputs.validation.accuracy(outputs, model.card.tracks)
        log.info("Started from %s: validation %s", inputs.recipe.start, accuracy)


def input_ranges(
    network: Network, features: Floats | int, inputs: TrainingInputs
) -> list[InputRange]:
    """The range of what enters each int8 product, on a sample of the training chains."""
    sequences = [sequence for pool in inputs.pools for sequence in pool.sequences]
    probe = Graph(int8=False)
    network.export(features, probe)
    session = open_graph(probe.serialise_extremes())
    extremes = []
    for sequence in sequences[:: -(-len(sequences) // _SCALE_SAMPLE)]:
        rows = inputs.embeddings[sequence] if inputs.embeddings else encode_residues(sequence)
        extremes.append(session.run(["extremes"], {"inputs": rows[None]})[0])
    least, greatest = np.moveaxis(np.array(extremes), -1, 0)
    lows, highs = (
        np.quantile(least, 1 - _UNCLIPPED_SHARE, 0),
        np.quantile(greatest, _UNCLIPPED_SHARE, 0),
    )
    return [InputRange(float(low), float(high)) for low, high in zip(lows, highs, strict=True)]
