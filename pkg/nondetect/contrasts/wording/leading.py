"""Which method, and which strata, the findings, views and plots put first."""

import numpy as np

from nondetect.contrasts.methods.ranks import RankTests
from nondetect.contrasts.result import Contrast
from nondetect.measurements import Ints
from nondetect.results.table import Rows


def leading_tests(result: Contrast) -> RankTests | None:
    return result.tests.get("peto") or result.tests.get("nada")


def leading_ratios(result: Contrast) -> Rows | None:
    """Only maximum likelihood uses the pairs."""
    paired = result.comparison.pair is not None
    order = ("mle", "exact", "jags") if paired else ("exact", "jags", "mle")
    return next((result.ratios[method] for method in order if method in result.ratios), None)


def clearest_first(result: Contrast) -> Ints:
    """The strata, by their evidence of a difference."""
    tests, size = leading_tests(result), len(result.comparison.groups_of)
    return np.argsort(tests.overall.get("p_corrected"), kind="stable") if tests else np.arange(size)


def groups_in_order(result: Contrast) -> Ints:
    return np.concatenate([result.comparison.groups_of[s] for s in clearest_first(result)])


def contrasted(result: Contrast) -> Ints:
    """The groups that are not baselines, in that order."""
    groups = groups_in_order(result)
    return groups[result.comparison.against[groups] != groups]
