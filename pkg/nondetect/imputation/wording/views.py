"""The matrix in short tables. Those of the counts, parameters and groups are the paper's."""

from dataclasses import replace

import pandas as pd

from nondetect.imputation.inputs.sources import TOTAL
from nondetect.imputation.methods.matrix import AVERAGE
from nondetect.imputation.methods.validation import Validation
from nondetect.imputation.result import Matrix
from nondetect.imputation.wording.findings import mean_name
from nondetect.imputation.wording.people import history_view
from nondetect.results import display
from nondetect.results.display import MOST_ROWS, Columns, View, most_rows
from nondetect.results.table import INTERVAL, MOMENTS, grouping_columns
from nondetect.words import rounded, share, with_interval

HIGHEST = 10  # jobs to show


def views(result: Matrix) -> list[View]:
    shown = [] if result.cohort is None else [_cohort(result, result.cohort)]
    shown += [history_view(result, result.exposures)] if result.exposures else []
    shown += [_groups(result)] if result.problem.depth > 1 else []
    shown.append(_highest(result))
    shown += [_time(result)] if result.problem.time else []
    shown += [_validation(result, result.check)] if result.check else []
    shown.append(_parameters(result))
    if trained := result.trained:
        tables = [_parameters(trained), *([_groups(trained)] if result.problem.depth > 1 else [])]
        shown += [
            replace(x, caption=f"Without the hidden jobs: {x.caption.lower()}") for x in tables
        ]
    # Without sources or periods, the table of groups has the same counts.
    if result.sources is not None and [*result.sources][:-1] != [result.problem.levels[0]]:
        shown.append(_sources(result.sources))
    return shown


def _sources(counts: pd.DataFrame) -> View:
    head = counts.nlargest(most_rows(), TOTAL).sort_index()
    figures = {
        name: [f"{n:,}" for n in (counts[name].sum(), *head[name])]
        for name in counts.select_dtypes("integer")
    }
    names = {name: ["all", *head[name]] for name in counts if name not in figures}
    more = f"; the {len(head)} largest of {len(counts):,}" if len(head) < len(counts) else ""
    return View.of(f"The number of measurements{more}", names, figures)


def top_groups(result: Matrix) -> pd.DataFrame:
    """Their rows of the wide table, highest first, and no more than a display holds."""
    top = result.wide.iloc[result.problem.tree.layers[0].nodes]
    return top.sort_values("estimate", ascending=False, kind="stable").head(most_rows())


def _view(result: Matrix, caption: str, names: Columns, rows: pd.DataFrame, more: Columns) -> View:
    kind = mean_name(result.problem) + (f", {result.unit}" if result.unit else "")
    figures = {f"{kind} ({result.level * 100:g}% interval)": display.interval_cells(rows)}
    if "am" in rows:
        figures["arithmetic mean"] = [with_interval(*x) for x in rows[AVERAGE].to_numpy()]
    return View.of(caption, names, {**figures, **more})


def _verdicts(result: Matrix, rows: pd.DataFrame) -> dict[str, list[str]]:
    columns = {
        f"chance{' of GM' if result.problem.family.on_logs else ''} above {limit:g}": [
            share(x) for x in rows[f"risk[{limit:g}]"]
        ]
        for limit in result.settings.limits
    }
    named = ["source", *(["confidence"] if result.settings.widths else [])]
    return columns | {name: rows[name].tolist() for name in named}


def _groups(result: Matrix) -> View:
    problem, top = result.problem, top_groups(result)
    tree, total = problem.tree, problem.tree.groups - 1
    jobs = tree.totals(problem.is_job.nonzero()[0])
    more = {
        **({} if problem.family.on_logs else {"sd": [rounded(sd, 2) for sd in top["sd"]]}),
        "jobs measured": [f"{n:,} of {jobs[i]:,.0f}" for i, n in top["jobs_observed"].items()],
        "measurements": [f"{n:,}" for n in top["measurements"]],
    }
    caption = "The groups, highest first" + (
        f"; {len(top)} of {total:,}" if total > len(top) else ""
    )
    return _view(result, caption, {problem.levels[0]: [*map(result.name, top.index)]}, top, more)


def _highest(result: Matrix) -> View:
    rows = result.wide[result.problem.is_job].nlargest(HIGHEST, "estimate")
    names = {"job": [*map(result.name, rows.index)]}
    return _view(result, "The highest jobs", names, rows, _verdicts(result, rows))


def _cohort(result: Matrix, cohort: pd.DataFrame) -> View:
    head = cohort.head(MOST_ROWS)
    own = result.table[result.table["quantity"] == "exposure"].head(MOST_ROWS)
    names = {
        name: ["" if pd.isna(x) else str(x) for x in own[name]]
        for name in grouping_columns(own)[:3]
    }
    more = _verdicts(result, head) | {"matched at": head["matched_level"].tolist()}
    return _view(result, display.caption(result.level, len(head), len(cohort)), names, head, more)


def _time(result: Matrix) -> View:
    problem, effects = result.problem, result.estimates.effects
    cells = [
        [
            result.name(i) if i else "overall",
            *(with_interval(*x) for x in effects.figures[INTERVAL, :, i].T),
        ]
        for i in (0, *top_groups(result).index)
    ]
    header = [name.removeprefix("shift[").removesuffix("]") for name in effects.quantities]
    return View(change_name(result), [problem.levels[0], *header], cells)


def change_name(result: Matrix) -> str:
    problem = result.problem
    against = "from the mean over periods" if problem.time and problem.time.starts else "per decade"
    if problem.family.on_logs:
        return f"Change {against}, as a ratio"
    return f"Change {against}" + (f", {result.unit}" if result.unit else "")


def _validation(result: Matrix, check: Validation) -> View:
    coverage = [f"{check.covered.mean():.0%}", "-"]
    cells = [
        [name, covered, rounded(rows.get("bias")[0], 2), rounded(rows.get("rmse")[0])]
        for name, covered, rows in zip(
            ("the model", "the parent's mean"), coverage, check.rows()[1:], strict=True
        )
    ]
    caption = check.description + (", on the log scale" if result.problem.family.on_logs else "")
    return View(caption, ["predicted by", "coverage", "bias", "RMSE"], cells)


def _parameters(result: Matrix) -> View:
    rows = result.estimates.parameters
    cells = [
        [name, with_interval(*figures[INTERVAL]), *map(rounded, figures[MOMENTS])]
        for name, figures in zip(rows.quantities, rows.figures[..., 0].T, strict=True)
    ]
    header = ["quantity", f"estimate ({result.level * 100:g}% interval)", "mean", "sd"]
    return View("The model's parameters", header, cells)
