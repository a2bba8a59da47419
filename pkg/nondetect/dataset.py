"""What every analysis starts from: results, the other columns of their rows, and limits."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from nondetect.errors import InputError, about
from nondetect.families import FAMILIES, LOGNORMAL, NORMAL, Family
from nondetect.families.normal import LARGEST, SMALLEST
from nondetect.measurements import Bools, Floats, Measurements
from nondetect.reading import Table, exposure_limits
from nondetect.reading.decibels import in_decibels, with_decibels
from nondetect.reading.row_units import constant
from nondetect.reading.variables import Kind, read_variable
from nondetect.results.assessment import Over
from nondetect.results.survey_weights import noting_weights
from nondetect.shifts.air import NO_MASSES
from nondetect.shifts.dates import date_column, sampling_dates
from nondetect.shifts.limits import LimitTable, is_table
from nondetect.shifts.options import DataOptions
from nondetect.shifts.pairing import Agent, paired
from nondetect.shifts.samples import Exposures, Sampled
from nondetect.shifts.sums import units_of

ALREADY_LOGS = (
    "is in decibels, which are already logarithms. Give `dist=normal`, and choose the rows in "
    "decibels with `where` if there are others."
)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Measurements that suit their distribution, with what else an analysis asked for.

    Attributes:
        responses: Each with the same rows and groups. The last is the one that is judged.
        frame: Numbers, categories and dates for those rows, under the table's names for them.
        table: The cells of those rows, for the few steps that read columns in a way of their own.
        oel: For each group, in its unit; NaN where it has none.
        over: The samples above that, counted before any group was set aside.
        cautions: On samples above it that were too brief or too long to be used.
        high_but_unused: Their groups.
        unlimited: The groups that have results, but no limit.
        date_column: The one that evidently says when each sample was taken.
        families: Of each response, if there are several.
        unused: The cells and responses of any samples that were left out for what they lack.
    """

    responses: Sequence[Measurements]
    frame: pd.DataFrame
    table: Table
    family: Family
    oel: Floats | None = None
    over: Over | None = None
    cautions: Sequence[str] = ()
    date_column: str | None = None
    high_but_unused: Sequence[int] = ()
    unlimited: Sequence[int] = ()
    families: Sequence[Family] = ()
    unused: tuple[Table, Sequence[Measurements]] | None = None

    @classmethod
    def read(
        cls,
        table: Table,
        reading: DataOptions,
        *,
        dist: str | None = None,
        oel: float | str | None = None,
        columns: Mapping[str, Kind | None] | None = None,
        claimed: Collection[str] = (),
        lenient: bool = True,
        judging: bool = False,
        for_zeros: str = "",
    ) -> Self:
        """One column of results, or several as groups, added up into any shifts and totals.

        Args:
            columns: Those to put in `frame`, each with its kind, or None to tell it from the cells.
            claimed: Other columns that are not the results, nor their flags, limits or units.
            lenient: A group that cannot be used is set aside while any other can.
            judging: A verdict will follow, so durations that would go unused stop the run.
            for_zeros: The verb's own further remedy for values that have no logarithm.
        """
        taken = [*([oel] if isinstance(oel, str) else []), *(columns or ()), *claimed]
        unit = unit_of_limit(oel, table)
        rows = Sampled.read(table, reading, oel=oel, limit_unit=unit, ignore=taken, lenient=lenient)
        if judging:
            rows.check_for_verdict(unit)
        elif oel is not None:
            rows = rows.noting_durations()
        data, family = _ready_to_add(rows, dist, unit)
        limits = None if oel is None else checked_limits(table, data, rows.limits or oel, family)
        found = rows.exposures(data, limits, steady=columns or ())
        over = None if found.oel is None else Over.of(found.data, found.oel)
        data = suited(found.data, family, for_zeros)
        if not judging:  # A verdict has them among its findings.
            data = replace(data, remarks=[*data.remarks, *found.cautions])
        data = noting_weights(data, table, taken)
        frame = frame_of(table, data, columns or {})
        unlimited = (found.oel is not None and np.isnan(found.oel)) & (found.data.count() > 0)
        return cls(
            [data],
            frame,
            table,
            family,
            found.oel,
            over,
            found.cautions,
            date_column(rows.table, data.columns),
            found.high_but_unused,
            np.flatnonzero(unlimited).tolist(),
        )

    @classmethod
    def read_several(
        cls,
        table: Table,
        agents: Sequence[Agent],
        *,
        by: Sequence[str] = (),
        oel: float | str | None = None,
        columns: Mapping[str, Kind | None] | None = None,
        analyte: str | None = None,
    ) -> Self:
        """Several results of each sample, each read and added up as `read` would alone.

        The last is held against `oel`. A result may be missing, but a sample that has none, or
        lacks one of `columns`, is left out and counted.

        Args:
            table: The rows of all the agents.
            analyte: The column that names them, if each has rows of its own.
        """
        limits = LimitTable.given(oel, table, by)
        by = list(dict.fromkeys([*by, *(limits.columns if limits else [])]))
        by = [name for name in by if name != analyte]
        own = [name] if isinstance(oel, str) and (name := table.named(oel)) else []
        unit, taken = unit_of_limit(oel, table), [*own, *(columns or ())]
        reader, read = partial(Sampled.read, oel=limits or oel, limit_unit=unit, ignore=taken), []
        for agent in agents:
            with about(agent.name, agent.renamed):
                rows = reader(agent.table, agent.options, pooled=by, beside=agent.others)
            read.append(replace(rows, data=replace(rows.data, name=agent.name)))
        if agents[-1].options.get("volume") and not any(rows.weighed for rows in read):
            raise InputError(NO_MASSES.replace("`unit=", f"`{agents[-1].renamed['unit']}="))
        found, families = _added_up(agents, read, oel, unit)
        steady = [*by, *(columns or ())]
        table, responses = paired(table, read, [each.data for each in found], steady, own)
        if analyte:
            table = table.without_columns({analyte, *(x for m in responses for x in m.columns)})
        whole = cls(responses, pd.DataFrame(), table, families[-1], families=families)
        used = whole._usable(by, columns or {})
        if oel is None:
            return used
        # A table of limits looks the agent up by the column that named it.
        y = used.data
        named = {analyte: np.full(y.n_groups, y.name, object)} if analyte and limits else {}
        named_y = replace(y, labels={**y.labels, **named})
        values = checked_limits(used.table, named_y, read[-1].limits or oel, used.family)
        return replace(used, oel=values, over=Over.of(y, values), cautions=found[-1].cautions)

    def _usable(self, by: Sequence[str], columns: Mapping[str, Kind | None]) -> Self:
        """The samples that have a result and all of `columns`, in groups."""
        table = self.table
        empty = np.all([each.missing for each in self.responses], axis=0)
        lacking = frame_of(table, self.data, columns).isna().any(axis=1).to_numpy() & ~empty
        if not (used := ~empty & ~lacking).any():
            raise InputError("No row has both a measurement and every covariate.")
        left_out = Counter(table.left_out)
        left_out["with no value"] += int(empty.sum())
        left_out["without a covariate"] += int(lacking.sum())
        table = table.at(table.row[used])
        group, labels = table.groups(by)
        *others, last = (
            replace(each.take(used), group=group, labels=labels, left_out=dict(left_out))
            for each in self.responses
        )
        unused = self.table.at(self.table.row[~used]), [x.take(~used) for x in self.responses]
        return replace(
            self,
            responses=[*others, noting_weights(last, table)],
            frame=frame_of(table, last, columns),
            table=table,
            unused=None if used.all() else unused,
        )

    @classmethod
    def empty(cls, oel: float | str, unit: str | None, dist: str | None) -> Self:
        """No measurements, for a decision that rests on a judgement or a model alone."""
        limit, own_unit = constant("`oel`", oel)
        data = replace(Measurements.between(np.zeros(0), np.zeros(0)), unit=own_unit or unit or "")
        table, (data, family) = Table({}, data.row), with_family(data, dist)
        limits = checked_limits(table, data, limit, family)
        return cls([data], pd.DataFrame(), table, family, limits, Over.of(data, limits))

    @property
    def data(self) -> Measurements:
        """The only response, or the one that is judged."""
        return self.responses[-1]

    def remarking(self, more: Sequence[str]) -> Self:
        """With more sentences on how it was read."""
        data = replace(self.data, remarks=[*self.data.remarks, *more])
        return replace(self, responses=[*self.responses[:-1], data])

    def with_dates(self) -> tuple[Self, Floats | None]:
        """With a remark on where they came from, and each measurement's date in years."""
        dates, remarks = sampling_dates(self.table, self.data.row, self.date_column)
        return self.remarking(remarks), dates

    def setting_aside(self, wrong: Bools, rule: str) -> Self:
        """Without the groups that have a wrong row. If no other is left, the run stops."""
        data = set_aside(self.data, wrong, rule)
        kept = ~np.isin(self.data.group, list(data.faults))
        return replace(self, responses=[data], frame=self.frame[kept].reset_index(drop=True))


