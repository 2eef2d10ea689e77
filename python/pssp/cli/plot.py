from collections.abc import Iterable
from pathlib import Path

import click
import numpy as np

from pssp.cli import options
from pssp.files import is_stream
from pssp.formats.lookup import ResidueRange, find_by_id
from pssp.formats.proteins import read_proteins
from pssp.formats.readers import holds_labels, read_labels
from pssp.inference.attention import attention_map
from pssp.inference.predict import predict
from pssp.outputs import refuse_overwriting, write_whole
from pssp.records import Chain, Protein


@click.command(
    epilog=options.examples(
        "pssp plot proteins.fasta --id P04637 --range 94-312 -o p53.svg",
        "pssp plot 1gbt.cif -m default --reference 1gbt.cif -o trypsin.png",
    )
)
@click.argument("file", type=options.PATH, required=False)
@options.sequences
@click.option("-o", "--output", type=options.PATH, required=True, help="A .svg, .png or .pdf file.")
@click.option("--id", help="Draw only this protein. P04637 finds sp|P04637|P53_HUMAN.")
@click.option(
    "--range", "residues", metavar="FIRST-LAST",
    help="Draw only these residues, in the protein's own numbers. The whole is predicted.",
)  # fmt: skip
@click.option("--reference", type=options.PATH, help="Draw the observed structure too.")
@click.option(
    "--attention", is_flag=True, help="Draw the attention map; -o FILE.npy saves its array."
)
@click.option(
    "-m", "--model",
    help="Predict with this model, even if FILE has states. Default: default, or attention for a map.",
)  # fmt: skip
def command(
    file: Path | None,
    sequences: tuple[str, ...],
    output: Path,
    id: str | None,
    residues: str | None,
    reference: Path | None,
    attention: bool,
    model: str | None,
) -> None:
    """Draw helices, strands, confidence, disorder and burial along the sequence.

    Sequences in FILE are predicted. A structure, or a file of states, is drawn as it is; with -m
    its sequences are predicted.
    """
    if bool(file) == bool(sequences):
        raise click.UsageError("give either a file or -s")
    if attention and (residues or reference):
        raise click.UsageError("an attention map takes neither --range nor --reference")
    refuse_overwriting(output, filter(None, [file, reference]))
    from pssp.report.protein_figure import attention_figure, protein_figure
    from pssp.report.style import figure_kind, save

    wants_array = attention and output.suffix.lower() == ".npy"
    # Faults in the options are reported before anything is predicted.
    if not wants_array:
        figure_kind(output)
    if residues is not None:
        ResidueRange.parse(residues)

    has_states = file and not (attention or model or is_stream(file)) and holds_labels(file)
    found: Iterable[Protein]
    found = read_labels(file) if file and has_states else read_proteins(file or sequences)
    chosen = list(found) if id is None else find_by_id(found, id)
    if wants_array:
        with write_whole(output) as array_file:
            np.save(array_file, attention_map(chosen, model or "attention"))
    elif attention:
        save(attention_figure(attention_map(chosen, model or "attention"), chosen[0].id), output)
    else:
        references = read_labels(reference) if reference else None
        chains: list[Chain] = [chain for chain in chosen if has_states and isinstance(chain, Chain)]
        chains = chains or list(predict(chosen, model or "default", allow_dna=True))
        save(protein_figure(chains, references, residues=residues), output)
