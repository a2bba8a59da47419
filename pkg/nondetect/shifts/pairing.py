"""Several agents of one sample side by side, from a column or a row for each."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from nondetect.errors import InputError
from nondetect.measurements import Ints, Measurements
from nondetect.reading import Table
from nondetect.shifts.options import DataOptions
from nondetect.shifts.samples import Sampled, check_steady, columns_of_sampling, sample_numbers


@dataclass(frozen=True, eq=False)
class Agent:
    """One of several results of a sample.

    Attributes:
        table: Its rows, without the columns that describe other agents.
        renamed: The verb's own names for `options`, for messages.
        others: The columns of results, if each agent has one.
    """

    name: str
    table: Table
    options: DataOptions
    dist: str | None
    renamed: Mapping[str, str]
    others: Sequence[str] = ()


def paired(
    table: Table,
    read: Sequence[Sampled],
    exposures: Sequence[Measurements],
    steady: Collection[str],
    of_last: Collection[str] = (),
) -> tuple[Table, list[Measurements]]:
    """A row for each sample, and each agent's exposure in it, if only a missing one.

    Args:
        table: The rows of all the agents.
        steady: Columns that must not change within a sample.
        of_last: Columns that are about the last agent alone, such as its exposure limit.
    """
    columns = read[-1].sample
    valued = np.isin(table.row, np.concatenate([each.data.row for each in read]))
    if columns:  # Otherwise such a row is a sample, of which nothing is known.
        table = table.without(~valued, "with no value")
    sample = np.unique(sample_numbers(table, columns), return_inverse=True)[1]
    if columns:
        check_steady(table, sample, steady)
    chosen = np.full(sample.max() + 1, -1)  # a row for each sample: the last agent's, if it has one
    if not columns:
        chosen[~valued] = table.row[~valued]
    places = [sample[np.searchsorted(table.row, each.row)] for each in exposures]
    for each, place in zip(exposures, places, strict=True):
        chosen[place] = each.row
        if (again := chosen[place] != each.row).any():
            raise InputError(
                f"rows {each.row[again][0]} and {chosen[place][again][0]} both give {each.name} "
                "for one sample. Add a column to `sample` that tells them apart."
            )
    table = table.without(chosen[sample] < 0, _reasons(read, exposures))
    rows = table.at(np.sort(chosen[chosen >= 0]))
    joined = len(table.row) - len(rows.row)
    aligned = [
        _spread(each, np.searchsorted(rows.row, chosen[place]), rows.row, joined)
        for each, place in zip(exposures, places, strict=True)
    ]
    if joined:  # What describes a single row would misdescribe its sample.
        rows = rows.without_columns(
            {*columns_of_sampling(rows, read[-1].options), read[-1].total or ""}
            - {*steady, *columns, *of_last}
        )
        own = {name: pc.if_else(aligned[-1].missing, None, rows.text(name)) for name in of_last}
        rows = replace(rows, columns={**rows.columns, **own})
    return rows, aligned


def _reasons(read: Sequence[Sampled], exposures: Sequence[Measurements]) -> str:
    """Why samples were lost on the way from rows to exposures."""
    lost = (
        Counter(after.left_out) - Counter(before.data.left_out)
        for before, after in zip(read, exposures, strict=True)
    )
    return " or ".join(dict.fromkeys(reason for each in lost for reason in each))


def _spread(data: Measurements, places: Ints, row: Ints, joined: int) -> Measurements:
    """At these places among the rows, and missing from the rest."""
    lower, upper, factors = np.full(len(row), -np.inf), np.full(len(row), np.inf), np.ones(len(row))
    lower[places], upper[places] = data.lower, data.upper
    if data.factors is not None:
        factors[places] = data.factors
    return replace(
        data,
        lower=lower,
        upper=upper,
        row=row,
        group=np.zeros_like(row),
        labels={},
        units=None,
        factors=None if data.factors is None else factors,
        joined=joined,
    )
