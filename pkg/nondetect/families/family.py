"""What the rest of the package needs to know of a distribution."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from nondetect.families.prior import NormalPrior, flat_in_scale
from nondetect.measurements import Bools, Floats, Measurements
from nondetect.numerics.laws import Gaussian, Law
from nondetect.numerics.likelihood import Likelihood
from nondetect.numerics.quantities import Quantity, exp
from nondetect.numerics.sufficient import Sufficient
from nondetect.numerics.tallied import Tallied, TalliedLikelihood

type Located = Callable[[Floats, Floats], tuple[Floats, Floats]]


@dataclass(frozen=True, kw_only=True)
class Family:
    """A distribution with a location mu and a spread sigma, of the values or of their logs.

    Attributes:
        title: Its name in a sentence, if that differs from `name`.
        law: Its density and tails. The normal law has a fast path in `numerics`.
        parameters: What its two parameters are called in a result.
        located: From those to mu and sigma.
        quantities: What is reported, as functions of mu and sigma.
        jags_file: The start of the names of its files in jags_models/.
        on_logs: Whether mu locates the logs: plots then have log axes, and contrasts are ratios.
        to_scale, from_scale: From values to the scale of mu, and back.
        impossible: Which measurements it could not have given.
        rule: Why not, to follow the value in a message.
    """

    name: str
    title: str = ""
    law: type[Law] = Gaussian
    parameters: tuple[str, str]
    located: Located = lambda mu, sigma: (mu, sigma)
    quantities: Mapping[str, Quantity]
    jags_file: str
    default_prior: Callable[[Sufficient], NormalPrior]
    on_logs: bool
    to_scale: Callable[[Floats], Floats]
    from_scale: Callable[[Floats], Floats]
    impossible: Callable[[Measurements], Bools]
    rule: str

    def __str__(self) -> str:
        return self.title or self.name

    @property
    def is_gaussian(self) -> bool:
        return self.law is Gaussian

    @property
    def likelihood(self) -> type[Likelihood]:
        return Likelihood if self.is_gaussian else TalliedLikelihood

    def scaled(self, data: Measurements) -> Measurements:
        """The measurements on the scale of mu."""
        return data.log() if self.on_logs else data

    def reduced(self, scaled: Measurements) -> Sufficient:
        """What the likelihood needs of those."""
        return Sufficient.of(scaled) if self.is_gaussian else Tallied.under(self.law, scaled)

    def below(self, values: Floats, mu: Floats | float, sigma: Floats | float) -> Floats:
        """The distribution function."""
        return ndtr(self.law(np.asarray(sigma)).score(self.to_scale(values) - mu))

    def at_score(self, z: Floats, mu: Floats | float, sigma: Floats | float) -> Floats:
        """The values that correspond to some standard normal ones."""
        return self.from_scale(mu + self.law(np.asarray(sigma)).at_score(z))

    def normal_scores(self, data: Measurements, mu: Floats, sigma: Floats) -> Measurements:
        """The reverse, with a mu and a sigma for each group. If they fit, these are N(0, 1)."""
        scaled = self.scaled(data)
        ends = np.array([scaled.lower, scaled.upper])
        finite = np.isfinite(ends)
        scores = self.law(sigma[data.group]).score(np.where(finite, ends - mu[data.group], 0))
        lower, upper = np.where(finite, scores, ends)
        return replace(data, lower=lower, upper=upper)

    def log_likelihood(self, data: Measurements, mu: Floats, sigma: Floats) -> Floats:
        """For each group. It is that of the values themselves, so families can be compared."""
        scaled, each = self.scaled(data), np.empty(len(data))
        low, high = scaled.lower - mu[data.group], scaled.upper - mu[data.group]
        between = ~(data.detected | data.below | data.above)
        for rows, log_term, ends in (
            (data.detected, self.law.log_density, [high]),
            (data.below, self.law.log_below, [high]),
            (data.above, self.law.log_above, [low]),
            (between, self.law.log_within, [low, high]),
        ):
            law = self.law(sigma[data.group[rows]])
            each[rows] = log_term(law, *(end[rows] for end in ends))
        if self.on_logs:
            each[data.detected] -= scaled.upper[data.detected]
        return np.bincount(data.group, each, data.n_groups)

    def percentile(self, share: float) -> Quantity:
        return Quantity(self.from_scale, partial(_shift_to, self.law, share))

    def reported(self, oel: Floats | None = None) -> dict[str, Quantity]:
        """The quantities, with the exceedance if there is a limit for each group."""
        if oel is None:
            return dict(self.quantities)
        law = None if self.is_gaussian else self.law
        return {**self.quantities, "exceedance": Quantity(ndtr, limit=self.to_scale(oel), law=law)}


def _shift_to(law: type[Law], share: float, sigma: Floats) -> Floats:
    return law(sigma).at_score(ndtri(share))


def above_zero(title: str) -> str:
    """The `rule` of a distribution of positive values."""
    return (
        f"is not above zero, as {title} values must be. For a non-detect, give its detection limit "
        "with `limit=COLUMN` or `limit=NUMBER`. If zeros stand for no result, give "
        "`codes=zero=missing`; and if -5 means <5, `codes=negative=below`. If they are real, give "
        "`dist=normal`."
    )


def positive_family(
    *,
    name: str,
    law: type[Law],
    located: Located,
    shape: Quantity,
    scale: Quantity,
    am: Quantity,
    spread: str,
    spread_prior: tuple[float, float] = (0, 1),
    title: str = "",
) -> Family:
    """A distribution with a shape and a scale, defined by jags_models/distribution_NAME.jags.

    `spread` says what sigma is, which should be near the SD of the logs. `spread_prior` is the
    mean and SD of its log.
    """
    p95 = Quantity(exp, partial(_shift_to, law, 0.95))
    return Family(
        name=name,
        title=title,
        law=law,
        parameters=("shape", "scale"),
        located=located,
        quantities={"shape": shape, "scale": scale, "am": am, "p95": p95},
        jags_file=f"distribution_{name}",
        default_prior=partial(flat_in_scale, law, spread, *spread_prior),
        on_logs=True,
        to_scale=np.log,
        from_scale=exp,
        impossible=lambda data: data.not_positive,
        rule=above_zero(title or name),
    )
