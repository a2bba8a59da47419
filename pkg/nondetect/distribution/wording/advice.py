"""Which upper limit to use for these data, and why. docs/methods/fit.md has the evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nondetect.distribution.methods.exact import fit_exact
from nondetect.distribution.methods.km import fit_km
from nondetect.distribution.result import Fit
from nondetect.distribution.wording.checking import MISFIT_P, p_values
from nondetect.distribution.wording.leading import FITTING
from nondetect.measurements import Bools, Floats, Ints
from nondetect.results.labels import described
from nondetect.results.table import Rows
from nondetect.univariate.adequacy import checks_of, least_mean
from nondetect.univariate.population import Population
from nondetect.univariate.requests import Request
from nondetect.words import counted, joined, rounded, some

ALIKE_WITHIN = 4  # of the best AIC; the data hardly tell such distributions apart


def aic_behind(fits: Sequence[Fit]) -> Floats:
    """Distribution x group: how far each one's AIC is above the best."""
    aic = np.array([fit.parts["mle"].get("aic") for fit in fits])
    return aic - np.fmin.reduce(aic)


@dataclass(frozen=True, eq=False)
class Advice:
    """For fits of the same data under one distribution or several.

    The posterior's limit is advised if its distribution fits, and of several that fit, the highest.
    Otherwise the advice is a limit that assumes no distribution.
    """

    fits: Sequence[Fit]
    km: Rows | None

    @property
    def problem(self) -> Population:
        return self.fits[0].problem

    @cached_property
    def p(self) -> Floats:
        return np.array([p_values(fit) for fit in self.fits])

    @cached_property
    def usable(self) -> Bools:
        """Distribution x group."""
        if not self.fits[0].parts.keys() & set(FITTING):
            return np.zeros(self.p.shape, bool)
        checks = [fit.checks or checks_of(fit.problem, mean_too=True) for fit in self.fits]
        passed = ~(self.p < MISFIT_P) & ~np.array([each.misfit for each in checks])
        # Under heavy censoring the checks have little power, and a normal mean can be negative.
        data = self.problem.data
        positive = data.count(data.upper <= 0) == 0
        highest = np.array([rows.get("am", "upper") for rows in self.posteriors])
        passed &= ~(positive & (highest < least_mean(data, positive=True)))
        return passed & ~(aic_behind(self.fits) > ALIKE_WITHIN) if len(self.fits) > 1 else passed

    @cached_property
    def posteriors(self) -> list[Rows]:
        return [
            fit.parts.get("exact") or fit.parts.get("jags") or fit_exact(fit.problem)
            for fit in self.fits
        ]

    @cached_property
    def free(self) -> Rows:
        return self.km or fit_km(self.problem)

    @cached_property
    def no_detects(self) -> Bools:
        data = self.problem.data
        return (data.count(data.below) == data.count()) & (data.count() > 0)

    def chosen(self, limit: Request) -> tuple[Ints, Floats]:
        """For each group: which of `fits` to follow, or -1 for none, and the limit."""
        free = self.free.get(_free_name(limit))
        if not self.usable.any():
            return np.full(len(free), -1), free
        each = np.array([rows.get(limit.name) for rows in self.posteriors])
        each = np.where(self.usable & ~np.isnan(each) & ~self.no_detects, each, -np.inf)
        any_fits = each.max(axis=0) > -np.inf
        return np.where(any_fits, each.argmax(axis=0), -1), np.where(any_fits, each.max(0), free)

    def sentences(self) -> list[str]:
        if not (limits := self.problem.upper_limits):
            return []
        if self.problem.data.labels:
            return [self._for_groups(limit) for limit in limits]
        if self.no_detects[0]:
            highest = self._amount(self.problem.data.upper.max())
            return [
                "Nothing was detected, so an upper limit from a distribution would lean on the "
                f"prior. Use the highest detection limit, {highest}, in its place."
            ]
        return [*map(self._for_one, limits), *self._why()]

    def _amount(self, value: float) -> str:
        return f"{rounded(value)} {self.problem.data.unit}".strip()

    def _for_one(self, limit: Request) -> str:
        (which,), (value,) = self.chosen(limit)
        subject = f"{limit.name}, the {described(limit.name).words},"
        if np.isnan(value):
            return f"There is no safe {limit.name}. {self.free.reason(_free_name(limit))}"
        if which < 0:
            source = _free_words(limit) + ("" if self.km else ", which `method=km` gives")
            return f"For {subject} use {self._amount(value)}: {source}."
        fit = self.fits[which]
        source = f"the {fit.problem.family} posterior's upper limit"
        source += "" if fit.parts.keys() & {"exact", "jags"} else ", which `method=exact` gives"
        said = f"For {subject} use {self._amount(value)}: {source}."
        if limit.kind == "ucl" and value > self.problem.data.upper.max():
            said += " It is above every measurement, since so few cannot rule out a long tail."
        return said

    def _why(self) -> list[str]:
        methods = {*self.fits[0].parts, *(["km"] if self.km else [])}
        kinds = {limit.kind for limit in self.problem.upper_limits}
        names = [str(fit.problem.family) for fit in self.fits]
        usable = [name for name, fits in zip(names, self.usable[:, 0], strict=True) if fits]
        if not usable:
            if not methods & set(FITTING):
                said = ["No distribution was fitted. If one fits, `method=exact` may do better."]
            else:
                more = " Try `dist=all`." if len(names) == 1 else ""
                said = [
                    f"The data do not look {joined(names, 'or')}, so those upper limits are unsafe."
                ]
                said[0] += more
        elif np.isnan(self.chosen(self.problem.upper_limits[0])[1][0]):
            return []
        elif np.isnan(self.p[:, 0]).all():
            said = [
                "A posterior's upper limit allows for a small sample, but rests on a "
                "distribution that so few detects cannot check."
            ]
        else:
            said = [
                f"The data are consistent with a {joined(usable, 'or')} distribution, and a "
                "posterior's upper limit keeps its confidence in small and censored samples."
            ]
        if len(usable) > 1:
            said.append(
                "As the data cannot choose among them, the highest upper limit is the safe one."
            )
        if usable and "mle" in methods:
            said.append(
                "The upper limits of mle are the conventional ones, and are too low more often."
            )
        if "km" in methods and "ucl" in kinds:
            said.append(
                "Kaplan-Meier's upper limit by t is too low far more often when data are skewed."
            )
        return [" ".join(said)]

    def _for_groups(self, limit: Request) -> str:
        which, value = self.chosen(limit)
        said = []
        for place, fit in enumerate(self.fits):
            if (groups := which == place).any():
                method = self.posteriors[place].method
                source = f"the {fit.problem.family} posterior's upper limit (`method={method}`)"
                said.append(f"{source} in {self._some(groups)}")
        if (groups := (which < 0) & ~np.isnan(value) & ~self.no_detects).any():
            said.append(f"{_free_words(limit)} (`method=km`) in {self._some(groups)}")
        if self.no_detects.any():
            said.append(f"the highest detection limit in {self._some(self.no_detects)}")
        lead = f"For {limit.name}, the {described(limit.name).words}, use"
        sentences = [f"{lead} {joined(said)}."] if said else []
        if (groups := np.isnan(value) & ~self.no_detects).any():
            sentences.append(f"There is no safe {limit.name} for {self._some(groups)}.")
        if limit == self.problem.upper_limits[-1] and self.usable.any():
            sentences.append(
                "A posterior's upper limit keeps its confidence in small and censored "
                "samples, and is advised where something was detected and the distribution "
                "passes its check."
            )
        return " ".join(sentences)

    def _some(self, groups: Bools) -> str:
        if groups.all():
            return "every group"
        places = np.flatnonzero(groups)
        names = [self.problem.data.names[group] or "no label" for group in places[:3]]
        return f"{counted(len(places), 'group')} ({some(names, 3, len(places))})"


def _free_name(limit: Request) -> str:
    return f"{limit.name}_chebyshev" if limit.kind == "ucl" else limit.name


def _free_words(limit: Request) -> str:
    if limit.kind == "ucl":
        return "Chebyshev's upper limit on the Kaplan-Meier mean"
    return "the upper limit from the ranks of the values"


def advice(result: Fit) -> list[str]:
    return Advice([result], result.parts.get("km")).sentences()
