"""The decision for every group, when measurements are repeated on workers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nondetect.bridges.jags import Model
from nondetect.decision.inputs.question import Question
from nondetect.decision.methods.answer import Answer, annotate, answerable
from nondetect.decision.methods.priors import Smooth
from nondetect.decision.methods.workers import Crew, crew_quantities, crew_rows
from nondetect.errors import NondetectError
from nondetect.records import record
from nondetect.results.draws import Variables
from nondetect.results.groups import each_group, place_groups
from nondetect.results.sampling import Run, Sampling
from nondetect.results.table import Rows, long_table

UNSPLIT = "Splitting the spread takes two workers and a repeat on one, so this leans on the prior."


@record
@dataclass(frozen=True, eq=False, kw_only=True)
class CrewAnswer(Answer):
    """`crews` and `each` have an entry for each fitted group."""

    column: str
    crews: Mapping[int, Crew]
    each: Mapping[int, Rows]

    def draws(self, group: int, size: int | None = None) -> Variables:
        """Many groups' draws are not kept. The same seed gives them again."""
        found = (self.run or self.crews[group].run()).draws
        return {name: values for name, values in found.items() if name != "level"}

    def model(self, group: int) -> Model:
        return self.crews[group].model()

    def workers(self) -> pd.DataFrame | None:
        tables = []
        for group, rows in self.each.items():
            names = self.crews[group].names
            labels = {
                k: x[[group]].repeat(len(names)) for k, x in self.question.data.labels.items()
            }
            tables.append(long_table([rows], labels | {self.column: names}))
        return pd.concat(tables, ignore_index=True) if tables else None

    def worker_risks(self) -> list[tuple[int, str, float]]:
        return [
            (group, name, risk)
            for group, rows in self.each.items()
            for name, risk in zip(self.crews[group].names, rows.get("worker_risk"), strict=True)
        ]


def crew_answer(
    question: Question,
    workers: pd.Series,
    method: str | None,
    sampling: Sampling,
    scheduler: str | None,
) -> Answer:
    """`workers` has the category of each measurement."""
    data, column = question.data, str(workers.name)
    codes, labels = workers.cat.codes.to_numpy(), workers.cat.categories.to_numpy(object)
    by_row = np.argsort(data.row)
    method = "jags" if method == "jags" else "hmc"
    rows = crew_rows(question, method)
    fitted = answerable(question, rows)
    crews: dict[int, Crew] = {}
    each: dict[int, Rows] = {}
    prior = Smooth.expostats(question)
    found = CrewAnswer(
        "expostats", prior, rows, fitted, sampling, column=column, crews=crews, each=each
    )
    for group in np.flatnonzero(fitted).tolist():
        own = question.each[group]
        present, worker = np.unique(
            codes[by_row[np.searchsorted(data.row[by_row], own.data.row)]], return_inverse=True
        )
        order = np.lexsort((own.data.upper, own.data.lower, worker))
        own = replace(own, data=own.data.take(order))
        names = labels[present]
        crews[group] = Crew(own, worker[order], names, method, found.sampling_for(group))

    outcomes = dict(zip(crews, _run_all([*crews.values()], scheduler), strict=True))
    place_groups(rows, {g: x if isinstance(x, Exception) else x[0] for g, x in outcomes.items()})
    for group, outcome in outcomes.items():
        if isinstance(outcome, Exception):
            continue
        _, each[group], run = outcome
        if not 1 < len(crews[group].names) < len(crews[group].worker):
            rows.note(UNSPLIT, group, crew_quantities(question))
        if len(fitted) == 1:
            found = replace(found, run=run)
    for name in crew_quantities(question):
        rows.withhold(name, question.sufficient.n_located == 0)
    annotate(found)
    return found


def _run_all(
    crews: list[Crew], scheduler: str | None
) -> list[tuple[Rows, Rows, Run | None] | NondetectError]:
    if len(crews) < 2:
        return [crew.summarised() for crew in crews]
    if not scheduler and crews[0].method == "hmc":
        return [_without_draws(crew) for crew in crews]
    inside = [replace(crew, sampling=replace(crew.sampling, jobs=0)) for crew in crews]
    return [*each_group(crews[0].method, _without_draws, inside, crews[0].sampling.jobs, scheduler)]


def _without_draws(crew: Crew) -> tuple[Rows, Rows, None]:
    return *crew.summarised()[:2], None
