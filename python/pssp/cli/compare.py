from pathlib import Path
from typing import Any

import click

from pssp.cli import options, scoring_options
from pssp.outputs import check_extension, write_text
from pssp.report.tables import as_text


@click.command(
    epilog=options.examples("pssp compare observed.tsv mine.tsv psipred_folder --html report.html")
)
@click.argument("reference", type=options.PATH)
@click.argument("predictions", metavar="PREDICTION PREDICTION ...", nargs=-1, type=options.PATH)
@options.as_json
@click.option("--html", type=options.PATH, metavar="FILE", help="Also write a page with figures.")
@click.option("--name", "names", multiple=True, help="A name for each predictor, in order.")
@click.option(
    "--resamples",
    type=click.IntRange(1),
    default=2000,
    show_default=True,
    help="For the intervals.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Of the resampling."
)
@options.output
@scoring_options.matching
def command(
    reference: Path,
    predictions: tuple[Path, ...],
    as_json: bool,
    html: Path | None,
    output: Path,
    **settings: Any,
) -> None:
    """Compare two or more predictors on REFERENCE: intervals, Wilcoxon tests and trends with length."""
    if len(predictions) < 2:
        raise click.UsageError("give two or more predictions")
    scoring_options.check_files([reference, *predictions], output, html)
    as_json = scoring_options.writes_json(output, as_json)
    check_extension(html, [".html", ".htm"])

    from pssp.report.comparison_tables import comparison_tables
    from pssp.scoring.comparison import compare

    comparison = compare(reference, *predictions, **settings)
    if html:
        from pssp.report.page import comparison_page

        write_text(html, [comparison_page(comparison, reference.name)])
    if as_json:
        options.write_json(comparison.to_dict(), output)
    else:
        write_text(output, [as_text(*comparison_tables(comparison))])
