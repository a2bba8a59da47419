"""The register: a row for each group, with its verdict and what to do next."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nondetect.decision.methods.answer import FEWEST_SAMPLES, Answer
from nondetect.decision.methods.en689 import UNSUPPORTED
from nondetect.decision.result import Decision
from nondetect.decision.wording.words import counted_category, standing
from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.results.categories import AIHA
from nondetect.results.display import View, cells_of, first_of
from nondetect.results.table import Rows
from nondetect.words import amount, in_unit, joined, rounded, share

# For each of AIHA's categories, after the actions that its strategy usually attaches to them.
NEXT_STEPS = (
    "No action. Review if the work changes.",
    "Give general information on the hazard. Review if the work changes.",
    "Give information and training on this agent, and sample now and then.",
    "Keep sampling, review controls and work practices, and consider health surveillance.",
    "Reduce exposure with controls, use protective equipment meanwhile, and sample again.",
)
OUTSIDE_WORK = {
    "acceptable": "Go on with routine sampling.",
    "tolerable": "Sample more often.",
    "problematic": "Find the source, reduce it, and sample again.",
}
LOWER_LIMITS = "Use a method with a lower detection limit, or take more samples."
HIGH_BUT_UNUSED = (
    "Find the cause of a sample above the exposure limit that was set aside for its duration."
)
REVIEW = "Review the {source}, or take more samples."


def next_step(answer: Answer, group: int) -> str:
    brief = group in answer.question.high_but_unused
    return (
        f"{HIGH_BUT_UNUSED} {_usual_step(answer, group)}" if brief else _usual_step(answer, group)
    )


def _usual_step(answer: Answer, group: int) -> str:
    question, assessment = answer.question, answer.assessment
    word = assessment.verdicts[group]
    if not word:
        return answer.rows.reason("risk", group)
    if assessment.checked and assessment.overturned[group]:
        return assessment.checked.remedies([group])
    if word == "undecided" or (word == "tolerable" and answer.blind[group]):
        return LOWER_LIMITS
    review = f" {REVIEW.format(source=question.source)}" if answer.conflict[group] else ""
    if question.sufficient.n[group] < FEWEST_SAMPLES and len(question.data):
        review += f" Confirm this with at least {FEWEST_SAMPLES} samples."
    if not question.at_work[group]:
        return OUTSIDE_WORK[word] + review
    # The verdict overrules a likeliest category that is milder than it.
    top = (*(question.categories.doses or question.categories.cuts), np.inf)[answer.category[group]]
    own = min(int(np.searchsorted(AIHA.cuts, top)), 3)
    return NEXT_STEPS[{"problematic": 4, "tolerable": 3}.get(word, own)] + review


def too_few(answer: Answer) -> Bools:
    """The groups whose verdict rests on one or two samples that were measured."""
    data = answer.question.sufficient
    return (data.n < FEWEST_SAMPLES) & (data.n_located > 0) & (answer.verdicts != "")


def shown_risks(answer: Answer) -> tuple[Floats, NDArray[Any]]:
    """The chance that each verdict rests on, and its basis where that is not the usual one."""
    assessment, checks = answer.assessment, answer.assessment.checked
    risk = np.where(answer.blind, answer.cautious_risk, assessment.risk)
    basis = np.where(answer.blind, "cautious", "").astype(object)
    if checks:
        free = np.where(checks.misfit, checks.free_risk, np.nan)
        risk = np.where(assessment.overturned, free, risk)
        basis[assessment.overturned & ~np.isnan(free)] = "by counting"
    return risk, basis


def highest_samples(data: Measurements) -> tuple[NDArray[Any], Floats]:
    """Each group's highest, with its sign. A non-detect counts only if nothing was detected."""
    value = np.where(data.above, data.lower, data.upper)
    order = np.lexsort((~data.detected, value, ~data.below, data.group))
    sampled = data.count() > 0
    top = order[data.count().cumsum()[sampled] - 1]
    sign, highest = np.full(data.n_groups, "", object), np.full(data.n_groups, np.nan)
    sign[sampled] = np.select([data.detected[top], data.above[top]], ["", ">"], "<")
    highest[sampled] = value[top]
    return sign, highest


def en689_words(answer: Answer, tests: Rows) -> NDArray[Any]:
    outcome = np.fmax(tests.get("preliminary"), tests.get("statistical"))
    tried = (answer.question.sampled.n >= 3) & answer.fitted | tests.noted(UNSUPPORTED)
    words = np.select([outcome == 1, outcome == 0, tried], ["passes", "fails", "undecided"], "")
    return np.where(answer.question.at_work, words, "")


