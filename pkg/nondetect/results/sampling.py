"""How long a sampler runs: for the draws that were asked for, or until it has converged."""

import math
import secrets
import warnings
from collections.abc import Callable, Collection
from dataclasses import astuple, dataclass, field, replace
from typing import Annotated, Protocol, Self

import numpy as np

from nondetect.bridges import jags
from nondetect.errors import NondetectWarning, spelt
from nondetect.measurements import Floats
from nondetect.options import Count
from nondetect.records import record
from nondetect.results.draws import (
    ESS_ABOVE,
    Diagnosis,
    Variables,
    diagnose,
    in_batches,
    mark_unconverged,
    not_converged,
    posterior_figures,
    scalars,
)
from nondetect.results.notes import Note
from nondetect.results.outlook import UNFINISHED, Clock, Outlook, unfinished
from nondetect.results.progress import progress_bar
from nondetect.results.table import DIAGNOSTICS, POSTERIOR, Rows

FIRST_DRAWS = 1000
EXPORTED_DRAWS = 10_000  # a chain, for the JAGS form of a result that needed no sampler
MOST_DRAWS = 100_000  # a chain, when the user gives no number
LEAST_UNFINISHED = 10  # draws a chain, with fewer of which Ctrl-C leaves nothing
MOST_STORED = 200_000_000  # numbers, of all chains and variables


def _running(help: str, least: int, most: int) -> Count:
    return Count(help, least, most, section="running")


@record
@dataclass(frozen=True)
class Sampling:
    """The options that every sampler shares."""

    seed: Annotated[
        int,
        _running("Makes the draws repeatable. By default one is chosen and reported.", 0, 2**63),
    ] = field(default_factory=lambda: secrets.randbelow(10**9))
    chains: Annotated[int, _running("The number of chains.", 1, 64)] = 4
    draws: Annotated[
        int | None,
        _running(
            "Draws to keep for each chain. By default, as many as convergence needs.", 10, 10**7
        ),
    ] = None
    burn: Annotated[
        int, _running("Iterations to discard at the start of each chain.", 0, 10**7)
    ] = 1000
    jobs: Annotated[
        int | None,
        _running(
            "Worker processes; by default one for each core. Results do not depend on it.", 1, 256
        ),
    ] = None

    @property
    def workers(self) -> int:
        from loky import cpu_count

        return min(self.chains, cpu_count() if self.jobs is None else self.jobs)

    def generators(self) -> list[np.random.Generator]:
        """An independent stream for each chain."""
        return np.random.default_rng(self.seed).spawn(self.chains)

    def chain_seeds(self) -> list[int]:
        return [
            int(word >> 1) for word in np.random.SeedSequence(self.seed).generate_state(self.chains)
        ]


class Sampler(Protocol):
    """Running chains. Each method calls `advance` with the iterations it has just done."""

    def burn(self, iterations: int, advance: Callable[[int], None]) -> None: ...

    def draw(self, iterations: int, advance: Callable[[int], None]) -> dict[str, Floats]: ...


@record
@dataclass(frozen=True, eq=False)
class Recipe:
    """A JAGS run, complete enough to repeat elsewhere."""

    model: jags.Model
    burn: int
    draws: int

    @classmethod
    def of(cls, model: jags.Model, sampling: Sampling, run: "Run | None" = None) -> Self:
        """As long as `run`, if there was one."""
        return cls(model, sampling.burn, run.length if run else sampling.draws or EXPORTED_DRAWS)


