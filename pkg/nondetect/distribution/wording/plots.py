"""Plots of a fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from nondetect.distribution.result import Fit, Fits
from nondetect.distribution.wording.checking import Check, curves
from nondetect.distribution.wording.leading import highest_first, leader
from nondetect.measurements import Floats, Ints
from nondetect.results.forest import MOST_LINES, Panel, forest
from nondetect.results.labels import described
from nondetect.results.plotting import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    RED,
    Figure,
    log_axis,
    panels,
    traces,
)
from nondetect.results.result import Plots
from nondetect.univariate.population import Population
from nondetect.words import in_unit

MOST_POINTS = 2000
FARTHEST_BELOW = 30  # times below the lowest value or limit
METHOD_COLOURS = {
    "jags": BLUE,
    "exact": BLUE,
    "nada": ORANGE,
    "mle": ORANGE,
    "km": GREEN,
    "ros": GREEN,
}
QQ_TITLE = "Censored Q-Q plot: detects should follow the line"
SHOWN = ("gm", "gsd", "shape", "am", "sigma", "p95", "exceedance")


def offered(result: Fit) -> Plots:
    if result.problem.data.labels:
        return {"groups": partial(overview, result)}
    problem, fits = result.problem, curves(result)
    plots = {"estimates": partial(estimates, result)}
    if check := Check.of(result):
        main = {method: fit for method, fit in fits.items() if method in ("exact", "mle")}
        plots["distribution"] = partial(distribution, check, main or fits)
        plots["qq"] = partial(qq, check)
    if run := result.run:
        plots["traces"] = partial(
            traces, {name: run.draws[name] for name in problem.family.parameters}
        )
    return plots


def offered_for_several(result: Fits) -> Plots:
    plots = {"estimates": partial(estimates_of_several, result)}
    checks = {dist: check for dist, fit in result.fits.items() if (check := Check.of(fit))}
    aic = [result.fits[dist].parts["mle"].get("aic")[0] for dist in checks]
    return {"qq": partial(qq_of_several, [*checks.values()], aic), **plots} if checks else plots


def estimates(result: Fit) -> Figure:
    """A line for each method."""
    problem, parts = result.problem, result.parts
    shown = [
        _panel(
            problem, name, np.hstack([x.interval(name) for x in parts.values()]), [0] * len(parts)
        )
        for name in SHOWN
        if name in problem.quantities
    ]
    colours = [METHOD_COLOURS.get(method, GREY) for method in parts]
    return forest(shown, list(parts), _title(problem, ""), colours)


def overview(result: Fit) -> Figure:
    """The mean, the 95th percentile and any exceedance of the highest groups."""
    problem, rows, groups = result.problem, leader(result), highest_first(result)[:MOST_LINES]
    data = problem.data
    shown = [
        _panel(problem, name, rows.interval(name, groups), groups)
        for name in ("am", "p95", "exceedance")
        if name in problem.quantities
    ]
    names = [in_unit(data.names[g], "" if data.unit else data.unit_of(g)) for g in groups]
    part = f"{len(groups)} of {data.n_groups:,} groups, " if len(groups) < data.n_groups else ""
    colours = [METHOD_COLOURS.get(rows.method, GREY)] * len(groups)
    return forest(shown, names, _title(problem, part), colours)


def _panel(problem: Population, name: str, figures: Floats, groups: Ints | list[int]) -> Panel:
    info = described(name)
    return Panel(
        info.title,
        figures,
        on_logs=problem.family.on_logs and not info.is_share,
        is_share=info.is_share,
        limits=problem.oel[groups] if problem.oel is not None and name in ("am", "p95") else None,
    )


def _title(problem: Population, part: str) -> str:
    limit = "" if problem.oel is None else " (red: the exposure limit)"
    return f"{_label(problem)}: {part}estimates with {problem.level * 100:g}% intervals{limit}"


def estimates_of_several(result: Fits) -> Figure:
    """A line for each distribution, in each of the first groups."""
    fits = list(result.fits.values())
    problem = fits[0].problem
    groups = highest_first(fits[0])[: MOST_LINES // len(fits)]
    shown = []
    for name in ("am", *problem.percentiles, "exceedance"):
        if name in problem.quantities:
            figures = np.dstack([leader(fit).interval(name, groups) for fit in fits]).reshape(3, -1)
            panel = _panel(problem, name, figures, groups.repeat(len(fits)))
            shown.append(replace(panel, on_logs=panel.on_logs and not (figures <= 0).any()))
    names = [
        " / ".join(filter(None, [problem.data.names[group], dist]))
        for group in groups
        for dist in result.fits
    ]
    total = problem.data.n_groups
    part = f"{len(groups)} of {total:,} groups, " if len(groups) < total else ""
    return forest(shown, names, _title(problem, part), COLOURS[: len(fits)] * len(groups))


def distribution(check: Check, fits: Mapping[str, tuple[Floats, Floats]]) -> Figure:
    figure, (panel,) = panels()
    problem, scores = check.problem, check.scores.values
    start = max(min(scores[0], -2.5), _lowest_score(check))
    x = check.in_unit(np.linspace(start, max(scores[-1], 2.5), 200))
    for method, (mu, sigma) in fits.items():
        colour = METHOD_COLOURS.get(method, GREY)
        panel.plot(x, problem.family.below(x, mu, sigma), color=colour, label=f"fit: {method}")
    _data(panel, check, check.scores.shares, upright=False)
    if problem.oel is not None:
        panel.axvline(
            problem.oel[0], color=RED, linestyle="--", linewidth=1, label="exposure limit"
        )
    if problem.family.on_logs:
        log_axis(panel)
    panel.set(xlabel=_label(problem), ylabel="share of values below", ylim=(0, 1.02))
    panel.set_title(f"The fitted {problem.family} distribution over the data", loc="left")
    panel.legend(loc="upper left")
    return figure


def qq(check: Check) -> Figure:
    figure, (panel,) = panels(size=(5.5, 4.5))
    _draw_qq(panel, check)
    panel.set_title(QQ_TITLE, loc="left")
    return figure


def qq_of_several(checks: Sequence[Check], aic: Sequence[float]) -> Figure:
    rows = (len(checks) + 1) // 2
    figure, axes = panels(rows, 2, (8, 0.4 + 3.3 * rows))
    for panel, check, own in zip(axes, checks, aic, strict=False):
        _draw_qq(panel, check)
        score = "" if np.isnan(own) else f": AIC {own:.1f}"
        panel.set_title(f"{check.problem.family}{score}", loc="left")
    for spare in axes[len(checks) :]:
        spare.remove()
    figure.suptitle(QQ_TITLE, fontsize=10)
    return figure


def _draw_qq(panel: Axes, check: Check) -> None:
    """Against normal quantiles under every distribution, so that panels can be compared."""
    family, scores = check.problem.family, check.scores.normal_scores
    along = np.linspace(max(scores[0] - 0.2, _lowest_score(check)), scores[-1] + 0.2, 100)
    panel.plot(along, check.in_unit(along), color=BLUE, label=f"fitted {family}")
    _data(panel, check, scores, upright=True)
    if family.on_logs:
        log_axis(panel, "y")
    panel.set(xlabel="normal quantile", ylabel=_label(check.problem))
    panel.legend(loc="upper left")


def _lowest_score(check: Check) -> float:
    """Where a fitted curve starts. On logs, one can run for tens of decades below the data."""
    family, lowest = check.problem.family, check.problem.data.recorded.min()
    if not family.on_logs:
        return -np.inf
    return float(family.law(check.sigma).score(np.log(lowest / FARTHEST_BELOW) - check.mu))


def _data(panel: Axes, check: Check, places: Floats, upright: bool) -> None:
    """Detects as dots; a censored value as a mark at its limit that points to where it lies."""
    shown = np.zeros(len(places), dtype=bool)
    shown[:: max(1, len(places) // MOST_POINTS)] = shown[:100] = shown[-100:] = True
    completed = check.scores
    lower, upper, detected = completed.lower, completed.upper, completed.detected
    between = ~detected & np.isfinite(lower) & np.isfinite(upper)
    for label, which, values, marker in (
        ("detect", detected, upper, "o"),
        ("below this detection limit", np.isinf(lower), upper, "v" if upright else "<"),
        ("above this value", np.isinf(upper), lower, "^" if upright else ">"),
        ("within an interval", between, completed.values, "s"),
    ):
        if which.any():
            pair = check.in_unit(values[which & shown]), places[which & shown]
            colour, face = ("black", "black") if label == "detect" else (GREY, "none")
            panel.plot(
                *pair[:: -1 if upright else 1], marker, ms=4, mec=colour, mfc=face, label=label
            )


def _label(problem: Population) -> str:
    name, unit = problem.data.name, problem.data.unit
    return name if unit in name else in_unit(name, unit)
