"""Every method of fitting one distribution, by name."""

import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from nondetect.bridges import jags, r
from nondetect.distribution.methods.exact import fit_exact
from nondetect.distribution.methods.jags import fit_jags
from nondetect.distribution.methods.km import fit_km
from nondetect.distribution.methods.mle import fit_mle
from nondetect.distribution.methods.nada import fit_nada
from nondetect.distribution.methods.substitution import SUBSTITUTIONS, fit_substituted
from nondetect.errors import EngineError, SetupError, caller, spelt
from nondetect.results.groups import fill_groups, group_sampling
from nondetect.results.sampling import Run, Sampling
from nondetect.results.table import Rows
from nondetect.univariate.population import Population
from nondetect.words import joined

IN_R = ("nada", "ros")
METHODS = ("jags", "exact", "nada", "mle", "km", "ros", *SUBSTITUTIONS)
PATIENCE_SECONDS = 10


def start_engines(methods: Sequence[str], grouped: bool) -> None:
    """R and JAGS start side by side, while the data are read and the quick methods run."""
    if grouped:  # Groups have workers of their own.
        return
    if set(methods) & set(IN_R):
        with suppress(SetupError):
            r.warm_up()
    if "jags" in methods:
        with suppress(SetupError):
            jags.warm_up(1)


def fit_methods(
    problem: Population,
    methods: Sequence[str],
    form: str | None,
    sampling: Sampling,
    scheduler: str | None = None,
) -> tuple[dict[str, Rows], Run | None]:
    """If one of several methods cannot run, its rows say why and the others go on."""
    unlimited = np.zeros(0, bool) if problem.oel is None else np.isnan(problem.oel)
    if problem.oel is not None and unlimited.any():
        problem = replace(problem, oel=np.where(unlimited, 1, problem.oel))  # Emptied below.
    parts: dict[str, Rows] = {}
    run = None
    # R is the slowest to start, so its methods come last.
    for method in sorted(methods, key=lambda name: (name in IN_R, name == "jags")):
        try:
            with _saying_if_slow(method, [other for other in methods if other != method]):
                if method == "jags" and not problem.data.labels:
                    jags.require()
                    rows, run = fit_jags(problem.split()[0], form, sampling)
                else:
                    rows = _rows_by(method, problem, form, sampling, scheduler)
        except (SetupError, EngineError) as error:
            if len(methods) == 1:
                raise
            rows = problem.empty_rows(method)
            rows.note(error.message)
        if unlimited.any():
            rows.figures[:, rows.quantities.index("exceedance"), unlimited] = np.nan
            rows.note_only("This group has no exposure limit.", unlimited, ["exceedance"])
        for group, fault in problem.data.faults.items():
            rows.note_only(fault, group)
        parts[method] = rows
    return {method: parts[method] for method in methods}, run


def _rows_by(
    method: str, problem: Population, form: str | None, sampling: Sampling, scheduler: str | None
) -> Rows:
    if method in IN_R and not problem.family.is_gaussian:
        rows = problem.empty_rows(method)
        rows.note(f"NADA has no {problem.family} distribution.")
        return rows
    if method in ("jags", *IN_R) and problem.data.labels:
        return _by_workers(problem, method, form, sampling, scheduler)
    if method in IN_R:
        return fit_nada(problem.split()[0], method)
    if method in SUBSTITUTIONS:
        return fit_substituted(problem, method)
    if method == "km":
        return fit_km(problem, sampling)
    return fit_exact(problem) if method == "exact" else fit_mle(problem)


@contextmanager
def _saying_if_slow(method: str, others: Sequence[str]) -> Iterator[None]:
    """A progress bar shows only on a terminal, and does not say what is waiting."""
    if not others:
        yield
        return
    said = spelt(
        f"{method} has run for {PATIENCE_SECONDS} s, and holds back {joined(others)}. To do "
        f"without it, stop and give `method={','.join(others)}`."
    )
    # R's console takes no text from another thread.
    stream = sys.__stderr__ if caller.get() == "r" else sys.stderr
    timer = threading.Timer(PATIENCE_SECONDS, partial(print, said, file=stream, flush=True))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _by_workers(
    problem: Population, method: str, form: str | None, sampling: Sampling, scheduler: str | None
) -> Rows:
    samplings = (group_sampling(sampling, name) for name in problem.data.names)
    tasks = list(zip(problem.split(), samplings, strict=True))
    fit_one = partial(_in_worker, method, form)
    return fill_groups(problem.empty_rows(method), fit_one, tasks, sampling.jobs, scheduler)


def _in_worker(method: str, form: str | None, task: tuple[Population, Sampling]) -> Rows:
    problem, sampling = task
    if method in IN_R:
        return fit_nada(problem, method, here=True)
    jags.require()
    return fit_jags(problem, form, sampling)[0]
