"""Two coin-betting optimisers, which need no learning rate."""

from typing import Any

import keras
from keras import ops

from pssp.training.tensors import Tensor


class _CoinBetting(keras.optimizers.Optimizer):
    """Each weight is its first value plus a bet. Subclasses name their state and place the bet."""

    _state: dict[str, float]

    def __init__(self, **options: Any) -> None:
        if "learning_rate" in options or options.get("weight_decay"):
            raise ValueError("COCOB has no learning rate, schedule or weight decay")
        super().__init__(learning_rate=1.0, **options)

    def build(self, variables: list[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        self._slots = [
            [
                self.add_variable_from_reference(variable, name, keras.initializers.Constant(first))
                for name, first in ({"bet": 0} | self._state).items()
            ]
            for variable in variables
        ]

    def update_step(
        self, gradient: Tensor, variable: keras.Variable, learning_rate: Tensor
    ) -> None:
        slots = self._slots[self._get_variable_index(variable)]
        updated = self._bet(ops.convert_to_tensor(gradient, variable.dtype, sparse=False), *slots)
        self.assign_add(variable, updated[0] - slots[0])
        for slot, value in zip(slots, updated, strict=True):
            self.assign(slot, value)

    def _bet(self, g: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        """The next bet and state, from the gradient and the last ones."""
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        config: dict[str, Any] = super().get_config()
        del config["learning_rate"]
        return config


@keras.saving.register_keras_serializable("pssp")
class CocobBackprop(_CoinBetting):
    """COCOB-Backprop (Orabona and Tommasi, 2017). A larger `alpha` makes the first steps smaller."""

    _state = {"largest": 1e-8, "sizes": 0, "reward": 0, "total": 0}  # noqa: RUF012

    def __init__(self, alpha: float = 100, **options: Any) -> None:
        super().__init__(**options)
        self.alpha = alpha

    def _bet(self, g: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        bet, largest, sizes, reward, total = state
        largest = ops.maximum(largest, ops.abs(g))
        sizes = sizes + ops.abs(g)
        reward = ops.maximum(reward - g * bet, 0)
        total = total + g
        fraction = -total / (largest * ops.maximum(sizes + largest, self.alpha * largest))
        return fraction * (largest + reward), largest, sizes, reward, total

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"alpha": self.alpha}


@keras.saving.register_keras_serializable("pssp")
class CocobModified(_CoinBetting):
    """The rule that Sonsare and Gunavathi (2024) print: a fraction within 1/2 of a wealth from 1.

    It needs gradients within [-1, 1], so it clips them there.
    """

    _state = {"fraction": 0, "wealth": 1, "squares": 0}  # noqa: RUF012

    def _bet(self, g: Tensor, *state: Tensor) -> tuple[Tensor, ...]:
        bet, fraction, wealth, squares = state
        g = ops.clip(g, -1, 1)
        z = g / (1 - fraction * g)
        squares = squares + ops.square(z)
        fraction = ops.clip(fraction - z / (1 + squares), -0.5, 0.5)
        wealth = wealth - g * bet
        return fraction * wealth, fraction, wealth, squares
