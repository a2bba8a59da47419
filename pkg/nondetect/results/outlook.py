"""How much longer a run will take, and whether it is worth going on.

Only the draws decide when to stop, never the clock, so that a seed repeats a run on any machine.
"""

import math
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from nondetect.results.draws import (
    ESS_ABOVE,
    HOPELESS_ESS,
    HOPELESS_RHAT,
    Diagnosis,
    Variables,
    scalars,
)
from nondetect.results.notes import Note

UNFINISHED, OUT_OF_REACH = "unfinished", "out_of_reach"
LONG_WAIT, LEAST_TIMED = 20, 2  # seconds
LEAST_TO_JUDGE = 8000  # draws a chain
APART_RHAT = 1.5


def unfinished(draws: int) -> Note:
    return Note(UNFINISHED, f"UNFINISHED: interrupted after {draws:,} draws a chain.")


def duration(seconds: float) -> str:
    for unit, size in (("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(2, seconds):.0f} seconds"


class Clock:
    """Counts iterations, and says on standard error when a long wait lies ahead."""

    def __init__(self, advance: Callable[[int], None], announces: bool) -> None:
        self._advance, self._announces = advance, announces
        self._began, self._done = time.monotonic(), 0
        self._goal, self._end = "", 0
        self._promised = 0.0  # until when the last forecast holds

    def seconds(self, iterations: float) -> float:
        return iterations * (time.monotonic() - self._began) / max(1, self._done)

    @property
    def step(self) -> int:
        """Iterations that take about a second."""
        return max(10, min(2 * self._done, int(1 / max(self.seconds(1), 1e-6))))

    def expect(self, iterations: int, goal: str) -> None:
        self._goal, self._end = goal, self._done + iterations

    def advance(self, iterations: int) -> None:
        self._done += iterations
        self._advance(iterations)
        left = self.seconds(self._end - self._done)
        news = self._goal and left > LONG_WAIT and time.monotonic() + left > self._promised
        if self._announces and news and self.seconds(self._done) > LEAST_TIMED:
            said = f"{self._goal} will take about {duration(left)} more."
            print(said, "Ctrl-C shows what there is so far.", file=sys.stderr)
            self._goal, self._promised = "", time.monotonic() + 1.5 * left


@dataclass(frozen=True)
class Outlook:
    """For chains of `length` draws that have not converged, and may have `cap`.

    Attributes:
        node, worst: The slowest element, and its diagnosis.
        apart: Whether its chains each mix well, but in different places.
    """

    length: int
    cap: int
    node: str
    worst: Diagnosis
    usable: bool
    apart: bool

    @classmethod
    def of(cls, draws: Variables, diagnoses: Mapping[str, Diagnosis], cap: int) -> Self:
        slow = {name: each for name, each in diagnoses.items() if not each.converged}
        node = min(slow, key=lambda name: slow[name].ess)
        values = next(x for name, x in scalars(draws) if name == node)
        usable = all(x.rhat <= HOPELESS_RHAT and x.ess >= 1.5 * HOPELESS_ESS for x in slow.values())
        apart = slow[node].rhat > APART_RHAT and _stay_apart(values)
        return cls(values.shape[1], cap, node, slow[node], usable, apart)

    @property
    def needed(self) -> int:
        """Draws a chain for convergence, to two figures."""
        draws = self.length * max(1.2, 1.1 * ESS_ABOVE / max(1, self.worst.ess))
        return int(round(draws, 1 - int(math.log10(draws))))

    @property
    def goal(self) -> str:
        if self.needed > self.cap:
            return f"{self.node} mixes slowly. The limit of {self.cap:,} draws a chain"
        return f"Convergence, at some {self.needed:,} draws a chain,"

    @property
    def growth(self) -> float:
        """In small steps, since a short run judges its own ESS badly."""
        return min(self.needed / self.length, 2)

    def reason_to_stop(self) -> Note | None:
        """Short of convergence, a run goes on until its figures can at least be shown."""
        if self.length < LEAST_TO_JUDGE:
            return None
        opening = f"Stopped at {self.length:,} draws a chain, as convergence is out of reach:"
        if self.apart:
            return Note(
                OUT_OF_REACH,
                f"{opening} the chains of {self.node} stay in different places. The posterior has "
                "several modes, or a chain is stuck. Look at the traces; constrain the model, or "
                "give `inits` in the mode that is meant.",
            )
        hopeless = self.length >= 4 * LEAST_TO_JUDGE and self.needed > 20 * self.cap
        if hopeless or (self.usable and self.needed > 1.2 * self.cap):
            return Note(
                OUT_OF_REACH,
                f"{opening} {self.node} mixes so slowly that it needs about {self.needed:,}. "
                f"Centre the covariates, check that the data can tell {self.node} from the other "
                f"parameters, or ask for `draws={self.needed}`.",
            )
        return None


def _stay_apart(values: np.ndarray) -> bool:
    """Whether some chains never come near the others, and none is on its way to them."""
    ordered = values[np.argsort(np.median(values, axis=1))]
    lowest, highest = np.quantile(ordered, [0.001, 0.999], axis=1)
    first, second = (np.median(half, axis=1) for half in np.array_split(ordered, 2, axis=1))
    settled = np.abs(first - second) <= (highest - lowest) / 10
    return bool((lowest[1:] > highest[:-1]).any() and settled.all())
