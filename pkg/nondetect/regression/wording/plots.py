"""The plots of a regression. With several predictors, the scatter is against the first."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.regression.inputs.columns import labelled
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.methods import quantities
from nondetect.regression.methods.choosing import Part
from nondetect.regression.methods.posterior import StructurePosterior
from nondetect.regression.result import Regression
from nondetect.results.forest import MOST_LINES, Panel, forest
from nondetect.results.labels import described
from nondetect.results.plotting import BLUE, GREEN, GREY, RED, Figure, log_axis, panels, traces
from nondetect.results.result import Plots
from nondetect.results.table import quantile_levels

MOST_PANELS = 12
# By (x, y): -1 below a limit, 1 above one. A marker points to where the true value lies.
MARKERS = {(0, 0): "o", (0, -1): "v", (-1, 0): "<", (0, 1): "^", (1, 0): ">"}
FREQUENTIST = {
    "mle": (GREY, "--", "maximum likelihood"),
    "drop": (GREEN, ":", "censored rows dropped"),
}


def offered(result: Regression) -> Plots:
    first = result.posteriors[0] if result.posteriors else None
    plots = {"scatter": partial(scatter, result.problem, first, result.parts)}
    if not first:
        return plots
    overview = {"intervals": partial(intervals, first)}
    plots = overview | plots if first.structure.groups > MOST_PANELS else plots | overview
    return plots | {"traces": partial(chains, first)}


def scatter(
    problem: RegressionData, posterior: StructurePosterior | None, parts: Sequence[Part]
) -> Figure:
    """A panel for each of the groups with the highest 95th percentiles."""
    x, y = problem.measured[0], problem.y
    grouped = posterior is not None and posterior.structure.groups > 1
    groups = _highest(posterior, MOST_PANELS) if posterior else np.zeros(1, dtype=int)
    across = min(len(groups), 3 if len(groups) in (5, 6, 9) else 4)
    down = -(-len(groups) // across)
    size = (1 + 2.2 * across, 1.2 + 2.1 * down) if grouped else (6.5, 4.8)
    figure, axes = panels(down, across, size, sharex=True, sharey=True)
    paired = ~x.missing & ~y.missing
    seen = x.take(~x.missing).recorded
    of_x = problem.families[0]
    grid = np.linspace(of_x.to_scale(seen).min() - 0.2, of_x.to_scale(seen).max() + 0.2, 40)
    across_x = of_x.from_scale(grid)
    for g, panel in zip(groups, axes, strict=False):
        _points(panel, x, y, paired & ((y.group == g) | (not grouped)))
        if posterior and not np.isnan(posterior.rows.get("intercept")[g]):
            middle, low, high = _band(posterior, g, grid)
            panel.plot(across_x, middle, color=BLUE, label="fitted line")
            label = f"its {problem.level * 100:g}% band"
            panel.fill_between(
                across_x, low, high, color=BLUE, alpha=0.18, linewidth=0, label=label
            )
        if len(problem.measured) == 2 and not problem.covariates:
            _frequentist_lines(panel, problem, parts, grid)
        if grouped:
            panel.tick_params("x", labelrotation=45)
            panel.set_title(textwrap.shorten(y.names[g], 30, placeholder="..."), loc="left")
    for i in range(len(groups), len(axes)):
        axes[i].set_visible(False)
        axes[i - across].tick_params(labelbottom=True)
    values = y.take(~y.missing).recorded
    axes[0].set(xscale="log" if of_x.on_logs else "linear", xlim=across_x[[0, -1]])
    if of_x.on_logs:
        log_axis(axes[0], "x")
    if problem.family.on_logs:
        axes[0].set(yscale="log", ylim=(values.min() / 3, values.max() * 3))
        log_axis(axes[0], "y")
    else:
        axes[0].set_ylim(values.min() - problem.spread[-1], values.max() + problem.spread[-1])
    figure.supxlabel(labelled(x), fontsize=9)
    figure.supylabel(labelled(y), fontsize=9)
    shown = {h.get_label(): h for panel in axes for h in panel.get_legend_handles_labels()[0]}
    title = (
        f"The {len(groups)} highest of {y.n_groups:,} groups"
        if 1 < len(groups) < y.n_groups
        else ""
    )
    figure.legend(handles=list(shown.values()), loc="outside upper center", ncols=4, title=title)
    return figure


def _highest(posterior: StructurePosterior, most: int) -> Ints:
    return np.argsort(-posterior.rows.get("p95_y"), kind="stable")[:most]


def _points(panel: Axes, x: Measurements, y: Measurements, chosen: Bools) -> None:
    x, y = x.take(chosen), y.take(chosen)
    sides = np.column_stack([m.above.astype(int) - m.below for m in (x, y)])
    size = 4 if len(x) < 300 else 2.5
    for side in map(tuple, np.unique(sides, axis=0)[::-1]):
        which = (sides == side).all(axis=1)
        words = [
            f"{m.name} {'above its range' if s > 0 else 'not detected'}"
            for m, s in zip((x, y), side, strict=True)
            if s
        ]
        label = ["measured", "".join(words), "both censored"][len(words)]
        colour, fill = (RED, "none") if words else ("#222222", "full")
        style = {"marker": MARKERS.get(side, "s"), "fillstyle": fill, "markersize": size}
        line = Line2D(x.recorded[which], y.recorded[which], linestyle="", color=colour, label=label)
        panel.add_line(line).set(**style, alpha=0.75, rasterized=len(x) > 2000)


def _band(posterior: StructurePosterior, group: int, grid: Floats) -> Floats:
    """The median of y at each ln x, over the group's other predictors."""
    structure, draws = posterior.structure, posterior.parameters.spaced(2000)
    problem, chosen = structure.problem, slice(group, group + 1)
    lines = draws.lines(structure.model, chosen)[:, :, 0, 0]
    rows = np.zeros((lines.shape[1], len(grid), lines.shape[2]))
    rows[0], rows[1] = 1, grid[:, None] - problem.centre[0]
    rows[1 + len(lines) :] = quantities.covariate_spread(problem)[0][:, chosen, None]
    for k in range(1, len(lines)):
        rows[1 + k] = np.einsum("cd,cxd->xd", lines[k], rows)
    ends = np.quantile(rows[len(lines)], quantile_levels(problem.level), axis=1)
    return problem.family.from_scale(ends + problem.centre[-1])


