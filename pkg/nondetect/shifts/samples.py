"""Read a table's rows, and add them up into the exposures that its options and limits ask for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.options import listed
from nondetect.reading import Table, measure
from nondetect.reading.dates import are_dates
from nondetect.reading.decibels import with_decibels
from nondetect.reading.units import factor, is_unit
from nondetect.reading.words import folded, is_blank, words
from nondetect.shifts import questions
from nondetect.shifts.air import (
    air_columns,
    factor_in_air,
    in_air,
    may_be_air,
    milligrams,
    needs_molar_mass,
)
from nondetect.shifts.amounts import SHIFT, duration_columns, durations, located, one_time, starts
from nondetect.shifts.averaging import MOST_SAMPLED, averaged, in_words
from nondetect.shifts.limits import LimitTable, is_table
from nondetect.shifts.options import DataOptions, for_reader
from nondetect.shifts.sums import (
    combinations,
    groups_without,
    merged,
    remarking,
    rescaled,
    units_of,
    with_more_groups,
)
from nondetect.shifts.totals import factors_of, totalled, with_mixtures
from nondetect.words import amount, counted

WRITTEN_IN = "written in"  # A grouping column that parts ppm from mg/m3 until they are converted.
IN_AIR = "mg/m3"


@dataclass(frozen=True, eq=False)
class Exposures:
    """Shifts, totals and mixtures, or else the rows as they came.

    Attributes:
        oel: For each group, in its unit.
        cautions: On samples above that which could not be used.
    """

    data: Measurements
    oel: Floats | None = None
    cautions: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Sampled:
    """Single rows, as concentrations. The column of `total` is still one of their groups'.

    Attributes:
        table: Without the columns that were dropped.
        sample: The columns that identify a sample; none if each row is one.
        duration: As given; None if it was not, or was "none".
    """

    table: Table
    options: DataOptions
    data: Measurements
    limits: LimitTable | None
    sample: Sequence[str]
    duration: object
    total: str | None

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
    ) -> Self:
        """`limit_unit` is that of `oel`, if it is a number. `ignore` is as for `measure`."""
        reading, by = for_reader(options), table.find_all(options.get("by"))
        kept = table.without_columns(table.find_all(options.get("drop_columns")))
        sample = [] if _is_none(options.get("sample")) else table.find_all(options.get("sample"))
        duration = None if _is_none(options.get("duration")) else options.get("duration")
        total = _total_column(table, options, by, sample)
        limits = LimitTable.given(oel, kept.without_columns([total or ""]), by)
        air = _air_sources(kept, options)
        used = [*sample, *(duration_columns(table, duration) if duration is not None else [])]
        used += filter(None, (located(table, source)[0] for source in air))
        if (factors := options.get("factors")) is not None and not is_table(factors, table):
            used.append(table.find(factors))
        more = [*(limits.columns if limits else []), *table.columns.keys() & {total}]
        source = table
        if limits and limits.has_molar_masses and (column := _column_of_mixed_units(kept)):
            source = replace(table, columns={**table.columns, WRITTEN_IN: table.columns[column]})
            more.append(WRITTEN_IN)
        if more:
            reading["by"] = list(dict.fromkeys([*by, *more]))
        to_unit = reading.get("to_unit") or ""
        late_unit = bool(air or WRITTEN_IN in more) and factor_in_air(to_unit, IN_AIR, 1) > 0
        if late_unit:
            reading["to_unit"] = None
        data = measure(source, lenient=lenient, ignore=[*ignore, *used], **reading)
        questions.check_kinds(kept, data)
        target = to_unit or limit_unit
        asked = air and (duration is not None or limits or factor(target, IN_AIR) > 0)
        if options.get("volume") or (asked and not np.isnan(milligrams(data)).all()):
            if len(air) > 1:
                raise InputError(f"Choose one of {', '.join(air)} with `volume`.")
            unit = next(x for x in (to_unit, limit_unit, IN_AIR) if factor(x, IN_AIR) > 0)
            data = in_air(table, data, air[0], duration, unit)
            data = replace(data, unit_guessed=data.unit_guessed or not to_unit)
        if WRITTEN_IN in more:
            data = merged(_in_one_unit(data, WRITTEN_IN, limits, to_unit), WRITTEN_IN)
        elif late_unit:
            data = _in_one_unit(data, "", limits, to_unit)
        if total:
            data = _in_one_unit(data, total, limits, to_unit)
        return cls(kept, options, data, limits, sample, duration, total)

    @property
    def period(self) -> float:
        """In minutes, for groups whose limit does not state its own."""
        given = self.options.get("period")
        return SHIFT if given is None else one_time("period", given)

    def check_for_verdict(self, oel: object, limit_unit: str) -> None:
        """Ask about any durations and air volumes that would otherwise go unused."""
        rows, data = self.table.at(self.data.row), self.data
        if self.options.get("duration") is None and may_be_air(data).any():
            periods = self._periods(data, oel)[data.count() > 0]
            questions.check_durations(rows, data, float(periods.max()))
        weighed = not np.isnan(milligrams(data)).all()
        if weighed and not limit_unit and (air := air_columns(rows)):
            raise InputError(
                f'The results are masses, and "{air[0]}" says how much air was sampled. Give '
                "`oel` its unit: one such as mg/m3 for a concentration, or ug for a mass."
            )

    def exposures(
        self,
        data: Measurements,
        limits: Floats | None = None,
        oel: object = None,
        steady: Collection[str] = (),
    ) -> Exposures:
        """`data` are these rows, with decibels known as such, and `limits` are their groups'.

        `steady` columns go with the exposures, so must not change within a sample.
        """
        cautions: list[str] = []
        periods = self._periods(data, oel)
        if self.sample:
            self._check_steady(data, steady)
        if self.duration is not None:
            if "dose" in words(data.name):
                raise InputError("A dose already counts the time. Give `duration=none`.")
            if not self.sample and not self.options.get("sample") and (periods == SHIFT).any():
                questions.check_consecutive(self.table.at(data.row), data, self._minutes(data))
            if limits is not None and not self.total:
                data, limits, periods = self._with_short_term(data, limits, periods)
            start = starts(self.table.at(data.row), self.duration)
            data, unused = averaged(data, self._samples(data), self._minutes(data), start, periods)
            cautions = [] if limits is None else _cautions(unused, limits)
        elif self.sample and not self.total:
            self._check_single(data)
        if self.total:
            weights = factors_of(self.table, data, self.total, self.options.get("factors"))
            limits = None if limits is None else _of_totals(data, self.total, limits)
            data = totalled(data, self.total, self._samples(data), weights)
        if self.limits and limits is not None:
            known = self.sample or not self.limits.columns  # A wide table's rows are samples.
            sample = self._samples(data) if known else None
            data, limits = with_mixtures(data, limits, self.limits, sample)
        if data.joined or self.duration is not None:
            data = data.take(np.argsort(data.row, kind="stable"))
        return Exposures(data, limits, cautions)

    def _minutes(self, data: Measurements) -> Floats:
        return durations(self.table.at(data.row), self.duration)

    def _samples(self, data: Measurements) -> Ints:
        if not self.sample:
            return data.row
        rows = self.table.at(data.row)
        for name in self.sample:
            cells, which = rows.distinct(name)
            rule = f'in "{name}" does not say which sample this is. Fill it in.'
            rows.refuse(name, np.array([*map(is_blank, cells)])[which], rule)
        return rows.groups(self.sample)[0]

    def _periods(self, data: Measurements, oel: object) -> Floats:
        """Of each group. A column of limits that is named as short-term is for 15 minutes."""
        short = isinstance(oel, str) and self.table.named(oel) and "stel" in words(oel)
        usual = 15.0 if short and self.options.get("period") is None else self.period
        found = self.limits.of_groups(data) if self.limits else [()] * data.n_groups
        return np.nan_to_num([own[0].minutes if own else np.nan for own in found], nan=usual)

    def _with_short_term(
        self, data: Measurements, limits: Floats, periods: Floats
    ) -> tuple[Measurements, Floats, Floats]:
        """An agent's second limit gets a group of its own, of the rows that are short enough."""
        if not self.limits or not (agent := self.limits.agent_labels(data)):
            return data, limits, periods
        minutes = self._minutes(data)
        shortest = np.full(data.n_groups, np.inf)
        np.minimum.at(shortest, data.group, minutes)
        further = [
            (group, limit)
            for group, own in enumerate(self.limits.of_groups(data))
            for limit in own[1:]
            if shortest[group] <= MOST_SAMPLED * limit.minutes
        ]
        if not further:
            return data, limits, periods
        groups = [group for group, _ in further]
        rows = [
            np.flatnonzero((data.group == group) & (minutes <= MOST_SAMPLED * limit.minutes))
            for group, limit in further
        ]
        labels = {name: x[groups] for name, x in data.labels.items()}
        labels[agent[0]] += np.array([f" ({in_words(x.minutes)})" for _, x in further], object)
        own = np.repeat(np.arange(len(rows)), [*map(len, rows)])
        more = replace(data.take(np.concatenate(rows)), group=own)
        return (
            with_more_groups(data, more, labels, units_of(data)[groups].tolist()),
            np.append(limits, [limit.in_unit_of(data, group) for group, limit in further]),
            np.append(periods, [limit.minutes for _, limit in further]),
        )

    def _check_single(self, data: Measurements) -> None:
        same = combinations(data.group, self._samples(data))
        if (again := np.bincount(same)[same] > 1).any():
            first, second = data.row[same == same[again.argmax()]][:2]
            raise InputError(
                f"rows {first} and {second} are of one sample. Say how to join them: `duration` "
                "for a time-weighted average, or `total` for a sum. Or add a column to `sample` "
                "that tells them apart."
            )

    def _check_steady(self, data: Measurements, columns: Collection[str]) -> None:
        rows = self.table.at(data.row)
        whole = groups_without(data, self.total or "")[data.group]
        same = combinations(whole, self._samples(data))
        _, first = np.unique(same, return_index=True)
        for name in filter(None, map(rows.named, columns)):
            if not are_dates(rows.distinct(name)[0]):  # A shift may run past midnight.
                code, _ = rows.groups([name])
                rule = f'differs from "{name}" in another row of its sample. Add it to `sample`.'
                rows.refuse(name, code != code[first][same], rule)


