"""The decision as tables to read."""

from itertools import pairwise

import numpy as np
import pandas as pd

from nondetect.decision.inputs.physical import INPUTS
from nondetect.decision.inputs.question import Question
from nondetect.decision.methods.answer import Answer
from nondetect.decision.methods.contrasts import compared
from nondetect.decision.methods.exact import UPPER_LIMITS
from nondetect.decision.methods.workers import crew_quantities
from nondetect.decision.result import Decision, scenario_rows
from nondetect.decision.wording import register
from nondetect.decision.wording.words import figure_of, settling, standing
from nondetect.measurements import Ints
from nondetect.results.display import (
    ALL_ROWS,
    View,
    caption,
    cells_of,
    first_of,
    interval_cells,
    label_columns,
    most_rows,
)
from nondetect.results.labels import described
from nondetect.results.table import Rows, grouping_columns
from nondetect.words import in_unit, percent, share

MOST_PRINTED = 15
USUAL = ("gm", "gsd", "am", "sigma", "p95", "exceedance")


def views(result: Decision) -> list[View]:
    """For a terminal, each is cut to `MOST_PRINTED` rows. A report has all, after its register."""
    answer, most = result.answers[0], None if most_rows() == ALL_ROWS else MOST_PRINTED
    grouped = len(answer.fitted) > 1
    if grouped:
        shown = [register.view(result, most)] if most else []
        shown += [spreads(answer)] if not most or len(answer.fitted) <= most // 2 else []
    else:
        shown = [chart(answer), estimates(result, 0)]
    if len(result.answers) > 1:
        shown.insert(1, priors(result.answers, most))
    if result.contrasts and result.against is not None:
        shown.append(contrasts(answer, result.contrasts, result.against, most))
    if grouped and result.further:
        shown.append(further(result, most))
    if result.workers is not None:
        shown.append(workers(answer.question, result.workers, most))
    return [view for view in [*shown, model_inputs(result)] if view.rows]


def model_inputs(result: Decision) -> View:
    labels = [answer.label for answer in result.answers if answer.question.label]
    lines = [
        [label or model.name, key, INPUTS.get(key, [""])[0], given]
        for model, label in zip(result.models, labels or [""], strict=False)
        for key, given in model.inputs.items()
    ]
    return View("Inputs of the physical model", ["model", "input", "meaning", "given as"], lines, 4)


def chart(answer: Answer) -> View:
    question, categories = answer.question, answer.question.categories
    panels = {"probability": ""}
    if answer.judged:
        panels = {f"{question.source} (prior)": "prior_"}
        if len(question.data):
            panels |= {"samples (likelihood)": "likelihood_", "both (posterior)": ""}
    ends = [f"{cut * question.oel[0]:.4g}" for cut in categories.cuts]
    between = [f"{low} to {high}" for low, high in pairwise(ends)]
    values = [f"up to {ends[0]}", *between, f"over {ends[-1]}"]
    charts = [
        answer.chart(prefix) if prefix else answer.supported_chart for prefix in panels.values()
    ]
    columns = [map(percent, shares[:, 0]) for shares in charts]
    lines = zip(map(str, categories.numbers), categories.spans(), values, *columns, strict=True)
    header = [
        "category",
        "of the exposure limit",
        in_unit("values", question.data.unit_of(0)),
        *panels,
    ]
    title = f"Categories of the {question.statistic.words}"
    return View(title, header, [list(line) for line in lines if set(line[3:]) != {"-"}], 3)


def estimates(result: Decision, group: int) -> View:
    """One group's figures. Without detects they would be the prior's."""
    answer = result.answers[0]
    question, rows, statistic = answer.question, answer.rows, answer.question.statistic

    def line(label: str, rows: Rows, name: str, has_unit: bool = True) -> list[str]:
        ends = [f"{name}_{end}" for end in UPPER_LIMITS]
        limits = [figure_of(rows, end, group) if end in rows.quantities else "" for end in ends]
        return [
            label,
            question.data.unit_of(group) if has_unit else "",
            figure_of(rows, name, group),
            *limits,
        ]

    lines = [line(statistic.words, rows, statistic.name)]
    for name in (*USUAL, *_of_workers(answer)):
        if name in rows.quantities and name != statistic.name:
            lines.append(line(described(name).words, rows, name, described(name).scale == "unit"))
    if answer.judged and answer.fitted[group] and np.isnan(answer.cautious_risk[group]):
        label = f"{statistic.words}, by the data alone"
        lines.append(line(label, answer.data_only.rows, statistic.name))
    lines = [] if answer.blind[group] else lines
    for model in result.models:
        alone, which = (
            scenario_rows(question, model),
            f"{model.name} " if result.other_models else "",
        )
        lines.append(
            line(f"{statistic.words}, by the {which}model alone", alone, alone.quantities[0])
        )
    header = ["", "unit", "estimate", *(f"{p:.0%} upper limit" for p in UPPER_LIMITS.values())]
    return View(caption(question.level), header, [x for x in lines if x[2] != "-"], 2)


