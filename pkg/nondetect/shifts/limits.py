"""A table of agents and their exposure limits."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from nondetect.errors import InputError, about
from nondetect.measurements import Floats, Measurements
from nondetect.options.kinds import is_file
from nondetect.reading import Table, read_table
from nondetect.reading.cells import has
from nondetect.reading.decibels import is_decibels
from nondetect.reading.qualifiers import Mark
from nondetect.reading.row_units import RowUnits
from nondetect.reading.units import converted, spelled, split_header
from nondetect.reading.words import folded, is_blank, words
from nondetect.shifts.air import factor_in_air, needs_molar_mass
from nondetect.shifts.amounts import SHIFT, SHORT_TERM, minutes_in

type Key = tuple[str, ...]

NAMED_PERIODS = {"twa": "8 h", "ltel": "8 h", "long-term": "8 h", "stel": "15 min"}
NAMED_PERIODS |= {"short-term": "15 min", "ceiling": "15 min"}
# The first pattern that a header matches gives its role. Other columns may name the agent.
ROLES = {
    "unit": r"\bunits?\b",
    "molar_mass": r"\bmol(ar|ecular)? ?(mass|weight|wt)\b|^mw\b",
    "mixture": r"\bmixtures?\b|\badditive\b",
    "period": r"\b(period|duration|averaging)\b|^minutes$",
    "note": r"\b(type|source|basis|notes?|year|action)\b",
    "stel": r"\bstel\b|\bshort\b",
    "oel": r"\b(oel|pel|tlv|wel|mcl|mak|agw|vlep|twa|ltel|limit|value|standard|guideline)\b",
}


@dataclass(frozen=True)
class Limit:
    """`minutes` is its reference period. That and `molar_mass` are NaN if the table has none."""

    row: int
    value: float
    unit: str
    minutes: float
    molar_mass: float
    mixtures: Sequence[str]

    def in_unit_of(self, data: Measurements, group: int) -> float:
        unit, name = data.unit_of(group), data.names[group] or data.name
        where = f"In the table of exposure limits, row {self.row}"
        if not self.unit and data.unit_guessed:
            raise InputError(
                f'{where} has no unit, and the results have several. Add a column "unit".'
            )
        if self.unit and not unit:
            raise InputError(f"{where} is in {self.unit}. Give the results' unit too, with `unit`.")
        bare_decibels = "db" in map(spelled, (unit, self.unit))
        if not self.unit or (bare_decibels and is_decibels(unit) and is_decibels(self.unit)):
            return self.value
        if np.isnan(size := factor_in_air(self.unit, unit, self.molar_mass)):
            remedy = 'Give its molar mass, in a column "molar_mass".'
            remedy = remedy if needs_molar_mass(self.unit, unit) else "Correct it, or use `where`."
            raise InputError(f'{where} is in {self.unit}, but "{name}" is in {unit}. {remedy}')
        return float(converted(np.array([self.value]), np.array([size]))[0])


@dataclass(frozen=True, eq=False)
class LimitTable:
    """The limits of each agent, the one with the longest reference period first.

    Attributes:
        columns: Those of the data that name an agent. If none does, the results' headers do.
    """

    columns: Sequence[str]
    limits: Mapping[Key, Sequence[Limit]]

    @classmethod
    def given(cls, oel: object, data: Table, by: Sequence[str] = ()) -> Self | None:
        """None if `oel` is a number or a column."""
        if isinstance(oel, cls):
            return oel
        if not is_table(oel, data):
            return None
        with about("In the table of exposure limits"):
            table = table_from(oel, "agent", "oel")
            roles = _roles(table)
            names = [name for name in table.columns if name not in roles.values()]
            if not names or not roles.keys() & {"oel", "stel"}:
                raise InputError('There must be a column of agents, and one named "oel".')
            limits = [x for role in ("oel", "stel") for x in _limits(table, roles, role)]
            matching = _matching(table, names, data)
            own = [name for i, name in enumerate(matching) if i == 0 or matching[name] in by]
            for name in matching:  # Further columns count only where they are needed.
                if name not in own and _repeated(_by_key(table, own, limits)):
                    own.append(name)
            found = _by_key(table, own or names[:1], limits)
            if again := _repeated(found):
                raise InputError(
                    f"rows {again[0].row} and {again[1].row} are about the same agent. Keep one, "
                    'or tell them apart in a column "period", as 8 h and 15 min.'
                )
        return cls([matching[name] for name in own], found)

    def for_period(self, minutes: float) -> Self:
        """An agent that has a limit for just this period keeps that one alone."""
        chosen = {
            key: [limit for limit in own if limit.minutes == minutes] or own
            for key, own in self.limits.items()
        }
        return replace(self, limits=chosen)

    @property
    def has_molar_masses(self) -> bool:
        return any(limit.molar_mass > 0 for own in self.limits.values() for limit in own)

    def agent_labels(self, data: Measurements) -> list[str]:
        """The grouping columns that name the agent. A wide table's is its first."""
        wide = list(data.labels)[:1] if data.several_analytes else []
        return [name for name in self.columns if name in data.labels] or wide

    def of_groups(self, data: Measurements) -> list[Sequence[Limit]]:
        """An empty list for a group that the table does not name."""
        labels = [data.labels[name] for name in self.agent_labels(data)]
        keys = zip(*labels, strict=True) if labels else [(data.name,)] * data.n_groups
        return [self.limits.get(tuple(map(name_key, key)), ()) for key in keys]

    def leading(self, data: Measurements) -> Floats:
        """Each group's first limit, in its unit."""
        found, used = self.of_groups(data), data.count() > 0
        if not any(found):
            raise InputError(
                f'The table of exposure limits has no row for "{data.names[0] or data.name}", nor '
                "for any other group. Spell the agents as the data do."
            )
        return np.array(
            [x[0].in_unit_of(data, g) if x and used[g] else np.nan for g, x in enumerate(found)]
        )