def _ready_to_add(rows: Sampled, dist: str | None, limit_unit: str) -> tuple[Measurements, Family]:
    """The single rows, with decibels known as such."""
    data, family = with_family(rows.data, dist, limit_unit)
    if family is NORMAL and rows.timing and not units_of(data).any():
        raise InputError(
            "Decibels are averaged as energy, and other results as they are. Say which these "
            "are with `unit`, as in `unit=dBA`."
        )
    return data, family


def _added_up(
    agents: Sequence[Agent], read: Sequence[Sampled], oel: float | str | None, limit_unit: str
) -> tuple[list[Exposures], list[Family]]:
    """Each over the period of the last. None gains groups for mixtures or short-term limits."""
    period, found, families = read[-1].periods.max(), [], []
    for agent, rows in zip(agents, read, strict=True):
        rows = replace(rows, periods=np.full_like(rows.periods, period))
        own = oel if agent is agents[-1] else None
        with about(agent.name, agent.renamed):
            if oel is not None:
                rows.check_for_verdict(None if own is None else limit_unit)
            data, family = _ready_to_add(rows, agent.dist, "" if own is None else limit_unit)
            limits = None
            if own is not None:
                limits = checked_limits(rows.table, data, rows.limits or own, family)
            sums = replace(rows, limits=None).exposures(data, limits)
            # As one group, of which no part can be set aside.
            whole = replace(sums.data, group=np.zeros_like(sums.data.group), labels={}, units=None)
            found.append(replace(sums, data=suited(whole, family)))
        families.append(family)
    return found, families


