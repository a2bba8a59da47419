"""From a table to measurements in groups, each with one analyte and one unit."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.reading.codes import IN_WORDS, SPECIAL, Codes, Fault
from nondetect.reading.columns import Column, read_column
from nondetect.reading.dates import date_questions
from nondetect.reading.evidence import analyte_columns, is_analyte
from nondetect.reading.grouping import Grouping, Labels
from nondetect.reading.options import ReadOptions, given
from nondetect.reading.roles import Roles, options_for_each, roles_of, value_columns, which_column
from nondetect.reading.row_units import RowUnits
from nondetect.reading.selecting import field_results, without_odd_rows
from nondetect.reading.sources import Source
from nondetect.reading.table import Table
from nondetect.reading.tidying import open_table
from nondetect.reading.units import converted
from nondetect.words import counted, some

NEARBY = 5  # columns of results on each side that may repeat one; all would take quadratic time
MOST_TRIED = 4  # columns that could be the results


def read_measurements(source: Source, **options: Unpack[ReadOptions]) -> Measurements:
    return measure(open_table(source, options), **options)


def measure(
    table: Table,
    *,
    keep_missing: bool = False,
    lenient: bool = False,
    ignore: Collection[str] = (),
    **options: Unpack[ReadOptions],
) -> Measurements:
    """`table.at(result.row)` has the other columns of the rows that were used.

    Args:
        keep_missing: A row with no usable value stays, as the interval from minus infinity to
            infinity (`Measurements.missing`), so that several columns of one table line up.
        lenient: A group that cannot be used is set aside (`Measurements.faults`) while any other
            can, and groups with no values are kept.
        ignore: Columns that have another use, so are neither results, flags, limits nor units.
    """
    if options.get("codes") and not table.codes.written:
        table = replace(table, codes=Codes.of(options["codes"]))
    try:
        return _measure(table, options, ignore, keep_missing, lenient)
    except InputError as error:
        if not error.questions:
            raise
        refusals = [error, *date_questions(table, ignore)]
    # If the column of results is in doubt, what would be asked of any of them is asked now.
    if (first := refusals[0].questions[0]).option == "value":
        asked: list[dict[str, InputError]] = []
        for name in list(first.answers)[:MOST_TRIED]:
            asked.append({})
            try:
                _measure(table, {**options, "value": [name]}, ignore, keep_missing, lenient)
            except InputError as error:
                asked[-1] = {str(x.questions[0].answers): x for x in error.parts if x.questions}
        refusals += [part for key, part in asked[0].items() if all(key in x for x in asked)]
    raise InputError.together(refusals)


def _measure(
    table: Table, options: ReadOptions, ignore: Collection[str], keep_missing: bool, lenient: bool
) -> Measurements:
    original = table
    table, roles, own = plan(table, options, ignore, keep_missing)
    values, by = [each.value for each in roles], table.find_all(options.get("by"))
    whole = field_results(_dropping(original, options)) if options.get("where") else table
    table, odd = without_odd_rows(table, whole, values)
    odd = [fault for fault in odd if fault.column not in by]
    wide = len(values) > 1 or keep_missing or is_analyte(values[0])
    analytes = analyte_columns(whole.without_columns(values), wide)
    grouping = Grouping.of(table, by, analytes, offered="by" in options)
    rest = list(table.without_columns(values).columns)
    columns = [
        read_column(table, each, its, rest + values[max(i - NEARBY, 0) : i + NEARBY + 1])
        for i, (each, its) in enumerate(zip(roles, own, strict=True))
    ]
    worked = [
        _measured(table, each, column, grouping, its.get("to_unit"), keep_missing)
        for each, column, its in zip(roles, columns, own, strict=True)
    ]
    faults = [[*odd, *column.faults] for column in columns]
    refusals = [question for each in roles for question in each.questions]
    refusals += [
        which_column("limit", each.rivals, f'"{each.value}"' if roles[1:] else "the results")
        for each, column in zip(roles, columns, strict=True)
        if each.rivals and column.needs_limit
    ]
    notes = _notes(table, faults, grouping.group, lenient and not keep_missing, refusals)
    parts = [x.without_groups(why) if why else x for x, why in zip(worked, notes, strict=True)]
    data = parts[0] if len(parts) == 1 else _stacked(parts)
    if not len(data) or data.missing.all():
        raise InputError(
            next(iter(data.faults.values()), f'The column "{data.name}" has no values.')
        )
    producer = [f"Read by the rules of {table.layout.producer}."] if table.layout.producer else []
    assumed = list(dict.fromkeys([*table.assumed, *producer, *data.assumed, *_of_codes(table)]))
    remarks = (*table.remarks, *data.remarks, *assumed)
    several = len(values) > 1 or bool(grouping.analyte.any())
    data = replace(data, remarks=remarks, assumed=tuple(assumed), several_analytes=several)
    return data if lenient else _without_empty_groups(data)


def plan(
    table: Table, options: ReadOptions, ignore: Collection[str] = (), among_others: bool = False
) -> tuple[Table, list[Roles], list[ReadOptions]]:
    """The chosen rows; and for each column of results, the roles and options that go with it."""
    chosen = field_results(_dropping(table.where(options.get("where")), options))
    if not len(chosen.row):
        raise InputError(
            "Only quality-control rows are left. To use them, choose them with `where`."
        )
    # A few rows may not show what a column is.
    whole = replace(_dropping(table, options), chosen=chosen.chosen)
    taken = {*whole.find_all(options.get("by")), *filter(None, map(whole.named, ignore))}
    stated = table.layout["options"]
    listed = whole.find_all(stated.get("value"))
    values = value_columns(whole, {**options, "value": options.get("value") or listed}, taken)
    defaults = dict(zip(listed, options_for_each(whole, listed, stated), strict=True))
    defaults |= dict.fromkeys(table.layout.values(whole.columns), stated)
    own: list[Any] = [
        {**defaults.get(name, {} if defaults else stated), **given(its)}
        for name, its in zip(values, options_for_each(whole, values, options), strict=True)
    ]
    alone = len(values) == 1 and not among_others
    roles = [
        roles_of(whole, name, its, {*taken, *values}, alone)
        for name, its in zip(values, own, strict=True)
    ]
    for code, said in Codes.of(options.get("codes")).written.items():
        if re.fullmatch(r"\d\d?", code) and said != "detect" and alone and not roles[0].flags:
            raise InputError(f"Say which column has the code {code}: `codes=COLUMN:{code}={said}`.")
    told = roles[0].flags or roles[0].limits or options.get("limit")
    if options.get("filled") and alone and not told:
        raise InputError("`filled` needs `flag`, `detected` or `limit` to tell which rows were.")
    return chosen, roles, own


def analytes_in(table: Table, options: ReadOptions) -> list[str]:
    """The columns that tell different analytes apart, among the chosen rows."""
    table = field_results(_dropping(table.where(options.get("where")), options))
    names: list[str] = []
    for name in analyte_columns(table) if len(table.row) else []:
        if table.groups([*names, name])[0].max() > table.groups(names)[0].max():
            names.append(name)
    return names


def _of_codes(table: Table) -> list[str]:
    own = table.codes.written.items() - table.layout["codes"].items()
    said = [f"{code} as {IN_WORDS.get(x, x)}" for code, x in sorted(own) if code not in SPECIAL]
    return [f"Read {some(said)}."] if said else []


def _dropping(table: Table, options: ReadOptions) -> Table:
    return table.without_columns(table.find_all(options.get("drop_columns")))


def _measured(
    table: Table,
    roles: Roles,
    column: Column,
    grouping: Grouping,
    to_unit: str | None,
    keep_missing: bool,
) -> Measurements:
    """The faults of its groups join those of `column`."""
    (lower, upper), group = column.ends(), grouping.group
    valued, units, factors = ~np.isnan(lower), None, None
    column.faults[:0] = grouping.mixtures(table, valued)
    if to_unit or len(column.units.names) > 1:
        own = RowUnits(column.units.names, column.units.code * valued)
        target, factors, unit_faults = _common_units(own, valued, grouping, to_unit)
        spoiled = np.any([fault.rows for fault in column.faults], axis=0)
        column.faults += [Fault(roles.value, rule, rows & ~spoiled) for rule, rows in unit_faults]
        units = np.array(target.names, dtype=object)[target.code]
        if (changed := (factors < 1) | (factors > 1)).any():
            lower, upper = converted(lower, factors), converted(upper, factors)
            rows = np.flatnonzero(changed)
            sources, targets = own.take(rows).present, target.take(group[rows]).present
            column.assumed.append(f"Converted {', '.join(sources)} to {', '.join(targets)}.")
        else:
            factors = None

    left_out = Counter(table.left_out)
    if keep_missing:
        lower, upper = np.where(valued, lower, -np.inf), np.where(valued, upper, np.inf)
    else:
        left_out["rejected"] += int(column.rejected.sum())
        left_out["with no value"] += int((~valued & ~column.rejected).sum())
    data = Measurements(
        lower,
        upper,
        table.row,
        group,
        grouping.labels,
        roles.value,
        _shared(units),
        dict(+left_out),
        remarks=[roles.describe()] if len(table.columns) > 1 else [],
        assumed=column.assumed,
        units=units,
        factors=factors,
        unit_guessed=factors is not None and not to_unit,
        columns=roles.columns,
        limit_columns=frozenset(roles.parts["detection limits"]),
        blank_rows=table.row[column.blank].tolist(),
    )
    return data if keep_missing or valued.all() else data.take(valued)


def _common_units(
    own: RowUnits, valued: Bools, grouping: Grouping, to_unit: str | None
) -> tuple[RowUnits, Floats, list[tuple[str, Bools]]]:
    """Each group's unit, each row's factor, and the rows that cannot be converted."""
    group, size = grouping.group, len(grouping.analyte)
    least, most = np.full(size, len(own.names)), np.zeros(size, np.intp)
    unclear = unknown = valued & (own.code == 0)
    if unknown.any():  # Such a row has the unit of its group, if all the others agree.
        np.minimum.at(least, group[own.code > 0], own.code[own.code > 0])
        np.maximum.at(most, group, own.code)
        unclear = unknown & ((least < most) | ((most == 0) & bool(to_unit)))[group]
        own = RowUnits(own.names, np.where(unknown, most[group], own.code))
    if to_unit:
        target = RowUnits.coded([to_unit], np.zeros(size, np.intp))
    else:
        target = own.commonest(group, grouping.analyte)
    factors = own.factors_to(target.take(group))
    faults = [("has no unit. Fill it in, or give one for all rows with `unit`.", unclear)]
    failed = np.isnan(factors)
    for source, goal in np.unique([own.code[failed], target.code[group[failed]]], axis=1).T:
        rule = (
            f"is in {own.names[source]}, which cannot be converted to {target.names[goal]}. "
            f"Separate the units with {'`by` or ' if grouping.offered else ''}`where`."
        )
        faults.append((rule, (own.code == source) & (target.code[group] == goal)))
    return target, factors, faults


def _notes(
    table: Table, faults: list[list[Fault]], group: Ints, lenient: bool, refusals: list[InputError]
) -> list[dict[int, str]]:
    """For each column of results, the first fault of each group.

    The run stops instead if there are `refusals`, if no group may be set aside, or if questions
    concern most of them.
    """
    notes: list[dict[int, str]] = [{} for _ in faults]
    said: dict[str, InputError] = {}
    asked = set()
    for i, fault in ((i, x) for i, each in enumerate(faults) for x in each if x.rows.any()):
        rows = np.flatnonzero(fault.rows)
        for spoiled, first in zip(*np.unique(group[rows], return_index=True), strict=True):
            text = f"{table.quote(fault.column, rows[first])} {fault.rule} {fault.advice}"
            notes[i].setdefault(int(spoiled), text.strip())
            asked |= {(i, spoiled)} if fault.code else set()
        # Columns that tell analytes apart share one remedy, as do units.
        kind = fault.code or re.sub(r'^(in ".*" differs|is in .*, which cannot).*', "", fault.rule)
        count = counted(len(rows), "row" if fault.code else "such row")
        more = f" ({count})" if fault.code or len(rows) > 1 else ""
        text = f"{table.quote(fault.column, rows[0])} {fault.rule}{more}"
        said.setdefault(kind, fault.refusal(text))
    n_groups = (group.max(initial=0) + 1) * len(faults)
    hopeless = not lenient or 2 * len(asked) > n_groups or sum(map(len, notes)) == n_groups
    if refusals or (said and hopeless):
        raise InputError.together([*refusals, *said.values()])
    return notes


def _shared(units: Labels | None) -> str:
    known = set() if units is None else set(units) - {""}
    return known.pop() if len(known) == 1 else ""


def _stacked(parts: list[Measurements]) -> Measurements:
    """The columns of a wide table, as groups."""
    size, labels = parts[0].n_groups, parts[0].labels
    key = "column" if "analyte" in labels else "analyte"
    units = np.concatenate(
        [np.full(size, "", object) if p.units is None else p.units for p in parts]
    )
    factors = [np.ones(len(part)) if part.factors is None else part.factors for part in parts]
    return Measurements(
        np.concatenate([part.lower for part in parts]),
        np.concatenate([part.upper for part in parts]),
        np.concatenate([part.row for part in parts]),
        np.concatenate([part.group + i * size for i, part in enumerate(parts)]),
        {key: np.repeat(np.array([part.name for part in parts], dtype=object), size)}
        | {name: np.tile(values, len(parts)) for name, values in labels.items()},
        ", ".join(part.name for part in parts),
        _shared(units),
        dict(sum((Counter(part.left_out) for part in parts), Counter())),
        remarks=["Each row counts once for each column of results."]
        + [remark for part in parts for remark in part.remarks],
        assumed=[f"{part.name}: {said}" for part in parts for said in part.assumed],
        faults={g + i * size: why for i, p in enumerate(parts) for g, why in p.faults.items()},
        aside={g + i * size: n for i, p in enumerate(parts) for g, n in p.aside.items()},
        units=units,
        factors=np.concatenate(factors),
        unit_guessed=any(part.unit_guessed for part in parts),
        columns=list(dict.fromkeys(name for part in parts for name in part.columns)),
        limit_columns=frozenset().union(*(part.limit_columns for part in parts)),
    )


def _without_empty_groups(data: Measurements) -> Measurements:
    if (kept := data.count() > 0).all():
        return data
    return replace(
        data,
        group=(np.cumsum(kept) - 1)[data.group],
        labels={name: values[kept] for name, values in data.labels.items()},
        units=None if data.units is None else data.units[kept],
    )
