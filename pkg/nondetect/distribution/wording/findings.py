"""The plain sentences that say what the fit of one group means."""

from collections.abc import Mapping

import numpy as np

from nondetect.distribution.methods.substitution import SUBSTITUTIONS
from nondetect.distribution.result import Fit
from nondetect.distribution.wording.checking import MISFIT_P, Check
from nondetect.distribution.wording.leading import (
    first_with_estimates,
    fitted_parameters,
    leader,
    ranked_by,
)
from nondetect.numerics.maximum import has_maximum
from nondetect.reading.decibels import in_decibels
from nondetect.results.assessment import Over
from nondetect.results.labels import described
from nondetect.results.notes import NOT_CONVERGED
from nondetect.results.table import Rows
from nondetect.univariate.population import Population
from nondetect.words import amount, counted, estimated, rounded, share

FEW_DETECTS = 15
AGREE_WITHIN = 0.1  # of the estimate; for normal data, of sigma
NOTABLY_NARROWER = 0.8
COMPARED = ("am", "p95", "gm")


def findings(result: Fit) -> list[str]:
    said = answer(result.problem, leader(result)) + comparison(result.problem, result.parts)
    if check := Check.of(result):
        mean = result.parts[next(iter(fitted_parameters(result)))].get("am")[0]
        said.append(adequacy(check, mean))
    return said


def of_groups_by_km(result: Fit) -> list[str]:
    """Led by the means, since Kaplan-Meier has no 95th percentile for a small group."""
    problem, rows = result.problem, result.parts["km"]
    data, means = problem.data, rows.get("am")
    known = int((~np.isnan(means)).sum())
    said = f"Kaplan-Meier gave a mean for {known:,} of {counted(data.n_groups, 'group')}."
    said += "" if known == data.n_groups else " For the rest, the notes say why not."
    if known and ranked_by(problem) and (data.unit or not data.several_analytes):
        top = int(np.nanargmax(means))
        name = data.names[top] or "The unlabelled one"
        said += f" {name} has the highest mean, {in_words(problem, rows, 'am', top)}."
    if problem.oel is None:
        return [said]
    over = int((Over.of(data, problem.oel).count > 0).sum())
    return [said, f"Values are above the exposure limit in {counted(over, 'group')}."]


def answer(problem: Population, rows: Rows) -> list[str]:
    """The main figures by one method. Without any, the reason."""
    mean, p95 = (in_words(problem, rows, name) for name in ("am", "p95"))
    if not mean:
        return [f"These data give no estimate. {rows.reason('am')}"]
    said = [f"The mean is {mean}" + (f", and the 95th percentile is {p95}." if p95 else ".")]
    if p95 and np.isnan(rows.get("p95")[0]):
        # Without detects, the prior's far tail sets the bound on the mean.
        said = [f"Every value is censored. The 95th percentile is {p95}."]
    said += [
        f"The {described(name).words} is {found}."
        for name in problem.percentiles
        if name != "p95" and (found := in_words(problem, rows, name))
    ]
    if problem.oel is not None and (above := in_words(problem, rows, "exceedance")):
        limit = amount(problem.oel[0], problem.data.unit)
        said.insert(0, f"The share of values above the exposure limit of {limit} is {above}.")
        if over := int(Over.of(problem.data, problem.oel).count[0]):
            said[0] += f" Of the {counted(len(problem.data), 'sample')}, {over:,} exceeded it."
    if in_decibels(problem.data)[0] and not np.isnan(rows.get("am")[0]):
        said.append("That mean is of the decibels, and understates the average sound energy.")
    if rows.method in SUBSTITUTIONS and not problem.data.detected.all():
        said[0] += " This method is biased, and is only for contrast."
    return said


def in_words(problem: Population, rows: Rows, name: str, group: int = 0) -> str:
    """A quantity's estimate and interval, to follow "is". Empty if there is no figure."""
    if described(name).is_share:
        return estimated(rows.interval(name, group), problem.level, show=share)
    return estimated(rows.interval(name, group), problem.level, problem.data.unit_of(group))


def comparison(problem: Population, parts: Mapping[str, Rows]) -> list[str]:
    bayes = first_with_estimates(parts, "exact", "jags")
    ml = first_with_estimates(parts, "mle", "nada")
    said = [_wald(parts), _monte_carlo(problem, parts)]
    return [sentence for sentence in (_verdict(problem, bayes, ml), *said) if sentence]


