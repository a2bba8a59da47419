"""Combine a column of results with its flags, limits and units into intervals."""

from dataclasses import dataclass, field

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Bools, Floats
from nondetect.options import choice
from nondetect.reading.cells import Cells, Marks, has
from nondetect.reading.codes import IN_WORDS, SPECIAL, Fault
from nondetect.reading.evidence import text_twin
from nondetect.reading.flags import read_flags
from nondetect.reading.limits import LOWER, Limits
from nondetect.reading.options import ReadOptions
from nondetect.reading.qualifiers import Mark
from nondetect.reading.recoding import read_results, suspect_cells
from nondetect.reading.roles import Roles
from nondetect.reading.row_units import RowUnits
from nondetect.reading.table import Table
from nondetect.reading.words import truths
from nondetect.words import counted

FILLED = {"half": 2.0, "sqrt2": 2**0.5}
NO_LIMIT = "has no detection limit. Give one with `limit=COLUMN` or `limit=NUMBER`."
NO_CEILING = "has no upper limit. Write it like >200, or say so, as in `codes=TNTC=>200`."
FOREIGN_LIMIT = (
    "has a detection limit in a unit that cannot be converted to its own. If each non-detect "
    "states its own, give `limit=none`."
)
TWIN = 'is censored in "{0}", which has the same results. Give `value={0}`, or `drop_columns={0}`.'
# For each special code: what its rows are called, and why they are a question.
KINDS = {
    "empty": (
        "empty cell",
        "is empty, beside a detection limit. It may be a non-detect or a lost sample.",
    ),
    "zero": ("zero", ""),
    "negative": ("negative number", "is negative, beside a detection limit."),
    "under": (
        "value under its detection limit",
        "is below its detection limit, but is not marked as a non-detect.",
    ),
    "equal": (
        "value at its detection limit",
        "equals its detection limit, so it may be a non-detect.",
    ),
}
ONLY_DETECTION = (
    "is below a limit of quantitation, but the table has only that of detection. Add a column "
    '"LOQ", unless the two are the same.'
)


@dataclass(eq=False)
class Column:
    """One column of results, row by row and in each row's own unit, as it is worked out.

    Attributes:
        void: The rows with no result.
        blank: The empty cells that `codes` made non-detects.
        faults: Such a row spoils only its own group.
        needs_limit: Whether any row depends on which column is taken for the limit.
    """

    name: str
    number: Floats
    start: Floats
    below: Bools
    above: Bools
    void: Bools
    rejected: Bools
    blank: Bools
    units: RowUnits
    faults: list[Fault] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    needs_limit: bool = False

    def ends(self) -> tuple[Floats, Floats]:
        """NaN where there is no value. A row with a fault is given one, so that it is counted."""
        upper = np.where(self.void, np.nan, self.number)
        for fault in self.faults:
            upper[fault.rows & np.isnan(upper)] = 0
        lower = np.where(np.isnan(upper), np.nan, np.fmin(self.start, upper))
        lower[self.below & np.isnan(self.start)], upper[self.above] = -np.inf, np.inf
        return lower, upper

    def refuse(self, rows: Bools, rule: str) -> None:
        self.faults += [Fault(self.name, rule, rows)] if rows.any() else []


