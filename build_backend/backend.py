"""Builds with maturin where a recent enough cargo is on PATH, and else as pure Python with hatchling.

`PSSP_BUILD=native` or `pure` decides instead. A compile error stays an error.
"""

import os
import re
import subprocess
import sys
import tomllib
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

_NATIVE = "maturin", ["maturin>=1.9.4,<2"]
_PURE = "hatchling.build", ["hatchling>=1.27", "editables"]


def _choice() -> tuple[str, list[str]]:
    match os.environ.get("PSSP_BUILD", ""):
        case "":
            return _PURE if _obstacle_to_rust() else _NATIVE
        case "native":
            return _NATIVE
        case "pure":
            return _PURE
        case other:
            raise SystemExit(f"PSSP_BUILD must be native or pure, not {other!r}")


def _obstacle_to_rust() -> str:
    """Why the Rust kernels cannot be built here, or nothing."""
    manifest = tomllib.loads((Path(__file__).parent.parent / "Cargo.toml").read_text())
    needed = manifest["package"]["rust-version"]
    try:
        answer = subprocess.run(["cargo", "--version"], capture_output=True, text=True).stdout
    except OSError:
        answer = ""
    if not (found := re.match(r"cargo (\d+\.\d+)", answer)):
        return f"they need Rust {needed} or later, and there is no working cargo"
    if _numbers(found[1]) < _numbers(needed):
        return f"they need Rust {needed} or later, and cargo is {found[1]}"
    return ""


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def _announce_a_pure_build() -> None:
    if os.environ.get("PSSP_BUILD") or not (obstacle := _obstacle_to_rust()):
        return
    message = (
        f"\npssp: building as pure Python, without the Rust kernels: {obstacle}. The results are "
        "the same, but some steps are slower. For the kernels, get Rust from https://rustup.rs "
        "and install pssp again.\n"
    )
    sys.stderr.write(message)
    if not sys.stderr.isatty():  # pip shows a build's messages only with -v
        with suppress(OSError), open("/dev/tty", "w") as terminal:
            terminal.write(message)


def _requirements(config_settings: object = None) -> list[str]:
    return _choice()[1]


get_requires_for_build_wheel = _requirements
get_requires_for_build_sdist = _requirements
get_requires_for_build_editable = _requirements


def _hook(name: str) -> Callable[..., Any]:
    """Imports the builder only when called: pip looks at the hooks before it installs that."""

    def call(*arguments: Any, **options: Any) -> Any:
        os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
        _announce_a_pure_build()
        return getattr(import_module(_choice()[0]), name)(*arguments, **options)

    return call


build_wheel = _hook("build_wheel")
build_sdist = _hook("build_sdist")
build_editable = _hook("build_editable")
