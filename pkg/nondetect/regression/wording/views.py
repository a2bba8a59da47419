"""The result table, arranged for reading."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nondetect.measurements import Measurements
from nondetect.regression.inputs.columns import labelled
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.methods.posterior import StructurePosterior
from nondetect.regression.methods.quantities import residual, summaries, tails
from nondetect.regression.methods.ranking import criterion
from nondetect.regression.result import Regression
from nondetect.results import display
from nondetect.results.table import grouping_columns
from nondetect.words import joined, percent

LOSSES = ["waic", "D_given_x", "D", "G", "P"]


def views(result: Regression) -> list[display.View]:
    """Of several structures, the first is shown in full and the rest only by their losses."""
    problem, structure, table = result.problem, result.structures[0], result.noted
    table, level = table[table["method"] != "data"], problem.level
    new = table["row"].notna() if "row" in table else pd.Series(False, table.index)
    losses, predictions = table[table["quantity"].isin(LOSSES)], table[new]
    fitted = table[~new].drop(losses.index)
    predictions = predictions.drop(columns="structure", errors="ignore")
    if "structure" in table:
        sampled = fitted["method"].isin(losses["method"])
        fitted = fitted[(fitted["structure"] == structure) | ~sampled].drop(columns="structure")
    fitted = _highest_first(fitted, list(problem.labels))

    def view(title: str, rows: pd.DataFrame, names: list[str]) -> list[display.View]:
        names = [name for name in names if (rows["quantity"] == name).any()]
        rows = _without_empty_labels(rows[rows["quantity"].isin(names)])
        if not names:
            return []
        found = display.side_by_side(rows, level, names)
        return [replace(found, caption=f"{title}. {found.caption}")]

    def chemical(tail: str, m: Measurements) -> list[display.View]:
        return view(
            labelled(m), fitted, [f"{name}_{tail}" for name in summaries(tails(problem)[tail])]
        )

    shown = [
        _decisions(x) for x in result.posteriors if x.structure.name == structure and x.assessment
    ]
    shown += chemical("y", problem.y)
    line = [f"{name}{suffix}" for name in ("slope", "correlation") for suffix in problem.suffixes]
    logged = [chemical.name for chemical in problem.chemicals if chemical.family.on_logs]
    scale = (
        "natural logs"
        if len(logged) == len(problem.chemicals)
        else f"the natural log of {joined(logged)}"
    )
    title = f"The line, on {scale}" if logged else "The line"
    for found in view(title, fitted, ["intercept", *line, residual(problem)]):
        shown.append(_with_adjustment(found, problem.adjusted_for))
    ranks = [f"{name}{suffix}" for suffix in problem.suffixes for name in ("tau", "p")]
    shown += view("Kendall's rank correlation", fitted, ranks)
    for suffix, m in zip(problem.suffixes, problem.measured, strict=False):
        shown += chemical(f"x{suffix}", m)
    shared = fitted["quantity"].str.match(r"overall_|variance\[|effect\[|correlation\[.*,")
    if shared.any():
        found = display.by_row(_without_empty_labels(fitted[shared]), level)
        shown.append(replace(found, caption=f"All groups. {found.caption}"))
    if "structure" in table:
        by = criterion(dict(zip(losses["quantity"], losses["estimate"], strict=True)))
        loss = losses["estimate"].where(losses["quantity"] == by)
        loss = loss.groupby([losses["structure"], losses["method"]]).transform("first")
        ranked = losses.loc[loss.sort_values(kind="stable").index]
        (found,) = view("", ranked, LOSSES)
        shown.append(
            replace(found, caption=f"Structures by predictive loss, {by}; lower is better")
        )
    shown += [_counts(problem)] if problem.labels else []
    return shown + view("Predictions", predictions, ["predicted_y", "exceedance"])


def _with_adjustment(line: display.View, others: str) -> display.View:
    if not others:
        return line
    kinds = {"slope": "adjusted ", "correlation": "unadjusted "}
    figures = [kinds.get(name.partition("[")[0], "") + name for name in line.header[line.labels :]]
    caption = f"{line.caption}. Slopes are adjusted for {others}; correlations are not"
    return replace(line, caption=caption, header=[*line.header[: line.labels], *figures])


def _counts(problem: RegressionData) -> display.View:
    """The paper's Table 1."""
    y = problem.y
    groups = np.arange(min(y.n_groups, display.most_rows()))
    columns = {"n": [f"{n:,}" for n in y.count()[groups]]}
    for m in problem.measured:
        results, censored = m.count(~m.missing)[groups], m.count(~m.detected & ~m.missing)[groups]
        columns[f"{m.name} censored"] = [
            f"{k:,} ({k / n:.0%})" if n else "-" for k, n in zip(censored, results, strict=True)
        ]
        if m.missing.any():
            columns[f"{m.name} missing"] = [f"{n:,}" for n in m.count(m.missing)[groups]]
    caption = "The rows of each group" + display.first_of(len(groups), y.n_groups, "groups")
    return display.View.of(caption, display.label_columns(y, groups), columns)


def _highest_first(rows: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """Groups by the 95th percentile of y, and then the rows that are about all groups."""
    if not labels:
        return rows
    p95 = rows["estimate"].where(rows["quantity"] == "p95_y")
    height = p95.groupby([rows[name] for name in labels]).transform("first")
    return rows.loc[height.sort_values(ascending=False, kind="stable").index]


def _without_empty_labels(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop(columns=[name for name in grouping_columns(rows) if rows[name].isna().all()])


def _decisions(posterior: StructurePosterior) -> display.View:
    assessment = posterior.assessment
    assert assessment
    order = assessment.worst_first[: display.most_rows()]
    columns: display.Columns = {
        "verdict": assessment.verdicts[order],
        "chance": ["-" if assessment.overturned[g] else percent(assessment.risk[g]) for g in order],
        "n": assessment.n[order],
        "n over": assessment.over.count[order],
    }
    labels = display.label_columns(assessment.data, order) | {
        "method": [posterior.method] * len(order)
    }
    caption = "The probability that the 95th percentile is above the exposure limit, worst first"
    more = display.first_of(len(order), len(assessment.risk), "groups")
    return display.View.of(caption + more, labels, columns)
