"""The Akritas-Theil-Sen slope: the one whose residuals have a Kendall's S of zero.

Its interval holds the slopes that Kendall's test does not reject. Each is found by bisection, and
each step sorts the residuals once, so memory grows only as the number of rows.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from nondetect.measurements import Bools, Floats, Ints
from nondetect.numerics.compiling import cached_jit
from nondetect.ranks.kendall import Kendall, permutation_variance, sign_squares
from nondetect.ranks.order import Ends, Order

# The search runs over u from -1 to 1, which stands for the slope u / (1 - |u|).
STEEPEST = 1 - 1e-12
PRECISION, NEARLY_ZERO = 1e-11, 1e-14
MOST_MOVES = 16  # for each point, before a fresh sort is quicker than mending the last one

_variance: Callable[..., Any] = cached_jit(permutation_variance)


class Points(NamedTuple):
    """The finite ends of all values, season after season. A detect is one point with both roles.

    Attributes:
        step: The rank of the point's time within its season, from 1.
        order: The points of each season, as the last slope sorted their residuals.
        residual, balance, tally: Room to work in.
    """

    y: Floats
    time: Floats
    step: Ints
    row: Ints
    is_lower: Bools
    is_upper: Bools
    order: Ints
    residual: Floats
    balance: Ints
    tally: Ints


class Seasons(NamedTuple):
    """Where each season's points start, and its part of the variance of S."""

    start: Ints
    n: Floats
    n_lower: Ints
    time_squares: Floats
    time_row_squares: Floats


def ats_slopes(
    time: Floats,
    y: Ends,
    season: Ints,
    group_of_season: Ints,
    test: Kendall,
    level: float,
    factor: Floats | float = 1.0,
) -> Floats:
    """(Estimate, lower, upper) x group, infinite where the data set no bound.

    Args:
        season: Of each row. Only rows of one season are compared.
        group_of_season: In rising order.
        test: Each group's test of no trend. The interval leaves out zero only if that rejects.
        factor: By which each group's variance of S is raised, if its rows are not independent.
    """
    n_groups, n_seasons = len(test.s), len(group_of_season)
    rows = np.lexsort((*y, time, season))
    time, lower, upper, season = time[rows], y[0][rows], y[1][rows], season[rows]
    n = np.bincount(season, minlength=n_seasons)
    times = Order.of(time)

    is_end = np.column_stack([np.isfinite(lower) & (lower < upper), np.isfinite(upper)])
    row, is_upper = np.nonzero(is_end)
    is_lower = (is_upper == 0) | (lower == upper)[row]
    group = group_of_season[season[row]]
    values, y_range = _standardised(np.where(is_upper, upper[row], lower[row]), group, n_groups)
    at, time_range = _standardised(time[row], group, n_groups)
    points = Points(
        values,
        at,
        times.n_below(season)[row] + 1,
        row,
        is_lower,
        is_upper == 1,
        order=np.arange(len(row)),
        residual=np.zeros(len(row)),
        balance=np.zeros(len(time), np.intp),
        tally=np.zeros(n.max(initial=0) + 1, np.intp),
    )
    seasons = Seasons(
        np.searchsorted(season[row], np.arange(n_seasons + 1)),
        n.astype(float),
        np.bincount(season[row][is_lower], minlength=n_seasons),
        *sign_squares(times, season, n_seasons),
    )
    first_season = np.searchsorted(group_of_season, np.arange(n_groups + 1))
    z = np.full(n_groups, ndtri((1 + level) / 2)) * np.sqrt(factor)
    return _search(points, seasons, first_season, test.z, z) * y_range / time_range


def _standardised(values: Floats, group: Ints, n_groups: int) -> tuple[Floats, Floats]:
    """From 0 to 1 in each group, so that no unit or origin matters; and each group's range."""
    least, most = np.full(n_groups, np.inf), np.full(n_groups, -np.inf)
    np.minimum.at(least, group, values)
    np.maximum.at(most, group, values)
    span = np.where(most > least, most - least, 1)
    return (values - least[group]) / span[group], span


