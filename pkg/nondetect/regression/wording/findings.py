"""What a regression means, in plain sentences."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nondetect.measurements import Measurements
from nondetect.reading.words import words
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.methods.caveats import UNLIKE, slopes_from_prior
from nondetect.regression.methods.choosing import Part
from nondetect.regression.methods.posterior import StructurePosterior
from nondetect.regression.methods.ranking import criterion
from nondetect.regression.result import Regression
from nondetect.regression.wording.kendall import rank_correlation
from nondetect.results.table import Rows
from nondetect.words import amount, counted, estimated, rounded, some, with_interval

NEAR_TIE, NEAR_WAIC = 0.02, 4  # a share of a loss, and a difference in WAIC
YEARS = 1900, 2100


def findings(result: Regression) -> list[str]:
    problem, parts, posteriors = result.problem, result.parts, result.posteriors
    if obstacle := problem.obstacle():
        return [obstacle]
    blocks = [rows for part in parts for rows in part.rows]
    said = []
    for first in posteriors[:1]:
        said += [
            *_decision(first),
            *problem.cautions,
            _highest(first),
            _unlike(first),
            _borrowing(first),
        ]
    for k, (name, suffix) in enumerate(zip(problem.x_names, problem.suffixes, strict=True)):
        said += [*_line(result, blocks, k), _dropping(blocks, name, suffix)]
        said.append(_no_concentration(problem, k))
        said.append(rank_correlation(problem, blocks, k))
    said = [sentence for sentence in (*said, _ranking(parts)) if sentence]
    if not all(posterior.run.converged for posterior in posteriors):
        said.append("The chains have NOT all converged, so treat these figures with caution.")
    return said or ["These data give no estimate. The notes say why."]


def _decision(posterior: StructurePosterior) -> list[str]:
    assessment = posterior.assessment
    if not assessment or np.isnan(assessment.risk).all():
        return []
    if len(assessment.risk) > 1:
        limit = assessment.limit(0) if np.ptp(assessment.oel) == 0 else "its exposure limit"
        meaning = (
            f"Each chance is the probability that the {assessment.statistic} is above {limit}."
        )
        lone = assessment.listed(
            "Undecided, with only one sample, or with neither a result for y nor a detect of x",
            assessment.undecided & ~posterior.unlike,
        )
        return [*assessment.overview(), *lone, meaning]
    return [assessment.sentence(), *assessment.checks()]


def _called(y: Measurements, group: int) -> str:
    """A bare number, as in "job 12", needs the name of its column."""
    name = y.names[group]
    return f"{next(iter(y.labels))} {name}" if name.isdigit() else name or "the unlabelled group"


def _highest(posterior: StructurePosterior) -> str:
    problem, p95 = posterior.structure.problem, posterior.rows.get("p95_y")
    y = problem.y
    lone = y.count() == 1  # Such a group's spread is borrowed whole.
    p95 = np.where(lone, np.nan, p95)
    if np.isnan(p95).all():
        return ""
    top = np.nanargmax(p95)
    figure = estimated(posterior.rows.interval("p95_y", int(top)), problem.level, y.unit)
    if len(p95) == 1:
        return f"Over all rows, the 95th percentile of {y.name} is {figure}."
    among = counted(int((~lone).sum()), "group") + (" with several rows" if lone.any() else "")
    said = (
        f"Of {among}, {_called(y, int(top))} has the highest 95th percentile of {y.name}, {figure}."
    )
    if (checks := problem.checks) and checks.misfit.any():
        misfit = some([_called(y, int(group)) for group in np.flatnonzero(checks.misfit)], 3)
        said += f" That leaves open how high it is where the samples contradict the fit: {misfit}."
    return said


def _unlike(posterior: StructurePosterior) -> str:
    y = posterior.structure.problem.y
    names = [_called(y, int(group)) for group in np.flatnonzero(posterior.unlike)]
    return f"There is no line or mean for {some(names, 3)}. {UNLIKE.text}" if names else ""


def _borrowing(posterior: StructurePosterior) -> str:
    y = posterior.structure.problem.y
    blind = (y.count(~y.below & ~y.above) == 0) & ~np.isnan(posterior.rows.get("p95_y"))
    if not blind.any():
        return ""
    return (
        f"In {counted(int(blind.sum()), 'group')}, {y.name} was never detected or not measured, so "
        "the figures there rest on the other groups and the model."
    )


def _slope(blocks: Sequence[Rows], names: Sequence[str], methods: Sequence[str]) -> list[float]:
    """The first slope for all the data that one of these methods gives, with its interval."""
    for rows in blocks:
        for name in names:
            whole = rows.method in methods and name in rows.quantities and rows.notes.shape[1] == 1
            if whole and not np.isnan(rows.get(name)[0]):
                return rows.interval(name, 0).tolist()
    return []


def _line(result: Regression, blocks: Sequence[Rows], k: int) -> list[str]:
    """How y changes with the k-th x. What the prior decides is no finding."""
    problem, x = result.problem, result.problem.x_names[k]
    relation = partial(_relation, problem, blocks, k)
    sloped = (p for p in result.posteriors if p.structure.name != "intercept_only")
    first = next(sloped, None)
    if not first or not slopes_from_prior(first.structure.model, first.parameters)[k]:
        return [relation(["gibbs", "jags", "mle", "nada"])]
    if result.prior.line:
        return [relation(["gibbs", "jags"]), "Much of that slope comes from the earlier line."]
    remedy = "" if result.prior.pools else " The default prior is scaled by the data."
    alone = relation(["mle", "nada"])
    return [
        f"The prior decides much of the sampler's slope on {x}, so that is no finding.{remedy}",
        alone and f"By maximum likelihood, which has no prior: {alone[0].lower()}{alone[1:]}",
    ]


def _no_concentration(problem: RegressionData, k: int) -> str:
    if not problem.families[k].on_logs:
        return ""
    x = problem.measured[k]
    values, named = x.take(~x.missing).recorded, set(words(x.name))
    in_years = YEARS[0] <= values.min() and values.max() <= YEARS[1] and not x.unit
    if in_years and (named & {"year", "yr", "date"} or (values % 1 == 0).all()):
        kind = "a year"
    elif "ph" in named or x.name.casefold() == "ph":
        kind = "a pH"
    else:
        return ""
    return (
        f"{x.name} looks like {kind}, and regress takes its log as it would a concentration's. For "
        f"the change in {problem.y.name} with each unit of it, use the verb model, with the "
        "formula "
        f'"{problem.y.name} ~ {x.name}".'
    )


def _relation(
    problem: RegressionData, blocks: Sequence[Rows], k: int, methods: Sequence[str]
) -> str:
    x, y, suffix = problem.x_names[k], problem.y, problem.suffixes[k]
    if not (slope := _slope(blocks, [f"overall_slope{suffix}", f"slope{suffix}"], methods)):
        return ""
    rest = f", adjusted for {problem.adjusted_for}" if problem.adjusted_for else ""
    if slope[1] <= 0 <= slope[2]:
        return (
            f"The data do not show that {problem.y.name} changes with {x}{rest}: the slope is "
            f"{with_interval(*slope)}."
        )
    step, higher = np.log(2), "twice as high"
    if not problem.families[k].on_logs:
        step, higher = 1, f"{amount(1, problem.measured[k].unit)} higher"
    change = step * np.array(slope)
    changed = f"{y.name} changes by {with_interval(*change)} {y.unit}".strip()
    if problem.family.on_logs:
        changed = f"{y.name} is {with_interval(*np.exp(change))} times as high"
    return f"Where {x} is {higher}, {changed}{rest}: the slope is {with_interval(*slope)}."


def _dropping(blocks: Sequence[Rows], x: str, suffix: str) -> str:
    common = [f"slope{suffix}"]  # A slope within groups would differ for other reasons too.
    dropped = _slope(blocks, common, ["drop"])
    kept = _slope(blocks, common, ["mle"]) or _slope(blocks, common, ["gibbs", "jags"])
    if not (dropped and kept):
        return ""
    return (
        f"Dropping the censored rows would put the slope on {x} at {with_interval(*dropped)}, "
        f"against {with_interval(*kept)} with them."
    )


def _ranking(parts: Sequence[Part]) -> str:
    losses = {
        part.structure: part.rows[-1] for part in parts[::-1] if "D" in part.rows[-1].quantities
    }
    if len(losses) < 2:
        return ""
    one = next(iter(losses.values()))
    by = criterion({name: one.get(name)[0] for name in one.quantities})
    loss, d = ({name: x.get(q)[0] for name, x in losses.items()} for q in (by, "D"))
    best, second = sorted(loss, key=loss.__getitem__)[:2]
    tie = NEAR_WAIC if by == "waic" else NEAR_TIE * loss[best]
    how = "narrowly " if loss[second] - loss[best] < tie else ""
    return (
        f"Of the structures tried, {best} {how}predicts best from the predictors as measured: its "
        f"{by} is {rounded(loss[best])}, against {rounded(loss[second])} for {second}. The paper's "
        f"D, which barely rewards a good line, is lowest for {min(d, key=d.__getitem__)}."
    )
