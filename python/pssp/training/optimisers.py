"""Builds the optimiser that a recipe names."""

from typing import Any

import keras
from keras import ops

from pssp.training.cocob import CocobBackprop, CocobModified
from pssp.training.hardware import product_dtype
from pssp.training.recipe import OptimiserSettings
from pssp.training.tensors import Tensor


class Trapezoid(keras.optimizers.schedules.LearningRateSchedule):
    """A linear rise, a plateau, and a linear fall to zero at the last step."""

    def __init__(self, settings: OptimiserSettings, steps: int) -> None:
        self.peak = settings.learning_rate
        self.steps = steps
        self.rising = max(settings.warmup * steps, 1)
        self.falling = max(settings.decay * steps, 1)

    def __call__(self, step: Tensor) -> Tensor:
        step = ops.cast(step, "float32")
        slopes = ops.minimum((step + 1) / self.rising, (self.steps - step) / self.falling)
        return self.peak * ops.clip(slopes, 0, 1)


class Muon(keras.optimizers.Muon):
    """Orthogonalises in bfloat16, as its authors do, where that is faster."""

    def zeropower_via_newtonschulz5(self, x: Tensor, steps: int) -> Tensor:
        tall = x.shape[0] > x.shape[1]
        x = ops.cast(
            (ops.transpose(x) if tall else x) / (ops.norm(x) + 1e-7), product_dtype(min(x.shape))
        )
        identity = ops.eye(x.shape[0], dtype=x.dtype)
        for _ in range(steps):
            gram = x @ ops.transpose(x)
            x = (self.muon_a * identity + gram @ (self.muon_b * identity + self.muon_c * gram)) @ x
        return ops.cast(ops.transpose(x) if tall else x, "float32")


def build_optimiser(settings: OptimiserSettings, steps: int) -> keras.optimizers.Optimizer:
    common: dict[str, Any] = {"global_clipnorm": settings.clip_norm}
    if settings.average_steps:
        common |= {"use_ema": True, "ema_momentum": 1 - 1 / settings.average_steps}
    if settings.name == "cocob-backprop":
        return CocobBackprop(settings.alpha, **common)
    if settings.name == "cocob-modified":
        return CocobModified(**common)
    rate = Trapezoid(settings, steps)
    if settings.name == "adam":
        return keras.optimizers.Adam(rate, weight_decay=settings.weight_decay or None, **common)
    return Muon(
        rate,
        weight_decay=settings.weight_decay,
        adam_weight_decay=None,
        adam_beta_2=0.99,
        exclude_layers=["head"],
        **common,
    )
