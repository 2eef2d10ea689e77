"""The scores of `pssp.kernels.sov` for padded arrays, as a training loop has them."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pssp.alphabets import STATES8, UNLABELLED, standard_states, stray_letter
from pssp.errors import InputError
from pssp.kernels import engine
from pssp.kernels.fallback.sov import Result
from pssp.kernels.sov import INVALID_FLAG, UNLABELLED_FLAG, bad_lambda, state_codes

_CLASS_TYPES = np.dtype(np.int64), np.dtype(np.int32), np.dtype(np.uint8)


@dataclass(slots=True)
class Batch:
    """Arrays in the types and layout that the kernels read.

    Attributes:
        references: Classes, shape (proteins, length).
        predictions: Classes, or scores of shape (proteins, length, states).
        mask: True where a residue counts.
        states: The letter of each class.
    """

    references: NDArray[Any]
    predictions: NDArray[Any]
    mask: NDArray[np.bool_]
    states: str

    @classmethod
    def of(cls, references: Any, predictions: Any, mask: ArrayLike | None, states: str) -> Self:
        """Check what a caller gave. Arrays of the usual types are not copied."""
        letters = _letters(states)
        observed = _numbers(references, "references")
        predicted = _numbers(predictions, "predictions")
        shape = observed.shape
        if len(shape) != 2 or not observed.size:
            raise InputError(
                f"references must be classes of shape (proteins, length), not {shape}; give one "
                "protein as array[None], and one-hot labels as array.argmax(-1) with a mask"
            )
        if predicted.shape not in (shape, (*shape, len(letters))):
            raise InputError(
                f"predictions must be classes of shape {shape}, or scores of shape "
                f"{(*shape, len(letters))} for the states {states}, not {predicted.shape}"
            )
        if predicted.ndim == 2:
            predicted = _as_classes(predicted)
        elif predicted.dtype != np.float32:
            predicted = predicted.astype(np.float64, copy=False)
        counts = np.ones(shape, bool) if mask is None else _as_mask(mask, shape)
        if hasattr(references, "recordmask"):  # a masked array, whose own mask says the opposite
            counts = counts & ~np.ma.getmaskarray(references)
        in_rows = np.ascontiguousarray
        return cls(in_rows(_as_classes(observed)), in_rows(predicted), in_rows(counts), letters)

    def overlap(self, classes: str, lambda_: float) -> Result:
        """What `pssp.kernels.sov.overlap` gives for the same states as strings."""
        if not 0 <= lambda_ < inf:
            raise bad_lambda(lambda_)
        codes = self.states.encode().translate(state_codes(classes))
        result = engine.kernels.overlap_arrays(
            self.references, self.predictions, self.mask.view(np.uint8), codes, lambda_
        )
        observed_flags, predicted_flags, *_ = result
        if observed_flags & INVALID_FLAG or predicted_flags & UNLABELLED_FLAG:
            self._check_each()
        return result

    def _check_each(self) -> None:
        predicted = self.predictions
        if predicted.ndim == 3:
            self._refuse(np.isnan(predicted).any(-1), "predictions", "has a score of NaN")
            predicted = predicted.argmax(-1)
        for name, classes in (("references", self.references), ("predictions", predicted)):
            self._refuse(
                (classes < 0) | (classes >= len(self.states)),
                name,
                f"is no class from 0 to {len(self.states) - 1}, for the states {self.states}; "
                "if it is padding, pass a mask that is false there",
            )
        unlabelled = self.states.find(UNLABELLED)
        lacking = (predicted == unlabelled) & (self.references != unlabelled)
        self._refuse(lacking, "predictions", f"is {UNLABELLED} at a labelled residue")

    def _refuse(self, faults: NDArray[np.bool_], name: str, problem: str) -> None:
        for protein, residue in np.argwhere(faults & self.mask)[:1]:
            raise InputError(f"{name}[{protein}, {residue}] {problem}")


def _letters(states: str) -> str:
    given = "".join(map(str, states)) if isinstance(states, Iterable) else ""
    letters = standard_states(given)
    if not given or stray_letter(letters, STATES8 + UNLABELLED) or len(set(given)) < len(given):
        raise InputError(
            f"states must give each class a letter of its own from {STATES8}, in the classes' "
            f"order, such as 'HEC'; not {states!r}"
        )
    return letters


def _numbers(values: Any, name: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:  # ragged, or a tensor on a GPU
        raise InputError(f"{name} must be one padded array that NumPy can read: {error}") from error
    if array.dtype.kind not in "biuf":
        raise InputError(
            f"with states= or mask=, {name} must be an array of numbers; "
            "pssp.pad makes one from strings of states"
        )
    return array


def _as_classes(array: NDArray[Any]) -> NDArray[Any]:
    """Integers of a type that the kernels read; -1, which is no class, for any other number."""
    if array.dtype in _CLASS_TYPES:
        return array
    with np.errstate(invalid="ignore"):
        classes = array.astype(np.int32)
    classes[classes != array] = -1
    return classes


def _as_mask(mask: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    array = _numbers(mask, "mask")
    if array.shape != shape:
        raise InputError(f"mask must have the references' shape {shape}, not {array.shape}")
    counts = array.astype(bool, copy=False)
    if counts is not array and (counts != array).any():
        raise InputError("mask must be true or 1 where a residue counts, and false or 0 elsewhere")
    return counts
