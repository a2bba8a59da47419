"""Whether the data look like one stable population of the distribution that was fitted to them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import bdtrc, fdtrc, ndtr, ndtri

from nondetect.families import LOGNORMAL, Family
from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.numerics.maximum import Maximum, has_maximum
from nondetect.numerics.sufficient import Sufficient, mean_and_squares
from nondetect.numerics.truncated import quantile_within
from nondetect.ranks.kendall import kendall
from nondetect.reading.decibels import in_decibels
from nondetect.results.assessment import Over
from nondetect.results.checks import FAILS_BELOW, Checks
from nondetect.univariate.population import Population
from nondetect.univariate.repeats import between_workers

GOLDEN = 0.6180339887498949
MOST_TESTED = 5000  # The approximation of the p-value holds up to here.
FEWEST_DETECTS = 5
BLOCK = 4096
NODES = 7  # for each of mu and sigma, in a predictive probability


@dataclass(frozen=True, eq=False)
class Completed:
    """Each group's data in rising order, on the normal scale, with censored values filled in.

    Rows that share an interval are spread over it as the fitted distribution would spread them.
    The filled values fit by construction, so a test on them errs towards finding no misfit.

    Attributes:
        place: Of each, among the measurements.
    """

    values: Floats
    detected: Bools
    lower: Floats
    upper: Floats
    group: Ints
    place: Ints

    @classmethod
    def of(cls, problem: Population, mu: Floats | float, sigma: Floats | float) -> Self:
        """With a mu and a sigma for each group. A group that has NaN is left out."""
        data = problem.normal
        means, sds = (np.broadcast_to(x, data.n_groups)[data.group] for x in (mu, sigma))
        fitted = ~np.isnan(means + sds)
        at = np.flatnonzero(fitted & ~data.detected)
        at = at[np.lexsort((data.upper[at], data.lower[at], data.group[at]))]
        lower, upper, group = data.lower[at], data.upper[at], data.group[at]
        kind = np.cumsum(_changes(lower) | _changes(upper) | _changes(group)) - 1
        count = np.bincount(kind)[kind]
        # Rows with a limit of their own must not all land on their interval's median.
        offset = np.where(count > 1, 0.5, (0.5 + GOLDEN * (1 + _ranks(group))) % 1)
        values = data.upper.copy()
        values[at] = quantile_within(
            lower, upper, means[at], sds[at], (_ranks(kind) + offset) / count
        )
        at = np.flatnonzero(fitted)
        at = at[np.lexsort((values[at], data.group[at]))]
        return cls(
            values[at], data.detected[at], data.lower[at], data.upper[at], data.group[at], at
        )

    @property
    def shares(self) -> Floats:
        return plotting_positions(self.group)

    @property
    def normal_scores(self) -> Floats:
        return ndtri(self.shares)

    def stand_ins(self, size: int) -> Floats:
        """In the order of the measurements, with one value for all that share an interval."""
        order = np.lexsort((self.upper, self.lower, self.group))
        changes = (_changes(x[order]) for x in (self.lower, self.upper, self.group))
        kind = np.cumsum(np.any([*changes], axis=0)) - 1
        found = np.full(size, np.nan)
        found[self.place[order]] = (np.bincount(kind, self.values[order]) / np.bincount(kind))[kind]
        return found

    def p_value(self) -> float:
        """Of the only group."""
        return float(self.p_values(1, rounding=False)[0])

    def p_values(self, n_groups: int, rounding: bool = True) -> Floats:
        """Of the Shapiro-Francia test. NaN if there are too few detects for it to say anything."""
        values, group = self.values[self.detected], self.group[self.detected]
        different = np.bincount(group, _changes(values) | _changes(group), n_groups)
        p = shapiro_francia(self.values, self.group, n_groups, rounding)
        return np.where(different < FEWEST_DETECTS, np.nan, p)

    def p_values_within(self, workers: Ints, n_groups: int) -> Floats:
        """The same for each day's departure from its worker's mean.

        NaN unless the workers clearly differ (by the F test), since a worker's mean would
        otherwise hide a lone high day.
        """
        own = self.group * (workers.max(initial=0) + 1) + workers[self.place]
        _, first, worker, n = np.unique(own, True, True, True)
        repeated = n[worker] > 1
        departure = (self.values - (np.bincount(worker, self.values) / n)[worker])[repeated]
        size, crew = (np.bincount(x, minlength=n_groups) for x in (self.group, self.group[first]))
        within = np.bincount(self.group[repeated], departure**2, n_groups)
        between = mean_and_squares(self.values, self.group, size)[1] - within
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = between / (crew - 1) / (within / (size - crew))
        differ = fdtrc(crew - 1, size - crew, ratio) < FAILS_BELOW
        departure /= np.sqrt(1 - 1 / n[worker[repeated]])
        order = np.lexsort((departure, self.group[repeated]))
        p = shapiro_francia(departure[order], self.group[repeated][order], n_groups)
        return np.where(differ, p, np.nan)


def _changes(values: Floats | Ints) -> Bools:
    return np.append(True, values[1:] != values[:-1])[: len(values)]


def _ranks(group: Ints) -> Ints:
    """Each row's place in its group, from 0. The groups are in order."""
    n = np.bincount(group)
    return np.arange(len(group)) - (n.cumsum() - n)[group]


