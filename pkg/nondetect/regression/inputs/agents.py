"""Where each chemical's results are: in a column of its own, or in rows that name it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nondetect.errors import InputError
from nondetect.reading import Table
from nondetect.reading.evidence import analyte_columns
from nondetect.reading.selecting import field_results
from nondetect.reading.words import folded
from nondetect.regression.inputs.columns import Chemical
from nondetect.shifts.options import SampleOptions
from nondetect.shifts.pairing import Agent
from nondetect.shifts.samples import sample_columns
from nondetect.words import suggestion


@dataclass(frozen=True, eq=False)
class Agents:
    """Lists run x..., y. `analyte` is the column that names them, in a long table."""

    table: Table
    chemicals: Sequence[Chemical]
    each: Sequence[Agent]
    analyte: str | None = None

    @classmethod
    def of(
        cls, table: Table, chemicals: Sequence[Chemical], value: str | None, options: SampleOptions
    ) -> Self:
        table, is_column = field_results(table), table.named(chemicals[-1].column)
        if sample_columns(table, options) and (value or not is_column):
            return cls._in_rows(table, chemicals, value, options)
        if value is not None:
            raise InputError(
                "`value` is for a table with a row for each chemical, and needs `sample`."
            )
        if not is_column and (analytes := analyte_columns(table)):
            raise InputError(
                f'The table has a row for each "{analytes[0]}". Name the columns that tell which '
                "rows are of the same sample with `sample`."
            )
        codes = {"codes": dict(table.codes.written)} if table.codes.written else {}  # for new rows
        chemicals = [
            replace(c, column=table.find(c.column), options=c.options | codes) for c in chemicals
        ]
        columns = [c.column for c in chemicals]
        each = [
            c.agent(c.own_part(table, chemicals), c.column, options, columns) for c in chemicals
        ]
        return cls(table, chemicals, each)

    @classmethod
    def _in_rows(
        cls, table: Table, chemicals: Sequence[Chemical], value: str | None, options: SampleOptions
    ) -> Self:
        analyte = _analyte_column(table, [chemical.column for chemical in chemicals])
        if table.named(options.get("total") or "") == analyte:
            raise InputError(
                f'"{analyte}" names `y` and `x`, so `total` cannot add it up. Add a column that '
                "says which sum each row is part of, and give two of its names as `y` and `x`."
            )
        rules = [f"{analyte}={chemical.column}" for chemical in chemicals]
        each = [
            chemical.agent(table.where(rule), value, options)
            for chemical, rule in zip(chemicals, rules, strict=True)
        ]
        table = table.without(~np.isin(table.row, table.where(rules).row), "of other analytes")
        return cls(table, chemicals, each, analyte)


def _analyte_column(table: Table, names: Sequence[str]) -> str:
    """The one that holds the most of these names."""
    held = {column: table.distinct(column)[0] for column in table.columns}
    wanted = set(map(folded, names))
    counts = Counter({column: len(wanted & {*map(folded, held[column])}) for column in held})
    column, count = counts.most_common(1)[0]
    if not count:
        known = [x for name in analyte_columns(table)[:1] for x in held[name]]
        hint = suggestion(names[-1], known) if known else suggestion(names[-1], table.columns)
        raise InputError(f"No column or row is for {' or '.join(names)}. {hint}")
    return column
