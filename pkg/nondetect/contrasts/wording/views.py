"""The result table, arranged for reading."""

from collections.abc import Iterable, Mapping

import numpy as np

from nondetect.contrasts.methods.ranks import SHUFFLED, RankTests
from nondetect.contrasts.result import Contrast
from nondetect.contrasts.wording.findings import name_of_test
from nondetect.contrasts.wording.leading import (
    clearest_first,
    contrasted,
    groups_in_order,
    leading_ratios,
    leading_tests,
)
from nondetect.measurements import Ints
from nondetect.ranks.significance import p_cell
from nondetect.results import display
from nondetect.results.display import View
from nondetect.results.table import Rows


def views(result: Contrast) -> list[View]:
    shown = [_groups(result)]
    if tests := leading_tests(result):
        shown += [_overall(result, tests), _pairwise(result, tests)]
    if result.ratios:
        shown.append(_ratios(result))
    return [view for view in shown if view.rows]


def _groups(result: Contrast) -> View:
    data, groups = result.comparison.data, groups_in_order(result)[: display.most_rows()]
    counts, caption = Rows.counting(data), "The groups"
    figures = {
        "n": display.cells_of(counts, "n", groups),
        "censored": display.cells_of(counts, "n_censored", groups),
    }
    if ratios := leading_ratios(result):
        own = result.estimates[ratios.method]
        figures |= {name: display.cells_of(own, name, groups) for name in _shown(own)}
        unit = f" in {data.unit}" if data.unit else ""
        caption += f"{unit}, by {own.method}, with {result.level * 100:g}% intervals"
    caption += display.first_of(len(groups), data.n_groups, "groups")
    return View.of(caption, display.label_columns(data, groups), figures)


def _overall(result: Contrast, leading: RankTests) -> View:
    comparison, parts = result.comparison, {m: x.overall for m, x in result.tests.items()}
    every = clearest_first(result)
    strata = every[: display.most_rows() // len(parts)]
    labels = _by_method({name: x[strata] for name, x in comparison.strata.items()}, parts, strata)
    figures = {
        name: _interleaved(
            [*map(p_cell, rows.get(name)[strata])]
            if name in ("p", "p_corrected", "p_adjusted")
            else display.cells_of(rows, name, strata)
            for rows in parts.values()
        )
        for name in leading.overall.quantities
        if name != "p_corrected" or leading.overall.noted(SHUFFLED.code).any()
    }
    caption = f"Whether the groups differ: {name_of_test(comparison, leading)}"
    return View.of(caption + display.first_of(len(strata), len(every)), labels, figures)


def _pairwise(result: Contrast, leading: RankTests) -> View:
    """Where there are only two groups, the overall test has said it all."""
    comparison, (first, second) = result.comparison, leading.groups
    stratum, p = comparison.stratum[first], leading.pairwise.get("p")
    every = np.argsort(p, kind="stable")
    every = every[np.bincount(comparison.stratum)[stratum[every]] > 2]
    tests, levels = every[: display.most_rows()], np.array(comparison.levels)
    higher = np.where(leading.second_higher, second, first)[tests]
    labels = {name: x[stratum[tests]] for name, x in comparison.strata.items()}
    labels |= {"higher": levels[higher], "lower": levels[(first + second)[tests] - higher]}
    figures = {m: [*map(p_cell, x.pairwise.get("p")[tests])] for m, x in result.tests.items()}
    caption = "Each two groups: p adjusted for their number, smallest first"
    return View.of(caption + display.first_of(len(tests), len(every)), labels, figures)


def _ratios(result: Contrast) -> View:
    comparison, parts, every = result.comparison, result.ratios, contrasted(result)
    groups = every[: display.most_rows() // len(parts)]
    labels = display.label_columns(comparison.data, groups)
    bases = [comparison.levels[base] if base >= 0 else "-" for base in comparison.against[groups]]
    names = [comparison.contrasts[name] for name in _shown(next(iter(result.estimates.values())))]
    figures = {
        name: _interleaved(display.cells_of(rows, name, groups) for rows in parts.values())
        for name in names
    }
    caption = f"Against the baseline, with {result.level * 100:g}% intervals"
    caption += display.first_of(len(groups), len(every), "groups")
    return View.of(caption, _by_method(labels | {"baseline": bases}, parts, groups), figures)


def _shown(estimates: Rows) -> list[str]:
    return [name for name in estimates.quantities if name != "gsd"]


def _by_method(
    labels: display.Columns, methods: Mapping[str, Rows], lines: Ints
) -> display.Columns:
    """Each line once for each method."""
    repeated = {name: np.repeat(list(x), len(methods)) for name, x in labels.items()}
    return repeated | {"method": list(methods) * len(lines)}


def _interleaved(columns: Iterable[list[str]]) -> list[str]:
    return [cell for line in zip(*columns, strict=True) for cell in line]
