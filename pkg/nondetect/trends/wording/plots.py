"""Plots of a trend."""

import math
import textwrap
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from nondetect.linear.design import Design
from nondetect.linear.mle import maximise
from nondetect.measurements import Floats
from nondetect.results.forest import LONGEST_NAME, MOST_LINES, Panel, forest
from nondetect.results.plotting import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    Figure,
    log_axis,
    panels,
    traces,
)
from nondetect.results.result import Plots
from nondetect.trends.inputs.series import TIME, Series
from nondetect.trends.result import FALLING, RISING, UNTESTED, Trend, leader
from nondetect.trends.wording.words import clearest_first, rate_heading, rate_name
from nondetect.words import in_unit

MOST_PANELS, MOST_POINTS = 12, 5000
METHOD_COLOURS = {"kendall": "black", "mle": ORANGE, "hmc": GREEN, "jags": SKY, "nada": PINK}


def offered(result: Trend) -> Plots:
    plots = {"series": partial(series_plot, result)}
    if result.series.data.labels:
        plots = {"groups": partial(overview, result)} | plots
    for found in list(result.runs.values())[:1]:
        plots["traces"] = partial(traces, found.run.draws)
    return plots


def overview(result: Trend) -> Figure:
    """Each group's rate of change, coloured if its trend is clear."""
    series, data, rows = result.series, result.series.data, leader(result)
    groups, directions = clearest_first(result)[:MOST_LINES], list(result.directions().values())
    figures = _within_reach(rows.interval(rate_name(series), groups))
    colours = [{RISING: RED, FALLING: BLUE}.get(directions[group], GREY) for group in groups]
    panel = Panel(f"{rate_heading(series)}, {rows.method}", figures, reference=0)
    title = f"{data.name}: clear rises in red and clear falls in blue{_cut(len(groups), result)}"
    return forest([panel], [data.names[group] for group in groups], title, colours)


def _within_reach(figures: Floats) -> Floats:
    """A few very wide intervals would squash the rest, so they are drawn as arrows."""
    size = np.nan_to_num(np.abs(figures), nan=0, posinf=0)
    reach = max(size[0].max(), 4 * np.median(size.max(axis=0))) or np.inf
    return np.where(size > reach, np.copysign(np.inf, figures), figures)


def series_plot(result: Trend) -> Figure:
    """The results over time, with each method's line. A non-detect hangs below its limit."""
    series, data = result.series, result.series.data
    order, directions = clearest_first(result), list(result.directions().values())
    tested = np.array(directions) != UNTESTED
    worth_showing = tested if tested.any() else data.count() > 0
    groups = order[worth_showing[order]][:MOST_PANELS].tolist()
    across = 1 if len(groups) == 1 else 2 if len(groups) <= 4 else 3
    down = math.ceil(len(groups) / across)
    size = (6.5, 4.0) if across == 1 else (8.0, 0.8 + 2 * down)
    figure, axes = panels(down, across, size)
    for group, own in zip(groups, axes, strict=False):
        _draw_series(own, result, group, 16 if across == 1 else 9)
        if data.labels:
            unit = "" if data.unit else data.unit_of(group)
            title = f"{in_unit(data.names[group][:LONGEST_NAME], unit)}: {directions[group]}"
            own.set_title(textwrap.fill(title, 90 // across))
    for spare in axes[len(groups) :]:
        spare.remove()
    keys = {k: h for own in axes for h, k in zip(*own.get_legend_handles_labels(), strict=True)}
    figure.legend(keys.values(), keys.keys(), loc="outside lower center", ncols=4)
    figure.supylabel(in_unit(data.name, data.unit), fontsize=9)
    if not series.in_years:
        axes[len(groups) - 1].set_xlabel(series.time_name)
    adjusted = ", and lines at average covariates" if series.terms else ""
    figure.suptitle(f"{data.name} over time{adjusted}{_cut(len(groups), result)}", fontsize=10)
    return figure


def _cut(shown: int, result: Trend) -> str:
    total = result.series.data.n_groups
    return f" ({shown} of {total:,} groups)" if shown < total else ""


def _draw_series(axes: Axes, result: Trend, group: int, size: float) -> None:
    series = result.series.only(group)
    every = slice(None, None, math.ceil(len(series.time) / MOST_POINTS))
    data, time = series.data.take(np.arange(len(series.time))[every]), series.time[every]
    scaled = series.family.to_scale(series.data.recorded)
    margin = 0.12 * (np.ptp(scaled) or 1)
    bottom, top = series.family.from_scale(
        np.array([scaled.min() - margin, scaled.max() + margin / 2])
    )
    censored = ~data.detected
    low, high = np.clip([data.lower[censored], data.upper[censored]], bottom, top)
    axes.vlines(time[censored], low, high, GREY, "dotted", linewidth=0.7, gid="ranges")
    for which, marker, colour, label in (
        (data.detected, "o", BLUE, "detect"),
        (data.below, "v", "white", "below this detection limit"),
        (data.above, "^", "white", "above this value"),
        (censored & ~data.below & ~data.above, "s", "white", "within a range"),
    ):
        if which.any():
            style = {"edgecolors": BLUE, "linewidths": 0.7, "zorder": 3, "label": label}
            axes.scatter(time[which], data.recorded[which], size, colour, marker=marker, **style)  # type: ignore[arg-type]
    span = np.array([series.time.min(), series.time.max()])
    for method, rows in result.parts.items():
        if np.isfinite(slope := rows.get("slope")[group]):
            line = _line(series, slope, span)
            axes.plot(span, line, color=METHOD_COLOURS[method], linewidth=1.3, label=method)
    axes.set_ylim(bottom, top)
    if series.family.on_logs:
        log_axis(axes, "y")
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")


def _line(series: Series, slope: float, span: Floats) -> Floats:
    """The line with this slope that best fits the censored values, at average covariates."""
    design, middle = series.design, series.time.mean()
    drift = slope * (series.time - middle)
    others = np.delete(design.x, TIME, axis=1)
    fit = maximise(Design(design.lower - drift, design.upper - drift, others), level=None)
    height = float(fit.point[0, : others.shape[1]] @ others.mean(axis=0))
    if np.isnan(height) or fit.unbounded.any():  # as when a season has no detects
        fit = maximise(
            Design(design.lower - drift, design.upper - drift, others[:, :1]), level=None
        )
        height = float(fit.point[0, 0] if fit.found[0] else np.median(design.recorded - drift))
    return series.family.from_scale(height + slope * (span - middle))
