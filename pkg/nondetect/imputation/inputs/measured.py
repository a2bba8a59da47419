"""From a table of summaries or of raw measurements to the evidence about each job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from nondetect.dataset import (
    ALREADY_LOGS,
    checked_limits,
    set_aside,
    suited,
    unit_of_limit,
    with_family,
)
from nondetect.errors import InputError
from nondetect.families import NORMAL, Family
from nondetect.families.normal import LARGEST
from nondetect.imputation.inputs.evidence import Evidence, Pooling
from nondetect.imputation.inputs.hierarchy import columns_among
from nondetect.imputation.inputs.periods import Time
from nondetect.imputation.inputs.placing import Placed
from nondetect.imputation.inputs.spreads import across_times
from nondetect.imputation.inputs.tree import Path
from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.reading import Table, measure
from nondetect.reading.decibels import in_decibels, is_decibels
from nondetect.results.survey_weights import noting_weights
from nondetect.shifts.options import DataOptions, for_reader
from nondetect.shifts.samples import read_exposures
from nondetect.words import counted

SUMMARIES = (("mean", "sd"), ("gm", "gsd"))
RAW_ONLY = (
    "value",
    "flag",
    "detected",
    "limit",
    "limit_unit",
    "filled",
    "sample",
    "duration",
    "volume",
    "total",
)
NOISE_LIMITS = (85.0, 90.0)  # dBA: OSHA's action level and permissible limit
TOO_LARGE = "is too large. Use a larger unit."


@dataclass(frozen=True, eq=False)
class Measured:
    """The rows that have data.

    Attributes:
        data: As read: the measurements, or else the means.
        used: Which of the table's rows these are.
        summaries: (mean, SD, n) x row, of the logs if lognormal. None for raw measurements.
        arithmetic: Whether lognormal summaries came as arithmetic means and SDs.
    """

    data: Measurements
    used: Bools
    family: Family
    summaries: Floats | None = None
    arithmetic: bool = False

    @classmethod
    def read(
        cls,
        table: Table,
        columns: Mapping[str, str | None],
        dist: str | None,
        labels: list[str],
        placed: Placed,
        reading: DataOptions,
        oel: Sequence[float | str],
    ) -> Self:
        """`columns` has the options mean, sd, gm, gsd and n; `labels` the job and time columns."""
        limit_unit = next(filter(None, (unit_of_limit(x, table) for x in oel)), "")
        if names := _summary_columns(table, columns, reading):
            return cls._of_summaries(table, names, dist, labels, reading, limit_unit)
        if table.columns.keys() <= set(labels):
            raise InputError("The data have no column of results.")
        data = read_exposures(
            table, reading, limit_unit=limit_unit, ignore=labels, limited=bool(oel)
        )
        if data.labels:
            raise InputError("A matrix is for one agent. Name one column with `value`.")
        _check_listed_jobs(table, data, placed)
        data, family = with_family(data, dist, limit_unit)
        data = noting_weights(suited(data, family), table)
        used = np.zeros(table.row[-1] + 1, dtype=bool)
        used[data.row] = True
        return cls(data, used[table.row], family)

    @classmethod
    def _of_summaries(
        cls,
        table: Table,
        names: Mapping[str, str],
        dist: str | None,
        labels: list[str],
        reading: DataOptions,
        limit_unit: str,
    ) -> Self:
        geometric = "gm" in names
        if geometric and dist == "normal":
            raise InputError("`gm` and `gsd` describe lognormal data. Leave out `dist`.")
        mean_name, sd_name, n_name = names.values()
        mean, sd, n = map(table.numbers, names.values())
        used = ~np.isnan(mean)
        table.refuse(mean_name, ~used & ((n > 0) | (sd > 0)), "is empty, but has an SD or n.")
        whole = (n >= 1) & (n == np.floor(n)) & (n < 1e12)
        table.refuse(n_name, used & ~whole, "is not a count of measurements, from 1 up.")
        rule = "is not a GSD, which is at least 1." if geometric else "is a negative SD."
        table.refuse(sd_name, used & (sd < geometric) & (sd != 0), rule)
        for name, values in ((mean_name, mean), (sd_name, sd)):
            table.refuse(name, np.abs(values) > LARGEST, TOO_LARGE)
        # The reader brings the means to one unit, and sees that they are of one agent.
        options: DataOptions = {**reading, "value": mean_name, "flag": "none", "limit": "none"}
        data = measure(table, ignore=[*labels, sd_name, n_name], **for_reader(options))
        data, family = with_family(data, "lognormal" if geometric else dist, limit_unit)
        if dist is None and not geometric and not data.unit:
            family = NORMAL  # as in the paper, whose means are of decibels
        lognormal = family.on_logs
        set_aside(data, in_decibels(data)[data.group] & lognormal, ALREADY_LOGS)
        rule = "is not above zero, as lognormals are. For other data, give `dist=normal`."
        table.refuse(mean_name, lognormal & (mean <= 0), rule)
        mean, sd, n = data.recorded, sd[used], n[used]
        if data.factors is not None and not geometric:
            sd = sd * data.factors
        if lognormal:
            sd = np.log(sd.clip(min=1)) if geometric else np.sqrt(np.log1p((sd / mean) ** 2))
            mean = np.log(mean)
        return cls(data, used, family, np.array([mean, sd, n]), lognormal and not geometric)

    @property
    def decibels(self) -> bool:
        return is_decibels(self.data.unit)

    def limits(self, table: Table, given: Sequence[float | str]) -> tuple[float, ...]:
        """Exposure limits in the data's unit. Each may be written with a unit of its own."""
        if not given:
            return NOISE_LIMITS if self.decibels else ()
        found = {float(checked_limits(table, self.data, oel, self.family)[0]) for oel in given}
        return tuple(sorted(found))

    def evidence(
        self, placed: Placed, within_sd: float | None, shrink: bool, time: Time | None
    ) -> Evidence:
        group = placed.group[self.used]
        paths = sorted({placed.paths[i] for i in np.flatnonzero(np.bincount(group))})
        place = {path: i for i, path in enumerate(paths)}
        job: Ints = np.array([place.get(path, -1) for path in placed.paths])[group]
        pooling = Pooling(within_sd, shrink)
        if time:
            pooling = replace(pooling, across_times=partial(self._across_times, paths, job, time))
        if self.summaries is None:
            data = self.family.scaled(self.data)
            data = replace(data, group=job, labels={"job": np.arange(len(paths))})
            return Evidence.of_measurements(paths, data, pooling)
        mean, sd, n = self.summaries
        if self.arithmetic:
            lent = Evidence.of_summaries(paths, job, mean, sd, n, pooling).pooled_sd
            mean = mean - np.where(n > 1, np.where(sd > 0, sd, lent) ** 2 / 2, 0)
        return Evidence.of_summaries(paths, job, mean, sd, n, pooling)

    def _across_times(self, paths: list[Path], cell: Ints, time: Time) -> tuple[float, float]:
        """From single measurements. `cell` says which of the jobs at a time each row is of."""
        job = pd.factorize(pd.Series([path[:-1] for path in paths]))[0][cell]
        times = time.design([path[-1] for path in paths])[cell]
        if self.summaries is None:
            return across_times(self.family.scaled(self.data), job, times)
        mean, _, n = self.summaries
        single = Measurements.between(mean, mean).take(n == 1)
        return across_times(single, job[n == 1], times[n == 1]) if len(single) else (np.nan, 0)

    def account(self) -> list[str]:
        """What became of every row, and how the columns were read."""
        data = self.data
        if self.summaries is None:
            said = [data.account(), *data.remarks]
        else:
            read = counted(len(data) + sum(data.left_out.values()), "row")
            others = "".join(f", {n:,} {reason}" for reason, n in data.left_out.items())
            said = [f"{read} read: {len(data):,} with a mean{others}.", *data.remarks]
        if not self.used.all():
            said[0] += " A row with a code and no value lists a job to estimate."
        if self.arithmetic:
            said.append("Arithmetic means and SDs were turned into those of the logs.")
        return said


