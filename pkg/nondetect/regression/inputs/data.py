"""What every method is given: the rows, on the model's scale, and how they came to be so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nondetect.dataset import Dataset
from nondetect.errors import InputError
from nondetect.families import Family
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.numerics.likelihood import Likelihood
from nondetect.numerics.maximum import Maximum, has_maximum
from nondetect.numerics.sufficient import Sufficient
from nondetect.reading import Table
from nondetect.reading.variables import Kind
from nondetect.records import record
from nondetect.regression.inputs.agents import Agents
from nondetect.regression.inputs.columns import Chemical, Covariate, covariate_values
from nondetect.regression.inputs.model import Sample
from nondetect.results.checks import Checks
from nondetect.results.table import Rows
from nondetect.shifts.dates import date_column, sampling_dates
from nondetect.shifts.questions import evident_workers
from nondetect.univariate.adequacy import checks_of
from nondetect.univariate.population import Population
from nondetect.words import counted, joined

MOST_TERMS = 40
FEWEST_PAIRS = 3


@record
@dataclass(frozen=True, eq=False)
class UnfittedRows:
    """The rows that have no result, or lack a covariate. Only completed data have them."""

    table: Table
    measured: Sequence[Measurements]


@record
@dataclass(frozen=True, eq=False)
class RegressionData:
    """Lists of chemicals run x..., y.

    Attributes:
        table: The rows that are used. Only the columns that are used are saved.
        oel: For each group, in y's unit.
        joined: How many rows became part of another's sample.
        cautions: On samples above the limit that could not be used.
        workers: Of each row, as `evident_workers` finds them, if there is a limit.
    """

    table: Table
    chemicals: Sequence[Chemical]
    measured: Sequence[Measurements]
    covariates: Sequence[Covariate]
    covariate_values: Floats
    oel: Floats | None
    level: float
    joined: int
    unfitted: UnfittedRows | None = None
    cautions: Sequence[str] = ()
    workers: Ints | None = None

    @classmethod
    def read(
        cls,
        agents: Agents,
        covariates: Mapping[str, Kind | None],
        group: Sequence[str],
        oel: str | float | None,
        level: float,
    ) -> Self:
        dataset = Dataset.read_several(
            agents.table, agents.each, by=group, oel=oel, columns=covariates, analyte=agents.analyte
        )
        _check_filled(agents.chemicals, dataset.responses)
        families = zip(agents.chemicals, dataset.families, strict=True)
        coded = [Covariate.of(column) for _, column in dataset.frame.items()]
        problem = cls(
            dataset.table,
            [replace(chemical, dist=family.name) for chemical, family in families],
            dataset.responses,
            coded,
            covariate_values(dataset.table, coded),
            dataset.oel,
            level,
            dataset.data.joined,
            UnfittedRows(*dataset.unused) if dataset.unused else None,
            dataset.cautions,
            None if oel is None else evident_workers(dataset.table, dataset.data),
        )
        problem._check_covariates()
        return problem

    def for_saving(self) -> Self:
        used = {*self.labels, *(covariate.name for covariate in self.covariates)}
        used |= {name for m in self.measured for name in m.columns}
        used |= {date_column(self.table) or ""} if self.oel is not None else set()
        unused, unfitted = self.table.columns.keys() - used, self.unfitted
        if unfitted:
            unfitted = replace(unfitted, table=unfitted.table.without_columns(unused))
        return replace(self, table=self.table.without_columns(unused), unfitted=unfitted)

    def _check_covariates(self) -> None:
        if len(self.terms) > MOST_TERMS:
            raise InputError(
                f"The covariates need {len(self.terms)} coefficients, and at most {MOST_TERMS} are "
                "allowed. Use fewer, or merge categories."
            )
        for covariate in self.covariates:
            if not covariate.terms:
                raise InputError(f'The covariate "{covariate.name}" never changes. Leave it out.')
        has_y = self.sample.covariates[~self.y.missing]
        design = np.column_stack([np.ones(len(has_y)), has_y])
        for j, term in enumerate(self.terms):
            if np.linalg.matrix_rank(design[:, : j + 2]) < j + 2:
                raise InputError(
                    f'In the rows that have {self.y.name}, the covariate "{term}" never changes '
                    "or follows from those before it. Leave it out."
                )

    @property
    def remarks(self) -> list[str]:
        """How the table was read. Results that came as they are need no remark."""
        whose: dict[str, list[str]] = {}
        for chemical, m in zip(self.chemicals, self.measured, strict=True):
            for remark in m.remarks:
                if remark not in (*self.table.remarks, f'Results from "{chemical.column}".'):
                    whose.setdefault(remark, []).append(m.name)
        return [*self.table.remarks, *(f"{joined(names)}: {x}" for x, names in whose.items())]

    @property
    def families(self) -> list[Family]:
        return [chemical.family for chemical in self.chemicals]

    @property
    def family(self) -> Family:
        """That of y."""
        return self.chemicals[-1].family

    def on_scale(self, measured: Sequence[Measurements]) -> list[Measurements]:
        """As logs, or as they are for a chemical that is normal."""
        return [family.scaled(m) for family, m in zip(self.families, measured, strict=True)]

    @property
    def y(self) -> Measurements:
        return self.measured[-1]

    @property
    def labels(self) -> Mapping[str, NDArray[Any]]:
        return self.y.labels

    @property
    def x_names(self) -> list[str]:
        return [chemical.name for chemical in self.chemicals[:-1]]

    @property
    def suffixes(self) -> list[str]:
        """What tells the x's quantities apart: `slope`, but `slope[thc]` if there are several."""
        return [f"[{name}]" for name in self.x_names] if len(self.x_names) > 1 else [""]

    @property
    def terms(self) -> list[str]:
        return [term for covariate in self.covariates for term in covariate.terms]

    @property
    def adjusted_for(self) -> str:
        """What a slope holds fixed, in words; empty if nothing."""
        others = ["the other chemicals"] if len(self.x_names) > 1 else []
        return joined([*others, *(covariate.name for covariate in self.covariates)])

    @cached_property
    def centre(self) -> Floats:
        """The mean log of each chemical's values and limits."""
        logs = self.on_scale(self.measured)
        return np.array([np.sort(m.take(~m.missing).recorded).mean() for m in logs])

    @cached_property
    def spread(self) -> Floats:
        """The SD of each chemical's logs over all rows. It gives the default prior its scale."""
        return np.array([_spread(m.take(~m.missing)) for m in self.on_scale(self.measured)])

    @cached_property
    def standard(self) -> tuple[Floats, Floats]:
        """What is subtracted from each covariate, and what it is then divided by."""
        numeric = [c.levels is None for c in self.covariates for _ in c.terms]
        values = np.sort(self.covariate_values, axis=0)
        sd = values.std(axis=0)
        return values.mean(axis=0), np.where(np.array(numeric, dtype=bool) & (sd > 0), sd, 1)

    def scaled(self, measured: Sequence[Measurements], covariates: Floats) -> Sample:
        logs, (mean, sd) = self.on_scale(measured), self.standard
        return Sample(
            np.column_stack([m.lower for m in logs]) - self.centre,
            np.column_stack([m.upper for m in logs]) - self.centre,
            (covariates - mean) / sd,
            measured[0].group,
            measured[0].n_groups,
        )

    @cached_property
    def sample(self) -> Sample:
        return self.scaled(self.measured, self.covariate_values)

    @cached_property
    def checks(self) -> Checks | None:
        """Of the measured values of y, if there is a limit to judge them against."""
        if self.oel is None:
            return None
        y = self.y.take(~self.y.missing)
        dates, _ = sampling_dates(self.table, y.row, date_column(self.table))
        return checks_of(
            Population(y, self.family.name, self.level, self.oel, dates=dates),
            repeated=None if self.workers is None else self.workers[~self.y.missing],
        )

    def as_one_group(self) -> Self:
        """It has an exposure limit only if every group has the same."""
        same = self.oel is not None and (self.oel == self.oel[0]).all()
        return replace(
            self,
            measured=[replace(m, group=np.zeros_like(m.group), labels={}) for m in self.measured],
            oel=None if self.oel is None else np.where(same, self.oel[:1], np.nan),
        )

    def obstacle(self) -> str:
        """Why no line can be fitted, if none can."""
        for m in self.measured:
            if not (~m.below & ~m.above).any():
                return f"{m.name} was never detected, so no line can be fitted. Use fit for bounds."
        pairs = ~self.sample.missing.any(axis=1)
        if pairs.sum() < FEWEST_PAIRS:
            return f"A line needs at least {FEWEST_PAIRS} rows with a result for every chemical."
        for m in self.measured:
            if m.lower[pairs].max() <= m.upper[pairs].min():
                return f"{m.name} is not seen to vary, so no line can be fitted."
        return ""

    def counts(self) -> Rows:
        """`n_censored` and `n_missing` are y's."""
        names = [f"_x{suffix}" for suffix in self.suffixes] + [""]
        counts = {"n": self.y.count()}
        for name, m in sorted(zip(names, self.measured, strict=True), key=lambda pair: pair[0]):
            counts[f"n_censored{name}"] = m.count(~m.detected & ~m.missing)
            counts[f"n_missing{name}"] = m.count(m.missing)
        rows = Rows.empty("data", list(counts), self.y.n_groups)
        for name, count in counts.items():
            rows.fill(name, estimate=count)
        for name, m in zip(names, self.measured, strict=True):
            if m.assumed:
                rows.note(" ".join(m.assumed), 0, [f"n_censored{name}"])
        if any(self.y.left_out.values()):
            rows.note(self.account(), 0, ["n"])
        return rows

    def account(self) -> str:
        """What became of every row that was read."""
        left_out, groups = self.y.left_out, self.y.n_groups
        used = len(self.y) + self.joined
        said = f"{counted(used + sum(left_out.values()), 'row')} read, {used:,} used"
        said += f" as {counted(len(self.y), 'sample')}" if self.joined else ""
        said += f" in {counted(groups, 'group')}" if self.labels else ""
        each = [
            f"{m.name}: {(~m.detected & ~m.missing).sum():,} censored, {m.missing.sum():,} missing"
            for m in self.measured
        ]
        reasons = self.y.reasons()
        return f"{said} ({'; '.join(each)})." + (f" Left out: {reasons}." if reasons else "")


def _spread(logs: Measurements) -> float:
    """By maximum likelihood, since limits vary less than the values behind them."""
    summary = Sufficient.of(Measurements.between(logs.lower, logs.upper))
    sd = float(logs.recorded.std())
    if has_maximum(summary)[0]:
        (likelihood,) = Likelihood.blocks(summary, np.arange(1), 1)
        sd = np.fmax(sd, Maximum.of(likelihood).sigma[0])
    return float(f"{sd:.3g}") or 1.0  # rounded, so that the order of rows has no effect


def _check_filled(chemicals: Sequence[Chemical], measured: Sequence[Measurements]) -> None:
    if chemicals[-1].options.get("filled") and not any(
        len(m.columns) > 1 or "limit" in c.options for c, m in zip(chemicals, measured, strict=True)
    ):
        raise InputError(
            "`filled` needs flags or detection limits, such as `y_flag`, to tell which rows were."
        )
