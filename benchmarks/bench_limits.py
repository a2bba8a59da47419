"""Gamma fits for many groups, and `compare` from a cold start and with many different limits."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import nondetect as nd
from bench_fit import write
from timing import in_r, run, seconds, show

GROUPS, EACH = 1000, 30
TIMED_IN_R = 200  # groups; the loop's time is scaled up from these
MANGANESE = Path(__file__).resolve().parent.parent / "examples" / "epa_manganese.csv"

ENVSTATS = """
suppressMessages(library(EnvStats))
wells <- split(read.csv("{path}"), ~well)[1:{count}]
cat(system.time(for (x in wells) capture.output(print(
  try(egammaAltCensored(x$value, as.logical(x$censored), ci = TRUE), silent = TRUE)
)))[[3]])
"""
# What `compare` does, as people write it: four chains in rjags, then NADA's three estimates.
RJAGS_AND_NADA = """
suppressMessages({{library(rjags); library(NADA)}})
cells <- read.csv("{path}", colClasses = "character")[[1]]
below <- grepl("<", cells); obs <- as.numeric(sub("<", "", cells))
code <- "model {{
  for (i in 1:length(y)) {{ y[i] ~ dlnorm(mu, sigma^-2); seen[i] ~ dinterval(y[i], limit[i]) }}
  mu ~ dnorm(0, 1e-6); sigma ~ dlnorm(0, 1)
}}"
data <- list(y = ifelse(below, NA, obs), seen = as.numeric(!below), limit = ifelse(below, obs, 0))
model <- jags.model(textConnection(code), data, list(y = ifelse(below, obs / 2, NA)), 4, 500, TRUE)
update(model, 1000, progress.bar = "none")
draws <- coda.samples(model, c("mu", "sigma"), 1000, progress.bar = "none")
print(summary(draws)); print(gelman.diag(draws))
print(cenmle(obs, below)); print(cenfit(obs, below)); print(ros(obs, below))
"""


def wells() -> pd.DataFrame:
    """Gamma values with a shape for each well, and three limits."""
    rng = np.random.default_rng(17)
    values = rng.gamma(rng.uniform(0.7, 3, GROUPS).repeat(EACH))
    limits = rng.choice([0.3, 0.5, 0.8], len(values))
    well = np.arange(GROUPS).repeat(EACH)
    return pd.DataFrame(
        {"well": well, "value": np.fmax(values, limits).round(4), "censored": values < limits}
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, script = Path(folder, "data.csv"), Path(folder, "peer.R")
        wells().to_csv(path, index=False)
        ours = seconds(lambda: repr(nd.fit(path, by="well", dist="gamma", method="mle")), 3)
        (peer,) = in_r(ENVSTATS.format(path=path, count=TIMED_IN_R))
        case = f"gamma with profile intervals, {GROUPS:,} groups of {EACH}, printed"
        show(case, ours, "an EnvStats loop", peer * GROUPS / TIMED_IN_R, 20)

        script.write_text(RJAGS_AND_NADA.format(path=MANGANESE))
        ours = seconds(lambda: run("nondetect", "compare", MANGANESE, "--seed", 1), 3)
        peer = seconds(lambda: run("Rscript", script), 3)
        show("`nondetect compare FILE`, cold, n = 25", ours, "Rscript with rjags and NADA", peer, 1)

        for n in (2000, 20_000):
            write(path, n, own_limits=True)
            ours = seconds(lambda: run("nondetect", "compare", path, "--seed", 1), 1, warm=False)
            show(f"`nondetect compare FILE`, n = {n:,}, a limit for each row", ours, "20 s", 20, 1)

        for width in (200, 2000):
            values = np.random.default_rng(21).lognormal(size=(20, width)).round(2)
            wide = pd.DataFrame(np.where(values < 0.5, "<0.5", values.astype(str))).add_prefix("x")
            ours = seconds(lambda wide=wide: repr(nd.fit(wide, value=list(wide))), 1)
            show(f"`fit`, {width:,} value columns", ours, "20 s", 20, 1)
