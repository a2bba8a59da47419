"""Times, air volumes and flows, as field sheets give them."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from nondetect.errors import InputError
from nondetect.measurements import Floats
from nondetect.reading import Table
from nondetect.reading.words import folded, is_blank, words

type Units = Mapping[str, float]
"""A pattern for the ways to write each unit, and its size."""

SHIFT, SHORT_TERM, DAY = 480.0, 15.0, 1440.0
LEAST_SAMPLED = 0.25  # of the period: two hours of a shift
MINUTES: Units = {
    "min(ute)?s?|minuten": 1,
    "h|hrs?|hours?": 60,
    "s|secs?|seconds?": 1 / 60,
    "days?": DAY,
}
LITRES: Units = {"m 3|cubic met(er|re)s?": 1000, "m ?l|cc": 1e-3, "l|lit(er|re)s?": 1}
LITRES_A_MINUTE: Units = {
    "(m ?l|cc) (per )?min(ute)?": 1e-3,
    "(l|lit(er|re)s?) (per )?min(ute)?|lpm": 1,
    "m 3 (per )?min(ute)?": 1000,
    "m 3 (per )?(h|hr|hour)": 1000 / 60,
    "l (per )?(h|hr|hour)": 1 / 60,
}
WITH_UNIT = re.compile(r"([-+]?[\d.,]+(?:[eE][-+]?\d+)?)\s*(\D*3?\D*)")
ELAPSED = re.compile(r"(\d+)(?::|\s*h\s*)(\d\d?)(?::(\d\d)|\s*m(?:in)?)?")


def size_in(text: str, units: Units) -> float:
    """That of the unit that a header or a cell names; NaN if it names none."""
    plain = " ".join(words(text.replace("mL", "ml")))
    found = (size for unit, size in units.items() if re.search(rf"\b(?:{unit})\b", plain))
    return next(found, np.nan)


def located(table: Table, given: object) -> tuple[str | None, str]:
    """The column that an option names, and any unit after it, as in "time h"."""
    text = str(given).strip()
    if not isinstance(given, str):
        return None, ""
    if column := table.named(text):
        return column, ""
    if WITH_UNIT.fullmatch(text) or ELAPSED.fullmatch(text):
        return None, ""
    if bare := [name for name in table.columns if folded(name.partition("(")[0]) == folded(text)]:
        return bare[0], ""
    start, _, unit = text.rpartition(" ")
    return (column, unit) if start and (column := table.named(start)) else (table.find(text), "")


def amounts(table: Table, column: str, units: Units, unit: str = "") -> tuple[Floats, Floats]:
    """Each row's number, and the size of its unit: from the cell, a column of units or the header.

    Both are NaN where they are not given.
    """
    cells, which = table.distinct(column)
    pairs = [_number_and_unit(cell) for cell in cells]
    sizes = np.array([size_in(own, units) for _, own in pairs])[which]
    unknown = np.array([bool(own) for _, own in pairs])[which] & np.isnan(sizes)
    table.refuse(column, unknown, f'in "{column}" is not a number with a known unit.')
    if beside := table.named(f"{column} unit") or table.named(f"{column} units"):
        written, place = table.distinct(beside)
        sizes = np.where(
            np.isnan(sizes), np.array([size_in(x, units) for x in written])[place], sizes
        )
    bare = pa.array([number or None for number, _ in pairs], pa.string()).take(which)
    numbers = replace(table, columns={column: bare}).numbers(column)
    return numbers, np.where(np.isnan(sizes), size_in(unit or column, units), sizes)


def _number_and_unit(cell: str) -> tuple[str, str]:
    if found := ELAPSED.fullmatch(cell):
        hours, minutes, seconds = (int(part or 0) for part in found.groups())
        return str(3600 * hours + 60 * minutes + seconds), "s"
    if found := WITH_UNIT.fullmatch(cell):
        return found[1], found[2]
    return "", "" if is_blank(cell) else cell


def as_column(table: Table, option: str, given: object) -> Table:
    """An amount that was given once, as a column that is named after its option."""
    return replace(table, columns={option: pa.repeat(str(given).strip(), len(table.row))})


def minutes_in(table: Table, column: str, unit: str = "", remedy: str = "") -> Floats:
    """Numbers with no unit are minutes, unless all could as well be hours."""
    numbers, sizes = amounts(table, column, MINUTES, unit)
    bare = np.isnan(sizes) & ~np.isnan(numbers)
    if (numbers[bare] <= 24).all():
        remedy = remedy or "Add h or min to it."
        table.refuse(column, bare & (numbers != 15), f"could be minutes or hours. {remedy}")
    return (numbers * np.where(bare, 1, sizes)).round(6)


def one_time(option: str, given: object) -> float:
    """In minutes."""
    try:
        (minutes,) = minutes_in(as_column(Table({}, np.ones(1, np.intp)), option, given), option)
    except InputError:
        minutes = np.nan
    if not 0 < minutes < np.inf:
        raise InputError(f'`{option}` must be a time such as 15 min or 12 h, not "{given}".')
    return float(minutes)


def in_words(minutes: float) -> str:
    return f"{minutes / 60:.3g} h" if minutes >= 120 else f"{minutes:.3g} min"
