"""Lays one prediction beside one reference, residue by residue."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pssp.alphabets import UNLABELLED, encode_residues
from pssp.kernels.placement import UNKNOWN_RESIDUE, Positions, place
from pssp.kernels.sov import lacks_states
from pssp.records import Chain
from pssp.tracks import LETTERS, NUMBERS

STOP = "*"


@dataclass(slots=True)
class Pair:
    """Two chains of one length. The reference's `breaks` include the gaps that aligning found.

    Attributes:
        positions: Where the residues lay in the whole prediction, if it had to be aligned.
        reference_positions: Where they lay in the whole reference, if the prediction covers only
            a part of it.
    """

    reference: Chain
    prediction: Chain
    positions: Positions | None = None
    reference_positions: Positions | None = None


def states_of(chain: Chain) -> str:
    return chain.ss3 or chain.ss8 or ""


def align(reference: Chain, prediction: Chain) -> Pair | None:
    """`None` if the sequences do not match, or the prediction lacks a state that has a label."""
    if reference.sequence and prediction.sequence:
        pair = _by_sequence(reference, prediction)
        if pair is None and (needed := _needed_positions(reference)) is not None:
            pair = _by_sequence(_take(reference, needed), prediction, needed)
    else:
        pair = by_position(reference, prediction)
    return pair if pair and covers_labels(pair) else None


def by_position(reference: Chain, prediction: Chain) -> Pair | None:
    """`None` unless the lengths agree, but for a final stop in the reference."""
    if len(prediction) == len(reference):
        return Pair(reference, prediction)
    if reference.sequence.endswith(STOP) and len(prediction) == len(reference) - 1:
        residues = np.arange(len(prediction))
        return Pair(_take(reference, residues), prediction, None, residues)
    return None


def covers_labels(pair: Pair) -> bool:
    predicted = states_of(pair.prediction)
    if UNLABELLED not in predicted:
        return True
    observed = states_of(pair.reference)
    return not (observed and lacks_states(observed, predicted))


def named_matches(pair: Pair) -> int:
    """The residues at which both sequences name an amino acid, and not X."""
    observed, predicted = pair.reference.sequence, pair.prediction.sequence
    if "X" not in observed and "X" not in predicted:
        return len(observed)
    named = [encode_residues(sequence) != UNKNOWN_RESIDUE for sequence in (observed, predicted)]
    return int(np.count_nonzero(named[0] & named[1]))


def is_mostly_named(pair: Pair) -> bool:
    """X matches anything, so a match that rests on it is no evidence."""
    return 2 * named_matches(pair) > len(pair.reference)


def _by_sequence(
    reference: Chain, prediction: Chain, reference_positions: Positions | None = None
) -> Pair | None:
    if reference.sequence == prediction.sequence:
        return Pair(reference, prediction, None, reference_positions)
    positions = place(reference.sequence, reference.breaks, prediction.sequence)
    if positions is None:
        return None
    if new_breaks := set(_gaps(positions)) - set(reference.breaks):
        reference = replace(reference, breaks=tuple(sorted({*reference.breaks, *new_breaks})))
    pair = Pair(reference, _take(prediction, positions), positions, reference_positions)
    return pair if len(reference) == len(prediction) or is_mostly_named(pair) else None


def _needed_positions(reference: Chain) -> Positions | None:
    """The residues that a prediction must cover, if not all: a tag without labels and a final stop
    need none. Where there are states, they alone decide.
    """
    states = states_of(reference)
    if states and UNLABELLED not in states and not reference.sequence.endswith(STOP):
        return None
    if states:
        needed = _is_known(states)
    else:
        tracks = reference.tracks.items()
        known = [_is_known(value) for name, value in tracks if name in LETTERS or name in NUMBERS]
        needed = np.any(known, 0) if known else np.ones(len(reference), bool)
    if reference.sequence.endswith(STOP):
        needed[-1] = False
    return np.flatnonzero(needed) if needed.any() and not needed.all() else None


def _is_known(value: Any) -> Any:
    if isinstance(value, str):
        return np.frombuffer(value.encode(), np.uint8) != ord(UNLABELLED)
    return np.isfinite(value).reshape(len(value), -1).all(1)


def _gaps(positions: Positions) -> list[int]:
    """The indices of the positions that do not follow the one before."""
    if positions[-1] - positions[0] == len(positions) - 1:
        return []
    return list((np.flatnonzero(np.diff(positions) > 1) + 1).tolist())


def _take(chain: Chain, positions: Positions) -> Chain:
    """The chain's sequence and tracks at these positions, with a break at each gap."""

    def taken(value: Any) -> Any:
        if isinstance(value, str):
            return value and np.frombuffer(value.encode(), np.uint8)[positions].tobytes().decode()
        return np.asarray(value)[positions]

    old_breaks = np.searchsorted(positions, chain.breaks).tolist() if chain.breaks else []
    return Chain(
        id=chain.id,
        sequence=taken(chain.sequence),
        breaks=tuple(sorted({*_gaps(positions), *old_breaks} - {0, len(positions)})),
        tracks={name: taken(value) for name, value in chain.tracks.items()},
    )
