"""Picks the Rust extension, or its NumPy twin where that is absent or `PSSP_ENGINE=python`."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from pssp.errors import PsspError


def _choose() -> Literal["rust", "python"]:
    wanted = os.environ.get("PSSP_ENGINE", "")
    if wanted not in ("", "rust", "python"):
        raise PsspError(f"PSSP_ENGINE must be rust or python, not {wanted!r}")
    if wanted != "python" and find_spec("pssp._native"):
        return "rust"
    if wanted == "rust":
        raise PsspError("PSSP_ENGINE is rust, but pssp was installed without cargo on PATH")
    return "python"


MODULES = {"rust": "pssp._native", "python": "pssp.kernels.fallback.twins"}
NAME = _choose()

if TYPE_CHECKING:
    from pssp.kernels.fallback import twins

    kernels = twins
else:
    kernels = import_module(MODULES[NAME])
