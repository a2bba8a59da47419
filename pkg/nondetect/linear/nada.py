"""`nada`: NADA's cenreg, wherever it answers the same question as `mle`."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from nondetect.bridges import r
from nondetect.errors import InputError
from nondetect.linear.design import Design
from nondetect.linear.mle import LinearMaximum, maximise, with_wald_intervals
from nondetect.linear.standard import Standardised


def cenreg(design: Design, level: float, here: bool = False) -> tuple[LinearMaximum, list[str]]:
    """The fit of one group, with Wald intervals, and R's
    warnings. `here` is for a caller that is a worker itself.

    cenreg's Gaussian form takes a non-detect as the interval from zero, so it is never used. Normal
    data are fitted as the logs of lognormal ones, which is the same model.
    """
    if design.random:
        raise InputError("NADA's cenreg has no random terms.")
    if not (design.detected | (design.lower == -np.inf)).all():
        raise InputError(r.ONLY_NON_DETECTS)
    if design.x.shape[1] == 1:
        raise InputError("NADA's cenreg needs a term. For none, use the verb fit.")
    own = maximise(design, level=None)
    if np.isnan(own.estimate).any():  # NADA would return wherever its search had got to.
        raise InputError("Some coefficient has no maximum-likelihood estimate; see mle.")
    model = Standardised.of(design, on_logs=False)
    rows = model.design
    answer = r.call(
        "nada_regression",
        here=here,
        obs=np.exp(rows.upper),
        censored=~rows.detected,
        predictors=rows.x[:, 1:].ravel(order="F"),
    )
    found = np.asarray(answer.values["estimate"])
    sigma = np.exp(found[-1]) * model.spread_unit[0]
    jacobian = np.pad(model.back, (0, 1))
    jacobian[-1, -1] = sigma
    point = np.append(model.back @ found[:-1] + model.shift, sigma)
    covariance = jacobian @ np.reshape(answer.values["covariance"], jacobian.shape) @ jacobian.T
    fit = replace(own, estimate=point[None], point=point[None])
    return with_wald_intervals(fit, covariance[None], ndtri((1 + level) / 2)), list(answer.remarks)
