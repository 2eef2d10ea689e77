"""The model file: a zip of a JSON card, an ONNX graph a member, and digests of its training set."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pssp.errors import InputError, list_some
from pssp.outputs import write_whole
from pssp.tracks import NUMBERS

FORMAT_VERSION = 2
MODEL_FILE = "model.pssp"

_CARD = "card.json"
_DIGESTS = "training-sequences.bin"
_DIGEST_BYTES = 6
_LARGEST_CARD, _LARGEST_PART = 1 << 24, 1 << 30
_SHORTEST_WINDOW = 8

_NUMBER = int | float
_SCORES = {"q3": _NUMBER, "q8": _NUMBER | None}
_MEMBER = {
    "parameters": _NUMBER,
    "residues_seen": _NUMBER,
    "cpu_minutes": _NUMBER,
    "validation": _SCORES,
}
_CARD_SHAPE = {
    "tracks": [str],
    "batched": bool,
    "window": int | None,
    "overlap": _NUMBER,
    "language_model": str | None,
    "members": dict,
    "about": dict,
    "recipe": dict,
    "data": [{"role": str, "file": str, "sha256": str}],
    "temperature": _NUMBER,
    "validation": _SCORES,
    "validation_float32": _SCORES,
}
"""What a stored card must hold: a type, `[item]` for a list, or the keys that an object needs."""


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
        if "p3" not in self.tracks or len(set(self.tracks)) < len(self.tracks):
            raise ValueError("its tracks must include p3, and none may be repeated")
        if self.window is not None and self.window < _SHORTEST_WINDOW:
            raise ValueError(f"its window must be {_SHORTEST_WINDOW} or more")
        if not 0 <= self.overlap < 1:
            raise ValueError("its overlap must be at least 0, and below 1")
        if not self.members:
            raise ValueError("it has no members")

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
    parts = {_CARD: json.dumps(asdict(card) | {"format_version": FORMAT_VERSION}).encode()}
    parts |= {f"{name}.onnx": graph for name, graph in zip(card.members, graphs, strict=True)}
    parts[_DIGESTS] = b"".join(sorted(digests))
    with write_whole(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content)


def read_card(path: Path) -> Card:
    content = _read(path, _CARD)
    try:
        fields = json.loads(content)
        _check_shape(fields, {"format_version": int}, "the card")
        if (version := fields["format_version"]) not in (1, FORMAT_VERSION):
            raise InputError.at(path, f"model format {version} needs a newer pssp")
        card = _checked_card(_from_format_1(fields) if version == 1 else fields)
    except InputError:
        raise
    except (RecursionError, TypeError, ValueError) as error:
        raise InputError.at(path, f"the model's card is damaged ({error})") from error
    if unknown := [name for name in card.tracks if name not in NUMBERS]:
        raise InputError.at(path, f"predicting {list_some(unknown)} needs a newer pssp")
    return card


def _from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has states alone, and graphs that take one protein."""
    if (states := fields.pop("states", None)) not in (3, 8):
        raise ValueError("its states must be 3 or 8")
    tracks = ["p3", "p8"] if states == 8 else ["p3"]
    return fields | {"tracks": tracks, "batched": False, "overlap": 0.25}


def _checked_card(fields: dict[str, Any]) -> Card:
    _check_shape(fields, _CARD_SHAPE, "the card")
    for name, member in fields["members"].items():
        _check_shape(member, _MEMBER, f"the member {name}")
    for name, text in fields["about"].items():
        _check_shape(text, [str] if isinstance(text, list) else str, name)
    return Card(**fields)


def _check_shape(value: Any, shape: Any, name: str) -> None:
    if not isinstance(value, type(shape) if isinstance(shape, list | dict) else shape):
        raise ValueError(f"{name} has the wrong type")
    if isinstance(shape, list):
        for item in value:
            _check_shape(item, shape[0], f"an item of {name}")
    elif isinstance(shape, dict):
        for key, inner_shape in shape.items():
            if key not in value:
                raise ValueError(f"{name} lacks {key}")
            _check_shape(value[key], inner_shape, key)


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
    except (
        EOFError,
        KeyError,
        RuntimeError,
        UnicodeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError.at(path, f"not a whole model file of pssp ({error})") from error
