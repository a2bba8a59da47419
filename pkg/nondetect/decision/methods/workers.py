"""Repeated measurements on workers: jags_models/decision_workers.jags."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from nondetect.bridges.dinterval import Censored
from nondetect.bridges.files import model_text
from nondetect.bridges.jags import Model
from nondetect.decision.inputs.question import Question
from nondetect.decision.methods.answer import empty_rows
from nondetect.decision.methods.error import error_table
from nondetect.decision.methods.jags import error_data, fill_sampled, true_values
from nondetect.decision.methods.priors import Smooth
from nondetect.linear.design import Design, RandomEffect
from nondetect.linear.posterior import LinearRun, sample_posterior
from nondetect.linear.standard import Standardised
from nondetect.measurements import Floats, Ints
from nondetect.numerics.quantities import distinct_scores
from nondetect.numerics.sufficient import mean_and_squares
from nondetect.records import record
from nondetect.results.draws import Diagnosis, Variables, diagnose
from nondetect.results.notes import NOT_CONVERGED, Note
from nondetect.results.sampling import Run, Sampling, sample_jags
from nondetect.results.table import FIGURES, INTERVAL, Rows, quantile_levels

BETWEEN_PRIOR = -0.8786, 1.634**-0.5  # Expostats's mean and SD of each log sigma
WITHIN_PRIOR = -0.4106, 1.9002**-0.5
MOST_OVEREXPOSED = 0.2  # of the workers, for `risk_individual`


@record
@dataclass(frozen=True, eq=False)
class Crew:
    """One group's measurements, with the worker of each, from 0."""

    question: Question
    worker: Ints
    names: NDArray[Any]
    method: str
    sampling: Sampling

    @cached_property
    def prior(self) -> Floats:
        """The range of mu, then the mean and SD of log sigma between and within."""
        usual = Smooth.expostats(self.question)
        spreads = [*BETWEEN_PRIOR, *WITHIN_PRIOR]
        if not self.question.family.on_logs and usual.log_sigma is not None:
            spreads = [*usual.log_sigma[:, 0]] * 2
        return np.array([*usual.box.mu[:, 0], *spreads])

    def start(self, rng: np.random.Generator) -> Floats:
        """A state for one chain, apart from the others'."""
        data = self.question.sufficient
        spread = data.spread[0] or 1.0
        level, _ = mean_and_squares(
            self.question.normal.recorded, self.worker, np.bincount(self.worker)
        )
        mu = data.centre[0] + spread * rng.uniform(-1, 1)
        return np.array([mu, *(np.log(spread) + rng.uniform([-1.5, -0.3], [0.5, 0.7])), *level])

    def model(self) -> Model:
        data, noisy = self.question.normal, self.question.error_cv is not None
        anywhere = np.full(len(data), np.inf)
        censored = Censored(-anywhere, anywhere) if noisy else Censored(data.lower, data.upper)
        inits = []
        for rng in self.sampling.generators():
            mu, between, within, *level = self.start(rng)
            days = np.array(level)[self.worker], np.exp(within), rng
            y = true_values(data, *days) if noisy else censored.inits(*days)
            inits.append(
                {"mu": mu, "log_between": between, "log_within": within, "level": level, "y": y}
            )
        design: dict[str, Any] = {
            "n": len(data),
            "n_workers": len(self.names),
            "worker": self.worker + 1,
        }
        prior = zip(
            ("mu_range", "between_prior", "within_prior"), self.prior.reshape(3, 2), strict=True
        )
        return Model(
            model_text("decision_workers"),
            censored.data() | error_data(self.question) | design | dict(prior),
            inits,
            self.sampling.chain_seeds(),
            monitor=["mu", "log_between", "log_within", "level"],
        )

    def linear_model(self) -> Standardised:
        """The same model, as a random intercept for each worker."""
        data, ones = self.question.normal, np.ones(len(self.worker))
        design = Design(data.lower, data.upper, ones[:, None], [RandomEffect(self.worker, ones)])
        mu_range, between, within = self.prior.reshape(3, 2)
        model = Standardised.of(design, self.question.family.on_logs)
        if self.question.error_cv:
            model = replace(model, noise=error_table(self.question.error_cv))
        return model.with_priors(mu_range, np.array([within, between]))

    def sampled(self) -> LinearRun:
        if self.method == "jags":
            return LinearRun(sample_jags(self.model(), self.sampling, self._report, self._diagnose))

        def report(draws: Variables) -> Variables:
            mu, (within, between) = draws["effect"], np.log(np.moveaxis(draws["spread"], 2, 0))
            own = {"mu": mu[..., 0], "log_between": between, "log_within": within}
            return self._report(own | {"level": mu + draws["level"]})

        return sample_posterior(self.linear_model(), "hmc", self.sampling, report, self._diagnose)

    def run(self) -> Run:
        return self.sampled().run

    def _report(self, draws: Variables) -> Variables:
        question, mu = self.question, draws["mu"]
        between, within = np.exp(draws["log_between"]), np.exp(draws["log_within"])
        sigma = np.hypot(between, within)
        room = question.score_at(1.0) - mu - question.statistic.shift(within)
        link = question.family.from_scale
        own = [
            link(between),
            link(within),
            (between / sigma) ** 2,
            link(2 * ndtri(0.9) * between),
            ndtr(-room / between),
        ]
        return {
            **{name: quantity(mu, sigma) for name, quantity in question.quantities.items()},
            **dict(zip(crew_quantities(question), own, strict=True)),
            "level": draws["level"].reshape(*mu.shape, -1),
        }

    def _diagnose(self, draws: Variables) -> dict[str, Diagnosis]:
        between, within, rho, ratio, share = crew_quantities(self.question)
        same = distinct_scores(self.question.quantities) | {ratio: between}
        same |= {name: name for name in (between, within, rho, share)}
        found = diagnose({name: draws[name] for name in same.values()})
        return {name: found[first] for name, first in same.items()}

    def summarised(self) -> tuple[Rows, Rows, Run]:
        """The group's rows, each worker's, and the run without the workers' levels."""
        question, found = self.question, self.sampled()
        run, level = found.run, found.run.draws["level"]
        run = replace(run, draws={name: x for name, x in run.draws.items() if name != "level"})
        rows = fill_sampled(crew_rows(question, self.method), question, run)
        if found.warning:
            rows.note(found.warning)
        share = "share_overexposed"
        if not np.isnan(rows.get(share)[0]):
            rows.fill("risk_individual", estimate=(run.draws[share] > MOST_OVEREXPOSED).mean())
        within = run.draws[crew_quantities(question)[1]]
        each = self._each_worker(level, question.family.to_scale(within))
        if not run.converged:
            each.note(Note(NOT_CONVERGED, "NOT CONVERGED: see the group's rows."))
        return rows, each, run

    def _each_worker(self, level: Floats, within: Floats) -> Rows:
        question, data = self.question, replace(self.question.data, group=self.worker)
        level, within = level.reshape(-1, len(self.names)), within.reshape(-1, 1)
        shown = {name: q for name, q in question.quantities.items() if not q.is_spread}
        shown.pop("meanlog", None)
        named = [f"worker_{name}" for name in ("n", *shown, "risk")]
        rows = Rows.empty(self.method, named, len(self.names))
        rows.fill("worker_n", estimate=data.count())
        nothing = question.sufficient.n_located[0] == 0
        for name, quantity in shown.items():
            draws = np.sort(quantity(level, within).T)
            at = (quantile_levels(question.level) * len(level)).astype(int)
            figures = dict(zip(FIGURES[INTERVAL], draws[:, at].T, strict=True))
            side = "upper" if data.below.all() else "lower"
            rows.fill(f"worker_{name}", **({side: figures[side]} if nothing else figures))
        over = question.classified(level, within) > question.oel
        rows.fill("worker_risk", estimate=over.mean(axis=0))
        return rows


def crew_quantities(question: Question) -> list[str]:
    spread, gap = ("gsd", "r_ratio") if question.family.on_logs else ("sigma", "r_difference")
    return [f"{spread}_between", f"{spread}_within", "rho", gap, "share_overexposed"]


def crew_rows(question: Question, method: str) -> Rows:
    return empty_rows(question, method, *crew_quantities(question), "risk_individual")
