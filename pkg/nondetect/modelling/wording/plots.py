"""The plots of a model."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import ndtri

from nondetect.linear.posterior import SAMPLERS
from nondetect.measurements import Floats, Ints
from nondetect.modelling.methods import quantities
from nondetect.modelling.methods.parameters import Parameters
from nondetect.modelling.result import ModelFit
from nondetect.modelling.wording.findings import step_of
from nondetect.modelling.wording.views import MOST_COLUMNS, shown_effects
from nondetect.reading.dates import in_years
from nondetect.results import plotting
from nondetect.results.forest import MOST_LINES, Panel, forest
from nondetect.results.plotting import BLUE, COLOURS, GREY, ORANGE, Figure, log_axis, panels
from nondetect.results.result import Plots
from nondetect.words import in_unit

MOST_PANELS, MOST_POINTS, MOST_NAMES = 9, 3000, 30
AVERAGED_OVER, ALONG_CURVE = 200, 200  # rows and points, for a partial effect


def offered(result: ModelFit) -> Plots:
    problem, plots = result.problem, {}
    if np.isnan(result.parts[result.method].rows.get("sigma")).all():
        return {}
    if problem.data.labels:
        return {"effects": partial(effects_by_group, result)}
    if _plain_effects(result):
        plots["effects"] = effects
    if problem.coding.places:
        plots["partial"] = partial_effects
    if problem.coding.random:
        plots["random"] = random_effects
    plots["residuals"] = residuals
    if result.method in SAMPLERS:
        plots["traces"] = traces
    return {name: partial(plot, result) for name, plot in plots.items()}


def _plain_effects(result: ModelFit) -> list[str]:
    pairs = zip(shown_effects(result), result.problem.coding.fixed[1:], strict=True)
    return [name for name, own in pairs if not quantities.is_curve(result.problem, own)]


def _panel(title: str, figures: Floats, quantity: str) -> Panel:
    is_ratio = quantity.startswith("ratio")
    reference = None if quantity == "intercept" else float(is_ratio)
    return Panel(title, figures, on_logs=is_ratio, reference=reference)


def effects(result: ModelFit) -> Figure:
    parts = [x.rows for x in result.parts.values() if not np.isnan(x.rows.get("sigma")[0])]
    columns = [
        x for x in result.problem.coding.fixed[1:] if not quantities.is_curve(result.problem, x)
    ]
    lines, labels, colours = [], [], []
    for column in columns[: MOST_LINES // len(parts)]:
        step = step_of(result, column)
        name = column.name if step == 1 else f"{column.name}, for each {step:g}"
        for colour, rows in zip(COLOURS, parts, strict=False):
            lines.append(step * rows.interval(quantities.effect_name(column))[:, 0])
            labels.append(f"{name} ({rows.method})" if len(parts) > 1 else name)
            colours.append(colour)
    figures = result.problem.family.from_scale(np.transpose(lines))
    scale = in_unit("difference in means", result.problem.data.unit)
    scale = "ratio of geometric means" if result.problem.family.on_logs else scale
    title = f"Effects on {result.problem.data.name}, with {result.level * 100:g}% intervals"
    return forest([_panel(scale, figures, _plain_effects(result)[0])], labels, title, colours)


def effects_by_group(result: ModelFit) -> Figure:
    rows, names = result.parts[result.method].rows, result.problem.data.names[:MOST_LINES]
    shown = [
        _panel(name, rows.interval(name)[:, :MOST_LINES], name)
        for name in _plain_effects(result)[:MOST_COLUMNS] or ["intercept"]
    ]
    first = f"the first {MOST_LINES} groups" if len(names) < rows.notes.shape[1] else "each group"
    title = f"Effects in {first}, with {result.level * 100:g}% intervals ({rows.method})"
    return forest(shown, names, title)


def _grid(count: int, **shared: Any) -> tuple[Figure, list[Axes]]:
    columns = min(count, 2 if count == 4 else 3)
    rows = math.ceil(count / columns)
    figure, axes = panels(rows, columns, (max(6.5, 3.2 * columns), 0.7 + 2.9 * rows), **shared)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def _some_rows(n: int, most: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(n)[:most])


def partial_effects(result: ModelFit) -> Figure:
    """Each column's effect, over the data with the effects of all else taken out."""
    problem, own = result.problem, result._only(None)
    covariates = [problem.coding.covariate(x) for term in problem.coding.places for x in term]
    keys = list(dict.fromkeys(key for each in covariates for key in each.keys))[:MOST_PANELS]
    figure, axes = _grid(len(keys), sharey=True)
    for key, panel in zip(keys, axes, strict=True):
        _draw_partial(panel, own, key)
    if problem.family.on_logs:
        log_axis(axes[0], "y")
    figure.supylabel(in_unit(problem.data.name, problem.data.unit), fontsize=9)
    figure.suptitle("Each effect, over results adjusted to the average of the rest", fontsize=10)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _draw_partial(axes: Axes, own: Parameters, key: str) -> None:
    problem, design, values = own.problem, own.problem.design, own.problem.frame[key]
    is_factor, back = isinstance(values, pd.Categorical), problem.family.from_scale
    if is_factor:
        values = values.remove_unused_categories()
        grid: Any = pd.Categorical(values.categories, values.categories)
        at, along = values.codes.astype(float), np.arange(len(grid), dtype=float)
    else:
        # Points at quantiles follow a term such as a log, and even ones follow a season.
        shares, ranked = np.linspace(0, 1, ALONG_CURVE), np.sort(values)
        even = ranked[0] + np.ptp(values) * shares
        grid = np.unique(np.concatenate([even, ranked[(shares * (len(values) - 1)).astype(int)]]))
        at, along = (in_years(x) if x.dtype.kind == "M" else x for x in (values, grid))
    others = _some_rows(len(design), AVERAGED_OVER)
    frame = {name: x[np.tile(others, len(grid))] for name, x in problem.frame.items()}
    frame[key] = grid.repeat(len(others))
    each = problem.coding.matrix(frame, len(frame[key])).reshape(len(grid), len(others), -1)
    # An average that took in a level with no detects would have no estimate either.
    bounded = own.unbounded(design.x[others]) == 0
    x = each[:, bounded | ~bounded.any()].mean(axis=1)
    known = ~own.unknowable(x) & (own.unbounded(x) == 0)
    curve, lower, upper = np.where(known, back(own.summary(x @ own.effects.T)), np.nan)
    rows = _some_rows(len(design), MOST_POINTS)
    rows = rows[is_factor | (own.unbounded(design.x[rows]) == 0)]
    adjusted = design.recorded - own.fitted + np.interp(at, along, x @ own.typical(own.effects))
    if is_factor:
        adjusted = np.where(own.unbounded(design.x) == 0, adjusted, design.recorded)
        at = at + np.random.default_rng(0).uniform(-0.22, 0.22, len(at))
        ends = [curve - lower, upper - curve]
        axes.errorbar(along, curve, ends, fmt="o", color="black", zorder=3, label="fit")
        axes.set_xlim(-0.6, len(grid) - 0.4)
        if len(grid) <= MOST_NAMES:
            tilt: Any = {"rotation": 45, "ha": "right"} if len("".join(grid)) > 28 else {}
            axes.set_xticks(along, [label[:20] for label in grid], **tilt)
    else:
        axes.fill_between(along, lower, upper, color=GREY, alpha=0.3, linewidth=0, zorder=2)
        axes.plot(along, curve, color="black", zorder=3, label="fit")
        if at.min() > 0 and at.max() > 100 * at.min() and np.median(at) < at.max() / 5:
            log_axis(axes)
        elif values.dtype.kind == "M":
            axes.xaxis.set_major_formatter("{x:g}")
            axes.locator_params(axis="x", nbins=5, integer=True)
    _draw_points(axes, own, rows, at, back(adjusted))
    axes.set_xlabel(problem.sources[key][0])


