"""Plots of a contrast. Boxes and curves are Kaplan-Meier's, so they assume no distribution."""

import math
from collections.abc import Callable
from functools import partial
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes

from nondetect.contrasts.inputs.comparison import Comparison
from nondetect.contrasts.result import Contrast
from nondetect.contrasts.wording.leading import clearest_first, contrasted, leading_ratios
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.numerics.kaplan_meier import ROUNDING, KaplanMeier
from nondetect.results.forest import MOST_LINES, Panel, forest, name_lines
from nondetect.results.labels import described
from nondetect.results.plotting import BLUE, COLOURS, GREY, SKY, Figure, log_axis, panels
from nondetect.results.result import Plots
from nondetect.results.table import Rows
from nondetect.words import in_unit

MOST_PANELS, MOST_POINTS = 6, 300
QUARTILES = np.array([0.25, 0.5, 0.75])


def offered(result: Contrast) -> Plots:
    plots = {"boxes": partial(boxes, result)}
    data = result.comparison.data
    if data.detected.any() and (data.detected | data.below).all():
        plots["curves"] = partial(curves, result)
    ratios = leading_ratios(result)
    if ratios and not np.isnan(ratios.figures).all():
        plots["ratios"] = partial(ratio_plot, result, ratios)
    return plots


def boxes(result: Contrast) -> Figure:
    """Each group's results, and its quartiles as far as they lie among the detects."""
    lines = min(max(map(len, result.comparison.groups_of)), MOST_LINES)
    title = "Quartiles and median. A dotted box runs on below the detects"
    return _by_stratum(result, _draw_boxes, 1.1 + 0.42 * lines, title)


def curves(result: Contrast) -> Figure:
    """Each group's distribution function, down to its lowest detect."""
    return _by_stratum(result, _draw_curves, 3.2, "The share of values at or below each level")


def ratio_plot(result: Contrast, ratios: Rows) -> Figure:
    comparison, groups = result.comparison, contrasted(result)[:MOST_LINES]
    on_logs = comparison.problem.family.on_logs
    shown = [
        Panel(
            described(name).title,
            ratios.interval(contrast, groups),
            on_logs=on_logs,
            reference=1 if on_logs else 0,
        )
        for name, contrast in comparison.contrasts.items()
        if name != "gsd"
    ]
    title = (
        f"{'Ratios to' if on_logs else 'Differences from'} the baseline, by {ratios.method}, with "
        f"{result.level * 100:g}% intervals"
    )
    return forest(shown, [comparison.data.names[group] for group in groups], title)


def _by_stratum(
    result: Contrast, draw: Callable[[Axes, Comparison, Ints], None], height: float, title: str
) -> Figure:
    comparison, data = result.comparison, result.comparison.data
    filled = [s for s in clearest_first(result) if data.count()[comparison.groups_of[s]].any()]
    strata, across = filled[:MOST_PANELS], 1 if len(filled) == 1 else 2
    down = math.ceil(len(strata) / across)
    figure, axes = panels(down, across, (4.5 + 2 * across, 0.7 + height * down))
    for stratum, own in zip(strata, axes, strict=False):
        groups = comparison.groups_of[stratum]
        draw(own, comparison, groups)
        own.set_title(comparison.stratum_names[stratum])
        own.set_xlabel(in_unit(data.name, data.unit_of(groups[0])))
        if comparison.problem.family.on_logs:
            log_axis(own)
    for spare in axes[len(strata) :]:
        spare.remove()
    if draw is _draw_boxes:
        keys = {k: h for own in axes for h, k in zip(*own.get_legend_handles_labels(), strict=True)}
        figure.legend(keys.values(), keys.keys(), loc="outside lower center", ncols=len(keys))
    cut = f" ({len(strata)} of {len(filled):,} comparisons)" if len(strata) < len(filled) else ""
    figure.suptitle(title + cut, fontsize=10)
    return figure


def _estimate(data: Measurements) -> KaplanMeier:
    order = np.lexsort((data.detected, data.upper))[:, None]
    return KaplanMeier(data.upper[order], data.detected[order], np.ones(order.shape))


def quartiles(data: Measurements) -> Floats:
    """Minus infinity for one that lies below the lowest detect."""
    curve = _estimate(data)
    reached = curve.cumulative >= QUARTILES - ROUNDING
    found = np.where(reached, curve.value, np.inf).min(axis=0)
    return np.where(curve.left_over < QUARTILES - ROUNDING, found, -np.inf)


def _draw_boxes(axes: Axes, comparison: Comparison, groups: Ints) -> None:
    family, groups = comparison.problem.family, groups[:MOST_LINES]
    parts = [comparison.data.take(comparison.rows_of[group]) for group in groups]
    scaled = family.to_scale(np.concatenate([part.recorded for part in parts]))
    margin = 0.08 * (np.ptp(scaled) or 1)
    left, right = family.from_scale(np.array([scaled.min() - margin, scaled.max() + margin / 2]))
    for line, data in enumerate(parts):
        if data.detected.any() and (data.detected | data.below).all():
            _draw_box(axes, line, quartiles(data), left)
        shown = np.argsort(data.recorded)[:: -math.ceil(len(data) / MOST_POINTS)]
        data, height = data.take(shown), line + 0.22 * np.sin(2.4 * np.arange(len(shown)))
        for which, marker, colour, label in (
            (data.detected, "o", BLUE, "detect"),
            (data.below, "<", "white", "below this detection limit"),
            (data.above, ">", "white", "above this value"),
            (~(data.detected | data.below | data.above), "s", "white", "within a range"),
        ):
            if which.any():
                where = data.recorded[which], height[which]
                dots = axes.scatter(*where, 12, colour, marker=marker, zorder=3, label=label)
                dots.set(edgecolor=BLUE, linewidth=0.6)
    axes.set_xlim(left, right)
    name_lines(axes, [comparison.levels[group] for group in groups])


def _draw_box(axes: Axes, line: int, ends: Floats, left: float) -> None:
    known, low, high = ends[np.isfinite(ends)], line - 0.32, line + 0.32
    if not len(known):
        return
    axes.fill_between(known[[0, -1]], low, high, color=SKY, alpha=0.35, linewidth=0)
    axes.hlines([low, high], known[0], known[-1], GREY, linewidth=0.8)
    widths = np.array([0.8, 2, 0.8])[-len(known) :]
    axes.vlines(known, low, high, "black", linewidths=widths, gid=f"quartiles {line}")
    if len(known) < len(ends):
        axes.hlines([low, high], left, known[0], GREY, "dotted", linewidth=0.8)


def _draw_curves(axes: Axes, comparison: Comparison, groups: Ints) -> None:
    styles = cycle((style, colour) for style in ("-", "--", ":") for colour in COLOURS)
    for group, (style, colour) in zip(groups[: 3 * len(COLOURS)], styles, strict=False):
        data = comparison.data.take(comparison.rows_of[group])
        label = comparison.levels[group][:30]
        if not data.detected.any():
            where = [data.upper.min()], [1]
            axes.plot(*where, "<", color=colour, fillstyle="none", label=f"{label} (no detects)")
            continue
        curve = _estimate(data)
        value, share = curve.value[curve.detected], curve.cumulative[curve.detected]
        steps = np.r_[value[0], value], np.r_[curve.left_over, share]
        axes.plot(*steps, style, drawstyle="steps-post", color=colour, label=label)
    axes.set_ylim(0, 1.03)
    axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.legend(axes.lines, [str(x.get_label()) for x in axes.lines], loc="lower right", fontsize=8)
