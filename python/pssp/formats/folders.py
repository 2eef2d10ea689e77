"""The files under a folder, and the joining of those that are about one protein."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pssp.errors import InputError
from pssp.files import uncompressed_name
from pssp.records import Chain
from pssp.tracks import LETTERS


@dataclass(slots=True)
class Listing:
    """Attributes:
    files: The paths to read, in order.
    passed_over: The names of all else, by the reason.
    """

    files: list[str] = field(default_factory=list)
    passed_over: dict[str, list[str]] = field(default_factory=dict)

    def pass_over(self, path: str, reason: str) -> None:
        self.passed_over.setdefault(reason, []).append(os.path.basename(path))


def list_folder(folder: Path) -> Listing:
    """Walk `folder` and its subfolders, linked ones too, but each only once."""
    listing, visited = Listing(), set()
    for parent, subfolders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        status = os.stat(parent)
        if (status.st_dev, status.st_ino) in visited:
            listing.pass_over(parent, "already read under another name")
            subfolders.clear()
            continue
        visited.add((status.st_dev, status.st_ino))
        for name in sorted(subfolders + names):
            if name.startswith("."):
                listing.pass_over(name, "hidden")
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        present = set(names)
        for name in sorted(name for name in names if not name.startswith(".")):
            path = os.path.join(parent, name)
            if name.endswith(".ss") and f"{name}2" in present:
                listing.pass_over(path, "PSIPRED's first pass, which its .ss2 replaces")
            elif os.path.isfile(path):
                listing.files.append(path)
            else:
                listing.pass_over(path, "a broken link, or no ordinary file")
    return listing


def _unreadable(error: OSError) -> None:
    problem = f"this folder cannot be read ({error.strerror}); mend that, or name the other folders"
    raise InputError.at(error.filename, problem) from error


def suffix_of(path: str) -> str:
    return os.path.splitext(uncompressed_name(path))[1].lower()


def join_files(files: Iterable[tuple[str, Sequence[Chain]]]) -> tuple[list[Chain], list[str]]:
    """Join what one run wrote about a protein into several files, such as `.ss3` and `.ss8`.

    `files` are paths with their chains, a folder's own files before its subfolders'. Returns the
    chains, and the ids of those left out as copies: NetSurfP writes each protein into a subfolder,
    and all of them once more into one file above.
    """
    chains: list[Chain] = []
    copies: list[str] = []
    first_seen: dict[tuple[str, str], tuple[str, int]] = {}
    for path, file_chains in files:
        for chain in file_chains:
            first_path, index = first_seen.setdefault(
                (chain.id, chain.sequence), (path, len(chains))
            )
            if first_path == path:
                chains.append(chain)
            elif suffix_of(first_path) != suffix_of(path) and _agree(chains[index], chain):
                chains[index] = _joined(chains[index], chain)
            elif _is_below(path, first_path) and _is_copy(chain, chains[index]):
                copies.append(chain.id)
            else:
                chains.append(chain)
    return chains, copies


def _is_below(path: str, other_path: str) -> bool:
    return Path(other_path).parent in Path(path).parent.parents


def _agree(first: Chain, second: Chain) -> bool:
    """Numbers are not compared, since each format rounds them in its own way."""
    shared = first.tracks.keys() & second.tracks.keys() & LETTERS.keys()
    return len(first) == len(second) and all(
        first.tracks[name] == second.tracks[name] for name in shared
    )


def _is_copy(chain: Chain, original: Chain) -> bool:
    return all(
        name in original.tracks
        and np.array_equal(value, original.tracks[name], equal_nan=not isinstance(value, str))
        for name, value in chain.tracks.items()
    )


def _joined(first: Chain, second: Chain) -> Chain:
    return Chain(
        id=first.id,
        sequence=first.sequence,
        description=first.description or second.description,
        breaks=first.breaks or second.breaks,
        numbers=first.numbers or second.numbers,
        columns={**(second.columns or {}), **(first.columns or {})} or None,
        tracks={**second.tracks, **first.tracks},
    )