def with_family(
    data: Measurements, dist: str | None, limit_unit: str = ""
) -> tuple[Measurements, Family]:
    """A unit of decibels chooses the normal distribution. Values alone never do."""
    if dist != LOGNORMAL.name:
        data = with_decibels(data, limit_unit)
    if dist is not None:
        return data, FAMILIES[dist]
    noise = in_decibels(data)
    return data, NORMAL if noise.any() and noise[data.group].all() else LOGNORMAL


def suited(data: Measurements, family: Family, for_zeros: str = "") -> Measurements:
    """Without the groups that the distribution cannot describe."""
    if family.on_logs:
        data = set_aside(data, in_decibels(data)[data.group], ALREADY_LOGS)
    rule = f"{family.rule} {for_zeros}".strip() if family.on_logs else family.rule
    data = set_aside(data, family.impossible(data), rule)
    # An interval that starts at zero is then a non-detect.
    lower = np.where(data.lower == 0, -np.inf, data.lower) if family.on_logs else data.lower
    return replace(data, lower=lower)


def set_aside(data: Measurements, wrong: Bools, rule: str) -> Measurements:
    """Without the groups that have a wrong row. If no other is left, the run stops."""
    rest = data.setting_aside(wrong, rule)
    if wrong.any() and not len(rest):
        count = int(wrong.sum())
        more = f" ({count:,} such rows)" if count > 1 else ""
        raise InputError(rest.faults[int(data.group[wrong][0])] + more)
    return rest


def checked_limits(
    table: Table, data: Measurements, oel: float | str | LimitTable, family: Family
) -> Floats:
    """Each group's exposure limit, in its unit."""
    if not isinstance(oel, LimitTable):
        oel = LimitTable.given(oel, table, list(data.labels)) or oel
    limits = oel.leading(data) if isinstance(oel, LimitTable) else exposure_limits(table, data, oel)
    if np.isnan(limits).all():
        raise InputError("The column of exposure limits has no values.")
    least = SMALLEST if family.on_logs else -LARGEST
    if (wrong := (limits <= least) | (limits >= LARGEST)).any():
        first = int(wrong.argmax())
        whose = f' for "{data.names[first]}"' if np.ptp(limits) != 0 else ""
        rule = "a positive number" if limits[first] <= 0 else "between 1e-100 and 1e100"
        raise InputError(f"`oel` must be {rule}, but{whose} it is {limits[first]:g}.")
    return limits


def frame_of(table: Table, data: Measurements, columns: Mapping[str, Kind | None]) -> pd.DataFrame:
    """Some columns, for the rows of these measurements."""
    rows = table.at(data.row) if columns else table
    found = {rows.find(name): read_variable(rows, name, kind) for name, kind in columns.items()}
    return pd.DataFrame(found, index=pd.RangeIndex(len(data)))


def unit_of_limit(oel: float | str | None, table: Table) -> str:
    """The unit that an exposure limit was written with, if it is a number."""
    is_amount = isinstance(oel, str) and re.match(r"\s*[-+]?[.,]?\d", oel) and not table.named(oel)
    return constant("`oel`", oel)[1] if is_amount and not is_table(oel, table) else ""
