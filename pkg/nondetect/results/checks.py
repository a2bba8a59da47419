"""What the samples say against the model behind a verdict, and the answer that needs no model.

`univariate.adequacy.checks_of` makes the checks, for every verb.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import betaincc, betaincinv

from nondetect.measurements import Bools, Floats, Ints
from nondetect.records import record
from nondetect.results.notes import Note
from nondetect.results.table import INTERVAL, Rows, quantile_levels
from nondetect.words import ACCEPTABLE_BELOW, PROBLEMATIC_FROM, rounded

FAILS_BELOW = 0.01
# With most samples censored the tests have little power, though counting may leave little doubt.
PLAIN_BY_COUNTING, LIKELY_BY_COUNTING = 0.9, 0.5
HOW_CHECKED = (
    "The model was checked for its fit (Shapiro-Francia), for more high samples than it predicts "
    "and, where there were dates, for a rise (Kendall), each at the 1% level. Where a check failed "
    "and a sample was above a tenth of the exposure limit, only a problematic verdict was given."
)
FAILED = "failed_check"  # the code of their notes


@dataclass(frozen=True)
class Check:
    """A failure in a few words and in a sentence, and what to do about it."""

    brief: str
    said: str
    remedy: str


HIGH_SAMPLES = (
    "Find what the highest samples have in common, such as a task, a place or a fault, and judge "
    "that apart."
)
BY_COUNTING = (
    "Where the chance by counting alone is under 5%, go by that: it assumes no distribution."
)
CHECKS = {
    "fit": Check("not {dist}", "The samples do not look {dist}", HIGH_SAMPLES),
    "over": Check(
        "too many above the exposure limit",
        "More samples are above the exposure limit than a {dist} distribution explains",
        HIGH_SAMPLES,
    ),
    "mean": Check(
        "mean of the samples too high",
        "The samples' own mean is higher than a {dist} distribution explains",
        HIGH_SAMPLES,
    ),
    "samples": Check(
        "the samples alone are too high",
        "The samples alone are too high, though their {dist} fit is not",
        HIGH_SAMPLES,
    ),
    "workers": Check(
        "workers differ",
        "The same workers were sampled repeatedly, and differ enough to change the verdict",
        "Allow for repeated samples with `worker`, an option of decide, or sample more workers.",
    ),
    "rise": Check(
        "rising",
        "The results rise over time",
        "Find the cause of the rise, and judge the latest samples alone.",
    ),
}
OF_DEPENDENCE = ("rise", "workers")  # Counting is no remedy for these.


@record
@dataclass(frozen=True, eq=False, kw_only=True)
class Checks:
    """Arrays have an entry for each group.

    Attributes:
        p: For each of `CHECKS` that applies, its p-value; NaN where it cannot be made.
        own_mean: The least that the samples' mean can be.
        mean_over_limit: Where that is above a limit on the mean.
        near_limit: Where a sample is above a tenth of the exposure limit.
        over, sided: How many samples are above that limit, and how many are known to be on
            one side of it.
        allowed: The share of values that may lie above it; NaN if the limit is on the mean.
        reassuring: Where the model's own answer is that exposure is low enough.
        workers_risk: Where workers differ and the model has none, roughly the risk if it had.
        borne: The risk from which the model's answer would be another.
        few_detected: Where over four in five samples are censored.
    """

    dist: str
    p: Mapping[str, Floats]
    own_mean: Floats
    mean_over_limit: Bools
    near_limit: Bools
    over: Ints
    sided: Ints
    allowed: float
    reassuring: Bools | bool = False
    workers_risk: Floats | None = None
    borne: Floats | float = PROBLEMATIC_FROM
    few_detected: Bools | bool = False

    def against(self, reassuring: Bools, borne: Floats | float = PROBLEMATIC_FROM) -> Self:
        """For an answer that passes these groups, which their samples may contradict outright."""
        return replace(self, reassuring=reassuring, borne=borne)

    @cached_property
    def failures(self) -> dict[str, Bools]:
        """For each of `CHECKS` that applies, the groups that fail it."""
        found = {name: p < FAILS_BELOW for name, p in self.p.items()}
        if self.workers_risk is not None:  # Workers nearly always differ. It counts if it matters.
            found["workers"] = (self.workers_risk >= self.borne) & self.reassuring & self.near_limit
        explained = np.any([x for name, x in found.items() if name not in OF_DEPENDENCE], axis=0)
        too_high = self.mean_over_limit | (self.free_risk >= self._most_by_counting)
        return found | {"samples": too_high & self.reassuring & ~explained}

    @property
    def _most_by_counting(self) -> Floats:
        """The risk by counting alone that overrules the model.

        Where the fit can hardly be tested, less will overrule "acceptable".
        """
        most = np.where(self.few_detected, LIKELY_BY_COUNTING, PLAIN_BY_COUNTING)
        most = np.where(np.isnan(self.p["fit"]), ACCEPTABLE_BELOW, most)
        return np.where((self.borne <= ACCEPTABLE_BELOW) & (self.over > 0), most, PLAIN_BY_COUNTING)

    @cached_property
    def failed(self) -> Bools:
        return np.any([*self.failures.values()], axis=0)

    @cached_property
    def misfit(self) -> Bools:
        """Where the distribution is at fault, rather than time or workers."""
        return np.any([x for name, x in self.failures.items() if name not in OF_DEPENDENCE], axis=0)

    @cached_property
    def matter(self) -> Bools:
        """Where a reassuring answer may not be given."""
        return self.failed & self.near_limit & self.reassuring

    @property
    def _beta(self) -> tuple[Floats, Floats]:
        known = np.where(self.sided > 0, self.sided, np.nan)
        over = self.over.astype(float)
        return over + 0.5, known - over + 0.5

    @cached_property
    def free_risk(self) -> Floats:
        """The risk by counting alone, under Jeffreys's prior for the share above the limit."""
        return betaincc(*self._beta, self.allowed)

    def free_exceedance(self, level: float, groups: Bools | list[int]) -> Floats:
        """(Estimate, lower, upper) x group."""
        above, below = (x[groups] for x in self._beta)
        return betaincinv(above, below, quantile_levels(level)[:, None])

    def failing(self, group: int) -> list[str]:
        """The names of a group's failed checks."""
        return [name for name, failed in self.failures.items() if failed[group]]

    def brief(self, group: int) -> str:
        return "; ".join(CHECKS[name].brief.format(dist=self.dist) for name in self.failing(group))

    def remedies(self, groups: Iterable[int]) -> str:
        """What to do about some groups' failures, each said once."""
        said = (
            BY_COUNTING
            if name not in OF_DEPENDENCE and self.free_risk[group] < ACCEPTABLE_BELOW
            else CHECKS[name].remedy
            for group in groups
            for name in self.failing(group)
        )
        return " ".join(dict.fromkeys(said))

    def said(self, name: str, group: int | None = None) -> str:
        """A sentence on a failure, with a group's p-value if it has one."""
        said = CHECKS[name].said.format(dist=self.dist)
        if group is None or name not in self.p:
            return f"{said}."
        p = self.p[name][group]
        return f"{said} (p {'< 0.001' if p < 0.001 else f'= {rounded(p, 2)}'})."

    def note(self, rows: Rows, quantities: list[str]) -> None:
        for name, failed in self.failures.items():
            rows.note(Note(FAILED, self.said(name)), failed, quantities)

    def rows(self, level: float) -> Rows:
        """The p-values and, where a check failed, the figures that assume no distribution."""
        names = [*(f"p_{name}" for name in self.p), "free_mean", "free_exceedance", "free_risk"]
        rows, failed = Rows.empty("checks", names, len(self.over)), self.failed
        for name, p in self.p.items():
            rows.fill(f"p_{name}", estimate=p)
        rows.fill("free_mean", failed, estimate=self.own_mean[failed])
        rows.figures[INTERVAL, -2, failed] = self.free_exceedance(level, failed)
        rows.fill("free_risk", failed, estimate=self.free_risk[failed])
        return rows
