from pathlib import Path
from typing import Any

import click

from pssp.cli import options, scoring_options
from pssp.errors import printable
from pssp.files import is_stream
from pssp.outputs import check_extension, content_suffix, write_text
from pssp.report.score_tables import per_chain_lines, score_text
from pssp.scoring.scores import score


@click.command(
    epilog=options.examples(
        "pssp score observed.tsv predicted.tsv --per-chain chains.csv",
        "pssp score --target wanted.pdb designs.tsv",
    )
)
@click.argument("files", metavar="[REFERENCE] PREDICTION", nargs=-1, type=options.PATH)
@click.option(
    "--target", type=options.PATH, metavar="FILE",
    help="In place of REFERENCE: one chain to score every prediction against, by position.",
)  # fmt: skip
@options.as_json
@click.option(
    "--per-chain", type=options.PATH, metavar="FILE",
    help="Also write each chain's scores, as .tsv or .csv.",
)  # fmt: skip
@options.output
@scoring_options.matching
def command(
    files: tuple[Path, ...],
    target: Path | None,
    as_json: bool,
    per_chain: Path | None,
    output: Path,
    **settings: Any,
) -> None:
    """Score PREDICTION against REFERENCE; each is a file or a folder, in any format that pssp reads."""
    inputs = [target, *files] if target else list(files)
    if len(inputs) != 2:
        raise click.UsageError("give REFERENCE and PREDICTION, or --target FILE and PREDICTION")
    scoring_options.check_files(inputs, output, per_chain)
    as_json = scoring_options.writes_json(output, as_json)
    check_extension(per_chain, [".tsv", ".csv"])

    scores = score(inputs[0], inputs[1], target=bool(target), **settings)
    if per_chain:
        lines = per_chain_lines(scores, commas=content_suffix(per_chain) == ".csv")
        write_text(per_chain, map(printable, lines) if is_stream(per_chain) else lines)
    if as_json:
        options.write_json(scores.to_dict(), output)
    else:
        write_text(output, [score_text(scores, target=bool(target))])
