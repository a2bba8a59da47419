"""The columns of a table that a regression uses, for the data and for new rows alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from nondetect.dataset import suited, with_family
from nondetect.errors import InputError, about
from nondetect.families import FAMILIES, LOGNORMAL, Family
from nondetect.measurements import Floats, Measurements
from nondetect.options import listed
from nondetect.reading import Table, measure
from nondetect.reading.dates import in_years
from nondetect.reading.headers import describes_another
from nondetect.reading.roles import is_none
from nondetect.reading.units import split_header
from nondetect.reading.variables import Kind, read_variable
from nondetect.records import record
from nondetect.shifts.options import SampleOptions
from nondetect.shifts.pairing import Agent
from nondetect.words import in_unit

MOST_LEVELS = 30
ROLES = ("flag", "detected", "limit", "unit", "limit_unit")


def labelled(m: Measurements) -> str:
    return in_unit(m.name, m.unit)


@record
@dataclass(frozen=True)
class Chemical:
    """A censored column, or an analyte of a long table. `options` are those of `measure`.

    `dist` is None until the results have been read, unless it was given.
    """

    column: str
    role: str  # x or y
    options: dict[str, Any]
    dist: str | None = LOGNORMAL.name

    @classmethod
    def each(cls, role: str, names: Sequence[str], **options: Any) -> list[Self]:
        """Each option has one item for all the chemicals, or one for each; "" stands for none."""
        lists = {key: listed(given) for key, given in options.items() if listed(given)}
        for key, items in lists.items():
            one_each = key in ("flag", "detected") and not is_none(items[0])
            if len(items) != len(names) and (len(items) > 1 or one_each):
                raise InputError(
                    f"`{role}_{key}` needs an item for each of {', '.join(names)}, in that order. "
                    "Leave an item empty for a column that needs none."
                )
            if key != "limit":
                lists[key] = ["" if item is None else str(item) for item in items]
        spread = [{key: x[i % len(x)] for key, x in lists.items()} for i in range(len(names))]
        return [
            cls(
                name,
                role,
                {k: x for k, x in own.items() if x != "" and k != "dist"},
                own.get("dist") or None,
            )
            for name, own in zip(names, spread, strict=True)
        ]

    @property
    def name(self) -> str:
        """Without the unit that a header may have."""
        return split_header(self.column)[0]

    def columns(self, table: Table) -> dict[str, str]:
        """The options that name a column of the table, and that column."""
        given = {key: x for key, x in self.options.items() if key in ROLES and isinstance(x, str)}
        return {key: name for key, x in given.items() if (name := table.named(x))}

    @property
    def family(self) -> Family:
        return FAMILIES[self.dist or LOGNORMAL.name]

    @property
    def renamed(self) -> dict[str, str]:
        """This verb's names for the reader's options."""
        own = {option: f"{self.role}_{option}" for option in ROLES}
        return own | {"by": "group"} | ({"dist": "x_dist"} if self.role == "x" else {})

    def own_part(self, table: Table, chemicals: Sequence[Self]) -> Table:
        """Without what describes the other chemicals."""
        return table.without_columns(
            self._foreign(table, chemicals) - {*self.columns(table).values()}
        )

    def agent(
        self, table: Table, value: str | None, sums: SampleOptions, others: Sequence[str] = ()
    ) -> Agent:
        options = cast(Any, {**self.options, **sums, "value": value})
        return Agent(self.name, table, options, self.dist, self.renamed, others)

    def read(self, table: Table, chemicals: Sequence[Self], taken: Collection[str]) -> Measurements:
        """A value for every new row. The `taken` columns have another use, as groups have."""
        table, others = self.own_part(table, chemicals), [c.column for c in chemicals]
        with about(self.name, self.renamed):
            found = measure(
                table.without_columns(taken),
                value=self.column,
                keep_missing=True,
                ignore=others,
                **self.options,
            )
            return replace(suited(*with_family(found, self.dist)), name=self.name, units=None)

    def _foreign(self, table: Table, chemicals: Sequence[Self]) -> set[str]:
        """The columns that describe other chemicals, and would be taken for this one's."""
        named = [pair for other in chemicals for pair in other.columns(table).items()]
        theirs = {name for key, name in named if "unit" not in key}
        # A bare column of units serves every chemical whose own unit is not stated.
        stated = [chemical._states_unit(table) for chemical in chemicals]
        bare = {
            name for name in table.columns if describes_another(name) and "unit" in name.lower()
        }
        named_units = {name for key, name in named if "unit" in key}
        if self._states_unit(table) and not all(stated):
            return theirs | bare | named_units
        return theirs | (named_units - bare)

    def _states_unit(self, table: Table) -> bool:
        constant = "unit" in self.options.keys() - self.columns(table).keys()
        return constant or self.name != self.column


@record
@dataclass(frozen=True)
class Covariate:
    """A column of numbers, of dates (as years), or of `levels`, the first being the reference."""

    name: str
    levels: tuple[str, ...] | None
    kind: Kind

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        """From a column of a `Dataset`'s frame."""
        name = str(column.name)
        if not isinstance(column.dtype, pd.CategoricalDtype):
            return cls(name, None, "date" if column.dtype.kind == "M" else "number")
        if len(levels := tuple(column.cat.categories)) > MOST_LEVELS:
            raise InputError(
                f'The covariate "{name}" has {len(levels):,} categories, and at most {MOST_LEVELS} '
                "are allowed. Merge some, or name it with `group`."
            )
        return cls(name, levels, "category")

    @property
    def terms(self) -> list[str]:
        return [self.name] if self.levels is None else [f"{self.name}={x}" for x in self.levels[1:]]

    def read(self, table: Table) -> Floats:
        """Row x term, with NaN for an empty cell."""
        values = read_variable(table, self.name, self.kind)
        if self.levels is None:
            return (in_years(values) if self.kind == "date" else values)[:, None]
        level, given = table.among({self.name: np.array(self.levels)}), ~values.isna()
        rule = f"is not a category of {self.name} in the fitted data."
        table.refuse(self.name, given & (level < 0), rule)
        return np.where(given[:, None], level[:, None] == np.arange(1, len(self.levels)), np.nan)


def covariate_values(table: Table, covariates: Sequence[Covariate]) -> Floats:
    return np.hstack([np.empty((len(table.row), 0)), *(c.read(table) for c in covariates)])
