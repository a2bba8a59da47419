"""`jags`: the posterior of the JAGS files, by sampling."""

from dataclasses import replace

import numpy as np

from nondetect.distribution.methods.posterior import fill_predictions, qualify
from nondetect.results.sampling import Run, Sampling
from nondetect.results.table import DIAGNOSTICS, Rows
from nondetect.univariate.caveats import with_posterior
from nondetect.univariate.jags import build_model
from nondetect.univariate.population import Population
from nondetect.univariate.posterior import ONLY, long_tailed, sample_quantities

FEW_ROWS = 100  # Their chains end sooner than a second worker could start.


def fit_jags(problem: Population, form: str | None, sampling: Sampling) -> tuple[Rows, Run | None]:
    """For a problem of one group."""
    rows = problem.empty_rows("jags")
    fitted = with_posterior(problem, rows)
    if not fitted[0]:
        return rows, None
    if sampling.jobs is None and len(problem.data) <= FEW_ROWS:
        sampling = replace(sampling, jobs=1)
    run = sample_quantities(build_model(problem, form, sampling), problem.quantities, sampling)
    sampled = run.rows("jags", problem.level, long_tailed(problem.quantities))
    size = len(sampled.quantities)
    rows.figures[:, :size], rows.notes[:size] = sampled.figures, sampled.notes
    if problem.upper_limits:
        _upper_limits(problem, rows, run)
    qualify(problem, rows, fitted)
    return rows, run


def _upper_limits(problem: Population, rows: Rows, run: Run) -> None:
    """Each has the diagnostics of the quantity that it bounds, and is withheld if that is."""
    draws = {name: values.reshape(-1, 1) for name, values in run.draws.items()}
    mu, sigma = problem.family.located(*(draws[name] for name in problem.family.parameters))
    fill_predictions(problem, rows, ONLY, mu[None], sigma, np.full((1, *mu.shape), 1 / len(mu)))
    for limit in problem.upper_limits:
        subject = "p95" if limit.kind == "upl" else limit.subject
        if limit.kind != "upl":
            found = np.quantile(draws[subject], limit.confidence, method="inverted_cdf")
            rows.fill(limit.name, estimate=found)
        own, source = map(rows.quantities.index, (limit.name, subject))
        rows.figures[DIAGNOSTICS, own] = rows.figures[DIAGNOSTICS, source]
        rows.notes[own] = rows.notes[source]
        rows.withhold(limit.name, np.isnan(rows.get(subject)))
