"""Priors on (mu, sigma), in one form that serves both JAGS and numerical integration."""

from dataclasses import dataclass, field

import numpy as np

from nondetect.measurements import Floats, Ints
from nondetect.numerics.laws import Law
from nondetect.numerics.posterior import Piece
from nondetect.numerics.sufficient import Sufficient

FLAT = 1e7  # A normal prior this many scales wide is flat for every purpose.


@dataclass(frozen=True, eq=False)
class NormalPrior:
    """The names are those in jags_models/distribution_*.jags. Arrays have one entry a group.

    The spread (log sigma, or else sigma) is normal. Given sigma, mu is normal with variance
    mu_sd^2 + (mu_sigmas sigma)^2.
    """

    description: str
    mu_mean: Floats
    mu_sd: Floats
    mu_sigmas: Floats
    spread_mean: Floats
    spread_sd: float
    spread_is_log: bool = True

    def log_density(self, mu: Floats, sigma: Floats, group: Ints) -> Floats:
        variance = self.mu_sd[group] ** 2 + (self.mu_sigmas[group] * sigma) ** 2
        spread, jacobian = (np.log(sigma), 0) if self.spread_is_log else (sigma, np.log(sigma))
        of_spread = jacobian - ((spread - self.spread_mean[group]) / self.spread_sd) ** 2 / 2
        return (mu - self.mu_mean[group]) ** 2 * (-0.5 / variance) + (
            of_spread - np.log(variance) / 2
        )

    def pieces(self) -> list[Piece]:
        return [Piece(self.log_density)]

    def jags_data(self, group: int) -> dict[str, float]:
        per_group = ("mu_mean", "mu_sd", "mu_sigmas", "spread_mean")
        return {name: getattr(self, name)[group] for name in per_group} | {
            "spread_sd": self.spread_sd,
            "spread_is_log": self.spread_is_log,
            "spread_least": -np.inf if self.spread_is_log else 0,
        }


def flat_in_mu(data: Sufficient, scale: Floats, spread_sd: float, description: str) -> NormalPrior:
    """Flat in mu, with log sigma normal about log `scale`. A change of unit changes nothing."""
    # If all values lie on one side of their limits, a flat mu has no posterior. Instead, the share
    # of the distribution beyond the strictest limit is uniform, which is mu ~ N(limit, sigma).
    all_below, all_above = data.n_below == data.n, data.n_above == data.n
    one_sided = all_below | all_above
    if one_sided.any():
        description += "; without detects, uniform on the share below the detection limit"
    return NormalPrior(
        description,
        mu_mean=np.where(all_below, data.ceiling, np.where(all_above, data.floor, data.centre)),
        mu_sd=np.where(one_sided, 0, FLAT * scale),
        mu_sigmas=one_sided.astype(float),
        spread_mean=np.log(scale),
        spread_sd=spread_sd,
    )


@dataclass(frozen=True, eq=False)
class AnchoredPrior(NormalPrior):
    """`flat_in_mu` for another law. A uniform share beyond a limit is the same as a flat mu with
    one detect at that limit: the anchor."""

    law: type[Law] = field(kw_only=True)

    def log_density(self, mu: Floats, sigma: Floats, group: Ints) -> Floats:
        of_spread = -(((np.log(sigma) - self.spread_mean[group]) / self.spread_sd) ** 2) / 2
        if not self.mu_sigmas.any():
            return of_spread
        anchor = self.law(sigma).log_density(self.mu_mean[group] - mu)
        return of_spread + self.mu_sigmas[group] * anchor


def flat_in_scale(
    law: type[Law], spread: str, mean: float, sd: float, data: Sufficient
) -> NormalPrior:
    """With the log of sigma, which is called `spread`, normal."""
    description = f"flat on log scale; log {spread} ~ N({mean:g}, {sd:g})"
    plain = flat_in_mu(data, np.full(len(data.n), np.exp(mean)), sd, description)
    return AnchoredPrior(**vars(plain), law=law)


def thorley(data: Sufficient) -> NormalPrior:
    """Thorley's (2019). It suits only data whose logs are near zero."""
    zero, one = np.zeros(len(data.n)), np.ones(len(data.n))
    description = "Thorley's: mu ~ N(0, 1); sigma ~ half-N(0, 1)"
    return NormalPrior(description, zero, one, zero, zero, spread_sd=1, spread_is_log=False)