def is_table(given: object, data: Table) -> bool:
    """Whether an option that may be a number or a column is a table of its own."""
    if isinstance(given, str):
        ending = re.fullmatch(r"\.[a-z]{3,7}", Path(given).suffix, re.I)
        return not data.named(given) and (is_file(given) or bool(ending))
    return isinstance(given, Mapping | os.PathLike) or hasattr(given, "columns")


def table_from(source: Any, names: str, values: str) -> Table:
    """A file, a DataFrame, or a dictionary with a value for each name."""
    if isinstance(source, Mapping) and all(np.ndim(x) == 0 for x in source.values()):
        source = {names: [*map(str, source)], values: [*map(str, source.values())]}
    return read_table(source, lone_names=True)


def name_key(name: object) -> str:
    """Letter case, spacing and a header's unit do not make another agent."""
    return folded(split_header(str(name))[0])


def _roles(table: Table) -> dict[str, str]:
    """A column for each role. A column of units that is about the short-term limit is its own."""
    found: dict[str, list[str]] = {}
    for name in table.columns:
        said = " ".join(words(split_header(name)[0]))
        role = next((role for role, pattern in ROLES.items() if re.search(pattern, said)), "")
        if {*map(folded, table.distinct(name)[0])} & NAMED_PERIODS.keys():
            role = "period"
        found.setdefault("stel_unit" if role == "unit" and "stel" in said else role, []).append(
            name
        )
    found = {role: names for role, names in found.items() if role not in ("", "note")}
    for role, names in found.items():
        if len(names) > 1 and role not in map(folded, names):
            raise InputError(f'Each of {", ".join(names)} could be "{role}". Give one that name.')
    return {role: min(names, key=lambda x: folded(x) != role) for role, names in found.items()}


def _limits(table: Table, roles: Mapping[str, str], role: str) -> list[Limit]:
    """Those of one column. An empty cell gives none."""
    if not (name := roles.get(role)):
        return []
    cells, unknown = table.cells(name), np.full(len(table.row), np.nan)
    table.refuse(name, has(cells.marks, ~Mark.ABSENT), "is not a number.")
    table.refuse(name, cells.number <= 0, "is not above zero, as an exposure limit must be.")
    units = RowUnits.of(
        table, name, cells.units, roles.get(f"{role}_unit", roles.get("unit")), None
    )
    masses = table.numbers(roles["molar_mass"]) if "molar_mass" in roles else unknown
    table.refuse(roles.get("molar_mass", name), masses <= 0, "is not a molar mass in g/mol.")
    minutes = _periods(table, roles["period"]) if "period" in roles else unknown
    mixtures = table.text(roles["mixture"]).to_pylist() if "mixture" in roles else []
    if role == "oel" and mixtures:
        unlimited = np.isnan(cells.number) & [bool(_names(cell or "")) for cell in mixtures]
        table.refuse(
            roles["mixture"], unlimited, "is a mixture, so its agents need an exposure limit each."
        )
    if role == "stel":
        minutes, mixtures = np.full(len(table.row), SHORT_TERM), []
    return [
        Limit(
            int(table.row[i]),
            float(cells.number[i]),
            units.names[units.code[i]],
            float(minutes[i]),
            float(masses[i]),
            _names(mixtures[i] or "") if mixtures else (),
        )
        for i in np.flatnonzero(~np.isnan(cells.number))
    ]


def _names(cell: str) -> list[str]:
    names = (part.strip() for part in cell.split(";"))
    return [x for x in names if not is_blank(x) and folded(x) not in ("-", "no", "none")]


def _periods(table: Table, column: str) -> Floats:
    cells, which = table.distinct(column)
    plain = [re.sub(r"(?<=\d)-| (twa|stel)$", " ", folded(cell)).strip() for cell in cells]
    times = pa.array([NAMED_PERIODS.get(cell, cell) for cell in plain]).take(which)
    minutes = minutes_in(replace(table, columns={column: times}), column)
    table.refuse(column, minutes <= 0, "is not a time such as 8 h or 15 min.")
    return minutes


def _matching(table: Table, names: Sequence[str], data: Table) -> dict[str, str]:
    """For some of the table's columns, the column of the data that has the same names in it."""

    def shared(name: str, column: str | None) -> int:
        own = {folded(cell) for cell in table.distinct(name)[0] if not is_blank(cell)}
        return len(own & {*map(folded, data.distinct(column)[0])}) if column else 0

    if same := {name: data.find(name) for name in names if shared(name, data.named(name))}:
        return same
    texts = [column for column, cells in data.columns.items() if pa.types.is_string(cells.type)]
    for name in names:
        if shared(name, best := max(texts, key=lambda x: shared(name, x), default=None)) and best:
            return {name: best}
    return {}


def _by_key(table: Table, names: Sequence[str], limits: Sequence[Limit]) -> dict[Key, list[Limit]]:
    cells = zip(*(table.text(name).fill_null("").to_pylist() for name in names), strict=True)
    keys = {row: tuple(map(name_key, key)) for row, key in zip(table.row, cells, strict=True)}
    found: dict[Key, list[Limit]] = {}
    for limit in sorted(limits, key=lambda each: -_period(each)):
        found.setdefault(keys[limit.row], []).append(limit)
    return found


def _period(limit: Limit) -> float:
    return SHIFT if np.isnan(limit.minutes) else limit.minutes


def _repeated(found: Mapping[Key, Sequence[Limit]]) -> tuple[Limit, Limit] | None:
    pairs = (pair for own in found.values() for pair in pairwise(own))
    return next((pair for pair in pairs if _period(pair[0]) == _period(pair[1])), None)
