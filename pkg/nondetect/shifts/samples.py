"""Add a table's rows up into the exposures that its options and exposure limits ask for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.options import listed
from nondetect.reading import Table
from nondetect.reading.dates import are_dates
from nondetect.reading.decibels import with_decibels
from nondetect.reading.units import factor
from nondetect.reading.words import folded, is_blank, words
from nondetect.shifts import concentrations, questions
from nondetect.shifts.air import air_columns, may_be_air
from nondetect.shifts.amounts import SHIFT, SHORT_TERM, one_time
from nondetect.shifts.averaging import averaged, cautions_on, with_short_term
from nondetect.shifts.concentrations import IN_AIR, has_masses
from nondetect.shifts.limits import LimitTable, is_table
from nondetect.shifts.options import DataOptions, SampleOptions
from nondetect.shifts.sums import combinations, groups_without, remarking
from nondetect.shifts.timing import Timing, duration_columns
from nondetect.shifts.totals import (
    factors_of,
    limits_of_totals,
    total_column,
    totalled,
    with_mixtures,
)


@dataclass(frozen=True, eq=False)
class Exposures:
    """Shifts, totals and mixtures, or else the rows as they came.

    Attributes:
        oel: For each group, in its unit.
        cautions: On samples above that which could not be used.
        high_but_unused: Their groups.
    """

    data: Measurements
    oel: Floats | None = None
    cautions: Sequence[str] = ()
    high_but_unused: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class Sampled:
    """Single rows, as concentrations. The column of `total` is still one of their groups'.

    Attributes:
        table: Without the columns that were dropped.
        sample: The columns that identify a sample; none if each row is one.
        timing: None if `duration` was not given, or was "none".
        periods: That each group is averaged over, in minutes.
        weighed: Whether masses were divided by a volume of air.
    """

    table: Table
    options: DataOptions
    data: Measurements
    limits: LimitTable | None
    sample: Sequence[str]
    timing: Timing | None
    periods: Floats
    total: str | None
    weighed: bool

    @classmethod
    def read(
        cls,
        table: Table,
        options: DataOptions,
        *,
        oel: object = None,
        limit_unit: str = "",
        ignore: Collection[str] = (),
        lenient: bool = False,
        pooled: Sequence[str] | None = None,
        beside: Sequence[str] = (),
    ) -> Self:
        """`limit_unit` is that of `oel`, if it is a number. `ignore` is as for `measure`.

        `pooled` is for one of several results of a sample: the columns of its groups, which are
        read together, so that all have one unit. `beside` are any columns of such results.
        """
        by = table.find_all(options.get("by") if pooled is None else pooled)
        kept = table.without_columns(table.find_all(options.get("drop_columns")))
        sample, duration = sample_columns(table, options), duration_of(options)
        total = total_column(table, options, by, sample)
        limits = LimitTable.given(oel, kept.without_columns([total or ""]), by)
        if limits and (period := options.get("period")) is not None:
            limits = limits.for_period(one_time("period", period))
        air = concentrations.air_sources(kept, options)
        used = [*ignore, *beside, *sample, *columns_of_sampling(kept, options)]
        source = table if pooled is None else table.without_columns([*pooled, *sample, *ignore])
        data = concentrations.measured(
            source, options, limits, total, air, used, lenient=lenient, keep_missing=bool(beside)
        )
        data = data.take(~data.missing) if beside else data
        timing = None if duration is None else Timing.read(kept.at(np.unique(data.row)), duration)
        to_unit = options.get("to_unit") or ""
        told = options.get("volume") is not None
        asked = air and (told or timing or limits or factor(to_unit or limit_unit, IN_AIR) > 0)
        weighed = bool(asked) and has_masses(data)
        if weighed or (told and pooled is None):
            data = concentrations.per_volume(kept, data, air, timing, [to_unit, limit_unit])
        data = concentrations.in_one_unit(data, limits, total, to_unit)
        data = _regrouped(kept, data, pooled) if pooled else data
        questions.check_kinds(kept, data, [*filter(None, map(kept.named, ignore))])
        periods = _periods(kept, options, data, limits, oel)
        return cls(kept, options, data, limits, sample, timing, periods, total, weighed)

    def check_for_verdict(self, limit_unit: str | None) -> None:
        """Ask about any durations and air volumes that would otherwise go unused.

        `limit_unit` is None for results that are not themselves held against the limit.
        """
        if far := self._unused_durations():
            raise questions.about_durations(*far)
        rows, data = self.table.at(self.data.row), self.data
        told = any(self.options.get(name) for name in ("duration", "sample", "total"))
        if not told and (self.periods == SHIFT).all() and may_be_air(data).any():
            questions.check_one_a_day(rows, data)
        if has_masses(data) and limit_unit == "" and (air := air_columns(rows)):
            raise InputError(
                f'The results are masses, and "{air[0]}" says how much air was sampled. Give '
                "`oel` its unit: one such as mg/m3 for a concentration, or ug for a mass."
            )

    def noting_durations(self) -> Self:
        """For a verb that holds results against an exposure limit, but gives no verdict."""
        if not (far := self._unused_durations()):
            return self
        column, said = far
        remedy = f"Each row counted as it is. For time-weighted averages give `duration={column}`."
        return replace(self, data=remarking(self.data, f"{said} {remedy}"))

    def _unused_durations(self) -> tuple[str, str] | None:
        data = self.data
        if self.options.get("duration") is not None or not may_be_air(data).any():
            return None
        period = float(self.periods[data.count() > 0].max())
        return questions.far_durations(self.table.at(data.row), data, period)

    def exposures(
        self, data: Measurements, limits: Floats | None = None, steady: Collection[str] = ()
    ) -> Exposures:
        """`data` are these rows, with decibels known as such, and `limits` are their groups'.

        `steady` columns go with the exposures, so must not change within a sample.
        """
        timed = Exposures(data, limits)
        if self.sample and steady:
            whole = groups_without(data, self.total or "")[data.group]
            check_steady(self.table.at(data.row), combinations(whole, self._samples(data)), steady)
        if self.timing:
            timed = self._averaged(data, limits, self.timing)
            data, limits = timed.data, timed.oel
        elif self.sample and not self.total:
            self._check_single(data)
        high = timed.high_but_unused
        if self.total:
            high = groups_without(data, self.total)[list(high)].tolist()
            weights = factors_of(self.table, data, self.total, self.options.get("factors"))
            limits = None if limits is None else limits_of_totals(data, self.total, limits)
            data = totalled(data, self.total, self._samples(data), weights)
        if self.limits and limits is not None:
            known = self.sample or not self.limits.columns  # A wide table's rows are samples.
            sample = self._samples(data) if known else None
            data, limits = with_mixtures(data, limits, self.limits, sample)
        if data.joined or self.timing:
            data = data.take(np.argsort(data.row, kind="stable"))
        return Exposures(data, limits, timed.cautions, high)

    def _averaged(self, data: Measurements, limits: Floats | None, timing: Timing) -> Exposures:
        if "dose" in words(data.name):
            raise InputError("A dose already counts the time. Give `duration=none`.")
        periods, minutes = self.periods, timing.at(data.row).minutes
        if not self.options.get("sample") and (periods == SHIFT).any():
            questions.check_consecutive(self.table.at(data.row), data, minutes)
        places = np.zeros(0, np.intp)
        if self.limits and limits is not None and not self.total:
            data, limits, periods, places = with_short_term(
                data, minutes, self.limits, limits, periods
            )
        overlap, copied = self.options.get("overlap"), np.isin(np.arange(len(data)), places)
        data, unused = averaged(
            data, self._samples(data), timing.at(data.row), periods, overlap, copied
        )
        if limits is None:
            return Exposures(data)
        high = np.unique(unused.group[unused.lower > limits[unused.group]]).tolist()
        return Exposures(data, limits, cautions_on(unused, limits), high)

    def _samples(self, data: Measurements) -> Ints:
        return sample_numbers(self.table.at(data.row), self.sample)

    def _check_single(self, data: Measurements) -> None:
        same = combinations(data.group, self._samples(data))
        if (again := np.bincount(same)[same] > 1).any():
            first, second = data.row[same == same[again.argmax()]][:2]
            raise InputError(
                f"rows {first} and {second} are of one sample. Say how to join them: `duration` "
                "for a time-weighted average, or `total` for a sum. Or add a column to `sample` "
                "that tells them apart."
            )


def read_exposures(
    table: Table,
    options: DataOptions,
    *,
    limit_unit: str = "",
    ignore: Collection[str] = (),
    lenient: bool = False,
    limited: bool = False,
) -> Measurements:
    """`measure` with the options of `SampleOptions`, for a verb that needs no `Dataset`.

    `limited` results will be held against an exposure limit.
    """
    rows = Sampled.read(table, options, limit_unit=limit_unit, ignore=ignore, lenient=lenient)
    rows = rows.noting_durations() if limited else rows
    data = with_decibels(rows.data, limit_unit) if rows.timing or rows.total else rows.data
    return rows.exposures(data, steady=ignore).data


def sample_columns(table: Table, options: SampleOptions) -> list[str]:
    return [] if _is_none(options.get("sample")) else table.find_all(options.get("sample"))


def duration_of(options: SampleOptions) -> object:
    return None if _is_none(options.get("duration")) else options.get("duration")


def columns_of_sampling(table: Table, options: DataOptions) -> list[str]:
    """Those that give durations, volumes of air and factors."""
    duration, factors = duration_of(options), options.get("factors")
    return [
        *([] if duration is None else duration_columns(table, duration)),
        *concentrations.columns_of_air(table, concentrations.air_sources(table, options)),
        *([] if factors is None or is_table(factors, table) else [table.find(factors)]),
    ]


def sample_numbers(rows: Table, columns: Sequence[str]) -> Ints:
    """The sample of each row. Without columns to say, each row is one."""
    for name in columns:
        cells, which = rows.distinct(name)
        rule = f'in "{name}" does not say which sample this is. Fill it in.'
        rows.refuse(name, np.array([*map(is_blank, cells)])[which], rule)
    return rows.groups(columns)[0] if columns else rows.row


def check_steady(rows: Table, sample: Ints, columns: Collection[str]) -> None:
    """`sample` runs from 0 without gaps."""
    _, first = np.unique(sample, return_index=True)
    for name in filter(None, map(rows.named, columns)):
        if not are_dates(rows.distinct(name)[0]):  # A shift may run past midnight.
            code, _ = rows.groups([name])
            rule = f'differs from "{name}" in another row of its sample. Add it to `sample`.'
            rows.refuse(name, code != code[first][sample], rule)


def _is_none(given: object) -> bool:
    return [folded(str(x)) for x in listed(given)] == ["none"]


def _regrouped(table: Table, data: Measurements, columns: Sequence[str]) -> Measurements:
    group, labels = table.at(data.row).groups([*columns, *data.labels])
    return replace(data, group=group, labels=labels, units=None)


def _periods(
    table: Table, options: DataOptions, data: Measurements, limits: LimitTable | None, oel: object
) -> Floats:
    """A column of exposure limits that is named as short-term is for 15 minutes."""
    short = isinstance(oel, str) and table.named(oel) and "stel" in words(oel)
    given = options.get("period")
    usual = one_time("period", given) if given is not None else SHORT_TERM if short else SHIFT
    found = limits.of_groups(data) if limits else [()] * data.n_groups
    return np.nan_to_num([own[0].minutes if own else np.nan for own in found], nan=usual)
