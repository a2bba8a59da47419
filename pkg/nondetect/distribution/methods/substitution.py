"""The usual shortcuts, for contrast. Each alters the data, then fits them as `mle` does."""

from dataclasses import replace

import numpy as np

from nondetect.distribution.methods.mle import fit_mle
from nondetect.results.table import Rows
from nondetect.univariate.population import Population

# What stands in for a non-detect, as a share of its limit. None drops every censored row.
SUBSTITUTIONS = {"sub_limit": 1.0, "sub_half": 0.5, "drop": None}


def fit_substituted(problem: Population, method: str) -> Rows:
    data, share = problem.data, SUBSTITUTIONS[method]
    if share is None:
        altered = data.take(data.detected)
    else:
        values = np.where(data.below, share * data.recorded, data.recorded)
        altered = replace(data, lower=values, upper=values)
    rows = fit_mle(replace(problem, data=altered), method)
    no_detects = problem.sufficient.n_located == 0
    rows.figures[..., no_detects] = np.nan
    rows.note_only("No detects, so this would only describe the detection limits.", no_detects)
    biased = (data.count(~data.detected) > 0) & ~no_detects
    rows.note("Biased, and shown only for contrast.", biased)
    return rows