def read_column(table: Table, roles: Roles, options: ReadOptions, others: list[str]) -> Column:
    """One of the `others` may hold the same results again, as text."""
    name = roles.value
    valued = truths(table.columns[name].is_valid())
    comments = [flag for flag in roles.flags if flag.role in ("prose", "doubtful")]
    flags, faults = read_flags(table, [x for x in roles.flags if x not in comments], valued)
    cells, unread, assumed = read_results(table, name, flags)
    if comments:
        said, asked = read_flags(table, comments, valued)
        # A comment on what is already a non-detect needs no explaining.
        unmarked = ~has(cells.marks | flags, Mark.BELOW)
        flags |= said * (unmarked | ~has(said, Mark.UNKNOWN))
        faults += [fault._replace(rows=fault.rows & unmarked) for fault in asked]
    number, marks = cells.number, cells.marks | flags
    marks[has(marks, Mark.UNQUANTIFIED) & ~(number > 0)] |= np.uint16(Mark.BELOW)
    rejected, spared = has(marks, Mark.REJECTED), has(flags, Mark.REJECTED | Mark.ABSENT)
    void = has(marks, Mark.REJECTED | Mark.ABSENT)
    faults = [x._replace(rows=x.rows & ~void & (~np.isnan(number) | bool(x.code))) for x in faults]
    faults += [x._replace(rows=x.rows & ~spared) for x in unread]
    below, above = (has(marks, side) & ~void for side in (Mark.BELOW, Mark.ABOVE))
    units = RowUnits.of(table, name, cells.units, roles.unit, options.get("unit"))
    limits = Limits.of(table, roles, options, units)
    column = Column(
        name, number, cells.start, below, above, void, rejected, np.zeros_like(void), limits.units
    )
    faults += [fault._replace(rows=fault.rows & ~void) for fault in limits.faults]
    column.faults += [x for x in faults + suspect_cells(table, name, cells, ~void) if x.rows.any()]
    column.assumed += assumed
    if options.get("filled") and not (roles.flags or roles.limits or options.get("limit")):
        column.assumed.append("No column marks non-detects, so any fill values count as detects.")
    column.refuse(below & above, "is marked both as a non-detect and as above the range.")
    column.refuse(below & has(marks, Mark.DETECT), "is marked both as a detect and not.")

    limit = _row_limits(column, limits, cells, marks, table)
    limit[foreign := np.isinf(limit)] = np.nan
    _read_unmarked(column, table, roles, options, marks, limit)
    if not column.below.any() and (twin := text_twin(table, name, others)):
        lost = has(Cells.of(table.columns[twin], table.decimal).marks, Mark.BELOW | Mark.ABOVE)
        column.refuse(lost & ~(void | above | np.isnan(number)), TWIN.format(twin))
    _put_limits(column, roles, options, cells, marks, limit)
    lacking = np.isnan(column.number) & ~has(marks, Mark.UNKNOWN)
    compared = ~void & (marks == 0) & (not column.below.any())
    column.refuse(foreign & ((column.below | above) & lacking | compared), FOREIGN_LIMIT)
    lacking &= ~np.any([fault.rows for fault in column.faults], axis=0)
    lacking &= not (roles.rivals or roles.questions)  # The answer may give it one.
    column.refuse(column.below & lacking, NO_LIMIT)
    column.refuse(above & lacking, NO_CEILING)
    return column


def _row_limits(column: Column, limits: Limits, cells: Cells, marks: Marks, table: Table) -> Floats:
    """The limit that applies to each row."""
    limit = limits.first(LOWER)
    if (unquantified := has(marks, Mark.UNQUANTIFIED) & column.below).any():
        same = LOWER if table.codes.special("unquantified") else ()
        higher = limits.first(["quantitation"], ["reporting", "any"], same)
        rows = unquantified & ~(column.number > 0) & np.isnan(higher) & ~np.isnan(limit)
        column.faults.append(Fault(column.name, ONLY_DETECTION, rows, "unquantified", ["below"]))
        limit = np.where(unquantified, higher, limit)
        present = has(marks, Mark.PRESENT) & column.below
        column.start = np.where(present, limits.first(["detection"]), column.start)
    if column.above.any():  # Beside TNTC, a limit of no stated kind is that of detection.
        limit = np.where(column.above, limits.first(["upper"], ["any"]), limit)
        limit = np.where(has(cells.marks, Mark.ABOVE), limits.first(["upper"]), limit)
    return limit


