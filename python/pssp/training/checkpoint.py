"""A member's whole training state in one file: arrays and JSON, no code."""

import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pssp.errors import InputError
from pssp.graphs.builder import Array
from pssp.outputs import write_whole

FORMAT_VERSION = 2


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
    validation_tracks: Mapping[str, float]

    def cells(self) -> dict[str, object]:
        cells = asdict(self)
        scores = cells.pop("validation_tracks")
        return cells | {f"validation_{name}": value for name, value in scores.items()}


@dataclass(slots=True)
class Checkpoint:
    """Attributes:
    origin: The recipe and the data's checksums.
    batch: The batches done of the epoch after the last in `history`.
    variables: The network's and the optimiser's.
    best: The network's weights after its best epoch.
    """

    origin: dict[str, Any]
    history: list[Epoch] = field(default_factory=list)
    batch: int = 0
    loss_sum: float = 0
    residues: int = 0
    cpu_seconds: float = 0
    variables: list[Array] = field(default_factory=list)
    best: list[Array] = field(default_factory=list)

    def save(self, path: Path) -> None:
        state = {name: getattr(self, name) for name in self.__slots__ if name not in _ARRAYS}
        state |= {"history": list(map(asdict, self.history)), "format_version": FORMAT_VERSION}
        arrays = {
            f"{name}{index}": array
            for name in _ARRAYS
            for index, array in enumerate(getattr(self, name))
        }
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
    if (version := state.pop("format_version")) == 1:  # which has no further tracks
        state["history"] = [row | {"validation_tracks": {}} for row in state["history"]]
    elif version != FORMAT_VERSION:
        raise InputError.at(path, f"checkpoint format {version} needs a newer pssp")
    for part, wording in (("recipe", "another recipe"), ("data", "other data")):
        if state["origin"][part] != origin[part]:
            problem = f"made from {wording}; train into another folder, or delete this one"
            raise InputError.at(path, problem)
    return Checkpoint(**state | {"history": [Epoch(**row) for row in state["history"]]})
