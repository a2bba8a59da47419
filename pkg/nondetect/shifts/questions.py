"""What a table evidently holds, and only its owner can say how to use."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

import numpy as np
import pyarrow as pa

from nondetect.errors import InputError, OpenQuestion
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.reading import Table
from nondetect.reading.units import spelled
from nondetect.reading.words import folded, is_blank, words
from nondetect.shifts.air import may_be_air
from nondetect.shifts.amounts import LEAST_SAMPLED, MINUTES, SHIFT, amounts, in_words
from nondetect.shifts.dates import date_column, sampling_dates
from nondetect.shifts.sums import combinations, units_of
from nondetect.shifts.timing import END, START, between, evident_times
from nondetect.words import counted, joined

NEARLY_A_SHIFT = 0.75 * SHIFT, 1.1 * SHIFT
KINDS = {
    "personal samples": r"(personal|pers|pbz|bz|breathing zone|personal breathing zone)( .*)?",
    "area samples": r"((general|fixed) )?(area|static|stationary|fixed point)( (air|sampl\w+))?",
    "blanks": r"((field|media|trip|lab|laboratory|method|equipment|travel) )?blanks?( sample)?",
}
MOST_KINDS = 100
LETTERS = {"p": "personal", "a": "area", "b": "blank"}
OF_KINDS = {"type", "kind", "class", "qc", "qa", "category"}
OF_TIME = r"duration|dur|\w*dauer|durée|minutes|mins?|hours|hrs?|h|runtime"
BESIDE_TIME = r"time|length|sampled?|sampling|samp|run|pump|total|shift|exposure|of|in|elapsed|air"
BESIDE_TIME += r"|period|hh|mm|ss"
DURATION = re.compile(rf"(({OF_TIME}|{BESIDE_TIME}) ?)+")
TELLING = re.compile(rf"\b({OF_TIME})\b|(sampl\w+|run|elapsed) time|time sampled|shift length")
ELAPSED = re.compile(rf"({OF_TIME})\b|(run|elapsed) time")  # where 7:30 is no time of day
PEOPLE = {"worker", "employee", "person", "operator", "subject"}
OF_WORK = {"job", "task", "seg", "shift", "occupation", "trade", "department"}
OF_MEDIA = {"matrix", "media", "medium"}
OF_WATER_OR_SOIL = {"well", "borehole", "aquifer", "groundwater", "water", "river", "lake"}
OF_WATER_OR_SOIL |= {"soil", "sediment", "depth"}
OF_NAMES = {"id", "name", "no", "nr", "number", "code"}


def asking(text: str, option: str, answers: Mapping[str, str], remedy: str) -> InputError:
    return InputError(f"{text} {remedy}").asking(OpenQuestion(text, option, answers))


def people_column(names: Iterable[str]) -> str:
    """The first that evidently says whose each sample is, or ""."""
    return next((name for name in names if PEOPLE & set(words(name))), "")


def evident_workers(table: Table, data: Measurements) -> Ints | None:
    """Whose each sample is, from 0, if a column says so and someone was sampled twice.

    It is -1 where the cell is empty, and for water and soil. No name is kept.
    """
    for name in table.columns:
        said = set(words(name))
        if (
            said & PEOPLE
            and said <= PEOPLE | OF_NAMES
            and name not in (*data.columns, *data.labels)
        ):
            code, labels = (
                table.without_columns(table.columns.keys() - {name}).at(data.row).groups([name])
            )
            known = ~np.array([*map(is_blank, labels[name])])[code] & may_be_air(data)[data.group]
            if known.any() and np.bincount(combinations(data.group, code)[known]).max() > 1:
                return np.where(known, code, -1)
    return None


def is_environmental(table: Table, data: Measurements) -> bool:
    """Whether its headers or media speak of water or soil, and nothing in it of work or air."""
    headers = {name: set(words(name)) for name in table.columns}
    said = {word for own in headers.values() for word in own}
    if said & (PEOPLE | OF_WORK) or any("m3" in spelled(unit) for unit in set(units_of(data))):
        return False
    for name in (name for name, own in headers.items() if own & OF_MEDIA):
        said |= {word for cell in table.distinct(name)[0][:MOST_KINDS] for word in words(cell)}
    return bool(said & OF_WATER_OR_SOIL) and "air" not in said


def check_kinds(table: Table, data: Measurements, told_apart: Collection[str] = ()) -> None:
    """No group may pool personal samples, area samples and blanks, unless a model parts them."""
    for name, column in table.columns.items():
        named = OF_KINDS & set(words(name))
        if not pa.types.is_string(column.type) or (not named and len(column[:200].unique()) > 6):
            continue
        if name in (*data.columns, *data.labels, *told_apart):
            continue
        if not any(_kinds(table.distinct(name)[0][:MOST_KINDS], bool(named))):
            continue
        cells, which = table.at(data.row).distinct(name)
        kinds = _kinds(cells, bool(named))
        known = {kind: cell for kind, cell in zip(kinds, cells, strict=True) if kind}
        # Beside blanks, any other word stands for a real sample.
        counts = np.array([bool(kind) or bool(named and "blanks" in known) for kind in kinds])[
            which
        ]
        code = np.unique(kinds, return_inverse=True)[1][which][counts]
        groups = data.group[counts]
        if len(np.unique(combinations(groups, code))) == len(np.unique(groups)):
            continue
        real = [cell for cell, kind in zip(cells, kinds, strict=True) if kind != "blanks"]
        wanted = known.get("personal samples") or known.get("area samples")
        choice = f"{name}={wanted}" if wanted else f"{name}!={known['blanks']}"
        raise asking(
            f'The column "{name}" has {joined([*known, *([] if wanted else ["other samples"])])}, '
            "which are not pooled.",
            "where",
            {f"Only {cell}": f"{name}={cell}" for cell in real[:10] if cell},
            f"Choose with `where={choice}`, or add the column to `by`. To pool them all the same, "
            f"give `drop_columns={name}`.",
        )


def _kinds(cells: list[str], named: bool) -> list[str]:
    plain = [" ".join(words(cell)) for cell in cells]
    if named and "p" in plain and {*plain} <= {*LETTERS, ""}:
        plain = [LETTERS.get(cell, "") for cell in plain]
    return [next((k for k, kind in KINDS.items() if re.fullmatch(kind, x)), "") for x in plain]


def far_durations(rows: Table, data: Measurements, period: float) -> tuple[str, str] | None:
    """A column by which the rows evidently do not each stand for the period, and a sentence."""
    if re.search(r"twa|lex|lep|8 ?h", folded(data.name)):
        return None
    least, most = np.multiply(NEARLY_A_SHIFT, period / SHIFT)
    for columns, minutes in _evident_durations(rows, data, period):
        if (far := (minutes < least) | (minutes > most)).any():
            names = joined([f'"{name}"' for name in columns])
            return ",".join(columns), (
                f"By the column{'s' if columns[1:] else ''} {names}, "
                f"{counted(int(far.sum()), 'row')} did not last about {in_words(period)} "
                f"({rows.quote(columns[-1], int(far.argmax()))})."
            )
    return None


def _evident_durations(
    rows: Table, data: Measurements, period: float
) -> Iterator[tuple[list[str], Floats]]:
    """Columns of durations, and then a pair of start and end, with the minutes that they give."""
    for name in rows.columns:
        said = " ".join(words(name))
        if name in data.columns or not (DURATION.fullmatch(said) and TELLING.search(said)):
            continue
        if said == "min" and rows.named("max"):
            continue
        try:
            numbers, sizes = amounts(rows, name, MINUTES)
        except InputError:  # It holds something else, such as the time of day.
            continue
        if ":" in "".join(rows.distinct(name)[0][:5]) and not ELAPSED.search(said):
            continue
        usual = 60 if np.nanmax(numbers, initial=0) <= 24 and period == SHIFT else 1
        yield [name], numbers * np.where(np.isnan(sizes), usual, sizes)
    last, end = evident_times(rows, END)
    first, start = evident_times(rows, START) if last else ("", end)
    if first:
        minutes = between(start, end)
        yield [first, last], np.where(minutes > 0, minutes, np.nan)


def about_durations(column: str, said: str) -> InputError:
    return asking(
        said,
        "duration",
        {"Weight the results by these times": column, "They are already averages": "none"},
        f"For time-weighted averages give `duration={column}`, with `sample` if several rows make "
        "one shift. For a short-term exposure limit, add `period=15 min`. If the results are "
        "already such averages, give `duration=none`.",
    )


def check_one_a_day(rows: Table, data: Measurements) -> None:
    """Where most rows share their worker and day with another, they are no shifts of their own."""
    date = date_column(rows, data.columns) or ""
    if not date or "year" in words(date) or (workers := evident_workers(rows, data)) is None:
        return
    dates, _ = sampling_dates(rows, rows.row, date)
    if dates is None or len(np.unique(dates % 1)) == 1 < len(np.unique(dates)):  # only years
        return
    day = combinations(data.group, workers + 1, np.unique(dates, return_inverse=True)[1])
    if (again := (np.bincount(day)[day] > 1) & (workers >= 0) & ~np.isnan(dates)).mean() > 0.5:
        first, second = rows.row[day == day[again.argmax()]][:2]
        raise asking(
            f"Most rows share their worker and day with another, as rows {first} and {second} do.",
            "sample",
            {"Each row stands for a shift": "none"},
            "Join the parts of a shift with `sample` and `duration`. If each row stands for a "
            "shift of its own, give `sample=none`; or for a short-term exposure limit, "
            "`period=15 min`.",
        )


def check_consecutive(rows: Table, data: Measurements, minutes: Floats) -> None:
    """Without `sample`, two parts of one worker's day would count as two shifts."""
    columns = [people_column(rows.columns), date_column(rows) or ""]
    part = (minutes >= LEAST_SAMPLED * SHIFT) & (minutes < NEARLY_A_SHIFT[0])
    if not all(columns) or not part.any():
        return
    day = combinations(data.group, rows.groups(columns)[0])
    if (again := part & (np.bincount(day, part)[day] > 1)).any():
        first, second = rows.row[again & (day == day[again.argmax()])][:2]
        both = ",".join(columns)
        raise asking(
            f"Rows {first} and {second} are parts of a shift, of the same worker on the same day.",
            "sample",
            {"Join them into one shift": both, "Each row stands for a shift": "none"},
            f"Join such rows with `sample={both}`, or keep them apart with `sample=none`.",
        )
