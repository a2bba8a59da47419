"""The likelihood of measurements with error: observed ~ N(true, CV x true), above zero.

The log of an observation is then the true log plus an error that does not depend on it. A few
normals, mixed, stand for that error, and each adds to the true normal in closed form.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from nondetect.decision.inputs.question import Question, Range
from nondetect.measurements import Floats, Ints
from nondetect.numerics.likelihood import (
    MANY_LIMITS,
    Likelihood,
    condensed,
    in_chunks,
    log_interval_probability,
)
from nondetect.numerics.normal import log_below

COMPONENTS = 5
CV_NODES, MORE_NODES_PER_CV = 3, 20
CV_STEP, LEAST_CV = 0.04, 1e-3


@lru_cache(maxsize=64)
def error_mixture(cv: float) -> Floats:
    """Log weights, means and variances of normals that add up to the log error. Found by EM."""
    error = np.linspace(np.log(max(1 - 7 * cv, 1e-5)), np.log1p(7 * cv), 600)
    mass = np.exp(error - (np.expm1(error) / cv) ** 2 / 2)
    mass /= mass.sum()
    start = np.searchsorted([0.002, 0.05, 0.3, 0.7], mass.cumsum())
    belongs = mass * (start == np.arange(COMPONENTS)[:, None]) + 1e-3 * mass
    for _ in range(300):
        weight = belongs.sum(axis=1)
        mean = belongs @ error / weight
        squares = (error - mean[:, None]) ** 2
        variance = (belongs * squares).sum(axis=1) / weight
        logs = np.log(weight / np.sqrt(variance))[:, None] - squares / (2 * variance[:, None])
        belongs = mass * np.exp(logs - log_sum(list(logs)))
    return np.array([np.log(weight), mean, variance])


def error_table(cv: Range) -> Floats:
    """The normals' weights, means and SDs at even steps over a range of CVs."""
    sizes = np.linspace(*cv, 1 + int(np.ceil((cv[1] - cv[0]) / CV_STEP))).clip(min=LEAST_CV)
    mixtures = map(error_mixture, sizes)
    return np.array([[np.exp(weight), mean, variance**0.5] for weight, mean, variance in mixtures])


def cv_nodes(cv: Range) -> list[tuple[float, float]]:
    """CVs and their weights, to average over a uniform range."""
    width = cv[1] - cv[0]
    count = CV_NODES + int(np.ceil(MORE_NODES_PER_CV * width)) if width else 1
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return list(zip(cv[0] + width * (nodes + 1) / 2, weights / 2, strict=True))


@dataclass(frozen=True, eq=False)
class Noisy(Likelihood):
    """`detects` is laid out as `limits` is. Past data are taken to have no error."""

    question: Question
    detects: Floats

    @classmethod
    def around(cls, question: Question, plain: Likelihood) -> Self:
        detects = question.detects.padded(plain.groups)
        spread = question.sampled.spread[plain.groups[0]]
        if len(plain.groups) == 1 and detects.shape[1] > MANY_LIMITS:
            detects = condensed(detects[..., 0], spread / 16)[..., None]
        return cls(plain.data, plain.groups, plain.limits, plain.intervals, question, detects)

    def log(self, mu: Floats, sigma: Floats, member: Ints) -> Floats:
        each = [
            np.log(weight) + self._log_at(cv, mu, sigma, member)
            for cv, weight in cv_nodes(self.question.error_cv or (0, 0))
        ]
        total = log_sum(each)
        if past := self.question.past:
            squares = past.squares + past.n * (past.mean - mu) ** 2
            total -= past.n * np.log(sigma) + squares / (2 * sigma**2)
        return total

    def _log_at(self, cv: float, mu: Floats, sigma: Floats, member: Ints) -> Floats:
        normals = [
            (log_weight, mu + mean, 1 / np.sqrt(sigma**2 + variance))
            for log_weight, mean, variance in error_mixture(cv).T
        ]
        total = np.zeros_like(mu)
        for value, _, count in in_chunks(self.detects, member, mu):
            terms = [w + np.log(p) - ((value - m) * p) ** 2 / 2 for w, m, p in normals]
            total += (count * log_sum(terms)).sum(axis=0)
        for limit, side, count in in_chunks(self.limits, member, mu):
            terms = [w + log_below((limit - m) * (side * p)) for w, m, p in normals]
            total += (count * log_sum(terms)).sum(axis=0)
        for low, high, count in in_chunks(self.intervals, member, mu):
            terms = [
                w + log_interval_probability((low - m) * p, (high - m) * p) for w, m, p in normals
            ]
            total += (count * log_sum(terms)).sum(axis=0)
        return total


def log_sum(logs: list[Floats]) -> Floats:
    """Several times quicker than SciPy's."""
    peak = np.maximum.reduce(logs)
    return peak + np.log(sum(np.exp(log - peak) for log in logs))
