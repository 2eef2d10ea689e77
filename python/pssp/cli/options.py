"""Options and output that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from pssp.files import STANDARD_STREAM, PathLike
from pssp.outputs import write_text

Function = TypeVar("Function", bound=Callable[..., Any])

# Missing files are bad input (status 1), so the library reports them, not click (status 2).
PATH = click.Path(path_type=Path, allow_dash=True, readable=False)

output = click.option(
    "-o", "--output", type=PATH, default=STANDARD_STREAM, help="Write here, not to standard output."
)
threads = click.option(
    "--threads", type=click.IntRange(1), help="Default: the cores that this process may use."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
model = click.option(
    "-m", "--model", default="default", show_default=True,
    help="A name from pssp models, or the path that pssp train wrote; NAME:MEMBER picks a member.",
)  # fmt: skip
sequences = click.option(
    "-s", "--sequence", "sequences", multiple=True, help="A sequence, as text."
)
esm_folder = click.option(
    "--esm-folder",
    type=PATH,
    help="A folder with ESM-2's model.safetensors, in place of a download.",
)


def examples(*commands: str) -> str:
    """The end of a command's help; `\\b` keeps click from wrapping the lines."""
    return "\n  ".join([f"\b\nExample{'s' * (len(commands) > 1)}:", *commands])


def together(*options: Callable[[Function], Function]) -> Callable[[Function], Function]:
    def apply(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return apply


def write_json(value: object, path: PathLike = STANDARD_STREAM) -> None:
    write_text(path, [json.dumps(value, indent=2, allow_nan=False), "\n"])
