"""What a contrast means, in plain sentences."""

import numpy as np

from nondetect.contrasts.inputs.comparison import Comparison
from nondetect.contrasts.methods.ranks import GEHAN, SHUFFLED, RankTests
from nondetect.contrasts.result import Contrast
from nondetect.contrasts.wording.leading import (
    clearest_first,
    contrasted,
    leading_ratios,
    leading_tests,
)
from nondetect.measurements import Bools
from nondetect.ranks.significance import p_words
from nondetect.results.labels import described
from nondetect.results.table import Rows
from nondetect.words import counted, estimated, percent, some

MOST_NAMED = 4


def findings(result: Contrast) -> list[str]:
    tests, ratios = leading_tests(result), leading_ratios(result)
    said = []
    if tests:
        said += _overview(result, tests) if result.comparison.strata else _of_one(result, tests)
    if ratios:
        said += _sizes(result, ratios)
    return said or ["These data give no contrast. The notes say why."]


def called(comparison: Comparison, group: int) -> str:
    """A bare number or truth, as in "well 12", needs the name of its column."""
    level = comparison.levels[group]
    bare = level.replace(".", "").isdigit() or level.lower() in ("true", "false")
    return f"{comparison.column} {level}" if bare else level


def name_of_test(comparison: Comparison, tests: RankTests) -> str:
    paired = comparison.pair is not None and tests.overall.method != "nada"
    if tests.overall.noted(GEHAN.code).all():
        return "paired Gehan test" if paired else "Gehan's test"
    return "paired Prentice-Wilcoxon test" if paired else "Peto-Peto test"


def _of_one(result: Contrast, tests: RankTests) -> list[str]:
    comparison, alpha = result.comparison, 1 - result.level
    (p,) = tests.overall.get("p_corrected")
    if np.isnan(p):
        return [f"The groups cannot be tested. {tests.overall.reason('p')}"]
    size = len(comparison.levels)
    how = " by shuffling" if tests.overall.noted(SHUFFLED.code).any() else ""
    test = f"{name_of_test(comparison, tests)}, {p_words(p)}{how}"
    if p >= alpha:
        both = " and ".join(called(comparison, group) for group in range(size))
        between = both if size == 2 else f"the {size} groups"
        return [
            f"The data show no clear difference between {between} ({test}). That does "
            "not show them to be alike."
        ]
    if size == 2:
        high, low = _high_and_low(comparison, tests, 0)
        return [f"Values tend to be higher in {high} than in {low} ({test})."]
    adjusted = tests.pairwise.get("p")
    clear = [place for place in np.argsort(adjusted, kind="stable") if adjusted[place] < alpha]
    each = [" above ".join(_high_and_low(comparison, tests, x)) for x in clear[:MOST_NAMED]]
    which = (
        f"the clear differences are {some(each, MOST_NAMED, len(clear))}"
        if clear
        else "no two of them differ clearly on their own"
    )
    return [
        f"The {size} groups differ ({test}).",
        f"Allowing for the {counted(len(adjusted), 'pairwise test')}, {which}.",
    ]


def _high_and_low(comparison: Comparison, tests: RankTests, place: int) -> list[str]:
    both = [called(comparison, group) for group in tests.groups[:, place]]
    return both[::-1] if tests.second_higher[place] else both


def _overview(result: Contrast, tests: RankTests) -> list[str]:
    comparison, order, p = (
        result.comparison,
        clearest_first(result),
        tests.overall.get("p_adjusted"),
    )
    by = " / ".join(comparison.strata)

    def those(which: Bools) -> str:
        names = [comparison.stratum_names[s] or "no label" for s in order[which[order]]]
        return f" ({some(names, MOST_NAMED)})" if names else ""

    tested, clear = ~np.isnan(p), p < 1 - result.level
    if not tested.any():
        return ["The groups cannot be tested anywhere. The notes say why."]
    said = [
        f"Of {counted(int(tested.sum()), 'comparison')} by {by}, the groups clearly differ in "
        f"{clear.sum() or 'none'}{those(clear)}. The p-values are adjusted for the number of "
        "comparisons."
    ]
    if not tested.all():
        said.append(
            f"There is no test for {counted(int((~tested).sum()), 'comparison')}{those(~tested)}. "
            "The notes say why."
        )
    return said


def _sizes(result: Contrast, ratios: Rows) -> list[str]:
    """The typical value of the groups that differ most clearly from their baselines."""
    comparison, on_logs = result.comparison, result.comparison.problem.family.on_logs
    name, contrast = next(iter(comparison.contrasts.items()))
    groups = contrasted(result)
    groups = groups[~np.isnan(ratios.interval(contrast, groups)).all(axis=0)]
    middle, low, high = comparison.problem.family.to_scale(
        ratios.interval(contrast, groups).clip(min=1e-300 if on_logs else -np.inf)
    )
    groups = groups[np.argsort(-np.abs(middle) / (high - low).clip(min=1e-300), kind="stable")]
    said = []
    for group in groups[:MOST_NAMED].tolist():
        where = comparison.stratum_names[comparison.stratum[group]]
        unit = "" if on_logs else comparison.data.unit_of(group)
        size = estimated(ratios.interval(contrast, group), result.level, unit)
        sentence = (
            f"{where + ': ' if where else ''}{called(comparison, group)} against "
            f"{called(comparison, comparison.against[group])}: the "
            f"{'ratio of' if on_logs else 'difference in'} {described(name).words}s is {size}"
        )
        if f"{name}_lower" in ratios.quantities:
            higher = 1 - ratios.get(f"{name}_lower")[group]
            sentence += f"; the probability that it is above {int(on_logs)} is {percent(higher)}"
        said.append(f"{sentence}.")
    if len(groups) > MOST_NAMED:
        said.append(f"The table has {counted(len(groups) - MOST_NAMED, 'more such contrast')}.")
    if said and result.tests:
        said.append(
            f"The {'ratios' if on_logs else 'differences'} assume {comparison.problem.dist} "
            "groups, and are not adjusted for their number. The rank test assumes no distribution."
        )
    return said
