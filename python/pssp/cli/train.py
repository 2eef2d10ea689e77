from pathlib import Path

import click

from pssp.cli import options
from pssp.errors import needs_extra

recipe_options = options.together(
    click.argument("recipe", type=options.PATH),
    click.option("-o", "--output", type=options.PATH, required=True, metavar="DIR"),
    click.option("--data", type=options.PATH, default=".", help="The folder of the recipe's files."),
    click.option("--train", "train_file", type=options.PATH, help="Train on this file instead."),
    click.option("--validation", type=options.PATH, help="Validate on this file instead."),
    click.option(
        "--set", "settings", multiple=True, metavar="NAME=VALUE",
        help="Replace a setting, such as network.width=128.",
    ),
    options.threads,
)  # fmt: skip


@click.command(
    epilog=options.examples("pssp train recipes/tune.toml --train chains.tsv -o runs/tuned")
)
@recipe_options
@click.option("--member", "members", multiple=True, help="Train only this member, as on one node.")
@options.esm_folder
def command(
    recipe: Path,
    output: Path,
    data: Path,
    train_file: Path | None,
    validation: Path | None,
    settings: tuple[str, ...],
    threads: int | None,
    members: tuple[str, ...],
    esm_folder: Path | None,
) -> None:
    """Train the model that RECIPE describes. Run the same command again to resume."""
    with needs_extra("train"):
        from pssp.training.recipe import parse_setting, read_recipe, with_files

        chosen = with_files(
            read_recipe(recipe, dict(map(parse_setting, settings))), train_file, validation
        )
        from pssp.training.run import train

    if path := train(
        chosen, output, data=data, members=members, threads=threads, esm_folder=esm_folder
    ):
        click.echo(path)