def _summary_columns(
    table: Table, columns: Mapping[str, str | None], reading: DataOptions
) -> dict[str, str]:
    """The columns of the centre, the spread and n, by option. None for raw measurements."""
    named = {option: table.find(name) for option, name in columns.items() if name}
    if raw := [option for option in RAW_ONLY if reading.get(option) not in (None, [])]:
        if named:
            raise InputError(
                f"`{min(named)}` is for summaries, and `{raw[0]}` for "
                "raw measurements. Give one kind."
            )
        return {}
    for pair in SUMMARIES:
        found = {o: name for o in (*pair, "n") for name in columns_among(table, [o])} | named
        if pair[0] in found and found.keys() <= {*pair, "n"}:
            for option in sorted({*pair, "n"} - found.keys()):
                raise InputError(f"Name the column of each job's {option} with `{option}`.")
            return {option: found[option] for option in (*pair, "n")}
    if named:
        raise InputError("Summaries need `mean`, `sd` and `n`, or `gm`, `gsd` and `n`.")
    return {}


def _check_listed_jobs(table: Table, data: Measurements, placed: Placed) -> None:
    """A job's only row, if blank, may list it to be imputed. The reader saw a non-detect in it."""
    # If some limits are empty, that is how this file lists a job.
    if data.blank_rows and not any(table.columns[name].null_count for name in data.limit_columns):
        table.refuse(
            data.name,
            np.isin(table.row, data.blank_rows) & (np.bincount(placed.group)[placed.group] == 1),
            "could be a non-detect, or a job to impute. Write ND for every non-detect; or give "
            "the detection limits in a column, and leave that empty for a job to impute.",
        )
