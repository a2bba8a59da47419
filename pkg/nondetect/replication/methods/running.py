"""Run the translated model, from starts that work and with the samplers that suit it."""

import re
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from nondetect.bridges import jags
from nondetect.errors import EngineError, InputError
from nondetect.measurements import Floats
from nondetect.replication.inputs.draft import Draft, above, names_in
from nondetect.replication.inputs.syntax import RESERVED, Expr, Program, in_jags
from nondetect.replication.methods.bounds import is_data
from nondetect.replication.methods.deviance import at_means
from nondetect.replication.methods.monitors import Monitors
from nondetect.replication.methods.pointing import pointed
from nondetect.replication.methods.starts import Starts
from nondetect.results.draws import diagnose
from nondetect.results.sampling import MOST_STORED, Run, Sampling, sample

MOST_AT_ONCE = 5_000_000  # numbers of one chain, fetched before the unwanted ones are dropped
IMPOSSIBLE = re.compile(r"in node (?:\W*([\w.]+))?|Invalid parent|Slicer stuck|log density")
TEST_ITERATIONS = 20
# JAGS moves these by Metropolis steps, which stay as they were tuned, even on the way in.
VECTORS = ("dmnorm", "dmnorm.vcov", "ddirch")
USUAL_ADAPT, LONG_ADAPT = 500, 20_000
UNTUNED_DRAWS, UNTUNED_ESS = 4000, 100
# The trial of the glm module has one chain, which grows until its ESS can be told from noise.
TRIAL_ADAPT, TRIAL_DRAWS = 100, (400, 1200, 3600)
GOOD_ENOUGH, TELLING, WORTHWHILE = 40, 40, 2
GLM_OUTCOMES = ("dnorm", "dbern", "dbin", "dpois", "dt", "dlogis", "dmnorm")


class _UntunedError(Exception):
    """The chains mix slowly, and longer tuning may cure that."""


@dataclass(eq=False)
class Job:
    """A translated model, with what is needed to run it.

    Attributes:
        adapt: None leaves it to the job.
        averaged: Variables of which only the posterior means are wanted.
        account: Sentences on what had to be chosen along the way.
    """

    draft: Draft
    starts: Starts
    monitors: Monitors
    sampling: Sampling
    adapt: int | None
    modules: Sequence[str]
    averaged: Sequence[str] = ()
    thin: int = 1
    means: dict[str, Floats] = field(default_factory=dict)
    account: list[str] = field(default_factory=list)
    _mendable: bool = False

    def model(self) -> jags.Model:
        draft, starts, used = self.draft, self.starts, names_in(self.draft.program)
        for relation in draft.program.relations:
            for name in {relation.name, *(read.text for read in relation.reads())} & RESERVED:
                draft.note(relation.line, f"{name} is {in_jags(name)}", "JAGS reserves the word.")
        return jags.Model(
            str(_renamed(draft.program)),
            _for_jags(draft.data, used),
            [_for_jags(each, used) for each in starts.inits],
            starts.seeds,
            [in_jags(name) for name in dict.fromkeys([*self.monitors.chosen, *self.averaged])],
            USUAL_ADAPT if self.adapt is None else self.adapt,
            self.modules,
            starts.generators,
        )

    def run(self, try_glm: bool) -> Run:
        """BUGS can start at values of probability zero, and JAGS cannot: others are then found."""
        sampling = self.sampling
        if self.monitors.size * sampling.chains * (sampling.draws or 1000) > MOST_STORED:
            raise InputError(
                f"{self.monitors.size:,} nodes would need more than {MOST_STORED:,} stored draws. "
                "Monitor fewer nodes, or ask for fewer draws."
            )
        remedies, first = iter([self._prune, self._mend, self._narrow]), None
        while True:
            try:
                return self._sampled(try_glm)
            except EngineError as error:
                first = first or pointed(error, self.draft)
                if not (IMPOSSIBLE.search(str(error)) and any(remedy() for remedy in remedies)):
                    raise first from None

    def deviance_at_means(self) -> float:
        program, data = at_means(self.draft, self.means)
        code, data = str(_renamed(program)), _for_jags(data, data)
        model = jags.Model(code, data, [{}], [1], ["deviance"], 0, self.modules)
        try:
            with jags.Chains(model, 1) as chains:
                return chains.draw(1, _unwatched)["deviance"].item()
        except EngineError:  # The means need not be possible values.
            return np.nan

    def _sampled(self, try_glm: bool) -> Run:
        model = self.model()
        if try_glm and self._glm_mixes_better(model):
            with suppress(EngineError):
                run = self._sampled_as(replace(model, modules=[*model.modules, "glm"]))
                self.account.append("JAGS's glm module was used, as it mixed better in a trial.")
                return run
        return self._sampled_as(model)

    def _sampled_as(self, model: jags.Model) -> Run:
        def review(run: Run) -> None:
            slow = any(each.ess < UNTUNED_ESS for each in run.diagnoses.values())
            may_retune = self.adapt is None and model.adapt < LONG_ADAPT
            if may_retune and slow and run.length >= UNTUNED_DRAWS and self._has_unknown(VECTORS):
                raise _UntunedError

        try:
            with jags.Chains(model, self.sampling.workers) as chains:
                sampler = _Selecting(chains, self.monitors, self.averaged, self.thin)
                run = sample(sampler, self.sampling, model=model, open_ended=True, review=review)
        except _UntunedError:
            said = f"Mixing was slow, so the chains began again with {LONG_ADAPT:,} tuning steps."
            print(said, file=sys.stderr)
            self.account.append(said)
            return self._sampled_as(replace(model, adapt=LONG_ADAPT))
        self.means = {name: total / sampler.done for name, total in sampler.totals.items()}
        return run

    def _has_unknown(self, distributions: Collection[str]) -> bool:
        random = (relation for relation in self.draft.program.relations if relation.random)
        return any(r.value.text in distributions and not is_data(self.draft, r) for r in random)

    def _glm_mixes_better(self, model: jags.Model) -> bool:
        outcomes = {r.value.text for r in self.draft.program.relations if r.random and r.loops}
        if not (self._has_unknown(("dnorm", "dmnorm")) and outcomes & set(GLM_OUTCOMES)):
            return False
        for draws in TRIAL_DRAWS:
            if (plain := self._trial(model, draws)) >= GOOD_ENOUGH * draws / TRIAL_DRAWS[0]:
                return False
            try:
                glm = self._trial(replace(model, modules=[*model.modules, "glm"]), draws)
            except EngineError:
                return False
            if glm == plain or max(glm, plain) >= TELLING:  # Equal, if it took over no node.
                break
        return glm > WORTHWHILE * plain

    def _trial(self, model: jags.Model, length: int) -> float:
        """The ESS of the slowest node."""
        with jags.Chains(_one_chain(model, 0, TRIAL_ADAPT), 1) as chains:
            draws = _Selecting(chains, self.monitors).draw(length, _unwatched)
        return float(np.fmin.reduce([np.inf, *(each.ess for each in diagnose(draws).values())]))

    def _prune(self) -> bool:
        """JAGS works out even nodes that nothing uses, and stops if one is undefined at first."""
        draft = self.draft
        random = [relation.name for relation in draft.program.relations if relation.random]
        needed = above(draft.program, [*random, *self.monitors.chosen])
        needed |= names_in(Program([], draft.program.declared))
        unused = [relation for relation in draft.program.relations if relation.name not in needed]
        for relation in unused:
            draft.note(relation.line, f"{relation.target} is left out", "Nothing uses it.")
        draft.revise(lambda relation: [] if relation in unused else [relation])
        return bool(unused)

    def _mend(self) -> bool:
        model, used = self.model(), names_in(self.draft.program)

        def fault(chain: int, inits: Mapping[str, Floats]) -> str | None:
            alone = _one_chain(model, chain, TEST_ITERATIONS)
            try:
                with jags.Chains(replace(alone, inits=[_for_jags(inits, used)]), 1):
                    return None
            except EngineError as error:
                failure = IMPOSSIBLE.search(str(error))
                return (failure and failure[1]) or ""

        self._mendable = self.starts.mend(fault)
        return self._mendable

    def _narrow(self) -> bool:
        if not self._mendable:
            return False
        self.starts.narrow()
        return self._mend()


