"""Models on a folder of test sets: the counterpart of Tables 3 to 5 of Trinh and Kumar (2024)."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pssp.errors import InputError
from pssp.files import PathLike, stem
from pssp.formats.readers import holds_labels, read_labels
from pssp.inference.model import Model, locate
from pssp.inference.model_file import count_trained_on, read_card
from pssp.inference.predict import predict
from pssp.report.tables import Cell, Table, counted
from pssp.scoring.scores import Scores, score

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Result:
    """Attributes:
    trained_on: The set's sequences that are, letter for letter, in the model's training data.
    related: Whether the model's card says that its training data holds relatives of the set.
    """

    test_set: str
    model: str
    scores: Scores
    trained_on: int
    related: bool


def benchmark(
    folder: PathLike, models: Sequence[str], *, members: bool = False, threads: int | None = None
) -> list[Result]:
    """Score each model on each file of labels in `folder`; with `members`, on each member first."""
    found = sorted(Path(folder).glob("[!.]*")) if os.path.isdir(folder) else [Path(folder)]
    sets = [(stem(path), read_labels(path)) for path in found if holds_labels(path)]
    if not sets:
        raise InputError.at(folder, "it holds no test set")
    results = []
    for name in [each for model in models for each in _with_members(model)] if members else models:
        model = Model(name)
        for test_set, chains in sets:
            log.info("%s on %s", name, test_set)
            scores = score(chains, predict(chains, model, threads=threads, allow_dna=True))
            seen = count_trained_on(model.path, (chain.sequence for chain in chains))
            related = any(map(test_set.startswith, model.card.about.get("related_test_sets", [])))
            results.append(Result(test_set, name, scores, seen, related))
    return results


def _with_members(model: str) -> list[str]:
    path, member = locate(model)
    names = list(read_card(path).members)
    return [f"{model}:{name}" for name in names if len(names) > 1 and not member] + [model]


def benchmark_tables(results: Sequence[Result]) -> list[Table]:
    first: dict[str, Scores] = {}
    accuracy: list[list[Cell]] = []
    f1: list[list[Cell]] = []
    for result in sorted(results, key=lambda each: each.test_set):
        scores, baseline = result.scores, first.setdefault(result.test_set, result.scores)
        pairs = (scores.q3, baseline.q3), (scores.q8, baseline.q8)
        gains = [f"{a - b:+.2f}" if a and b and scores is not baseline else None for a, b in pairs]
        overlap = (
            counted(result.trained_on, "chain")
            if result.trained_on
            else "relatives" * result.related
        )
        labels = [result.test_set + "*" * bool(overlap), result.model]
        accuracy.append(
            [*labels, scores.chains, scores.q3, scores.q8, scores.sov99, *gains, overlap]
        )
        f1.append([*labels, *(scores.three_states.per_state[state]["f1"] for state in "CEH")])
    header = ["Set", "Model", "Chains", "Q3", "Q8", "SOV'99", "Q3 gain", "Q8 gain", "Overlap"]
    note = "Gains are over the first model. * The model's training data overlaps this set."
    return [
        Table("Accuracy over residues", header, accuracy, note, labels=2),
        Table("F1", ["Set", "Model", "Coil", "Strand", "Helix"], f1, labels=2),
    ]
