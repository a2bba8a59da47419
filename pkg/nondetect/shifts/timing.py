"""How long each row was sampled and, if the table says, from when."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Floats, Ints
from nondetect.reading import Table
from nondetect.reading.dates import read_dates
from nondetect.reading.words import words
from nondetect.shifts.amounts import DAY, located, minutes_in, one_time

CLOCK = re.compile(r"(\d\d?):(\d\d)(?::\d\d)?\s*([ap]m)?", re.I)
START = re.compile(r"((sampl\w+|pump) )?((time )?(start|started|begin)( time)?|time on|on time)")
END = re.compile(
    r"((sampl\w+|pump) )?((time )?(end|ended|stop|stopped|finish)( time)?|time off|off time)"
)


@dataclass(frozen=True, eq=False)
class Timing:
    """In minutes. `start` counts from midnight or, for times with a date, from 1970; it is NaN
    where it is not known."""

    row: Ints
    minutes: Floats
    start: Floats

    @classmethod
    def read(cls, table: Table, given: object) -> Self:
        """`given` is the option `duration`."""
        if not (columns := duration_columns(table, given)):
            minutes = np.full(len(table.row), one_time("duration", given))
            return cls(table.row, minutes, evident_times(table, START)[1])
        if len(columns) == 2:
            start, end = (_clock(table, column) for column in columns)
            minutes = between(start, end)
        else:
            unit = located(table, given)[1] if isinstance(given, str) else ""
            remedy = f"Say which, as in `duration={columns[0]} h`."
            start, minutes = (
                evident_times(table, START)[1],
                minutes_in(table, columns[0], unit, remedy),
            )
        rule = f'in "{columns[-1]}" gives no duration above zero. Fill it in, or remove the row.'
        table.refuse(columns[-1], ~((minutes > 0) & np.isfinite(minutes)), rule)
        return cls(table.row, minutes, start)

    def at(self, rows: Ints) -> "Timing":
        """The rows with these numbers, such as those of `Measurements.row`."""
        index = np.searchsorted(self.row, rows)
        return Timing(rows, self.minutes[index], self.start[index])


def duration_columns(table: Table, given: object) -> list[str]:
    """None for a constant, one of durations, or two of start and end."""
    if isinstance(given, list | tuple) or (
        isinstance(given, str) and "," in given and not given[0].isdigit()
    ):
        if len(columns := table.find_all(given)) not in (1, 2):
            raise InputError("`duration` takes one column, or the two of start and end.")
        return columns
    return list(filter(None, [located(table, given)[0]]))


def evident_times(table: Table, header: re.Pattern[str]) -> tuple[str, Floats]:
    """A column that is named as a `START` or an `END` and holds times of day; or "" and NaN."""
    for name in table.columns:
        if header.fullmatch(" ".join(words(name))):
            with suppress(InputError):
                if ((times := _clock(table, name)) % DAY > 0).any():
                    return name, times
    return "", np.full(len(table.row), np.nan)


def between(start: Floats, end: Floats) -> Floats:
    past_midnight = (end < start) & (start < DAY)
    return np.where(past_midnight, end + DAY, end) - start


def _clock(table: Table, column: str) -> Floats:
    cells, which = table.distinct(column)
    times = [CLOCK.fullmatch(cell) for cell in cells]
    if not any(times):
        return (read_dates(table, column) - np.datetime64(0, "s")) / np.timedelta64(1, "m")

    def minutes(time: re.Match[str]) -> float:
        hours = int(time[1])
        hours = hours % 12 + (12 if time[3].lower() == "pm" else 0) if time[3] else hours
        return 60 * hours + int(time[2])

    return np.array([minutes(time) if time else np.nan for time in times])[which]
