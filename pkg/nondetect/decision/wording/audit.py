"""An audit in words and tables."""

import numpy as np

from nondetect.decision.methods.accuracy import EACH, OUTCOMES, missed
from nondetect.decision.result import Audit
from nondetect.decision.wording.paragraph import model_sentences
from nondetect.results import display
from nondetect.results.assessment import MOST_NAMED
from nondetect.results.citations import BANERJEE, Paragraph
from nondetect.words import counted, percent, some


def _name(result: Audit, index: int) -> str:
    task = result.answer.question.data.names[result.given.group[index]]
    return " by ".join(filter(None, [task, result.given.assessor[index]])) or "the judgement"


def findings(result: Audit) -> list[str]:
    n, totals = int(result.totals.get("n_judgements")[0]), result.totals
    right, low, high = (
        f"{round(n * totals.get(x)[0]):,} ({totals.get(x)[0]:.0%})" for x in OUTCOMES
    )
    lower, upper = (totals.get("right", end)[0] for end in ("lower", "upper"))
    said = [
        f"Of {counted(n, 'judgement')}, {right} named the category that the data point to, "
        f"{low} a lower one and {high} a higher one.",
        f"In the long run, the share that is right could be from {lower:.0%} to "
        f"{upper:.0%} ({100 * result.level:g}% interval). A judgement that is too low can "
        "leave an excess unnoticed.",
    ]
    names, difference = result.answer.question.data.names, result.each.get("difference")
    surest = np.max([result.each.get(f"p_{x}") for x in OUTCOMES], axis=0)
    for lead, which in (
        (
            "Judged under the exposure limit, but most likely above it",
            missed(result.answer, result.each),
        ),
        ("Too low", difference < 0),
        ("More samples could well change the outcome for", surest < 0.7),
        ("Not counted, for reasons in the notes", np.isnan(difference)),
    ):
        if which.any():
            said.append(f"{lead}: {some([_name(result, int(i)) for i in np.flatnonzero(which)])}.")
    # The judgements in a set-aside group's own rows were left out with them.
    faults = result.answer.question.data.faults
    said += [f"{names[g]} is not counted: {why}" for g, why in [*faults.items()][:MOST_NAMED]]
    if len(unjudged := np.setdiff1d(np.arange(len(names)), [*result.given.group, *faults])):
        said.append(f"Without a judgement: {some([names[group] for group in unjudged])}.")
    if len(over := np.flatnonzero(result.answer.question.over.count)):
        where = f" in {some([names[group] for group in over])}" if names[0] else ""
        said.append(f"A sample is above the exposure limit{where}.")
    return said


def details(result: Audit) -> list[str]:
    data = result.answer.question.data
    return [data.account(), *data.remarks]


def paragraph(result: Audit) -> Paragraph:
    said = [
        *model_sentences(result.answer.question),
        "The judged category was the one with most weight. It was compared with the most "
        f"probable category under the {result.answer.name} prior with equal weights, found by "
        f"numerical integration. Shares have {100 * result.level:g}% Jeffreys intervals, which "
        "take the judgements to be independent.",
    ]
    return Paragraph(" ".join(said), [BANERJEE])


def views(result: Audit) -> list[display.View]:
    totals = [
        [
            name,
            f"{result.totals.get('n_judgements')[i]:,.0f}",
            *(f"{result.totals.get(x)[i]:.0%}" for x in (*OUTCOMES, "off_by_two")),
        ]
        for i, name in enumerate(["all", *result.assessors])
    ]
    header = ["assessor", "judgements", "right", "too low", "too high", "off by two or more"]
    order = np.argsort(result.each.get("difference"), kind="stable")[: display.MOST_ROWS]
    title, total = "Each judgement, from too low to too high", len(result.given.group)
    title += f" (the first {len(order)} of {total:,})" if len(order) < total else ""
    columns = ["task", "n", "judged category", "by the data", "outcome", "probability of that"]
    return [
        display.View("Accuracy", header, totals),
        display.View(title, columns, [_line(result, int(index)) for index in order]),
    ]


def _line(result: Audit, index: int) -> list[str]:
    *figures, difference = (result.each.get(name)[index] for name in EACH[:4])
    line = [_name(result, index), *("-" if np.isnan(x) else f"{x:.0f}" for x in figures)]
    if np.isnan(difference):
        return [*line, "not counted", "-"]
    outcome = "right" if difference == 0 else "too_low" if difference < 0 else "too_high"
    return [*line, outcome.replace("_", " "), percent(result.each.get(f"p_{outcome}")[index])]
