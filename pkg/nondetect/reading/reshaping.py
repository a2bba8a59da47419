"""Other shapes: two header rows, tables in a stack, a column for each sample, and bounds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nondetect.errors import InputError
from nondetect.measurements import Bools
from nondetect.reading import margins
from nondetect.reading.cells import Cells, has
from nondetect.reading.codes import Fault
from nondetect.reading.grid import Grid, as_text, cell_text
from nondetect.reading.headers import (
    describes_another,
    header_words,
    is_bare_result,
    names_analytes,
    says,
    says_only,
)
from nondetect.reading.layout import NO_LAYOUT
from nondetect.reading.margins import COMMON_ANALYTE, SUMMARY, is_value, like_ids
from nondetect.reading.qualifiers import Mark, mark_of
from nondetect.reading.table import Table
from nondetect.reading.units import is_unit, split_header
from nondetect.reading.vocabulary import WORDS
from nondetect.reading.words import folded, matches, truths
from nondetect.words import counted, some

SECOND_TABLE = "seems to head a second table. Give each table its own file or sheet."


def with_both_header_rows(grid: Grid, wanted: int | None) -> Grid:
    """Analytes may stand above "Result" and "Qual", or above their units."""
    size, rows = len(grid.names), zip(*(x[:5].to_pylist() for x in grid.columns), strict=True)
    top = [list(map(cell_text, row)) for row in rows]
    below, *data = list(filter(any, top)) or top
    above = [*(grid.above[-1] if grid.above else []), *[""] * size][:size]
    second = wanted == 2 or (not wanted and _is_second_row(below) and not all(grid.names))
    widths = size > 1 and re.fullmatch(r"(\d+[sdn])+", "".join(below))  # as the USGS gives them
    if second or widths or (data and margins.is_units_row(below, data[0])):
        lower = [x if second or is_unit(x.strip("()[]")) else "" for x in below]
        names, used = _joined(grid.names, lower), top.index(below) + 1
        columns = [column[used:] for column in grid.columns]
        grid = replace(grid, names=names, columns=columns, header_row=grid.header_row + used)
        return with_both_header_rows(grid, 1) if second and data else grid  # Units may follow.
    with_units = any(x and is_unit(y.strip("()[]")) for x, y in zip(above, grid.names, strict=True))
    titled = sum(map(bool, above)) > 1 or not above[0]
    if not wanted and any(above) and titled and (with_units or _is_second_row(grid.names)):
        return replace(grid, names=_joined(above, grid.names), above=grid.above[:-1])
    return grid


def _is_second_row(row: Sequence[str]) -> bool:
    repeated = [cell for cell, count in Counter(row).items() if count > 1]
    paired = any(map(is_bare_result, row)) and any(map(describes_another, row))
    return not any(map(is_value, row)) and (
        any(map(is_bare_result, repeated)) or (paired and not row[0])
    )


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A name that spans several columns stands over the first of them."""
    names, owner = [], ""
    for top, bottom in zip(upper, lower, strict=True):
        owner, unit = top or owner, bottom.strip("()[]")
        if is_unit(unit):
            names.append(f"{owner} ({unit})")
        elif is_bare_result(bottom) and owner:
            unit = split_header(bottom)[1]
            names.append(f"{owner} ({unit})" if unit else owner)
        elif describes_another(bottom) and owner:
            names.append(f"{split_header(owner)[0]} {bottom}")
        else:
            names.append(f"{top} {bottom}".strip())
    return names


def with_tables_apart(table: Table, grid: Grid) -> Table:
    """A title or a repeated header starts another table, unless each row names its analyte."""
    names = [x for x in table.columns if not x.startswith("(column ")]
    repeats = np.zeros(len(table.row), np.int16)
    for name in filter(table.is_text, names):
        same = pc.equal(table.columns[name], re.sub(r" \(column \d+\)$", "", name))
        repeats += truths(same) if same.true_count else False
    again, after_gap = repeats == max(len(names), 1), np.isin(table.row, np.add(table.gaps, 1))
    first, *others = table.columns.values()
    lone = truths(first.is_valid()) & bool(others)
    for column in others:
        lone = lone & truths(column.is_null()) if lone.any() else lone
    _check_headers(
        table, (after_gap | np.roll(lone & after_gap, 1) | (2 * repeats >= len(names))) & ~again
    )
    titles = lone & np.append(again[1:], False)
    top = next((line[0] for line in reversed(grid.above) if any(line)), "")
    long = table.layout.producer or any(map(names_analytes, names))
    if lone.any() and not long and (top or lone[0]):  # Titles may also stand under one header.
        named = matches(as_text(first), f"(?i)^{COMMON_ANALYTE.pattern}$")
        if top or named[0]:
            titles |= lone & ~np.append(lone[1:], True) & (named | after_gap)
    starts = titles | (again & ~np.roll(titles, 1) & (after_gap | (not long)))
    if starts.any():
        labels = [top or "table 1"] + [
            cell_text(first[i].as_py()) if titles[i] else f"table {n}"
            for n, i in enumerate(np.flatnonzero(starts), 2)
        ]
        table = _with_parts(table, "table", labels, starts)
    return table.without(again | titles, "that repeat the header")


