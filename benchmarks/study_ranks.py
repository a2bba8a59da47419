"""How often `trend` and `contrast` reject a true null at 5%, and how often their intervals cover.

Values are lognormal with a log SD of 1. Each setting is one call, with the samples as `by`.
"""

import tempfile

import numpy as np
import pandas as pd
from scipy.special import ndtri

import nondetect as nd
from timing import in_r

FOR_KENDALL, SAMPLES, FOR_REGRESSION, FOR_NADA, FOR_RATIOS = 5000, 2500, 1000, 500, 300
# Each kind of limit, as the share censored at a position from 0 to 1 in time or among the groups.
LIMITS = {
    "none": lambda at, rng: 0 * at,
    "one, 40%": lambda at, rng: 0.4 + 0 * at,
    "one, 70%": lambda at, rng: 0.7 + 0 * at,
    "three, mixed": lambda at, rng: rng.choice([0.2, 0.5, 0.8], at.shape),
    "falling, 80% to 20%": lambda at, rng: np.select([at < 1 / 3, at < 2 / 3], [0.8, 0.5], 0.2),
}
CENKEN = """suppressMessages(library(NADA))
d <- read.csv("{path}"); y <- matrix(d$value, {n}); below <- matrix(d$nd == "True", {n})
p <- sapply(seq_len(ncol(y)), function(k) NADA:::ktau_p(1:{n}, logical({n}), y[, k], below[, k])$p)
cat(mean(p < 0.05, na.rm = TRUE))"""


def table(logs, at, limits, rng, **columns):
    """From arrays of sample x row."""
    limit = ndtri(LIMITS[limits](np.broadcast_to(at, logs.shape), rng))
    sample = np.arange(len(logs))[:, None]
    columns |= {"sample": sample, "value": np.exp(np.maximum(logs, limit)), "nd": logs < limit}
    return pd.DataFrame({k: np.broadcast_to(x, logs.shape).ravel() for k, x in columns.items()})


def figures(result, method, quantity):
    found = result.summary()
    found = found[(found["method"] == method) & (found["quantity"] == quantity)]
    return found.dropna(subset="estimate")


def rejected(result, method, p="p_corrected"):
    return f"{(figures(result, method, p)['estimate'] < 0.05).mean():.1%}"


def covered(result, method, quantity, truth):
    found = figures(result, method, quantity)
    return f"{((found['lower'] <= truth) & (truth <= found['upper'])).mean():.1%}"


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    show(*cells)
    show(*["---"] * len(cells))


def run(verb, data, **options):
    return verb(data, value="value", flag="nd", by="sample", **options)


def trends(rng):
    heading("n", "Limits", "kendall", "cenken", "mle", "kendall covers", "mle covers")
    for n in (10, 20, 40):
        at = np.linspace(0, 1, n)
        for limits in LIMITS:
            null = table(rng.normal(size=(FOR_KENDALL, n)), at, limits, rng, year=2000 + 10 * at)
            ranks = run(nd.trend, null, time="year", method="kendall")
            fitted = run(nd.trend, null[: n * FOR_REGRESSION], time="year", method="mle")
            nada = _cenken(null[: n * FOR_NADA], n) if n == 40 else ""
            logs = rng.normal(size=(FOR_REGRESSION, n)) - 2 * (at - 0.5)
            falling = run(nd.trend, table(logs, at, limits, rng, year=2000 + 10 * at), time="year")
            covers = [covered(falling, method, "slope", -0.2) for method in ("kendall", "mle")]
            sizes = rejected(ranks, "kendall"), nada, rejected(fitted, "mle", "p")
            show(n, limits, *sizes, *covers)


def _cenken(data, n):
    """Its test alone, without the slow search for its slope."""
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        data.to_csv(file.name)
        return f"{in_r(CENKEN.format(path=file.name, n=n))[0]:.1%}"


