"""One exposure limit for each group."""

import re

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Floats, Measurements
from nondetect.reading.cells import has
from nondetect.reading.decibels import is_decibels
from nondetect.reading.headers import header_words, says
from nondetect.reading.qualifiers import Mark
from nondetect.reading.row_units import RowUnits, constant
from nondetect.reading.table import Table
from nondetect.reading.units import converted, spelled
from nondetect.reading.vocabulary import WORDS


def exposure_limits(table: Table, data: Measurements, oel: str | float) -> Floats:
    """In the unit of `data`, which was measured from `table`.

    `oel` is a number, which may have a unit, or a column. A column with no unit of its own is in
    the unit that each row was written in. A group whose cells are all empty gets NaN.
    """
    names = [data.unit] * data.n_groups if data.units is None else list(data.units)
    target = RowUnits.coded(names, np.arange(data.n_groups))
    if not isinstance(oel, str) or (re.match(r"\s*[-+]?[.,]?\d", oel) and oel not in table.columns):
        return _constant(data, oel, target)
    name = table.find(oel)
    if name in data.limit_columns:
        raise InputError(
            f'The column "{name}" cannot hold both detection limits and exposure limits. '
            'Rename it "oel", or give `limit=none`.'
        )
    rows = table.at(data.row)
    cells = rows.cells(name)
    rows.refuse(name, has(cells.marks, ~Mark.ABSENT), "is not a number.")
    own = RowUnits.of(rows, name, cells.units, _unit_column(table, name), None)
    factors = own.factors_to(target.take(data.group))
    if data.factors is not None:
        factors = np.where(own.code > 0, factors, data.factors)
    rows.refuse(name, np.isnan(factors), "is in a unit that cannot be converted to the results'.")
    given = converted(cells.number, factors)
    limits = np.full(data.n_groups, np.nan)
    np.fmax.at(limits, data.group, given)
    rule = "differs from another exposure limit in its group. Separate them with `by`."
    if data.factors is not None:
        rule += f' If they do not share each row\'s unit, say so, as in "{name} (mg/L)".'
    rows.refuse(name, given < limits[data.group], rule)
    return limits


def _constant(data: Measurements, oel: str | float, target: RowUnits) -> Floats:
    value, unit = constant("`oel`", oel)
    if not unit and (data.unit_guessed or len(target.present) > 1):
        raise InputError(
            "The results have several units, so that of `oel` is unclear. Choose one with "
            f"`to_unit`, or write it out, as in `oel={value:g} {target.present[0]}`."
        )
    if is_decibels(unit) and is_decibels(data.unit) and "db" in map(spelled, (unit, data.unit)):
        unit = ""  # A bare dB has the weighting of the other.
    factors = RowUnits.coded([unit], np.zeros(data.n_groups, np.intp)).factors_to(target)
    if unit and not target.present:
        raise InputError(f"`oel` is in {unit}. Give the unit of the results too, with `unit`.")
    if np.isnan(factors).any():
        other = target.names[target.code[np.isnan(factors).argmax()]]
        raise InputError(f"`oel` is in {unit}, which cannot be converted to {other}.")
    return converted(np.full(data.n_groups, value), factors)


def _unit_column(table: Table, name: str) -> str | None:
    """Such as oel_unit, for oel."""
    units = (other for other in table.columns if says(other, "unit"))
    return next((x for x in units if header_words(x) - WORDS["unit"] == header_words(name)), None)