def _of_workers(answer: Answer) -> list[str]:
    return crew_quantities(answer.question) if "rho" in answer.rows.quantities else []


def spreads(answer: Answer) -> View:
    """The other figures of many groups, in the overview's order."""
    question, rows = answer.question, answer.rows
    shown = [
        g
        for g in answer.assessment.worst_first.tolist()
        if answer.fitted[g] and not answer.blind[g]
    ]
    columns = {}
    for name in [x for x in _of_workers(answer) if not x.startswith("r_")] or USUAL:
        if name in rows.quantities and name != question.statistic.name:
            heading = name.upper() if name in ("gm", "gsd", "am", "p95") else name.replace("_", " ")
            unit = question.data.unit if described(name).scale == "unit" else ""
            columns[in_unit(heading, unit)] = cells_of(rows, name, shown)
    return View.of("Other estimates", label_columns(question.data, shown), columns)


def priors(answers: list[Answer], most: int | None) -> View:
    question, order = answers[0].question, answers[0].assessment.worst_first
    statistic, shown = question.statistic.name, order[: most and max(1, most // len(answers))]
    lines = [(answer, group) for group in shown.tolist() for answer in answers]
    risks = {answer.label: register.shown_risks(answer)[0] for answer in answers}
    columns = {
        "verdict": [standing(answer, g) for answer, g in lines],
        "chance": [percent(risks[answer.label][g]) for answer, g in lines],
        in_unit(statistic.upper(), question.data.unit): [
            "-" if answer.blind[g] else figure_of(answer.rows, statistic, g) for answer, g in lines
        ],
    }
    for place, number in enumerate(question.categories.numbers):
        columns[f"cat. {number}"] = [share(answer.supported_chart[place, g]) for answer, g in lines]
    labels = label_columns(question.data, shown.repeat(len(answers)))
    title = f"Under each prior. {caption(question.level, len(lines), len(order) * len(answers))}"
    return View.of(title, labels | {"prior": [answer.label for answer, _ in lines]}, columns)


def contrasts(answer: Answer, rows: Rows, against: Ints, most: int | None) -> View:
    question, names = answer.question, answer.question.data.names
    shown, statistic = compared(question), question.statistic.name
    lower = rows.get(f"{statistic}_lower")
    lines = [
        [
            names[group],
            names[against[group]],
            *(figure_of(rows, name, group) for name in shown.values()),
            percent(lower[group]),
        ]
        for group in np.flatnonzero(~np.isnan(lower))[:most]
    ]
    header = ["group", "baseline", *map(str.upper, shown), f"{statistic.upper()} is lower"]
    kind = "Ratios to" if question.family.on_logs else "Differences from"
    return View(f"{kind} the baseline", header, lines, 2)


def further(result: Decision, most: int | None) -> View:
    chances, sizes = settling(result, most), result.sizes
    columns = {
        f"{size} more": [share(either[place]) for either, _ in chances.values()]
        for place, size in enumerate(sizes)
    }
    columns[f"acceptable after {sizes[-1]}"] = [share(low[-1]) for _, low in chances.values()]
    title = "The chance that further samples would settle it (a chance under 5% or over 95%)"
    return View.of(title, label_columns(result.answers[0].question.data, list(chances)), columns)


def workers(question: Question, table: pd.DataFrame, most: int | None) -> View:
    """From the workers' own rows, worst first."""
    statistic = question.statistic.name
    n, size, risk = (table[table["quantity"] == f"worker_{x}"] for x in ("n", statistic, "risk"))
    order = np.argsort(-risk["estimate"].to_numpy(), kind="stable")[:most]
    columns = {
        "n": interval_cells(n.iloc[order]),
        in_unit(statistic.upper(), question.data.unit): interval_cells(size.iloc[order]),
        "chance": [percent(x) for x in risk["estimate"].iloc[order]],
    }
    labels = {name: n[name].iloc[order] for name in grouping_columns(table)}
    return View.of(f"Workers, worst first{first_of(len(order), len(n))}", labels, columns)
