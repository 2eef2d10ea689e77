from pathlib import Path

import click

from pssp.alphabets import AMINO_ACIDS
from pssp.chemistry.encodings import ENCODINGS, EncodingName, encoding
from pssp.cli import options
from pssp.files import STANDARD_STREAM
from pssp.outputs import check_extension, content_suffix, write_text
from pssp.report.tables import Table, as_text


@click.command(epilog=options.examples("pssp encodings morgan --json -o morgan.json"))
@click.argument("name", type=click.Choice(ENCODINGS), required=False)
@options.as_json
@click.option(
    "--plot", type=options.PATH, metavar="[FILE]", is_flag=False, flag_value="encodings.svg",
    help="Draw principal components and dendrograms instead. Default: encodings.svg.",
)  # fmt: skip
@options.output
def command(name: EncodingName | None, as_json: bool, plot: Path | None, output: Path) -> None:
    """Print the table of one amino acid encoding, or of all three."""
    if plot and (as_json or str(output) != STANDARD_STREAM):
        raise click.UsageError("--plot writes only the figure; leave out -o and --json")
    as_json = as_json or content_suffix(output) == ".json"
    check_extension(output, [".json"] if as_json else [])
    if plot:
        from pssp.report.encoding_figure import encoding_figure
        from pssp.report.style import save

        return save(encoding_figure([name] if name else ["morgan", "atom-pair"]), plot)
    tables = {
        chosen: dict(zip(AMINO_ACIDS, encoding(chosen).tolist(), strict=True))
        for chosen in ([name] if name else ENCODINGS)
    }
    if as_json:
        return options.write_json(tables[name] if name else tables, output)
    return write_text(output, [as_text(*(_table(*table) for table in tables.items()))])


def _table(name: str, vectors: dict[str, list[float]]) -> Table:
    width = len(vectors["A"])
    rows = [[letter, *(f"{value:z.3f}" for value in vector)] for letter, vector in vectors.items()]
    return Table(f"{name}: {width} dimensions", ["", *map(str, range(1, width + 1))], rows)
