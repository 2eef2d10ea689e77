from pathlib import Path

import click

from pssp.cli import options
from pssp.inference.model import shipped_models
from pssp.report.models import card_text, describe, overview, trade_figure


@click.command(epilog=options.examples("pssp models", "pssp models default"))
@click.argument("model", required=False)
@options.as_json
@click.option(
    "--plot", type=options.PATH, metavar="FILE", help="Draw accuracy against speed instead."
)
def command(model: str | None, as_json: bool, plot: Path | None) -> None:
    """List the shipped models with their accuracy and speed, or show the card of MODEL."""
    if plot:
        from pssp.report.style import save

        save(trade_figure(), plot)
    elif as_json:
        options.write_json(describe(model) if model else list(map(describe, shipped_models())))
    else:
        click.echo(card_text(model) if model else overview(), nl=False)
