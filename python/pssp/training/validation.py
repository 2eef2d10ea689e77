"""Scores exported graphs on the validation chains, the way that they will predict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pssp.alphabets import EIGHT_TO_THREE, encode_residues
from pssp.inference.model import Member
from pssp.kernels.padding import pad
from pssp.parallel import thread_map
from pssp.records import Chain, Probabilities
from pssp.training.cache import ResidueCache
from pssp.training.data import labels_of

_TEMPERATURES = np.arange(70, 151) / 100


@dataclass(frozen=True, slots=True)
class Accuracy:
    """Q3 and Q8 in percent, and the mean cross-entropy of the three states."""

    q3: float
    q8: float | None
    loss: float

    def __str__(self) -> str:
        return f"Q3 {self.q3:.2f}" + ("" if self.q8 is None else f", Q8 {self.q8:.2f}")


class Validation:
    def __init__(
        self, chains: Sequence[Chain], embeddings: ResidueCache | None, threads: int
    ) -> None:
        self._sequences = [chain.sequence for chain in chains]
        self._embeddings = embeddings
        self._threads = threads
        joined = ["".join(self._sequences)], ["".join(map(labels_of, chains))]
        ss3, ss8 = (np.ravel(pad(*joined, states=states).labels) for states in (3, 8))  # type: ignore[arg-type]
        self._labelled = ss3 < 3
        self._ss3, self._ss8 = ss3[self._labelled], ss8[self._labelled]

    def probabilities(self, graph: bytes, window: int | None) -> Probabilities:
        """A row for each labelled residue."""
        member = Member(graph, batched=False, window=window)
        inputs = self._embeddings.__getitem__ if self._embeddings else encode_residues
        rows = thread_map(lambda each: member(inputs(each)), self._sequences, self._threads)
        return np.concatenate(list(rows))[self._labelled]

    def accuracy(self, probabilities: Probabilities) -> Accuracy:
        p3, p8 = probabilities[:, :3], probabilities[:, 3:]
        return Accuracy(
            q3=round(100 * float(np.mean(p3.argmax(1) == self._ss3)), 3),
            q8=round(100 * float(np.mean(p8.argmax(1) == self._ss8)), 3) if p8.size else None,
            loss=-float(np.log(p3[np.arange(len(p3)), self._ss3] + 1e-12).mean()),
        )

    def temperature(self, members: Sequence[Probabilities]) -> float:
        """The divisor of every member's logits that gives their mean the least 3-state loss."""
        summed = members[0].shape[1] > 3 and all(
            np.allclose(each[:, 3:] @ EIGHT_TO_THREE, each[:, :3], atol=1e-5) for each in members
        )

        def loss(temperature: float) -> float:
            powers = [each[:, 3:] if summed else each[:, :3] for each in members]
            powers = [each ** np.float32(1 / temperature) for each in powers]
            mean = np.mean([each / each.sum(1, keepdims=True) for each in powers], 0)
            return self.accuracy(mean @ EIGHT_TO_THREE if summed else mean).loss

        return float(min(_TEMPERATURES, key=loss))