def _check_headers(table: Table, suspects: Bools) -> None:
    """A full row of words, where the rows below have results, heads a table of other columns."""
    places = np.flatnonzero(suspects[1:-1] & (len(table.columns) > 1))[:1000] + 1
    for index, line, below in zip(places, *map(table.lines, (places, places + 1)), strict=True):
        over = [cell for cell, x in zip(line, below, strict=True) if is_value(x)]
        unknown = (mark_of(x) == Mark.UNKNOWN and not table.codes.meaning("", x) for x in over)
        worded = line[0] and not like_ids(line[:1])[0] and not any(map(is_value, line))
        if worded and over and all(unknown):
            raise InputError(f'row {table.row[index]}: "{", ".join(line)[:60]}" {SECOND_TABLE}')


def _with_parts(table: Table, name: str, labels: list[str], starts: np.ndarray) -> Table:
    """With a column that says which part of the file each row is in."""
    name = f"{name} in file" if table.named(name) else name
    column = pa.array(labels, pa.string()).take(np.cumsum(starts))
    return replace(table, columns={**table.columns, name: column}, parts=[*table.parts, name])


def with_bounds(table: Table) -> Table:
    """Two columns of bounds as one of results."""
    ends = [table.named(x) for role in ("lower", "upper") for x in table.layout.names(role)[:1]]
    if len(ends) < 2 or None in ends:
        return table
    low, high = (table.text(str(name)) for name in ends)
    if np.mean(Cells.of(low).number > Cells.of(high).number) > 0.2:  # such as two ears
        return replace(table, layout=NO_LAYOUT)
    no_low, no_high = (matches(x.fill_null("na"), r"(?i)^([-+]?inf|nan?)$") for x in (low, high))
    cells = pc.if_else(
        pc.equal(low, high), low, pc.binary_join_element_wise("[", low, "-", high, "]", "")
    )
    cells = pc.if_else(no_low, pc.binary_join_element_wise("<", high, ""), cells)
    cells = pc.if_else(no_high, pc.binary_join_element_wise(">", low, ""), cells)
    name = f"{ends[0]} to {ends[1]}"
    content = {**table.layout.content, "columns": {**table.layout["columns"], "value": name}}
    columns = {**table.columns, name: pc.if_else(no_low & no_high, None, cells)}
    return replace(table, columns=columns, layout=replace(table.layout, content=content))


def with_analytes_named(grid: Grid) -> Grid:
    """A first column of analytes may have no header, or that of the samples beside it."""
    cells = map(cell_text, grid.columns[0][:200].to_pylist())
    known = sum(bool(COMMON_ANALYTE.fullmatch(cell.casefold())) for cell in cells)
    unnamed = header_words(grid.names[0]) <= WORDS["of_rows"] | {"test"}
    return replace(grid, names=["Analyte", *grid.names[1:]]) if known > 1 and unnamed else grid


def sample_columns(grid: Grid, table: Table, asked: bool) -> list[int]:
    """The places of the samples, if the table has a row for each analyte; otherwise none.

    `table` has the codes. `asked` says that the layout gives that shape, so it needs no evidence.
    """
    names = list(grid.names)
    if not (asked or any(map(names_analytes, names[:3]))):
        return []
    if not asked and not _lists_analytes_once(grid):
        return []
    label = [names[j] or "".join(x[j] for x in grid.above if j < len(x)) for j in range(len(names))]
    cells = {j: Cells.of(grid.columns[j], grid.decimal) for j in range(1, len(names)) if label[j]}
    places = [j for j in cells if cells[j].are_results.any() and not _describes_analytes(names[j])]
    censored = [j for j in places if has(cells[j].marks, Mark.BELOW).any()]
    if grid.above and sum(not names[j] or is_bare_result(names[j]) for j in places) > 1:
        return [j for j in places if not names[j] or is_bare_result(names[j])]
    ids = dict(zip(places, like_ids([names[j] for j in places]), strict=True))
    if not asked:
        measures = (says(names[j], "result") or is_unit(names[j]) for j in places)
        units = {split_header(names[j])[1] for j in places}
        described = censored or any(map(describes_another, names))
        numbered = sum(ids.values()) >= max(2, len(ids) / 2)
        if any(measures) or len(units) > 1 or not (len(censored) > 1 or (numbered and described)):
            return []
    odd = [
        j for j in places if 2 * sum(ids.values()) > len(ids) and not ids[j] and j not in censored
    ]
    if unsaid := [names[j] for j in odd if not table.codes.meaning("", names[j])]:
        rule = (
            "is unlike the other samples, and may hold exposure limits, detection limits or "
            "summaries."
        )
        faults = [Fault(x, rule, np.zeros(0, bool), x, ("detect", "missing")) for x in unsaid]
        raise InputError.together(x.refusal(f'The column "{x.column}" {rule}') for x in faults)
    return [j for j in places if j not in odd or table.codes.meaning("", names[j]) != "missing"]


