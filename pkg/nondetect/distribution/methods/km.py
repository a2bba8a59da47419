"""`km`: Kaplan-Meier's estimate, and upper limits that assume no distribution."""

from collections.abc import Iterator

import numpy as np
from scipy.special import bdtr, bdtrik, stdtrit

from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.numerics.kaplan_meier import ROUNDING, KaplanMeier
from nondetect.numerics.sufficient import Tally
from nondetect.results.groups import group_sampling
from nondetect.results.notes import NO_VALUES
from nondetect.results.sampling import Sampling
from nondetect.results.table import Rows
from nondetect.univariate.population import Population
from nondetect.univariate.requests import Request

RESAMPLES = 2000
MOST_RESAMPLED = 20_000  # rows of one group
AT_ONCE = 1 << 16  # steps x resamples

ONLY_BELOW = "Kaplan-Meier takes only non-detects, not values above a range or in an interval."
TOO_FEW = "This method needs at least two different detected values."
BIASED = "The mean is biased high: it counts the lowest non-detects at the lowest detect."
CUT_AT_ZERO = "The t interval would reach below zero, so it is cut off there."


def fit_km(problem: Population, sampling: Sampling | None = None) -> Rows:
    """Without `sampling` there is no bootstrap."""
    data = problem.data
    means = [limit for limit in problem.upper_limits if limit.kind == "ucl"]
    ways = ("chebyshev", "bootstrap")
    rows = problem.empty_rows("km", *(f"{limit.name}_{way}" for limit in means for way in ways))
    unsuited = data.count(~(data.detected | data.below)) > 0
    rows.note(ONLY_BELOW, unsuited)
    rows.note(NO_VALUES, data.count() == 0)
    for groups, curves in _blocks(data, np.flatnonzero(~unsuited & (data.count() > 0))):
        spread = curves.highest > curves.lowest
        rows.note(TOO_FEW, groups[~spread])
        for limit in problem.upper_limits:
            if limit.kind != "ucl":
                _by_rank(rows, groups, curves, limit)
        if spread.any():
            groups, curves = groups[spread], _some(curves, spread)
            _means(problem, rows, groups, curves, means)
            _shares(problem, rows, groups, curves)
            if sampling and means:
                _bootstraps(data, rows, groups, curves, means, sampling)
    return rows


def _blocks(data: Measurements, groups: Ints) -> Iterator[tuple[Ints, KaplanMeier]]:
    """Groups of a similar size go together, so that little is padding."""
    steps = Tally.of(data.detected.astype(float), data.upper, data.group, data.n_groups)
    size = np.log2(steps.size[groups]).astype(int)
    for block in (groups[size == each] for each in np.unique(size)):
        detected, value, count = steps.padded(block)
        yield block, KaplanMeier(value, detected > 0, count)


def _some(curves: KaplanMeier, which: Ints | Bools) -> KaplanMeier:
    return KaplanMeier(curves.value[:, which], curves.detected[:, which], curves.count[:, which])


def _means(
    problem: Population, rows: Rows, groups: Ints, curves: KaplanMeier, means: list[Request]
) -> None:
    mean, error = curves.mean_and_error()
    reach = stdtrit(curves.n - 1, (1 + problem.level) / 2) * error
    negative = (curves.lowest < 0) | ((curves.value <= 0) & ~curves.detected).any(axis=0)
    cut = (mean < reach) & ~negative
    lower = np.where(cut, 0, mean - reach)
    rows.fill("am", groups, estimate=mean, lower=lower, upper=mean + reach, sd=error)
    rows.note(BIASED, groups[curves.left_over > 0], ["am"])
    rows.note(CUT_AT_ZERO, groups[cut], ["am"])
    for limit in means:
        rows.fill(limit.name, groups, estimate=mean + stdtrit(curves.n - 1, limit.share) * error)
        factor = np.sqrt(limit.share / (1 - limit.share))
        rows.fill(f"{limit.name}_chebyshev", groups, estimate=mean + factor * error)
    if "sigma" in problem.quantities:
        rows.fill("sigma", groups, estimate=error * np.sqrt(curves.n))
    if lacking := [*problem.family.quantities.keys() - {"am", "sigma", "p95"}]:
        what = "log scale" if problem.family.is_gaussian else "shape or scale"
        rows.note(f"Kaplan-Meier has no {what}.", groups, lacking)


