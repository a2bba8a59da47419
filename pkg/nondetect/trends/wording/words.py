"""Phrases and orders that findings, views and plots share."""

import numpy as np

from nondetect.measurements import Ints
from nondetect.results.table import Rows
from nondetect.trends.inputs.series import Series
from nondetect.trends.methods.caveats import trusted_p
from nondetect.trends.result import Trend, evidence, leader
from nondetect.words import rounded


def per_time(series: Series) -> str:
    return "a year" if series.in_years else f"per unit of {series.time_name}"


def rate_name(series: Series) -> str:
    """The quantity that people read: per cent if values are logged, or else the slope."""
    return series.slopes[-1]


def rate_unit(series: Series, unit: str) -> str:
    return f"{'%' if series.family.on_logs else unit} {per_time(series)}".strip()


def rate_heading(series: Series) -> str:
    """For all groups, whose units may differ."""
    return f"Change ({rate_unit(series, series.data.unit or 'units')})"


def signed(value: float) -> str:
    if np.isinf(value):
        return "no bound"
    return f"{'+' if value > 0 else ''}{rounded(value)}"


def rate(series: Series, rows: Rows, group: int = 0) -> str:
    """Such as "-10.8% a year (95% interval -18.0% to -3.89%)". Empty if there is no figure."""
    estimate, lower, upper = rows.interval(rate_name(series), group)
    sign = "%" if series.family.on_logs else ""
    unit = ("" if sign else " ") + rate_unit(series, series.data.unit_of(group))
    if np.isnan(estimate):
        if np.isnan(lower) and np.isnan(upper):
            return ""
        bound = f"at most {signed(upper)}" if np.isnan(lower) else f"at least {signed(lower)}"
        return f"{bound}{unit}"
    said, level = f"{signed(estimate)}{unit}", f"{series.level * 100:g}%"
    open_below, open_above = np.isinf(rows.interval("slope", group)[1:])
    if np.isnan(lower):
        return said
    if open_below and open_above:
        return f"{said}, but the data set it no bounds"
    if open_below or open_above:
        bound = f"up to {signed(upper)}" if open_below else f"from {signed(lower)}"
        side = "lower" if open_below else "upper"
        return f"{said} ({level} interval {bound}{sign}, with no {side} bound)"
    return f"{said} ({level} interval {signed(lower)}{sign} to {signed(upper)}{sign})"


def clearest_first(result: Trend) -> Ints:
    """Groups by their evidence of a trend, with any that clearly rise before the rest."""
    rising = np.array([word == "rising" for word in result.directions().values()])
    rows = leader(result)
    p = trusted_p(rows) if "p" in rows.quantities else evidence(result)
    return np.lexsort((p, ~rising))
