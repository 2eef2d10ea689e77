"""Predicts a stream of proteins on threads, in order."""

import os
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from pssp.files import PathLike
from pssp.formats.proteins import Proteins, read_proteins
from pssp.inference.model import Model, locate, shipped_models
from pssp.inference.runtime import Device
from pssp.parallel import thread_count, thread_map
from pssp.records import Prediction, Protein

_WORK_PER_BATCH = 1 << 32
"""Residues times bytes of weights: about a twentieth of a second."""
_MOST_RESIDUES = 1 << 14
_RESIDUES_PER_CALL = 32
"""What calling a network costs, whatever the protein's length."""

_loading = threading.Lock()


@dataclass(frozen=True, slots=True)
class ModelChoice:
    """The arguments of `Model`, in a form that can be sent to another process."""

    model: PathLike = "default"
    device: Device = "cpu"
    esm_folder: PathLike | None = None
    float32: bool = False

    def load(self) -> Model:
        """The model, opened once a process for as long as its file stays the same."""
        status = locate(self.model)[0].stat()
        with _loading:
            return _load(self, status.st_ino, status.st_mtime_ns)

    def portable(self) -> "ModelChoice":
        """The same choice for a process that has another working folder."""
        shipped = isinstance(self.model, str) and self.model.split(":")[0] in shipped_models()
        model = self.model if shipped else os.path.abspath(self.model)
        return replace(
            self, model=model, esm_folder=self.esm_folder and os.path.abspath(self.esm_folder)
        )


@lru_cache(maxsize=4)
def _load(choice: ModelChoice, *_: int) -> Model:
    return Model(
        choice.model, device=choice.device, esm_folder=choice.esm_folder, float32=choice.float32
    )


def batch_residues(model: Model) -> int:
    """Enough that handing out work costs little, and so few that all threads end together."""
    return 1 if model.language_model else min(_WORK_PER_BATCH // model.weight_bytes, _MOST_RESIDUES)


def batches(proteins: Iterable[Protein], residues: int) -> Iterator[list[Protein]]:
    """Units of work. Each protein is still run alone, so that none can affect another."""
    batch, size = [], 0
    for protein in proteins:
        batch.append(protein)
        size += len(protein.sequence) + len(protein.id) + _RESIDUES_PER_CALL
        if size >= residues:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def predict_stream(
    proteins: Proteins,
    model: PathLike | Model = "default",
    *,
    threads: int | None = None,
    skip_invalid: bool = False,
    allow_dna: bool = False,
) -> Iterator[Prediction]:
    """Like `predict`, but yields the predictions as they come, so that memory stays flat."""
    loaded = model if isinstance(model, Model) else ModelChoice(model).load()
    checked = read_proteins(proteins, skip_invalid=skip_invalid, allow_dna=allow_dna)
    work = batches(checked, batch_residues(loaded))
    for done in thread_map(
        lambda batch: [*map(loaded.predict, batch)], work, thread_count(threads)
    ):
        yield from done


def predict(
    proteins: Proteins,
    model: PathLike | Model = "default",
    *,
    threads: int | None = None,
    skip_invalid: bool = False,
    allow_dna: bool = False,
) -> list[Prediction]:
    """Predict secondary structure; returns a list in the order given, even for one protein.

    Args:
        proteins: A `str` is one sequence and a `Path` a file. Also a list of either, a mapping
            from id to sequence, or Biopython records.
        model: A shipped model's name, the path that `pssp train` wrote, or a `Model`.
        threads: Defaults to the cores that this process may use.
        skip_invalid: Leave out, and log, the records that cannot be predicted.
        allow_dna: Predict sequences that look like nucleotides.

    >>> [prediction] = predict("MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQ")
    >>> prediction.ss3[24:32], prediction.p8.shape
    ('HHHHHHHH', (62, 8))
    """
    options = {"skip_invalid": skip_invalid, "allow_dna": allow_dna}
    return list(predict_stream(proteins, model, threads=threads, **options))
