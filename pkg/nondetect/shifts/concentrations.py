"""Single rows as concentrations, in units that can be added up."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Measurements
from nondetect.reading import Table, measure
from nondetect.reading.units import factor, is_unit
from nondetect.reading.words import words
from nondetect.shifts.air import air_columns, factor_in_air, in_air, milligrams, needs_molar_mass
from nondetect.shifts.amounts import located
from nondetect.shifts.limits import LimitTable
from nondetect.shifts.options import DataOptions, for_reader
from nondetect.shifts.sums import groups_without, merged, remarking, rescaled, units_of
from nondetect.shifts.timing import Timing

WRITTEN_IN = "written in"  # A grouping column that parts ppm from mg/m3 until they are converted.
IN_AIR = "mg/m3"


def air_sources(table: Table, options: DataOptions) -> list[str]:
    """What could give the volume of air: the option, or else the evident columns."""
    if (given := options.get("volume")) is not None:
        return [str(given)]
    values = table.find_all(options.get("value"))
    return [name for name in air_columns(table) if name not in values]


def measured(
    table: Table,
    options: DataOptions,
    limits: LimitTable | None,
    total: str | None,
    air: Sequence[str],
    ignore: Collection[str],
    **how: bool,
) -> Measurements:
    """By `measure`, with the agents of `limits` and the terms of `total` as further groups.

    What only a molar mass or a volume of air can convert is left for `in_one_unit`.
    """
    reading, more = for_reader(options), [*(limits.columns if limits else []), total or ""]
    more = [name for name in more if name in table.columns]
    kept = table.without_columns(table.find_all(options.get("drop_columns")))
    if limits and limits.has_molar_masses and (column := _column_of_mixed_units(kept)):
        table = replace(table, columns={**table.columns, WRITTEN_IN: table.columns[column]})
        more.append(WRITTEN_IN)
    if more:
        reading["by"] = list(dict.fromkeys([*table.find_all(options.get("by")), *more]))
    if (air or WRITTEN_IN in more) and _is_of_air(options.get("to_unit") or ""):
        reading["to_unit"] = None
    return measure(table, ignore=ignore, **how, **reading)


def columns_of_air(table: Table, air: Sequence[str]) -> list[str]:
    return list(filter(None, (located(table, source)[0] for source in air)))


def per_volume(
    table: Table, data: Measurements, air: Sequence[str], timing: Timing | None, units: list[str]
) -> Measurements:
    """Masses as concentrations, in the first of `units` that is one. The first is `to_unit`."""
    if len(air) > 1:
        raise InputError(f"Choose one of {', '.join(air)} with `volume`.")
    unit = next(x for x in (*units, IN_AIR) if factor(x, IN_AIR) > 0)
    data = in_air(table, data, air[0], timing, unit)
    return replace(data, unit_guessed=data.unit_guessed or not units[0])


def has_masses(data: Measurements) -> bool:
    return not np.isnan(milligrams(data)).all()


def in_one_unit(
    data: Measurements, limits: LimitTable | None, total: str | None, to_unit: str
) -> Measurements:
    """Each agent, and all the terms of a total, in `to_unit` or the unit that most rows have."""
    if WRITTEN_IN in data.labels:
        data = merged(_converted(data, WRITTEN_IN, limits, to_unit), WRITTEN_IN)
    elif _is_of_air(to_unit):
        data = _converted(data, "", limits, to_unit)
    return _converted(data, total, limits, to_unit) if total else data


def _is_of_air(unit: str) -> bool:
    return bool(unit) and factor_in_air(unit, IN_AIR, 1) > 0


def _column_of_mixed_units(table: Table) -> str | None:
    """One that has both a unit like ppm and one like mg/m3."""
    for name in table.columns:
        if {*words(name)} & {"unit", "units", "uom"}:
            units = [*filter(is_unit, table.distinct(name)[0][:50])]
            if any(needs_molar_mass(one, other) for one in units for other in units):
                return name
    return None


def _converted(
    data: Measurements, label: str, limits: LimitTable | None, to_unit: str
) -> Measurements:
    """The groups that only `label` parts go into one unit."""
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
