from pathlib import Path

import click

from pssp.cli import options
from pssp.formats.readers import READERS, read_labels
from pssp.formats.table import format_chains
from pssp.outputs import refuse_overwriting, write_text


@click.command()
@click.argument("paths", metavar="FILE_OR_FOLDER ...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--format", type=click.Choice(list(READERS)), metavar="FORMAT",
    help=f"One of {', '.join(READERS)}. Default: recognised by content.",
)  # fmt: skip
@options.output
@options.threads
def command(paths: tuple[Path, ...], format: str | None, output: Path, threads: int | None) -> None:
    """Turn DSSP files, ss.txt, structures or any tool's predictions into the table."""
    refuse_overwriting(output, paths)
    chains = [each for path in paths for each in read_labels(path, format=format, threads=threads)]
    write_text(output, format_chains(chains))
