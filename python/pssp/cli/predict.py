import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from pssp.cli import options
from pssp.errors import InputError
from pssp.files import STANDARD_STREAM
from pssp.formats.writers import WRITERS
from pssp.jobs.pipeline import Progress, predict_to
from pssp.jobs.shards import Shard


def _shard(_: click.Context, __: click.Parameter, text: str | None) -> Shard | None:
    try:
        return None if text is None else Shard.parse(text)
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command(
    epilog=options.examples(
        "pssp predict -s MQIFVKTLTGKTITLEVEPS",
        "pssp predict proteome.fasta.gz -m fast -o proteome.tsv.gz",
        "pssp predict --alignment family.a3m -f hhsuite -o annotated.a3m",
    )
)
@click.argument("files", metavar="[FILE ...|-]", nargs=-1, type=options.PATH)
@options.sequences
@click.option(
    "--alignment", is_flag=True,
    help="Each file, or each file of a folder, is an alignment: predict its first sequence.",
)  # fmt: skip
@options.model
@click.option(
    "-f", "--format", type=click.Choice(list(WRITERS)), metavar="FORMAT",
    help=f"One of {', '.join(WRITERS)}. Default: by the output's extension, or else tsv.",
)  # fmt: skip
@options.output
@click.option("--outdir", type=options.PATH, help="Write a file for each protein into this folder.")
@options.threads
@click.option(
    "--shard", metavar="I/N", callback=_shard, help="Predict part I of N, counted from 1."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option(
    "--wait-for-workers", type=click.FloatRange(0), metavar="SECONDS",
    help="How long the cluster may have no workers. Default: 30, or no limit with dask-jobqueue.",
)  # fmt: skip
@click.option(
    "--skip-invalid", is_flag=True, help="List the records that cannot be predicted, and go on."
)
@click.option("--allow-dna", is_flag=True, help="Predict sequences that look like nucleotides.")
@click.option("--device", type=click.Choice(["cpu", "gpu"]), default="cpu", show_default=True)
@options.esm_folder
@click.option("--float32", is_flag=True, help="Run ESM-2 unquantised.")
def command(
    files: tuple[Path, ...],
    sequences: tuple[str, ...],
    format: str | None,
    output: Path,
    outdir: Path | None,
    **settings: Any,
) -> None:
    """Predict secondary structure, disorder, accessibility and backbone angles.

    A FILE is FASTA, a table of sequences, or a structure in PDB or mmCIF format, compressed or not.
    With --alignment it is A3M, aligned FASTA, Stockholm or Clustal. `-` is standard input.
    """
    if settings["alignment"] and sequences:
        raise click.UsageError("--alignment takes files or folders, not a sequence with -s")
    to_file = str(output) != STANDARD_STREAM
    if to_file and outdir:
        raise click.UsageError("give either -o or --outdir")
    if not files and not sequences:
        if sys.stdin.isatty():
            raise click.UsageError("give a FASTA file, or a sequence with -s")
        files = (Path(STANDARD_STREAM),)
    to_terminal = not (to_file or outdir) and sys.stdout.isatty()
    if to_terminal and format and WRITERS[format].binary:
        raise click.UsageError(f"{format} is not for a terminal; give -o FILE")
    if to_terminal and format is None:
        format = "text" if os.environ.get("NO_COLOR") else "colour"
    with _progress_bar(sys.stderr.isatty() and not to_terminal) as progress:
        inputs = [*files, *sequences]
        predict_to(inputs, output, format=format, outdir=outdir, progress=progress, **settings)


@contextmanager
def _progress_bar(wanted: bool) -> Iterator[Progress | None]:
    if not wanted:
        yield None
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Predicting", total=None)

    def advance(residues: int, total: int | None) -> None:
        if residues:  # only now, so that earlier messages and downloads have the terminal
            bar.start()
        bar.update(task, advance=residues, total=total)

    try:
        yield advance
    finally:
        bar.stop()
