"""A model that is ready to predict."""

import hashlib
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import encode_residues
from pssp.errors import InputError, PsspError
from pssp.files import PathLike
from pssp.inference.decoding import decode
from pssp.inference.model_file import MODEL_FILE, read_card, read_graph
from pssp.inference.runtime import Device, check_device, open_graph
from pssp.inference.windows import in_windows
from pssp.records import Prediction, Probabilities, Protein
from pssp.tracks import output_width

if TYPE_CHECKING:
    from pssp.inference.esm import LanguageModel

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


class Member:
    """One network: from residue codes or embeddings to outputs, a row a residue."""

    def __init__(
        self,
        graph: bytes,
        *,
        batched: bool,
        window: int | None = None,
        overlap: float = 0.25,
        device: Device = "cpu",
    ) -> None:
        self._open = partial(open_graph, graph, device)
        self.session = self._open()
        self._idle = [self.session]
        self.batched = batched
        self.window = window
        self.overlap = overlap
        self.size = len(graph)
        self.digest = hashlib.sha256(graph).digest()

    def __call__(self, inputs: NDArray[Any]) -> Probabilities:
        return in_windows(self.run, inputs, self.window or len(inputs), self.overlap)

    def run(self, inputs: NDArray[Any], output: str = "probabilities") -> Probabilities:
        # Threads that share a session share its buffers, and so trade them between cores' caches.
        try:
            session = self._idle.pop()
        except IndexError:
            session = self._open()
        result: Probabilities = session.run(
            [output], {"inputs": inputs[None] if self.batched else inputs}
        )[0]
        self._idle.append(session)
        return result[0] if self.batched else result


class Model:
    """An ensemble whose members' probabilities are averaged. Threads may share one.

    Args:
        model: A shipped model's name or a path, optionally followed by `:MEMBER[+MEMBER...]`.
        device: `gpu` runs on ONNX Runtime's CUDA provider.
        esm_folder: Holds the language model's `model.safetensors`, in place of a download.
        float32: Runs the language model unquantised.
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
        self.path, member = locate(model)
        self.card = read_card(self.path)
        self.device = device
        chosen = member.split("+") if member else list(self.card.members)
        if not set(chosen) <= set(self.card.members):
            names = ", ".join(self.card.members)
            raise InputError(f"{model}: there is no such member; choose from {names}")
        self.members = {name: self._open(name) for name in chosen}
        self.weight_bytes = sum(member.size for member in self.members.values())
        self.digest = hashlib.sha256(
            b"".join(each.digest for each in self.members.values())
        ).hexdigest()
        self.language_model = self._language_model(esm_folder, int8=not float32)

    def _open(self, name: str) -> Member:
        graph = read_graph(self.path, name)
        try:
            member = Member(
                graph,
                batched=self.card.batched,
                window=self.card.window,
                overlap=self.card.overlap,
                device=self.device,
            )
        except PsspError:
            raise
        except Exception as error:  # ONNX Runtime's errors have no other base in common
            raise InputError.at(self.path, f"the graph of {name} is damaged ({error})") from error
        outputs = {each.name: each.shape[-1:] for each in member.session.get_outputs()}
        if outputs.get("probabilities") != [output_width(self.card.tracks)]:
            raise InputError.at(self.path, f"the graph of {name} does not match the card")
        return member

    def _language_model(self, folder: PathLike | None, *, int8: bool) -> "LanguageModel | None":
        if self.card.language_model is None:
            return None
        from pssp.inference.esm import CHECKPOINTS, LanguageModel

        if self.card.language_model not in CHECKPOINTS:
            raise InputError.at(self.path, "its language model needs a newer pssp")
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

    def outputs(self, inputs: NDArray[Any]) -> Probabilities:
        """The members' mean: a row a residue, and the columns of the card's tracks side by side."""
        total, *others = (member(inputs) for member in self.members.values())
        for rows in others:
            total += rows
        return total / np.float32(len(self.members)) if others else total

    def predict(self, protein: Protein) -> Prediction:
        outputs = self.outputs(self.inputs(protein.sequence))
        return Prediction.of(protein, decode(outputs, self.card.tracks))
