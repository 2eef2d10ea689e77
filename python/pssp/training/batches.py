"""Turns planned batches into the arrays that Keras trains on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import keras
import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import EIGHT_TO_THREE, STATES8, encode_residues
from pssp.chemistry.encodings import EncodingName, encoding
from pssp.kernels.padding import pad
from pssp.training.cache import ResidueCache
from pssp.training.data import Example, labels_of, padded_length

Floats = NDArray[np.float32]
Codes = NDArray[np.uint8]
Batch = tuple[dict[str, Floats], Floats]


def residue_table(name: EncodingName, *, standardise: bool) -> Floats:
    """An encoding with a 21st row for X: the mean of the others."""
    table = encoding(name)
    if standardise:
        table = (table - table.mean(0)) / table.std(0)
    return np.vstack([table, table.mean(0)]).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Masking:
    """Shows a share of the residues as X, which falls evenly to none over the `steps` of a run."""

    share: float
    seed: int
    steps: int

    def __call__(self, step: int, residues: Codes) -> Codes:
        random = np.random.default_rng([self.seed, step, 2])
        # Chains differ in their share, so that nearly whole ones are seen throughout.
        shares = random.uniform(0, 2 * self.share * (1 - step / self.steps), (len(residues), 1))
        return np.where(random.random(residues.shape) < shares, encode_residues("X"), residues)


@dataclass(frozen=True, slots=True)
class Collator:
    """Attributes:
    features: A row for each residue code, or a language model's embeddings.
    replicas: The devices that share each batch.
    """

    features: Floats | ResidueCache
    states: int
    ss3_weight: float
    replicas: int = 1

    def __call__(
        self,
        examples: Sequence[Example],
        length: int | None = None,
        hide: Callable[[Codes], Codes] | None = None,
    ) -> Batch:
        """Return the network's inputs, and targets that carry each residue's share of the loss."""
        real = len(examples)
        examples = [*examples, *[examples[0]] * (-real % self.replicas)]
        padded = pad(
            [each.chain.sequence[each.part] for each in examples],
            [labels_of(each.chain)[each.part] for each in examples],
            length=length,
            states=3 if self.states == 3 else 8,
        )
        mask = padded.mask[..., None].astype(np.float32)
        labels = np.eye(self.states + 1, self.states, dtype=np.float32)[padded.labels]
        previous = np.pad(labels[:, :-1], ((0, 0), (1, 0), (0, 0)))
        targets = np.zeros_like(labels)
        for row, example in enumerate(examples[:real]):
            targets[row, : len(example)] = self._target(example, labels[row, : len(example)])
        # Keras divides each replica's summed loss by the number of replicas.
        targets *= self.replicas / max(targets.sum(), 1)
        if self.states == 8:
            ss3 = targets @ EIGHT_TO_THREE * self.ss3_weight
            targets = np.concatenate([ss3, targets * (1 - self.ss3_weight)], -1)
        if isinstance(self.features, ResidueCache):
            rows = [self.features[each.chain.sequence][each.part] for each in examples]
            features = np.stack([np.pad(r, ((0, mask.shape[1] - len(r)), (0, 0))) for r in rows])
        else:
            residues = padded.residues.copy()
            if hide:  # not the filler rows, whose number depends on the devices
                residues[:real] = hide(residues[:real])
            features = self.features[residues] * mask
        return {"features": features, "mask": mask, "previous": previous}, targets

    def _target(self, example: Example, labels: Floats) -> Floats:
        source, teacher = example.pool.source, example.pool.soft_labels
        unlabelled = 1 - labels.sum(1, keepdims=True)
        coil = np.eye(self.states, dtype=np.float32)[-1]
        target: Floats = labels + unlabelled * coil * source.unlabelled_as_coil
        if teacher is None:
            return target
        soft = teacher[example.chain.sequence][example.part]
        soft = soft if self.states == len(STATES8) else soft @ EIGHT_TO_THREE
        return np.asarray((1 - source.teacher_share) * target + source.teacher_share * soft)


class Batches(keras.utils.PyDataset):
    """The planned batches, of which the first is the run's step number `start`."""

    def __init__(
        self, plan: Sequence[Sequence[Example]], collate: Collator, masking: Masking, start: int
    ) -> None:
        super().__init__()
        self._plan = plan
        self._collate = collate
        self._masking = masking
        self._start = start

    def __len__(self) -> int:
        return len(self._plan)

    def __getitem__(self, index: int) -> Batch:
        length, first = (padded_length(max(map(len, self._plan[i]))) for i in (index, 0))
        # Keras takes the length to be fixed if the first two batches agree on it.
        if index == 1 and length == first:
            length += 1
        return self._collate(self._plan[index], length, partial(self._masking, self._start + index))