def read_exposures(
    table: Table,
    options: DataOptions,
    *,
    limit_unit: str = "",
    ignore: Collection[str] = (),
    lenient: bool = False,
) -> Measurements:
    """`measure` with the options of `SampleOptions`, for a verb that needs no `Dataset`."""
    rows = Sampled.read(table, options, limit_unit=limit_unit, ignore=ignore, lenient=lenient)
    added = rows.duration is not None or rows.total
    data = with_decibels(rows.data, limit_unit) if added else rows.data
    return rows.exposures(data, steady=ignore).data


def _is_none(given: object) -> bool:
    return [folded(str(x)) for x in listed(given)] == ["none"]


def _total_column(
    table: Table, options: DataOptions, by: Sequence[str], sample: Sequence[str]
) -> str | None:
    """Several columns of results are grouped as "analyte", and a row of them is a sample."""
    if not (given := options.get("total")):
        if options.get("factors") is not None:
            raise InputError("`factors` are the weights of a sum. Name its column with `total`.")
        return None
    if len(table.names(options.get("value"))) > 1:
        if folded(given) != "analyte" or table.named(given):
            raise InputError("To add up several columns of results, give `total=analyte`.")
        return "analyte"
    if (total := table.find(given)) in (*by, *sample):
        raise InputError(f'"{total}" is added up by `total`, so it cannot be in `by` or `sample`.')
    if not sample:
        raise InputError("`total` adds up the rows of each sample. Name its columns with `sample`.")
    return total