def _shares(problem: Population, rows: Rows, groups: Ints, curves: KaplanMeier) -> None:
    """The percentiles and the exceedance."""
    for name, share in problem.percentiles.items():
        found, fewest = curves.percentile(share), np.ceil(1 / min(share, 1 - share) - 1e-6)
        rows.fill(name, groups, estimate=found)
        few = curves.n < fewest
        rows.note(f"With no distribution, {name} needs {fewest:,.0f} values.", groups[few], [name])
        rows.note(f"{name} lies among the non-detects.", groups[np.isnan(found) & ~few], [name])
    if problem.oel is not None:
        found = curves.share_above(problem.oel[groups])
        rows.fill("exceedance", groups, estimate=found)
        why = "The exposure limit lies among the non-detects."
        rows.note(why, groups[np.isnan(found)], ["exceedance"])


def _by_rank(rows: Rows, groups: Ints, curves: KaplanMeier, limit: Request) -> None:
    """The lowest of the sample's own values that is high enough under any distribution.

    A non-detect counts as its limit, which can only raise the answer. No detect is needed.
    """
    n, share = curves.n, limit.share
    if limit.kind == "upl":
        rank, fewest = np.ceil(share * (n + 1) - ROUNDING * n), share / (1 - share)
    else:
        # The value of rank r is above the percentile unless r or more values lie below that.
        rank = np.floor(bdtrik(limit.confidence, n, share)) + 1
        rank += bdtr(rank - 1, n.astype(int), share) < limit.confidence
        fewest = np.log(1 - limit.confidence) / np.log(share)
    found = curves.ranked(rank)
    rows.fill(limit.name, groups, estimate=found)
    rows.note_only("", groups, [limit.name])
    why = f"With no distribution, {limit.name} needs {np.ceil(fewest - 1e-6):,.0f} values."
    rows.note(why, groups[np.isnan(found)], [limit.name])
    a_limit = ~np.isnan(found) & ~((curves.value == found) & (curves.detects > 0)).any(axis=0)
    rows.note(f"{limit.name} is a detection limit.", groups[a_limit], [limit.name])


def _bootstraps(
    data: Measurements,
    rows: Rows,
    groups: Ints,
    curves: KaplanMeier,
    means: list[Request],
    sampling: Sampling,
) -> None:
    """The bootstrap-t, which allows for skew. Each group's resamples follow its own name."""
    names = [f"{limit.name}_bootstrap" for limit in means]
    large = curves.n > MOST_RESAMPLED
    rows.note(f"There is no bootstrap for over {MOST_RESAMPLED:,} values.", groups[large], names)
    for place in np.flatnonzero(~large):
        group = groups[place]
        rng = np.random.default_rng(group_sampling(sampling, data.names[group]).seed)
        mean, error = rows.get("am")[group], rows.get("am", "sd")[group]
        pivots = _pivots(_some(curves, np.array([place])), mean, rng)
        for name, limit in zip(names, means, strict=True):
            if np.isfinite(low := np.quantile(pivots, 1 - limit.share, method="inverted_cdf")):
                rows.fill(name, group, estimate=mean - low * error)
            else:
                rows.note("Too many resamples lack two different detects.", group, [name])


def _pivots(one: KaplanMeier, mean: float, rng: np.random.Generator) -> Floats:
    """Each resample's error in standard errors. One that has none is taken as the worst."""
    used = one.count[:, 0] > 0
    value, detected, count = one.value[used], one.detected[used], one.count[used, 0]
    n, each, found = int(count.sum()), max(1, AT_ONCE // len(count)), []
    for start in range(0, RESAMPLES, each):
        counts = rng.multinomial(n, count / n, min(each, RESAMPLES - start)).T
        means, errors = KaplanMeier(value, detected, counts.astype(float, "C")).mean_and_error()
        found.append(
            np.where(errors > 0, (means - mean) / np.where(errors > 0, errors, 1), -np.inf)
        )
    return np.concatenate(found)
