from pathlib import Path

import click

from pssp.cli import options
from pssp.jobs.shards import merge


@click.command()
@click.argument("shards", nargs=-1, required=True, type=options.PATH)
@options.output
def command(shards: tuple[Path, ...], output: Path) -> None:
    """Join the outputs of predict --shard, after checking that every shard is there and whole."""
    merge(shards, output)
