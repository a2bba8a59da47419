"""What sparse data cannot tell. Every method takes its reasons from here."""

from collections.abc import Sequence

import numpy as np

from nondetect.measurements import Bools
from nondetect.numerics.maximum import has_maximum
from nondetect.results.checks import Checks
from nondetect.results.notes import NO_VALUES, Note
from nondetect.results.table import Rows
from nondetect.univariate.adequacy import checks_of
from nondetect.univariate.population import Population

MOST_TIES = 5

TIED = (
    "All detected values are the same, so their spread cannot be estimated. If they were "
    "rounded, give them as intervals such as [4.5-5.5]; if they are detection limits, write <5."
)


def _explain(rows: Rows, reasons: list[tuple[Bools, Note | str]]) -> Bools:
    """Note the first reason that applies to each group; return the groups to which none does."""
    clear = np.ones(rows.notes.shape[1], dtype=bool)
    for applies, reason in reasons:
        rows.note(reason, clear & applies)
        clear &= ~applies
    return clear


def with_maximum(problem: Population, rows: Rows) -> Bools:
    """The groups that have a maximum-likelihood estimate. The rest get a note."""
    data = problem.sufficient
    none = ~has_maximum(data)
    return _explain(
        rows,
        [
            (data.n == 0, NO_VALUES),
            (none & (data.n_located == 0), "No detects, so the likelihood has no maximum."),
            (data.n == 1, "One measurement cannot show a spread."),
            (none & (data.n_detected > 1), TIED),
            (none, "A single value would fit every row, so the spread cannot be estimated."),
        ],
    )


def with_posterior(problem: Population, rows: Rows) -> Bools:
    """The groups that have a meaningful posterior. The rest get a note."""
    data = problem.sufficient
    # Each tie multiplies the likelihood by 1 / sigma, and soon pulls any prior down to zero.
    most_ties = MOST_TIES if problem.fit_prior.spread_is_log else 1
    no_scale = ~data.shows_spread & (not problem.family.on_logs and problem.prior_name == "default")
    return _explain(
        rows,
        [
            (data.n == 0, NO_VALUES),
            (~data.shows_spread & (data.n_detected > np.where(no_scale, 1, most_ties)), TIED),
            (no_scale, "Normal data have no natural scale, and these values show no spread."),
        ],
    )


def check_groups(problem: Population, parts: Sequence[Rows]) -> Checks | None:
    """Note each group's failed checks. A single fit has its own, fuller account of them."""
    if not (problem.data.labels and parts):
        return None
    checks = checks_of(problem, mean_too=True)
    for rows in parts:
        checks.note(rows, [name for name in ("am", "p95", "exceedance") if name in rows.quantities])
    return checks


def qualify_posterior(problem: Population, rows: Rows, fitted: Bools) -> None:
    """Empty the figures that would only echo the prior, and note where the prior matters most."""
    data = problem.sufficient
    vague = fitted & ~(data.shows_spread & (data.n_located > 1))
    if not vague.any():
        return
    all_below, all_above = vague & (data.n_below == data.n), vague & (data.n_above == data.n)
    for groups, side, why in (
        (all_below, "upper", "No detects"),
        (all_above, "lower", "Every value is above the measuring range"),
    ):
        for name, quantity in problem.quantities.items():
            rows.withhold(name, groups, keep="" if quantity.is_spread else side)
        rows.note(f"{why}: only {side} bounds are given, and they lean on the prior.", groups)
    rest = vague & ~all_below & ~all_above
    tied = rest & ~data.shows_spread & (data.n_detected > 1)
    rows.note("The detected values are all the same, which may understate the spread.", tied)
    rows.note("With fewer than two detects, the spread comes mostly from the prior.", rest & ~tied)