def _verdict(problem: Population, bayes: Rows | None, ml: Rows | None) -> str:
    if bayes and ml:
        return _agreement(problem, bayes, ml)
    if bayes and not has_maximum(problem.sufficient)[0]:
        return (
            "These data have no maximum-likelihood estimate. The Bayesian answer takes its "
            "spread mostly from the prior, so more samples would help most."
        )
    if problem.sufficient.n_below[0] == len(problem.data) > 0:
        return "Nothing was detected, so the data can set upper bounds but give no estimate."
    return ""


def _agreement(problem: Population, bayes: Rows, ml: Rows) -> str:
    def gap(name: str) -> float:
        ours, theirs = bayes.get(name)[0], ml.get(name)[0]
        with np.errstate(all="ignore"):
            scaled = (
                np.log(ours / theirs)
                if problem.family.on_logs
                else (ours - theirs) / ml.get("sigma")[0]
            )
        return abs(scaled)

    def pair(name: str) -> str:
        ours, theirs = (rounded(rows.get(name)[0]) for rows in (bayes, ml))
        return f"{described(name).words} {ours} against {theirs}"

    names = [name for name in COMPARED if name in problem.quantities]
    apart = [name for name in names if not gap(name) <= AGREE_WITHIN]
    if not apart:
        return f"Bayes and maximum likelihood agree: {pair('am')}, {pair('p95')}."
    detects = int(problem.sufficient.n_located[0])
    if problem.prior_name != "default":
        why = "The chosen prior pulls the Bayesian answer; see whether the default prior does too."
    elif detects < FEW_DETECTS:
        why = (
            f"With only {counted(detects, 'detect')}, maximum likelihood tends to understate the "
            "spread, and the prior still has a say. The Bayesian intervals are the safer guide."
        )
    else:
        why = (
            "The spread is uncertain and these figures are sensitive to it, so a posterior "
            "median and a likelihood's peak part ways. Go by the intervals."
        )
    return f"Bayes and maximum likelihood differ: {', '.join(map(pair, apart))}. {why}"


def _wald(parts: Mapping[str, Rows]) -> str:
    nada, profile = (first_with_estimates(parts, method) for method in ("nada", "mle"))
    if not (nada and profile):
        return ""
    for name in ("am", "p95"):
        estimate, short, right = (
            nada.get(name)[0],
            nada.get(name, "upper")[0],
            profile.get(name, "upper")[0],
        )
        if short < NOTABLY_NARROWER * right + (1 - NOTABLY_NARROWER) * estimate:
            return (
                f"NADA's upper limit for the {described(name).words} is {rounded(short)}, against "
                f"{rounded(right)} from the profile likelihood. NADA's are Wald intervals, which "
                "assume a large sample and here end too low."
            )
    return ""


def _monte_carlo(problem: Population, parts: Mapping[str, Rows]) -> str:
    if "jags" not in parts or "exact" not in parts:
        return ""
    jags, exact = parts["jags"], parts["exact"]
    if jags.noted(NOT_CONVERGED).any():
        return "JAGS has not converged. Use the exact rows, which are the same posterior."
    if np.isnan(jags.get("p95")[0]):
        return ""
    for name in problem.family.parameters:
        error = 1.25 * exact.get(name, "sd")[0] / np.sqrt(jags.get(name, "ess")[0])
        if abs(jags.get(name)[0] - exact.get(name)[0]) > 5 * error:
            return f"JAGS and exact differ on {name} by more than Monte Carlo error. Trust neither."
    return "JAGS and exact are the same posterior, and differ only by Monte Carlo error."


def adequacy(check: Check, fitted_mean: float) -> str:
    p, family = check.scores.p_value(), check.problem.family
    if np.isnan(p):
        return f"There are too few different detected values to check that they are {family}."
    test = f"Shapiro-Francia p {'< 0.001' if p < 0.001 else f'= {rounded(p, 2)}'}"
    if p >= MISFIT_P:
        return f"The data show no clear departure from a {family} distribution ({test})."
    return (
        f"The data do not look {family} ({test}), so the fitted mean and 95th percentile "
        f"can be far off. The fitted mean is {rounded(fitted_mean)}; the data's own average, with "
        f"censored values filled in, is {rounded(check.values.mean())}. Look at the Q-Q plot, "
        "and at the km method, which assumes no distribution."
    )
