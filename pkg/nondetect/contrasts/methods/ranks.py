"""`peto` and `nada`: rank tests of all the groups of a stratum, and of each two of them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from nondetect.bridges import r
from nondetect.contrasts.inputs.comparison import Comparison
from nondetect.measurements import Bools, Ints
from nondetect.ranks.peto import (
    ChiSquare,
    gehan,
    paired_gehan,
    peto,
    prentice_wilcoxon,
    shuffled_p,
)
from nondetect.ranks.significance import benjamini_hochberg, p_cell
from nondetect.records import record
from nondetect.results.notes import NO_VALUES, Note
from nondetect.results.table import Rows
from nondetect.words import counted

MOST_PAIRWISE = 30  # groups; with more, each is tested only against the baseline
SMALL = 10  # rows in the smallest group, or detects for each group
CLEAR_ANYWAY = 0.001  # a p that the shuffles may be too few to resolve

ONE_GROUP = Note("one_group", "There is only one group, so there is nothing to compare.")
NO_DETECTS = Note("no_detects", "No detects, so no difference can be seen.")
NO_ORDER = Note(
    "no_order",
    "No result is certainly higher than one that it is compared with: they are the same, or the "
    "detection limits lie above the detects.",
)
GEHAN = Note(
    "gehan", "Some values lie above a range or in an interval, so the test has Gehan's scores."
)
SHUFFLED = Note(
    "shuffled",
    "With so few samples or detects p is too small. p_corrected comes from shuffling the rows.",
)

type Test = Callable[[Comparison, Ints], tuple[ChiSquare, list[Note | str]]]


@record
@dataclass(frozen=True, eq=False)
class RankTests:
    """One method's tests.

    Attributes:
        overall: For each stratum.
        pairwise: The adjusted p for each two groups.
        groups: Those, as (first, second) x test.
        second_higher: Whether the second's values tend to be the higher.
    """

    overall: Rows
    pairwise: Rows
    groups: Ints
    second_higher: Bools


def rank_tests(comparison: Comparison, method: str) -> RankTests:
    test: Test = _cendiff if method == "nada" else _test
    adjusted = ["p_adjusted"] if comparison.strata else []
    overall = Rows.empty(
        method, ["chisq", "df", "p", "p_corrected", *adjusted], len(comparison.groups_of)
    )
    twos = [_twos(comparison, groups) for groups in comparison.groups_of]
    groups = np.array([two for own in twos for two in own], np.intp).reshape(-1, 2).T
    pairwise, higher = Rows.empty(method, ["p"], groups.shape[1]), np.zeros(groups.shape[1])
    places = np.split(np.arange(len(higher)), np.cumsum([*map(len, twos)])[:-1])
    for stratum, (members, own) in enumerate(zip(comparison.groups_of, places, strict=True)):
        if len(members) == 1:
            empty = NO_VALUES if not len(comparison.rows_of[members[0]]) else ONE_GROUP
            overall.note(comparison.data.faults.get(int(members[0]), empty), stratum)
            continue
        tests = [test(comparison, groups[:, place]) for place in own]
        for place, (found, notes) in zip(own.tolist(), tests, strict=True):
            higher[place] = found.scores[1] > 0
            for note in notes if len(members) > 2 else []:
                pairwise.note(note, place)
        p = benjamini_hochberg(np.array([found.p for found, _ in tests]))
        pairwise.fill("p", own, estimate=p)
        if len(members) > 2 and comparison.pair is not None and method != "nada":
            for name in ("p", "p_corrected"):
                overall.fill(name, stratum, estimate=np.fmin.reduce(p, initial=np.nan))
            overall.note("With pairs in several groups, p is the least adjusted one.", stratum)
            continue
        found, notes = tests[0] if len(members) == 2 and tests else test(comparison, members)
        if found.df:
            corrected = _corrected(comparison, members, found)
            if corrected > found.p:
                overall.note(SHUFFLED, stratum, ["p", "p_corrected"])
            figures = [found.statistic, found.df, found.p, corrected]
            for name, figure in zip(overall.quantities, figures, strict=False):
                overall.fill(name, stratum, estimate=figure)
        for note in notes:
            overall.note(note, stratum)
        if len(members) > MOST_PAIRWISE:
            said = f"With over {MOST_PAIRWISE} groups, each is tested only against the baseline."
            overall.note(said, stratum, ["p"])
    if adjusted:
        overall.fill("p_adjusted", estimate=benjamini_hochberg(overall.get("p_corrected")))
    return RankTests(overall, pairwise, groups, higher > 0)


def _corrected(comparison: Comparison, groups: Ints, found: ChiSquare) -> float:
    """Chi-squared finds too many differences among small groups, so shuffles must confirm one."""
    if found.of_rows is None or found.p >= 1 - comparison.problem.level:
        return found.p
    rows, member = _rows(comparison, groups)
    detects = comparison.data.detected[rows].sum()
    if min(np.bincount(member).min(), detects / len(groups)) > SMALL:
        return found.p
    shuffled = shuffled_p(found.of_rows, member)
    return max(found.p, shuffled) if shuffled > CLEAR_ANYWAY else found.p


def _twos(comparison: Comparison, groups: Ints) -> list[tuple[int, int]]:
    if len(groups) <= MOST_PAIRWISE:
        return list(combinations(groups.tolist(), 2))
    base = int(comparison.against[groups[0]])
    return [(min(base, g), max(base, g)) for g in groups.tolist() if base not in (g, -1)]


def _test(comparison: Comparison, groups: Ints) -> tuple[ChiSquare, list[Note | str]]:
    if comparison.pair is None:
        return _unpaired(comparison, groups)
    rows, data = comparison.partners(*groups), comparison.data
    if not rows.size:
        return _no_test(groups), ["No row has a partner in the other group. Check `paired`."]
    lower, upper, below = data.lower[rows], data.upper[rows], data.below[rows]
    plain = (below | data.detected[rows]).all()
    found = prentice_wilcoxon(upper, below) if plain else paired_gehan((lower, upper))
    notes: list[Note | str] = [] if plain else [GEHAN]
    if alone := sum(len(comparison.rows_of[group]) for group in groups) - rows.size:
        notes.append(f"The paired test leaves out {counted(alone, 'row')} without a partner.")
    return found, notes if found.df else [NO_DETECTS if below.all() else NO_ORDER]


def _unpaired(comparison: Comparison, groups: Ints) -> tuple[ChiSquare, list[Note | str]]:
    data, (rows, member) = comparison.data, _rows(comparison, groups)
    lower, upper, below = data.lower[rows], data.upper[rows], data.below[rows]
    if below.all():
        return _no_test(groups), [NO_DETECTS]
    plain = (below | data.detected[rows]).all()
    size = len(groups)
    found = peto(upper, below, member, size) if plain else gehan((lower, upper), member, size)
    if not found.df:
        return found, [NO_ORDER]
    notes: list[Note | str] = [] if plain else [GEHAN]
    if blind := size - 1 - found.df:
        notes.append(
            f"The test says nothing of {counted(blind, 'group')} with detection limits above "
            "every detect."
        )
    return found, notes


def _cendiff(comparison: Comparison, groups: Ints) -> tuple[ChiSquare, list[Note | str]]:
    data, (rows, member) = comparison.data, _rows(comparison, groups)
    if not (data.detected | data.below)[rows].all():
        said = r.ONLY_NON_DETECTS
        return _no_test(groups), [said]
    ours, notes = _unpaired(comparison, groups)
    if not ours.df:
        return ours, notes
    obs, censored = data.upper[rows], data.below[rows]
    answer = r.call("nada_peto", obs=obs, censored=censored, group=member.astype(float))
    found = ours._replace(statistic=answer.values["chisq"][0], df=int(answer.values["df"][0]))
    notes += answer.remarks
    if not abs(found.statistic - ours.statistic) < 1e-6 * (1 + ours.statistic):
        notes.append(
            "NADA misleads here: it merges values that differ by less than 1e-8. Without that, "
            f"p is {p_cell(ours.p)}."
        )
    if comparison.pair is not None:
        notes.append("NADA's cendiff ignores the pairs; see peto.")
    return found, notes


def _rows(comparison: Comparison, groups: Ints) -> tuple[Ints, Ints]:
    """The rows of some groups, and which of those groups each is in."""
    each = [comparison.rows_of[group] for group in groups]
    return np.concatenate(each), np.repeat(np.arange(len(each)), [*map(len, each)])


def _no_test(groups: Ints) -> ChiSquare:
    return ChiSquare(np.nan, 0, np.zeros(len(groups)))
