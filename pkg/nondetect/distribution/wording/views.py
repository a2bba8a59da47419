"""A fit as tables to read."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nondetect.distribution.result import Fit
from nondetect.distribution.wording.leading import highest_first, leader, ranked_by
from nondetect.measurements import Ints
from nondetect.results import display
from nondetect.results.display import View
from nondetect.results.table import Rows

FAR_BOUND = 100  # A bound on the mean this many times the 95th percentile's is only the prior's.
WITH_LIMITS = ("exact", "jags", "mle", "km")


def of_one(result: Fit) -> list[View]:
    if len(result.parts) == 1:
        table = result.noted[~result.noted["quantity"].isin(_hidden(result))]
        return [in_unit_of(result, display.by_row(table, result.level))]
    view = display.side_by_side(result.noted, result.level, _shown(result))
    return [in_unit_of(result, view), *upper_limits(result, result.noted)]


def upper_limits(result: Fit, table: pd.DataFrame) -> list[View]:
    """A line for each method that has any, if some were asked for."""
    starts = tuple(limit.name for limit in result.problem.upper_limits)
    if not starts:
        return []
    table = table[table["quantity"].str.startswith(starts) & table["method"].isin(WITH_LIMITS)]
    view = display.side_by_side(table, result.level, [*table["quantity"].unique()])
    caption = view.caption.replace(display.caption(result.level), "One-sided upper limits")
    return [in_unit_of(result, replace(view, caption=caption))] if view.rows else []


def in_unit_of(result: Fit, view: View) -> View:
    return replace(view, caption=view.caption + _in_unit(result))


def of_groups(result: Fit) -> list[View]:
    """A line for each group and method."""
    problem, methods = result.problem, list(result.parts)
    order = highest_first(result)[: max(1, display.most_rows() // len(methods))]
    lines = order.repeat(len(methods))
    labels = display.label_columns(problem.data, lines)
    if len(methods) > 1:
        labels["method"] = methods * len(order)
    figures = {
        heading: [f"{n:,.0f}" for n in result.counts.get(name)[lines]]
        for heading, name in (("n", "n"), ("censored", "n_censored"))
    }
    if problem.oel is not None:
        figures["oel"] = ["-" if np.isnan(x) else f"{x:g}" for x in problem.oel[lines]]
    for name in _shown(result):
        by_method = [_cells(rows, name, order) for rows in result.parts.values()]
        figures[name] = [cell for cells in zip(*by_method, strict=True) for cell in cells]
    caption = display.caption(result.level)
    caption += "" if len(methods) > 1 else f" ({leader(result).method})"
    caption += (", highest first" if ranked_by(problem) else "") + _in_unit(result)
    caption += display.first_of(len(order), problem.data.n_groups, "groups")
    return [View.of(caption, labels, figures), *upper_limits(result, result.noted)]


def _cells(rows: Rows, quantity: str, groups: Ints) -> list[str]:
    cells = display.cells_of(rows, quantity, groups)
    if quantity != "am":
        return cells
    estimate, _, upper = rows.interval("am", groups)
    from_prior = np.isnan(estimate) & (upper > FAR_BOUND * abs(rows.get("p95", "upper")[groups]))
    return ["-" if hidden else cell for cell, hidden in zip(cells, from_prior, strict=True)]


def _shown(result: Fit) -> list[str]:
    hidden = {"meanlog", "sdlog", *_hidden(result)}
    return [name for name in result.problem.quantities if name not in hidden]


def _hidden(result: Fit) -> set[str]:
    """Kaplan-Meier alone has none of a distribution's parameters."""
    own = result.problem.family.quantities.keys() - {"am", "sigma", "p95"}
    return own if [*result.parts] == ["km"] else set()


def _in_unit(result: Fit) -> str:
    unit = result.problem.data.unit
    return f"; values in {unit}" if unit else ""
