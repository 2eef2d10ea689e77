"""The tables of a `Comparison`."""

from collections.abc import Mapping, Sequence

from pssp.alphabets import AMINO_ACIDS
from pssp.report.score_tables import SOV_TITLES, counts_title, tracks_table
from pssp.report.tables import Cell, Table
from pssp.scoring.comparison import Comparison
from pssp.scoring.contrasts import Contrast
from pssp.scoring.metrics import SOV_NAMES, Metrics
from pssp.scoring.statistics import LENGTH_LIMIT, Interval, LengthFit
from pssp.views import one_line


def comparison_tables(comparison: Comparison) -> list[Table]:
    """Those that have anything to show."""
    named = list(zip(comparison.names, comparison.scores, strict=True))
    three = {name: scores.three_states for name, scores in named if scores.three_states.chains}
    eight = {name: scores.eight_states for name, scores in named if scores.eight_states}
    by_amino_acid = {name: metrics.per_amino_acid or {} for name, metrics in three.items()}
    tables = [
        _scores(comparison),
        tracks_table(["Predictor"], [([name], scores) for name, scores in named]),
        _pairs("Q3", comparison.pairs),
        _pairs("Q8", comparison.pairs_q8),
        *(_f1(predictors) for predictors in (three, eight) if predictors),
        _by_letter("Q3 for each amino acid", "Amino acid", AMINO_ACIDS, by_amino_acid),
        _length(comparison.pairs),
    ]
    return [table for table in tables if any(map(_has_a_value, table.rows))]


def _has_a_value(row: Sequence[Cell]) -> bool:
    return any(cell is not None for cell in row[1:])


def most_different_tables(comparison: Comparison) -> list[Table]:
    return [
        Table(
            one_line(f"The chains on which {pair.first} and {pair.second} differ most"),
            ["Chain", "Residues", pair.first, pair.second, "Difference"],
            [
                [
                    chain.id,
                    chain.residues,
                    chain.first,
                    chain.second,
                    f"{chain.first - chain.second:+.2f}",
                ]
                for chain in pair.most_different
            ],
            "Q3 in percent. Short chains differ more by chance.",
        )
        for pair in comparison.pairs_with_first
        if pair.most_different
    ]


def _with_interval(value: float | None, interval: Interval | None, style: str = ".2f") -> Cell:
    if value is None:
        return None
    bounds = f" [{interval[0]:{style}}, {interval[1]:{style}}]" if interval else ""
    return f"{value:{style}}{bounds}"


def _scores(comparison: Comparison) -> Table:
    keys = "q3", "q8", *SOV_NAMES
    predictors = zip(comparison.names, comparison.scores, comparison.intervals, strict=True)
    rows = [
        [name, *(_with_interval(getattr(scores, key), intervals.get(key)) for key in keys)]
        for name, scores, intervals in predictors
    ]
    with_states = max(comparison.scores, key=lambda scores: scores.three_states.chains)
    note = f"Percent, with 95% intervals from {comparison.resamples:,} resamplings of the chains."
    return Table(
        f"Scores on {counts_title(with_states, ' and ')}",
        ["Predictor", "Q3", "Q8", *SOV_TITLES],
        rows,
        note if with_states.chains > 1 else "Percent. One chain gives no interval.",
    )


def _pairs(metric: str, pairs: list[Contrast]) -> Table:
    rows: list[list[Cell]] = [
        [
            pair.first,
            pair.second,
            _with_interval(pair.gain, pair.gain_interval, "+.2f"),
            pair.wins,
            pair.ties,
            pair.losses,
            f"{pair.wilcoxon_p:.3g}",
            f"{pair.holm_p:.3g}",
        ]
        for pair in pairs
    ]
    header = ["First", "Second", "Gain", "Wins", "Ties", "Losses", "Wilcoxon p", "Holm p"]
    note = "Wins are chains. p is two-sided, and 1 where every chain ties; Holm corrects for all pairs."
    return Table(f"{metric}: the first against the second", header, rows, note, labels=2)


def _f1(predictors: Mapping[str, Metrics]) -> Table:
    states = next(iter(predictors.values())).states
    columns = {
        name: {state: scores["f1"] for state, scores in metrics.per_state.items()}
        for name, metrics in predictors.items()
    }
    return _by_letter(f"F1 for each of {len(states)} states", "State", states, columns)


def _by_letter(
    title: str, label: str, letters: str, columns: Mapping[str, Mapping[str, Cell]]
) -> Table:
    rows = [[letter, *(column.get(letter) for column in columns.values())] for letter in letters]
    return Table(title, [label, *columns], rows)


def _length(pairs: list[Contrast]) -> Table:
    fit_header = ["Chains", "Intercept", "Slope", "F", "p", "25%", "Median", "75%"]
    no_fit: list[Cell] = [None] * len(fit_header)
    rows = [
        [pair.first, pair.second, *(_fit_cells(pair.length) if pair.length else no_fit)]
        for pair in pairs
    ]
    note = (
        f"Chains under {LENGTH_LIMIT} residues; slopes per 100 residues, by least squares and for three "
        "quantiles.\nThere is no fit with under three chains, or where nothing varies."
    )
    header = ["First", "Second", *fit_header]
    return Table("The absolute difference in Q3 against length", header, rows, note, labels=2)


def _fit_cells(fit: LengthFit) -> list[Cell]:
    quartiles = [100 * line.slope for line in fit.quantiles if line.quantile in (0.25, 0.5, 0.75)]
    return [fit.chains, fit.intercept, 100 * fit.slope, fit.f_statistic, f"{fit.p:.3g}", *quartiles]
