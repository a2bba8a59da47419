"""Tests of whether groups of censored values differ."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from nondetect.measurements import Bools, Floats, Ints
from nondetect.ranks.order import Ends, Order

FEWEST_SHUFFLES, MOST_SHUFFLES = 1000, 20_000
MOST_DEALT = 1_000_000  # rows times shuffles


class ChiSquare(NamedTuple):
    """`scores` has an entry for each group, which is positive if its values tend to be high.

    In a test without pairs, it is the sum of its rows' scores, `of_rows`.
    """

    statistic: float
    df: int
    scores: Floats
    of_rows: Floats | None = None

    @property
    def p(self) -> float:
        return float(chdtrc(self.df, self.statistic))


def peto(value: Floats, below: Bools, group: Ints, n_groups: int) -> ChiSquare:
    """The Peto-Peto test, as NADA's cendiff. `value` holds the limit where `below` is true.

    It is a log-rank test from the highest detect down, weighted by the pooled Kaplan-Meier share.
    """
    detects = np.unique(value[~below])
    width = len(detects) + 1
    step = np.searchsorted(detects, value)
    cell = group * width + step

    def counted(cells: Ints) -> Ints:
        return np.bincount(cells, minlength=n_groups * width).reshape(-1, width)[:, :-1]

    # Group x detected value: the rows at that value, and those known to be at or below it.
    at, at_most = counted(cell[~below]), counted(cell).cumsum(axis=1)
    d, n = at.sum(axis=0), at_most.sum(axis=0)
    weight = np.cumprod(np.r_[1, (1 - d / n)[::-1]])[-2::-1]
    share = at_most / n
    spread = share * (weight**2 * d * (n - d) / np.maximum(n - 1, 1))
    expected = np.cumsum(np.r_[weight * d / n, 0][::-1])[::-1]
    of_rows = np.where(below, 0, np.r_[weight, 0][step]) - expected[step]
    covariance = np.diag(spread.sum(axis=1)) - spread @ share.T
    return _chi_square(np.bincount(group, of_rows, n_groups), covariance, of_rows)


def gehan(y: Ends, group: Ints, n_groups: int) -> ChiSquare:
    """Gehan's test with the permutation variance, which takes any kind of censoring."""
    n, sizes = len(group), np.bincount(group, minlength=n_groups)
    scores = _certain_ranks(y)
    covariance = (np.diag(sizes) - np.outer(sizes, sizes) / n) * (scores @ scores) / max(n - 1, 1)
    return _chi_square(np.bincount(group, scores, n_groups), covariance, scores)


def shuffled_p(of_rows: Floats, group: Ints) -> float:
    """How often rows that are dealt out at random give groups whose scores are so far apart.

    The shuffles are fixed and start from sorted scores, so the order of the rows has no effect.
    """
    sizes = np.bincount(group)
    seen = (np.bincount(group, of_rows)[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
    sizes, n = np.sort(sizes[sizes > 0]), len(group)
    if n * FEWEST_SHUFFLES > MOST_DEALT:
        return float(chdtrc(len(sizes) - 1, seen * (n - 1) / (of_rows @ of_rows)))
    sums = np.add.reduceat(np.sort(of_rows)[_shuffles(n)], np.cumsum(sizes) - sizes, axis=1)
    as_far = (sums**2 / sizes).sum(axis=1) >= seen * (1 - 1e-9)
    return float((as_far.sum() + 1) / (len(as_far) + 1))


@lru_cache(maxsize=4)
def _shuffles(n: int) -> Ints:
    rows = np.tile(np.arange(n), (min(MOST_SHUFFLES, MOST_DEALT // n), 1))
    return np.random.default_rng(0).permuted(rows, axis=1)


def prentice_wilcoxon(value: Floats, below: Bools) -> ChiSquare:
    """The paired test of O'Brien and Fleming (1987). Both arrays are member x pair."""
    # A pair whose order is unknown is censored at its higher limit, and so adds nothing.
    limit = np.where(below, value, -np.inf).max(axis=0)
    below = below | (value < limit)
    value = np.where(below, limit, value)

    # Prentice's estimate of the share below each detect, from the highest down.
    detects = np.sort(value[~below])
    tied_before = np.arange(len(detects)) - np.searchsorted(detects, detects)
    lower = np.searchsorted(detects, detects) + np.searchsorted(
        np.sort(value[below]), detects, side="right"
    )
    at_most = lower + tied_before + 1
    share = np.cumprod((at_most / (at_most + 1))[::-1])[::-1]
    distinct, which, ties = np.unique(detects, return_inverse=True, return_counts=True)
    averaged = np.r_[np.bincount(which, share, len(distinct)) / ties, 1]
    own = averaged[np.searchsorted(distinct, value)]
    return _of_pairs(np.where(below, own - 1, 2 * own - 1))


def paired_gehan(y: Ends) -> ChiSquare:
    """The same with Gehan's scores, for any kind of censoring. Each end is member x pair."""
    flat = y[0].ravel(), y[1].ravel()
    order, scores = Order.of(flat), _certain_ranks(flat).reshape(2, -1)
    low, high = order.low.reshape(2, -1), order.high.reshape(2, -1)
    return _of_pairs(scores * (low > high[::-1]).any(axis=0))


def _certain_ranks(y: Ends) -> Floats:
    """How many values are certainly below each, less how many are certainly above."""
    order, together = Order.of(y), np.zeros(len(y[0]), np.intp)
    return (order.n_below(together) - order.flipped().n_below(together)).astype(float)


def _of_pairs(scores: Floats) -> ChiSquare:
    gap = scores[0] - scores[1]
    sides = np.array([1.0, -1.0])
    return _chi_square(gap.sum() * sides, gap @ gap * np.outer(sides, sides))


def _chi_square(scores: Floats, covariance: Floats, of_rows: Floats | None = None) -> ChiSquare:
    """A group that can be compared with no other takes no degree of freedom."""
    sizes, directions = np.linalg.eigh(covariance)
    real = sizes > 1e-11 * max(sizes.max(), 1)
    statistic = ((scores @ directions[:, real]) ** 2 / sizes[real]).sum() if real.any() else np.nan
    return ChiSquare(float(statistic), int(real.sum()), scores, of_rows)
