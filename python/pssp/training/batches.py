"""Turns planned batches into the arrays that Keras trains on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import keras
import numpy as np
from numpy.typing import NDArray

from pssp.alphabets import UNLABELLED, encode_residues
from pssp.chemistry.encodings import EncodingName, encoding
from pssp.graphs.builder import Array
from pssp.kernels.padding import pad
from pssp.tracks import NUMBERS, Floats
from pssp.training.cache import ResidueCache
from pssp.training.packing import Packing
from pssp.training.plan import Example, padded_length
from pssp.training.targets import observed_values, targets_of

Codes = NDArray[np.uint8]
Batch = tuple[dict[str, Array], Floats]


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
class Layout:
    """A batch's rows and their length, and the row and first column of each example."""

    shape: tuple[int, int]
    places: Sequence[tuple[int, int]]

    def arrange(self, arrays: Sequence[Array]) -> Array:
        """Each example's array of shape (length, ...) in its place, and zeros elsewhere."""
        batch = np.zeros((*self.shape, *arrays[0].shape[1:]), arrays[0].dtype)
        for (row, column), values in zip(self.places, arrays, strict=False):
            batch[row, column : column + len(values)] = values
        return batch


@dataclass(frozen=True, slots=True)
class Collator:
    """Attributes:
    features: A row for each residue code, or a language model's embeddings.
    loss_weights: The network's tracks, in order, and each one's weight in the loss.
    replicas: The devices that share each batch.
    packing: Without it, each example has a row to itself.
    """

    features: Floats | ResidueCache
    loss_weights: Mapping[str, float]
    replicas: int = 1
    packing: Packing | None = None
    _remembered: dict[tuple[int, int], tuple[Example, Array]] = field(default_factory=dict)

    def __call__(
        self,
        examples: Sequence[Example],
        length: int | None = None,
        hide: Callable[[Codes], Codes] | None = None,
    ) -> Batch:
        """Return the inputs of a `Network`, and the targets of `weighted_loss`."""
        real = len(examples)
        if self.packing:
            rows, length = self.packing.shape
            places = self.packing.places(list(map(len, examples)))
            layout = Layout((rows + -rows % self.replicas, length), places)
        else:  # cuDNN takes no empty row, so an example without targets fills any that is left
            examples = [*examples, *[examples[0]] * (-real % self.replicas)]
            length = length or max(map(len, examples))
            layout = Layout((len(examples), length), [(row, 0) for row in range(len(examples))])
        mask = layout.arrange([np.ones((len(example), 1), np.float32) for example in examples])
        inputs = {"mask": mask}
        if isinstance(self.features, ResidueCache):
            embeddings = [self.features.stored(each.chain.sequence)[each.part] for each in examples]
            inputs["features"] = layout.arrange(embeddings)
        else:
            residues = pad([example.sequence for example in examples], length=length).residues
            if hide:  # not the filler rows, whose number depends on the devices
                residues = np.concatenate([hide(residues[:real]), residues[real:]])
            codes = [row[: len(example)] for row, example in zip(residues, examples, strict=True)]
            inputs["features"] = self.features.take(layout.arrange(codes), 0) * mask
        if self.packing:
            starts = np.diff(mask[..., 0], prepend=0) > 0
            inputs["chain"] = starts.cumsum(1, dtype=np.int32) - 1
        else:
            inputs["previous"] = layout.arrange(list(map(self._previous_labels, examples)))
        return inputs, self._normalised(layout.arrange(list(map(self._targets, examples[:real]))))

    def _previous_labels(self, example: Example) -> Floats:
        track = NUMBERS["p8" if "p8" in self.loss_weights else "p3"]
        states = observed_values(example.chain, track.name) or UNLABELLED * len(example.chain)
        return np.nan_to_num(track.to_outputs(UNLABELLED + str(states[example.part][:-1])))

    def _targets(self, example: Example) -> Array:
        """A GPU would wait for these, so a packed run keeps them in memory, at two bytes a value."""
        chain, pool = example.chain, example.pool
        if not self.packing:
            return targets_of(chain, pool, list(self.loss_weights))[example.part]
        key = id(chain), id(pool)
        if key not in self._remembered:  # with the example, so that its ids are never reused
            targets = targets_of(chain, pool, list(self.loss_weights))
            self._remembered[key] = example, targets.astype(np.float16)
        return self._remembered[key][1][example.part]

    def _normalised(self, targets: Array) -> Floats:
        """With weights that add up, for each track, to its weight in the loss."""
        targets = targets.astype(np.float32, copy=False)
        for column, loss_weight in enumerate(self.loss_weights.values(), -len(self.loss_weights)):
            weights = targets[..., column]
            # Keras divides each replica's summed loss by the number of replicas.
            weights *= loss_weight * self.replicas / max(weights.sum(), 1)
        return targets


class Batches(keras.utils.PyDataset):
    """The planned batches, of which the first is the run's step number `start`."""

    def __init__(
        self, plan: Sequence[Sequence[Example]], collate: Collator, masking: Masking, start: int
    ) -> None:
        super().__init__(workers=4 if collate.packing else 1)  # which work while a GPU does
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
