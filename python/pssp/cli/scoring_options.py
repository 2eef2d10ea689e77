"""The options and checks that `score`, `compare` and `benchmark` share."""

from collections.abc import Sequence
from pathlib import Path

import click

from pssp.cli.options import together
from pssp.files import STANDARD_STREAM, is_stream
from pssp.outputs import (
    check_extension,
    content_suffix,
    output_target,
    refuse_overwriting,
    refuse_same_output,
)
from pssp.scoring.reduction import STANDARD_REDUCTION

matching = together(
    click.option("--common", is_flag=True, help="Leave out the chains that cannot be paired."),
    click.option(
        "--reduction", default=STANDARD_REDUCTION, show_default=True,
        help="The 8-state letters that count as helix, a comma, and those that count as strand.",
    ),
    click.option(
        "--already-reduced", is_flag=True,
        help="A side that has only three states follows --reduction already.",
    ),
    click.option(
        "--sov-lambda", type=click.FloatRange(0), default=1.0, show_default=True,
        help="SOV_refine's lambda.",
    ),
    click.option("--reference-format", metavar="FORMAT", help="Default: recognised by content."),
    click.option("--prediction-format", metavar="FORMAT", help="Default: recognised by content."),
)  # fmt: skip


def writes_json(output: Path, as_json: bool) -> bool:
    """A name that ends in `.json` asks for JSON too. Any other kind of name is refused."""
    check_extension(output, [".json"] if as_json else [".txt", ".json"])
    return as_json or content_suffix(output) == ".json"


def check_files(inputs: Sequence[Path], *outputs: Path | None) -> None:
    """Raise now, before any work, where one of the outputs could not be written safely."""
    if list(map(str, inputs)).count(STANDARD_STREAM) > 1:
        raise click.UsageError("only one input can be standard input")
    refuse_same_output(*outputs)
    for output in filter(None, outputs):
        refuse_overwriting(output, inputs)
        if not is_stream(output):
            output_target(output)
