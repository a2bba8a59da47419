"""The decision for every group under one prior."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nondetect.bridges.jags import Model
from nondetect.decision.inputs.judgement import favoured
from nondetect.decision.inputs.question import Question
from nondetect.decision.methods import exact
from nondetect.decision.methods.bounds import Bounds, papers_box, ranges, uniform_box
from nondetect.decision.methods.en689 import far_below
from nondetect.decision.methods.jags import build_model, fill_sampled, run_jags
from nondetect.decision.methods.priors import Banded, Prior, Smooth
from nondetect.measurements import Bools, Floats, Ints
from nondetect.records import record
from nondetect.results.assessment import Assessment, verdict
from nondetect.results.draws import Variables
from nondetect.results.groups import fill_groups, group_sampling
from nondetect.results.notes import NO_VALUES, Note
from nondetect.results.sampling import FIRST_DRAWS, Run, Sampling
from nondetect.results.table import Rows
from nondetect.univariate.caveats import qualify_posterior, with_posterior
from nondetect.words import ACCEPTABLE_BELOW, PROBLEMATIC_FROM

# The data conflict with a judgement if they favour another category this many times over.
CONFLICTING_ODDS = 3
FEWEST_SAMPLES = 3  # as in EN 689; fewer non-detects must pass under the cautious prior too
VERDICT = "verdict"  # the code of the notes that findings give in full
EQUAL_WEIGHTS = Note(VERDICT, "No judgement favours a category, so the weights are equal.")
NO_WEIGHTS = Note(VERDICT, "This prior has no weights to set equal, so this is the posterior.")


@record
@dataclass(frozen=True, eq=False)
class Answer:
    """`run` is set if chains ran for the only group."""

    name: str
    prior: Prior
    rows: Rows
    fitted: Bools
    sampling: Sampling
    bounds: Bounds | None = None
    run: Run | None = None

    @property
    def question(self) -> Question:
        return self.prior.question

    @property
    def label(self) -> str:
        """What tells it from the other answers of a decision."""
        return self.question.label or self.name

    @property
    def judged(self) -> bool:
        return isinstance(self.prior, Banded) and self.question.weights is not None

    def chart(self, prefix: str = "") -> Floats:
        """Category x group, for the prefix "prior_", "likelihood_" or none."""
        return np.array([self.rows.get(name) for name in self.question.categories.names(prefix)])

    @cached_property
    def conflict(self) -> Bools:
        """Where the data reject the likeliest judged category, or it hides an overexposure."""
        if not (self.judged and self.bounds):
            return np.zeros_like(self.fitted)
        weights, likelihood = self.prior.weights, self.chart("likelihood_")
        support = np.where(weights == weights.max(axis=0), likelihood, 0).max(axis=0)
        rejected = CONFLICTING_ODDS * support < likelihood.max(axis=0)
        judged_under_limit = (
            np.append(self.question.categories.cuts, np.inf)[favoured(weights)] <= 1
        )
        masks = self._masks_overexposure(self.bounds.risk_alone) & ~self.uninformative
        return self.question.weighted & (rejected | (judged_under_limit & masks))

    def _masks_overexposure(self, alone: Floats) -> Bools:
        """Where the weights take a risk that the data give alone down too far."""
        risk = self.rows.get("risk")
        likely_but_passed = (alone >= 0.5) & (risk < PROBLEMATIC_FROM)
        two_verdicts_lower = (alone >= PROBLEMATIC_FROM) & (risk < ACCEPTABLE_BELOW)
        # Once a sample is above the limit, a milder verdict or half the risk is too far.
        worrying = (self.question.over.count > 0) & (alone >= np.maximum(risk, ACCEPTABLE_BELOW))
        softened = (verdict(risk) != verdict(alone)) | (risk < alone / 2)
        return likely_but_passed | two_verdicts_lower | (worrying & softened)

    @cached_property
    def cautious_risk(self) -> Floats:
        """For groups without detects, the risk under `fit`'s prior.

        A uniform mu puts most of its mass far below any detection limit, so even non-detects
        with limits above the OEL would pass as acceptable.
        """
        question, data = self.question, self.question.sufficient
        risk = np.full(len(self.fitted), np.nan)
        groups = np.flatnonzero(self.fitted & (data.n_below == data.n))
        if len(groups):
            for block in exact.blocks_under(question, question.fit_prior.pieces(), groups, {}):
                found = exact.risk_of(question, block.posterior)
                risk[block.posterior.groups[block.final]] = found[block.final]
        return risk

    @cached_property
    def uninformative(self) -> Bools:
        """Where nothing was detected, and the detection limits are too high for that to help."""
        few = self.question.sufficient.n < FEWEST_SAMPLES
        return self.cautious_risk >= np.where(few, ACCEPTABLE_BELOW, PROBLEMATIC_FROM)

    @cached_property
    def blind(self) -> Bools:
        """Where nothing was detected or judged, so that any estimate would be the prior's."""
        return ~np.isnan(self.cautious_risk) & ~(self.judged & self.question.weighted)

    @cached_property
    def judged_cautiously(self) -> Bools:
        """Where the verdict is that of the cautious risk. Detection limits far below the exposure
        limit pass without it, as they would if they were detects."""
        if not (self.question.checked and self.blind.any()):
            return np.zeros_like(self.fitted)
        return self.blind & ~far_below(self.question)

    @cached_property
    def supported_chart(self) -> Floats:
        """The posterior's chart, without the groups whose samples cannot bear it out."""
        return np.where(self.blind | self.assessment.overturned, np.nan, self.chart())

    @cached_property
    def category(self) -> Ints:
        """The place of the likeliest. Non-detects cannot tell apart those below their limit."""
        question = self.question
        lowest = (question.borders < question.sampled.ceiling - 1e-12).sum(axis=0)
        return np.where(self.blind, lowest, np.nan_to_num(self.chart()).argmax(axis=0))

    @cached_property
    def assessment(self) -> Assessment:
        """On the risk to act on: in a conflict the greater, and if blind the cautious one."""
        question, rows = self.question, self.rows
        unproven = self.uninformative & ~(self.judged & question.weighted) & ~self.conflict
        risk = np.where(unproven | self.judged_cautiously, self.cautious_risk, rows.get("risk"))
        if self.bounds:
            risk = np.where(self.conflict, np.fmax(risk, self.bounds.risk_alone), risk)
        return Assessment(
            data=question.data,
            oel=question.oel,
            over=question.over,
            statistic=question.statistic.words,
            risk=risk,
            size=rows.get(question.statistic.name),
            most_exceedance=rows.get("exceedance", "upper"),
            undecided=unproven,
            checked=question.checks,
            level=question.level,
            unlimited=question.unlimited,
        )

    @cached_property
    def verdicts(self) -> NDArray[Any]:
        """The assessment's word for each group, or "conflict"."""
        return np.where(self.conflict, "conflict", self.assessment.verdicts)

    @cached_property
    def data_only(self) -> "Answer":
        """The answer that leaves the weights out."""
        question = replace(self.question, weights=None, gm_range=None, gsd_range=None)
        return answer(question, "expostats", "exact", self.sampling, None)

    def sampling_for(self, group: int) -> Sampling:
        if len(self.fitted) == 1:
            return self.sampling
        own = group_sampling(self.sampling, self.question.data.names[group])
        return replace(own, jobs=self.sampling.jobs)

    def draws(self, group: int, size: int | None = None) -> Variables:
        """Of each quantity: the chains' if they ran, or else about `size` independent ones."""
        if self.run:
            return self.run.draws
        sampling = self.sampling_for(group)
        length = size // sampling.chains if size else sampling.draws or FIRST_DRAWS
        rng = np.random.default_rng(sampling.seed)
        found = exact.exact_draws(self.prior, group, sampling.chains * length, rng)
        mu, sigma = np.reshape(found, (2, sampling.chains, length))
        return {name: q(mu, sigma, group) for name, q in self.question.quantities.items()}

    def model(self, group: int) -> Model:
        return build_model(self.prior.only(group), self.sampling_for(group))

    def workers(self) -> pd.DataFrame | None:
        """Rows for each worker, if there are any."""
        return None

    def worker_risks(self) -> list[tuple[int, str, float]]:
        """Each worker's group, name and own risk."""
        return []


