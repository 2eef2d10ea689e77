"""Per-residue arrays that are slow to compute, kept a file a sequence so that work is never lost."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import encode_residues
from pssp.errors import InputError
from pssp.files import cache_folder
from pssp.inference.esm import LanguageModel, graph_key
from pssp.inference.model import Model
from pssp.outputs import write_whole
from pssp.parallel import thread_map
from pssp.tracks import Floats, output_columns
from pssp.training.progress import ProgressLog

log = logging.getLogger(__name__)


class ResidueCache:
    def __init__(self, name: str, compute: Callable[[str], NDArray[np.floating]]) -> None:
        self.name = name
        self._folder = cache_folder() / name
        self._compute = compute

    def __contains__(self, sequence: str) -> bool:
        return self._path(sequence).exists()

    def __getitem__(self, sequence: str) -> NDArray[np.float32]:
        return self.stored(sequence).astype(np.float32)

    def stored(self, sequence: str) -> NDArray[np.float16]:
        array: NDArray[np.float16] = np.load(self._path(sequence))
        return array

    def fill(self, sequences: Iterable[str], threads: int) -> None:
        """Compute what the cache lacks."""
        missing = [sequence for sequence in dict.fromkeys(sequences) if sequence not in self]
        if not missing:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        total = sum(map(len, missing))
        log.info("Computing %s residues into %s", f"{total:,}", self._folder)
        progress, done = ProgressLog(total), 0
        for length in thread_map(self._store, missing, threads):
            done += length
            progress.report(done, self.name)

    def _store(self, sequence: str) -> int:
        array = self._compute(sequence).astype(np.float16)
        with write_whole(self._path(sequence)) as file:
            np.save(file, array)
        return len(sequence)

    def _path(self, sequence: str) -> Path:
        return self._folder / f"{hashlib.sha256(sequence.encode()).hexdigest()[:32]}.npy"


def embeddings(
    language_model: str, *, int8: bool = True, folder: Path | None = None
) -> ResidueCache:
    """A language model's last layer; the model is loaded only if something is missing."""
    model = cache(lambda: LanguageModel(language_model, int8=int8, folder=folder))
    return ResidueCache(
        f"embeddings/{graph_key(language_model, int8=int8)}",
        lambda sequence: model().embed(encode_residues(sequence)),
    )


class Teacher(ResidueCache):
    """A model's outputs for all its tracks, from cached embeddings where there are any."""

    def __init__(self, model: Model) -> None:
        if model.card.states != 8:
            raise InputError.at(model.path, "a teacher must predict eight states")
        super().__init__(f"teacher-outputs/{model.digest[:16]}", self._outputs)
        self.tracks = model.card.tracks
        self._model = model
        language_model = model.card.language_model
        self._embeddings = embeddings(language_model) if language_model else None

    def outputs_for(self, sequence: str) -> dict[str, Floats]:
        outputs = self[sequence]
        return {name: outputs[:, columns] for name, columns in output_columns(self.tracks).items()}

    def _outputs(self, sequence: str) -> Floats:
        if self._embeddings and sequence in self._embeddings:
            return self._model.outputs(self._embeddings[sequence])
        return self._model.outputs(self._model.inputs(sequence))