def _unwatched(_: int) -> None:
    pass


def _for_jags(values: Mapping[str, Floats], used: Collection[str]) -> dict[str, Floats]:
    return {in_jags(name): x for name, x in values.items() if name in used}


def _one_chain(model: jags.Model, chain: int, adapt: int) -> jags.Model:
    inits, generator, seed = model.starts()[chain]
    return replace(model, inits=[inits], generators=[generator], seeds=[seed], adapt=adapt)


@dataclass
class _Selecting:
    """JAGS monitors whole variables, so one element of a large one must be picked out early."""

    chains: jags.Chains
    monitors: Monitors
    averaged: Sequence[str] = ()
    thin: int = 1
    totals: dict[str, Floats] = field(default_factory=dict)
    done: int = 0

    def burn(self, iterations: int, advance: Callable[[int], None]) -> None:
        self.chains.burn(iterations, advance)

    def draw(self, iterations: int, advance: Callable[[int], None]) -> dict[str, Floats]:
        width = self.thin * sum(mask.size for mask in self.monitors.chosen.values())
        step = max(1, MOST_AT_ONCE // width)
        parts = []
        for done in range(0, iterations, step):
            draws = self._thinned(size := min(step, iterations - done), advance)
            parts.append(self.monitors.report(draws))
            for name in self.averaged:
                total = draws[in_jags(name)].mean(axis=0).sum(axis=0)
                self.totals[name] = self.totals.get(name, 0) + total
            self.done += size
        return {name: np.concatenate([part[name] for part in parts], axis=1) for name in parts[0]}

    def _thinned(self, size: int, advance: Callable[[int], None]) -> dict[str, Floats]:
        if self.thin == 1:
            return self.chains.draw(size, advance)
        draws = self.chains.draw(size * self.thin, _unwatched)
        advance(size)
        return {name: x[:, self.thin - 1 :: self.thin].copy() for name, x in draws.items()}


def _renamed(program: Program) -> Program:
    def renamed(node: Expr, _: int) -> Expr:
        return replace(node, text=in_jags(node.text)) if node.kind == "variable" else node

    return replace(program, relations=[r.rewrite(renamed) for r in program.relations])
