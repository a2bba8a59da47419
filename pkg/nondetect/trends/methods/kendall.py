"""`kendall`: Kendall's test and the Akritas-Theil-Sen slope, within seasons."""

from dataclasses import replace

import numpy as np

from nondetect.linear.mle import LinearMaximum
from nondetect.measurements import Floats
from nondetect.ranks.kendall import kendall
from nondetect.ranks.order import Ends
from nondetect.results.table import Rows
from nondetect.trends.inputs.series import TIME, Series
from nondetect.trends.methods.caveats import DEPENDENT, NO_ORDER, empty_rows, explain, fill_slopes
from nondetect.trends.methods.dependence import variance_factor
from nondetect.trends.methods.regression import failures

FEWEST_FOR_SLOPE = 2


def fit_kendall(series: Series, fit: LinearMaximum | None) -> Rows:
    """`fit` is the regression, which gives the effects of any covariates."""
    from nondetect.ranks.slope import ats_slopes

    data, (block, group_of_block) = series.data, series.blocks
    time, y = adjusted(series, fit)
    test = kendall(time, y, block, len(group_of_block)).summed(group_of_block, data.n_groups)
    slope = ats_slopes(time, y, block, group_of_block, test, series.level)
    line = np.nan_to_num(slope[0], posinf=0, neginf=0)[data.group] * time
    factor = variance_factor(series, (y[0] - line, y[1] - line))
    if (dependent := factor > 1).any():
        # The search passes over groups that have no variance.
        own = replace(test, variance=np.where(dependent, test.variance, 0))
        wider = ats_slopes(time, y, block, group_of_block, own, series.level, factor)
        slope[:, dependent] = wider[:, dependent]
    corrected = replace(test, variance=test.variance * factor)
    few = data.count(~data.below & ~data.above) < FEWEST_FOR_SLOPE
    slope[0, few] = np.nan

    tests = {"s": test.s, "tau": test.tau, "p": test.p, "p_corrected": corrected.p}
    rows = empty_rows(series, "kendall", [*tests])
    for name, values in tests.items():
        rows.fill(name, estimate=values)
    rows.note(DEPENDENT, dependent, ["p", "p_corrected"])
    fill_slopes(rows, slope)
    unbounded = ~few & ~np.isfinite(slope[0])
    for groups, note in (
        (few, "A slope needs at least two detects."),
        (unbounded, "No slope balances the residuals: the censored values allow any steepness."),
        (
            ~few & ~unbounded & np.isinf(slope).any(axis=0),
            "There are too few detects to bound the slope on both sides.",
        ),
    ):
        rows.note(note, groups, series.slopes)
    unadjusted = failures(fit) if fit and series.terms else []
    explain(rows, [*unadjusted, (test.variance == 0, NO_ORDER)])
    return rows


def adjusted(series: Series, fit: LinearMaximum | None) -> tuple[Floats, Ends]:
    """Time and results, each without the part that the covariates explain (Alley 1988).

    Adjusting the results alone would lose power, and bias the slope, wherever flow has a trend.
    """
    y = series.normal
    if not (fit and series.terms):
        return series.time, (y.lower, y.upper)
    of_time = np.zeros(len(y))
    own = slice(TIME + 1, TIME + 1 + len(series.terms))
    for rows in filter(len, series.rows_of):
        x = series.design.x[rows] - series.design.x[rows].mean(axis=0)
        others = np.delete(x, [0, TIME], axis=1)
        others /= np.maximum(np.abs(others).max(axis=0), 1e-300)
        weights = np.linalg.lstsq(others, x[:, TIME])[0][: len(series.terms)]
        of_time[rows] = (others[:, : len(weights)] * weights).sum(axis=1)
    point = np.nan_to_num(fit.point)[y.group]
    of_y = (point[:, own] * series.covariates).sum(axis=1) + point[:, TIME] * of_time
    return series.time - of_time, (y.lower - of_y, y.upper - of_y)
