"""Carries a chain's labels across an alignment to its homologue."""

import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import UNLABELLED
from pssp.datasets.mmseqs import Hit
from pssp.records import Chain
from pssp.tracks import TrackValue

_DISTRUSTED_NEXT_TO_GAP = 2
_WITH_OWN_ANGLES = ["G", "P"]


def copied_tracks(source: Chain, hit: Hit) -> dict[str, TrackValue]:
    """The states, accessibility and angles of the hit's query, `source`, for its target.

    They are unknown near a gap, and near a break, where a homologue's backbone goes on. So are the
    angles where only one of the two has a glycine or a proline.

    >>> hit = Hit(0, 0, 1, 0, 0, "AAAA-CCCC", "AAAAGCCCC")
    >>> copied_tracks(Chain(id="a", sequence="AAAACCCC", ss8="HHHHEEEE"), hit)
    {'ss8': 'HH?????EE'}
    """
    origins, trusted = _origins(hit, source.breaks)
    states = np.array(list(source.ss8 or ""))[origins]
    tracks: dict[str, TrackValue] = {"ss8": "".join(np.where(trusted, states, UNLABELLED))}
    before = np.array(list(source.sequence))[origins]
    after = np.array(list(hit.target_aligned.replace("-", "")))
    special = np.isin(before, _WITH_OWN_ANGLES) | np.isin(after, _WITH_OWN_ANGLES)
    same_angles = trusted & ((before == after) | ~special)
    for name, known in (("rsa", trusted), ("phi", same_angles), ("psi", same_angles)):
        if name in source.tracks:
            tracks[name] = np.where(known, np.asarray(source.tracks[name])[origins], np.nan)
    return tracks


def _origins(hit: Hit, breaks: tuple[int, ...]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """For each residue of the target: its position in the query, and whether to trust that."""
    in_query = np.array(list(hit.query_aligned)) != "-"
    in_target = np.array(list(hit.target_aligned)) != "-"
    origins = hit.query_start + in_query.cumsum() - 1
    trusted, reach = np.ones(len(origins), bool), _DISTRUSTED_NEXT_TO_GAP
    for gap in np.flatnonzero(in_query != in_target):
        trusted[max(gap - reach, 0) : gap + reach + 1] = False
    for position in breaks:
        trusted[(origins >= position - reach) & (origins < position + reach)] = False
    return origins[in_target], trusted[in_target]