def empty_rows(question: Question, method: str, *more: str) -> Rows:
    limits = [f"{name}_{end}" for name in exact.limited(question) for end in exact.UPPER_LIMITS]
    names = [*question.quantities, *limits, "risk", *question.categories.names(), *more]
    return Rows.empty(method, names, len(question.oel))


def answerable(question: Question, rows: Rows) -> Bools:
    """The groups that can have a posterior. The rest get a note."""
    fitted, empty = with_posterior(question, rows), question.sampled.n == 0
    for group in np.flatnonzero(empty).tolist():
        rows.note_only(question.data.faults.get(group, NO_VALUES), group)
    return fitted & ~empty


def chosen_prior(question: Question, name: str, groups: Ints) -> tuple[Prior, Bounds | None]:
    if name == "expostats":
        usual = Smooth.expostats(question)
        return replace(usual, box=usual.box.under_user(question)), None
    if name == "uniform":
        bounds = Bounds.around(question, uniform_box(question), groups)
        return Smooth(question, bounds.box, None), bounds
    bounds = Bounds.around(question, papers_box(question), groups)
    return Banded(question, bounds.box, name), bounds


def answer(
    question: Question, name: str, method: str, sampling: Sampling, scheduler: str | None
) -> Answer:
    categories = question.categories
    charts = [*categories.names("prior_"), *categories.names("likelihood_")]
    alone = [] if question.weights is None else ["risk_data_only"]
    rows = empty_rows(question, method, *charts, *alone)
    fitted = answerable(question, rows)
    groups = np.flatnonzero(fitted)
    prior, bounds = chosen_prior(question, name, groups)
    exact.fill_exact(rows, prior, groups)
    exact.fill_chart(rows, question, "prior_", prior.weights, np.arange(len(fitted)))
    if question.weights is not None:
        rows.fill("risk_data_only", estimate=bounds.risk_alone if bounds else rows.get("risk"))
    found = Answer(name, prior, rows, fitted, sampling, bounds)
    if method == "jags" and len(groups):
        found = replace(found, run=_by_jags(found, groups, scheduler))
        rows.note(Note(VERDICT, "By integration."), fitted, categories.names("likelihood_"))
    if isinstance(prior, Smooth):
        rows.note(NO_WEIGHTS, fitted, categories.names("likelihood_"))
    annotate(found)
    return found


