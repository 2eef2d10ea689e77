from pathlib import Path

import click

from pssp.cli import options
from pssp.jobs.merging import merge


@click.command(epilog=options.examples("pssp merge part.*.tsv.gz -o all.tsv.gz"))
@click.argument("shards", nargs=-1, required=True, type=options.PATH)
@options.output
def command(shards: tuple[Path, ...], output: Path) -> None:
    """Join the outputs of predict --shard, after checking that every shard is there and whole.

    The shards may be given in any order. The output has their format, compressed as its name says.
    """
    merge(shards, output)
