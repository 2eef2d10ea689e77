from pathlib import Path
from typing import Any

import click

from pssp.cli import options
from pssp.outputs import refuse_overwriting, write_text
from pssp.report.score_tables import score_text
from pssp.scoring.scores import score


@click.command()
@click.argument("reference", type=options.PATH)
@click.argument("prediction", type=options.PATH)
@options.as_json
@click.option(
    "--per-chain", type=options.PATH, metavar="FILE", help="Also write each chain's scores."
)
@options.output
@options.matching
def command(
    reference: Path,
    prediction: Path,
    as_json: bool,
    per_chain: Path | None,
    output: Path,
    **settings: Any,
) -> None:
    """Score PREDICTION against REFERENCE; each is a file or a folder, in any format that pssp reads."""
    for path in (output, per_chain):
        refuse_overwriting(path, [reference, prediction])
    scores = score(reference, prediction, **settings)
    if per_chain:
        write_text(per_chain, scores.per_chain_table())
    if as_json:
        options.write_json(scores.to_dict(), output)
    else:
        write_text(output, [score_text(scores)])
