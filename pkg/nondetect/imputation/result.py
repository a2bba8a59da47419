"""The result of `impute`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from nondetect.errors import InputError, about
from nondetect.imputation.inputs.cohort import Cohort, people
from nondetect.imputation.inputs.histories import HistoryOptions, Spells
from nondetect.imputation.inputs.model import JobModel
from nondetect.imputation.inputs.placing import JobCoding
from nondetect.imputation.methods.cumulative import Exposures
from nondetect.imputation.methods.estimates import Estimates, Settings, exact_draws
from nondetect.imputation.methods.jags import build_model
from nondetect.imputation.methods.matrix import (
    beside,
    exposure_rows,
    labels,
    long_rows,
    overall_rows,
    wide_table,
)
from nondetect.imputation.methods.validation import Validation
from nondetect.options import number
from nondetect.reading import Source
from nondetect.reading.decibels import is_decibels
from nondetect.records import record
from nondetect.results.draws import Draws
from nondetect.results.notes import with_account, with_note_text
from nondetect.results.result import BayesianResult
from nondetect.results.sampling import FIRST_DRAWS, MOST_STORED, Recipe
from nondetect.results.table import check_labels, long_table


@record
@dataclass(frozen=True)
class Preparation:
    """How the data became evidence, which the problem itself no longer shows."""

    raw: bool
    arithmetic: bool
    within_sd: float | None


@record
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Matrix(BayesianResult):
    """A job-exposure matrix with no gaps.

    Attributes:
        wide: A row for each node of `problem.tree`.
        titles: What codes are called, where that is known.
        cohort: The same for each row of a cohort, if `table` is a cohort's.
        attached: Those rows, after the cohort's own columns; or the people of `exposures`.
        exposures: What work histories add up to, if `table` has that.
        sources: The counts of measurements.
        trained: After a hold-out validation, the matrix without the hidden jobs.
    """

    wording = "nondetect.imputation.wording:MATRIX"
    public = ("unit", "attached")

    problem: JobModel
    coding: JobCoding
    settings: Settings
    estimates: Estimates
    wide: pd.DataFrame
    account: list[str]
    unit: str
    titles: Mapping[str, str]
    options: Preparation
    check: Validation | None = None
    cohort: pd.DataFrame | None = None
    attached: pd.DataFrame | None = None
    exposures: Exposures | None = None
    sources: pd.DataFrame | None = None
    trained: "Matrix | None" = None

    @classmethod
    def of(
        cls, problem: JobModel, settings: Settings, check: Validation | None, **fields: Any
    ) -> Self:
        estimates = Estimates.of(problem, settings)
        wide = wide_table(problem, estimates, settings)
        overall = overall_rows(problem, estimates) + (check.rows() if check else [])
        return cls(
            table=with_account(long_rows(problem, estimates, wide, overall), fields["account"]),
            level=settings.level,
            problem=problem,
            settings=settings,
            estimates=estimates,
            wide=wide,
            check=check,
            **fields,
        )

    @property
    def reaches_below_zero(self) -> bool:
        """Whether normal data give a negative bound, though every observed mean is positive."""
        shown = (self.wide[1:], *([] if self.cohort is None else [self.cohort]))
        negative = any((rows["lower"] < 0).any() for rows in shown)
        return negative and bool(self.problem.evidence.mean.min() > 0)

    def matrix(self, groups: bool = False) -> pd.DataFrame:
        """A row for each job, or each job at each time. With `groups`, for every node."""
        problem = self.problem
        nodes = problem.outline[groups | problem.is_entry[problem.outline]]
        names = labels([problem.tree.paths[i] for i in nodes], problem.columns)
        wide = self.wide.take(nodes).drop(columns=[] if groups else "jobs_observed")
        return beside(names, wide, problem.family.on_logs)

    def attach(self, cohort: Source, job: str | None = None) -> pd.DataFrame:
        """A cohort's rows with their estimates, and the level at which each job was matched.

        Args:
            cohort: A file or DataFrame. It may have the matrix's column of time.
            job: Its column of job codes, if that is not named as in the data.
        """
        matched, rows = self._matched(cohort, job)
        return beside(matched.columns, rows, self.problem.family.on_logs)

    def for_cohort(self, cohort: Source, job: str | None = None) -> "Matrix":
        """This result, with the cohort's rows as its table."""
        matched, rows = self._matched(cohort, job)
        own = {name: values.to_numpy() for name, values in matched.columns.items()}
        attached = beside(matched.columns, rows, self.problem.family.on_logs)
        account = self.account + matched.remarks()
        table = with_account(long_table([exposure_rows(rows, self.settings.method)], own), account)
        return replace(
            self, table=table, cohort=rows, attached=attached, exposures=None, account=account
        )

    def for_histories(
        self,
        histories: Source,
        job: str | None = None,
        *,
        person: str | None = None,
        start: str | None = None,
        end: str | None = None,
        until: str | int | None = None,
        lag: float = 0,
        date_order: str | None = None,
    ) -> "Matrix":
        """This result, with each person's cumulative exposure as its table and as `attached`.

        The arguments are those of `impute`, where `job` is `cohort_job`.
        """
        problem, time = self.problem, self.problem.time
        if not problem.evidence.spreads:
            raise InputError("This matrix is from version 0.1.0. Fit it again, with `histories`.")
        if not (problem.family.on_logs or self.unit):
            raise InputError("Decibels add as energy, and other values plainly. Give the `unit`.")
        if number("`lag`", lag, below=100) < 0:
            raise InputError("`lag` is a number of years, from 0 up.")
        upto = None if until is None else str(until)
        options = HistoryOptions(person, start, end, upto, float(lag), date_order)
        with about("histories"):
            table = people(histories, self.coding)
            spells = Spells.of(table, options)
            check_labels(spells.labels, own=["cumulative", "intensity", "duration"])
            spell, year, years = spells.pieces(yearly=time is not None)
            at = time.nearest_with_data(year) if time else 0 * year
            cohort = Cohort.matched(table, spell, at, job, self.coding, problem, self.settings)
        pieces = {"spell": spell, "row": table.row[spell], "years": years, "outside": at != year}
        found = Exposures.of(
            spells, pd.DataFrame(pieces), cohort, self.settings, is_decibels(self.unit)
        )
        account = self.account + cohort.remarks()
        rows = long_table([found.rows(self.settings.method)], spells.labels)
        return replace(
            self,
            table=with_account(rows, account),
            cohort=None,
            attached=with_note_text(found.people),
            exposures=found,
            account=account,
        )

    def _matched(self, source: Source, job: str | None) -> tuple[Cohort, pd.DataFrame]:
        cohort, wide = Cohort.of(source, job, self.coding, self.problem, self.settings), self.wide
        if cohort.problem is not self.problem:
            estimates = Estimates.of(cohort.problem, self.settings)
            wide = wide_table(cohort.problem, estimates, self.settings)
        return cohort, cohort.rows(wide.drop(columns="jobs_observed"), is_decibels(self.unit))

    def counts(self) -> pd.DataFrame:
        """The number of measurements from each source, or top group, in each period."""
        if self.sources is None:
            raise InputError("This matrix is from version 0.1.0, which kept no counts.")
        return self.sources

    def training(self) -> "Matrix":
        """The matrix that a hold-out validation made from the jobs that it did not hide."""
        if self.trained is None:
            raise InputError("No jobs were held out. Give `validate=holdout`.")
        return self.trained

    def validation(self) -> pd.DataFrame:
        """Each hidden mean beside its prediction."""
        if not self.check:
            raise InputError("Nothing was validated. Give `validate=holdout` or `validate=kfold`.")
        return self.check.table(self.problem)

    def draws(self) -> Draws:
        """JAGS's draws, or independent exact ones. `exposure` runs over `nodes()`."""
        problem, sampling, run = self.problem, self.settings.sampling, self.estimates.run
        most = MOST_STORED // (4 * sampling.chains * len(problem.tree))
        length = sampling.draws or min(FIRST_DRAWS, most)
        nodes, effects = self.nodes(), problem.time.effects if problem.time else ()
        return Draws(
            run.draws if run else exact_draws(problem, sampling, length),
            dims={"exposure": ["node"]} | {name: ["group"] for name in effects},
            coords={"node": nodes, "group": ["overall", *nodes[: problem.tree.groups - 1]]},
        )

    def nodes(self) -> list[str]:
        """The name of each element of the draws of `exposure`."""
        return [" / ".join(filter(None, path)) for path in self.problem.tree.paths[1:]]

    def recipes(self) -> Mapping[str, Recipe]:
        sampling = self.settings.sampling
        return {"": Recipe.of(build_model(self.problem, sampling), sampling, self.estimates.run)}

    def name(self, node: int) -> str:
        """A node's code, with its title if it has one."""
        code = [label for label in self.problem.tree.paths[node][: self.problem.depth] if label][-1]
        return f"{code} {self.titles.get(code, '')}".strip()
