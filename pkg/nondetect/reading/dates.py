"""Dates as people and spreadsheets write them. Every verb reads them here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from nondetect.errors import InputError, OpenQuestion
from nondetect.measurements import Floats
from nondetect.reading.table import Table
from nondetect.reading.vocabulary import VOCABULARY
from nondetect.reading.words import is_blank

type Dates = NDArray[np.datetime64]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
FIRST_YEAR, LAST_YEAR = 1800, 2100
EXCEL_EPOCH = datetime(1899, 12, 30)
SERIALS = range(10_000, 73_000)  # 1927 to 2099; smaller numbers could be years, or counts of days
CLOCK = re.compile(
    r"[t\s]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?\s*([ap]m)?\s*(?:z|utc|[-+]\d\d(?::?\d\d)?)?$"
)
ISO = re.compile(r"(?:18|19|20)\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?")
FORMS = [re.compile(form) for form in VOCABULARY["patterns"]["date"]]
ORDERS = {"The day": "dmy", "The month": "mdy"}
NOT_A_DATE = "is not a date. Write it like 2024-03-31."


def read_dates(table: Table, column: str) -> Dates:
    """Each row's date, or NaT for an empty cell. A bare year or month stands for its middle."""
    cells, which = table.distinct(table.find(column))
    readings = _readings(table, column)
    for cell, *dates in zip(cells, *readings, strict=True):
        if len(set(dates)) > 1:
            raise InputError(
                f"{table.quote(column, int((which == cells.index(cell)).argmax()))} could have the "
                "day or the month first, and no other date shows which. Give `date_order=dmy` for "
                "the day first, or `date_order=mdy` for the month."
            ).asking(OpenQuestion(f'Which comes first in "{cell}"?', "date_order", ORDERS))
    return np.array(readings[0], "datetime64[s]")[which]


def date_questions(table: Table, names: Iterable[str]) -> Iterator[InputError]:
    """What reading these columns would ask, if they hold dates."""
    for name in filter(None, map(table.named, names)):
        try:
            if are_dates(table.distinct(name)[0]):
                read_dates(table, name)
        except InputError as error:
            if error.questions:
                yield error
                return


def read_years(table: Table, column: str) -> Floats:
    """Each row's calendar year, or NaN. The order of day and month need not be known."""
    _, which = table.distinct(table.find(column))
    return np.array([date.year if date else np.nan for date in _readings(table, column)[0]])[which]


def in_years(dates: Dates) -> Floats:
    """Dates as years with a fraction, such as 2024.25."""
    year = dates.astype("datetime64[Y]")
    start, end = (x.astype(dates.dtype) for x in (year, year + np.timedelta64(1, "Y")))
    return 1970 + year.astype(np.int64) + (dates - start) / (end - start)


def are_dates(cells: Sequence[str]) -> bool:
    """Whether most of these different cells are written as dates. A bare number is a number."""
    filled = [cell for cell in cells[:200] if not is_blank(cell)]
    dated = [
        cell
        for cell in filled
        if not re.fullmatch(r"\d*[.,]?\d*", cell) and (_date(cell, "dmy") or _date(cell, "mdy"))
    ]
    return len(dated) > len(filled) / 2


def _readings(table: Table, column: str) -> list[list[datetime | None]]:
    """The column's different cells as dates, under each order that suits them all."""
    cells, which = table.distinct(table.find(column))
    orders = [table.date_order] if table.date_order else _orders(column, cells)
    readings = [[_date(cell, order) for cell in cells] for order in orders]
    given = np.array([not is_blank(cell) for cell in cells])
    failures = [given & [date is None for date in dates] for dates in readings]
    table.refuse(column, np.logical_and.reduce(failures)[which], NOT_A_DATE)
    if all(failed.any() for failed in failures):
        month_first, day_first = (table.quote(column, int(x[which].argmax())) for x in failures)
        raise InputError(
            f"{day_first} has the day first, but {month_first} has the month first. Write every "
            "date like 2024-03-31."
        )
    return [dates for dates, failed in zip(readings, failures, strict=True) if not failed.any()]


def _orders(header: str, cells: Sequence[str]) -> list[str]:
    """A header such as "Date (dd/mm/yyyy)" gives the order. Nobody puts the month first in
    3.4.2024."""
    if stated := re.search(r"(dd?[-/.]mm?|mm?[-/.]dd?)[-/.]y", header, re.I):
        return ["dmy" if stated[1][0] in "dD" else "mdy"]
    marks = {found[1] for cell in cells if (found := re.match(r"\d\d?([-/. ])\d\d?\1\d\d", cell))}
    return ["dmy"] if marks <= {"."} else ["dmy", "mdy"]


def _date(cell: str, order: str) -> datetime | None:
    if ISO.fullmatch(cell):  # The commonest form has a quicker way.
        with suppress(ValueError):
            return datetime.fromisoformat(cell)
    text, time = cell.casefold(), timedelta()
    if clock := CLOCK.search(text):
        hours, minutes, seconds = (int(part or 0) for part in clock.group(1, 2, 3))
        hours = hours % 12 + (12 if clock[4] == "pm" else 0) if clock[4] else hours
        text, time = text[: clock.start()], timedelta(0, 3600 * hours + 60 * minutes + seconds)
    if re.fullmatch(r"\d{5}([.,]\d+)?", text) and int(text[:5]) in SERIALS:
        return EXCEL_EPOCH + timedelta(seconds=round(86_400 * float(text.replace(",", "."))))
    try:
        date = datetime(*_year_month_day(text, order))
    except ValueError:
        return None
    return date + time if FIRST_YEAR <= date.year <= LAST_YEAR else None


def _year_month_day(text: str, order: str) -> tuple[int, int, int]:
    if re.fullmatch(r"\d{4}\.\d+", text):  # a year with a fraction
        date = datetime(int(text[:4]), 1, 1) + timedelta(365 * float(text[4:]))
        return date.year, date.month, date.day
    if not (found := next(filter(None, (form.fullmatch(text) for form in FORMS)), None)):
        raise ValueError(text)
    parts = found.groupdict()
    day, month = parts.get("day"), parts.get("month")
    if "first" in parts:
        day, month = (
            found.group("first", "second") if order == "dmy" else found.group("second", "first")
        )
    if not month:
        return int(parts["year"]), 7, 2
    number = int(month) if month.isdecimal() else MONTHS.index(month[:3]) + 1
    return _full_year(parts["year"]), number, int(day or 15)


def _full_year(digits: str) -> int:
    """Samples are not from the future, so two digits are of the last hundred years."""
    latest = datetime.now().year + 1
    return int(digits) if len(digits) == 4 else latest - (latest - int(digits)) % 100
