"""`nada` and `ros`: NADA's answers, withheld wherever they would mislead."""

from typing import Any

import numpy as np

from nondetect.bridges import r
from nondetect.distribution.methods.km import TOO_FEW
from nondetect.distribution.methods.mle import fit_mle
from nondetect.distribution.methods.ros import modelled_values
from nondetect.measurements import Floats
from nondetect.results.table import Rows
from nondetect.univariate.caveats import with_maximum
from nondetect.univariate.population import Population
from nondetect.words import counted, rounded

MOST_ROWS = 2_000_000  # beyond it, NADA takes minutes and gigabytes
MOST_ROS_WORK = 1e6  # rows x distinct limits; NADA's time grows with their product
AGREEMENT = 1e-4  # in sigmas, between NADA's maximum and ours


def fit_nada(problem: Population, method: str, here: bool = False) -> Rows:
    """For a problem of one group. `here` is for callers that are workers themselves."""
    rows = problem.empty_rows(method)
    data = problem.data
    if not (data.detected | data.below).all():
        rows.note(r.ONLY_NON_DETECTS)
    elif len(data) > MOST_ROWS:
        rows.note(f"NADA is not run on more than {MOST_ROWS:,} rows.")
    elif method == "nada":
        if with_maximum(problem, rows)[0]:
            _cenmle(problem, rows, here)
    elif problem.sufficient.squares[0] == 0:
        rows.note(TOO_FEW)
    else:
        _ros(problem, rows, here)
    for limit in problem.upper_limits:
        rows.note_only("NADA gives no one-sided upper limits.", 0, [limit.name])
    return rows


def _call(helper: str, rows: Rows, here: bool, **arguments: Any) -> dict[str, Floats]:
    answer = r.call(helper, here=here, **arguments)
    for said in answer.remarks:
        rows.note(said)
    return answer.values


def _columns(problem: Population, offset: float = 0, unit: float = 1) -> dict[str, Any]:
    obs, censored = r.nada_columns(problem.data)
    return {"obs": (obs - offset) / unit, "censored": censored}


def _fill(rows: Rows, name: str, figures: Floats) -> None:
    rows.fill(name, **dict(zip(("estimate", "lower", "upper"), figures, strict=False)))


def _cenmle(problem: Population, rows: Rows, here: bool) -> None:
    found = _call(
        "nada_mle",
        rows,
        here,
        **_columns(problem),
        lognormal=problem.family.on_logs,
        level=problem.level,
    )
    mu, sigma = found["mu"], found["sigma"]
    ours = fit_mle(problem, intervals=False)
    true_mu, true_sigma = (ours.get(name)[0] for name in problem.family.parameters)
    if not abs(mu[0] - true_mu) + abs(sigma[0] - true_sigma) < AGREEMENT * true_sigma:
        if problem.family.on_logs or not problem.data.below.any():
            rows.note("NADA did not reach the maximum of the likelihood; see mle.")
        else:
            rows.note(
                "NADA's Gaussian fit answers another question: it takes a non-detect to lie "
                f"between 0 and its detection limit (its mean is {rounded(mu[0], 4)}); see mle."
            )
        return
    location = problem.quantities[problem.family.parameters[0]].shift
    for name, quantity in problem.quantities.items():
        if name in found:
            _fill(rows, name, found[name])
        elif quantity.is_spread or quantity.shift is location:
            _fill(rows, name, quantity(mu, sigma))
        else:
            _fill(rows, name, quantity(mu[:1], sigma[:1]))
            rows.note(f"NADA has no interval for {name}.", quantities=[name])
    if problem.family.on_logs and problem.data.below.any():
        rows.note("NADA's interval for the mean ignores the censoring.", quantities=["am"])


def _rescaling(problem: Population) -> tuple[float, float]:
    """An offset and a unit that make the values positive and near 1.

    NADA's plotting positions are wrong for values below zero.
    """
    values = problem.data.upper
    unit = float(2 ** np.round(np.log2(np.median(np.abs(values[values != 0])))))
    return (0.0 if values.min() > 0 else values.min() - unit), unit


def _ros(problem: Population, rows: Rows, here: bool) -> None:
    data, family = problem.data, problem.family
    if len(data) * problem.sufficient.limits.size[0] > MOST_ROS_WORK:
        values = modelled_values(data, family)
        rows.note(
            "NADA is slow with so many different detection limits, so nondetect did the same sums."
        )
    else:
        offset, unit = _rescaling(problem)
        columns = _columns(problem, offset, unit)
        found = _call("nada_ros", rows, here, **columns, lognormal=family.on_logs)
        values = offset + unit * found["modeled"]
    if dropped := len(data) - len(values):
        rows.note(f"NADA left out {counted(dropped, 'non-detect')} above the largest detect.")
    scaled = family.to_scale(values)
    mu, sigma = np.array([scaled.mean()]), np.array([scaled.std(ddof=1)])
    for name, quantity in problem.quantities.items():
        if name in problem.percentiles:
            rows.fill(name, estimate=np.quantile(values, problem.percentiles[name]))
        elif quantity.limit is None:
            _fill(rows, name, quantity(mu, sigma))
    rows.fill("am", estimate=values.mean())
    if problem.oel is not None:
        rows.fill("exceedance", estimate=(values > problem.oel[0]).mean())
    rows.note("NADA gives no intervals for this method.")
