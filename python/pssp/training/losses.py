"""How a network's logits for each kind of track are trained, and turned into outputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from keras import ops

from pssp.tracks import NUMBERS, Loss, output_columns, output_width
from pssp.training.tensors import Tensor


@dataclass(frozen=True, slots=True)
class Objective:
    """Attributes:
    error: From targets and logits of shape (..., width) to each residue's loss.
    activation: The ONNX operator that turns the logits into outputs.
    """

    error: Callable[[Tensor, Tensor], Tensor]
    activation: str


def _cross_entropy(targets: Tensor, logits: Tensor) -> Tensor:
    return -ops.sum(targets * ops.log_softmax(logits), -1)


def _binary_cross_entropy(targets: Tensor, logits: Tensor) -> Tensor:
    return ops.sum(ops.softplus(logits) - targets * logits, -1)


def _squared_error(targets: Tensor, logits: Tensor) -> Tensor:
    return ops.sum(ops.square(ops.sigmoid(logits) - targets), -1)


def _distance(targets: Tensor, logits: Tensor) -> Tensor:
    """Its minimum lies at the median direction, which suits a score of absolute error."""
    smoothing = 1e-4  # since the root has no gradient at zero
    return ops.sqrt(ops.sum(ops.square(logits - targets), -1) + smoothing)


OBJECTIVES: dict[Loss, Objective] = {
    "cross-entropy": Objective(_cross_entropy, "Softmax"),
    "binary cross-entropy": Objective(_binary_cross_entropy, "Sigmoid"),
    "squared error": Objective(_squared_error, "Sigmoid"),
    "distance": Objective(_distance, "Identity"),
}


def weighted_loss(tracks: Sequence[str]) -> Callable[[Tensor, Tensor], Tensor]:
    """The loss of a network that gives `tracks`.

    Its targets have the columns of the tracks' outputs, followed by a column of weights for each
    track. A weight is zero in the padding, and wherever the residue has no label.
    """

    def loss(targets: Tensor, logits: Tensor) -> Tensor:
        weights = targets[..., output_width(tracks) :]
        errors = [
            OBJECTIVES[NUMBERS[name].loss].error(targets[..., columns], logits[..., columns])
            for name, columns in output_columns(tracks).items()
        ]
        # Keras would not divide a scalar between devices.
        return ops.reshape(ops.sum(weights * ops.stack(errors, -1)), (1,))

    return loss