def _by_jags(found: Answer, groups: Ints, scheduler: str | None) -> Run | None:
    """Replace the posterior's rows."""
    question, rows, sampling = found.question, found.rows, found.sampling
    if len(found.fitted) == 1:
        run = run_jags(found.prior.only(0), sampling)
        fill_sampled(rows, question, run)
        return run
    names = question.data.names
    tasks = [(found.prior.only(g), group_sampling(sampling, names[g])) for g in groups]
    sampled = Rows.empty("jags", empty_rows(question, "jags").quantities, len(groups))
    fill_groups(sampled, _group_by_jags, tasks, sampling.jobs, scheduler)
    first = len(sampled.quantities)
    rows.figures[:, :first, groups], rows.notes[:first, groups] = sampled.figures, sampled.notes
    return None


def _group_by_jags(task: tuple[Prior, Sampling]) -> Rows:
    question = task[0].question
    return fill_sampled(empty_rows(question, "jags"), question, run_jags(*task))


def annotate(found: Answer) -> None:
    """Empty what would only echo the prior, and put the verdict and its warnings in the notes."""
    question, rows, data = found.question, found.rows, found.question.sufficient
    qualify_posterior(question, rows, found.fitted)
    for name in exact.limited(question):
        for end in exact.UPPER_LIMITS:
            # Below the lowest detection limit, only the prior has a say.
            size = question.family.to_scale(rows.get(f"{name}_{end}").clip(min=1e-300))
            unknown = (data.n_above == data.n) | (found.blind & (size < data.ceiling))
            rows.fill(f"{name}_{end}", unknown, estimate=np.nan)
    rows.note_missing_moments(list(question.quantities))
    if found.judged and not len(question.data):
        _from_prior_alone(found)
    overturned = found.assessment.overturned & ~found.conflict
    for word in set(found.verdicts.tolist()) - {""}:
        said = {
            "conflict": f"Verdict: {question.source} and data conflict. See risk_data_only.",
            "undecided": "Verdict: undecided, since the detection limits are too high.",
        }.get(word, f"Verdict: {word}.")
        rows.note(Note(VERDICT, said), (found.verdicts == word) & ~overturned, ["risk"])
    differs = found.judged_cautiously & (found.verdicts == "tolerable")
    rows.note(Note(VERDICT, "It rests on risk_cautious."), differs, ["risk"])
    rows.note(Note(VERDICT, "Verdict: undecided, since a check failed."), overturned, ["risk"])
    if checks := found.assessment.checked:
        checks.note(rows, ["risk", question.statistic.name])
    over = Note(VERDICT, "A sample is above the exposure limit.")
    rows.note(over, question.over.count > 0, ["risk"])
    if found.judged:
        rows.note(EQUAL_WEIGHTS, found.fitted & ~question.weighted, ["risk"])
    if found.bounds:
        for group in np.flatnonzero(found.bounds.widened).tolist():
            wider = ranges(question, found.bounds.box, group)
            said = f"The data pressed against the prior's bounds, which were widened to {wider}."
            rows.note(Note(VERDICT, said), group, ["risk"])


def _from_prior_alone(found: Answer) -> None:
    question, rows, weights = found.question, found.rows, found.prior.weights
    exact.fill_chart(rows, question, "", weights, np.arange(len(found.fitted)))
    if (risk := exact.share_over_limit(question, weights)) is not None:
        rows.fill("risk", estimate=risk)
