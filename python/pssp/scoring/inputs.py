"""Turns what a caller gives as labels or predictions into chains, or into strings of states."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pssp.alphabets import STATES8, standard_states, states_track, stray_letter
from pssp.errors import InputError, shorten
from pssp.files import PathLike
from pssp.kernels.sov import check_is_string
from pssp.records import Chain
from pssp.tracks import LETTERS, NUMBERS, Distribution, Letters

Labels = PathLike | Chain | Iterable[Chain] | Iterable[str] | Mapping[str, str]

_STATE_TRACKS = [
    track for track in LETTERS.values() if isinstance(NUMBERS[track.source], Distribution)
]


def load(labels: Any, format: str | None = None) -> list[Any]:
    """A new list of chains, or one that starts with a string of states."""
    # The usual list, for which the checks below would cost more than its scores.
    if type(labels) is list and labels and type(labels[0]) is str:
        return labels.copy()
    items = _items(labels, format)
    are_chains = [issubclass(kind, Chain) for kind in set(map(type, items))]
    if items and all(are_chains):
        return _with_states(items)
    if not items or any(are_chains):
        raise InputError("expected a path, or one or more chains or strings of states")
    check_is_string(items[0], "chain 1")
    return items


def refuse_single_letters(items: list[Any]) -> None:
    """A flat list of letters may be one chain or many end to end, and their SOVs differ."""
    if len(items) > 1 and all(isinstance(item, str) and len(item) == 1 for item in items):
        raise InputError(
            f"these are {len(items):,} single letters, and each would be scored as a chain; "
            'join the letters of each chain into a string: ["".join(letters)]'
        )


def _items(labels: Any, format: str | None) -> list[Any]:
    if isinstance(labels, str | os.PathLike):
        from pssp.formats.readers import read_labels

        is_states = isinstance(labels, str) and not stray_letter(labels, STATES8)
        if is_states and not os.path.exists(labels):
            raise InputError(f"a string is a path; pass states in a list: [{str(labels)[:20]!r}]")
        return read_labels(labels, format=format)
    if isinstance(labels, Chain):
        return [labels]
    if isinstance(labels, Mapping):
        return _named(list(labels), list(labels.values()))
    if hasattr(labels, "columns"):
        raise InputError(
            "this is a data frame; pass its column of states, or a dict from id to them"
        )
    if (
        hasattr(labels, "__array__")
        and getattr(getattr(labels, "dtype", ""), "kind", "f") in "biuf"
    ):
        raise InputError("an array needs states=, its classes' letters in order, such as 'HEC'")
    return list(labels) if isinstance(labels, Iterable) else []


def _with_states(chains: list[Chain]) -> list[Chain]:
    """Where a chain has probabilities and no states, each residue gets its most probable one."""
    for track in _STATE_TRACKS:
        chains = [
            _decoded(chain, track)
            if track.source in chain.tracks and track.name not in chain.tracks
            else chain
            for chain in chains
        ]
    return chains


def _decoded(chain: Chain, track: Letters) -> Chain:
    letters = track.decode(getattr(chain, track.source))
    return replace(chain, tracks={**chain.tracks, track.name: letters})


def as_chains(items: list[Any], others: list[Any]) -> list[Chain]:
    """Strings take the ids of the other side, by position."""
    if isinstance(items[0], Chain):
        return items
    if len(items) != len(others):
        raise InputError(f"{len(items):,} strings of states for {len(others):,} chains")
    if not isinstance(others[0], Chain):
        refuse_single_letters(items)
    ids = [getattr(other, "id", number) for number, other in enumerate(others, 1)]
    return _named(ids, items)


def _named(ids: Sequence[object], values: list[Any]) -> list[Chain]:
    names = list(map(str, ids))
    for name, value in zip(names, values, strict=True):
        check_is_string(value, shorten(name))
    strings = list(map(standard_states, values))
    track = states_track(strings)
    chains = []
    for name, states in zip(names, strings, strict=True):
        try:
            chains.append(Chain(id=name, tracks={track: states}))
        except InputError as error:
            raise InputError.at(shorten(name), str(error)) from None
    return chains
