"""A model that is ready to predict."""

import hashlib
import logging
import os
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import encode_residues
from pssp.errors import InputError, PsspError, shorten
from pssp.files import PathLike
from pssp.inference.decoding import decode
from pssp.inference.esm import LANGUAGE_MODELS, LanguageModel
from pssp.inference.graph_checks import check_outputs, check_weights
from pssp.inference.member import Member
from pssp.inference.model_file import MODEL_FILE, read_card, read_graph
from pssp.inference.runtime import RUNTIME_VERSION, Device, check_device
from pssp.records import Prediction, Protein
from pssp.tracks import Floats

log = logging.getLogger(__name__)

# A fork waits for a load to end: the child would inherit locks that no thread of its own releases.
_loading = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )

SHIPPED_FOLDER = Path(__file__).parent.parent / "models"


def shipped_models() -> list[str]:
    return sorted(path.stem for path in SHIPPED_FOLDER.glob("*.pssp"))


def locate(model: PathLike) -> tuple[Path, str | None]:
    """The file of a shipped name, a path or a training folder, and the member after a colon."""
    text = os.fspath(model)
    for name, _, member in ((text, "", ""), text.rpartition(":")):
        if isinstance(model, str) and name in shipped_models():
            return SHIPPED_FOLDER / f"{name}.pssp", member or None
        for path in (Path(name), Path(name) / MODEL_FILE):
            if name and os.path.isfile(path):
                return path, member or None
    if os.path.isdir(text):
        raise InputError.at(text, f"there is no {MODEL_FILE} here; let pssp train finish")
    raise InputError(
        f"there is no model {text!r}; choose from {', '.join(shipped_models())}, "
        "or give the path that pssp train wrote"
    )