@record
@dataclass(frozen=True, eq=False)
class Run:
    """Finished chains. `model` is set if JAGS ran them, and `ended` if they were cut short."""

    draws: Variables
    diagnoses: dict[str, Diagnosis]
    sampling: Sampling
    model: jags.Model | None = None
    ended: Note | None = None

    @property
    def length(self) -> int:
        return next(iter(self.draws.values())).shape[1]

    @property
    def converged(self) -> bool:
        return all(diagnosis.converged for diagnosis in self.diagnoses.values())

    def rows(self, method: str, level: float, long_tailed: Collection[str] = ()) -> Rows:
        """A row for each element. One that has not converged says so."""
        rows, done = Rows.empty(method, [name for name, _ in scalars(self.draws)]), 0
        for names, values in in_batches(self.draws):
            ranked, tailed = np.sort(values.reshape(len(names), -1)), np.isin(names, [*long_tailed])
            part = rows.figures[:, done : (done := done + len(names)), 0]
            part[POSTERIOR] = posterior_figures(ranked, level, tailed)
            part[DIAGNOSTICS] = np.transpose([astuple(self.diagnoses[name]) for name in names])
        mark_unconverged(rows, self.length, withhold=self.sampling.draws is None)
        if self.ended and self.ended.code == UNFINISHED:
            rows.note(self.ended)
        return rows

    def describe(self) -> str:
        rhat = np.fmax.reduce([d.rhat for d in self.diagnoses.values()])
        ess = np.fmin.reduce([d.ess for d in self.diagnoses.values()])
        return (
            f"{self.sampling.chains} chains of {self.length:,} draws, seed {self.sampling.seed}; "
            f"R-hat at most {rhat:.3f}, ESS at least {ess:,.0f}"
            f"{'' if self.converged else ' (NOT CONVERGED)'}."
        )


def sample(
    sampler: Sampler,
    sampling: Sampling,
    report: Callable[[Variables], Variables] = dict,
    diagnose: Callable[[Variables], dict[str, Diagnosis]] = diagnose,
    model: jags.Model | None = None,
    open_ended: bool = False,
    first: int = FIRST_DRAWS,
    review: Callable[[Run], None] = lambda _: None,
) -> Run:
    """Run the chains. `report` turns their variables into those that are kept and must converge.

    A model that is `open_ended` may need any length of time. A long wait is then announced, a
    hopeless run stops early, and Ctrl-C gives the draws that there are. `review` sees the draws
    before each extension, and may end the run with an error of its own.
    """
    wanted, cap = sampling.draws or first, sampling.draws or MOST_DRAWS
    parts: list[Variables] = []
    length, ended = 0, None
    with progress_bar("Sampling") as bar:
        clock = Clock(bar.advance, announces=open_ended)
        bar.extend(sampling.burn + wanted)
        clock.expect(sampling.burn + wanted, f"The first {wanted:,} draws a chain")
        sampler.burn(sampling.burn, clock.advance)
        while True:
            try:
                while length < wanted:
                    size = min(wanted - length, clock.step if open_ended else wanted)
                    parts.append(report(sampler.draw(size, clock.advance)))
                    length += size
                run = _run_of(parts, sampling, diagnose, model)
            except KeyboardInterrupt:
                if not open_ended or length < LEAST_UNFINISHED:
                    raise
                run, ended = _run_of(parts, sampling, diagnose, model), unfinished(length)
                break
            cap = min(cap, MOST_STORED * length // sum(x.size for x in run.draws.values()))
            if run.converged or length >= cap:
                break
            review(run)
            worst = min(d.ess for d in run.diagnoses.values() if not d.converged)
            growth = min(max(1.25 * ESS_ABOVE / max(1, worst), 1.5), 8)
            if open_ended:
                outlook = Outlook.of(run.draws, run.diagnoses, cap)
                if ended := outlook.reason_to_stop():
                    break
                growth = outlook.growth
                clock.expect(min(outlook.needed, cap) - length, outlook.goal)
            step = 100 if open_ended else 500
            wanted = min(cap, step * math.ceil(length * growth / step))
            bar.extend(wanted - length)
    if ended:
        warnings.warn(spelt(ended.text), NondetectWarning, stacklevel=2)
        return replace(run, ended=ended)
    if not run.converged:
        warnings.warn(not_converged(length).text, NondetectWarning, stacklevel=2)
    return run


def _run_of(
    parts: list[Variables],
    sampling: Sampling,
    diagnose: Callable[[Variables], dict[str, Diagnosis]],
    model: jags.Model | None,
) -> Run:
    """Joins the parts in place, so that the draws are held once."""
    if len(parts) > 1:
        parts[:] = [{k: np.concatenate([part[k] for part in parts], axis=1) for k in parts[0]}]
    return Run(parts[0], diagnose(parts[0]), sampling, model)


def sample_jags(
    model: jags.Model,
    sampling: Sampling,
    report: Callable[[Variables], Variables] = dict,
    diagnose: Callable[[Variables], dict[str, Diagnosis]] = diagnose,
) -> Run:
    jags.warm_up(sampling.workers)
    with jags.Chains(model, sampling.workers) as chains:
        return sample(chains, sampling, report, diagnose, model)
