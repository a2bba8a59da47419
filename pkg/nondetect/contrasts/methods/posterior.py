"""`exact` and `jags`: each group's posterior, as in `fit`, and that of their ratios."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr, ndtri

from nondetect.contrasts.inputs.comparison import Comparison
from nondetect.measurements import Floats
from nondetect.numerics.integration import summarise
from nondetect.results.groups import each_group, group_sampling, place_groups
from nondetect.results.notes import NOT_CONVERGED, Note
from nondetect.results.sampling import Run, Sampling
from nondetect.results.table import Rows
from nondetect.univariate.caveats import qualify_posterior, with_posterior
from nondetect.univariate.exact import integrated
from nondetect.univariate.jags import build_model
from nondetect.univariate.population import Population
from nondetect.univariate.posterior import fill_posterior, long_tailed, sample_quantities
from nondetect.univariate.ratios import from_draws, posterior_ratios

# Each value of one group is set against each of the other, so there is no Monte Carlo error.
SHARES = (np.arange(256) + 0.5) / 256
# Quantiles are smooth in the normal score, so only these are solved for.
SOLVED = np.linspace(ndtri(SHARES[0]), ndtri(SHARES[-1]), 56)
UNPAIRED = Note(
    "unpaired", "This method ignores the pairs, which usually widens its intervals; see mle."
)


def fit_exact(comparison: Comparison) -> tuple[Rows, Rows]:
    """The groups' own figures, and their contrasts."""
    problem, names = comparison.problem, comparison.contrasts
    quantities = {name: problem.quantities[name] for name in names}
    rows = problem.empty_rows("exact")
    fitted = with_posterior(problem, rows)
    values = {name: np.full((len(fitted), len(SHARES)), np.nan) for name in names}
    for block in integrated(problem, np.flatnonzero(fitted)):
        fill_posterior(rows, block, problem.quantities)
        if not block.final.any():
            continue
        groups = block.posterior.groups[block.final]
        for name, found in summarise(block.posterior, quantities, ndtr(SOLVED))[0].items():
            with np.errstate(all="ignore"):
                scaled = problem.family.to_scale(found.T[block.final])
                each = np.array([np.interp(ndtri(SHARES), SOLVED, own) for own in scaled])
                values[name][groups] = problem.family.from_scale(each)
    qualify_posterior(problem, rows, fitted)

    def pair(group: int, base: int) -> dict[str, tuple[Floats, Floats]]:
        return {name: (x[group, :, None], x[base]) for name, x in values.items()}

    ratios = posterior_ratios("exact", problem, names, comparison.against, fitted, pair)
    return _finished(comparison, rows, ratios)


def fit_jags(
    comparison: Comparison, sampling: Sampling, scheduler: str | None
) -> tuple[Rows, Rows]:
    problem = comparison.problem
    rows = problem.empty_rows("jags")
    fitted = with_posterior(problem, rows)
    tasks = group_tasks(problem, sampling)
    answers = each_group("jags", jags_run, list(tasks.values()), sampling.jobs, scheduler)
    runs = {group: run for group, run in zip(tasks, answers, strict=True) if isinstance(run, Run)}
    tails = long_tailed(problem.quantities)
    each = [x.rows("jags", problem.level, tails) if isinstance(x, Run) else x for x in answers]
    place_groups(rows, dict(zip(tasks, each, strict=True)))
    known = ~np.isnan(rows.get("p95"))
    qualify_posterior(problem, rows, fitted)
    pair = from_draws(lambda group: runs[group].draws)
    against = comparison.against
    ratios = posterior_ratios("jags", problem, comparison.contrasts, against, known, pair)
    unsettled = rows.noted(NOT_CONVERGED)
    said = Note(NOT_CONVERGED, "The chains of this group or its baseline have NOT CONVERGED.")
    ratios.note(said, (against >= 0) & (unsettled | unsettled[against]))
    return _finished(comparison, rows, ratios)


def group_tasks(problem: Population, sampling: Sampling) -> dict[int, tuple[Population, Sampling]]:
    """For each group that has a posterior."""
    fitted = np.flatnonzero(with_posterior(problem, problem.empty_rows(""))).tolist()
    parts, names = problem.split(), problem.data.names
    return {group: (parts[group], group_sampling(sampling, names[group])) for group in fitted}


def jags_run(task: tuple[Population, Sampling]) -> Run:
    problem, sampling = task
    run = sample_quantities(build_model(problem, None, sampling), problem.quantities, sampling)
    return replace(run, model=None)


def _finished(comparison: Comparison, rows: Rows, ratios: Rows) -> tuple[Rows, Rows]:
    if comparison.pair is not None:
        ratios.note(UNPAIRED, quantities=list(comparison.contrasts.values()))
    rows.note_missing_moments(rows.quantities)
    kept = [*map(rows.quantities.index, comparison.contrasts)]
    own = Rows(rows.method, tuple(comparison.contrasts), rows.figures[:, kept], rows.notes[kept])
    return own, ratios
