"""The type of a back end's tensors, which Keras does not name."""

from typing import Any

Tensor = Any
