"""The tables of a `Comparison`."""

from collections.abc import Callable

from pssp.alphabets import AMINO_ACIDS
from pssp.report.score_tables import SOV_TITLES
from pssp.report.tables import Cell, Table, counted
from pssp.scoring.comparison import Comparison, Contrast
from pssp.scoring.metrics import SOV_NAMES, Metrics
from pssp.scoring.statistics import LENGTH_LIMIT, Interval


def comparison_tables(comparison: Comparison) -> list[Table]:
    three = dict(
        zip(comparison.names, (each.three_states for each in comparison.scores), strict=True)
    )
    eight = {
        a: b.eight_states
        for a, b in zip(comparison.names, comparison.scores, strict=True)
        if b.eight_states
    }
    tables = [
        _scores(comparison),
        _pairs("Q3", comparison.pairs),
        _pairs("Q8", comparison.pairs_q8),
    ]
    for group in filter(None, (three, eight)):
        states = next(iter(group.values())).states
        title = f"F1 for each of {len(states)} states"
        tables.append(_columns(title, "State", states, group, lambda m, a: m.per_state[a]["f1"]))
    by_letter = _columns(
        "Q3 for each amino acid",
        "Amino acid",
        AMINO_ACIDS,
        three,
        lambda m, a: (m.per_amino_acid or {}).get(a),
    )
    tables += [by_letter, _length(comparison.pairs)]
    return [
        table for table in tables if any(cell is not None for row in table.rows for cell in row[1:])
    ]


def _with_interval(value: float | None, interval: Interval | None, sign: str = "") -> Cell:
    if value is None:
        return None
    return f"{value:{sign}.2f}" + (
        f" [{interval[0]:{sign}.2f}, {interval[1]:{sign}.2f}]" if interval else ""
    )


def _scores(comparison: Comparison) -> Table:
    names = ["q3", "q8", *SOV_NAMES]
    rows = [
        [name, *(_with_interval(getattr(scores, key), intervals[key]) for key in names)]
        for name, scores, intervals in zip(
            comparison.names, comparison.scores, comparison.intervals, strict=True
        )
    ]
    first = comparison.scores[0]
    left_out = sum(map(len, first.left_out.values()))
    title = f"Scores on {counted(first.chains, 'chain')} and {counted(first.residues, 'residue')}"
    note = f"Percent, with 95% intervals from {comparison.resamples:,} resamplings of the chains."
    return Table(
        title + f"; {left_out:,} left out" * bool(left_out),
        ["Predictor", "Q3", "Q8", *SOV_TITLES],
        rows,
        note if first.chains > 1 else "Percent. One chain gives no interval.",
    )


def _pairs(metric: str, pairs: list[Contrast]) -> Table:
    rows = [
        [
            *(a.first, a.second, _with_interval(a.gain, a.gain_interval, "+")),
            *(a.wins, a.ties, a.losses, f"{a.wilcoxon_p:.3g}", f"{a.holm_p:.3g}"),
        ]
        for a in pairs
    ]
    header = ["First", "Second", "Gain", "Wins", "Ties", "Losses", "Wilcoxon p", "Holm p"]
    note = "Wins are chains. p is two-sided, and 1 where every chain ties; Holm corrects for all pairs."
    return Table(f"{metric}: the first against the second", header, rows, note, labels=2)


def _columns(
    title: str,
    label: str,
    letters: str,
    group: dict[str, Metrics],
    value: Callable[[Metrics, str], Cell],
) -> Table:
    rows = [[letter, *(value(each, letter) for each in group.values())] for letter in letters]
    return Table(title, [label, *group], rows)


def _length(pairs: list[Contrast]) -> Table:
    rows: list[list[Cell]] = []
    for pair in pairs:
        cells: list[Cell] = [None] * 8
        if fit := pair.length:
            quartiles = [
                100 * line.slope for line in fit.quantiles if line.quantile in (0.25, 0.5, 0.75)
            ]
            cells = [
                fit.chains,
                fit.intercept,
                100 * fit.slope,
                fit.f_statistic,
                f"{fit.p:.3g}",
                *quartiles,
            ]
        rows.append([pair.first, pair.second, *cells])
    header = ["First", "Second", "Chains", "Intercept", "Slope", "F", "p", "25%", "Median", "75%"]
    note = (
        f"Chains under {LENGTH_LIMIT} residues; slopes per 100 residues, by least squares and for three "
        "quantiles.\nThere is no fit with under three chains, or where nothing varies."
    )
    return Table("The absolute difference in Q3 against length", header, rows, note, labels=2)
