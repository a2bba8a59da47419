"""The result of `trend`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nondetect.errors import InputError
from nondetect.linear.jags import build_model
from nondetect.linear.posterior import SAMPLERS, LinearRun
from nondetect.measurements import Floats
from nondetect.records import record
from nondetect.results.draws import Draws
from nondetect.results.groups import group_sampling
from nondetect.results.result import BayesianResult
from nondetect.results.sampling import Recipe, Sampling
from nondetect.results.table import Rows, long_table
from nondetect.trends.inputs.series import Series
from nondetect.trends.methods.choosing import METHODS, fit_methods
from nondetect.trends.methods.regression import bayesian_model, maximum, sampled, with_posterior

MOST_DRAWN_GROUPS = 1000
RISING, FALLING, UNCLEAR, UNTESTED = "rising", "falling", "no clear trend", "no test"


@record
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Trend(BayesianResult):
    """The trend of one series, or of each group's."""

    wording = "nondetect.trends.wording:TREND"

    series: Series
    parts: Mapping[str, Rows]
    sampling: Sampling
    runs: Mapping[str, LinearRun]

    @classmethod
    def of(
        cls, series: Series, methods: Sequence[str], sampling: Sampling, scheduler: str | None
    ) -> Self:
        parts, runs = fit_methods(series, methods, sampling, scheduler)
        data = series.data
        return cls(
            title=f"{data.name}: trend by {series.time_name}",
            table=long_table([Rows.counting(data), *parts.values()], data.labels),
            level=series.level,
            series=series,
            parts=parts,
            sampling=sampling,
            runs=runs,
        )

    def directions(self) -> dict[str, str]:
        """For each group: rising, falling, no clear trend or no test. Ungrouped data are named "".

        With `by`, this goes by the adjusted p-value.
        """
        rows, p = leader(self), evidence(self)
        sign = rows.get(next(q for q in ("tau", "rising", "slope") if q in rows.quantities))
        if "rising" in rows.quantities:
            sign = sign - 0.5
        sign = np.where(np.isnan(sign), np.fmax(*rows.interval("slope")[1:]), sign)
        clear = p < 1 - self.level
        words = np.select(
            [np.isnan(p), clear & (sign > 0), clear], [UNTESTED, RISING, FALLING], UNCLEAR
        )
        return dict(zip(self.series.data.names, words.tolist(), strict=True))

    def draws(self) -> Draws:
        """Those of `hmc` or `jags`. Groups' draws are not kept, but made again from their seeds."""
        method = next((name for name in self.parts if name in SAMPLERS), None)
        if method is None:
            raise InputError('Only the methods "hmc" and "jags" give draws.')
        if method in self.runs:
            return Draws(self.runs[method].run.draws)
        each = {g: sampled(own, method, how).run.draws for g, (own, how) in self._models().items()}
        return Draws.of_groups(each, self.series.data.names)

    def recipes(self) -> Mapping[str, Recipe]:
        run = self.runs["jags"].run if "jags" in self.runs else None
        names = self.series.data.names
        return {
            names[group]: Recipe.of(build_model(bayesian_model(own), how), how, run)
            for group, (own, how) in self._models().items()
        }

    def _models(self) -> dict[int, tuple[Series, Sampling]]:
        series, jobs = self.series, self.sampling.jobs
        groups = np.flatnonzero(with_posterior(maximum(series, intervals=False))).tolist()
        if not 0 < len(groups) <= MOST_DRAWN_GROUPS:
            raise InputError(
                f"This needs a posterior, and at most {MOST_DRAWN_GROUPS:,} groups: see `where`."
            )
        if not series.data.labels:
            return {0: (series, self.sampling)}
        each = {g: group_sampling(self.sampling, series.data.names[g]) for g in groups}
        return {g: (series.only(g), replace(how, jobs=jobs)) for g, how in each.items()}


def leader(result: Trend) -> Rows:
    """The rows that findings rest on: those of the method that assumes least."""
    return result.parts[min(result.parts, key=METHODS.index)]


def evidence(result: Trend) -> Floats:
    """Each group's p-value, adjusted if there are several; for a posterior, its two-sided tail."""
    rows = leader(result)
    if "rising" in rows.quantities:
        return 2 * np.minimum(rows.get("rising"), 1 - rows.get("rising"))
    tests = [name for name in ("p_adjusted", "p_corrected", "p") if name in rows.quantities]
    return rows.get(tests[0]) if tests else np.full(result.series.data.n_groups, np.nan)
