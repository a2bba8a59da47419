"""A result as people read it, in a terminal or a notebook."""

import html
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from nondetect.errors import spelt
from nondetect.measurements import Ints, Measurements
from nondetect.records import record
from nondetect.results.labels import described
from nondetect.results.notes import ACCOUNT, NO_MOMENTS, NOT_CONVERGED, having
from nondetect.results.table import Rows, grouping_columns
from nondetect.results.terminal import line_width, table_lines, wrapped
from nondetect.words import share_with_interval, some, with_interval

type Columns = Mapping[str, Iterable[object]]

MOST_ROWS, ALL_ROWS = 60, 10**9
MOST_NOTES = 20
SCREEN = 50  # lines

_most_rows = ContextVar("most_rows", default=MOST_ROWS)


def most_rows() -> int:
    """How many groups a view may show: a screenful or, in a report, all."""
    return _most_rows.get()


@contextmanager
def uncut() -> Iterator[None]:
    token = _most_rows.set(ALL_ROWS)
    try:
        yield
    finally:
        _most_rows.reset(token)


@record
@dataclass(frozen=True)
class View:
    """A table of text. The first `labels` columns name the rows; the rest hold figures."""

    caption: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1

    @classmethod
    def of(cls, caption: str, labels: Columns, figures: Columns) -> Self:
        """From columns of text, by heading."""
        columns = [*labels.values(), *figures.values()]
        rows = [list(map(str, row)) for row in zip(*columns, strict=True)]
        return cls(caption, [*labels, *figures], rows, len(labels))


