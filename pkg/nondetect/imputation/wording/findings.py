"""The matrix in words."""

import pandas as pd

from nondetect.imputation.inputs.evidence import ENOUGH_FOR_SD
from nondetect.imputation.inputs.model import JobModel
from nondetect.imputation.methods.matrix import CLASSES
from nondetect.imputation.result import Matrix
from nondetect.imputation.wording import people
from nondetect.results.notes import NOT_CONVERGED, having
from nondetect.words import amount, counted, estimated, rounded, some


def mean_name(problem: JobModel) -> str:
    return "geometric mean" if problem.family.on_logs else "mean"


def details(result: Matrix) -> list[str]:
    problem, run, evidence = result.problem, result.estimates.run, result.problem.evidence
    scale = (
        "Lognormal: a job's exposure is the geometric mean; variances, SDs, bias and RMSE are of "
        "the logs."
        if problem.family.on_logs
        else "Normal: exposures are arithmetic means."
    )
    said = [
        *result.account,
        f"{scale} Levels: {', '.join(problem.levels)}.",
        f"Prior: {problem.prior.description}.",
        f"The pooled SD within jobs is {rounded(evidence.pooled_sd)}; "
        f"{evidence.borrowed.sum():,} of {len(evidence.n):,} observed means borrow it.",
    ]
    if evidence.pooled_across_times:
        said.append("Few jobs were measured twice at one time, so that SD is from across times.")
    if result.settings.unexposed:
        said.append(f"Unexposed in cohorts and histories: {some(result.settings.unexposed)}.")
    if result.exposures:
        said.append(people.how_added(result, result.exposures))
    if problem.time and problem.time.starts:
        said.append("A row without a period is the mean over the periods that have data.")
    elif problem.time:
        said.append(f"A row without a year is for {problem.time.middle}. Trends are per decade.")
    if problem.opinions.paths:
        said.append(f"Experts' priors: {len(problem.opinions.paths):,}.")
    if run:
        said.append(f"JAGS: {run.describe()}")
    if result.check:
        said.append(f"{result.check.description}, seed {result.settings.sampling.seed}.")
    if result.settings.imputations:
        count = counted(result.settings.imputations, "imputation")
        said.append(f"{count}, seed {result.settings.sampling.seed}.")
    return said


def findings(result: Matrix) -> list[str]:
    problem, wide = result.problem, result.wide
    jobs = wide[problem.is_job]
    observed = int((jobs["source"] == "observed").sum())
    said = _answer(result, jobs)
    if result.cohort is not None:
        said[:0] = people.cohort_findings(result, result.cohort)
    if result.exposures:
        said[:0] = people.history_findings(result, result.exposures)
    if result.estimates.run and having(wide["note"], NOT_CONVERGED).any():
        said[0] += " Do not rely on this yet: the chains have not converged. Give more draws."
    if observed == len(jobs):
        said.append(f"All {len(jobs):,} jobs have measurements. To impute others, list them too.")
    else:
        said.append(
            f"Of the jobs, {observed:,} had measurements and {len(jobs) - observed:,} had none. "
            "Those were estimated from the jobs nearest to them in the tree, and are less certain."
        )
    if result.settings.widths:
        counts = (f"{name} for {(jobs['confidence'] == name).sum():,}" for name in CLASSES)
        said[-1] += f" Confidence is {', '.join(counts)}."
    elif not (problem.family.on_logs or result.unit):
        said.append(
            "The values have no unit. With `unit`, the result can class each job's confidence."
        )
    if narrow := int(problem.evidence.overconfident.sum()):
        said.append(
            f"The intervals are too narrow for {counted(narrow, 'measured mean')} with 2 to "
            f"{ENOUGH_FOR_SD - 1} measurements, because the model takes each job's SD as known. "
            "To mend that, run again with `shrink_sd=true`."
        )
    top = wide.iloc[problem.tree.layers[0].nodes]
    if len(empty := top.index[top["source"] == "overall"]) and problem.depth > 1:
        named = some([*map(result.name, empty)], 5)
        said.append(f"With no data, {named} could only be estimated from the overall distribution.")
    if result.reaches_below_zero:
        said.append(
            "Some intervals reach below zero, though no mean does. If these are concentrations, "
            "give `dist=lognormal`."
        )
    if check := result.check:
        model, parent = (rounded(rows.get("rmse")[0]) for rows in check.rows()[1:])
        scale = " on the log scale" if problem.family.on_logs else f" {result.unit}".rstrip()
        said.append(
            f"When measured jobs were hidden and then estimated, {check.covered.mean():.0%} of "
            f"their means lay in the {result.level * 100:g}% intervals."
        )
        if check.has_errors:
            said[-1] += (
                f" The typical error (RMSE) was {model}{scale}, against {parent} for simply using "
                "the group's mean."
            )
        if check.unscored:
            said[-1] += f" Hidden means with no detects ({check.unscored:,}) could not be scored."
        if not check.has_errors:
            said[-1] += " They are the lowest, so the rest give no fair bias or typical error."
    return said


def _answer(result: Matrix, jobs: pd.DataFrame) -> list[str]:
    problem, limits = result.problem, result.settings.limits
    kind, unit = mean_name(problem), f" {result.unit}".rstrip()
    ends = [f"{rounded(x)}" for x in (jobs["estimate"].min(), jobs["estimate"].max())]
    said = [f"The {kind} exposures of {len(jobs):,} jobs run from {' to '.join(ends)}{unit}."]
    if limits:
        above = [f"{amount(x, result.unit)} in {(jobs['estimate'] > x).sum():,}" for x in limits]
        above[0] += f" of {len(jobs):,} jobs"
        expected = " and ".join(f"{jobs[f'risk[{x:g}]'].sum():,.0f}" for x in limits)
        said = [
            f"The estimated {kind} exposure is above {', and above '.join(above)}.",
            f"Allowing for uncertainty, about {expected} are expected to have a true {kind} above. "
            f"Single shifts can exceed an exposure limit in a job whose {kind} is well below it.",
        ]
        if "am" in jobs:
            above = [f"{amount(x, result.unit)} in {(jobs['am'] > x).sum():,}" for x in limits]
            said[0] = f"{said[0][:-1]}; the arithmetic mean is above {', and above '.join(above)}."
    elif "am" in jobs:
        ends = [rounded(x) for x in (jobs["am"].min(), jobs["am"].max())]
        said[0] = f"{said[0][:-1]}, and their arithmetic means from {' to '.join(ends)}{unit}."
    if problem.time:
        when = "averaged over the periods" if problem.time.starts else f"for {problem.time.middle}"
        said[0] = f"{said[0][:-1]}, {when}."
    highest = int(jobs["estimate"].idxmax())
    figures = jobs.loc[highest, ["estimate", "lower", "upper"]]
    size = estimated(figures, result.level, result.unit)
    said[0] += (
        f" The job with the highest {kind if 'am' in jobs else 'mean'} is {result.name(highest)}, "
        f"{size}."
    )
    if problem.time and not problem.time.starts:
        trend = estimated(result.estimates.effects.interval("trend", 0), result.level)
        how = "factor by which exposure changes" if problem.family.on_logs else "change"
        said += [f"Over all groups, the {how} in a decade is {trend}."] if trend else []
    return said
