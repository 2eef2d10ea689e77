"""The tests and fits of Trinh and Kumar (2024), on arrays with a value a chain."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pssp.errors import needs_extra

with needs_extra("report"):
    from scipy import stats
    from statsmodels.regression.linear_model import OLS
    from statsmodels.regression.quantile_regression import QuantReg
    from statsmodels.stats.multitest import multipletests

Values = NDArray[np.float64]
Interval = tuple[float, float]

LENGTH_LIMIT = 700
QUANTILES = (0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9)
_DRAWS_AT_ONCE = 1 << 22


def bootstrap_ratios(
    parts: Values, wholes: Values, resamples: int, seed: int
) -> list[Interval | None]:
    """The 95% percentile interval of sum(part) / sum(whole) for each column; `None` for one chain."""
    chains = len(parts)
    if chains < 2:
        return [None] * parts.shape[1]
    random, step = np.random.default_rng(seed), max(1, _DRAWS_AT_ONCE // chains)
    ratios = []
    for done in range(0, resamples, step):
        draws = random.integers(chains, size=(min(step, resamples - done), chains))
        counts = np.array([np.bincount(draw, minlength=chains) for draw in draws], float)
        ratios.append((counts @ parts) / (counts @ wholes))
    low, high = np.percentile(np.concatenate(ratios), [2.5, 97.5], axis=0).tolist()
    return list(zip(low, high, strict=True))


def wilcoxon_p(differences: Values) -> float:
    """Two-sided, with ties left out; 1 if all are ties."""
    untied = differences[differences != 0]
    return float(stats.wilcoxon(untied).pvalue) if len(untied) > 1 else 1.0


def holm(p_values: list[float]) -> list[float]:
    return list(multipletests(p_values, method="holm")[1].tolist())


@dataclass(frozen=True, slots=True)
class QuantileLine:
    quantile: float
    slope: float
    intercept: float
    slope_interval: Interval | None


@dataclass(frozen=True, slots=True)
class LengthFit:
    """A value against length, over the chains under 700 residues: least squares, and quantiles."""

    chains: int
    slope: float
    intercept: float
    f_statistic: float | None
    p: float
    quantiles: list[QuantileLine]


def fit_length(lengths: Values, values: Values) -> LengthFit | None:
    """`None` with under three such chains, or if lengths or values are all the same."""
    x, y = lengths[lengths < LENGTH_LIMIT], values[lengths < LENGTH_LIMIT]
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return None
    design = np.column_stack([np.ones(len(x)), x])
    with warnings.catch_warnings(action="ignore"):  # of degenerate fits, which become None
        line = OLS(y, design).fit()
        quantiles = []
        for quantile in QUANTILES:
            fit = QuantReg(y, design).fit(quantile)
            (intercept, slope), (low, high) = fit.params.tolist(), fit.conf_int()[1].tolist()
            interval = (low, high) if np.isfinite([low, high]).all() else None
            quantiles.append(QuantileLine(quantile, slope, intercept, interval))
        f_statistic = float(line.fvalue) if np.isfinite(line.fvalue) else None
        intercept, slope = line.params.tolist()
        return LengthFit(len(x), slope, intercept, f_statistic, float(line.f_pvalue), quantiles)
