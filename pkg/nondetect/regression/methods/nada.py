"""`nada`: NADA's cenreg for the common line, wherever it answers the same question."""

import numpy as np
from scipy.special import ndtri

from nondetect.bridges import r
from nondetect.numerics.quantities import exp
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.methods import quantities
from nondetect.regression.methods.likelihood import NO_MAXIMUM, fit_maximum
from nondetect.results.table import INTERVAL, Rows, quantile_levels


def fit_nada(problem: RegressionData) -> Rows:
    """For a problem of one group."""
    names = ["intercept", *(f"slope{suffix}" for suffix in problem.suffixes)]
    names += [f"effect[{term}]" for term in problem.terms]
    rows = Rows.empty("nada", [*names, quantities.residual(problem)])
    used = ~problem.sample.missing.any(axis=1)
    data, y, variables = problem.sample.take(used), problem.y.take(used), len(problem.measured)
    if not problem.family.on_logs:
        rows.note("NADA's cenreg is run only for a lognormal y; see mle.")
        return rows
    if not data.detected[:, :-1].all():
        rows.note("NADA's cenreg cannot take a censored predictor; see mle.")
        return rows
    if not (y.detected | y.below).all():
        rows.note(r.ONLY_NON_DETECTS)
        return rows
    if fit_maximum(problem, "mle").noted(NO_MAXIMUM.code)[0]:
        rows.note(NO_MAXIMUM)  # NADA would return wherever its search had got to.
        return rows
    obs, censored = r.nada_columns(y)
    columns = np.delete(np.arange(1 + variables + len(problem.terms)), variables)
    predictors = data.rows()[:, columns[1:]].ravel(order="F")
    answer = r.call("nada_regression", obs=obs, censored=censored, predictors=predictors)
    for said in answer.remarks:
        rows.note(said)
    if not used.all():
        rows.note(f"Rows with a missing value were left out: {(~used).sum():,}.")
    # The last estimate is the log of the residual SD.
    matrix = np.eye(len(columns) + 1)
    matrix[:-1, :-1] = quantities.uncentring(problem)[np.ix_(columns, columns)]
    estimate = matrix @ answer.values["estimate"]
    covariance = matrix @ answer.values["covariance"].reshape(matrix.shape) @ matrix.T
    scores = ndtri(quantile_levels(problem.level))[:, None]
    ends = estimate + scores * np.sqrt(covariance.diagonal())
    ends[:, -1] = exp(exp(ends[:, -1]))
    rows.figures[INTERVAL, :, 0] = ends
    return rows