@dataclass(frozen=True)
class Page:
    title: str
    details: list[str]
    views: list[View]
    notes: list[str]
    findings: list[str]

    def text(self) -> str:
        width = line_width()

        def prose(*sentences: str) -> list[str]:
            return [line for sentence in sentences for line in wrapped(sentence, width)]

        lines = prose(self.title, *self.details)
        for view in self.views:
            table = table_lines(view.header, view.rows, view.labels, width)
            lines += ["", *prose(view.caption), *table]
        for block in filter(None, (self.notes, self.findings)):
            lines += ["", *prose(*block)]
        if self.findings and len(lines) > SCREEN:
            lines += ["", *prose(f"In short: {self.findings[0]}")]
        return "\n".join(line.rstrip() for line in lines)

    def html(self) -> str:
        def tagged(tag: str, texts: list[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        tables = "".join(
            f"<table>{tagged('caption', [view.caption])}<tr>{tagged('th', view.header)}</tr>"
            + "".join(f"<tr>{tagged('td', row)}</tr>" for row in view.rows)
            + "</table>"
            for view in self.views
        )
        # The classes stop notebooks from typesetting text between dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{tagged("h4", [self.title])}'
            f"{tagged('p', self.details)}{tables}{tagged('p', self.notes + self.findings)}</div>"
        )


def figure_cell(quantity: str, figures: Iterable[float], unsettled: bool = False) -> str:
    """An estimate and its interval. A mark shows that its chains have not converged."""
    show = share_with_interval if described(quantity).is_share else with_interval
    return show(*figures) + ("!" if unsettled else "")


def cells_of(rows: Rows, quantity: str, groups: Sequence[int] | Ints) -> list[str]:
    """A column of a view: one quantity, for some groups."""
    groups = np.asarray(groups, np.intp)
    unsettled = having(rows.notes[rows.quantities.index(quantity), groups], NOT_CONVERGED)
    figures = rows.interval(quantity, groups).T
    return [figure_cell(quantity, *pair) for pair in zip(figures, unsettled, strict=True)]


def interval_cells(table: pd.DataFrame) -> list[str]:
    """The same for each row of a table that has `Notes`."""
    figures = table[["estimate", "lower", "upper"]].itertuples(index=False)
    quantities = table["quantity"] if "quantity" in table else [""] * len(table)
    each = zip(quantities, figures, having(table["note"], NOT_CONVERGED), strict=True)
    return [figure_cell(*row) for row in each]


def label_columns(data: Measurements, groups: Sequence[int] | Ints) -> dict[str, Iterable[object]]:
    """The columns that name some groups, with their unit if the groups differ in that."""
    groups = np.asarray(groups, np.intp)
    columns: dict[str, Iterable[object]] = {name: x[groups] for name, x in data.labels.items()}
    if data.units is not None and len(set(data.units) - {""}) > 1:
        columns["unit " if "unit" in columns else "unit"] = data.units[groups]
    return columns


def first_of(shown: int, total: int, noun: str = "rows") -> str:
    """The end of a caption, which says if the view is cut short."""
    return (
        f"; the first {shown} of {total:,} {noun} (the result table has all)"
        if shown < total
        else ""
    )


def caption(level: float, shown: int = 0, total: int = 0) -> str:
    return f"Estimates with {level * 100:g}% intervals{first_of(shown, total)}"


def by_row(table: pd.DataFrame, level: float, most: int | None = None) -> View:
    """A line for each row of a table that has `Notes`."""
    table = table[table["method"] != "data"]
    head = table.head(most or most_rows())
    labels = {
        name: head[name].fillna("") for name in [*grouping_columns(table), "method", "quantity"]
    }
    figures = {"estimate": interval_cells(head)}
    for name, places in (("rhat", 3), ("ess", 0)):
        if head[name].notna().any():
            figures[name] = ["" if math.isnan(x) else f"{x:.{places}f}" for x in head[name]]
    return View.of(caption(level, len(head), len(table)), labels, figures)


def side_by_side(table: pd.DataFrame, level: float, quantities: list[str]) -> View:
    """A line for each group and method, and a column for each of `quantities`."""
    labels = [*grouping_columns(table), "method"]
    chosen = table[table["quantity"].isin(quantities)]
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    head = chosen.head(most_rows() * len(quantities))
    keys = head[labels].fillna("").astype(str).itertuples(index=False)
    for key, quantity, cell in zip(keys, head["quantity"], interval_cells(head), strict=True):
        lines.setdefault(tuple(key), {})[quantity] = cell
    rows = [[*key, *(cells.get(q, "") for q in quantities)] for key, cells in lines.items()]
    total = len(chosen[labels].drop_duplicates())
    return View(caption(level, len(rows), total), [*labels, *quantities], rows, len(labels))


def notes(table: pd.DataFrame, told: Collection[str] = ()) -> list[str]:
    """Each distinct note once, with the methods and groups that it is about.

    Displays show no posterior means, so they omit the note that explains an empty one.
    """
    groups, hidden = grouping_columns(table), {NO_MOMENTS.code, ACCOUNT, *told}
    which, distinct = pd.factorize(table["note"].to_numpy())
    shown = [[note.text for note in each if note.code not in hidden] for each in distinct]
    if not any(shown):
        return []
    wanted = np.array(list(map(bool, shown)), bool)[which] & (table["method"] != "data")
    noted = table[[*groups, "method"]].assign(note=which)[wanted].drop_duplicates()
    about: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for *labels, method, note in noted.to_numpy():
        name = " / ".join(str(x) for x in labels if pd.notna(x) and x != "")
        for text in shown[note]:
            methods, where = about.setdefault(text, ({}, {}))
            methods[method] = where[name or "all rows"] = None
    merged: dict[str, list[str]] = {}
    for text, (methods, where) in about.items():
        subject = ", ".join(methods) + (f" ({some(list(where), 3)})" if groups else "")
        merged.setdefault(subject, []).append(spelt(text))
    lines = [f"{subject}: {' '.join(texts)}" for subject, texts in merged.items()]
    if len(lines) > MOST_NOTES:
        lines[MOST_NOTES:] = [f"The note column has {len(lines) - MOST_NOTES:,} more notes."]
    return lines
