"""The results of `decide` and `audit`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nondetect.decision.inputs.judgement import Judgements
from nondetect.decision.inputs.question import Question
from nondetect.decision.inputs.scenario import Modelled
from nondetect.decision.methods import en689
from nondetect.decision.methods.accuracy import EACH, each_judgement, totals_of
from nondetect.decision.methods.answer import Answer
from nondetect.decision.methods.contrasts import contrast_rows
from nondetect.decision.methods.further import further_rows
from nondetect.errors import InputError
from nondetect.measurements import Floats, Ints
from nondetect.reading.headers import subject
from nondetect.reading.units import split_header
from nondetect.records import record
from nondetect.results.draws import Draws
from nondetect.results.notes import with_account
from nondetect.results.result import BayesianResult, Result
from nondetect.results.sampling import Recipe
from nondetect.results.table import (
    EVERY,
    FIGURES,
    INTERVAL,
    Rows,
    check_labels,
    long_table,
    quantile_levels,
    with_verdicts,
)
from nondetect.words import amount

MOST_DRAWN_GROUPS = 500


@record
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Decision(BayesianResult):
    """Exposure against a limit, under one prior or several. The first leads the findings.

    Attributes:
        modelled, scenario: The first physical model, and its rows.
        other_models: Any further ones, in the order of their answers.
        against: Each group's baseline.
        contrasts: Under the first prior.
        further: Likewise, if `sizes` were asked for.
    """

    wording = "nondetect.decision.wording:DECISION"

    answers: list[Answer]
    tests: Rows
    modelled: Modelled | None
    scenario: Rows | None
    against: Ints | None
    contrasts: Rows | None
    sizes: list[int]
    further: Rows | None
    workers: pd.DataFrame | None
    other_models: Sequence[Modelled] = ()

    @classmethod
    def of(
        cls,
        answers: Sequence[Answer],
        against: Ints | None,
        sizes: list[int],
        models: Sequence[Modelled],
        title: str | None = None,
    ) -> Self:
        question, data = answers[0].question, answers[0].question.data
        tests, workers = en689.tests(question, answers[0].assessment.checked), answers[0].workers()
        over = Rows.empty("data", ["n_over_limit"], data.n_groups)
        over.fill("n_over_limit", estimate=question.over.count)
        scenarios = [scenario_rows(question, model) for model in models]
        # Side by side, each model's rows go with its answer.
        beside = scenarios if question.label else []
        first = [Rows.counting(data), over, *([] if beside else scenarios)]
        last = [tests, *_checks_rows(answers[0])]
        contrasts = [None if against is None else contrast_rows(a, against) for a in answers]
        further = [further_rows(a, sizes) if sizes else None for a in answers]
        own = [
            [rows for rows in (alone, a.rows, contrast, more) if rows]
            for a, alone, contrast, more in zip_longest(answers, beside, contrasts, further)
        ]
        table = long_table([*first, *(rows for parts in own for rows in parts), *last], data.labels)
        if len(answers) > 1:
            check_labels(data.labels, own=["prior"])
            named = zip(["", *(a.label for a in answers), ""], [first, *own, last], strict=True)
            prior = [name for name, parts in named for rows in parts for _ in rows.quantities]
            table.insert(len(data.labels), "prior", prior * data.n_groups)
        if workers is not None:
            column = workers.columns[len(data.labels)]
            table.insert(len(data.labels), column, "")
            table = pd.concat([table, workers], ignore_index=True)
        return cls(
            title=title or _title(question),
            table=with_verdicts(table, np.transpose([each.verdicts for each in answers])),
            level=question.level,
            answers=list(answers),
            tests=tests,
            modelled=next(iter(models), None),
            scenario=next(iter(scenarios), None),
            other_models=list(models[1:]),
            against=against,
            contrasts=contrasts[0],
            sizes=sizes,
            further=further[0],
            workers=workers,
        )

    @property
    def models(self) -> list[Modelled]:
        return [self.modelled, *self.other_models] if self.modelled else []

    def register(self) -> pd.DataFrame:
        """A row for each group, worst first: its verdict, its figures and the next step."""
        register = self.handover()
        assert register is not None
        return register.frame.reset_index(drop=True)

    def verdicts(self) -> dict[str, str]:
        """Each group's verdict, in a word. Ungrouped data are named ""."""
        return dict(
            zip(self.answers[0].question.data.names, self.answers[0].verdicts.tolist(), strict=True)
        )

    def draws(self) -> Draws:
        """With `by`, a last axis runs over the groups. Several priors add their names."""
        data, fitted = self.answers[0].question.data, self.answers[0].fitted
        if not fitted.any() or len(fitted) > MOST_DRAWN_GROUPS:
            raise InputError(
                f"Draws need a posterior, and at most {MOST_DRAWN_GROUPS} groups: see `where`."
            )
        each = {
            group: {
                f"{name}_{answer.label}" if len(self.answers) > 1 else name: values
                for answer in self.answers
                for name, values in answer.draws(group).items()
            }
            for group in np.flatnonzero(fitted).tolist()
        }
        return Draws.of_groups(each, data.names) if data.labels else Draws(each[0])

    def recipes(self) -> Mapping[str, Recipe]:
        names, several = self.answers[0].question.data.names, len(self.answers) > 1
        return {
            " / ".join(filter(None, [names[group], answer.label if several else ""])): Recipe.of(
                answer.model(group), answer.sampling, answer.run
            )
            for answer in self.answers
            for group in np.flatnonzero(answer.fitted).tolist()
        }


