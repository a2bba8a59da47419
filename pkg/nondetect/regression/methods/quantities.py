"""What is reported, from the model's parameters: Tables 3 and 4 of Groth et al., and more."""

from itertools import combinations

import numpy as np

from nondetect.families import Family
from nondetect.measurements import Floats
from nondetect.regression.inputs.data import RegressionData

SUMMARIES = ("gm", "gsd", "am", "p95")


def summaries(family: Family) -> tuple[str, ...]:
    """Of a chemical's distribution. The first is its median, and the second its spread."""
    return SUMMARIES if family.on_logs else ("am", "sigma", "p95")


def residual(problem: RegressionData) -> str:
    """What the scatter about the line is called."""
    return f"{summaries(problem.family)[1]}_residual"


def tails(problem: RegressionData) -> dict[str, Family]:
    """How the names of each chemical's summaries end."""
    ends = [*(f"x{suffix}" for suffix in problem.suffixes), "y"]
    return dict(zip(ends, problem.families, strict=True))


def names(problem: RegressionData) -> list[str]:
    """Of the quantities that each group has."""
    each = problem.suffixes
    return [
        "intercept",
        *(f"{name}{suffix}" for name in ("slope", "correlation") for suffix in each),
        residual(problem),
        *(
            f"{name}_{tail}"
            for tail, family in tails(problem).items()
            for name in summaries(family)
        ),
    ]


def uncentring(problem: RegressionData) -> Floats:
    """The matrix that takes y's line to the user's scale, where the intercept is ln y at ln x = 0
    and covariates of 0."""
    (mean, sd), variables = problem.standard, len(problem.centre)
    matrix = np.diag(np.concatenate([np.ones(1 + variables), 1 / sd]))
    matrix[0, 1:] = -np.concatenate([problem.centre, mean / sd])
    return matrix


def coefficients(problem: RegressionData, line: Floats, prefix: str = "") -> dict[str, Floats]:
    """From y's line, as column x anything."""
    plain = np.tensordot(uncentring(problem)[: len(problem.centre)], line, 1)
    labels = ["intercept", *(f"slope{suffix}" for suffix in problem.suffixes)]
    return {prefix + label: x for label, x in zip(labels, plain, strict=True)}


def effects(problem: RegressionData, line: Floats) -> dict[str, Floats]:
    """The change in ln y for a unit of each covariate, or against its first category."""
    parts = zip(problem.terms, line[1 + len(problem.centre) :], problem.standard[1], strict=True)
    return {f"effect[{term}]": x / sd for term, x, sd in parts}


def between_groups(problem: RegressionData, precision: Floats) -> dict[str, Floats]:
    """Table 3's V, from the precision of y's varying coefficients as row x column x anything."""
    size = len(precision)
    matrix = uncentring(problem)[:size, :size]
    v = matrix @ np.linalg.inv(np.moveaxis(precision, (0, 1), (-2, -1))) @ matrix.T
    labels = ["intercept", *(problem.x_names if len(problem.x_names) > 1 else ["slope"])][:size]
    found = {f"variance[{label}]": v[..., j, j] for j, label in enumerate(labels)}
    for (i, first), (j, second) in combinations(enumerate(labels), 2):
        found[f"correlation[{first},{second}]"] = v[..., i, j] / np.sqrt(
            v[..., i, i] * v[..., j, j]
        )
    return found


def covariate_spread(problem: RegressionData) -> tuple[Floats, Floats]:
    """In each group: the covariates' means, and a root of their covariance, with the group last."""
    data, count = problem.sample, problem.y.count()
    terms = data.covariates.shape[1]
    mean, covariance = np.zeros((data.n_groups, terms)), np.zeros((data.n_groups, terms, terms))
    np.add.at(mean, data.group, data.covariates / count[data.group, None])
    apart = data.covariates - mean[data.group]
    for j in range(terms):
        np.add.at(covariance[:, j], data.group, apart * (apart[:, j] / count[data.group])[:, None])
    variances, axes = np.linalg.eigh(covariance)
    return mean.T, np.moveaxis(axes * np.sqrt(variances.clip(min=0))[:, None], 0, -1)


def of_groups(
    problem: RegressionData, lines: Floats, precision: Floats, covariates: tuple[Floats, Floats]
) -> dict[str, Floats]:
    """Each of `names`. `lines` is equation x column x group x chain x draw.

    Each log is its mean plus a weighted sum of independent standard normals: one for each equation,
    and one for each direction in which the group's covariates vary.
    """
    variables = len(lines)
    means: list[Floats] = []
    weights: list[Floats] = []
    for k, line in enumerate(lines):
        effect = line[1 + variables :]
        mean = line[0] + np.einsum("t...,t...->...", effect, covariates[0][..., None, None])
        weight = np.zeros((variables + len(effect), *mean.shape))
        weight[k] = 1 / np.sqrt(precision[k])
        weight[variables:] = np.einsum("tgcd,tsg->sgcd", effect, covariates[1])
        for j in range(k):
            mean += line[1 + j] * means[j]
            weight += line[1 + j] * weights[j]
        means.append(mean)
        weights.append(weight)
    sds = [np.sqrt((weight**2).sum(axis=0)) for weight in weights]
    found = coefficients(problem, lines[-1])
    found[residual(problem)] = problem.family.from_scale(weights[-1][variables - 1])
    for k, suffix in enumerate(problem.suffixes):
        found[f"correlation{suffix}"] = (weights[k] * weights[-1]).sum(axis=0) / (sds[k] * sds[-1])
    for k, (tail, family) in enumerate(tails(problem).items()):
        for name in summaries(family):
            quantity = family.quantities[name]
            found[f"{name}_{tail}"] = quantity(means[k] + problem.centre[k], sds[k])
    return {name: found[name] for name in names(problem)}


def is_positive(problem: RegressionData, name: str) -> bool:
    """Whether it is above zero, and so has a long tail."""
    kind, _, tail = name.partition("_")
    return kind == "sigma" or (
        kind in SUMMARIES and tails(problem).get(tail, problem.family).on_logs
    )