def _draw_points(axes: Axes, own: Parameters, rows: Ints, x: Floats, y: Floats) -> None:
    data = own.problem.data
    kinds = (
        ("detect", data.detected, "o", BLUE),
        ("non-detect", data.below, "v", ORANGE),
        ("above the range", data.above, "^", ORANGE),
        ("within an interval", ~(data.detected | data.below | data.above), "s", ORANGE),
    )
    for label, which, marker, colour in kinds:
        if len(chosen := rows[which[rows]]):
            style: Any = {"marker": marker, "alpha": 0.5, "linewidths": 0, "label": label}
            axes.scatter(x[chosen], y[chosen], 12, colour, gid=label, **style)


def random_effects(result: ModelFit) -> Figure:
    terms = list(result.random_effects().groupby("term", sort=False))[:MOST_PANELS]
    figure, axes = _grid(len(terms))
    figure.set_figheight(figure.get_figheight() * 1.3)
    on_logs = result.problem.family.on_logs
    for (name, levels), panel in zip(terms, axes, strict=True):
        levels, lines = levels.sort_values("estimate"), np.arange(len(levels))
        estimate, lower, upper = result.problem.family.from_scale(
            levels[["estimate", "lower", "upper"]].to_numpy().T
        )
        panel.hlines(lines, lower, upper, BLUE, linewidth=0.8, alpha=0.6, gid="intervals")
        panel.scatter(estimate, lines, 8, BLUE, gid="estimates")
        panel.axvline(float(on_logs), color=GREY, linewidth=0.8)
        named = len(levels) <= MOST_NAMES
        panel.set_yticks(lines if named else [], levels["level"].str[:20] if named else [])
        panel.set_title(f"{name} ({len(levels):,} levels)")
        panel.set_xlabel("ratio to the average" if on_logs else "difference from the average")
        if on_logs:
            log_axis(panel)
    figure.suptitle(f"Random effects, with {result.level * 100:g}% intervals", fontsize=10)
    return figure


def residuals(result: ModelFit) -> Figure:
    own, data = result._only(None), result.problem.data
    values, fitted = result.residuals(), result.fitted()
    known = np.flatnonzero(~np.isnan(values))
    rows = known[_some_rows(len(known), MOST_POINTS)]
    figure, (left, right) = panels(1, 2, (7.5, 3.9), sharey=True)
    _draw_points(left, own, rows, fitted, values)
    left.axhline(0, color=GREY, linewidth=0.8)
    left.set(xlabel=in_unit("fitted value", data.unit), ylabel="residual, in SDs")
    if result.problem.family.on_logs:
        log_axis(left)
    scores = ndtri(((values.argsort().argsort() + 0.625) / (len(known) + 0.25)).clip(max=1))
    _draw_points(right, own, rows, scores, values)
    right.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    right.set_xlabel("normal quantile")
    figure.suptitle("Residuals. That of a censored result is drawn within its range", fontsize=10)
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def traces(result: ModelFit) -> Figure:
    draws, problem = result.draws(), result.problem
    names = [*quantities.spread_names(problem), *quantities.effect_names(problem)]
    return plotting.traces({name: draws[name] for name in names})
