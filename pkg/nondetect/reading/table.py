"""A file, DataFrame or list as named columns."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nondetect.errors import InputError
from nondetect.measurements import Bools, Floats, Ints
from nondetect.options import listed, split
from nondetect.reading.cells import Cells, has
from nondetect.reading.codes import Codes
from nondetect.reading.grid import as_text, cell_text
from nondetect.reading.layout import NO_LAYOUT, Layout
from nondetect.reading.qualifiers import Mark
from nondetect.reading.units import split_header
from nondetect.reading.words import (
    COMPOUND,
    folded,
    label_key,
    letters,
    matches,
    renumbered,
    truths,
)
from nondetect.records import record
from nondetect.words import counted, suggestion

UNSAVED = {"saved": False}
UNCLEAR = (
    "could have either a decimal mark or a thousands separator. Remove thousands separators, "
    "and use one decimal mark throughout; or state the decimal mark in a layout."
)


@record
@dataclass(frozen=True, eq=False)
class Table:
    """Columns of numbers, or of trimmed text, with null for an empty cell.

    Attributes:
        row: The number of each row as its user would count: in a file, the top line is row 1.
        left_out: How many rows of the source are not here, by reason.
        decimal: The decimal mark that the file suggests, if any.
        remarks: How the file was read, in sentences.
        chosen: The columns whose values were picked by `where`.
        gaps: The numbers of the blank rows that lay between others.
        orders: The levels of each column that came as a factor or a Categorical.
        date_order: "dmy" or "mdy", if the user said which.
        assumed: The remarks on which a figure may depend.
        parts: Columns that were added to tell the parts of a file apart, which are not pooled.
        places: If the table was reshaped, where each row's result stands in the file.
        worked_out: What several steps ask of a column.
    """

    columns: Mapping[str, pa.Array]
    row: Ints
    left_out: Mapping[str, int] = field(default_factory=dict)
    decimal: str = ""
    remarks: Sequence[str] = ()
    chosen: frozenset[str] = frozenset()
    gaps: Sequence[int] = ()
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    date_order: str | None = None
    assumed: Sequence[str] = ()
    parts: Sequence[str] = ()
    footnotes: Sequence[str] = field(default=(), metadata=UNSAVED)
    places: Sequence[str] = field(default=(), metadata=UNSAVED)
    layout: Layout = field(default=NO_LAYOUT, metadata=UNSAVED)
    codes: Codes = field(default=Codes({}, {}), metadata=UNSAVED)
    worked_out: dict[tuple[str, str], Any] = field(default_factory=dict, metadata=UNSAVED)

    def named(self, name: str) -> str | None:
        """The column that the user means, if there is just one. Its unit may be left off."""
        if name in self.columns:
            return name
        for key in (folded, letters, lambda header: letters(split_header(header)[0])):
            same = [known for known in self.columns if key(known) in (folded(name), letters(name))]
            if COMPOUND.fullmatch(name.upper()) and not name.islower():
                same = [x for x in same if label_key(split_header(x)[0]) == label_key(name)]
            if len(same) == 1:
                return same[0]
        return None

    def find(self, name: str) -> str:
        if found := self.named(str(name)):
            return found
        raise InputError(f'There is no column "{name}". {suggestion(str(name), self.columns)}')

    def names(self, given: Any, keep_empty: bool = False) -> list[Any]:
        """The items of a list of columns. A name may itself hold commas, as m,p-xylene does."""
        found, items = [], listed(given)
        known = {*map(folded, self.columns)} if items else set()
        for item in items:
            whole = isinstance(item, str) and folded(item) in known
            pieces = [item] if whole else split([item])
            while pieces:
                runs = (",".join(map(str, pieces[:n])) for n in range(1, len(pieces) + 1))
                named = (n for n, run in enumerate(runs, 1) if self.named(run))
                size = next(named, 1) if pieces[0] != "" and len(pieces) > 1 else 1
                found.append(",".join(pieces[:size]) if size > 1 else pieces[0])
                del pieces[:size]
        return [item for item in found if keep_empty or item != ""]

    def find_all(self, given: Any) -> list[str]:
        """The columns of such a list, each once."""
        return list(dict.fromkeys(map(self.find, self.names(given))))

    def text(self, name: str) -> pa.Array:
        return as_text(self.columns[self.find(name)])

    def is_text(self, name: str) -> bool:
        return pa.types.is_string(self.columns[name].type)

    def remembered[T](self, name: str, work: Callable[[], T]) -> T:
        """Something about one column, which several steps ask."""
        key, column = (name, work.__qualname__), self.columns[name]
        if self.worked_out.get(key, [None])[0] is not column:
            self.worked_out[key] = column, work()
        return self.worked_out[key][1]

    def coded(self, name: str) -> tuple[pa.Array, Ints]:
        """A column's different cells as text, and which of them each row has."""

        def encoded() -> tuple[pa.Array, Ints]:
            found = self.columns[name].dictionary_encode(null_encoding="encode")
            return as_text(found.dictionary), found.indices.to_numpy().astype(np.intp)

        return self.remembered(name, encoded)

    def distinct(self, name: str) -> tuple[list[str], Ints]:
        """The same as a list, with "" for an empty cell."""
        cells, which = self.coded(self.find(name))
        return cells.fill_null("").to_pylist(), which

    def matches(self, name: str, pattern: str) -> Bools:
        """The rows whose whole cell does, in any letter case."""
        cells, which = self.coded(name)
        found = matches(cells, f"(?i)^(?:{pattern})$")
        return found[which] if found.any() else np.zeros(len(which), bool)

    def lines(self, places: Iterable[int]) -> list[list[str]]:
        """A few rows, as text."""
        index = pa.array(places, pa.int64())
        cells = (map(cell_text, column.take(index).to_pylist()) for column in self.columns.values())
        return [list(line) for line in zip(*cells, strict=True)]

    def cells(self, name: str, rule: str = "is not a number.") -> Cells:
        """A column of results or limits. A cell that cannot be read is refused with `rule`."""
        cells = Cells.of(self.columns[self.find(name)], self.decimal)
        self.refuse(name, has(cells.marks, Mark.UNKNOWN), rule)
        self.refuse(name, cells.unclear, UNCLEAR)
        return cells

    def numbers(self, name: str) -> Floats:
        """A column of plain numbers, with NaN for an empty cell."""
        cells = self.cells(name)
        marked = has(cells.marks, ~Mark.ABSENT) | ~np.isnan(cells.start)
        if cells.units is not None:
            marked |= truths(cells.units.is_valid())
        self.refuse(name, marked, "is not a number.")
        return cells.number

    def groups(self, names: Sequence[str]) -> tuple[Ints, dict[str, NDArray[Any]]]:
        """Each row's group, from 0, and each column's label for each group.

        Groups are in sorted order, or in that of a factor's levels.
        Labels that differ only in letter case or spacing are one, under their commonest spelling.
        """
        group = np.zeros(len(self.row), np.intp)
        labels: dict[str, NDArray[Any]] = {}
        for name in dict.fromkeys(map(self.find, names)):
            code, spellings = _levels(*self.distinct(name), self.orders.get(name, ()))
            if labels:
                group, pairs = renumbered(group * len(spellings) + code)
                labels = {known: x[pairs // len(spellings)] for known, x in labels.items()}
                labels[name] = spellings[pairs % len(spellings)]
            else:
                group, labels = code, {name: spellings}
        return group, labels

    def among(self, labels: Mapping[str, NDArray[Any]]) -> Ints:
        """For each row, the group of other data that has its labels, or -1."""

        def keys(columns: Mapping[str, NDArray[Any]]) -> list[tuple[str, ...]]:
            return [
                tuple(label_key(str(x)) for x in key) for key in zip(*columns.values(), strict=True)
            ]

        code, own = self.groups(list(labels))
        groups = {key: group for group, key in enumerate(keys(labels))}
        return np.array([groups.get(key, -1) for key in keys(own)])[code]

    def at(self, rows: Ints) -> Self:
        """The rows with these numbers, such as those of `Measurements.row`."""
        if np.array_equal(rows, self.row):
            return self
        index = np.searchsorted(self.row, rows)
        columns = {name: column.take(index) for name, column in self.columns.items()}
        return replace(self, columns=columns, row=rows, worked_out={})

    def without(self, unwanted: Bools, reason: str) -> Self:
        """The other rows. The reason completes "Left out: 3 ..."."""
        if not unwanted.any():
            return self
        left_out = Counter(self.left_out) + Counter({reason: int(unwanted.sum())})
        return replace(self.at(self.row[~unwanted]), left_out=dict(left_out))

    def without_columns(self, names: Collection[str]) -> Self:
        kept = {name: column for name, column in self.columns.items() if name not in names}
        return replace(self, columns=kept) if len(kept) < len(self.columns) else self

    def where(self, conditions: str | Sequence[str] | None) -> Self:
        """The rows with `COLUMN=VALUE` or `COLUMN!=VALUE`. A column may be given several values."""
        if not conditions and len(self.row):
            return self
        wanted: dict[str, Bools] = {}
        keep = np.ones(len(self.row), dtype=bool)
        remarks = [*self.remarks]
        conditions = [conditions] if isinstance(conditions, str) else conditions
        for condition in () if conditions is None else conditions:
            if not (parts := re.fullmatch(r"(.+?)(!=|==?)(.*)", str(condition), re.S)):
                raise InputError(f'`where` must look like COLUMN=VALUE, not "{condition}".')
            # Names match without punctuation, so "year>=2020" would pass for "year=2020".
            if parts[1] not in self.columns and parts[1].rstrip().endswith(tuple("<>~^!")):
                raise InputError(
                    f'`where` takes only = and !=, so "{condition}" cannot be used. '
                    "Repeat it for each value to keep."
                )
            name, value = self.find(parts[1]), parts[3].strip()
            cells, which = self.distinct(name)
            # pandas writes whole numbers as 2024.0 if their column has a gap.
            same = np.array([label_key(x) in (label_key(value), f"{value}.0") for x in cells])
            if parts[2] == "!=":
                keep &= ~same[which]
                if not same.any():
                    remarks.append(f'No row has {name} "{value}", so none was left out for that.')
            elif same.any():
                wanted[name] = wanted.get(name, False) | same[which]
            else:
                raise InputError(f'No row has {name} "{value}". {suggestion(value, cells)}')
        keep = np.logical_and.reduce([keep, *wanted.values()])
        if not keep.any():
            raise InputError("No row meets every condition of `where`.")
        kept = self.without(~keep, "not selected")
        return replace(kept, chosen=self.chosen | {*wanted}, remarks=tuple(remarks))

    def refuse(self, column: str, wrong: Bools, rule: str) -> None:
        """If any row is wrong, stop and name the first, its cell and the rule."""
        if wrong.any():
            count = int(wrong.sum())
            more = f" ({counted(count, 'such row')})" if count > 1 else ""
            raise InputError(f"{self.quote(column, int(wrong.argmax()))} {rule}{more}")

    def quote(self, column: str, index: int) -> str:
        """How a message points at a cell."""
        cell = as_text(self.columns[self.find(column)][index : index + 1])[0].as_py() or ""
        place = self.places[self.row[index] - 1] if self.places else f"row {self.row[index]}"
        return f'{place}: "{cell[:60]}"'


def _levels(cells: list[str], which: Ints, given: Sequence[str]) -> tuple[Ints, NDArray[Any]]:
    keys, counts = list(map(label_key, cells)), np.bincount(which).tolist()
    spelling: dict[str, str] = {}
    for _, cell, key in sorted(zip((-count for count in counts), cells, keys, strict=True)):
        spelling.setdefault(key, " ".join(cell.split()))
    order = sorted(spelling, key=lambda key: (key.casefold(), key))
    if all(key.isdecimal() or not key for key in order):
        order.sort(key=lambda key: (len(key.lstrip("0")), key.lstrip("0")))
    if given:
        place = {label_key(level): i for i, level in enumerate(given)}
        order.sort(key=lambda key: place.get(key, -1))
    rank = {key: i for i, key in enumerate(order)}
    code = np.array([rank[key] for key in keys], np.intp)[which]
    return code, np.array([spelling[key] for key in order], dtype=object)