def plotting_positions(group: Ints) -> Floats:
    """Blom's, for rows that are in order within groups that are in order."""
    return (_ranks(group) + 0.625) / (np.bincount(group)[group] + 0.25)


def shapiro_francia(values: Floats, group: Ints, n_groups: int, rounding: bool = True) -> Floats:
    """How straight each group's Q-Q plot is, as a p-value by Royston's (1993) approximation.

    With `rounding`, equal values share their mean score, so that steps do not count as bends.
    """
    sizes = np.bincount(group, minlength=n_groups)
    n = np.minimum(sizes, MOST_TESTED)
    group = np.repeat(np.arange(n_groups), n)
    evenly = ((_ranks(group) + 0.5) * sizes[group] / n[group]).astype(np.intp)
    values, scores = (
        values[(sizes.cumsum() - sizes)[group] + evenly],
        ndtri(plotting_positions(group)),
    )
    if rounding:
        tie = np.cumsum(_changes(values) | _changes(group)) - 1
        scores = (np.bincount(tie, scores) / np.bincount(tie))[tie]
    mean, squares = mean_and_squares(values, group, n)
    products = np.bincount(group, (values - mean[group]) * scores, n_groups)
    with np.errstate(divide="ignore", invalid="ignore"):
        straightness = products**2 / (squares * np.bincount(group, scores**2, n_groups))
        log_n = np.log(np.where(n < FEWEST_DETECTS, np.nan, n))
    centre = -1.2725 + 1.0521 * (np.log(log_n) - log_n)
    sd = 1.0308 - 0.26758 * (np.log(log_n) + 2 / log_n)
    return ndtr((centre - np.log(np.maximum(1 - straightness, 1e-16))) / sd)


def likeliest(family: Family, data: Sufficient) -> tuple[Floats, Floats]:
    """Each group's mu and sigma by maximum likelihood; NaN where there is no maximum."""
    exists = has_maximum(data)
    mu, sigma = (np.where(exists, x, np.nan) for x in (data.centre, data.spread))
    searched = np.flatnonzero(exists & ((data.n_detected < data.n) | (not family.is_gaussian)))
    for likelihood in family.likelihood.blocks(data, searched, BLOCK):
        peak = Maximum.of(likelihood, last_step=1e-4)
        mu[likelihood.groups], sigma[likelihood.groups] = peak.mu, peak.sigma
    return mu, sigma


