"""`model` beside PyMC with nutpie, JAGS with glm, and a loop over survreg.

A time is that of the whole printed call, warm, until the worst parameter has 1,000 effective draws.
A peer runs briefly, and its time is its set-up plus its sampling scaled to that many. On design C
PyMC's run is too short even to finish tuning, so that figure is its measured time for a
gradient, times an assumed number of them.
"""

import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import nondetect as nd
from bench_pymc import install_pymc
from nondetect.bridges import jags
from nondetect.results.draws import diagnose
from timing import in_r, peak_megabytes, seconds, show, show_memory

# Rows, effects, and the random terms.
DESIGNS = {
    "A": (200, 6, ""),
    "B": (2000, 10, " + (1|plant/worker)"),
    "C": (50_000, 30, " + (x1|job) + (1|region)"),
}
GOALS = {"A": 2, "B": 10, "C": 30}
LEAPS_ON_C = 100_000  # assumed: 2,000 iterations, tuning included, at 50 gradients each


def simulated(design: str, censored: float) -> tuple[pd.DataFrame, str]:
    (n, p, random), rng = DESIGNS[design], np.random.default_rng(1)
    x = rng.normal(size=(n, p - 1))
    table = pd.DataFrame(x.round(4)).rename(columns=lambda j: f"x{j + 1}")
    formula = f"conc ~ {' + '.join(table)}{random}"
    y = x @ rng.normal(0, 0.3, p - 1) + rng.normal(0, 0.8, n)
    if design == "B":
        worker = rng.integers(300, size=n)
        y += rng.normal(0, 0.5, 300)[worker] + rng.normal(0, 0.5, 30)[worker // 10]
        table = table.assign(worker=worker, plant=worker // 10)
    if design == "C":
        job, region = rng.integers(500, size=n), rng.integers(40, size=n)
        y += rng.normal(0, 0.6, 500)[job] + rng.normal(0, 0.2, 500)[job] * x[:, 0]
        y += rng.normal(0, 0.3, 40)[region]
        table = table.assign(job=job, region=region)
    limit = np.quantile(y, censored)
    return table.assign(conc=np.exp(y.clip(min=limit)), censored=y < limit), formula


def least_ess(draws: dict) -> float:
    return min(each.ess for each in diagnose(draws).values())


def in_pymc(model):
    """Censored rows are integrated out. Levels are centred, since each has many rows."""
    import pymc as pm

    design = model.design
    seen = design.detected
    with pm.Model() as found:
        b = pm.Normal("b", 0, model.effect_sd)
        s = pm.HalfStudentT("s", nu=4, sigma=1, shape=1 + len(design.random))
        means = [design.x[rows] @ b for rows in (seen, ~seen)]
        for k, effect in enumerate(design.random):
            u = pm.Normal(f"u{k}", 0, s[k + 1], shape=effect.n_levels)
            means = [
                mean + u[effect.level[rows]] * effect.value[rows]
                for mean, rows in zip(means, (seen, ~seen), strict=True)
            ]
        pm.Normal("y", means[0], s[0], observed=design.upper[seen])
        pm.Potential("below", pm.logcdf(pm.Normal.dist(means[1], s[0]), design.upper[~seen]).sum())
    return found


def pymc_seconds(model, brief: bool, clock=time.perf_counter) -> float:
    import nutpie

    began = clock()
    compiled = nutpie.compile_pymc_model(in_pymc(model))
    ready = clock()
    length = {"tune": 10, "draws": 5, "maxdepth": 5} if brief else {"tune": 300, "draws": 300}
    trace = nutpie.sample(compiled, chains=2, seed=1, progress_bar=False, **length)
    took = clock() - ready
    tuning, drawing = (
        int(part["n_steps"].sum()) for part in (trace.warmup_sample_stats, trace.sample_stats)
    )
    if brief:
        return ready - began + took * LEAPS_ON_C / (tuning + drawing)
    ess = least_ess({name: trace.posterior[name].to_numpy() for name in "bs"})
    return ready - began + took * (tuning + drawing * 1000 / ess) / (tuning + drawing)


def jags_seconds(model: jags.Model, draws: int) -> float:
    """With two chains, and no more warm-up than they need."""
    model = replace(
        model, inits=model.inits[:2], seeds=model.seeds[:2], adapt=50, monitor=["b", "s"]
    )
    began = time.perf_counter()
    with jags.Chains(model, 2) as chains:
        chains.burn(50, id)
        ready = time.perf_counter()
        found = chains.draw(draws, id)
        took = time.perf_counter() - ready
    return ready - began + took * 1000 / least_ess({name: found[name] for name in "bs"})


def sampler(design: str, censored: float) -> None:
    table, formula = simulated(design, censored)
    results = []

    def call() -> str:
        results.append(nd.model(table, formula=formula, method="hmc", seed=1))
        return repr(results[-1])

    is_large = design == "C"
    ours = seconds(call, 1 if is_large else 3, warm=not is_large)
    peers = {"PyMC with nutpie": pymc_seconds(results[0].problem.standardised, is_large)}
    if design == "A":  # On B it takes several times as long as PyMC, and on C it does not mix.
        model = results[0].recipes()[""].model
        peers["JAGS with glm"] = min(jags_seconds(model, 1000) for _ in range(2))
    peer = min(peers, key=peers.get)
    case = f"model, design {design}, {censored:.0%} censored"
    show(case, ours, peer + (" (extrapolated)" if is_large else ""), peers[peer], GOALS[design])


def many_groups() -> tuple[pd.DataFrame, float]:
    """5,000 wells of 20 samples, and the time of a loop over survreg, from every tenth."""
    rng = np.random.default_rng(1)
    year = rng.uniform(2000, 2020, 100_000).round(2)
    y = 0.03 * (year - 2010) + rng.normal(size=len(year))
    table = pd.DataFrame({"well": np.arange(len(y)) // 20, "year": year, "censored": y < -0.25})
    table["conc"] = np.exp(y.clip(min=-0.25))
    with tempfile.TemporaryDirectory() as folder:
        table.head(10_000).to_csv(path := Path(folder, "wells.csv"), index=False)
        (loop,) = (
            in_r(f"""library(survival); d <- read.csv("{path}"); d$seen <- d$censored == "False"
            cat(sum(system.time(for (w in split(d, d$well)) summary(survreg(
              Surv(conc, seen, type = "left") ~ year, w, dist = "lognormal")))[1:2]))""")
        )
    return table, 10 * loop


def main() -> None:
    install_pymc()
    warnings.simplefilter("ignore")
    table, loop = many_groups()
    ours = seconds(lambda: repr(nd.model(table, formula="conc ~ year", by="well", method="mle")), 3)
    show("model, mle on 5,000 groups of 20", ours, "a loop over survreg", loop, 10)
    for design in DESIGNS:
        for censored in (0.4, 0.8):
            sampler(design, censored)
    table, formula = simulated("C", 0.8)
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "c.csv"), index=False)
        words = "-m", "nondetect", "model", path, "--formula", formula, "--seed", 1
        show_memory("model, design C", peak_megabytes(sys.executable, *words), 2000)
