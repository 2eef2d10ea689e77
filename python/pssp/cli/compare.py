from pathlib import Path
from typing import Any

import click

from pssp.cli import options
from pssp.outputs import refuse_overwriting, write_text
from pssp.report.tables import as_text


@click.command()
@click.argument("reference", type=options.PATH)
@click.argument("predictions", metavar="PREDICTION PREDICTION ...", nargs=-1, type=options.PATH)
@options.as_json
@click.option("--html", type=options.PATH, metavar="FILE", help="Also write a page with figures.")
@click.option("--name", "names", multiple=True, help="A name for each predictor, in order.")
@click.option("--resamples", type=click.IntRange(1), default=2000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@options.output
@options.matching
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
    for path in (output, html):
        refuse_overwriting(path, [reference, *predictions])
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
