from pathlib import Path
from typing import Any

import click

from pssp.cli import options
from pssp.cli.train import recipe_options
from pssp.errors import needs_extra
from pssp.report.tables import Table


@click.command(
    epilog=options.examples(
        "pssp grid recipes/gru.toml --vary 'network.width=[200,300]' -o runs/grid"
    )
)
@recipe_options
@click.option(
    "--vary", multiple=True, required=True, metavar="NAME=[VALUES]",
    help="A setting and its values, such as 'network.width=[200,300]'. May be repeated.",
)  # fmt: skip
def command(
    recipe: Path, output: Path, vary: tuple[str, ...], settings: tuple[str, ...], **files: Any
) -> None:
    """Train RECIPE for every combination of values, and print validation Q3. Run it again to resume."""
    with needs_extra("train"):
        from pssp.training.grid import search
        from pssp.training.recipe import parse_setting

    varied, fixed = dict(map(parse_setting, vary)), dict(map(parse_setting, settings))
    results = list(search(recipe, varied, output, settings=fixed, **files))
    members = list(dict.fromkeys(name for _, card in results for name in card.members))
    rows = [
        [
            *map(str, point.values()),
            *(
                card.members[name]["validation"]["q3"] if name in card.members else None
                for name in members
            ),
            card.validation["q3"],
        ]
        for point, card in results
    ]
    click.echo(
        Table("Validation Q3", [*varied, *members, "Ensemble"], rows, labels=len(varied)), nl=False
    )
