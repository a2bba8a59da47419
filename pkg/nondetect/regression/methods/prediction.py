"""Draws of what was not seen: y for new rows, and completed data sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nondetect.errors import InputError
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.reading import Table
from nondetect.reading.units import factor
from nondetect.regression.inputs.columns import Chemical, covariate_values
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.inputs.model import LEAST_RATE, Parameters, Sample
from nondetect.regression.methods.posterior import StructurePosterior
from nondetect.results.table import INTERVAL, Rows, long_table, quantile_levels

NEW = -1  # a group that was not in the data, as `Table.among` marks it
DRAWS, BLOCK = 4000, 200_000
SWEEPS = 200  # for a row with several hidden values, whose first draw is not yet a fair one


def predictions(
    posterior: StructurePosterior, problem: RegressionData, table: Table
) -> pd.DataFrame:
    """A long table with a `row` column. `problem` has the groups, even under a common line."""
    data, labels = _new_rows(problem, table)
    rows = Rows.empty(
        posterior.method,
        ["predicted_y"] + (["exceedance"] if problem.oel is not None else []),
        len(table.row),
    )
    oel = np.full(len(table.row), np.nan)
    if problem.oel is not None:
        oel = np.append(problem.oel, problem.as_one_group().oel)[data.group]  # type: ignore[arg-type]
    if posterior.structure.groups == 1:
        data = data.as_one_group()
    draws = posterior.parameters.spaced(DRAWS)
    rng, step = np.random.default_rng(posterior.run.sampling.seed), BLOCK // DRAWS
    for start in range(0, len(table.row), step):
        block = np.arange(start, min(start + step, len(table.row)))
        centred = filled(posterior, draws, data.take(block), rng)[..., -1]
        y = problem.family.from_scale(centred + problem.centre[-1])
        ends = np.quantile(y, quantile_levels(problem.level), axis=1, method="inverted_cdf")
        rows.figures[INTERVAL, 0, block] = ends
        if problem.oel is not None:
            above = (y > oel[block, None]).mean(axis=1)
            rows.fill("exceedance", block, estimate=np.where(np.isnan(oel[block]), np.nan, above))
    known = data.group != NEW
    rows.note("A new group, taken to be like the fitted ones.", ~known)
    unplaced = known & np.isnan(posterior.rows.get("p95_y"))[data.group]
    rows.figures[..., unplaced] = np.nan
    rows.note("The fit has no estimate for this group.", unplaced)
    for k, m in enumerate(problem.measured[:-1]):
        seen = problem.sample.take(~m.missing).rows()[:, 1 + k]
        beyond = (data.lower[:, k] > seen.max()) | (
            data.detected[:, k] & (data.upper[:, k] < seen.min())
        )
        rows.note(f"The {m.name} is outside the range of the data.", beyond)
    return long_table([rows], {"row": table.row, **labels})


def _new_rows(problem: RegressionData, table: Table) -> tuple[Sample, dict[str, np.ndarray]]:
    """Read as the data were, except that columns of flags, limits and units may be absent."""
    chemicals = []
    for chemical, fitted in zip(problem.chemicals[:-1], problem.measured, strict=False):
        before = replace(table, columns=dict.fromkeys(fitted.columns))
        absent = chemical.columns(before).keys() - chemical.columns(table).keys()
        unused = {*absent, "to_unit"}
        options = {key: x for key, x in chemical.options.items() if key not in unused}
        column = table.named(chemical.column) or table.find(chemical.name)
        chemicals.append(Chemical(column, "x", options, chemical.dist))
    others = [*problem.labels, *(covariate.name for covariate in problem.covariates)]
    taken, everyone = {*filter(None, map(table.named, others))}, [*chemicals, problem.chemicals[-1]]
    measured = [
        _in_unit(chemical.read(table, everyone, taken), fitted)
        for chemical, fitted in zip(chemicals, problem.measured, strict=False)
    ]
    unknown = np.full(len(table.row), np.inf)
    measured.append(Measurements.between(-unknown, unknown))
    covariates = covariate_values(table, problem.covariates)
    if (lacking := np.isnan(covariates).any(axis=1)).any():
        raise InputError(f"row {table.row[lacking.argmax()]}: a prediction needs every covariate.")
    group, labels = np.full(len(table.row), NEW if problem.labels else 0), {}
    if any(map(table.named, problem.labels)):
        member, found = table.groups(list(problem.labels))
        group = table.among(problem.labels)
        labels = {name: x[member] for name, x in zip(problem.labels, found.values(), strict=True)}
    return replace(problem.scaled(measured, covariates), group=group), labels


def _in_unit(new: Measurements, fitted: Measurements) -> Measurements:
    """Bare numbers have the unit of the data, if those had just one."""
    if not new.unit and fitted.factors is not None:
        raise InputError(
            f"The data's {fitted.name} was converted to {fitted.unit}, so the unit of the new rows "
            f'is unclear. Write it in their header or cells, as in "300 {fitted.unit}".'
        )
    scale = factor(new.unit, fitted.unit) if new.unit and fitted.unit else 1.0
    if np.isnan(scale) or (new.factors is not None and not fitted.unit):
        raise InputError(
            f"The new {fitted.name} is in {new.unit}, which cannot be converted to the data's unit."
        )
    return replace(new, lower=new.lower * scale, upper=new.upper * scale)


def filled(
    posterior: StructurePosterior, draws: Parameters, data: Sample, rng: np.random.Generator
) -> Floats:
    """Row x draw x variable: each row's values, with the hidden ones drawn given the rest."""
    from nondetect.regression.methods.gibbs import hidden_runs
    from nondetect.regression.methods.sweep import draw_hidden

    lines, precision = group_parameters(posterior, draws, data.group, rng)
    variables, columns, size, count = lines.shape
    # Each row under each draw is a group of its own.
    lines = np.ascontiguousarray(lines.reshape(variables, columns, -1).swapaxes(1, 2))
    precision = np.ascontiguousarray(precision.reshape(variables, -1))
    rows, lower, upper = (x.repeat(count, axis=0) for x in (data.rows(), data.lower, data.upper))
    hidden, reach = data.hidden.repeat(count, axis=0), data.reach.repeat(count)
    runs = hidden_runs(hidden, np.arange(len(rows)), reach)
    tangled = runs[hidden.sum(axis=1)[runs[:, 1]] > 1]
    room = np.empty(columns)
    for i, chosen in enumerate([runs] + [tangled] * SWEEPS):
        draw_hidden(rng, chosen, lower, upper, rows, lines, precision, room, False, i % 2 == 1)
    unmeasured = reach < variables
    noise = rng.standard_normal(unmeasured.sum()) / np.sqrt(precision[-1, unmeasured])
    rows[unmeasured, variables] += (rows * lines[-1])[unmeasured].sum(axis=1) + noise
    return rows[:, 1 : 1 + variables].reshape(size, count, variables)


