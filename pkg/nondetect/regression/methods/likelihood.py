"""`mle` and `drop`: maximum likelihood for the common line, with Wald intervals."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import ndtri

from nondetect.measurements import Floats
from nondetect.numerics.likelihood import log_interval_probability
from nondetect.numerics.truncated import quantile_within
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.inputs.model import Equations, Sample, equations
from nondetect.regression.methods import quantities
from nondetect.results.notes import Note
from nondetect.results.table import Rows, quantile_levels

STEP = 1e-4  # of numerical derivatives
LEAST_FALL = 0.02  # of the log likelihood at one standard error, where a normal one falls by 0.5
MOST_WORK = 4e8  # points of integration x parameters^2
NO_MAXIMUM = Note(
    "no_maximum",
    "The likelihood has no maximum: the detects are too few, or lie exactly on a line.",
)


def fit_maximum(problem: RegressionData, method: str) -> Rows:
    """For a problem of one group."""
    rows = empty_rows(problem, method)
    data = problem.sample.in_order()
    if method == "drop":
        data = data.take(data.detected.all(axis=1))
        rows.note("Biased: censored and incomplete rows were dropped. It is here for contrast.")
    system = equations("common_line", data.n_variables, data.covariates.shape[1], 1)
    if not (guess := _least_squares(data, system)):
        rows.note(NO_MAXIMUM)
        return rows
    start, axes = guess
    censored = (~data.detected & ~data.missing).sum(axis=1)
    if np.array([1, 1, 24, 256])[censored.clip(max=3)].sum() * len(start) ** 2 > MOST_WORK:
        rows.note("There are too many censored values and coefficients for this method. Use gibbs.")
    elif found := _maximum(_loss(data, system), start, axes, len(data.group)):
        _fill(rows, problem, system, *found)
    else:
        rows.note(NO_MAXIMUM)
    return rows


def empty_rows(problem: RegressionData, method: str) -> Rows:
    return Rows.empty(method, quantities.names(problem) + [f"effect[{t}]" for t in problem.terms])


def _unpacked(system: Equations, point: Floats) -> tuple[Floats, Floats]:
    """Lines and residual SDs. A point has each equation's coefficients and then its log SD."""
    lines, sd = np.zeros((*system.column.shape, *point.shape[1:])), []
    for k, part in enumerate(np.split(point, np.cumsum(system.width + 1)[:-1])):
        lines[k, system.column[k, : len(part) - 1]], lines[k, 1 + k] = part[:-1], -1
        sd.append(np.exp(part[-1]))
    return lines, np.array(sd)


def _least_squares(data: Sample, system: Equations) -> tuple[Floats, Floats] | None:
    """A start from the recorded numbers, and the axes of its error; None if they have no scatter.

    Along those axes the likelihood is about round, however little a predictor varies.
    """
    from scipy.linalg import block_diag

    rows, parts, axes = data.rows(), [], []
    for column, width in zip(system.column, system.width, strict=True):
        used = rows[:, column[: width + 1]]
        if np.linalg.matrix_rank(used) <= width:
            return None
        line, squares, *_ = np.linalg.lstsq(used[:, :-1], used[:, -1])
        parts += [line, np.log(squares / len(rows)) / 2]
        axes += [np.sqrt(squares) * np.linalg.inv(np.linalg.qr(used[:, :-1], mode="r")), 1]
    return np.concatenate(parts), block_diag(*axes)


@cache
def _nodes(dimensions: int) -> tuple[Floats, Floats]:
    """Points in the unit cube as dimension x point, and their log weights."""
    if dimensions < 1:
        return np.empty((0, 1)), np.zeros(1)
    if dimensions == 1:
        # Crowded towards the ends, where the integrand is steep.
        at, weight = np.polynomial.legendre.leggauss(24)
        return (0.5 + at * (3 - at**2) / 4)[None], np.log(weight * 0.75 * (1 - at**2))
    from scipy.stats import qmc

    return qmc.Sobol(dimensions, rng=0).random(256).T, np.full(256, -np.log(256))


