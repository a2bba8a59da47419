"""Concentrations in air: from a mass and a volume, and between ppm and mg/m3."""

import re

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Bools, Floats, Measurements
from nondetect.reading import Table
from nondetect.reading.units import factor, spelled
from nondetect.reading.words import words
from nondetect.shifts.amounts import (
    LITRES,
    LITRES_A_MINUTE,
    amounts,
    as_column,
    located,
)
from nondetect.shifts.sums import remarking, rescaled, units_of
from nondetect.shifts.timing import Timing

LITRES_A_MOLE = 24.45  # at 25 degrees Celsius and one atmosphere
MASS = re.compile(r"([pnum]?g)(?:/(?:sample|filter|tube))?")
OF_WATER_OR_SOIL = re.compile(r"(?!f(ib\w+)?s?/).*/ ?\d* ?([md]?l|k?g)\b.*|[nf]tu|fnu|[um]s/cm")
NO_MASSES = "`volume` is for results that are masses. Give their unit, as in `unit=ug`."
OF_AIR = {"volume": {"volume", "vol", "volumen"}, "flow": {"flow", "flowrate", "lpm"}}


def factor_in_air(unit: str, target: str, molar_mass: float = np.nan) -> float:
    """`factor`, which with a molar mass also leads between ppm and mg/m3."""
    if not np.isnan(plain := factor(unit, target)):
        return plain
    heavy = molar_mass / LITRES_A_MOLE
    to_mass = factor(unit, "ppm") * heavy * factor("mg/m3", target)
    return np.fmax(to_mass, factor(unit, "mg/m3") / heavy * factor("ppm", target))


def needs_molar_mass(unit: str, target: str) -> bool:
    return bool(np.isnan(factor(unit, target)) and factor_in_air(unit, target, 1) > 0)


def may_be_air(data: Measurements) -> Bools:
    """The groups whose unit is not one of water or soil, such as mg/L or mg/kg."""
    units = units_of(data)
    known = {unit: not OF_WATER_OR_SOIL.fullmatch(spelled(unit)) for unit in set(units)}
    return np.array([known[unit] for unit in units])


def air_columns(table: Table) -> list[str]:
    """Those that evidently hold volumes or, if there are none, flows."""
    found = (
        [name for name in table.columns if own & (said := set(words(name))) and "unit" not in said]
        for own in OF_AIR.values()
    )
    return next(filter(None, found), [])


def milligrams(data: Measurements) -> Floats:
    """The size of each group's unit, if it is a mass; otherwise NaN."""
    in_header = "".join(words(data.name)[-1:])  # as in mass_ug
    units = units_of(data)
    masses = {unit: MASS.fullmatch(spelled(unit or in_header)) for unit in set(units)}
    return np.array([factor(x[1], "mg") if (x := masses[unit]) else np.nan for unit in units])


def in_air(
    table: Table, data: Measurements, volume: object, timing: Timing | None, unit: str
) -> Measurements:
    """Masses over the air that they came from, in `unit`. Other groups stay as they are."""
    sizes = milligrams(data)
    if not (weighed := ~np.isnan(sizes)[data.group]).any():
        raise InputError(NO_MASSES)
    litres, source = _litres(table.at(data.row[weighed]), volume, timing)
    factors = np.ones(len(data))
    factors[weighed] = sizes[data.group[weighed]] * 1000 / litres * factor("mg/m3", unit)
    data = rescaled(data, factors, np.where(np.isnan(sizes), units_of(data), unit))
    return remarking(data, f"Masses were divided by {source}, to give {unit}.")


def _litres(rows: Table, given: object, timing: Timing | None) -> tuple[Floats, str]:
    column, unit = located(rows, given)
    cells, column = (rows, column) if column else (as_column(rows, "volume", given), "volume")
    try:
        numbers, sizes = amounts(cells, column, LITRES_A_MINUTE, unit)
    except InputError:  # Its cells may have the units of a volume.
        sizes = np.full(1, np.nan)
    if np.isnan(sizes).all():
        numbers, sizes = amounts(cells, column, LITRES, unit)
        source = f'the air volume in "{given}"'
    elif timing is None:
        raise InputError(f'"{given}" is a flow. Give the time that it ran for, with `duration`.')
    else:
        sizes, source = (
            sizes * timing.at(rows.row).minutes,
            f'the flow in "{given}" times the duration',
        )
    cells.refuse(column, ~(numbers > 0), f'in "{column}" is not a volume or a flow above zero.')
    if np.isnan(sizes).any():
        raise InputError(
            f'The unit of "{given}" is not known. Add it, as in `volume={given} L` or '
            f"`volume={given} L/min`."
        )
    return numbers * sizes, source
