"""A member's whole training state in one file: arrays and JSON, no code."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pssp.errors import InputError
from pssp.graphs.builder import Array
from pssp.outputs import write_whole

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Epoch:
    """A row of the history. `residues` and `cpu_seconds` are running totals."""

    epoch: int
    loss: float
    validation_loss: float
    validation_q3: float
    validation_q8: float | None
    residues: int
    cpu_seconds: float


@dataclass(slots=True)
class Checkpoint:
    """Attributes:
    origin: The recipe and the data's checksums.
    batch: The batches done of the epoch after the last in `history`.
    variables: The network's and the optimiser's.
    best: The network's weights after the epoch with the best validation Q3.
    """

    origin: dict[str, Any]
    history: list[Epoch] = field(default_factory=list)
    batch: int = 0
    loss_sum: float = 0
    residues: int = 0
    cpu_seconds: float = 0
    variables: list[Array] = field(default_factory=list)
    best: list[Array] = field(default_factory=list)

    @property
    def best_epoch(self) -> Epoch:
        return max(self.history, key=lambda epoch: epoch.validation_q3)

    def save(self, path: Path) -> None:
        state = {name: getattr(self, name) for name in self.__slots__ if name not in _ARRAYS}
        state |= {"history": list(map(asdict, self.history)), "format_version": FORMAT_VERSION}
        arrays = {f"{n}{i}": a for n in _ARRAYS for i, a in enumerate(getattr(self, n))}
        with write_whole(path) as file:
            np.savez(file, state=json.dumps(state), **arrays)


_ARRAYS = ("variables", "best")


def resume(path: Path, origin: dict[str, Any]) -> Checkpoint:
    """The checkpoint at `path`, or a fresh one; refuses one from another recipe or other data."""
    if not path.exists():
        return Checkpoint(origin)
    try:
        with np.load(path) as stored:
            state = json.loads(str(stored["state"]))
            for name in _ARRAYS:
                state[name] = [stored[key] for key in stored.files if key.startswith(name)]
    except (EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError.at(path, "not a whole checkpoint; delete it to start again") from error
    if (version := state.pop("format_version")) != FORMAT_VERSION:
        raise InputError.at(path, f"checkpoint format {version} needs a newer pssp")
    for part, wording in (("recipe", "another recipe"), ("data", "other data")):
        if state["origin"][part] != origin[part]:
            problem = f"made from {wording}; train into another folder, or delete this one"
            raise InputError.at(path, problem)
    return Checkpoint(**state | {"history": [Epoch(**row) for row in state["history"]]})
