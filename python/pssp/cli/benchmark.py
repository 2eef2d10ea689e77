from pathlib import Path

import click

from pssp.cli import options, scoring_options
from pssp.inference.model import locate
from pssp.outputs import write_text
from pssp.report.benchmark import benchmark, benchmark_tables
from pssp.report.tables import as_text


@click.command(epilog=options.examples("pssp benchmark Test2018.txt -m fast -m default"))
@click.argument("test_sets", type=options.PATH)
@click.option(
    "-m", "--model", "models", multiple=True, default=["default"], help="May be repeated."
)
@click.option("--members", is_flag=True, help="Also score each member of an ensemble alone.")
@options.as_json
@options.output
@options.threads
def command(
    test_sets: Path,
    models: tuple[str, ...],
    members: bool,
    as_json: bool,
    output: Path,
    threads: int | None,
) -> None:
    """Predict and score TEST_SETS: a file of labels, or a folder with one for each set.

    A set that overlaps a model's training data is marked.
    """
    model_files = [locate(model)[0] for model in models]
    scoring_options.check_files([test_sets, *model_files], output)
    as_json = scoring_options.writes_json(output, as_json)
    results = benchmark(test_sets, models, members=members, threads=threads)
    if as_json:
        options.write_json([result.to_dict() for result in results], output)
    else:
        write_text(output, [as_text(*benchmark_tables(results))])
