"""From a grid of cells to a table: named columns, and only the rows that are data."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nondetect.errors import InputError
from nondetect.options import listed
from nondetect.reading import margins, reshaping
from nondetect.reading.codes import Codes
from nondetect.reading.grid import Grid, Opening, as_column, as_text, cell_text
from nondetect.reading.headers import (
    describes_another,
    header_words,
    is_bare_result,
    says,
    says_only,
)
from nondetect.reading.layout import NO_LAYOUT, Layout, first_of, identified, layout_named
from nondetect.reading.options import TableOptions
from nondetect.reading.qualifiers import Mark, mark_of
from nondetect.reading.sources import Source, open_grid
from nondetect.reading.table import Table
from nondetect.reading.units import split_header
from nondetect.reading.words import distinct, folded, letters, matches, truths
from nondetect.words import counted

TOTALS = "with totals or footnotes"
LAST_ROWS = 30  # Totals and footnotes must be among these.


def read_table(
    source: Source,
    *,
    sheet: str | int | None = None,
    where: str | Sequence[str] | None = None,
    lone_names: bool = False,
) -> Table:
    """Read any table, in the shape that it has. `source` may be "-" for standard input.

    With `lone_names`, a last row that holds only a name is data rather than a footnote.
    """
    grid, table = _opened(source, {"sheet": sheet}, NO_LAYOUT)
    return _tidied(grid, table, lone_names).where(where)


def open_table(source: Source, options: TableOptions, lone_names: bool = False) -> Table:
    """A verb's table, with all its rows: `measure` applies `where` and `drop_columns`."""
    layout = layout_named(name) if (name := options.get("layout")) else NO_LAYOUT
    grid, table = _opened(source, options, layout)
    shape = layout["file"].get("samples_in")
    named = {letters(str(x)) for x in listed(options.get("value"))} - {"result"}
    turned = shape == "columns" or not (shape or named or table.layout.producer)
    report = reshaping.with_analytes_named(grid)
    if turned and (samples := reshaping.sample_columns(report, table, asked=bool(shape))):
        table = reshaping.with_a_row_for_each_result(report, table, samples)
    else:
        table = _tidied(grid, table, lone_names)
    _check_columns(table, layout)
    table = _filled_down(table, options)
    dropped = map(table.named, listed(layout["options"].get("drop_columns")))
    table, flags = table.without_columns([*filter(None, dropped)]), options.get("censored")
    return table if flags is None else _with_flags(table, flags, options)


def chosen_part(table: Table, options: TableOptions) -> Table:
    """The rows and columns that `where` and `drop_columns` leave."""
    dropped = table.find_all(options.get("drop_columns"))
    return table.where(options.get("where")).without_columns(dropped)


def _opened(source: Source, options: Mapping[str, Any], layout: Layout) -> tuple[Grid, Table]:
    """The grid, and a table that has everything but its columns."""
    given = layout["options"] | {key: x for key, x in options.items() if x is not None}
    shape = layout["file"]
    grid = open_grid(
        source, Opening(given.get("sheet"), given.get("encoding"), shape.get("header_row"))
    )
    if not grid.columns or not len(grid.columns[0]):
        raise InputError("The data have no rows.")
    grid = replace(grid, decimal=shape.get("decimal", grid.decimal))
    if layout is NO_LAYOUT:
        layout = identified(grid.names)
        if layout.names("lower") and any(map(is_bare_result, grid.names)):
            layout = NO_LAYOUT
    header = [f"The header is row {grid.header_row}."] if grid.header_row > 1 else []
    return grid, Table(
        {},
        np.zeros(0, np.intp),
        decimal=grid.decimal,
        remarks=[*grid.remarks, *header],
        assumed=grid.assumed,
        orders=grid.orders,
        date_order=given.get("date_order"),
        layout=layout,
        codes=Codes.of(layout["codes"], options.get("codes")),
    )


def _tidied(grid: Grid, table: Table, lone_names: bool) -> Table:
    if grid.header_row:
        grid = reshaping.with_both_header_rows(grid, table.layout["file"].get("header_rows"))
    row = np.arange(len(grid.columns[0])) + grid.header_row + 1
    table = replace(table, columns=_named_columns(grid), row=row)
    steps = [
        _no_blank_rows,
        lambda table: reshaping.with_tables_apart(table, grid),
        _rows_of_limits_as_columns,
        lambda table: _no_totals(table, lone_names),
    ]
    for step in steps if grid.header_row else []:
        table = step(table)
        if not len(table.row):
            raise InputError("The data have no rows.")
    return reshaping.with_bounds(table)


def _check_columns(table: Table, layout: Layout) -> None:
    """If a laboratory renames its column of flags, its non-detects must not become detects."""
    own = [
        entry.get("column") for part in ("flags", "limits") for entry in layout.own.get(part, [])
    ]
    own.append(layout.own.get("columns", {}).get("unit"))
    lacking = [x for x in own if x and "{" not in str(x) and not first_of(x, table.columns)]
    if layout.names("value") and not layout.values(table.columns):
        lacking.append(layout.names("value"))
    if lacking:
        raise InputError(
            f'The layout needs a column "{listed(lacking[-1])[0]}", which the table lacks. Mend '
            "the layout, or leave out `layout`."
        )


