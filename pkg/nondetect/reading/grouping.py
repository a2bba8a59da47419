"""Divide rows into groups, and see that no group mixes analytes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nondetect.measurements import Bools, Ints
from nondetect.reading.codes import Fault
from nondetect.reading.layout import first_of
from nondetect.reading.table import Table
from nondetect.reading.vocabulary import VOCABULARY
from nondetect.reading.words import label_key

type Labels = NDArray[Any]

SAME_FRACTION = VOCABULARY["same_fraction"]


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of a table.

    Attributes:
        group: Of each row.
        analyte: Of each group, as far as the grouping columns tell.
        unasked: The columns that name analytes, and that neither `by` nor `where` has used.
        offered: Whether the verb has the option `by`, so that a message may advise it.
    """

    group: Ints
    labels: dict[str, Labels]
    analyte: Ints
    unasked: list[str]
    offered: bool

    @classmethod
    def of(cls, table: Table, by: list[str], analyte_columns: list[str], offered: bool) -> Self:
        group, labels = table.groups(by)
        analyte = np.zeros(group.max() + 1, np.intp)
        analyte[group] = table.groups([name for name in analyte_columns if name in by])[0]
        unasked = [name for name in analyte_columns if name not in {*by, *table.chosen}]
        return cls(group, labels, analyte, unasked, offered)

    def mixtures(self, table: Table, valued: Bools) -> Iterator[Fault]:
        """The rows whose analyte is given, and differs from the first in their group."""
        statistics = {first_of(x, table.columns) for x in table.layout.names("statistic")}
        mixed = {}
        for name in self.unasked:
            code, labels = table.groups([name])
            keys = [SAME_FRACTION.get(key, key) for key in map(label_key, labels[name])]
            kinds, kind = np.unique(keys, return_inverse=True)
            kind = kind[code]
            said = valued & ((kinds != "") | (name in statistics))[kind]
            first = np.zeros_like(self.analyte)
            first[self.group[said][::-1]] = kind[said][::-1]
            if (rows := said & (kind != first[self.group])).any():
                mixed[name] = rows
        for name, rows in mixed.items():
            advice = f"Add `by={','.join(mixed)}`, or choose" if self.offered else "Choose one"
            what = "the parts of a file" if name in table.parts else "different analytes"
            rule = (
                f'in "{name}" differs from earlier rows, and {what} are not pooled. '
                f"{advice} with `where={name}=VALUE`. If it makes no difference to what was "
                f"measured, give `drop_columns={name}`."
            )
            yield Fault(name, rule, rows)
