"""Completed data sets, for multiple imputation."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from nondetect.errors import InputError
from nondetect.measurements import Floats, Measurements
from nondetect.reading import Table
from nondetect.regression.inputs.columns import covariate_values, labelled
from nondetect.regression.inputs.data import RegressionData, UnfittedRows
from nondetect.regression.inputs.model import Parameters, Sample
from nondetect.regression.methods.posterior import StructurePosterior
from nondetect.regression.methods.prediction import BLOCK, filled

REASON = "not_imputed"
NO_COVARIATE = "A covariate is missing, or is of a category that the fit did not have."


def completed(posterior: StructurePosterior, count: int) -> pd.DataFrame:
    """Every row of the data, `count` times over, each time under another posterior draw.

    The chemicals' flags, limits and units would misdescribe the new values, so they are left out.
    """
    problem, draws = posterior.structure.problem, posterior.parameters.spaced(count)
    if draws.rate.shape[-1] < count:
        raise InputError(f"{count:,} imputations need as many draws. Ask for more draws.")
    added = {"imputation", REASON, *(f"{m.name}_imputed" for m in problem.measured)}
    if taken := problem.table.columns.keys() & added:
        raise InputError(f'Completed data have their own column "{min(taken)}". Rename yours.')
    if np.isnan(posterior.rows.get("p95_y")).any():
        raise InputError("Some groups have no estimate (see the notes), so they cannot be filled.")
    rng = np.random.default_rng(posterior.run.sampling.seed)
    logs = _drawn(posterior, draws, problem.sample, rng)
    parts = [_copies(problem, problem.table, problem.measured, logs)]
    if rest := problem.unfitted:
        data = _on_scale(problem, rest)
        known = ~np.isnan(data.covariates).any(axis=1)
        logs = np.full((len(known), *logs.shape[1:]), np.nan)
        if known.any():
            logs[known] = _drawn(posterior, draws, data.take(known), rng)
        parts.append(_copies(problem, rest.table, rest.measured, logs))
        if (unfilled := ~known & ~data.detected.all(axis=1)).any():
            parts[-1].loc[np.tile(unfilled, count), REASON] = NO_COVARIATE
    frame = pd.concat(parts).sort_index(kind="stable")
    return frame.sort_values("imputation", kind="stable", ignore_index=True)


def _on_scale(problem: RegressionData, rest: UnfittedRows) -> Sample:
    """A row with a category that the fit lacked has no covariates."""
    table, known = rest.table, np.ones(len(rest.table.row), bool)
    for covariate in problem.covariates:
        if covariate.levels:
            known &= table.among({covariate.name: np.array(covariate.levels)}) >= 0
    covariates = np.full((len(known), len(problem.terms)), np.nan)
    if known.any():
        covariates[known] = covariate_values(table.at(table.row[known]), problem.covariates)
    group = table.among(problem.labels) if problem.y.n_groups > 1 else np.zeros_like(table.row)
    return replace(problem.scaled(rest.measured, covariates), group=group)


def _drawn(
    posterior: StructurePosterior, draws: Parameters, data: Sample, rng: np.random.Generator
) -> Floats:
    size, count = len(data.group), draws.rate.shape[-1]
    blocks = np.array_split(np.arange(size), min(size, 1 + size * count // BLOCK))
    return np.concatenate([filled(posterior, draws, data.take(block), rng) for block in blocks])


def _copies(
    problem: RegressionData, table: Table, measured: Sequence[Measurements], logs: Floats
) -> pd.DataFrame:
    """From row x imputation x chemical. The index holds the numbers of the rows."""
    size, count, _ = logs.shape
    stale = {name for m in measured for name in m.columns[1:]}
    columns = {name: x.to_pandas() for name, x in table.columns.items() if name not in stale}
    frame = pd.DataFrame(columns, pd.RangeIndex(size)).set_axis(table.row)
    frame = frame.iloc[np.tile(np.arange(size), count)].copy()
    for k, (m, chemical) in enumerate(zip(measured, problem.chemicals, strict=True)):
        drawn = chemical.family.from_scale(logs[..., k].T + problem.centre[k]).clip(
            m.lower, m.upper
        )
        frame[chemical.column] = np.where(m.detected, m.upper, drawn).ravel()
        frame = frame.rename(columns={chemical.column: labelled(m)})
        frame[f"{m.name}_imputed"] = (~m.detected & ~np.isnan(drawn)).ravel()
    frame.insert(0, "imputation", np.repeat(np.arange(1, count + 1), size))
    return frame