def group_parameters(
    posterior: StructurePosterior, draws: Parameters, groups: Ints, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Lines and precisions, ending in group x draw. A new group draws whatever the prior pools, and
    takes the rest from a fitted group, chosen anew in each draw."""
    model, count = posterior.structure.model, draws.rate.shape[-1]
    lines, precision = draws.lines(model, groups)[..., 0, :], draws.precision[:, groups, 0]
    if not (new := groups == NEW).any():
        return lines, precision
    placed = np.flatnonzero(~np.isnan(posterior.rows.get("p95_y")))
    like = np.s_[:, rng.choice(placed, count), 0, np.arange(count)]
    line, tightness = draws.overall[:, :, 0].copy(), draws.precision[like]
    line[model.own] = draws.own[like]
    for k, own in enumerate(model.equations.varying):
        if model.prior.pools(k):
            root = np.linalg.cholesky(np.linalg.inv(draws.between[k, :own, :own, 0].T))
            deviation = np.einsum("dij,dj->id", root, rng.standard_normal((count, own)))
            line[k, :own] = draws.overall[k, :own, 0] + deviation
    if np.isnan(model.prior.rate):
        rate = draws.rate[:, 0]
        if model.prior.own_rates:
            rate = LEAST_RATE * model.prior.unit[:, None] + rng.exponential(rate)
        drawn = rng.gamma(model.prior.shape, 1 / rate)
        tightness = np.where(model.prior.common[:, None], tightness, drawn)
    lines[:, :, new], precision[:, new] = line[:, :, None], tightness[:, None]
    return lines, precision
