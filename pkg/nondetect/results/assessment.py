"""Exposure against a limit: the risk, the checks, the verdict and its words, for every verb."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.records import record
from nondetect.results.checks import Checks
from nondetect.words import (
    ACCEPTABLE_BELOW,
    PROBLEMATIC_FROM,
    amount,
    counted,
    estimated,
    joined,
    percent,
    rounded,
    share,
    some,
)

VERDICTS = ("acceptable", "tolerable", "problematic")
MOST_NAMED = 8  # groups, in one sentence
RARE = 0.25  # samples above the limit, as the model would expect at most


def verdict(risk: ArrayLike) -> NDArray[Any]:
    """One of `VERDICTS` for each probability that the statistic is above the limit."""
    band = np.searchsorted([ACCEPTABLE_BELOW, PROBLEMATIC_FROM], np.asarray(risk), side="right")
    return np.where(np.isnan(risk), "", np.array(VERDICTS)[band])


def how_risk_is_read(statistic: str) -> str:
    """For a methods paragraph."""
    return (
        f"The verdict rests on the probability that the {statistic} "
        "exceeds the exposure limit. As in Expostats, "
        f"it was read as acceptable below {ACCEPTABLE_BELOW:.0%} and as problematic "
        f"from {PROBLEMATIC_FROM:.0%}."
    )


@record
@dataclass(frozen=True, eq=False)
class Over:
    """For each group, how many samples are certainly above the limit, and the highest of them."""

    count: Ints
    highest: Floats

    @classmethod
    def of(cls, data: Measurements, oel: Floats) -> Self:
        limit = oel[data.group]
        over = np.where(data.detected, data.lower > limit, data.lower >= limit)
        highest = np.full(len(oel), np.nan)
        np.fmax.at(highest, data.group[over], data.lower[over])
        return cls(data.count(over), highest)

    def only(self, group: int) -> Self:
        return replace(self, count=self.count[[group]], highest=self.highest[[group]])


@dataclass(frozen=True, eq=False, kw_only=True)
class Assessment:
    """One statistic of each group against its limit. Arrays have an entry for each group.

    Attributes:
        statistic: In words, such as "95th percentile".
        risk: The probability that it is above the limit, as it should be acted on.
        size: Its estimate.
        most_exceedance: The upper end of the share of values that the model puts above the limit.
        undecided: Where the analysis has its own reason to give no verdict on that risk.
        checked: The checks of the model. None in a result that was saved without them.
        unlimited: The groups that were given no exposure limit, which a tally leaves out.
    """

    data: Measurements
    oel: Floats
    over: Over
    statistic: str
    risk: Floats
    size: Floats
    most_exceedance: Floats
    undecided: Bools | bool = False
    checked: Checks | None = None
    level: float = 0.9
    unlimited: Sequence[int] = ()

    @cached_property
    def n(self) -> Ints:
        return self.data.count(~self.data.missing)

    @cached_property
    def limited(self) -> Bools:
        return ~np.isin(np.arange(len(self.oel)), self.unlimited)

    def __post_init__(self) -> None:
        if self.checked:  # A problematic verdict is never softened.
            mild = (self.risk < PROBLEMATIC_FROM) & ~np.asarray(self.undecided)
            borne = np.where(self.risk < ACCEPTABLE_BELOW, ACCEPTABLE_BELOW, PROBLEMATIC_FROM)
            object.__setattr__(self, "checked", self.checked.against(mild, borne))

    @cached_property
    def overturned(self) -> Bools:
        """Where a failed check takes a verdict away."""
        return self.checked.matter if self.checked else np.zeros(len(self.risk), bool)

    @cached_property
    def verdicts(self) -> NDArray[Any]:
        """One of `VERDICTS`, "undecided", or "" where there is no risk."""
        return np.where(self.undecided | self.overturned, "undecided", verdict(self.risk))

    @cached_property
    def unexplained(self) -> Bools:
        """Where a sample is above the limit, though the model all but rules that out."""
        expected = self.most_exceedance * self.n
        return (self.over.count > 0) & (self.verdicts == "acceptable") & (expected < RARE)

    @cached_property
    def worst_first(self) -> Ints:
        """The groups in order. A sample above the limit puts a group without a verdict first."""
        risk = np.where(np.isnan(self.risk), np.where(self.over.count > 0, 2, -1), self.risk)
        risk, size = np.where(self.limited, risk, -2), self.size
        # Whatever its chance, an undecided group comes between the problematic and the tolerable.
        risk = np.where(self.undecided, PROBLEMATIC_FROM - 2e-3 + risk * 1e-3, risk)
        if self.checked:  # A model that the samples contradict cannot put their group low down.
            free = np.where(self.checked.mean_over_limit, 0.5, self.checked.free_risk)
            least = np.fmax(np.where(self.checked.misfit, free, 0), PROBLEMATIC_FROM - 1e-3)
            risk = np.where(self.overturned, least, risk)
            size = np.where(self.checked.failed, np.fmax(size, self.checked.own_mean), size)
        # Among near certainties, the size of the exposure says more than rounding errors do.
        return np.lexsort((-np.nan_to_num(size / self.oel), -risk.round(4)))

    def limit(self, group: int) -> str:
        return f"the exposure limit of {amount(self.oel[group], self.data.unit_of(group))}"

    def highest(self, group: int) -> str:
        """The highest of the samples above the limit."""
        data, value = self.data, self.over.highest[group]
        censored = (~data.detected & (data.lower == value) & (data.group == group)).any()
        return amount(float(f"{value:.4g}"), data.unit_of(group)) + (" or more" if censored else "")

    def sentence(self, group: int = 0) -> str:
        """The verdict of one group."""
        if self.checked and self.overturned[group]:
            return (
                f"Exposure is undecided: a check of the model failed "
                f"({self.checked.brief(group)}), so it cannot say whether the {self.statistic} is "
                f"below {self.limit(group)}."
            )
        return (
            f"Exposure is {self.verdicts[group]}: the probability that the {self.statistic} is "
            f"above {self.limit(group)} is {percent(self.risk[group])}."
        )

    def checks(self, group: int = 0) -> list[str]:
        """What one group's own samples say against its verdict."""
        return [*self._above_limit(group), *self._failures(group)]

    def _failures(self, group: int) -> list[str]:
        if not (self.checked and self.checked.failed[group]):
            return []
        checks = self.checked
        said = [checks.said(name, group) for name in checks.failing(group)]
        if self.overturned[group]:
            said.append(checks.remedies([group]))
        elif self.verdicts[group] == "problematic":
            said.append("The figures may be far off, but that never softens this verdict.")
        elif not checks.near_limit[group]:
            return [
                " ".join(
                    [
                        *said,
                        "No sample is above a tenth of the exposure limit, so the verdict stands.",
                    ]
                )
            ]
        return [" ".join(said), *self._without_model(checks, group)]

    def _without_model(self, checks: Checks, group: int) -> list[str]:
        if not checks.sided[group] or checks.failing(group) == ["workers"]:
            return []
        size = estimated(checks.free_exceedance(self.level, [group])[:, 0], self.level, show=share)
        said = (
            f"By counting alone ({checks.over[group]:,} of {checks.sided[group]:,}), the share "
            f"above the exposure limit is {size}"
        )
        if not np.isnan(checks.allowed):
            said += f". The chance that it is over {100 * checks.allowed:.3g}% is "
            said += percent(checks.free_risk[group])
        elif not np.isnan(mean := checks.own_mean[group]):
            said += (
                f". The samples' own mean is at least {rounded(mean)} {self.data.unit_of(group)}"
            )
        drift = (
            " That too takes the past to be like the present."
            if "rise" in checks.failing(group)
            else ""
        )
        return [f"{said.strip()}.{drift}"]

    def _above_limit(self, group: int) -> list[str]:
        if not (over := int(self.over.count[group])):
            return []
        which = "is above the exposure limit:"
        which = which if over == 1 else "are above the exposure limit; the highest is"
        samples = counted(int(self.n[group]), "sample")
        said = [f"{over:,} of {samples} {which} {self.highest(group)}."]
        if self.unexplained[group]:
            said.append(
                "The other samples make so high a value unlikely. Find its cause before relying on "
                "the verdict."
            )
        return said

    def overview(self) -> list[str]:
        """The verdicts of many groups."""

        def risk(group: int) -> str:
            return f"{percent(self.risk[group])} chance"

        def high(group: int) -> str:
            return f"{self.over.count[group]:,}, up to {self.highest(group)}"

        return [
            self._tally(),
            *self.listed("Problematic", self.verdicts == "problematic", risk),
            *self._undecided(),
            *self.listed("Tolerable", self.verdicts == "tolerable", risk),
            *self.listed("Samples above the exposure limit", self.over.count > 0, high),
            *self.listed(
                "Find the cause of the high samples before relying on the verdict for",
                self.unexplained,
            ),
            *self.listed(
                "No verdict, for reasons in the notes", (self.verdicts == "") & self.limited
            ),
        ]

    def _undecided(self) -> list[str]:
        """The groups that failed a check, and what to do about them."""
        if not (checks := self.checked):
            return []
        remedy = checks.remedies(np.flatnonzero(self.overturned).tolist())

        def why(group: int) -> str:
            count = f"{checks.over[group]:,} of {checks.sided[group]:,} above"
            free = (
                ""
                if np.isnan(checks.allowed)
                else f", {percent(checks.free_risk[group])} chance by counting alone"
            )
            return checks.brief(group) + (f"; {count}{free}" if checks.misfit[group] else "")

        lost = self.listed("Undecided, since a check of the model failed", self.overturned, why)
        kept = checks.failed & ~self.overturned & (self.verdicts != "")
        return [
            *(f"{said} {remedy}" for said in lost),
            *self.listed("A check failed, but the verdict stands", kept, checks.brief),
        ]

    def listed(
        self, lead: str, which: Bools, detail: Callable[[int], str] | None = None
    ) -> list[str]:
        """A sentence that names some groups, worst first, if there are any."""
        groups = self.worst_first[which[self.worst_first]].tolist()
        first = [
            (self.data.names[group] or "(no label)") + (f" ({detail(group)})" if detail else "")
            for group in groups[:MOST_NAMED]
        ]
        return [f"{lead}: {some(first, MOST_NAMED, len(groups))}."] if groups else []

    def _tally(self) -> str:
        unlimited = int((~self.limited).sum())
        return self._counted() + (
            f" Groups with no exposure limit: {unlimited:,} more." if unlimited else ""
        )

    def _counted(self) -> str:
        tally, size = Counter(self.verdicts[self.limited].tolist()), int(self.limited.sum())
        found = [x for x in ("problematic", "tolerable", "undecided", "acceptable") if tally[x]]
        if not found:
            return "There is no verdict for any group."
        if len(tally) == 1:
            every = {1: "the one group", 2: "both groups"}.get(size, f"all {size:,} groups")
            return f"Exposure is {found[0]} in {every}."
        parts = [f"{word} in {tally[word]:,}" for word in found]
        parts[0] += f" of {size:,} groups"
        rest = f" There is no verdict for {tally['']:,}." if tally[""] else ""
        return f"Exposure is {joined(parts)}.{rest}"
