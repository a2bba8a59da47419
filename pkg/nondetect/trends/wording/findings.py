"""What a trend means, in plain sentences."""

import numpy as np

from nondetect.measurements import Bools
from nondetect.ranks.significance import p_words
from nondetect.results.table import Rows
from nondetect.trends.inputs.series import Series
from nondetect.trends.methods.caveats import DEPENDENT, trusted_p
from nondetect.trends.result import FALLING, RISING, UNCLEAR, UNTESTED, Trend, leader
from nondetect.trends.wording.words import clearest_first, rate
from nondetect.words import counted, joined, percent, some

CALLED = {
    "kendall": "The rank slope",
    "mle": "The censored regression",
    "hmc": "The Bayesian regression",
    "jags": "The Bayesian regression in JAGS",
    "nada": "NADA's slope",
}


def findings(result: Trend) -> list[str]:
    said = _overview(result) if result.series.data.labels else _of_one(result)
    return [sentence for sentence in (*said, _changing_limits(result.series)) if sentence]


def _of_one(result: Trend) -> list[str]:
    series, rows, (direction,) = result.series, leader(result), result.directions().values()
    test = _test(series, rows)
    if direction == UNTESTED:
        return [f"The trend cannot be tested. {rows.reason()}"]
    if direction == UNCLEAR:
        said = [f"The data show no clear trend{_allowing(series)} ({test})."]
    else:
        said = [f"The values are {direction}{_allowing(series)} ({test})."]
    dependent = rows.noted(DEPENDENT.code)[0]
    for method in [rows.method] if dependent else sorted(result.parts, key=[*CALLED].index):
        if figure := rate(series, result.parts[method]):
            said.append(f"{CALLED[method]} gives a change of {figure}.")
    if direction == UNCLEAR:
        said.append("No clear trend does not mean no change: see how much the interval allows.")
    if dependent:
        said.append(
            "Samples that are close in time are alike, as duplicates and frequent samples often "
            "are, or else the trend is not a straight line. The test and the interval allow "
            "for that."
        )
    elif _disagreeing(result)[0]:
        said.append(
            "The rank test and the regression disagree on whether the trend is clear. Prefer the "
            f"rank test: the regression assumes a {series.dist} scatter about a straight line, and "
            "is too sure of itself with few detects."
        )
    return said


def _test(series: Series, rows: Rows) -> str:
    if "rising" in rows.quantities:
        return f"the probability of a rise is {percent(rows.get('rising')[0])}"
    if "p" not in rows.quantities:
        return ""
    kendall = "seasonal Kendall test" if series.season_name else "Kendall's test"
    name = {"kendall": kendall, "mle": "likelihood-ratio test", "nada": "NADA's test"}[rows.method]
    return f"{name}, {p_words(trusted_p(rows)[0])}"


def _allowing(series: Series) -> str:
    names = list(dict.fromkeys(term.partition("=")[0] for term in series.terms))
    return f", after allowing for {joined(names)}" if names else ""


def _overview(result: Trend) -> list[str]:
    series, rows, order = result.series, leader(result), clearest_first(result)
    names, direction = series.data.names, np.array(list(result.directions().values()))

    def those(which: Bools) -> str:
        groups = order[which[order]]
        listed = [names[group] or "no label" for group in groups[:5]]
        return f" ({some(listed, 5, len(groups))})" if listed else ""

    def count(word: str) -> str:
        n = int((direction == word).sum())
        return f"{word} in {f'{n:,}' if n else 'none'}{those(direction == word)}"

    tested = direction != UNTESTED
    if not tested.any():
        return ["No group's trend can be tested. The notes say why."]
    said = [
        f"Of {counted(int(tested.sum()), 'group')} tested, values are {count(RISING)} and "
        f"{count(FALLING)}{_allowing(series)}."
    ]
    for word in (RISING, FALLING):
        for group in order[direction[order] == word][:1].tolist():
            if figure := rate(series, rows, group):
                kind = "rise" if word == RISING else "fall"
                said.append(f"The clearest {kind} is in {names[group]}: {figure}.")
    if "p_adjusted" in rows.quantities:
        alpha = 1 - result.level
        said.append(
            "The p-values are adjusted for the number of groups, so that on average at most "
            f"{alpha * 100:g}% of the trends found are due to chance."
        )
        if (lost := (trusted_p(rows) < alpha) & (direction == UNCLEAR)).any():
            said.append(
                f"Tested alone, {counted(int(lost.sum()), 'more group')} would show a "
                f"trend{those(lost)}."
            )
    if not tested.all():
        said.append(
            f"There is no test for {counted(int((~tested).sum()), 'group')}{those(~tested)}. "
            "The notes say why."
        )
    return said


def _disagreeing(result: Trend) -> Bools:
    if not {"kendall", "mle"} <= result.parts.keys():
        return np.zeros(result.series.data.n_groups, bool)
    ranks, regression = (result.parts[m].get("p") - (1 - result.level) for m in ("kendall", "mle"))
    return ranks * regression < 0


def _changing_limits(series: Series) -> str:
    data = series.data
    least, most = np.full(data.n_groups, np.inf), np.full(data.n_groups, -np.inf)
    np.minimum.at(least, data.group[data.below], data.upper[data.below])
    np.maximum.at(most, data.group[data.below], data.upper[data.below])
    if not (most > least).any():
        return ""
    return (
        "The detection limit changes within the record. That alone makes no trend here, since a "
        "non-detect counts only as lying somewhere below its own detection limit."
    )
