"""The counterparts of Figures 8 to 13 of Trinh and Kumar (2024), and confusion matrices."""

from typing import Any

import numpy as np

from pssp.alphabets import AMINO_ACIDS
from pssp.report.style import PALETTE, Figure, styled
from pssp.scoring.comparison import Comparison, Contrast
from pssp.scoring.metrics import Metrics
from pssp.scoring.statistics import LENGTH_LIMIT, LengthFit, Values

_WIDTH = 9
_MARKERS = "osD^vP<>"
_DIFFERENCE = "Absolute difference in Q3 (points)"
_LENGTH = "Length (residues)"


def amino_acids(comparison: Comparison) -> Figure:
    with styled(_WIDTH, 3.4) as figure:
        axes, count, handles = figure.subplots(), len(comparison.names), []
        for index, scores in enumerate(comparison.scores):
            values = np.array(list((scores.three_states.per_amino_acid or {}).values()), float)
            places = np.arange(len(values)) + 0.5 * (index - (count - 1) / 2) / count
            colour = PALETTE[index % len(PALETTE)]
            handles += axes.plot(
                places, values, _MARKERS[index % len(_MARKERS)], color=colour, ms=5
            )
            axes.axhline(scores.q3 or 0, color=colour, linewidth=1, linestyle="--")
        for place in range(0, len(AMINO_ACIDS), 2):
            axes.axvspan(place - 0.5, place + 0.5, color="0.95", zorder=0)
        axes.set_xticks(range(len(AMINO_ACIDS)), list(AMINO_ACIDS))
        axes.set(xlabel="Amino acid", ylabel="Q3 (%)", xlim=(-0.5, len(AMINO_ACIDS) - 0.5))
        figure.legend(handles, comparison.names, loc="outside upper center", ncols=min(count, 4))
    return figure


def _scatter(axes: Any, lengths: Values, pair: Contrast) -> None:
    short = lengths < LENGTH_LIMIT
    points = lengths[short], np.abs(pair.differences[short])
    axes.scatter(
        *points, s=9, color="0.55", alpha=0.55, linewidths=0, rasterized=len(lengths) > 5000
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
            axes.set_yticks(
                places, [f"{a} ({n:,})" for a, n in zip(metrics.states, totals[:, 0], strict=True)]
            )
            axes.set(xlabel="Predicted", ylabel="Observed (residues)")
            axes.spines[:].set_visible(False)
            axes.tick_params(length=0)
        figure.colorbar(image, ax=axes, label="Share of the observed state (%)", shrink=0.9)
    return figure
