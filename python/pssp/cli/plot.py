from pathlib import Path

import click
import numpy as np

from pssp.cli import options
from pssp.errors import InputError
from pssp.files import is_stream
from pssp.formats.proteins import read_proteins
from pssp.formats.readers import holds_labels, read_labels
from pssp.inference.attention import attention_map
from pssp.inference.predict import predict
from pssp.outputs import refuse_overwriting, write_whole
from pssp.records import Chain


@click.command()
@click.argument("file", type=options.PATH, required=False)
@options.sequences
@click.option("-o", "--output", type=options.PATH, required=True, help="A .svg, .png or .pdf file.")
@click.option("--id", help="Draw only this protein.")
@click.option("--reference", type=options.PATH, help="Draw the observed structure too.")
@click.option(
    "--attention", is_flag=True, help="Draw the attention map; -o FILE.npy saves its array."
)
@click.option("-m", "--model", help="For sequences. Default: default, or attention for a map.")
def command(
    file: Path | None,
    sequences: tuple[str, ...],
    output: Path,
    id: str | None,
    reference: Path | None,
    attention: bool,
    model: str | None,
) -> None:
    """Draw helices, strands and confidence. FILE holds sequences to predict, or states."""
    if bool(file) == bool(sequences):
        raise click.UsageError("give either a file or -s")
    refuse_overwriting(output, filter(None, [file, reference]))
    from pssp.report.protein_figure import attention_figure, protein_figure
    from pssp.report.style import save

    stored = file and not (attention or model or is_stream(file)) and holds_labels(file)
    found = read_labels(file) if file and stored else read_proteins(file or sequences)
    chosen = [each for each in found if id in (None, each.id)]
    if not chosen:
        raise InputError(f"no protein has the id {id!r}")
    if attention:
        weights = attention_map(chosen, model or "attention")
        if output.suffix != ".npy":
            return save(attention_figure(weights, chosen[0].id), output)
        with write_whole(output) as array_file:
            return np.save(array_file, weights)
    chains = [each for each in chosen if isinstance(each, Chain)]
    chains = chains or list(predict(chosen, model or "default", allow_dna=True))
    return save(protein_figure(chains, read_labels(reference) if reference else None), output)
