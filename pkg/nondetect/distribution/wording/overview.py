"""The plain sentences that say what the fits of many groups mean."""

import numpy as np

from nondetect.distribution.result import Fit
from nondetect.distribution.wording.findings import AGREE_WITHIN, FEW_DETECTS, in_words
from nondetect.distribution.wording.leading import by_samples, highest_first, leader, ranked_by
from nondetect.measurements import Bools
from nondetect.results.assessment import Over
from nondetect.words import ACCEPTABLE_BELOW, counted, rounded, some


def findings(result: Fit) -> list[str]:
    rows = leader(result)
    estimate, lower, upper = rows.interval("p95")
    said = _against_limits(result) if result.problem.oel is not None else [_highest(result)]
    said += _failed_checks(result)
    bounded = np.isnan(estimate) & ~np.isnan(np.fmax(lower, upper))
    if bounded.any():
        said.append(
            f"Every value is censored in {_some(result, bounded)}, which gives only bounds."
        )
    if (empty := np.isnan(estimate) & ~bounded).any():
        said.append(f"There is no estimate for {_some(result, empty)}. The notes say why.")
    if "mle" in result.parts and "exact" in result.parts:
        said.append(_agreement(result))
    return said


def _failed_checks(result: Fit) -> list[str]:
    if not (checks := result.checks):
        return []
    data, order, said = result.problem.data, highest_first(result), []
    if checks.misfit.any():
        top = order[checks.misfit[order]][0]
        fitted, own = (rounded(x[top]) for x in (leader(result).get("am"), checks.own_mean))
        means = (
            f" For {data.names[top] or 'the unlabelled one'}, the fitted mean is {fitted}, and the "
            f"samples' own is at least {own}."
        )
        said.append(
            f"A {checks.dist} distribution does not fit {_some(result, checks.misfit)}, so the "
            f"figures there can be far off.{means if fitted and own else ''} Compare `method=km`, "
            "which assumes no distribution."
        )
    if (rising := checks.failures["rise"]).any():
        said.append(
            f"The results rise over time in {_some(result, rising)}, so the fit lags behind."
        )
    return said


def _against_limits(result: Fit) -> list[str]:
    oel, (estimate, lower, upper) = np.array(result.problem.oel), leader(result).interval("p95")
    above = np.fmax(estimate, lower) > oel
    count = f"{above.sum():,} of" if above.any() else "none of the"
    said = [
        f"The estimated 95th percentile is above the exposure limit in {count} "
        f"{counted(len(oel), 'group')}{_such_as(result, above)}."
    ]
    # A fit that the samples contradict rules nothing out.
    by_counting = (c := result.checks) is not None and c.misfit & (
        c.free_risk >= ACCEPTABLE_BELOW
    ) & c.near_limit
    if (unsure := ~above & ((upper > oel) | by_counting)).any():
        which = _some(result, unsure, "other group" if above.any() else "group")
        said.append(f"The data cannot rule that out for {which}.")
    if (over := Over.of(result.problem.data, oel).count > 0).any():
        said.append(f"Samples are above the exposure limit in {_some(result, over)}.")
    if (unlimited := np.isnan(oel)).any():
        said.append(f"There is no exposure limit for {_some(result, unlimited)}.")
    return said


def _highest(result: Fit) -> str:
    problem, rows, order = result.problem, leader(result), highest_first(result)
    known, groups = ~np.isnan(rows.get("p95")), counted(problem.data.n_groups, "group")
    if ranked_by(problem) and known.any():
        top = order[known[order]][0]
        if by_samples(result, "p95")[top] > rows.get("p95")[top]:
            name = problem.data.names[top] or "the unlabelled one"
            return f"Of {groups}, {name} is the highest, going by its own samples and not its fit."
        return (
            f"Of {groups}, {problem.data.names[top] or 'the unlabelled one'} has the highest 95th "
            f"percentile, {in_words(problem, rows, 'p95', top)}."
        )
    said = f"A {problem.family} distribution gave estimates for {known.sum():,} of {groups}."
    return said if ranked_by(problem) else f"{said} Their units may differ, so they are not ranked."


def _agreement(result: Fit) -> str:
    problem, ml = result.problem, result.parts["mle"]
    ours, theirs = result.parts["exact"].get("p95"), ml.get("p95")
    scale = ours if problem.family.on_logs else ml.get("sigma")
    apart = np.abs(ours - theirs) > AGREE_WITHIN * scale
    if not apart.any():
        return "Bayes and maximum likelihood agree on the 95th percentile wherever both have it."
    few = (problem.sufficient.n_located[apart] < FEW_DETECTS).sum()
    why = (
        f" Of these, {few:,} had fewer than {FEW_DETECTS} detects, where maximum likelihood "
        "tends to understate the spread and the Bayesian intervals are the safer guide."
    )
    said = f"Bayes and maximum likelihood differ on the 95th percentile in {_some(result, apart)}."
    return said + (why if few else "")


def _some(result: Fit, which: Bools, noun: str = "group") -> str:
    return counted(int(which.sum()), noun) + _such_as(result, which)


def _such_as(result: Fit, which: Bools) -> str:
    order = highest_first(result)
    groups = order[which[order]]
    names = [result.problem.data.names[group] or "no label" for group in groups[:3]]
    return f" ({some(names, 3, len(groups))})" if names else ""