def adjusted_trends(rng):
    """Forty quarters. Flow itself falls over them, and the values follow it."""
    heading("Limits", "Seasonal", "Adjusted for flow", "Not adjusted")
    at, shape = np.linspace(0, 1, 40), (SAMPLES, 40)
    year, quarter = 2000 + np.arange(40) / 4, np.arange(40) % 4
    for limits in LIMITS:
        logs = rng.normal(size=shape) + np.array([-0.5, 0, 0.5, 0])[quarter]
        data = table(logs, at, limits, rng, year=year, quarter=quarter)
        seasonal = run(nd.trend, data, time="year", season="quarter", method="kendall")
        flow = rng.normal(size=shape) - 2 * (at - 0.5)
        data = table(rng.normal(size=shape) + flow / 2, at, limits, rng, year=year, flow=flow)
        both = [
            run(nd.trend, data, time="year", covariates=x, method="kendall") for x in ("flow", ())
        ]
        show(limits, *(rejected(result, "kendall") for result in (seasonal, *both)))


def dependent_trends(rng):
    """Steady series with one limit, whose samples are duplicated or follow an autoregression."""
    heading("Times", "Samples at each", "Correlation of neighbours", "p", "p_corrected")
    for n, copies, rho in (8, 2, 0), (20, 2, 0), (20, 1, 0.5), (40, 1, 0.5), (200, 1, 0.9):
        logs = rng.normal(size=(SAMPLES, n))
        for i in range(1, n):
            logs[:, i] = rho * logs[:, i - 1] + np.sqrt(1 - rho**2) * logs[:, i]
        logs, at = logs.repeat(copies, axis=1), np.linspace(0, 1, n).repeat(copies)
        logs += rng.normal(0, 0.1, logs.shape)
        data = table(logs, at, "one, 40%", rng, year=2000 + 10 * at)
        result = run(nd.trend, data, time="year", method="kendall")
        show(n, copies, rho, *(rejected(result, "kendall", p) for p in ("p", "p_corrected")))


def contrasts(rng):
    """The falling limit here differs between the groups."""
    designs = {"10, 10": [10, 10], "30, 30": [30, 30], "10, 40": [10, 40], "4 x 10": [10] * 4}
    designs |= {"15 pairs": [15, 15], "40 pairs": [40, 40], "8 x 4": [4] * 8}
    heading("Groups", *LIMITS)
    for name, sizes in designs.items():
        group, sizes_found = np.repeat(np.arange(len(sizes)), sizes), []
        for limits in LIMITS:
            data, paired = _groups(rng, SAMPLES, group, limits, "pairs" in name)
            result = run(nd.contrast, data, group="g", paired=paired, method="peto")
            sizes_found.append(rejected(result, "peto"))
        show(name, *sizes_found)


def ratios(rng):
    heading("Groups", "Method", "gm_ratio", "am_ratio", "p95_ratio")
    for n, pairs in ((10, False), (30, False), (15, True), (40, True)):
        group = np.repeat([0, 1], n)
        data, paired = _groups(rng, FOR_RATIOS, group, "one, 40%", pairs, shift=np.log(2))
        result = run(nd.contrast, data, group="g", paired=paired, method="exact,mle")
        for method in ("exact", "mle"):
            covers = [covered(result, method, f"{x}_ratio", 2) for x in ("gm", "am", "p95")]
            show(f"{n} pairs" if pairs else f"{n}, {n}", method, *covers)


def _groups(rng, samples, group, limits, pairs, shift=0.0):
    """Partners share 70% of the variance."""
    member = np.arange(len(group)) - np.searchsorted(group, group)
    logs = rng.normal(size=(samples, len(group)))
    if pairs:
        logs = 0.3**0.5 * logs + 0.7**0.5 * rng.normal(size=logs.shape)[:, member]
    data = table(logs + shift * group, group / group.max(), limits, rng, g=group, member=member)
    return data, "member" if pairs else ()


def main() -> None:
    for seed, study in enumerate((trends, adjusted_trends, contrasts, ratios, dependent_trends)):
        study(np.random.default_rng(seed))


if __name__ == "__main__":
    main()
