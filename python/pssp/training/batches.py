"""Turns planned batches into the arrays that Keras trains on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import keras
import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import UNLABELLED, encode_residues
from pssp.chemistry.encodings import EncodingName, encoding
from pssp.kernels.padding import pad
from pssp.tracks import NUMBERS, Floats
from pssp.training.cache import ResidueCache
from pssp.training.plan import Example, padded_length
from pssp.training.targets import observed_values, targets_of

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
    loss_weights: The network's tracks, in order, and each one's weight in the loss.
    replicas: The devices that share each batch.
    """

    features: Floats | ResidueCache
    loss_weights: Mapping[str, float]
    replicas: int = 1

    def __call__(
        self,
        examples: Sequence[Example],
        length: int | None = None,
        hide: Callable[[Codes], Codes] | None = None,
    ) -> Batch:
        """Return the inputs of a `Network`, and the targets of `weighted_loss`."""
        real = len(examples)
        examples = [*examples, *[examples[0]] * (-real % self.replicas)]
        padded = pad([example.sequence for example in examples], length=length)
        mask = padded.mask[..., None].astype(np.float32)
        if isinstance(self.features, ResidueCache):
            rows = [self.features[example.chain.sequence][example.part] for example in examples]
            features = _stack(rows, mask.shape)
        else:
            residues = padded.residues.copy()
            if hide:  # not the filler rows, whose number depends on the devices
                residues[:real] = hide(residues[:real])
            features = self.features[residues] * mask
        inputs = {"features": features, "mask": mask}
        inputs["previous"] = self._previous_labels(examples, mask.shape)
        return inputs, self._targets(examples[:real], mask.shape)

    def _previous_labels(self, examples: Sequence[Example], shape: tuple[int, ...]) -> Floats:
        track = NUMBERS["p8" if "p8" in self.loss_weights else "p3"]
        rows = []
        for example in examples:
            states = observed_values(example.chain, track.name) or UNLABELLED * len(example.chain)
            rows.append(track.to_outputs(UNLABELLED + str(states[example.part][:-1])))
        return np.nan_to_num(_stack(rows, shape))

    def _targets(self, examples: Sequence[Example], shape: tuple[int, ...]) -> Floats:
        by_example = [targets_of(example, list(self.loss_weights)) for example in examples]
        targets, weights = [], []
        for index, loss_weight in enumerate(self.loss_weights.values()):
            targets.append(_stack([tracks[index][0] for tracks in by_example], shape))
            counted = _stack([tracks[index][1] for tracks in by_example], shape)
            # Keras divides each replica's summed loss by the number of replicas.
            weights.append(counted * (loss_weight * self.replicas / max(counted.sum(), 1)))
        return np.concatenate(targets + weights, -1)


def _stack(rows: Sequence[Floats], shape: tuple[int, ...]) -> Floats:
    """Arrays of shape (length, width), padded with zeros to the first two sizes in `shape`."""
    stacked = np.zeros((*shape[:2], rows[0].shape[1]), np.float32)
    for index, values in enumerate(rows):
        stacked[index, : len(values)] = values
    return stacked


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
