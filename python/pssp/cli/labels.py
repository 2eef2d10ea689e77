from pathlib import Path

import click

from pssp.cli import options
from pssp.formats.label_formats import READERS
from pssp.formats.readers import read_labels
from pssp.formats.table import TABLE_SUFFIXES, write_chains
from pssp.outputs import check_extension, refuse_overwriting


@click.command(
    epilog=options.examples("pssp labels 1ubq.pdb", "pssp labels dssp_files/ -o labels.csv")
)
@click.argument("paths", metavar="FILE_OR_FOLDER ...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--format", type=click.Choice(list(READERS)), metavar="FORMAT",
    help=f"Of the input: one of {', '.join(READERS)}. Default: recognised by content.",
)  # fmt: skip
@options.output
@options.threads
def command(paths: tuple[Path, ...], format: str | None, output: Path, threads: int | None) -> None:
    """Turn DSSP files, ss.txt, structures or any tool's predictions into the table.

    The table has a row a chain, with its states and whichever of disorder, accessibility and
    angles the input has. It is tab-separated, or CSV if the output's name ends in .csv.
    """
    check_extension(output, TABLE_SUFFIXES)
    refuse_overwriting(output, paths)
    chains = [
        chain for path in paths for chain in read_labels(path, format=format, threads=threads)
    ]
    write_chains(output, chains)
