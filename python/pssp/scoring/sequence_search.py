"""Finds the predictions that fit a reference by sequence, where no id pairs them."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from pssp.records import Chain
from pssp.scoring.pairs import STOP, Pair, align, is_mostly_named, named_matches, states_of
from pssp.scoring.word_index import WORD, WordIndex

_FEW_SEQUENCES = 20
"""Up to this many are each tried, which finds matches that share no whole word."""
_TRIES_IN_ALL, _LEAST_TRIES = 50_000, 24
"""How many inexact alignments are tried for all references together, and at least for each."""


class SequenceSearch:
    """Args:
    free: The predictions that no reference has by id.
    held: Each reference that has a prediction by id, with that prediction. Only a chain that is
        identical to one of the two may share it.
    searches: How many references will be looked for.
    """

    def __init__(
        self, free: Iterable[Chain], held: Iterable[tuple[Chain, Chain]], searches: int
    ) -> None:
        self._free = _by_sequence((prediction, prediction) for prediction in free)
        self._held = _by_sequence((chain, pair[1]) for pair in held for chain in pair)
        self._tries = max(_TRIES_IN_ALL // searches, _LEAST_TRIES)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(list(self._free))

    def find(self, reference: Chain) -> list[Pair]:
        """No pair, one, or two whose predictions differ. The closest kind of match decides."""
        sequence = reference.sequence.removesuffix(STOP)
        if not sequence:
            return []
        identical = self._free.get(sequence) or self._held.get(sequence)
        if found := _fitting(reference, identical or ()):
            return found
        if not self._free:
            return []
        breaks = [position for position in reference.breaks if position < len(sequence)]
        if found := self._fitting_among(reference, self._index.containing(sequence, breaks)):
            return found
        if len(self._free) <= _FEW_SEQUENCES:
            return self._fitting_among(reference, self._free)
        return self._fitting_among(reference, self._index.resembling(sequence, self._tries))

    def _fitting_among(self, reference: Chain, sequences: Iterable[str]) -> list[Pair]:
        chains = (prediction for sequence in sequences for prediction in self._free[sequence])
        return _fitting(reference, chains)


def _fitting(reference: Chain, predictions: Iterable[Chain]) -> list[Pair]:
    distinct: dict[Hashable, Pair] = {}
    for prediction in predictions:
        pair = align(reference, prediction)
        if pair and _is_beyond_chance(pair, len(prediction)):
            distinct.setdefault(_content(pair.prediction), pair)
            if len(distinct) > 1:
                break
    return list(distinct.values())


def _is_beyond_chance(pair: Pair, predicted_length: int) -> bool:
    """A few residues occur in almost any protein, and X matches anything."""
    return is_mostly_named(pair) and named_matches(pair) >= min(WORD, predicted_length / 2)


def _by_sequence(items: Iterable[tuple[Chain, Chain]]) -> dict[str, Sequence[Chain]]:
    """Each second chain under the sequence of the first; of those that say the same, just one."""
    groups: dict[str, dict[Hashable, Chain]] = {}
    for key, prediction in items:
        if key.sequence and prediction.sequence:
            group = groups.setdefault(key.sequence.removesuffix(STOP), {})
            group.setdefault(_content(prediction), prediction)
    return {sequence: list(group.values()) for sequence, group in groups.items()}


def _content(prediction: Chain) -> Hashable:
    """Equal for predictions that say the same. Where there are states, they alone decide."""
    if states_of(prediction):
        return prediction.ss3, prediction.ss8
    return tuple(
        value if isinstance(value, str) else np.asarray(value).tobytes()
        for value in prediction.tracks.values()
    )
