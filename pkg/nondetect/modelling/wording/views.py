"""A model as tables to read."""

import math

import numpy as np

from nondetect.modelling.methods import quantities
from nondetect.modelling.result import ModelFit
from nondetect.results import display
from nondetect.results.display import View
from nondetect.results.table import Rows

MOST_COLUMNS = 4  # of effects, in a line for each group


def p_in_words(p: float) -> str:
    return "-" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def shown_effects(result: ModelFit) -> list[str]:
    """Each coefficient but the intercept: as a ratio, if it has one."""
    ratios = {effect: ratio for ratio, effect in quantities.ratio_names(result.problem).items()}
    return [ratios.get(name, name) for name in quantities.effect_names(result.problem)[1:]]


def views(result: ModelFit) -> list[View]:
    parts = [part.rows for part in result.parts.values()]
    parts = [rows for rows in parts if not np.isnan(rows.get("sigma")).all()]
    if not parts:
        return []
    found = [_of_groups(result, parts)] if result.problem.data.labels else _of_one(result, parts)
    if rows := result.predicted:
        table = result.noted.dropna(subset="row").drop(columns=list(result.problem.data.labels))
        view = display.side_by_side(table, result.level, list(rows.quantities))
        unit = f", in {result.problem.data.unit}" if result.problem.data.unit else ""
        found.append(View(f"Predictions{unit}. {view.caption}", view.header, view.rows, 2))
    return found


def _of_one(result: ModelFit, parts: list[Rows]) -> list[View]:
    problem, effects = result.problem, shown_effects(result)
    names = ["intercept", *effects[: display.most_rows()], *quantities.spread_names(problem)]
    names += quantities.share_names(problem)
    figures = {
        rows.method: [display.cells_of(rows, name, [0])[0] for name in names] for rows in parts
    }
    caption = display.caption(result.level)
    if problem.family.on_logs:
        caption += ". Ratios are of geometric means; the rest are on the log scale"
    caption += display.first_of(display.most_rows(), len(effects), "effects")
    found = [View.of(caption, {"quantity": names}, figures)]
    for rows in (rows for rows in parts if rows.method == "mle" and effects):
        tests = quantities.p_names(problem)
        caption = "Wald tests, by the survey's design"
        if not problem.survey:
            loglik, aic = rows.get("loglik")[0], rows.get("aic")[0]
            caption = f"Likelihood-ratio tests. Log likelihood {loglik:,.1f}, AIC {aic:,.1f}"
        terms = {"term": map(problem.coding.name_of, problem.coding.places)}
        found.append(View.of(caption, terms, {"p": [p_in_words(rows.get(x)[0]) for x in tests]}))
    return found


def _of_groups(result: ModelFit, parts: list[Rows]) -> View:
    """A line for each group and method."""
    data, effects = result.problem.data, shown_effects(result)
    groups = np.arange(min(data.n_groups, display.most_rows() // len(parts)))
    lines = groups.repeat(len(parts))
    labels = display.label_columns(data, lines)
    if len(parts) > 1:
        labels["method"] = [rows.method for rows in parts] * len(groups)
    figures: dict[str, list[object]] = {
        "n": list(data.count()[lines]),
        "censored": list(data.count(~data.detected)[lines]),
    }
    for name in [*(effects[:MOST_COLUMNS] or ["intercept"]), "sigma"]:
        by_method = [display.cells_of(rows, name, groups) for rows in parts]
        figures[name] = [cell for cells in zip(*by_method, strict=True) for cell in cells]
    caption = display.caption(result.level) + ("" if len(parts) > 1 else f" ({parts[0].method})")
    caption += display.first_of(len(groups), data.n_groups, "groups")
    return View.of(
        caption + display.first_of(MOST_COLUMNS, len(effects), "effects"), labels, figures
    )