def _air_sources(table: Table, options: DataOptions) -> list[str]:
    """What could give the volume of air: the option, or else the evident columns."""
    if (given := options.get("volume")) is not None:
        return [str(given)]
    values = table.find_all(options.get("value"))
    return [name for name in air_columns(table) if name not in values]


def _column_of_mixed_units(table: Table) -> str | None:
    """One that has both a unit like ppm and one like mg/m3."""
    for name in table.columns:
        if {*words(name)} & {"unit", "units", "uom"}:
            units = [*filter(is_unit, table.distinct(name)[0][:50])]
            if any(needs_molar_mass(one, other) for one in units for other in units):
                return name
    return None


def _in_one_unit(
    data: Measurements, label: str, limits: LimitTable | None, to_unit: str
) -> Measurements:
    """The groups that only `label` parts go into `to_unit`, or the unit that most rows have."""
    whole, units, n = groups_without(data, label), units_of(data), data.count()
    by_size = np.argsort(n, kind="stable")
    commonest = dict(zip(whole[by_size], units[by_size], strict=True))
    targets = np.array([to_unit or commonest[each] for each in whole], object)
    own = limits.of_groups(data) if limits else [()] * data.n_groups
    factors, faults = np.ones(data.n_groups), {}
    for group in np.flatnonzero((units != targets) & (n > 0)).tolist():
        unit, target = units[group], targets[group]
        factors[group] = factor_in_air(
            unit, target, own[group][0].molar_mass if own[group] else np.nan
        )
        if np.isnan(factors[group]):
            remedy = "Correct its unit, or leave it out with `where`."
            if needs_molar_mass(unit, target):
                remedy = 'Give `oel` as a table, with the agent\'s "molar_mass".'
            faults[group] = (
                f"row {data.row[(data.group == group).argmax()]} is in {unit or 'no unit'}, which "
                f"cannot be converted to {target or 'no unit'}. {remedy}"
            )
    if faults:
        if np.isin(whole[data.group], whole[list(faults)]).all():
            raise InputError(next(iter(faults.values())))
        data, factors = data.without_groups(faults), np.nan_to_num(factors, nan=1)
    changed = factors != 1
    guessed = not to_unit and (data.unit_guessed or bool(changed.any()))
    data = replace(rescaled(data, factors[data.group], targets), unit_guessed=guessed)
    pairs = dict.fromkeys(
        f"{a} to {b}" for a, b in zip(units[changed], targets[changed], strict=True)
    )
    return remarking(data, f"Converted {', '.join(pairs)}.") if pairs else data


def _of_totals(data: Measurements, total: str, limits: Floats) -> Floats:
    whole = groups_without(data, total)
    found = np.full(whole.max() + 1, np.nan)
    np.fmax.at(found, whole, limits)
    if (limits < found[whole]).any():
        raise InputError(
            f'The exposure limit differs with "{total}", but a total has only one. For agents with '
            'limits of their own, give `oel` as a table with a column "mixture".'
        )
    return found


def _cautions(unused: Measurements, limits: Floats) -> list[str]:
    """Name the highest of the samples that were set aside though they are above their limit."""
    ratio = unused.lower / limits[unused.group]
    if not (over := ratio > 1).any():
        return []
    top = int(np.where(over, ratio, 0).argmax())
    group = int(unused.group[top])
    name = f" of {unused.names[group]}" if unused.labels else ""
    return [
        f"Set aside for their duration, but above the exposure limit: "
        f"{counted(int(over.sum()), 'sample')}. The highest is row {unused.row[top]}{name}, at "
        f"{amount(unused.lower[top], unused.unit_of(group))}. Find its cause, and hold a brief "
        "sample against a short-term exposure limit."
    ]
