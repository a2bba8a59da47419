"""The last steps of `exact` and `jags`."""

import numpy as np

from nondetect.distribution.methods.mle import fit_mle
from nondetect.measurements import Bools, Floats, Ints
from nondetect.numerics.prediction import predictive_quantile
from nondetect.results.table import Rows
from nondetect.univariate.caveats import qualify_posterior
from nondetect.univariate.population import Population


def fill_predictions(
    problem: Population, rows: Rows, groups: Ints, mu: Floats, sigma: Floats, weight: Floats
) -> None:
    """The prediction limits, from a posterior in the form of `Posterior.points`."""
    family = problem.family
    for limit in problem.upper_limits:
        if limit.kind == "upl":
            found = predictive_quantile(family.law(sigma), mu, weight, limit.share)
            rows.fill(limit.name, groups, estimate=family.from_scale(found))


def qualify(problem: Population, rows: Rows, fitted: Bools) -> None:
    """Empty what the data cannot tell, and say why."""
    qualify_posterior(problem, rows, fitted)
    rows.note_missing_moments(list(problem.quantities))
    data = problem.sufficient
    for limit in problem.upper_limits:
        rows.withhold(limit.name, data.n_above == data.n)
        if limit.kind == "ucl":
            no_detects = fitted & (data.n_below == data.n)
            rows.fill(limit.name, no_detects, estimate=np.nan)
            why = "The mean gets no upper limit, since the prior alone would set it."
            rows.note_only(why, no_detects, [limit.name])
    if not problem.family.on_logs:
        _raise_to_profile(problem, rows)


def _raise_to_profile(problem: Population, rows: Rows) -> None:
    """With most values below their limits, a wide sigma drags a normal mean down, and the
    posterior's limit for it holds too seldom."""
    names = [limit.name for limit in problem.upper_limits if limit.kind == "ucl"]
    if names and problem.data.below.any():
        profile = fit_mle(problem)
        for name in names:
            low = (rows.get(name) < profile.get(name)) & (problem.sufficient.n_below > 0)
            rows.fill(name, low, estimate=profile.get(name)[low])
            rows.note(f"{name} is the profile likelihood's, which is higher here.", low, [name])