def _read_unmarked(
    column: Column, table: Table, roles: Roles, options: ReadOptions, marks: Marks, limit: Floats
) -> None:
    """Empty cells, zeros, negative numbers and low values that nothing marks as censored."""
    if not (limited := ~np.isnan(limit)).any() and not table.codes.meanings:
        return
    number = column.number.copy()
    plain = ~(column.below | column.above | column.void | has(marks, Mark.UNKNOWN))
    plain &= np.isnan(column.start)
    # Where some rows are marked as non-detects, the others are not.
    told = bool(table.layout.producer or column.below.any())
    flagged = bool(table.layout.producer or (roles.flags and told))
    bare = plain & limited & (marks == 0)
    low = bare & (number != 0) & ((number > 0) | (limit <= 0)) & (not flagged and not roles.rivals)
    meant = roles.names_limit or not roles.limits or options.get("filled")
    at_limit = low & (number == limit)
    suspect = not told and at_limit.sum() > 1 and not (bare & ~(number >= limit)).any()
    # For each kind: its rows, those that need a meaning, and the meaning that they have unasked.
    kinds = {
        "empty": (plain & np.isnan(number) & (limited | ~limited.any()), bare & (not told), None),
        "zero": (plain & (number == 0), (limit > 0) & ~has(marks, Mark.DETECT), "below"),
        "negative": (plain & (number < 0), (limit > 0) & (not table.layout.producer), None),
        "under": (low & (number < limit), limited, "below" if meant else None),
        "equal": (at_limit, limited & suspect, None),
    }
    column.needs_limit = not told or bool((plain & (number <= 0)).any())
    lone_column = len(table.columns) == 1 and limited.any()
    if lone_column and table.gaps and not (told or (bare & ~(number >= limit)).any()):
        raise InputError(
            f"row {table.gaps[0]} is blank. If it is a non-detect, write ND there; "
            "otherwise leave out `limit`."
        )
    for kind, (rows, doubtful, usual) in kinds.items():
        if not (said := table.codes.special(kind)):
            rows, said = rows & doubtful, usual
        if not rows.any():
            continue
        noun, rule = KINDS[kind]
        if not said:
            column.faults.append(Fault(column.name, rule, rows, kind, SPECIAL[kind]))
            continue
        column.assumed.append(
            f"Each {noun} was read as {IN_WORDS[said]} ({counted(int(rows.sum()), 'row')}, first "
            f"row {table.row[rows.argmax()]})."
        )
        if said == "missing":
            column.void |= rows
        elif said == "below":
            column.below |= rows
            column.blank |= rows & (kind == "empty")
            if kind in ("zero", "negative"):  # -5 stands for <5, unless its row has a limit.
                own = rows & (number < 0) & ~(limited & bool(roles.limits))
                column.number[rows] = np.where(own, np.fmax(-number, limit), np.nan)[rows]


def _put_limits(
    column: Column, roles: Roles, options: ReadOptions, cells: Cells, marks: Marks, limit: Floats
) -> None:
    """ "<0.5" states its own limit. A number that is only flagged may stand in for one."""
    number, censored = column.number, column.below | column.above
    stand_in = column.below & ~has(cells.marks, Mark.BELOW)
    unstated = np.isnan(number) | ((number <= 0) & (limit > 0))
    if (filled := options.get("filled")) and stand_in.any():
        factor = FILLED[choice("`filled`", filled, FILLED)]
        number = np.where(stand_in, number * factor, number)
        unstated |= stand_in
        column.assumed.append(
            f"Each non-detect was taken to be its detection limit divided by {factor:.4g}."
        )
    stand_in &= ~has(marks, Mark.STATED) & ~unstated
    column.needs_limit |= bool((censored & unstated | stand_in & (number < limit)).any())
    if raised := int((stand_in & (number < limit) & (marks > 0)).sum()):
        column.assumed.append(
            f"For {counted(raised, 'non-detect')}, the detection limit replaced a lower value."
        )
    if roles.limits or options.get("limit") is not None:
        number = np.where(stand_in, np.fmax(number, limit), number)
        number = np.where(censored & unstated & ~np.isnan(limit), limit, number)
    column.number, column.start = number, np.where(column.start < number, column.start, np.nan)
