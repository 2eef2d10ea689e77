"""Narrows many sequences down to the few in which a structure's residues may lie.

Near-identical sequences, such as point mutants, share almost all of their words, so the search
goes by the rarest ones.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

WORD = 8
"""Letters in a word: as many as fit in one integer."""


class WordIndex:
    def __init__(self, sequences: Sequence[str]) -> None:
        self._sequences = sequences
        self._ends = np.cumsum([len(sequence) + 1 for sequence in sequences])
        words = _words(" ".join(sequences))
        self._places = words.argsort()
        self._words = words[self._places]

    def containing(self, sequence: str, breaks: Sequence[int]) -> Sequence[str]:
        """The sequences that hold each stretch between `breaks` letter for letter."""
        stretches = [sequence[start:end] for start, end in pairwise([0, *breaks, len(sequence)])]
        words = np.concatenate([_words(stretch) for stretch in stretches])
        candidates = self._sequences
        if len(words):
            starts, ends = self._find(words)
            rarest = (ends - starts).argmin()
            candidates = self._holders(starts[rarest], ends[rarest])
        for stretch in stretches:
            candidates = [candidate for candidate in candidates if stretch in candidate]
        return candidates

    def resembling(self, sequence: str, limit: int) -> list[str]:
        """At most `limit` sequences that share a word with this one; the rarest words first."""
        starts, ends = self._find(_words(sequence))
        counts = ends - starts
        shared = np.flatnonzero(counts)
        found: dict[str, None] = {}
        for word in shared[counts[shared].argsort(kind="stable")]:
            last = min(ends[word], starts[word] + limit)
            found |= dict.fromkeys(self._holders(starts[word], last))
            if len(found) >= limit:
                break
        return list(found)[:limit]

    def _find(self, words: NDArray[np.uint64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Where each word's run starts and ends among the sorted words."""
        return self._words.searchsorted(words, "left"), self._words.searchsorted(words, "right")

    def _holders(self, start: int, end: int) -> list[str]:
        numbers = self._ends.searchsorted(self._places[start:end], "right")
        return [self._sequences[number] for number in sorted(set(numbers.tolist()))]


def _words(text: str) -> NDArray[np.uint64]:
    """The word at each position, read as one integer."""
    count = max(len(text) - WORD + 1, 0)
    return np.ndarray((count,), np.uint64, text.encode(), strides=(1,)).copy()
