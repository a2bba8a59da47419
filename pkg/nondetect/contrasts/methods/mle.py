"""`mle`: each group's maximum likelihood, and intervals for the ratios from the groups' own.

Zou and Donner's (2008) method of variance estimates recovery adds the two profile-likelihood
intervals side by side, which keeps their skew. With pairs, it takes in their correlation.
"""

from dataclasses import replace

import numpy as np

from nondetect.contrasts.inputs.comparison import Comparison
from nondetect.measurements import Floats, Measurements
from nondetect.numerics.likelihood import Likelihood, stepped
from nondetect.numerics.maximum import Maximum
from nondetect.numerics.quantities import Quantity
from nondetect.numerics.sufficient import Sufficient
from nondetect.results.table import INTERVAL, Rows
from nondetect.univariate.caveats import with_maximum
from nondetect.univariate.ratios import comparable

BLOCK = 1024
STEP = 1e-5  # for a quantity's gradient


def fit_mle(comparison: Comparison) -> tuple[Rows, Rows]:
    """The groups' own figures, and their contrasts."""
    problem, against, names = comparison.problem, comparison.against, comparison.contrasts
    quantities = [problem.quantities[name] for name in names]
    own = Rows.empty("mle", list(names), len(against))
    scores = np.full((3, len(names), len(against)), np.nan)  # estimate, lower, upper
    peaks = np.full((5, len(against)), np.nan)  # mu, sigma, and the curvature
    fitted = np.flatnonzero(with_maximum(problem, own))
    for likelihood in Likelihood.blocks(problem.sufficient, fitted, BLOCK):
        peak, groups = Maximum.of(likelihood), likelihood.groups
        estimates = [quantity.score(peak.mu, peak.sigma) for quantity in quantities]
        scores[..., groups] = [estimates, *peak.intervals(quantities, problem.level)]
        peaks[:, groups] = [peak.mu, peak.sigma, *peak.curvature]
    for i, quantity in enumerate(quantities):
        own.figures[INTERVAL, i] = quantity.link(scores[:, i])

    ratios = Rows.empty("mle", list(names.values()), len(against))
    groups = np.flatnonzero(comparable(ratios, against, ~np.isnan(peaks[0])))
    together = np.zeros((len(names), len(groups)))
    if comparison.pair is not None:
        together = _correlations(comparison, quantities, peaks)[:, groups]
    ours, theirs = scores[..., groups], scores[..., against[groups]]
    gap = ours[0] - theirs[0]
    down = _combined(ours[0] - ours[1], theirs[2] - theirs[0], together)
    up = _combined(ours[2] - ours[0], theirs[0] - theirs[1], together)
    for i, quantity in enumerate(quantities):
        ratios.figures[INTERVAL, i, groups] = quantity.link(
            np.array([gap[i], gap[i] - down[i], gap[i] + up[i]])
        )
    return own, ratios


def _combined(one: Floats, other: Floats, correlation: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        width = np.sqrt((one**2 + other**2 - 2 * correlation * one * other).clip(min=0))
    return np.where(np.isinf(one) | np.isinf(other), np.inf, width)


def _correlations(comparison: Comparison, quantities: list[Quantity], peaks: Floats) -> Floats:
    """Quantity x group: of its estimate with its baseline's, from each row's influence on them."""
    data, each = comparison.problem.normal, np.arange(len(comparison.data))
    alone = Sufficient.of(
        replace(Measurements.between(data.lower, data.upper), group=each, labels={"row": each})
    )
    mu, sigma, aa, ab, bb = peaks[:, data.group]
    _, by_a, by_b = Likelihood.of(alone, each).derivatives(mu, sigma, each, order=1)
    determinant = aa * bb - ab**2
    a, b = (bb * by_a - ab * by_b) / determinant, (aa * by_b - ab * by_a) / determinant
    moved = stepped(mu, sigma, STEP * a, STEP * b)
    influence = np.array([q.score(*moved) - q.score(mu, sigma) for q in quantities])
    squares = np.array([np.bincount(data.group, x**2, data.n_groups) for x in influence])
    found = np.zeros(squares.shape)
    for group, base in enumerate(comparison.against.tolist()):
        if base not in (group, -1):
            ours, theirs = comparison.partners(group, base)
            shared = (influence[:, ours] * influence[:, theirs]).sum(axis=1)
            size = np.sqrt(squares[:, group] * squares[:, base])
            pairs = int((data.detected[ours] & data.detected[theirs]).sum())
            found[:, group] = _cautious(shared / np.maximum(size, 1e-300), pairs)
    return found


def _cautious(correlation: Floats, pairs: int) -> Floats:
    """Few pairs show a correlation by chance, so a positive one is lowered on Fisher's scale."""
    if pairs < 3:
        return correlation.clip(max=0)
    lowered = np.tanh(np.arctanh(correlation.clip(0, 0.999)) - 2 / (pairs - 2))
    return np.minimum(correlation, lowered.clip(min=0))
