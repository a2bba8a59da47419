"""Whether samples that are close in time are alike, beyond the trend; and what that costs a test.

Field duplicates and frequent samples say less than their number suggests. Taken as independent,
they would show a trend in a quarter or more of steady wells.
"""

import numpy as np
from scipy.special import fdtrc, ndtr

from nondetect.measurements import Floats, Ints
from nondetect.ranks.order import Ends, Order
from nondetect.trends.inputs.series import Series

CHECK_LEVEL = 0.025  # of each of the two checks
# A smooth bend looks like dependence, and must not hide a steady fall.
FEWEST_INDEPENDENT = 5


def variance_factor(series: Series, residuals: Ends) -> Floats:
    """For each group, how many times the variance of S is that of independent samples."""
    group, size = series.data.group, series.data.n_groups
    order, block = Order.of(residuals), series.blocks[0]
    rank = (order.n_below(block) - order.flipped().n_below(block)) / np.bincount(block)[block]
    times, moment = np.unique(series.time, return_inverse=True)
    keys, visit = np.unique(group * len(times) + moment, return_inverse=True)
    of_visit, count = keys // len(times), np.bincount(visit)
    score = np.bincount(visit, rank) / np.sqrt(count)

    n, visits = np.bincount(group, minlength=size), np.bincount(of_visit, minlength=size)
    total, between = np.bincount(group, rank**2, size), np.bincount(of_visit, score**2, size)
    typical = np.bincount(of_visit, count**2, size) / np.maximum(n, 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        within = (total - between).clip(min=0) / (n - visits)
        factor = _of_duplicates(between / (visits - 2), within, n, visits, typical)
        factor *= _of_neighbours(score, of_visit, between, visits)
    return np.minimum(factor, np.maximum(n / FEWEST_INDEPENDENT, typical)).clip(min=1)


def _of_duplicates(between: Floats, within: Floats, n: Ints, visits: Ints, size: Floats) -> Floats:
    """The design effect of samples that share a time, from the mean squares of their ranks."""
    alike = fdtrc(visits - 2, n - visits, between / within) < CHECK_LEVEL
    correlation = (between - within) / (between + (n / visits - 1) * within)
    return np.where(alike, 1 + (size - 1) * correlation, 1)


def _of_neighbours(score: Floats, group: Ints, squares: Floats, visits: Ints) -> Floats:
    """That of an autoregression, from the correlation of each time's score with the next one's."""
    same = group[1:] == group[:-1]
    r = np.bincount(group[1:][same], (score[1:] * score[:-1])[same], len(visits)) / squares
    # Taking out a level and a slope lowers the correlation by about (2 + 4 r) / n.
    alike = ndtr(-(r + 2 / visits) * np.sqrt(visits)) < CHECK_LEVEL
    r = np.minimum(r + (2 + 4 * r) / visits, 0.999)
    return np.where(alike, (1 + r) / (1 - r), 1)