@cached_jit
def _search(
    points: Points, seasons: Seasons, first_season: Ints, z_at_zero: Floats, critical: Floats
) -> Floats:
    found = np.full((3, len(z_at_zero)), np.nan)
    for group, observed in enumerate(z_at_zero):
        if np.isnan(observed):
            continue
        own, z = (first_season[group], first_season[group + 1]), critical[group]
        # S can be zero over a range of slopes, and the estimate is then its middle.
        start = _crossing(points, seasons, own, -STEEPEST, STEEPEST, 1, 0.0)
        end = _crossing(points, seasons, own, start, STEEPEST, -1, 0.0)
        # The test of no trend has already said on which side of zero each limit lies.
        least, most = (0.0, start) if observed > z else (-STEEPEST, min(start, 0.0))
        lower = _crossing(points, seasons, own, min(least, most), most, 1, z)
        least, most = (end, 0.0) if observed < -z else (max(end, 0.0), STEEPEST)
        upper = _crossing(points, seasons, own, least, max(least, most), -1, z)
        found[0, group] = (_slope(start) + _slope(end)) / 2
        found[1, group], found[2, group] = _slope(lower), _slope(upper)
    return found


@cached_jit
def _slope(u: float) -> float:
    return u / (1 - abs(u)) if abs(u) < STEEPEST else u * np.inf


@cached_jit
def _crossing(
    points: Points,
    seasons: Seasons,
    own: tuple[int, int],
    low: float,
    high: float,
    side: int,
    z: float,
) -> float:
    """Where S, which falls as the slope rises, passes `side` times `z` standard deviations."""

    def is_before(u: float) -> bool:
        s, variance = _score(points, seasons, own, u / (1 - abs(u)))
        # At z = 0 this asks for the sign of S; otherwise it is the test, corrected for continuity.
        beyond = side * s - 1 >= z * np.sqrt(variance)
        return beyond if side > 0 else not beyond

    if not is_before(low):
        return low
    if is_before(high):
        return high
    while high - low > PRECISION * abs(high) * (1 - abs(high)) + NEARLY_ZERO:
        middle = (low + high) / 2
        low, high = (middle, high) if is_before(middle) else (low, middle)
    return high if abs(high) > 10 * NEARLY_ZERO else 0.0


@cached_jit
def _score(
    points: Points, seasons: Seasons, own: tuple[int, int], slope: float
) -> tuple[int, float]:
    """S of the residuals and its variance. Going up the residuals, each lower end lies certainly
    above the upper ends met so far, and `tally` knows how many of those are earlier or later."""
    y, time, step, row, is_lower, is_upper, order, residual, balance, tally = points
    s, variance = 0, 0.0
    for season in range(own[0], own[1]):
        start, stop = seasons.start[season], seasons.start[season + 1]
        size = int(seasons.n[season])
        for point in range(start, stop):
            residual[point] = y[point] - slope * time[point]
            balance[row[point]] = 0
        _sort(order, residual, start, stop)
        tally[: size + 1] = 0
        passed, to_come, pairs, row_squares = 0, seasons.n_lower[season], 0, 0.0
        for place in range(start, stop):
            point = order[place]
            before = balance[row[point]]
            if is_lower[point]:
                s += _earlier_less_later(tally, step[point], passed)
                balance[row[point]] += passed
                pairs += passed
                to_come -= 1
            if is_upper[point]:
                _count(tally, step[point], size)
                balance[row[point]] -= to_come
                passed += 1
            row_squares += balance[row[point]] ** 2 - before**2
        of_time = seasons.time_squares[season], seasons.time_row_squares[season]
        variance += _variance(seasons.n[season], of_time[0], of_time[1], 2.0 * pairs, row_squares)
    return s, variance


@cached_jit
def _sort(order: Ints, key: Floats, start: int, stop: int) -> None:
    """By insertion, since one step of a bisection moves few residuals."""
    moves = MOST_MOVES * (stop - start)
    for i in range(start + 1, stop):
        point, place = order[i], i
        while place > start and key[order[place - 1]] > key[point]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = point
        moves -= i - place
        if moves < 0:
            for rank, index in enumerate(np.argsort(key[start:stop], kind="mergesort")):
                order[start + rank] = start + index
            return


@cached_jit
def _count(tally: Ints, step: int, size: int) -> None:
    """`tally` is a Fenwick tree: each entry counts a stretch of steps that ends at its own."""
    while step <= size:
        tally[step] += 1
        step += step & -step


@cached_jit
def _earlier_less_later(tally: Ints, step: int, total: int) -> int:
    balance = -total
    for last in (step - 1, step):
        while last:
            balance += tally[last]
            last -= last & -last
    return balance
