"""Models on test sets: the counterpart of Tables 3 to 5 of Trinh and Kumar (2024)."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pssp.errors import InputError, list_some
from pssp.files import PathLike, source_name, stem
from pssp.formats.readers import holds_labels, read_labels
from pssp.inference.model import Model, load_model
from pssp.inference.model_file import count_trained_on
from pssp.inference.predict import predict
from pssp.records import Chain
from pssp.report.score_tables import tracks_table
from pssp.report.tables import Cell, Table, counted
from pssp.scoring.matching import match
from pssp.scoring.paired_scores import score_matching
from pssp.scoring.result import Scores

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

    def to_dict(self) -> dict[str, Any]:
        """An item of what `pssp benchmark --json` prints."""
        return {
            "set": self.test_set,
            "model": self.model,
            "trained_on": self.trained_on,
            "related": self.related,
            **self.scores.to_dict(),
        }


def benchmark(
    folder: PathLike,
    models: PathLike | Model | Sequence[PathLike | Model] = "default",
    *,
    members: bool = False,
    threads: int | None = None,
) -> list[Result]:
    """Score each model on a file of labels, or on each one in a folder.

    With `members`, each member of an ensemble is first scored alone.
    """
    test_sets = _read_test_sets(folder)
    results = []
    for given in [models] if isinstance(models, str | os.PathLike | Model) else models:
        ensemble = load_model(given)
        names = list(ensemble.members) if members and len(ensemble.members) > 1 else []
        for model in [*map(ensemble.member, names), ensemble]:
            results += [_result(model, name, chains, threads) for name, chains in test_sets]
    return results


def _read_test_sets(folder: PathLike) -> list[tuple[str, list[Chain]]]:
    if not os.path.isdir(folder):
        return [(stem(source_name(folder)), _read_test_set(folder))]
    found = sorted(Path(folder).glob("[!.]*"))
    paths = list(filter(holds_labels, found))
    if not paths:
        raise InputError.at(folder, "it holds no test set")
    if skipped := [path.name for path in found if path not in paths]:
        log.warning("%s: no labels in %s", folder, list_some(skipped))
    stems = list(map(stem, paths))
    return [
        (name if stems.count(name) == 1 else path.name, _read_test_set(path))
        for name, path in zip(stems, paths, strict=True)
    ]


def _read_test_set(path: PathLike) -> list[Chain]:
    chains = read_labels(path)
    if lacking := [chain.id for chain in chains if not chain.sequence]:
        problem = (
            f"a test set needs sequences to predict, but there is none for {list_some(lacking)}"
        )
        raise InputError.at(source_name(path), problem)
    return chains


def _result(model: Model, test_set: str, chains: list[Chain], threads: int | None) -> Result:
    log.info("%s on %s", model.name, test_set)
    try:
        predictions = predict(chains, model, threads=threads, allow_dna=True)
        scores = score_matching(match(chains, predictions))
    except InputError as error:
        raise InputError.at(test_set, str(error)) from None
    if not scores.chains:
        log.warning("%s predicts none of the tracks that %s has labels for", model.name, test_set)
    related_sets = model.card.about.get("related_test_sets", [])
    return Result(
        test_set,
        model.name,
        scores,
        trained_on=count_trained_on(model.path, (chain.sequence for chain in chains)),
        related=any(test_set.lower().startswith(name.lower()) for name in related_sets),
    )


def benchmark_tables(results: Sequence[Result]) -> list[Table]:
    results = sorted(results, key=lambda result: result.test_set)
    baselines: dict[str, Scores] = {}
    accuracy: list[list[Cell]] = []
    f1: list[list[Cell]] = []
    for result in results:
        scores, baseline = result.scores, baselines.setdefault(result.test_set, result.scores)
        gains = [_gain(scores.q3, baseline.q3), _gain(scores.q8, baseline.q8)]
        accuracy.append(
            [
                *_labels(result),
                *(scores.chains, scores.q3, scores.q8, scores.sov99),
                *([None, None] if scores is baseline else gains),
                _overlap(result),
            ]
        )
        if scores.alphabets:
            per_state = scores.three_states.per_state
            f1.append([*_labels(result), *(per_state[state]["f1"] for state in "CEH")])
    header = ["Set", "Model", "Chains", "Q3", "Q8", "SOV'99", "Q3 gain", "Q8 gain", "Overlap"]
    note = "Gains are over the first model. * The model's training data overlaps this set."
    tables = [
        Table("Accuracy over residues", header, accuracy, note, labels=2),
        Table("F1", ["Set", "Model", "Coil", "Strand", "Helix"], f1, labels=2),
        tracks_table(["Set", "Model"], [(_labels(result), result.scores) for result in results]),
    ]
    return [table for table in tables if table.rows]


def _labels(result: Result) -> list[str]:
    return [result.test_set + ("*" if _overlap(result) else ""), result.model]


def _overlap(result: Result) -> str:
    if result.trained_on:
        return counted(result.trained_on, "chain")
    return "relatives" if result.related else ""


def _gain(score: float | None, baseline: float | None) -> str | None:
    return None if score is None or baseline is None else f"{score - baseline:+.2f}"
