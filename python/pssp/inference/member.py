"""One network of a model, ready to run."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pssp.inference.runtime import open_graph
from pssp.inference.windows import in_windows
from pssp.tracks import Floats

RESIDUES_PER_CALL = 1024
"""Proteins share a call up to this size. Above it, a layer's activations leave the CPU's cache."""


class Member:
    """From residue codes or embeddings to outputs, a row a residue. It always runs on the CPU.

    The keywords are those of a model's `Card`.
    """

    def __init__(
        self, graph: bytes, *, batched: bool, window: int | None = None, overlap: float = 0.25
    ) -> None:
        self._graph = graph
        self.session = open_graph(graph)
        self._idle_sessions = [self.session]
        self.batched = batched
        self.window = window
        self.overlap = overlap
        self.size = len(graph)
        self.digest = hashlib.sha256(graph).digest()

    def __call__(self, inputs: NDArray[Any]) -> Floats:
        """The outputs for one protein of any length."""
        return in_windows(self.run, inputs, self.window or len(inputs), self.overlap)

    def run(self, inputs: NDArray[Any], output: str = "probabilities") -> Floats:
        """One call on one protein that fits the window."""
        return self._call(inputs[None], output)[0] if self.batched else self._call(inputs, output)

    def run_equal_lengths(self, inputs: NDArray[Any]) -> Floats:
        """The outputs for proteins of one length, which lie along the first axis."""
        proteins, length = inputs.shape[:2]
        if self.batched and length <= (self.window or length):
            step = max(1, RESIDUES_PER_CALL // length)
            results = [self._call(inputs[at : at + step]) for at in range(0, proteins, step)]
        else:
            results = [self(protein)[None] for protein in inputs]
        return results[0] if len(results) == 1 else np.concatenate(results)

    def _call(self, inputs: NDArray[Any], output: str = "probabilities") -> Floats:
        # Threads that share a session share its buffers, and so trade them between cores' caches.
        try:
            session = self._idle_sessions.pop()
        except IndexError:
            session = open_graph(self._graph)
        result: Floats = session.run([output], {"inputs": inputs})[0]
        self._idle_sessions.append(session)
        return result