def _loss(data: Sample, system: Equations) -> Callable[[Floats], float]:
    """Minus the log likelihood. A row gives the density of its detects, times the probability of
    its censored values given those; several are integrated one after another (Genz's method)."""
    variables = data.n_variables
    kinds = np.where(data.detected, 0, np.where(data.missing, 2, 1))
    patterns, which = np.unique(kinds, axis=0, return_inverse=True)
    parts = [data.take(which == i) for i in range(len(patterns))]

    def loss(point: Floats) -> float:
        lines, sd = _unpacked(system, point)
        spread = np.linalg.inv(-lines[:, 1 : 1 + variables])
        total = 0.0
        for pattern, part in zip(patterns, parts, strict=True):
            order = np.argsort(pattern, kind="stable")[: (pattern < 2).sum()]
            means = (lines[:, 0] + part.covariates @ lines[:, 1 + variables :].T) @ spread.T
            root = np.linalg.qr((spread * sd)[order].T, mode="r").T
            root *= np.sign(root.diagonal())
            nodes, log_terms = _nodes((pattern == 1).sum() - 1)
            shares = iter(nodes)
            scores: list[Floats] = []
            for j, k in enumerate(order):
                mean = means[:, k, None] + sum(r * z for r, z in zip(root[j], scores, strict=False))
                low, high = (
                    (end[:, k, None] - mean) / root[j, j] for end in (part.lower, part.upper)
                )
                if pattern[k] == 0:
                    log_terms = log_terms - low**2 / 2 - np.log(root[j, j])
                    scores.append(low)
                else:
                    log_terms = log_terms + log_interval_probability(low, high)
                    if j < len(order) - 1:
                        scores.append(quantile_within(low, high, 0.0, 1.0, next(shares)))
            total -= np.logaddexp.reduce(log_terms, axis=1).sum()
        return total

    return loss


def _maximum(
    plain_loss: Callable[[Floats], float], start: Floats, axes: Floats, rows: int
) -> tuple[Floats, Floats] | None:
    """The point and its covariance, if the likelihood has a peak."""
    from scipy.optimize import minimize

    def loss(at: Floats) -> float:
        return plain_loss(start + axes @ at)

    with np.errstate(all="ignore"):
        point = minimize(lambda at: loss(at) / rows, 0 * start, method="BFGS").x
        steps, middle = STEP * np.eye(len(point)), loss(point)
        up, down = (np.array([loss(point + side * step) for step in steps]) for side in (1, -1))
        bend = up + down - 2 * middle
        hessian = np.diag(bend)
        for i, j in zip(*np.tril_indices(len(point), -1), strict=True):
            both = loss(point + steps[i] + steps[j]) + loss(point - steps[i] - steps[j])
            hessian[i, j] = hessian[j, i] = (both - 2 * middle - bend[i] - bend[j]) / 2
    if not np.isfinite(hessian).all() or np.linalg.eigvalsh(hessian).min() < 1e-5 * STEP**2:
        return None
    covariance, gradient = np.linalg.inv(hessian) * STEP**2, (up - down) / (2 * STEP)
    # A search also stalls on a plateau, as for a category with no detects. That never falls again.
    variances, directions = np.linalg.eigh(covariance)
    flattest = np.sqrt(variances[-1]) * directions[:, -1]
    with np.errstate(all="ignore"):
        falls = min(loss(point + flattest), loss(point - flattest)) > middle + LEAST_FALL
    if gradient @ covariance @ gradient > 1e-3 or not falls:
        return None
    return start + axes @ (point - covariance @ gradient), axes @ covariance @ axes.T


def _fill(
    rows: Rows, problem: RegressionData, system: Equations, at: Floats, covariance: Floats
) -> None:
    """By the delta method, on a scale where each quantity is unbounded."""
    shifts = STEP * np.linalg.cholesky(covariance)
    lines, sd = _unpacked(system, at[:, None] + np.hstack([0 * at[:, None], shifts, -shifts]))
    lines, precision = lines[:, :, None, None], sd[:, None, None] ** -2
    found = quantities.of_groups(problem, lines, precision, quantities.covariate_spread(problem))
    for name, values in (found | quantities.effects(problem, lines[-1])).items():
        forth, back = _scale(problem, name)
        with np.errstate(all="ignore"):
            score = forth(values.ravel())
            error = np.linalg.norm(np.subtract(*score[1:].reshape(2, -1))) / (2 * STEP)
            ends = back(score[0] + error * ndtri(quantile_levels(problem.level)))
        rows.fill(name, estimate=ends[0], lower=ends[1], upper=ends[2])


def _scale(
    problem: RegressionData, name: str
) -> tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]:
    if name.startswith("gsd"):
        return lambda x: np.log(np.log(x)), lambda x: np.exp(np.exp(x))
    if name.startswith("correlation"):
        return np.arctanh, np.tanh
    return (np.log, np.exp) if quantities.is_positive(problem, name) else (np.positive, np.positive)
