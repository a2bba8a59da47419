"""The methods paragraph of a fit."""

from collections.abc import Collection, Sequence

import numpy as np

from nondetect.distribution.methods.km import RESAMPLES
from nondetect.distribution.result import Fit
from nondetect.distribution.wording.checking import Check
from nondetect.results import citations
from nondetect.results.citations import Paragraph
from nondetect.results.sentences import CENSORING, credible_intervals, describe_data
from nondetect.results.table import Rows
from nondetect.univariate.jags import form_for
from nondetect.univariate.population import Population
from nondetect.words import counted, joined

IN_NADA = {
    "nada": "maximum likelihood with Wald intervals",
    "ros": "regression on order statistics",
}
SHORTCUTS = {
    "sub_limit": "replacing each non-detect by its detection limit",
    "sub_half": "replacing each non-detect by half its detection limit",
    "drop": "dropping the censored values",
}
# For each method and kind of upper limit, where the limit comes from.
FROM_POSTERIOR = {
    "ucl": "the posterior of the mean",
    "utl": "the posterior of the percentile",
    "upl": "the posterior predictive distribution",
}
LIMITS = {
    "exact": FROM_POSTERIOR,
    "jags": FROM_POSTERIOR,
    "mle": {
        "ucl": "the profile likelihood",
        "utl": "the maximum-likelihood fit with the tolerance factor for complete normal data",
        "upl": "the maximum-likelihood fit with the prediction factor for complete normal data",
    },
    "km": {
        "ucl": "the Kaplan-Meier mean by Student's t, Chebyshev's inequality and the bootstrap-t",
        "utl": "the order statistics",
        "upl": "the order statistics",
    },
}


def details(result: Fit) -> list[str]:
    problem, sampling = result.problem, result.sampling
    said = [problem.data.account(), *problem.data.remarks]
    if result.parts.keys() & {"exact", "jags"}:
        said.append(f"Prior: {problem.fit_prior.description}.")
    if result.run:
        said.append(f"JAGS, {form_for(problem, result.form)} form: {result.run.describe()}")
    elif problem.data.labels and "jags" in result.parts:
        said.append(
            f"JAGS: {counted(sampling.chains, 'chain')} for each group, seed {sampling.seed}."
        )
    return said + bootstrap(result, result.parts.get("km"))


def bootstrap(result: Fit, km: Rows | None) -> list[str]:
    if not (km and any(limit.kind == "ucl" for limit in result.problem.upper_limits)):
        return []
    return [f"Bootstrap: {RESAMPLES:,} resamples, seed {result.sampling.seed}."]


def paragraph(result: Fit) -> Paragraph:
    return of_fits([result], result.parts.get("km"))


def of_fits(fits: Sequence[Fit], km: Rows | None) -> Paragraph:
    """For the same data and methods, under one distribution or several."""
    problem, sampling = fits[0].problem, fits[0].sampling
    methods = {*fits[0].parts, *(["km"] if km else [])}
    data, level = problem.data, f"{problem.level * 100:g}%"
    said, sources = [describe_data(data)], []
    each = " in each group, separately" if data.labels else ""
    fitted = joined([f"a {fit.problem.family}" for fit in fits]) + " distribution"
    fitted += " was fitted" if len(fits) == 1 else " were each fitted"
    if {"exact", "jags", "mle", "nada"} & methods:
        said.append(f"A{fitted[1:]}{each}.")
        if not data.detected.all():
            said.append(CENSORING)
    if len(fits) > 1:
        said.append("They were compared by Akaike's information criterion (AIC).")
    ways = ["by numerical integration"] if "exact" in methods else []
    if "jags" in methods:
        ways.append(
            f"by Markov chain Monte Carlo in JAGS, with {counted(sampling.chains, 'chain')}"
        )
        sources.append(citations.JAGS)
    if ways:
        priors = " ".join(
            f"({f'{x.family} ' if len(fits) > 1 else ''}prior: {x.fit_prior.description})"
            for x in (fit.problem for fit in fits)
        )
        said.append(
            f"The posterior was computed {joined(ways)} {priors}. "
            + credible_intervals(problem.level)
        )
        sources += [citations.THORLEY] if problem.prior_name == "thorley" else []
    if "mle" in methods:
        said.append(f"Maximum-likelihood estimates have {level} profile-likelihood intervals.")
    if km:
        said.append(
            f"The Kaplan-Meier estimator, which assumes no distribution, gave the mean with a "
            f"{level} interval from Student's t."
        )
    in_nada = [words for method, words in IN_NADA.items() if method in methods]
    if in_nada and any(fit.problem.family.is_gaussian for fit in fits):
        said.append(f"The R package NADA gave estimates by {joined(in_nada)}.")
        sources.append(citations.NADA)
    if shortcuts := [words for method, words in SHORTCUTS.items() if method in methods]:
        said.append(
            f"For contrast, {fitted} by maximum likelihood after {joined(shortcuts, 'or')}; such "
            "estimates are biased."
        )
    said += _upper_limits(problem, methods)
    if problem.oel is not None:
        said.append("The exceedance is the estimated share of values above the exposure limit.")
    if (check := Check.of(fits[0])) and not np.isnan(check.scores.p_value()):
        said.append(
            f"{'The' if len(fits) == 1 else 'Each'} distribution was checked with the "
            "Shapiro-Francia test"
            + ("." if data.detected.all() else ", after filling in censored values from the fit.")
        )
    return Paragraph(" ".join(said), sources)


def _upper_limits(problem: Population, methods: Collection[str]) -> list[str]:
    said = []
    for limit in problem.upper_limits:
        ways = dict.fromkeys(own[limit.kind] for name, own in LIMITS.items() if name in methods)
        if ways:
            said.append(
                f"The one-sided upper limit {limit.name} came from {'; and from '.join(ways)}."
            )
    return said
