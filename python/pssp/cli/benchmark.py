from pathlib import Path

import click

from pssp.cli import options
from pssp.outputs import refuse_overwriting, write_text
from pssp.report.benchmark import benchmark, benchmark_tables
from pssp.report.tables import as_text


@click.command()
@click.argument("folder", type=options.PATH)
@click.option(
    "-m", "--model", "models", multiple=True, default=["default"], help="May be repeated."
)
@click.option("--members", is_flag=True, help="Also score each member of an ensemble alone.")
@options.as_json
@options.output
@options.threads
def command(
    folder: Path,
    models: tuple[str, ...],
    members: bool,
    as_json: bool,
    output: Path,
    threads: int | None,
) -> None:
    """Predict and score every test set in FOLDER, marking those that a model's training data overlaps."""
    refuse_overwriting(output, [folder])
    results = benchmark(folder, models, members=members, threads=threads)
    if not as_json:
        return write_text(output, [as_text(*benchmark_tables(results))])
    rows = [
        {"set": a.test_set, "model": a.model, "trained_on": a.trained_on, "related": a.related}
        | a.scores.to_dict()
        for a in results
    ]
    return options.write_json(rows, output)
