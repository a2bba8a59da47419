"""One structure's posterior, by either sampler, and its rows of the result table."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import ndtr

from nondetect.measurements import Bools, Floats, Measurements
from nondetect.reading.decibels import is_decibels
from nondetect.records import record
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.inputs.model import Parameters, RegressionModel, equations
from nondetect.regression.inputs.priors import PriorChoice
from nondetect.regression.methods import jags, quantities
from nondetect.regression.methods.caveats import (
    UNLIKE,
    note_adjustment,
    note_priors,
    note_sparse_groups,
    withhold_unlike,
)
from nondetect.results.assessment import Assessment, Over
from nondetect.results.categories import AIHA
from nondetect.results.draws import (
    Diagnosis,
    Draws,
    Variables,
    fill_from_draws,
    mark_unconverged,
)
from nondetect.results.sampling import Run, Sampling, sample, sample_jags
from nondetect.results.table import ESTIMATE, Rows
from nondetect.words import PROBLEMATIC_FROM

BLOCK = 1 << 17  # draws of a quantity that are held at once


@record
@dataclass(frozen=True, eq=False)
class Structure:
    """A problem under one of the four structures, with its prior."""

    name: str
    problem: RegressionData
    prior: PriorChoice

    @classmethod
    def of(cls, name: str, problem: RegressionData, prior: PriorChoice) -> Self:
        return cls(name, problem.as_one_group() if name == "common_line" else problem, prior)

    @cached_property
    def model(self) -> RegressionModel:
        data = self.problem.sample
        system = equations(self.name, data.n_variables, data.covariates.shape[1], data.n_groups)
        prior = self.prior.build(system, self.problem.centre, self.problem.spread, data.tied())
        return RegressionModel(data.in_order(), system, prior)

    def empty_rows(self, method: str) -> tuple[Rows, Bools]:
        """With their notes, and which figures must stay empty."""
        names = quantities.names(self.problem)
        if self.name == "intercept_only":
            names = [name for name in names if not name.startswith(("slope", "correlation"))]
        rows = Rows.empty(
            method, names + (["exceedance"] if self.problem.oel is not None else []), self.groups
        )
        note_adjustment(self.problem, rows)
        return rows, note_sparse_groups(self.problem, rows, self.prior.pools)

    @property
    def groups(self) -> int:
        return self.problem.y.n_groups

    def by_group(self, draws: Parameters) -> Iterator[tuple[slice, dict[str, Floats]]]:
        """Blocks of groups, with each quantity as group x chain x draw."""
        problem, step = self.problem, max(1, BLOCK // draws.rate[0].size)
        mean, root = quantities.covariate_spread(problem)
        for start in range(0, self.groups, step):
            groups = slice(start, start + step)
            lines, spread = draws.lines(self.model, groups), (mean[:, groups], root[..., groups])
            found = quantities.of_groups(problem, lines, draws.precision[:, groups], spread)
            if problem.oel is not None:
                median, scatter, *_ = quantities.summaries(family := problem.family)
                with np.errstate(divide="ignore", invalid="ignore"):
                    mu, sigma = (family.to_scale(found[f"{x}_y"]) for x in (median, scatter))
                    limit = family.to_scale(problem.oel[groups, None, None])
                    found["exceedance"] = ndtr((mu - limit) / sigma)
            yield groups, found

    def overall(self, draws: Parameters) -> dict[str, Floats]:
        """The quantities that all groups share, as chain x draw."""
        problem, varying = self.problem, self.model.equations.varying[-1]
        found = {}
        if varying and (self.prior.pools or self.name != "intercept_only"):
            found = quantities.coefficients(problem, draws.overall[-1], "overall_")
            if self.name == "intercept_only":
                found = {"overall_intercept": found["overall_intercept"]}
            found |= quantities.between_groups(problem, draws.between[-1, :varying, :varying])
        return found | quantities.effects(problem, draws.overall[-1])


@record
@dataclass(frozen=True, eq=False)
class StructurePosterior:
    structure: Structure
    method: str
    run: Run
    rows: Rows
    overall_rows: Rows
    decisions: Rows | None

    @classmethod
    def sampled(cls, structure: Structure, method: str, sampling: Sampling) -> Self:
        latest: list[tuple[Rows, Rows, Rows | None]] = []

        def diagnose(draws: Variables) -> dict[str, Diagnosis]:
            latest[:] = [summarised(structure, method, Parameters.of(draws), sampling)]
            return {
                name: Diagnosis(np.fmax.reduce(rows.get(name, "rhat")), np.fmin.reduce(ess))
                for rows in latest[0][:2]
                for name in rows.quantities
                for ess in [rows.get(name, "ess")]
            }

        model = structure.model
        if method == "jags":
            run = sample_jags(
                jags.build_model(model, sampling),
                sampling,
                lambda draws: jags.as_parameters(model, draws),
                diagnose,
            )
        else:
            from nondetect.regression.methods.gibbs import Gibbs

            run = sample(Gibbs(model, sampling), sampling, diagnose=diagnose)
        found = cls(structure, method, run, *latest[0])
        if found.decisions and found.assessment and (checks := found.assessment.checked):
            checks.note(found.decisions, ["risk"])
        return found

    @property
    def parameters(self) -> Parameters:
        return Parameters.of(self.run.draws)

    @property
    def unlike(self) -> Bools:
        """The groups that pooling cannot describe."""
        return self.rows.noted(UNLIKE.code)

    @cached_property
    def assessment(self) -> Assessment | None:
        problem = self.structure.problem
        if self.decisions is None or problem.oel is None:
            return None
        over, risk = Over.of(problem.y, problem.oel), self.decisions.get("risk")
        lone = (problem.y.count() == 1) & (over.count == 0)  # Its spread is borrowed whole.
        blind = np.all([m.count(~m.below) == 0 for m in problem.measured], axis=0)
        mild = risk < PROBLEMATIC_FROM
        # Non-detects of y speak for themselves, but those of x alone do not.
        unfounded = lone | (blind & (problem.y.count(~problem.y.missing) == 0))
        return Assessment(
            data=problem.y,
            oel=problem.oel,
            over=over,
            statistic=f"95th percentile of {problem.y.name}",
            risk=risk,
            size=self.rows.get("p95_y"),
            most_exceedance=self.rows.get("exceedance", "upper"),
            undecided=(unfounded & ~np.isnan(risk)) | (self.unlike & mild),
            checked=problem.checks,
            level=problem.level,
        )

    def draws(self) -> Draws:
        """Each quantity as chain x draw, and then group if there are several."""
        groups, shape = self.structure.groups, self.parameters.rate.shape[1:]
        found = {name: np.empty((*shape, groups)) for name in self.rows.quantities}
        for block, values in self.structure.by_group(self.parameters):
            for name in found:
                found[name][..., block] = np.moveaxis(values[name], 0, -1)
        for name in found:
            found[name][..., np.isnan(self.rows.get(name, "ess"))] = np.nan
        own = {name: x if groups > 1 else x[..., 0] for name, x in found.items()}
        dims = dict.fromkeys(own if groups > 1 else (), ("group",))
        shared, names = self.structure.overall(self.parameters), self.structure.problem.y.names
        return Draws(own | shared, dims, {"group": names})


def summarised(
    structure: Structure, method: str, draws: Parameters, sampling: Sampling
) -> tuple[Rows, Rows, Rows | None]:
    problem, oel = structure.problem, structure.problem.oel
    rows, withheld = structure.empty_rows(method)
    decisions = Rows.empty(method, ["risk", *AIHA.names()], structure.groups)
    for groups, values in structure.by_group(draws):
        _fill(problem, rows, groups, values)
        if oel is not None:
            fractions = _fractions(problem.y, values["p95_y"], oel[groups, None, None])
            shares = np.array([AIHA.shares(fraction) for fraction in fractions]).T
            decisions.figures[ESTIMATE, :, groups] = shares[-1], *shares
    rows.figures[:, withheld] = np.nan
    if structure.groups > 1:
        withhold_unlike(problem, rows)
    shared = {name: x[None] for name, x in structure.overall(draws).items()}
    overall = Rows.empty(method, list(shared))
    note_adjustment(problem, overall)
    _fill(problem, overall, slice(None), shared)
    for part in (rows, overall):
        note_priors(problem, structure.model, draws, part)
        mark_unconverged(part, draws.rate.shape[-1], withhold=sampling.draws is None)
    decisions.notes[:] = rows.notes[rows.quantities.index("p95_y")]
    for part in (rows, overall):
        part.note_missing_moments(part.quantities)
    if oel is None:
        return rows, overall, None
    decisions.figures[..., np.isnan(rows.get("p95_y") + oel)] = np.nan
    decisions.note("No single exposure limit applies.", np.isnan(oel))
    return rows, overall, decisions


def _fractions(y: Measurements, p95: Floats, oel: Floats) -> Floats:
    """Of the limit. For decibels, categories are of sound energy, in whole steps as in `decide`."""
    if not is_decibels(y.unit):
        return p95 / oel
    steps = np.round(10 * np.log10(AIHA.cuts))
    return np.append(AIHA.cuts, np.inf)[np.searchsorted(steps, p95 - oel)]


def _fill(problem: RegressionData, rows: Rows, groups: slice, values: Mapping[str, Floats]) -> None:
    for name in rows.quantities:
        long_tailed = quantities.is_positive(problem, name) or name.startswith("variance")
        fill_from_draws(rows, name, groups, values[name], problem.level, long_tailed)
