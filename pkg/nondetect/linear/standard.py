"""The Bayesian model's priors, and the centred and scaled design on which they are set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nondetect.linear.design import Design
from nondetect.measurements import Floats, Ints
from nondetect.results.draws import Variables

INTERCEPT_SD, EFFECT_SD = 10.0, 2.5
PRIOR_IN_WORDS = (
    f"on centred and scaled data, intercept ~ N(0, SD {INTERCEPT_SD:g}), effects ~ N(0, SD "
    f"{EFFECT_SD:g}), each SD ~ half-t(4, 1)"
)


@dataclass(frozen=True, eq=False)
class Standardised:
    """A model for `hmc` or `jags`. Its rows and priors depend on no unit, origin or order of rows.

    Attributes:
        back, shift: The original coefficients are `back @ b + shift`.
        spread_unit: What sigma, and then each random term's SD and effects, are multiplied by.
        effect_sd: The prior SD of each coefficient; infinite for a flat prior.
        intercept_range: The prior is cut off outside it. Only `hmc` takes this and the rest.
        log_spread: SD x (mean, SD): a lognormal prior in place of the half-t.
        noise: For logs, a measurement error that adds to each: size x (weight, mean, SD) x normal.
            The sizes are evenly spaced over a range, in which the true one is uniform.
    """

    design: Design
    back: Floats
    shift: Floats
    spread_unit: Floats
    effect_sd: Floats
    intercept_range: tuple[float, float] = (-np.inf, np.inf)
    log_spread: Floats | None = None
    noise: Floats | None = None

    @classmethod
    def of(cls, design: Design, on_logs: bool, beneath: Sequence[Sequence[int]] = ()) -> Self:
        """Logs need no scaling. Other data are scaled by their own spread.

        Args:
            beneath: For each column, the earlier ones that a change of origin would mix into it,
                as it mixes year into its square. They are taken out of it first.
        """
        keys = [x for effect in design.random for x in (effect.value, effect.level)]
        design = design.take(np.lexsort((*design.x.T, *keys, design.lower, design.upper)))
        centre = design.recorded.mean()
        scale = 1.0 if on_logs else _spread(design.recorded)
        x, back = _standard_columns(design.x, beneath)
        sizes = [np.sqrt(np.mean(effect.value**2)) or 1.0 for effect in design.random]
        random = [replace(e, value=e.value / s) for e, s in zip(design.random, sizes, strict=True)]
        lower, upper = (design.lower - centre) / scale, (design.upper - centre) / scale
        first = np.arange(len(back)) == 0
        return cls(
            Design(lower, upper, x, random),
            back * scale,
            centre * first,
            scale / np.array([1.0, *sizes]),
            np.where(first, INTERCEPT_SD, EFFECT_SD),
        )

    def with_priors(self, intercept_range: Floats, log_spread: Floats) -> Self:
        """For a design with no columns but the intercept's. Both are in the original units."""
        low, high = (intercept_range - self.shift[0]) / self.back[0, 0]
        moved = log_spread - np.outer(np.log(self.spread_unit), [1, 0])
        flat = np.array([np.inf])
        return replace(self, effect_sd=flat, intercept_range=(low, high), log_spread=moved)

    @property
    def term(self) -> Ints:
        """The random term of each level, with the terms' levels one after another."""
        sizes = np.array([effect.n_levels for effect in self.design.random], np.intp)
        return np.repeat(np.arange(len(sizes)), sizes)

    @property
    def places(self) -> Ints:
        """Random term x row: the row's level among all levels."""
        first = np.searchsorted(self.term, np.arange(len(self.design.random)))
        levels = np.array([effect.level for effect in self.design.random], np.intp)
        return levels.reshape(-1, len(self.design)) + first[:, None]

    @property
    def values(self) -> Floats:
        """Random term x row."""
        return np.reshape([effect.value for effect in self.design.random], (-1, len(self.design)))

    def restored(self, draws: Variables) -> dict[str, Floats]:
        """From the samplers' `b`, `s` and `u`, in the original units: `effect` for each column,
        `spread` for sigma and each random term, and `level` for each of their levels."""
        shape = (*draws["b"].shape[:2], -1)
        levels = draws["u"].reshape(shape) if self.design.random else np.zeros((*shape[:2], 0))
        return {
            "effect": draws["b"].reshape(shape) @ self.back.T + self.shift,
            "spread": draws["s"].reshape(shape) * self.spread_unit,
            "level": levels * self.spread_unit[1 + self.term],
        }


def _spread(values: Floats) -> float:
    spread = float(values.std())
    return spread if spread > 1e-12 * np.abs(values).max() else float(abs(values[0])) or 1.0


def _standard_columns(x: Floats, beneath: Sequence[Sequence[int]]) -> tuple[Floats, Floats]:
    """Columns with two values get a range of 1, and others an SD of 1."""
    columns, back = x.T.copy(), np.eye(x.shape[1])
    for j in range(1, len(back)):
        own, low, high = columns[j], columns[j].min(), columns[j].max()
        earlier = [0, *(beneath[j] if beneath else ())]
        mixed = np.linalg.lstsq(columns[earlier].T, own)[0]
        left = own - mixed @ columns[earlier]
        back[:, j] -= back[:, earlier] @ mixed
        two_valued = len(earlier) == 1 and ((own == low) | (own == high)).all()
        size = high - low if two_valued else left.std()
        if size > 1e-12 * max(-low, high):
            columns[j], back[:, j] = left / size, back[:, j] / size
        else:
            columns[j] = 0
    return columns.T, back