def checks_of(
    problem: Population,
    *,
    allowed: float = 0.05,
    mean_too: bool = False,
    workers: Ints | None = None,
    repeated: Ints | None = None,
    fit: tuple[Floats, Floats] | None = None,
    sampled: Sufficient | None = None,
) -> Checks:
    """The checks of every group, at once.

    Args:
        allowed: The share of values that may lie above the limit; NaN if it is on the mean.
        mean_too: Check the samples' mean even though the limit is not on that.
        workers: Of each measurement, if the model has them.
        repeated: The same if it has not, with -1 where the worker is not known.
        fit: The result of `likeliest`, if it is at hand.
        sampled: What `fit` is of. Predictions rest on the problem's, which may have past data.
    """
    data, family, size = problem.data, problem.family, problem.data.n_groups
    oel = np.full(size, np.nan) if problem.oel is None else problem.oel
    fit = fit or likeliest(family, problem.sufficient)
    if family.is_gaussian:
        completed = Completed.of(problem, *fit)
    else:
        scores = problem.standardised(*np.nan_to_num(fit, nan=1))
        completed = Completed.of(scores, 0 * fit[0], 1)
    p = {"fit": completed.p_values(size)}
    if workers is not None:  # A few workers at different levels bend the plot of all samples.
        p["fit"] = np.maximum(p["fit"], np.nan_to_num(completed.p_values_within(workers, size)))
    over, own_mean = Over.of(data, oel).count, least_mean(data, family.on_logs)
    sided = over + data.count(data.upper <= oel[data.group])
    with_past = sampled is not None and sampled is not problem.sufficient
    predictive = _Predictive(
        problem.sufficient, *(likeliest(family, problem.sufficient) if with_past else fit)
    )
    if not np.isnan(allowed):
        p["over"] = predictive.so_many(over, data.count(), oel, family)
    if np.isnan(allowed) or mean_too:
        p["mean"] = predictive.so_high(own_mean * (family is LOGNORMAL), data.count())
    p["rise"] = np.full(size, np.nan) if problem.dates is None else p_rising(data, problem.dates)
    workers_risk = None
    if repeated is not None:
        values = completed.stand_ins(len(data))
        p["workers"], workers_risk = between_workers(problem, values, repeated, fit, allowed)
    tenth = np.where(in_decibels(data), oel - 10, oel / 10)
    return Checks(
        dist=str(family),
        p=p,
        own_mean=own_mean,
        mean_over_limit=np.isnan(allowed) & (own_mean > oel),
        near_limit=Over.of(data, tenth).count > 0,
        over=over,
        sided=sided,
        allowed=allowed,
        workers_risk=workers_risk,
        few_detected=data.count(data.below | data.above) > 0.8 * data.count(),
    )


def least_mean(data: Measurements, positive: bool) -> Floats:
    """With non-detects as zero. Data that can be negative then have none."""
    lower = np.where(data.below, 0 if positive else np.nan, data.lower)
    n = data.count()
    return np.bincount(data.group, lower, data.n_groups) / np.where(n > 0, n, np.nan)


def p_rising(data: Measurements, dates: Floats) -> Floats:
    """Kendall's one-sided test, on the samples that have a date."""
    known = data.take(dated := ~np.isnan(dates))
    if not len(known):
        return np.full(data.n_groups, np.nan)
    return kendall(dates[dated], (known.lower, known.upper), known.group, data.n_groups).p_rising


@dataclass(frozen=True, eq=False)
class _Predictive:
    """What a fit predicts, allowing for the uncertainty of mu and of log sigma as normal."""

    data: Sufficient
    mu: Floats
    sigma: Floats

    def _nodes(self, groups: Bools) -> tuple[Floats, Floats, Floats]:
        """Weights, and mu and sigma as node x group."""
        points, weights = hermegauss(NODES)
        first, second = (x.reshape(-1, 1) for x in np.meshgrid(points, points))
        detects = np.maximum(self.data.n_located[groups], 1)
        sigma = self.sigma[groups] * np.exp(first / np.sqrt(2 * detects))
        mu = self.mu[groups] + second * sigma / np.sqrt(self.data.n[groups])
        return np.outer(weights, weights).ravel() / weights.sum() ** 2, mu, sigma

    def so_many(self, over: Ints, n: Ints, limit: Floats, family: Family) -> Floats:
        """The probability of at least so many samples above the limit."""
        p = np.where(np.isnan(self.mu + limit), np.nan, 1.0)
        weights, mu, sigma = self._nodes(some := (over > 0) & ~np.isnan(p))
        p[some] = weights @ bdtrc(over[some] - 1, n[some], 1 - family.below(limit[some], mu, sigma))
        return p

    def so_high(self, mean: Floats, n: Ints) -> Floats:
        """That of so high a mean of lognormal samples, itself taken as lognormal (Fenton 1960)."""
        p = np.full(len(n), np.nan)
        weights, mu, sigma = self._nodes(some := (mean > 0) & ~np.isnan(self.mu))
        variance = np.logaddexp(sigma**2, np.log(np.maximum(n[some] - 1, 1e-9))) - np.log(n[some])
        centre = mu + (sigma**2 - variance) / 2
        p[some] = weights @ ndtr(
            (centre - np.log(mean[some])) / np.sqrt(np.maximum(variance, 1e-18))
        )
        return p
