"""Repeated samples of the same workers, in a model that takes all samples as independent."""

import numpy as np
from scipy.special import chdtri, fdtrc, ndtr, ndtri

from nondetect.measurements import Floats, Ints
from nondetect.numerics.sufficient import mean_and_squares
from nondetect.univariate.population import Population

CLEAR = 0.001  # a p-value; stricter than the other checks', since false alarms add up
NODES = 200  # equally likely values of the variance between workers


def between_workers(
    problem: Population,
    values: Floats,
    workers: Ints,
    fit: tuple[Floats, Floats],
    allowed: float,
) -> tuple[Floats, Floats]:
    """Each group's p-value by the F test and, where workers differ, roughly its risk.

    That risk is the generalised p-value of a one-way random model, with the variance within
    workers taken as known. Censored values shrink the variance, so its size comes from `fit`.

    Args:
        values: On the normal scale, with a stand-in for each censored one; NaN if there is none.
        workers: Of each measurement; -1 where that is not known.
        allowed: As for `checks_of`.
    """
    size, known = problem.data.n_groups, (workers >= 0) & ~np.isnan(values)
    group, values = problem.data.group[known], values[known]
    _, first, worker, days = np.unique(
        group * (workers.max() + 1) + workers[known], True, True, True
    )
    n, crew = (np.bincount(x, minlength=size) for x in (group, group[first]))
    within = np.bincount(group, (values - (np.bincount(worker, values) / days)[worker]) ** 2, size)
    total = mean_and_squares(values, group, n)[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        between, within = (total - within).clip(min=0) / (crew - 1), within / (n - crew)
        p = np.where((crew > 1) & (n > crew), fdtrc(crew - 1, n - crew, between / within), np.nan)
        usual_days = (n - np.bincount(group[first], days**2, size) / n) / (crew - 1)
        scale = fit[1] ** 2 * n / total
        of_means, of_days = scale * between / usual_days, scale * within * (1 - 1 / usual_days)
    risk, some = np.full(size, np.nan), p < CLEAR
    sizes, which = np.unique(crew[some] - 1, return_inverse=True)
    shares = (np.arange(NODES)[:, None] + 0.5) / NODES
    of_means = of_means[some] * (sizes / chdtri(sizes, shares))[:, which]
    variance = of_means + of_days[some]
    if np.isnan(allowed):
        shift = variance / 2 if problem.family.on_logs else 0
    else:
        shift = -ndtri(allowed) * np.sqrt(variance)
    assert problem.oel is not None
    excess = fit[0][some] + shift - problem.family.to_scale(problem.oel[some])
    risk[some] = ndtr(excess / np.sqrt(of_means / crew[some])).mean(axis=0)
    return p, risk
