"""The model file: a zip of a JSON card, an ONNX graph a member, and digests of its training set."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pssp.errors import InputError
from pssp.outputs import write_whole

FORMAT_VERSION = 2
MODEL_FILE = "model.pssp"

_CARD = "card.json"
_DIGESTS = "training-sequences.bin"
_DIGEST_BYTES = 6
_LARGEST_CARD, _LARGEST_PART = 1 << 24, 1 << 30


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    """What a model is and how it was made. Prediction needs only the first six fields.

    Attributes:
        tracks: The tracks whose outputs each graph gives, side by side in this order.
        batched: Whether the graphs take several proteins of one length, along a first axis. Each
            protein's result is then the same, bit for bit, whatever shares its call.
        overlap: The least share of a window that the next window repeats.
        window: The most residues that a member sees at once, if there is a limit.
        language_model: The ESM-2 whose embeddings the members take, if any.
        members: Each member's size, training time, validation scores and encoding table.
    """

    tracks: list[str]
    batched: bool
    window: int | None
    overlap: float
    language_model: str | None
    members: dict[str, dict[str, Any]]
    about: dict[str, Any]
    recipe: dict[str, Any]
    data: list[dict[str, str]]
    temperature: float
    validation: dict[str, Any]
    validation_float32: dict[str, Any]
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        window_ok = self.window is None or (isinstance(self.window, int) and self.window >= 8)
        if not (
            "p3" in self.tracks and window_ok and isinstance(self.members, dict) and self.members
        ):
            raise ValueError("tracks, window or members are out of range")

    @property
    def states(self) -> int:
        """8 for a model that gives both three and eight states, else 3."""
        return 8 if "p8" in self.tracks else 3


def write_model(
    path: Path,
    card: Card,
    graphs: Sequence[bytes],
    sequences: Iterable[str],
    start: Path | None = None,
) -> None:
    """The model was trained on `sequences`, and on whatever the model at `start` was."""
    digests = set(map(_digest, sequences)) | (_read_digests(start) if start else set())
    parts = {_CARD: json.dumps(asdict(card)).encode()}
    parts |= {f"{name}.onnx": graph for name, graph in zip(card.members, graphs, strict=True)}
    parts[_DIGESTS] = b"".join(sorted(digests))
    with write_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content)


def read_card(path: Path) -> Card:
    content = _read(path, _CARD)
    try:
        fields = json.loads(content)
        version = fields["format_version"]
        if version == 1:
            return Card(**_from_format_1(fields))
        if version == FORMAT_VERSION:
            return Card(**fields)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError.at(path, f"the model's card is damaged ({error})") from error
    raise InputError.at(path, f"model format {version} needs a newer pssp")


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has states alone, and graphs that take one protein."""
    tracks = {3: ["p3"], 8: ["p3", "p8"]}[fields.pop("states")]
    return fields | {"tracks": tracks, "batched": False, "overlap": 0.25}


def read_graph(path: Path, member: str) -> bytes:
    return _read(path, f"{member}.onnx")


def count_trained_on(path: Path, sequences: Iterable[str]) -> int:
    """How many of `sequences` are, letter for letter, in the model's training data."""
    digests = _read_digests(path)
    return sum(_digest(sequence) in digests for sequence in sequences)


def _read_digests(path: Path) -> set[bytes]:
    stored = _read(path, _DIGESTS)
    return {stored[i : i + _DIGEST_BYTES] for i in range(0, len(stored), _DIGEST_BYTES)}


def _digest(sequence: str) -> bytes:
    return hashlib.blake2b(sequence.encode(), digest_size=_DIGEST_BYTES).digest()


def _read(path: Path, name: str) -> bytes:
    limit = _LARGEST_CARD if name == _CARD else _LARGEST_PART
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo(name).file_size > limit:
                raise InputError.at(path, f"{name} is over the limit of {limit >> 20:,} MB")
            return archive.read(name)
    except (EOFError, KeyError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError.at(path, f"not a whole model file of pssp ({error})") from error