def _lists_analytes_once(grid: Grid) -> bool:
    """Or up to three times, as by fraction. A column of samples or dates shows a long table."""
    if any(says_only(name, "of_rows") for name in grid.names):
        return False
    column = grid.columns[next(j for j, x in enumerate(grid.names) if names_analytes(x))]
    counts = pc.value_counts(column.drop_null()).field("counts").to_numpy()
    return 0 < counts.max(initial=0) <= 3


def _describes_analytes(name: str) -> bool:
    summary = SUMMARY.fullmatch(folded(name)) or margins.MAYBE_SUMMARY.fullmatch(folded(name))
    return bool(says(name, "of_analytes") or summary or describes_another(name))


def with_a_row_for_each_result(grid: Grid, table: Table, places: list[int]) -> Table:
    """The lines of a laboratory's heading become columns, as do the flags beside each sample."""
    texts, names, size = list(map(as_text, grid.columns)), list(grid.names), len(grid.columns[0])
    if (again := truths(pc.equal(texts[0], names[0]))).any():  # It has other samples above it.
        number = again.argmax() + grid.header_row + 1
        raise InputError(f'row {number}: "{names[0]}" {SECOND_TABLE}')
    filled = np.array([truths(column.is_valid()) for column in texts])
    valued = filled[places].any(axis=0)
    rows, titles = np.flatnonzero(valued), filled[0] & (filled.sum(axis=0) == 1)
    row, sample = np.repeat(rows, len(places)), np.tile(np.arange(len(places)), len(rows))
    own = {"Result": dict(enumerate(places))}
    for j in range(places[0], len(names)):
        if describes_another(names[j]) and names.count(names[j]) > 1:
            own.setdefault(names[j], {})[int(np.searchsorted(places, j)) - 1] = j
    used = {j for each in own.values() for j in each.values()}
    columns = {x: texts[j].take(row) for j, x in enumerate(names) if x and j not in used}
    heading = {
        label.rstrip(": "): [line[j] if j < len(line) else "" for j in places]
        for line in grid.above
        if any(line[places[0] :]) and (label := next(filter(None, line[: places[0]][::-1]), ""))
    }
    if len({names[j] for j in places}) > 1 or not heading:
        heading["Sample"] = [names[j] or f"column {j + 1}" for j in places]
    for label, cells in heading.items():
        columns.setdefault(label, pa.array([x or None for x in cells], pa.string()).take(sample))
    for label, each in own.items():
        parts = [
            texts[each[i]] if i in each else pa.nulls(size, pa.string()) for i in range(len(places))
        ]
        columns[label] = pa.concat_arrays(parts).take(sample * size + row)
    samples = heading.get("Sample") or next(x for x in reversed(heading.values()))
    said = f"Each of {counted(len(places), 'column')} was taken for a sample: {some(samples)}."
    table = replace(
        table,
        columns=columns,
        row=np.arange(1, len(row) + 1),
        places=[
            f"row {i + grid.header_row + 1}, column {places[j] + 1}"
            for i, j in zip(row, sample, strict=True)
        ],
        remarks=[*table.remarks, "The results are numbered along each analyte's row in turn."],
        assumed=[*table.assumed, said],
    )
    if titles.any():  # such as "Dissolved metals" and "Total metals"
        labels = ["", *texts[0].filter(titles).to_pylist()]
        section = np.cumsum(titles)[row]
        starts = np.diff(section, prepend=section[0]) > 0
        table = _with_parts(table, "Section", [labels[i] for i in np.unique(section)], starts)
    return table
