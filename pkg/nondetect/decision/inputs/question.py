"""What a decision is asked about: the data, the limit, a statistic and its categories."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from nondetect.measurements import Bools, Floats, Ints
from nondetect.numerics.quantities import Quantity
from nondetect.numerics.sufficient import Sufficient, Tally
from nondetect.records import record
from nondetect.results.assessment import Over
from nondetect.results.categories import Categories
from nondetect.results.checks import Checks
from nondetect.shifts.air import may_be_air
from nondetect.univariate.adequacy import checks_of, likeliest
from nondetect.univariate.population import Population

type Range = tuple[float, float]


@record
@dataclass(frozen=True)
class Statistic:
    """On the scale where the data are normal, it is mu + scale x sigma^power."""

    name: str
    words: str
    scale: float
    power: int = 1

    def shift(self, sigma: Floats) -> Floats:
        return self.scale * sigma**self.power

    def sigma_at(self, shift: Floats) -> Floats:
        """The least sigma with at least this shift."""
        if self.scale == 0:
            return np.where(shift > 0, np.inf, 0)
        return (np.maximum(shift, 0) / self.scale) ** (1 / self.power)


@record
@dataclass(frozen=True)
class Past:
    """An earlier study, on the scale where the data are normal. It counts as n more detects."""

    mean: float
    sd: float
    n: int

    @property
    def squares(self) -> float:
        return (self.n - 1) * self.sd**2

    def added_to(self, data: Sufficient) -> Sufficient:
        def pooled(n: Ints, mean: Floats, squares: Floats) -> tuple[Floats, Floats]:
            share, gap = self.n / (n + self.n), self.mean - mean
            return mean + share * gap, squares + self.squares + n * share * gap**2

        mean, squares = pooled(data.n_detected, data.mean, data.squares)
        centre, total = pooled(data.n, data.centre, data.n * data.spread**2)
        return replace(
            data,
            n=data.n + self.n,
            n_detected=data.n_detected + self.n,
            mean=mean,
            squares=squares,
            centre=centre,
            spread=np.sqrt(total / (data.n + self.n)),
            floor=np.maximum(data.floor, self.mean + self.sd / 2),
            ceiling=np.minimum(data.ceiling, self.mean - self.sd / 2),
        )


@record
@dataclass(frozen=True, eq=False)
class Wearers:
    """Whose each sample is, as a place among `names`. `modelled` is set by the option `worker`."""

    codes: Ints
    names: NDArray[Any]
    modelled: bool

    def repeated(self) -> Ints | None:
        """The codes, with -1 for no name, if a model without workers has some twice."""
        named = np.where(self.names[self.codes] == "", -1, self.codes)
        twice = np.bincount(named + 1)[1:].max(initial=0) > 1
        return named if twice and not self.modelled else None


@record
@dataclass(frozen=True, eq=False, kw_only=True)
class Question(Population):
    """A population with a limit, and what is to be held against that.

    Attributes:
        weights: Category x group, from a judgement or a physical model. Each column sums to one.
        source: What gave the weights: "judgement" or "model".
        gm_range: The user's bounds on GM (normal data: the mean), as multiples of the limit.
        gsd_range: The user's bounds on GSD (normal data: on SD, as multiples of the limit).
        error_cv: The range of the measurements' coefficient of variation.
        label: What gave the weights, where several sources are set side by side.
        checked: Whether a verdict depends on the checks of the model, as it has since 0.2.0.
        cautions: On samples above the limit that could not be used.
        high_but_unused: The groups of those samples.
        unlimited: The groups that were given no exposure limit.
        environmental: Whether the table is evidently of water or soil, whatever its units.
    """

    oel: Floats
    over: Over
    statistic: Statistic
    categories: Categories
    weights: Floats | None = None
    source: str = "judgement"
    past: Past | None = None
    gm_range: Range | None = None
    gsd_range: Range | None = None
    error_cv: Range | None = None
    label: str = ""
    checked: bool = False
    workers: Wearers | None = None
    cautions: Sequence[str] = ()
    high_but_unused: Sequence[int] = ()
    unlimited: Sequence[int] = ()
    environmental: bool = False

    @cached_property
    def likeliest(self) -> tuple[Floats, Floats]:
        """Mu and sigma by maximum likelihood, from the measurements alone."""
        return likeliest(self.family, self.sampled)

    @cached_property
    def checks(self) -> Checks | None:
        if not (self.checked and len(self.data)):
            return None
        return checks_of(
            self,
            allowed=np.nan if self.statistic.name == "am" else 1 - ndtr(self.statistic.scale),
            workers=self.workers.codes if self.workers and self.workers.modelled else None,
            repeated=self.workers.repeated() if self.workers else None,
            fit=self.likeliest,
            sampled=self.sampled,
        )

    @cached_property
    def at_work(self) -> Bools:
        """The groups that may be workers' exposures. A unit like mg/L or mg/kg rules that out."""
        return may_be_air(self.data) & (not self.environmental)

    @property
    def chance(self) -> str:
        """What the risk is called. That word could be taken for a risk to health."""
        return "chance of overexposure" if self.at_work.any() else "chance of exceedance"

    @cached_property
    def places(self) -> list[Ints]:
        """Where each group's samples are among the measurements."""
        return np.split(np.argsort(self.data.group, kind="stable"), self.data.count().cumsum()[:-1])

    @cached_property
    def sampled(self) -> Sufficient:
        """The measurements alone, without past data."""
        return Sufficient.of(self.normal)

    @cached_property
    def sufficient(self) -> Sufficient:
        return self.past.added_to(self.sampled) if self.past else self.sampled

    @cached_property
    def detects(self) -> Tally:
        """Each distinct detected value, for a likelihood that their mean and squares do not fix."""
        found = self.normal.take(self.normal.detected)
        return Tally.of(found.lower, np.ones(len(found)), found.group, len(self.oel))

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        usual = self.family.reported(self.oel)
        own = Quantity(self.family.from_scale, self.statistic.shift)
        return usual if self.statistic.name in usual else usual | {self.statistic.name: own}

    @property
    def classified(self) -> Quantity:
        return self.quantities[self.statistic.name]

    def score_at(self, fractions: Any) -> Floats:
        """Fractions of the limit on the scale where the data are normal: fraction x group."""
        return self.family.to_scale(np.multiply.outer(fractions, self.oel))

    @cached_property
    def borders(self) -> Floats:
        """The scores between categories: cut x group."""
        return self.score_at(self.categories.cuts)

    @cached_property
    def weighted(self) -> Bools:
        """The groups whose weights favour some category over another."""
        if self.weights is None:
            return np.zeros(len(self.oel), bool)
        return np.ptp(self.weights, axis=0) > 0

    @property
    def has_one_limit(self) -> bool:
        """Whether every group has the same limit, in the same unit."""
        return bool(np.ptp(self.oel) == 0 and (self.data.unit or self.data.units is None))

    @cached_property
    def each(self) -> list["Question"]:
        """A question for each group."""
        return [
            replace(
                self,
                data=part,
                oel=self.oel[[group]],
                over=self.over.only(group),
                checked=False,
                dates=None,
                workers=None,
                weights=None if self.weights is None else self.weights[:, [group]],
            )
            for group, part in enumerate(self.data.split())
        ]
