"""`decide` on simulated data, against the same models as people write them for rjags."""

from functools import partial

import numpy as np
import pandas as pd

import nondetect as nd
from timing import in_r, seconds, show

GROUPS, SAMPLES, LIMIT = 5000, 9, 0.08
WEIGHTS = [0.1, 0.2, 0.5, 0.2]

# Prints the seconds of a whole run, and the least effective sample size.
RJAGS = """
suppressMessages(library(rjags))
cells <- c({cells}); below <- grepl("<", cells); x <- log(as.numeric(sub("<", "", cells)))
code <- "model {{
  for (i in 1:length(y)) {{ y[i] ~ dnorm({mean}, sigma^-2) }}
  for (j in 1:length(hidden)) {{ seen[j] ~ dinterval(y[hidden[j]], log({limit})) }}
  {prior}
}}"
data <- list(y = ifelse(below, NA, x), hidden = which(below), seen = rep(0, sum(below)){data})
run <- function(seed) {{
  inits <- list(y = ifelse(below, x - 0.5, NA),
                .RNG.name = "base::Mersenne-Twister", .RNG.seed = seed)
  time <- system.time({{
    model <- jags.model(textConnection(code), data, inits, quiet = TRUE)
    draws <- coda.samples(model, c({monitor}), 25000, progress.bar = "none")
  }})[[3]]
  c(time, min(effectiveSize(draws)))
}}
cat(apply(sapply(1:3, run), 1, median))
"""
PRIORS = {
    "expostats": "mu ~ dunif(-20, 20); sigma ~ dlnorm(-0.1744, 2.5523)",
    "banerjee": """R ~ dcat(c(0.1, 0.2, 0.5, 0.2)); u ~ dunif(0, 1); sigma ~ dunif(0.0488, 1.386)
  A <- c(-99, log(0.1), log(0.5), 0, 99); low <- max(A[R] - 1.645 * sigma, log(0.0005))
  mu <- low + u * (min(A[R + 1] - 1.645 * sigma, log(5)) - low)""",
}
WORKERS = """mu ~ dunif(-20, 20); between ~ dlnorm(-0.8786, 1.634); sigma ~ dlnorm(-0.4106, 1.9002)
  for (w in 1:max(worker)) { level[w] ~ dnorm(mu, between^-2) }"""


def as_cells(values: np.ndarray) -> list[str]:
    return [f"{x:.4g}" if x >= LIMIT else f"<{LIMIT}" for x in values.ravel()]


def rjags(cells: list[str], prior: str, worker: np.ndarray | None = None) -> list[float]:
    alone = worker is None
    return in_r(
        RJAGS.format(
            cells=",\n".join(f'"{cell}"' for cell in cells),
            limit=LIMIT,
            prior=prior,
            mean="mu" if alone else "level[worker[i]]",
            data="" if alone else ", worker = c({})".format(",\n".join(map(str, worker))),
            monitor='"mu", "sigma"' + ("" if alone else ', "between"'),
        )
    )


def main() -> None:
    rng = np.random.default_rng(2014)
    one = as_cells(rng.lognormal(np.log(0.15), 0.9, SAMPLES))
    values = rng.lognormal(rng.normal(np.log(0.15), 0.7, (GROUPS, 1)), 0.9, (GROUPS, SAMPLES))
    many = pd.DataFrame({"task": np.arange(GROUPS).repeat(SAMPLES), "x": as_cells(values)})
    for name, prior in PRIORS.items():
        options = {"oel": 1, "judgement": WEIGHTS if name == "banerjee" else None}
        peer, _ = rjags(one, prior)
        ours = seconds(lambda options=options: str(nd.decide(one, **options)), repeats=50)
        show(f"one decision, {name}", ours, "rjags, 25,000 draws", peer, 10)
        options |= {"value": "x", "by": "task"}
        ours = seconds(lambda options=options: str(nd.decide(many, **options)), repeats=1)
        show(f"{GROUPS:,} groups, {name}", ours, "one such run each", GROUPS * peer, 200)

    for workers, days in ((10, 10), (100, 4)):
        worker = np.arange(1, workers + 1).repeat(days)
        cells = as_cells(rng.lognormal(rng.normal(np.log(0.15), 0.4, workers + 1)[worker], 0.8))
        time, effective = rjags(cells, WORKERS, worker)
        frame = pd.DataFrame({"who": worker, "x": cells})

        def work(frame: pd.DataFrame = frame) -> float:
            result = nd.decide(frame, oel=1, worker="who", draws=6250, seed=1)
            str(result)
            return result.summary().ess.min()

        ours = seconds(work, repeats=3) / work()
        case = f"{workers} workers x {days} days, for 1,000 effective draws"
        show(case, 1000 * ours, "rjags, per row", 1000 * time / effective, 2)

    worker = np.arange(200).repeat(4)
    cells = as_cells(rng.lognormal(rng.normal(np.log(0.15), 0.4, 200)[worker], 0.8))
    call = partial(
        nd.decide, {"who": worker, "x": cells}, oel=1, worker="who", error_cv=0.2, seed=1
    )
    ours = seconds(lambda: str(call()), 1)
    peer = seconds(lambda: str(call(method="jags")), 1, warm=False)
    show("200 workers x 4 days, `error_cv=0.2`", ours, "our JAGS file", peer, 2)
