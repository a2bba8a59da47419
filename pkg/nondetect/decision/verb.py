"""`decide` and `audit`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Unpack

import numpy as np

from nondetect.dataset import DataOptions, Dataset
from nondetect.decision.inputs import options
from nondetect.decision.inputs.judgement import Judgement, Judgements, columns_named, favoured
from nondetect.decision.inputs.options import BANDED, SMOOTH, Cuts, GmRange, GsdRange, StatisticName
from nondetect.decision.inputs.question import Question, Wearers
from nondetect.decision.inputs.scenario import Modelled, ScenarioSource
from nondetect.decision.methods.answer import answer
from nondetect.decision.methods.crews import crew_answer
from nondetect.decision.result import Audit, Decision
from nondetect.errors import InputError
from nondetect.families import Dist
from nondetect.options import Choice, Column, Count, InputFile, Number, Option, Text
from nondetect.options.shared import ExposureLimit, Level, Scheduler
from nondetect.reading import Data, Source, open_table
from nondetect.results.sampling import Sampling
from nondetect.shifts.questions import evident_workers, is_environmental, people_column
from nondetect.univariate.ratios import baselines
from nondetect.verbs import verb


@verb()
def decide(
    data: Annotated[
        Source | None, InputFile("A file, a DataFrame or a list of results. A scenario needs none.")
    ] = None,
    /,
    *,
    oel: ExposureLimit,
    statistic: StatisticName = "p95",
    cuts: Cuts = (),
    prior: Annotated[
        Sequence[str],
        Choice(
            "One or more of expostats, uniform, banerjee, area and hewett, or all. The default is "
            "banerjee with a judgement or a scenario, and expostats without.",
            (*SMOOTH, *BANDED, "all"),
            many=True,
        ),
    ] = (),
    judgement: Annotated[
        Judgement,
        InputFile(
            "A weight or percentage for each category. Or the columns that hold them, or a table "
            "of the `by` columns and the weights.",
            many=True,
        ),
    ] = (),
    scenario: Annotated[
        Sequence[ScenarioSource],
        InputFile(
            "A TOML file, or a dictionary, with physical models that give the weights. Several, "
            "and any judgement, are set side by side.",
            many=True,
        ),
    ] = (),
    gm_range: GmRange = (),
    gsd_range: GsdRange = (),
    past: Annotated[
        Sequence[float], Number("The GM, GSD and n of an earlier study.", many=True)
    ] = (),
    worker: Annotated[
        str | None,
        Column(
            "The column that says whose each measurement is. Separates variation between workers "
            "from variation within them.",
            section="main",
        ),
    ] = None,
    error_cv: Annotated[
        Sequence[float],
        Number("A measurement's coefficient of variation, such as 0.2, or a range.", many=True),
    ] = (),
    baseline: Annotated[
        object, Option("The value of a `by` column, such as before, to compare the others with.")
    ] = None,
    further: Annotated[
        Sequence[int],
        Count(
            "Numbers of further samples, such as 3,6,12. Adds to the table the chance that they "
            "would settle each undecided group.",
            1,
            options.MOST_FURTHER,
            many=True,
        ),
    ] = (),
    dist: Dist = None,
    method: Annotated[
        str | None,
        Choice(
            "exact (the default) or jags. With `worker`, hmc (also called gibbs) or jags.",
            ("exact", "hmc", "gibbs", "jags"),
        ),
    ] = None,
    level: Level = 0.90,
    title: Annotated[
        str | None, Text("The name of the result, its register and its report.", section="output")
    ] = None,
    sampling: Sampling,
    scheduler: Scheduler = None,
    **reading: Unpack[DataOptions],
) -> Decision:
    """Say how likely each exposure category is, and whether exposure is acceptable."""
    assert oel is not None
    judged = bool(judgement or scenario)
    if data is None and (not judged or worker or past):
        raise InputError("Give the measurements: a file, a DataFrame or a list.")
    priors = options.priors_named(prior, judged)
    if worker and (priors != ["expostats"] or past or gm_range or gsd_range):
        raise InputError(
            "With `worker` there is one prior, expostats, and it takes no judgement, scenario, "
            "past data or ranges. Leave those out, or leave out `worker`."
        )
    if method in ("hmc", "gibbs") and not worker:
        raise InputError(f"{method} is for `worker`. Without that, choose exact or jags.")

    table = None if data is None else open_table(data, reading)
    if table is None:
        dataset = Dataset.empty(oel, reading.get("unit"), dist)
    else:
        dataset = Dataset.read(
            table,
            reading,
            dist=dist,
            oel=oel,
            columns={worker: "category"} if worker else {},
            claimed=columns_named(judgement, table),
            judging=True,
        )
        dataset = options.with_limits(dataset, oel)
    if worker:
        dataset = _with_workers(dataset)
    dataset, dates = dataset.with_dates()
    weights = None
    if judgement:
        given = Judgements.of(judgement, table, dataset.data)
        weights, dataset = given.weights(dataset.data.n_groups), dataset.remarking(given.remarks)
    banded = any(name in BANDED for name in priors)
    question = options.posed(
        dataset,
        options.categories_for(cuts, None if weights is None else len(weights), banded),
        level=level,
        statistic=statistic,
        usual_cuts=not cuts,
        gm_range=gm_range,
        gsd_range=gsd_range,
    )
    question = replace(
        question,
        weights=weights,
        checked=True,
        dates=dates,
        workers=_wearers(dataset, worker, reading),
        cautions=dataset.cautions,
        high_but_unused=dataset.high_but_unused,
        unlimited=dataset.unlimited,
        environmental=is_environmental(dataset.table, dataset.data),
        past=options.past_study(past, dataset.family),
        error_cv=options.error_range(error_cv, dataset.family),
    )
    measured = dataset.data
    if past and (measured.unit_guessed or (measured.units is not None and not measured.unit)):
        raise InputError(
            "The results have several units, so that of `past` is unclear. Choose one with "
            "`to_unit`, or one analyte with `where`."
        )
    against = None if baseline is None else baselines(measured, baseline)
    models = [model for source in scenario for model in Modelled.each_of(source, question)]
    questions = _for_each_source(question, models)
    if len(questions) > 1 and len(priors) > 1:
        raise InputError("Several models or a judgement are compared under one `prior`. Name one.")
    if worker:
        answers = [
            crew_answer(question, dataset.frame.squeeze(axis=1), method, sampling, scheduler)
        ]
    else:
        answers = [
            answer(each, name, method or "exact", sampling, scheduler)
            for each in questions
            for name in priors
        ]
    return Decision.of(answers, against, sorted(set(further)), models, title)


@verb()
def audit(
    data: Data,
    /,
    *,
    oel: ExposureLimit,
    judgement: Annotated[
        Judgement,
        InputFile(
            "A table of the `by` columns and a weight for each category, or the judged category in "
            "one column. Or the columns of the data that hold those.",
            section="main",
            many=True,
        ),
    ],
    assessor: Annotated[
        str | None,
        Column("The column that says whose each judgement is. A task may then have several."),
    ] = None,
    statistic: StatisticName = "p95",
    cuts: Cuts = (),
    prior: Annotated[
        str,
        Choice(
            "How the data's category is found, with equal weights: banerjee, area or hewett.",
            BANDED,
        ),
    ] = "banerjee",
    gm_range: GmRange = (),
    gsd_range: GsdRange = (),
    dist: Dist = None,
    level: Level = 0.90,
    **reading: Unpack[DataOptions],
) -> Audit:
    """Count how often judged exposure categories were right, too low or too high."""
    assert oel is not None
    table = open_table(data, reading)
    claimed = [*filter(None, [assessor]), *columns_named(judgement, table)]
    dataset = Dataset.read(table, reading, dist=dist, oel=oel, claimed=claimed, judging=True)
    dataset = options.with_limits(dataset, oel)
    given = Judgements.of(judgement, table, dataset.data, assessor)
    if len(given.figures) > 1:
        categories = options.categories_for(cuts, len(given.figures), banded=True)
        undecided = np.ptp(given.figures, axis=0) == 0
        judged = np.where(undecided, np.nan, favoured(given.figures) + categories.first)
    else:
        judged = given.figures[0]
        categories = options.categories_for(cuts, None, banded=bool(judged.all()))
        if len(wrong := judged[~np.isin(judged, categories.numbers)]):
            raise InputError(
                f"A judgement in one column must be a category from {categories.first} to "
                f"{categories.numbers[-1]}, not {wrong[0]:g}."
            )
    question = options.posed(
        dataset.remarking(given.remarks),
        categories,
        level=level,
        statistic=statistic,
        usual_cuts=not cuts,
        gm_range=gm_range,
        gsd_range=gsd_range,
    )
    found = answer(question, prior, "exact", Sampling(seed=0), None)
    return Audit.of(found, given, judged, assessor)


def _for_each_source(question: Question, models: Sequence[Modelled]) -> list[Question]:
    """A question for each physical model, and then one for any judgement."""
    questions = [model.as_prior_of(question) for model in models]
    names = [model.name for model in models]
    if not models or question.weights is not None:
        questions, names = [*questions, question], [*names, "judgement"]
    if len(questions) == 1:
        return questions
    labels = [
        f"{name} {names[: i + 1].count(name)}" if names.count(name) > 1 else name
        for i, name in enumerate(names)
    ]
    data = questions[0].data  # It has any unit that a scenario gave.
    return [replace(x, data=data, label=label) for x, label in zip(questions, labels, strict=True)]


def _wearers(dataset: Dataset, worker: str | None, reading: DataOptions) -> Wearers | None:
    """From `worker`, or a column that evidently names people. Unless `sample` has that, they are
    numbered, so that no report or saved result holds names that were not asked for."""
    table = dataset.table
    of_sample = filter(None, map(table.named, table.names(reading.get("sample"))))
    if not (column := worker or people_column(of_sample)):
        kept = table.without_columns(table.find_all(reading.get("drop_columns")))
        if (codes := evident_workers(kept, dataset.data)) is None:
            return None
        return Wearers(
            codes + 1, np.array(["", *map(str, range(1, codes.max() + 2))], object), False
        )
    codes, labels = table.at(dataset.data.row).groups([column])
    return Wearers(codes, labels[table.find(column)], modelled=bool(worker))


def _with_workers(dataset: Dataset) -> Dataset:
    """Without the groups in which a row has no worker."""
    (column,) = dataset.frame
    if column in dataset.data.labels:
        raise InputError(f'The column "{column}" cannot be both `worker` and `by`.')
    nameless = dataset.frame[column].isna().to_numpy()
    return dataset.setting_aside(nameless, f'has no worker. Fill in the column "{column}".')