class Model:
    """An ensemble whose members' outputs are averaged. Threads may share one.

    It is pickled as its arguments, so another process opens the same file for itself.

    Args:
        model: A shipped model's name or a path, optionally followed by `:MEMBER[+MEMBER...]`.
        device: `gpu` runs the language model on ONNX Runtime's CUDA provider.
        esm_folder: Holds the language model's `model.safetensors`, in place of a download.
        float32: Runs the language model unquantised.

    Attributes:
        digest: Of the chosen members' graphs.
        identity: All that a result depends on besides the protein and the CPU: the digest, the
            window, the language model's precision and device, and the version of ONNX Runtime.
    """

    def __init__(
        self,
        model: PathLike = "default",
        *,
        device: Device = "cpu",
        esm_folder: PathLike | None = None,
        float32: bool = False,
    ) -> None:
        check_device(device)
        self.name = os.fspath(model)
        self.path, member = locate(model)
        self.card = read_card(self.path)
        self.device = device
        chosen = member.split("+") if member else list(self.card.members)
        if not set(chosen) <= set(self.card.members):
            names = ", ".join(self.card.members)
            raise InputError(f"{model}: there is no such member; choose from {names}")
        if self.card.language_model not in (None, *LANGUAGE_MODELS):
            raise InputError.at(self.path, "its language model needs a newer pssp")
        with _loading:
            self.members = {name: self._open(name) for name in chosen}
            self.language_model = self._language_model(esm_folder, int8=not float32)
        self.weight_bytes = sum(member.size for member in self.members.values())
        self.digest = hashlib.sha256(
            b"".join(member.digest for member in self.members.values())
        ).hexdigest()
        embeddings = f", {self.language_model.key} on {device}" if self.language_model else ""
        window = f", window {self.card.window} by {self.card.overlap}" if self.card.window else ""
        self.identity = (
            f"weights {self.digest[:16]}{window}{embeddings}, ONNX Runtime {RUNTIME_VERSION}"
        )
        # In a form that suits another working folder, or pssp installed elsewhere.
        shipped = self.path.parent == SHIPPED_FOLDER
        self._file = self.path.stem if shipped else str(self.path.absolute())
        self._is_part = member is not None
        self._arguments: dict[str, Any] = {
            "model": f"{self._file}:{member}" if member else self._file,
            "device": device,
            "esm_folder": esm_folder and os.path.abspath(esm_folder),
            "float32": float32,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_same_model, (self._arguments, self.identity)

    def member(self, name: str) -> "Model":
        """One of the members as a model of its own, with the same options."""
        arguments: dict[str, Any] = {**self._arguments, "model": f"{self._file}:{name}"}
        alone = Model(**arguments)
        alone.name = f"{self.name.rpartition(':')[0] if self._is_part else self.name}:{name}"
        return alone

    def _open(self, name: str) -> Member:
        graph = read_graph(self.path, name)
        card = self.card
        width = LANGUAGE_MODELS[card.language_model].width if card.language_model else None
        try:
            check_weights(graph)
            member = Member(graph, batched=card.batched, window=card.window, overlap=card.overlap)
            check_outputs(member, card.tracks, width)
        except Exception as error:  # ONNX Runtime's errors have no other base in common
            cause = shorten(" ".join(str(error).split()), 300)
            raise InputError.at(self.path, f"the graph of {name} is damaged ({cause})") from error
        return member

    def _language_model(self, folder: PathLike | None, *, int8: bool) -> LanguageModel | None:
        if self.card.language_model is None:
            if self.device == "gpu":
                log.warning("Only ESM-2 runs on a GPU; the model %s runs on the CPU", self.name)
            return None
        return LanguageModel(
            self.card.language_model,
            int8=int8,
            folder=Path(folder) if folder else None,
            device=self.device,
        )

    def inputs(self, sequence: str) -> NDArray[Any]:
        """What the members take: residue codes, or embeddings."""
        residues = encode_residues(sequence)
        return self.language_model.embed(residues) if self.language_model else residues

    def outputs(self, inputs: NDArray[Any]) -> Floats:
        """The members' mean: a row a residue, and the columns of the card's tracks side by side."""
        return self._mean(member(inputs) for member in self.members.values())

    def batch_outputs(self, sequences: Sequence[str]) -> Floats:
        """The `outputs` of one sequence after another. Those of equal length share calls."""
        if len(sequences) == 1:
            return self.outputs(self.inputs(sequences[0]))
        by_length = sorted(sequences, key=len)
        sorted_outputs = np.concatenate(
            [self._equal_length_outputs(list(group)) for _, group in groupby(by_length, len)]
        )
        lengths = np.fromiter(map(len, sequences), np.intp)
        order = lengths.argsort(kind="stable")
        ends_when_sorted = np.empty_like(lengths)
        ends_when_sorted[order] = lengths[order].cumsum()
        shifts = np.repeat(ends_when_sorted - lengths.cumsum(), lengths)
        return sorted_outputs.take(np.arange(len(shifts)) + shifts, axis=0)

    def _equal_length_outputs(self, sequences: list[str]) -> Floats:
        if self.language_model:
            return np.concatenate([self.outputs(self.inputs(sequence)) for sequence in sequences])
        inputs = encode_residues("".join(sequences)).reshape(len(sequences), -1)
        mean = self._mean(member.run_equal_lengths(inputs) for member in self.members.values())
        return mean.reshape(inputs.size, -1)

    def _mean(self, results: Iterable[Floats]) -> Floats:
        total, *others = results
        for result in others:
            total += result
        return total / np.float32(len(self.members)) if others else total

    def predict(self, protein: Protein) -> Prediction:
        return self.predict_batch([protein])[0]

    def predict_batch(self, proteins: Sequence[Protein]) -> list[Prediction]:
        """Each result is what `predict` gives that protein alone. No network sees across a break."""
        if not proteins:
            return []
        pieces = [protein.sequence for protein in proteins]
        if any(protein.breaks for protein in proteins):
            pieces = [piece for protein in proteins for piece in unbroken_pieces(protein)]
        if not all(pieces):
            raise InputError("a protein has no residues")
        return self.decode(self.batch_outputs(pieces), proteins)

    def decode(self, outputs: Floats, proteins: Sequence[Protein]) -> list[Prediction]:
        """Predictions from the outputs of one protein after another."""
        if not np.isfinite(outputs).all():
            raise InputError.at(self.path, "the model is damaged: it gives NaN or infinite values")
        return decode(outputs, self.card.tracks, proteins)


def unbroken_pieces(protein: Protein) -> list[str]:
    cuts = sorted({0, *protein.breaks, len(protein.sequence)})
    return [protein.sequence[start:end] for start, end in pairwise(cuts)]


def load_model(
    model: PathLike | Model,
    *,
    device: Device = "cpu",
    esm_folder: PathLike | None = None,
    float32: bool = False,
) -> Model:
    """A `Model` as it is, or else the named one, opened once for as long as its file stays the same."""
    if isinstance(model, Model):
        if device != "cpu" or esm_folder or float32:
            raise InputError(
                "this model is loaded already; give device, esm_folder and float32 to Model()"
            )
        return model
    path = locate(model)[0]
    status = path.stat()
    stamp = os.path.abspath(path), status.st_ino, status.st_size, status.st_mtime_ns
    # Only a `str` can name a shipped model, so a path stays a path.
    name = model if isinstance(model, str) else Path(model)
    folder = os.fspath(esm_folder) if esm_folder else None
    with _loading:
        return _load(stamp, name, device=device, esm_folder=folder, float32=float32)


@lru_cache(maxsize=4)
def _load(_stamp: object, model: PathLike, **options: Any) -> Model:
    return Model(model, **options)


def _load_same_model(arguments: dict[str, Any], identity: str) -> Model:
    model = load_model(**arguments)
    if model.identity != identity:
        raise PsspError(
            f"{model.name} has changed, or differs between the workers: this process has "
            f"{model.identity}, and the run began with {identity}"
        )
    return model
