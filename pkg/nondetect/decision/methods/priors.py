"""The priors, each in one form that serves both numerical integration and its JAGS file."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from nondetect.decision.inputs.question import Question
from nondetect.errors import InputError
from nondetect.measurements import Floats, Ints
from nondetect.numerics.posterior import Piece
from nondetect.numerics.truncated import quantile_within
from nondetect.records import record

EXPOSTATS_REACH = 20.0  # of mu, either side of the log limit
EXPOSTATS_LOG_SIGMA = -0.1744, 2.5523**-0.5  # mean and SD
LOG_ZERO = -1e6  # finite, so that a category without weight still has a likelihood
SHOULDER = 5.0  # sigmas below the lowest limit, from where non-detects have a flat likelihood
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@record
@dataclass(frozen=True, eq=False)
class Box:
    """Bounds on mu and on sigma, each as (least, greatest) x group."""

    mu: Floats
    sigma: Floats

    def under_user(self, question: Question) -> Self:
        """With any bounds that the user set."""
        mu = question.score_at(question.gm_range) if question.gm_range else self.mu
        sigma = sigma_bounds(question, question.gsd_range) if question.gsd_range else self.sigma
        return replace(self, mu=mu, sigma=sigma)

    def only(self, group: int) -> Self:
        return replace(self, mu=self.mu[:, [group]], sigma=self.sigma[:, [group]])

    def jags_data(self) -> dict[str, Floats]:
        return {"mu_range": self.mu[:, 0], "sigma_range": self.sigma[:, 0]}


def sigma_bounds(question: Question, spreads: Any) -> Floats:
    if question.family.on_logs:
        return np.log(spreads)[:, None] + np.zeros(len(question.oel))
    return question.score_at(spreads)


@record
@dataclass(frozen=True, eq=False)
class Smooth:
    """mu is uniform. Sigma is lognormal or, without `log_sigma`, uniform.

    Attributes:
        log_sigma: (Mean, SD) x group.
    """

    question: Question
    box: Box
    log_sigma: Floats | None

    @classmethod
    def expostats(cls, question: Question) -> Self:
        data, ones = question.sufficient, np.ones(len(question.oel))
        limit, sides = question.score_at(1.0), np.array([[-1.0], [1.0]])
        if question.family.on_logs:
            # Only data a million times from the limit move a bound.
            away = sides * (data.centre - limit) + 3 * data.spread + 6
            mu = limit + sides * np.maximum(EXPOSTATS_REACH, away)
            log_sigma, scale = np.outer(EXPOSTATS_LOG_SIGMA, ones), ones
        else:
            # As in `fit`, since any fixed prior would suit only one unit.
            scale = np.exp(question.fit_prior.spread_mean)
            mu = data.centre + sides * 1e4 * scale
            log_sigma = np.array([np.log(scale), question.fit_prior.spread_sd * ones])
        return cls(question, Box(mu, scale * np.exp(30 * sides)), log_sigma)

    def only(self, group: int) -> "Smooth":
        log_sigma = None if self.log_sigma is None else self.log_sigma[:, [group]]
        return Smooth(self.question.each[group], self.box.only(group), log_sigma)

    def pieces(self) -> list[Piece]:
        (low, high), (least, most), log_sigma = self.box.mu, self.box.sigma, self.log_sigma
        size = len(low)

        def log_density(mu: Floats, sigma: Floats, index: Ints) -> Floats:
            if log_sigma is None:
                return np.log(sigma)
            mean, sd = log_sigma[:, index % size]
            return -(((np.log(sigma) - mean) / sd) ** 2) / 2

        return [Piece(log_density, lambda _, g: (low[g], high[g]), lambda g: (least[g], most[g]))]

    def plateau_pieces(self) -> list[Piece]:
        """The same prior for groups without detects, whose likelihood is a plateau that ends in
        a shoulder. One even grid cannot resolve both."""
        (piece,) = self.pieces()
        size, ceiling = len(self.question.oel), self.question.sufficient.ceiling

        def mu_range(sigma: Floats, index: Ints) -> tuple[Floats, Floats]:
            part, group = np.divmod(index, size)
            low, high = self.box.mu[:, group]
            edge = np.clip(ceiling[group] - SHOULDER * sigma, low, high)
            return np.where(part, edge, low), np.where(part, high, edge)

        least, most = np.tile(self.box.sigma, 2)
        return [Piece(piece.log_density, mu_range, lambda i: (least[i], most[i]), parts=2)]

    @cached_property
    def weights(self) -> Floats:
        """The prior probability of each category: category x group."""
        share, (least, most), (low, high) = (_NODES[:, None] + 1) / 2, self.box.sigma, self.box.mu
        if self.log_sigma is None:
            sigma = least + share * (most - least)
        else:
            mean, sd = self.log_sigma
            sigma = np.exp(quantile_within(np.log(least), np.log(most), mean, sd, share))
        mu = self.question.borders[:, None] - self.question.statistic.shift(sigma)
        below = _WEIGHTS / 2 @ ((mu - low) / (high - low)).clip(0, 1)
        return np.diff(below.clip(0, 1), axis=0, prepend=0, append=1)

    def jags_data(self) -> dict[str, Any]:
        mean, sd = (0, 1) if self.log_sigma is None else self.log_sigma[:, 0]
        flat = self.log_sigma is None
        return self.box.jags_data() | {"flat": flat, "log_sigma_mean": mean, "log_sigma_sd": sd}

    def jags_inits(self, mu: float, sigma: float) -> dict[str, float]:
        spread = {"flat_sigma": sigma} if self.log_sigma is None else {"log_sigma": np.log(sigma)}
        return {"mu": mu, **spread}


@record
@dataclass(frozen=True, eq=False)
class Banded:
    """A weight for each category, spread over its band of the box. Arrays are category x group.

    banerjee: sigma is uniform, and then mu is uniform on the band's width at that sigma.
    area: the density is weight / area. hewett: the density is the weight.
    """

    question: Question
    box: Box
    name: str

    def only(self, group: int) -> "Banded":
        return Banded(self.question.each[group], self.box.only(group), self.name)

    @cached_property
    def weights(self) -> Floats:
        shape = len(self.question.categories), len(self.question.oel)
        given = self.question.weights
        return np.full(shape, 1 / shape[0]) if given is None else given

    @cached_property
    def edges(self) -> Floats:
        """The borders, and one beyond the box at either end."""
        borders, shift = self.question.borders, self.question.statistic.shift
        bottom = np.minimum(2 * self.box.mu[0] - self.box.mu[1], borders[0])
        top = np.maximum(
            2 * self.box.mu[1] - self.box.mu[0] + shift(self.box.sigma[1]), borders[-1]
        )
        return np.vstack([bottom, borders, top])

    @cached_property
    def _inside(self) -> Floats:
        """For each edge, the sigmas at which it enters the box's top and leaves its bottom."""
        crossing = self.question.statistic.sigma_at(self.edges - self.box.mu[::-1, None])
        return crossing.clip(*self.box.sigma)

    @cached_property
    def sigma_range(self) -> Floats:
        """Where each band is not empty. Its tips, which have no width, are just left out."""
        least, most = self._inside[0, :-1], self._inside[1, 1:]
        tip = 1e-7 * (most - least)
        return np.array([least + tip, most - tip])

    @cached_property
    def area(self) -> Floats:
        (low, high), least, (enters, leaves) = self.box.mu, self.box.sigma[0], self._inside
        statistic = self.question.statistic
        swept = leaves * statistic.shift(leaves) - enters * statistic.shift(enters)
        sloping = (self.edges - low) * (leaves - enters) - swept / (statistic.power + 1)
        return np.diff((high - low) * (enters - least) + sloping, axis=0)

    @cached_property
    def unit_height(self) -> Floats:
        """The density for a weight of one (under banerjee, before dividing by the width)."""
        length = self.sigma_range[1] - self.sigma_range[0]
        if (impossible := (length <= 0) & (self.weights > 0)).any():
            number = self.question.categories.numbers[int(impossible.any(axis=1).argmax())]
            raise InputError(
                f"Category {number} has weight, but no GM and GSD within gm_range and gsd_range "
                "fall in it. Widen them; `gm_range` is in multiples of the exposure limit."
            )
        size = {"banerjee": length, "area": self.area, "hewett": 1.0}[self.name]
        return 1 / np.where(length > 0, size, 1)

    @cached_property
    def log_weights(self) -> Floats:
        return np.where(self.weights > 0, np.log(np.maximum(self.weights, 1e-300)), LOG_ZERO)

    def pieces(self) -> list[Piece]:
        parts, shift = len(self.weights), self.question.statistic.shift
        log_height = (self.log_weights + np.log(self.unit_height)).ravel()
        bottom, top = self.edges[:-1].ravel(), self.edges[1:].ravel()
        (low, high), (least, most) = np.tile(self.box.mu, parts), self.sigma_range.reshape(2, -1)

        def mu_range(sigma: Floats, i: Ints) -> tuple[Floats, Floats]:
            moved = shift(sigma)
            return np.maximum(bottom[i] - moved, low[i]), np.minimum(top[i] - moved, high[i])

        def log_density(mu: Floats, sigma: Floats, i: Ints) -> Floats:
            if self.name != "banerjee":
                return log_height[i] + np.log(sigma)
            start, end = mu_range(sigma, i)
            return log_height[i] + np.log(sigma / np.maximum(end - start, 1e-200))

        return [Piece(log_density, mu_range, lambda i: (least[i], most[i]), parts)]

    def jags_data(self) -> dict[str, Any]:
        height, statistic = (self.weights * self.unit_height)[:, 0], self.question.statistic
        return self.box.jags_data() | {
            "n_categories": len(height),
            "edge": self.edges[:, 0],
            "height": height / height.max(),
            "by_area": self.name != "banerjee",
            "shift_scale": statistic.scale,
            "shift_power": statistic.power,
            "accepted": 1,
        }

    def jags_inits(self, mu: float, sigma: float) -> dict[str, float]:
        borders = self.edges[:, 0] - self.question.statistic.shift(np.array(sigma))
        ends = borders.clip(*self.box.mu[:, 0])
        band = int(np.searchsorted(ends, mu)) - 1
        return {"sigma": sigma, "position": band + (mu - ends[band]) / np.diff(ends)[band]}


type Prior = Smooth | Banded
