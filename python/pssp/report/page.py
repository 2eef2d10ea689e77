"""A comparison as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Iterator
from pathlib import Path

from pssp.errors import needs_extra
from pssp.report import comparison_figures as figures
from pssp.report.comparison_tables import comparison_tables, most_different_tables
from pssp.report.style import Figure, render
from pssp.scoring.comparison import Comparison
from pssp.scoring.result import CONVENTIONS
from pssp.scoring.statistics import LENGTH_LIMIT
from pssp.version import VERSION
from pssp.views import one_line


def comparison_page(comparison: Comparison, reference: str = "") -> str:
    with needs_extra("report"):
        from jinja2 import Template

    source = Path(__file__).with_name("page.html").read_text("utf-8")
    return Template(source, autoescape=True, trim_blocks=True).render(
        names=list(map(one_line, comparison.names)),
        reference=one_line(reference),
        tables=comparison_tables(comparison) + most_different_tables(comparison),
        figures=[
            (_embedded(figure), one_line(caption)) for figure, caption in _figures(comparison)
        ],
        reduction=comparison.scores[0].reduction.split(","),
        conventions=CONVENTIONS,
        version=VERSION,
    )


def _figures(comparison: Comparison) -> Iterator[tuple[Figure, str]]:
    # With many predictors, every pair would be too many: each is drawn against the first.
    pairs = comparison.pairs_with_first
    for pair in pairs:
        yield (
            figures.chain_against_chain(pair),
            f"Q3 of each chain. Above the line, {pair.first} is better than {pair.second}.",
        )
    by_letter = [scores.three_states.per_amino_acid or {} for scores in comparison.scores]
    if any(any(scores.values()) for scores in by_letter):
        yield (
            figures.amino_acids(comparison),
            "Q3 for each amino acid. Dashed lines are Q3 over all residues.",
        )
    for pair in pairs:
        if pair.length:
            names = f"{pair.first} and {pair.second}"
            yield (
                figures.least_squares(comparison.lengths, pair, pair.length),
                f"The chains' lengths, and the difference between {names} in each chain under "
                f"{LENGTH_LIMIT} residues (F-test: p = {pair.length.p:.3g}).",
            )
            yield (
                figures.quantiles(comparison.lengths, pair, pair.length),
                f"Quantile regression of the difference between {names} on length.",
            )
    for name, scores in zip(comparison.names, comparison.scores, strict=True):
        if scores.alphabets:
            yield figures.confusion(scores.alphabets), f"Confusion matrices of {name}."


def _embedded(figure: Figure) -> str:
    svg = io.BytesIO()
    render(figure, svg, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
