"""What the pipeline needs of its input, whether that is proteins or alignments."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from pssp.inference.model import Model
from pssp.records import Prediction

NOTHING_LEFT = "no record can be predicted"


class Rules(NamedTuple):
    """The options that decide which records are predicted."""

    skip_invalid: bool = False
    allow_dna: bool = False


class Size(NamedTuple):
    proteins: int
    residues: int


class Output(NamedTuple):
    """What a task gives: `parts` is one piece for all its proteins, or else a piece for each id."""

    parts: list[bytes]
    ids: list[str]
    size: Size

    @classmethod
    def of(cls, predictions: list[Prediction], parts: list[bytes]) -> Self:
        residues = sum([len(prediction.sequence) for prediction in predictions])
        ids = [prediction.id for prediction in predictions]
        return cls(parts, ids, Size(len(predictions), residues))


class Task(Protocol):
    """A unit of work, which runs on a thread here or on a worker elsewhere."""

    def run(self, model: Model, format: str, *, apart: bool) -> Output:
        """Predict and format. With `apart`, each protein gets a piece of its own."""


class Job(Protocol):
    """One run's or one shard's input. Making it checks it, so that no fault turns up hours later.

    Attributes:
        paths: All the input files, those of other shards too.
        size: Of this job's part. `None` for a pipe or an iterator, which is checked as it comes.
    """

    paths: list[Path]
    size: Size | None

    def digest(self) -> str:
        """Of the whole input, and of all else that decides where the shards are cut."""

    def is_short(self, model: Model) -> bool:
        """Whether it ends too soon for resuming to be worth its cost at the start."""

    def tasks(self, model: Model, *, skipped: int, remote: bool) -> Iterator[Task]:
        """The work that follows the first `skipped` proteins, in order."""

    def earlier_ids(self) -> Iterator[str]:
        """The ids that the shards before this one may predict: at least those that it repeats."""
