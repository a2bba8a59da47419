"""`fit` and `compare`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Unpack

from nondetect.dataset import DataOptions, Dataset
from nondetect.distribution.methods.choosing import METHODS, start_engines
from nondetect.distribution.result import Fit, Fits, GroupedFit
from nondetect.errors import InputError
from nondetect.families import FAMILIES, NORMAL, Dists
from nondetect.options import Choice, Option
from nondetect.options.shared import ExposureLimit, Level, Scheduler
from nondetect.reading import Data, open_table
from nondetect.results.completed import COMPLETED, Imputations
from nondetect.results.result import BayesianResult
from nondetect.results.sampling import Sampling
from nondetect.univariate.jags import FORMS, form_for
from nondetect.univariate.population import PRIORS, Population
from nondetect.univariate.requests import requested
from nondetect.verbs import variant, verb
from nondetect.words import joined

BY_RANKS = "`method=km` takes them too, and assumes no distribution."


@verb(completed=COMPLETED)
def fit(
    data: Data,
    /,
    *,
    method: Annotated[
        Sequence[str],
        Choice(f"One or more of {joined(METHODS)}; or all.", METHODS, section="main", many=True),
    ] = ("exact",),
    dist: Dists = (),
    oel: ExposureLimit = None,
    quantities: Annotated[
        Sequence[str],
        Option(
            "More to report: percentiles such as p50, and the upper limits ucl95 (of the mean), "
            "utl95 (of the 95th percentile) and upl95 (for the next value).",
            many=True,
        ),
    ] = (),
    prior: Annotated[
        str, Choice("default, which does not depend on the unit, or thorley.", PRIORS)
    ] = "default",
    form: Annotated[
        str | None,
        Choice("The JAGS model: dinterval (the default up to 1,000 rows) or collapsed.", FORMS),
    ] = None,
    level: Level = 0.95,
    imputations: Imputations = 20,
    sampling: Sampling,
    scheduler: Scheduler = None,
    **reading: Unpack[DataOptions],
) -> BayesianResult:
    """Fit a distribution to measurements with non-detects."""
    more = requested(quantities)
    if prior != "default" and not all(FAMILIES[name].is_gaussian for name in dist):
        raise InputError(f"`prior={prior}` is only for the lognormal and normal distributions.")
    start_engines(method, grouped=bool(reading.get("by")))
    table = open_table(data, reading)

    def under(name: str | None) -> Population:
        dataset = Dataset.read(table, reading, dist=name, oel=oel, for_zeros=BY_RANKS)
        dataset, dates = dataset.with_dates() if dataset.data.labels else (dataset, None)
        family = dataset.family.name
        problem = Population(
            dataset.data, family, level, dataset.oel, prior, requested=more, dates=dates
        )
        form_for(problem, form)  # Refuses a wrong one before any work.
        return problem

    if len(dist) > 1:
        return Fits.of([*map(under, dist)], method, form, sampling, scheduler)
    problem = _with_any_sign(under) if [*method, *dist] == ["km"] else under(next(iter(dist), None))
    kind = GroupedFit if problem.data.labels else Fit
    return replace(kind.of(problem, method, form, sampling, scheduler), source=table)


def _with_any_sign(under: Callable[[str | None], Population]) -> Population:
    """Kaplan-Meier needs no logs. Data with zeros are read as those of a normal distribution."""
    with suppress(InputError):
        if not (problem := under(None)).data.faults:
            return problem
    return under(NORMAL.name)


compare = variant(
    fit, "compare", "Put Bayes beside maximum likelihood: `fit`, with every method.", method=METHODS
)