def _frequentist_lines(
    panel: Axes, problem: RegressionData, parts: Sequence[Part], grid: Floats
) -> None:
    for rows in (part.rows[0] for part in parts if part.rows[0].method in FREQUENTIST):
        colour, style, label = FREQUENTIST[rows.method]
        line = problem.family.from_scale(rows.get("intercept") + rows.get("slope") * grid)
        panel.plot(
            problem.families[0].from_scale(grid),
            line,
            style,
            color=colour,
            label=label,
            linewidth=1.2,
        )


def intervals(posterior: StructurePosterior) -> Figure:
    """A line for each of the groups with the highest 95th percentiles."""
    rows, problem = posterior.rows, posterior.structure.problem
    y, suffix, groups = problem.y, problem.suffixes[0], _highest(posterior, MOST_LINES)
    limits = None if problem.oel is None else problem.oel[groups]
    shown = [
        Panel(
            described(name).title,
            rows.interval(f"{name}_y", groups),
            on_logs=problem.family.on_logs,
            limits=limits if name == "p95" else None,
        )
        for name in ("p95", "am", "gm")
        if f"{name}_y" in rows.quantities
    ]
    shown += [
        Panel(name.title(), rows.interval(name + suffix, groups))
        for name in ("slope", "correlation")
        if name + suffix in rows.quantities
    ]
    title = f"{labelled(y)}: medians with {problem.level * 100:g}% intervals"
    title += "" if limits is None else " (red: the exposure limit)"
    title += f"; the {len(groups)} highest of {y.n_groups:,}" if len(groups) < y.n_groups else ""
    return forest(shown, [y.names[group] or "all rows" for group in groups], title)


def chains(posterior: StructurePosterior) -> Figure:
    """What all groups share or, with one group, its own line."""
    structure, draws = posterior.structure, posterior.parameters
    _, first = next(structure.by_group(draws))
    own = {name: first[name][0] for name in posterior.rows.quantities[:4]}
    return traces(
        structure.overall(draws) if structure.groups > 1 and structure.prior.pools else own
    )