def _filled_down(table: Table, options: Mapping[str, Any]) -> Table:
    """A label may be typed only on the first row of each block, as merged cells are saved."""
    chosen = [re.split("!?=", str(x))[0] for x in listed(options.get("where"))]
    named = {table.named(str(x)) for x in (*table.names(options.get("by")), *chosen)}
    for name, column in table.columns.items():
        labelling = name in named or says_only(name, "of_blocks", "naming")
        if not (labelling and column.null_count and column[0].is_valid) or says(name, "describing"):
            continue
        starts = np.flatnonzero(truths(column.is_valid()))
        lengths, labels = np.diff(starts, append=len(column)), column.take(starts)
        repeated = pc.equal(labels[1:], labels[:-1]).true_count
        if not repeated and np.mean(lengths > 1) >= 0.5 and (len(starts) > 1 or name in named):
            rows = counted(column.null_count, "row")
            said = f'Each empty "{name}" was given the label above it ({rows}).'
            columns = {**table.columns, name: pc.fill_null_forward(column)}
            table = replace(table, columns=columns, assumed=[*table.assumed, said])
    return table


def _with_flags(table: Table, flags: object, options: Mapping[str, object]) -> Table:
    """NADA's pair. The flags become a column whose name says what true means."""
    if isinstance(flags, str) or len(table.columns) > 1:
        raise InputError(
            "`censored` goes with a list of results. In a table, name its column with `flag`."
        )
    if options.get("flag") or options.get("detected"):
        raise InputError("Give only one of `censored`, `flag` and `detected`.")
    ((name, values),), column = table.columns.items(), as_column(flags)
    if len(column) != len(values):
        raise InputError(
            f"`censored` has length {len(column):,}, but there are {len(values):,} results. "
            "Give one for each."
        )
    table = replace(table, columns={name: values, "censored": as_text(column)})
    rule = "is not true or false. `censored` must be true for a non-detect, and false for a detect."
    known = matches(table.text("censored"), "^(true|false|0|1)$")
    table.refuse("censored", ~known & truths(values.is_valid()), rule)
    return table


def _named_columns(grid: Grid) -> dict[str, pa.Array]:
    columns: list[tuple[str, pa.Array, int]] = []
    run: list[str] = []  # the flags, limits and units since the last other column
    for place, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True), 1):
        if name in run and says(name, "unit") and says(run[-1], "limit"):
            name = f"{run[-1]} {name}"  # Result, Unit, LOD, Unit
        run = [*run, name] if describes_another(name) else []
        if name or column.null_count < len(column):
            columns.append((name or f"(column {place})", column, place))
    # Neither of two different columns with one name may pass for it.
    first = {name: column for name, column, _ in reversed(columns)}
    again = ((name, column) for name, column, _ in columns if column is not first[name])
    twice = {name for name, column in again if describes_another(name) or column != first[name]}
    return {f"{x} (column {place})" if x in twice else x: c for x, c, place in columns}


def _no_blank_rows(table: Table) -> Table:
    if not all(column.null_count for column in table.columns.values()):
        return table
    filled = np.zeros(len(table.row), dtype=bool)
    for column in table.columns.values():
        filled |= truths(column.is_valid())
    rows = table.row[filled]
    gaps = table.row[~filled & (table.row < rows.max(initial=0))]
    return replace(table.at(rows), gaps=gaps.tolist())


def _rows_of_limits_as_columns(table: Table) -> Table:
    """A wide table may have a row "LOD" or "OEL" above or below its samples."""
    size, first = len(table.row), next(iter(table.columns))
    ends = sorted({*range(min(size, 5)), *range(max(size - LAST_ROWS, 0), size)})
    labels = list(map(cell_text, table.columns[first].take(ends).to_pylist()))
    added, taken = {}, np.zeros(size, dtype=bool)
    for index, label in zip(ends, labels, strict=True):
        limit = says(label, "limit") and describes_another(label) and not says(label, "censored")
        limit = limit and mark_of(label) == Mark.UNKNOWN
        # DL and RL are also people's initials.
        if len(label) < 3 or labels.count(label) > 1 or not (limit or _is_standard(label)):
            continue
        (line,) = table.lines([index])
        for name, cell in zip(table.columns, line, strict=True):
            if margins.is_value(cell):
                (what, unit), (kind, own_unit) = split_header(name), split_header(label)
                unit = f" ({own_unit or unit})" if own_unit or unit else ""
                added[f"{what} {kind.rstrip(':')}{unit}"] = pa.repeat(cell, size)
                taken[index] = True
    return replace(table, columns={**table.columns, **added}).without(
        taken, "with detection limits"
    )


def _is_standard(label: str) -> bool:
    """Such as "OSHA PEL" or "Action level". One word such as "Screening" may be a place."""
    sure = says(label, "exposure_limit") or (says(label, "level") and len(header_words(label)) > 1)
    return sure and says_only(label, "standard_or_exposure", "of_standards")


def _no_totals(table: Table, lone_names: bool) -> Table:
    size = len(table.row)
    own = table.without_columns(table.parts)
    last = own.lines(range(max(size - LAST_ROWS, 0), size))
    footer = margins.footer(last)
    while lone_names and footer and margins.is_name(last[-footer]):
        if table.row[-footer] - 1 in table.gaps:
            break
        footer -= 1
    unwanted = np.arange(size) >= size - footer
    labels = next(iter(table.columns.values()))
    if unwanted.any() and pa.types.is_string(labels.type) and len(table.columns) > 1:
        unwanted |= matches(labels, "(?i)^(sub[- ]?total|zwischensumme)")
        # Above its "Grand Total", a spreadsheet has a row "Welding Total" for each group.
        if grand := re.fullmatch(r"grand( \w+)", folded(cell_text(labels[-1].as_py()))):
            cells, which = distinct(labels)
            totals = {folded(cell) + grand[1] for cell in cells}
            once = np.bincount(which) == 1
            unwanted |= (once & [folded(cell) in totals for cell in cells])[which]
    notes = [" ".join(line).strip() for line in last[len(last) - footer :]]
    return replace(table.without(unwanted, TOTALS), footnotes=notes)