@record
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Audit(Result):
    """Judged categories against those that the data favour.

    Attributes:
        each: With a "group" for each judgement.
        totals: With one for all judgements, and then one for each of `assessors`.
    """

    wording = "nondetect.decision.wording:AUDIT"

    answer: Answer
    given: Judgements
    each: Rows
    totals: Rows
    assessors: list[str]

    @classmethod
    def of(cls, answer: Answer, given: Judgements, judged: Floats, assessor: str | None) -> Self:
        question, each = answer.question, each_judgement(answer, given.group, judged)
        if not (used := ~np.isnan(each.get("difference"))).any():
            raise InputError(f"No judgement can be checked. {each.reason(EACH[-1])}")
        assessors = sorted(set(given.assessor[used])) if assessor else []
        chosen = [used, *(used & (given.assessor == name) for name in assessors)]
        totals = totals_of(answer, each, chosen)
        labels: dict[str, NDArray[Any]] = {
            name: values[given.group] for name, values in question.data.labels.items()
        }
        overall = {name: np.full(len(chosen), "", object) for name in labels}
        if assessor:
            labels[assessor], overall[assessor] = given.assessor, np.array(["", *assessors], object)
        tables = [long_table([totals], overall), long_table([each], labels)]
        account = [question.data.account(), *question.data.assumed]
        return cls(
            title=f"Judgements of the {question.statistic.words} against the data",
            table=with_account(pd.concat(tables, ignore_index=True), account),
            level=question.level,
            answer=answer,
            given=given,
            each=each,
            totals=totals,
            assessors=assessors,
        )

    def counts(self) -> Ints:
        """How many judgements there are of each judged category x category by the data."""
        numbers = np.array(self.answer.question.categories.numbers)[:, None]
        judged, found = (self.each.get(f"{x}_category") == numbers for x in ("judged", "data"))
        return judged.astype(int) @ found.T


def _checks_rows(answer: Answer) -> list[Rows]:
    if not (checks := answer.assessment.checked):
        return []
    cautious = Rows.empty("checks", ["risk_cautious"], len(answer.fitted))
    cautious.fill("risk_cautious", estimate=answer.cautious_risk)
    return [checks.rows(answer.question.level), cautious]


def _title(question: Question) -> str:
    data, limit = question.data, "each group's exposure limit"
    if question.has_one_limit:
        limit = f"the exposure limit of {amount(question.oel[0], data.unit_of(0))}"
    named = data.names[0] if data.n_groups == 1 else ""
    if not named and data.name in data.columns and len(data.name) > 1 and subject(data.name):
        named = split_header(data.name)[0]
    return f"Results against {limit}: {named}" if named else f"Results against {limit}"


def scenario_rows(question: Question, modelled: Modelled) -> Rows:
    name = f"modelled_{question.statistic.name}"
    rows = Rows.empty("scenario", [name], len(question.oel))
    found = np.outer(
        np.quantile(modelled.statistics, quantile_levels(question.level)), modelled.factors
    )
    given = FIGURES[INTERVAL] if len(modelled.statistics) > 1 else ["estimate"]
    rows.fill(name, EVERY, **dict(zip(given, found, strict=False)))
    return rows
