"""ESM-2 as a source of residue embeddings: fetched once, converted once, then offline."""

import hashlib
import logging
import shutil
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pssp.errors import InputError, PsspError, needs_extra
from pssp.files import cache_folder, sha256
from pssp.inference.runtime import Device, open_graph
from pssp.inference.windows import in_windows

log = logging.getLogger(__name__)

WINDOW = 1022
"""The most residues that ESM-2 was trained on."""

_GRAPH_VERSION = 1
_DAY = 24 * 60 * 60
_CHECKPOINT = "model.safetensors"
_GRAPH, _WEIGHTS, _CHECKSUM = "graph.onnx", "graph.weights", "checksum.xxh128"


@dataclass(frozen=True, slots=True)
class Checkpoint:
    repository: str
    revision: str
    sha256: str
    megabytes: int
    width: int


LANGUAGE_MODELS = {
    "esm2-8m": Checkpoint(
        "facebook/esm2_t6_8M_UR50D",
        "c731040fcd8d73dceaa04b0a8e6329b345b0f5df",
        "24c5fa474c48f3b754b86efe752d5f189d2bcd88190fa2270fc92b2ef3034189",
        megabytes=31,
        width=320,
    ),
    "esm2-35m": Checkpoint(
        "facebook/esm2_t12_35M_UR50D",
        "6fbf070e65b0b7291e7bbcd451118c216cff79d8",
        "e35647818e0e064351d4531ed480d225a002567b4b2b93ad3a9246d753150fc0",
        megabytes=136,
        width=480,
    ),
    "esm2-150m": Checkpoint(
        "facebook/esm2_t30_150M_UR50D",
        "a695f6045e2e32885fa60af20c13cb35398ce30c",
        "c3f1da8aea53bddd32c246c86168c23b9fd72341fb9db9a94436f855f5053566",
        megabytes=595,
        width=640,
    ),
    "esm2-650m": Checkpoint(
        "facebook/esm2_t33_650M_UR50D",
        "08e4846e537177426273712802403f7ba8261b6c",
        "a08adabb949fa67ad3c14b509d04fd60368b35007b0095e3358f81200c4f4db0",
        megabytes=2610,
        width=1280,
    ),
}
"""Every language model that a recipe or a card can name."""


def graph_key(name: str, *, int8: bool) -> str:
    """Names a converted graph, and whatever is cached from it."""
    return f"{name}-{'int8' if int8 else 'float32'}-v{_GRAPH_VERSION}"


class LanguageModel:
    """One of `LANGUAGE_MODELS`, read from the cache, else from `folder`, else from Hugging Face."""

    def __init__(
        self, name: str, *, int8: bool = True, folder: Path | None = None, device: Device = "cpu"
    ) -> None:
        int8 = int8 and device == "cpu"  # the GPU provider has no dynamic int8 product
        self.key = graph_key(name, int8=int8)
        self._session = open_graph(_cached_graph(name, folder, int8=int8), device)

    def hidden_states(self, residues: NDArray[np.uint8]) -> NDArray[np.float32]:
        """The last layer for at most `WINDOW` residues, with the start and end tokens' rows."""
        hidden: NDArray[np.float32] = self._session.run(None, {"residues": residues})[0]
        return hidden

    def embed(self, residues: NDArray[np.uint8]) -> NDArray[np.float32]:
        """The last layer, shape (length, width), for any length."""
        return in_windows(lambda part: self.hidden_states(part)[1:-1], residues, WINDOW)


def _cached_graph(name: str, folder: Path | None, *, int8: bool) -> Path:
    """The converted graph, which is made first if it is missing, or differs from what was made."""
    converted = cache_folder() / "esm" / graph_key(name, int8=int8)
    if not _is_intact(converted):
        from filelock import FileLock

        converted.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{converted}.lock"):
            if not _is_intact(converted):  # or else another process made it while this one waited
                _repair(LANGUAGE_MODELS[name], folder, converted, int8=int8)
    return converted / _GRAPH


def _is_intact(converted: Path) -> bool:
    try:
        return (converted / _CHECKSUM).read_bytes() == _checksum(converted)
    except FileNotFoundError:
        return False


def _checksum(converted: Path) -> bytes:
    from xxhash import xxh3_128

    digest = xxh3_128()
    for name in (_GRAPH, _WEIGHTS):
        with open(converted / name, "rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest().encode()


def _repair(checkpoint: Checkpoint, folder: Path | None, converted: Path, *, int8: bool) -> None:
    if (converted / _CHECKSUM).exists():
        log.warning("%s is damaged, and will be made again", converted)
    elif converted.exists() and not (folder or _downloaded(checkpoint)) and _opens(converted):
        # Version 0.1.0 stored no checksum, and its user may have neither the source nor a network.
        log.warning("%s is taken as it is; if in doubt, delete it to have it made again", converted)
        (converted / _CHECKSUM).write_bytes(_checksum(converted))
        return
    with needs_extra("esm"):
        from pssp.graphs.esm import convert

    source = folder / _CHECKPOINT if folder else _download(checkpoint)
    if not source.is_file() or sha256(source) != checkpoint.sha256:
        raise InputError.at(
            source,
            f"missing, or not the {_CHECKPOINT} of {checkpoint.repository}; "
            f"copy it from {_address(checkpoint)}",
        )
    log.info("Converting %s, once, into %s", checkpoint.repository, converted)
    partial = Path(f"{converted}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    convert(source, partial / _GRAPH, int8=int8)
    (partial / _CHECKSUM).write_bytes(_checksum(partial))
    shutil.rmtree(converted, ignore_errors=True)
    partial.rename(converted)


def _opens(converted: Path) -> bool:
    try:
        open_graph(converted / _GRAPH)
    except Exception:  # ONNX Runtime's errors have no other base in common
        return False
    return True


def _downloaded(checkpoint: Checkpoint) -> Path | None:
    """The checkpoint in Hugging Face's cache, if it is there."""
    if not find_spec("huggingface_hub"):
        return None
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(checkpoint.repository, _CHECKPOINT, revision=checkpoint.revision)
    return Path(found) if isinstance(found, str) else None


def _download(checkpoint: Checkpoint) -> Path:
    if found := _downloaded(checkpoint):
        return found
    with needs_extra("esm"):
        from huggingface_hub import constants, hf_hub_download

    # Users of a mirror may set years, to mean no limit, which overflows the HTTP client's clock.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _DAY)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _DAY)
    repository, revision = checkpoint.repository, checkpoint.revision
    log.info("Downloading %s (%d MB) from Hugging Face, once", repository, checkpoint.megabytes)
    try:
        return Path(hf_hub_download(repository, _CHECKPOINT, revision=revision))
    except Exception as error:  # the hub's HTTP client has errors of its own beside OSError
        raise PsspError(
            f"{repository} is not cached and could not be downloaded ({type(error).__name__}); "
            f"run this once with network access, or copy {_address(checkpoint)} into a folder "
            "and pass --esm-folder FOLDER"
        ) from error


def _address(checkpoint: Checkpoint) -> str:
    return f"https://huggingface.co/{checkpoint.repository}/resolve/{checkpoint.revision}/{_CHECKPOINT}"
