"""Builds with maturin where cargo is on PATH, and as pure Python with hatchling where it is not.

`PSSP_BUILD=native` or `pure` decides instead. A compile error stays an error.
"""

import os
import shutil
from collections.abc import Callable
from importlib import import_module
from typing import Any

_NATIVE = "maturin", ["maturin>=1.9.4,<2"]
_PURE = "hatchling.build", ["hatchling>=1.27", "editables"]


def _choice() -> tuple[str, list[str]]:
    match os.environ.get("PSSP_BUILD", ""):
        case "":
            return _NATIVE if shutil.which("cargo") else _PURE
        case "native":
            return _NATIVE
        case "pure":
            return _PURE
        case other:
            raise SystemExit(f"PSSP_BUILD must be native or pure, not {other!r}")


def _requirements(config_settings: object = None) -> list[str]:
    return _choice()[1]


get_requires_for_build_wheel = _requirements
get_requires_for_build_sdist = _requirements
get_requires_for_build_editable = _requirements


def _hook(name: str) -> Callable[..., Any]:
    """Imports the builder only when called: pip looks at the hooks before it installs that."""

    def call(*arguments: Any, **options: Any) -> Any:
        os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
        return getattr(import_module(_choice()[0]), name)(*arguments, **options)

    return call


build_wheel = _hook("build_wheel")
build_sdist = _hook("build_sdist")
build_editable = _hook("build_editable")
