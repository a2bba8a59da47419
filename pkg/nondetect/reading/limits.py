"""The limits of each row, from columns, an option or both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from nondetect.errors import InputError
from nondetect.measurements import Floats, Ints
from nondetect.options import listed
from nondetect.reading.cells import Cells, has
from nondetect.reading.codes import Fault, code_key
from nondetect.reading.layout import LIMIT_KINDS
from nondetect.reading.options import ReadOptions
from nondetect.reading.qualifiers import Mark
from nondetect.reading.roles import LimitColumn, Roles, is_none
from nondetect.reading.row_units import RowUnits, constant
from nondetect.reading.table import UNCLEAR, Table
from nondetect.reading.units import converted

LOWER = ("any", "detection", "quantitation", "reporting")


@dataclass(frozen=True, eq=False)
class Limits:
    """All the limits that a table has, in order of preference.

    Attributes:
        each: A number for each row, and its place in `LIMIT_KINDS`. The number is in the unit of
            the row's result: NaN if there is none, and infinite if it cannot be converted to that.
        units: Of the results. One that has none takes that of its limit.
    """

    each: Sequence[tuple[Floats, Ints | int]]
    units: RowUnits
    faults: Sequence[Fault]

    @classmethod
    def of(cls, table: Table, roles: Roles, options: ReadOptions, units: RowUnits) -> Self:
        given, unit, size = options.get("limit"), options.get("limit_unit"), len(table.row)
        found, faults = [], []
        for column in roles.limits:
            # A cell that is no limit gives none. Producers write 0 or -88 for that.
            cells, kind = Cells.of(table.columns[column.name], table.decimal), _kind(table, column)
            unusable = has(cells.marks, Mark.UNKNOWN | Mark.ABOVE)
            unusable |= (cells.number <= 0) & bool(table.layout.producer)
            unusable |= kind == LIMIT_KINDS.index("other")
            own = RowUnits.of(table, column.name, cells.units, column.unit, unit)
            found.append((np.where(unusable, np.nan, cells.number), kind, own))
            faults.append(Fault(column.name, UNCLEAR, cells.unclear))
        if not (given is None or is_none(given) or roles.names_limit):
            value, written = constant("`limit`", given)
            cell_units = pa.repeat(written, size) if written else None
            own = RowUnits.of(table, None, cell_units, roles.limit_unit, unit)
            if not own.present and len(units.present) > 1:
                raise InputError(
                    "The results have several units. Give that of `limit` with `limit_unit`."
                )
            if found and not np.isnan(found[0][0]).any() and (found[0][0] != value).any():
                raise InputError(
                    f'The column "{roles.limits[0].name}" gives every row a detection limit. '
                    "Leave out "
                    f"`limit`, or give `drop_columns={roles.limits[0].name}`."
                )
            found.append((np.full(size, value), 0, own))
        each = []
        for number, kind, own in found:
            own = RowUnits(own.names, own.code * ~np.isnan(number))
            units = units.or_else(own)
            factors = own.factors_to(units)
            each.append((np.where(np.isnan(factors), np.inf, converted(number, factors)), kind))
        return cls(each, units, faults)

    def first(self, *choices: Sequence[str]) -> Floats:
        """For each row, its first limit of one of these kinds, or else of the next ones."""
        found = np.full(len(self.units.code), np.nan)
        for kinds in choices:
            wanted = np.array([kind in kinds for kind in LIMIT_KINDS])
            for number, kind in self.each:
                found = np.where(np.isnan(found) & wanted[kind], number, found)
        return found


def _kind(table: Table, column: LimitColumn) -> Ints | int:
    if not column.kind_column:
        return LIMIT_KINDS.index(column.kind)
    known = {
        code_key(name): LIMIT_KINDS.index(kind)
        for kind, names in table.layout["limit_kinds"].items()
        for name in listed(names)
    }
    names, which = table.distinct(column.kind_column)
    return np.array([known.get(code_key(name), 0) for name in names])[which]
