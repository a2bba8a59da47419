"""The result table, arranged for reading."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nondetect.ranks.significance import p_cell
from nondetect.results import display
from nondetect.results.table import Rows
from nondetect.trends.methods.caveats import DEPENDENT
from nondetect.trends.result import Trend, leader
from nondetect.trends.wording.words import clearest_first, per_time, rate_heading, rate_name
from nondetect.words import share


def views(result: Trend) -> list[display.View]:
    shown = [_of_groups(result) if result.series.data.labels else _of_one(result)]
    if result.series.terms:
        effects = [f"effect[{term}]" for term in result.series.terms]
        view = display.side_by_side(result.noted, result.level, effects)
        shown += [replace(view, caption=f"Covariates. {view.caption}")] if view.rows else []
    return shown


def _of_one(result: Trend) -> display.View:
    series, parts = result.series, result.parts.values()
    logs = " of the logs" if series.family.on_logs else ""
    headings = {
        "s": "s",
        "tau": "tau",
        "p": "p",
        **({"p_corrected": "p_corrected"} if _corrected(result) else {}),
        "rising": "rising",
        "slope": f"slope{logs}, {per_time(series)}",
        "change": f"change, % {per_time(series)}",
    }
    figures = {
        heading: [_cells(rows, name, [0])[0] for rows in parts]
        for name, heading in headings.items()
        if any(name in rows.quantities for rows in parts)
    }
    return display.View.of(display.caption(result.level), {"method": result.parts}, figures)


def _of_groups(result: Trend) -> display.View:
    series, data, first = result.series, result.series.data, leader(result)
    groups = clearest_first(result)[: display.most_rows()].tolist()
    counts = Rows.counting(data)
    figures = {
        "n": _cells(counts, "n", groups),
        "censored": _cells(counts, "n_censored", groups),
        "trend": np.array(list(result.directions().values()))[groups].tolist(),
    }
    for name in ("p_corrected" if _corrected(result) else "p", "p_adjusted", "rising"):
        figures |= {name: _cells(first, name, groups)} if name in first.quantities else {}
    for method, rows in result.parts.items():
        figures[method] = _cells(rows, rate_name(series), groups)
    caption = (
        f"{rate_heading(series)} by each method, with "
        f"{result.level * 100:g}% intervals; clear rises first"
        f"{display.first_of(len(groups), data.n_groups, 'groups')}"
    )
    return display.View.of(caption, display.label_columns(data, groups), figures)


def _corrected(result: Trend) -> bool:
    return bool(leader(result).noted(DEPENDENT.code).any())


def _cells(rows: Rows, quantity: str, groups: Sequence[int]) -> list[str]:
    if quantity not in rows.quantities:
        return [""] * len(groups)
    if quantity in ("p", "p_corrected", "p_adjusted", "rising"):
        return [*map(share if quantity == "rising" else p_cell, rows.get(quantity)[list(groups)])]
    return display.cells_of(rows, quantity, groups)
