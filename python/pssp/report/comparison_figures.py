"""The counterparts of Figures 8 to 13 of Trinh and Kumar (2024), and our own figures."""

from typing import Any

import numpy as np

from pssp.alphabets import AMINO_ACIDS
from pssp.errors import shorten
from pssp.report.style import PALETTE, Figure, styled
from pssp.scoring.comparison import Comparison
from pssp.scoring.contrasts import Contrast
from pssp.scoring.metrics import Metrics
from pssp.scoring.statistics import LENGTH_LIMIT, LengthFit, Values
from pssp.views import one_line

_WIDTH = 9
_MOST_DRAWN_POINTS = 5000
_CHAINS_NUMBERED = 5
_MARKERS = "osD^vP<>"
_DIFFERENCE = "Absolute difference in Q3 (points)"
_LENGTH = "Length (residues)"


def _label(text: str) -> str:
    return shorten(one_line(text), 40)


def chain_against_chain(pair: Contrast) -> Figure:
    """Each chain's Q3 by one predictor against the other. Those that differ most are numbered."""
    with styled(_WIDTH, 4.6) as figure:
        axes = figure.subplots()
        lowest = min(pair.first_scores.min(), pair.second_scores.min())
        limits = min(lowest // 10 * 10, 90) - 2, 102
        axes.axline((0, 0), slope=1, color="black", linewidth=0.8)
        axes.scatter(
            pair.second_scores,
            pair.first_scores,
            s=14,
            color=PALETTE[0],
            alpha=0.5,
            linewidths=0,
            rasterized=len(pair.differences) > _MOST_DRAWN_POINTS,
        )
        for rank, chain in enumerate(pair.most_different[:_CHAINS_NUMBERED], 1):
            point = chain.second, chain.first
            axes.plot(*point, "o", ms=4, color=PALETTE[5], label=f"{rank}  {_label(chain.id)}")
            away = 7 if chain.first > chain.second else -7  # from the diagonal
            axes.annotate(
                str(rank),
                point,
                (-away, away),
                textcoords="offset points",
                ha="center",
                va="center",
            )
        if pair.most_different:
            axes.legend(
                title="Differ most", alignment="left", loc="upper left", bbox_to_anchor=(1.04, 1)
            )
        axes.set(xlim=limits, ylim=limits, aspect="equal")
        axes.set(
            xlabel=f"Q3 of {_label(pair.second)} (%)", ylabel=f"Q3 of {_label(pair.first)} (%)"
        )
    return figure


def amino_acids(comparison: Comparison) -> Figure:
    with styled(_WIDTH, 3.4) as figure:
        axes, count, handles = figure.subplots(), len(comparison.names), []
        for index, scores in enumerate(comparison.scores):
            by_letter = scores.three_states.per_amino_acid or {}
            values = np.array(list(by_letter.values()), float)
            places = np.arange(len(values)) + 0.5 * (index - (count - 1) / 2) / count
            colour = PALETTE[index % len(PALETTE)]
            handles += axes.plot(
                places, values, _MARKERS[index % len(_MARKERS)], color=colour, ms=5
            )
            if scores.q3 is not None:
                axes.axhline(scores.q3, color=colour, linewidth=1, linestyle="--")
        for place in range(0, len(AMINO_ACIDS), 2):
            axes.axvspan(place - 0.5, place + 0.5, color="0.95", zorder=0)
        axes.set_xticks(range(len(AMINO_ACIDS)), list(AMINO_ACIDS))
        axes.set(xlabel="Amino acid", ylabel="Q3 (%)", xlim=(-0.5, len(AMINO_ACIDS) - 0.5))
        names = list(map(_label, comparison.names))
        figure.legend(handles, names, loc="outside upper center", ncols=min(count, 4))
    return figure


def _scatter(axes: Any, lengths: Values, pair: Contrast) -> None:
    short = lengths < LENGTH_LIMIT
    points = lengths[short], np.abs(pair.differences[short])
    axes.scatter(
        *points,
        s=9,
        color="0.55",
        alpha=0.55,
        linewidths=0,
        rasterized=len(lengths) > _MOST_DRAWN_POINTS,
    )
    axes.set(xlabel=_LENGTH, ylabel=_DIFFERENCE)


def _line(
    axes: Any, lengths: Values, slope: float, intercept: float, label: str, **style: Any
) -> None:
    ends = np.array([lengths.min(), lengths[lengths < LENGTH_LIMIT].max()])
    equation = f"y = {intercept:.2f} {'-' if slope < 0 else '+'} {abs(slope):.4f}x".replace(
        "-", "\N{MINUS SIGN}"
    )
    axes.plot(ends, intercept + slope * ends, label=f"{label}: {equation}", **style)


def least_squares(lengths: Values, pair: Contrast, fit: LengthFit) -> Figure:
    with styled(_WIDTH, 3.2) as figure:
        left, right = figure.subplots(1, 2)
        left.hist(lengths, bins=20, color=PALETTE[0], edgecolor="white")
        left.set(xlabel=_LENGTH, ylabel="Chains")
        left.yaxis.get_major_locator().set_params(integer=True)
        _scatter(right, lengths, pair)
        _line(right, lengths, fit.slope, fit.intercept, "Least squares", color="black")
        right.legend(loc="upper right")
    return figure


def quantiles(lengths: Values, pair: Contrast, fit: LengthFit) -> Figure:
    with styled(_WIDTH, 3.2) as figure:
        left, right = figure.subplots(1, 2)
        levels = [line.quantile for line in fit.quantiles]
        bands = np.array([line.slope_interval or (np.nan, np.nan) for line in fit.quantiles])
        left.fill_between(
            levels, *100 * bands.T, color=PALETTE[0], alpha=0.15, lw=0, label="95% interval"
        )
        left.plot(
            levels,
            [100 * line.slope for line in fit.quantiles],
            "o-",
            ms=4,
            label="Quantile regression",
        )
        left.axhline(
            100 * fit.slope, color="black", linestyle="--", linewidth=1, label="Least squares"
        )
        left.set(xlabel="Quantile", ylabel="Slope (points per 100 residues)")
        left.legend()
        _scatter(right, lengths, pair)
        for line in reversed(fit.quantiles):
            if line.quantile in (0.25, 0.5, 0.75):
                _line(right, lengths, line.slope, line.intercept, f"{line.quantile:.0%}")
        right.legend(loc="upper right")
    return figure


def confusion(both: list[Metrics]) -> Figure:
    with styled(_WIDTH, 3.3) as figure:
        figure.set_layout_engine("constrained", wspace=0.1)
        for axes, metrics in zip(
            figure.subplots(1, len(both), squeeze=False)[0], both, strict=True
        ):
            totals = metrics.confusion.sum(1, keepdims=True)
            shares = 100 * metrics.confusion / np.maximum(totals, 1)
            image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="none")
            for (row, column), share in np.ndenumerate(shares):
                text = f"{share:.0f}" if totals[row, 0] else "-"
                axes.text(
                    column,
                    row,
                    text,
                    ha="center",
                    va="center",
                    color="white" if share > 55 else "black",
                )
            places = range(len(metrics.states))
            axes.set_xticks(places, list(metrics.states))
            observed = zip(metrics.states, totals[:, 0], strict=True)
            axes.set_yticks(places, [f"{state} ({total:,})" for state, total in observed])
            axes.set(xlabel="Predicted", ylabel="Observed (residues)")
            axes.spines[:].set_visible(False)
            axes.tick_params(length=0)
        figure.colorbar(image, ax=axes, label="Share of the observed state (%)", shrink=0.9)
    return figure