def frame(result: Decision, most: int | None = None) -> pd.DataFrame:
    """The worst groups, or all."""
    answer = result.answers[0]
    question, order = answer.question, answer.assessment.worst_first[:most]
    data, name, groups = question.data, question.statistic.name, order.tolist()
    (risk, basis), (sign, highest) = shown_risks(answer), highest_samples(data)
    estimate, lower, upper = np.where(answer.blind, np.nan, answer.rows.interval(name))
    checks, counts = answer.assessment.checked, Rows.counting(data)
    own = {
        "verdict": [standing(answer, group) for group in groups],
        "risk": risk[order],
        "risk_basis": basis[order],
        "n": counts.get("n")[order].astype(int),
        "n_censored": counts.get("n_censored")[order].astype(int),
        "n_over_limit": question.over.count[order],
        "highest_sign": sign[order],
        "highest": highest[order],
        "oel": question.oel[order],
        "unit": [data.unit_of(group) for group in groups],
        name: estimate[order],
        f"{name}_lower": lower[order],
        f"{name}_upper": upper[order],
        "category": [counted_category(answer, group) for group in groups],
        "en689": en689_words(answer, result.tests)[order],
        "failed_checks": [checks.brief(group) if checks else "" for group in groups],
        "next_step": [next_step(answer, group) for group in groups],
    }
    if not question.at_work.any():
        del own["en689"]
    labels = {f"{x} (group)" if x in own else x: each[order] for x, each in data.labels.items()}
    return pd.DataFrame(labels | own, index=pd.Index(order, name="group"))


def headings(answer: Answer) -> dict[str, str]:
    question, name = answer.question, answer.question.statistic.name
    return {
        "verdict": "verdict",
        "risk": question.chance,
        "risk_basis": "basis of the chance",
        "n": "samples",
        "n_censored": "non-detects and ranges",
        "n_over_limit": "samples over exposure limit",
        "highest_sign": "sign",
        "highest": "highest sample",
        "oel": "exposure limit",
        "unit": "unit",
        name: name.upper(),
        f"{name}_lower": f"{name.upper()}: {question.level:.0%} interval from",
        f"{name}_upper": "to",
        "category": "category",
        "en689": "EN 689",
        "failed_checks": "failed checks",
        "next_step": "next step",
    }


def about_categories(answer: Answer) -> str:
    categories = answer.question.categories
    spans = (
        f"{n} ({span})" for n, span in zip(categories.numbers, categories.spans(), strict=True)
    )
    return (
        f"The category is the likeliest for the {answer.question.statistic.words}, with its "
        f"probability. As shares of the exposure limit, the categories are {joined([*spans])}."
    )


def view(result: Decision, most: int | None = None) -> View:
    """With `most`, it is for a terminal, and leaves to the findings what would not fit."""
    answer = result.answers[0]
    table = frame(result, most and min(most, int(answer.assessment.limited.sum())))
    question, groups = answer.question, table.index.to_numpy()
    data, name = question.data, question.statistic.name
    with_unit = partial(_amounts, [""] * len(table) if data.unit else list(table["unit"]))
    risks = zip(table["risk"], table["risk_basis"], strict=True)
    columns = {
        "verdict": table["verdict"],
        "chance": [share(x) + (f" ({basis})" if basis else "") for x, basis in risks],
    }
    if answer.judged:
        alone = np.where(answer.uninformative, np.nan, answer.rows.get("risk_data_only"))
        columns["data alone"] = map(share, alone[groups])
    columns["n"] = _counts(table["n"])
    if not most:
        columns["non-detects"] = _counts(table["n_censored"])
        signed = zip(table["highest_sign"], table["highest"], strict=True)
        columns[in_unit("highest", data.unit)] = [sign + (rounded(x) or "-") for sign, x in signed]
    if not question.has_one_limit:
        columns["exposure limit"] = with_unit(table["oel"])
    cells = zip(cells_of(answer.rows, name, groups), answer.blind[groups], strict=True)
    columns[in_unit(name.upper(), data.unit)] = ["-" if blind else cell for cell, blind in cells]
    worded = ["category", "en689", *([] if most else ["failed_checks", "next_step"])]
    names = headings(answer)
    columns |= {names[x]: table[x].replace("", "-") for x in worded if x in table}
    title = (
        f"Groups, worst first, with the {question.chance} and "
        f"{question.level:.0%} intervals{first_of(len(table), data.n_groups, 'groups')}"
    )
    return View.of(title, {label: x[groups] for label, x in data.labels.items()}, columns)


def _counts(counts: Ints | pd.Series) -> list[str]:
    return [f"{n:,}" for n in counts]


def _amounts(units: list[str], values: pd.Series) -> list[str]:
    pairs = zip(values, units, strict=True)
    return ["-" if np.isnan(x) else amount(float(f"{x:.4g}"), unit) for x, unit in pairs]
