"""Every verb through Python, the shell, R and the page, on files that nothing was tuned to.

Cold is a whole new process, to its first printed result. Warm is a later call in the same process.
The page is timed in Chromium, from pressing Run to seeing the result, with its workers warm.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from bench_cluster import answers
from timing import duration, in_r, peak_megabytes, run

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from serving import PATIENCE, chromium, enter, serving, upload
from serving import run as press_run
from simulated_jobs import jobs, measurements, summaries

COLUMNS = "Verb | Input | Python, warm | R, warm | Page | Python, cold | Command | R, cold | Memory"
# Each prints the clock after its first call, and the median of the later ones.
PYTHON = """
import json, statistics, sys, time, timeit
import nondetect as nd
verb, path, options = json.loads(sys.argv[1])
def work(): str(getattr(nd, verb)(path, **options))
work(); print(time.time())
once = timeit.timeit(work, number=1)
print(once if once > 1 else statistics.median(timeit.repeat(work, number=1, repeat=3)))
"""
R = """
library(nondetect)
given <- jsonlite::fromJSON(r"--({call})--", simplifyVector = FALSE)
timed <- function(...) {{
  began <- Sys.time()
  capture.output(do.call(paste0("nd_", given[[1]]), c(given[2], given[[3]])))
  as.numeric(Sys.time() - began, units = "secs")
}}
invisible(timed()); cat(sprintf("%.3f ", as.numeric(Sys.time())))
once <- timed()
cat(if (once > 1) once else median(sapply(1:3, timed)))
"""
BUGS = """model {{
  for (i in 1:{n}) {{ y[i] ~ dlnorm(centre[i], tau) C(, limit[i]); centre[i] <- a + b * x[i] }}
  a ~ dflat(); b ~ dflat(); tau ~ dgamma(0.001, 0.001)
}}
list(x = c({x}), y = c({y}), limit = c({limit}))
"""
rng = np.random.default_rng(404)


def reported(values, limits) -> np.ndarray:
    text = np.char.mod("%.3g", np.maximum(values, limits))
    return np.where(values < limits, np.char.add("<", text), text)


def laboratory(rows: int, sites: int = 1) -> str:
    """With an id, a qualifier, a unit and five detection limits."""
    site, limit = rng.integers(sites, size=rows), rng.choice([0.2, 0.5, 1, 2, 2.5], rows)
    value = rng.lognormal(rng.normal(0.7, 0.6, sites)[site], 1.2)
    table = {
        "site": np.char.mod("S%05d", site),
        "result": np.maximum(value, limit).round(2),
        "qualifier": np.where(value < limit, "U", ""),
        "unit": "ug/m3",
    }
    return pd.DataFrame(table).to_csv(index=False)


def chemicals(rows: int, groups: int) -> str:
    job = rng.integers(groups, size=rows)
    x = rng.normal(rng.normal(3, 0.6, groups)[job], 1)
    y = rng.normal(rng.normal(-1, 0.3, groups)[job] + 0.8 * x, 0.6)
    table = {"job": job, "x": reported(np.exp(x), 8), "y": reported(np.exp(y), 3)}
    return pd.DataFrame(table).to_csv(index=False)


def monitoring(rows: int, sites: int) -> str:
    """Dated results of two tasks at each site."""
    site, days = rng.integers(sites, size=rows), rng.integers(4000, size=rows)
    task = rng.integers(2, size=rows)
    value = rng.lognormal(rng.normal(1, 0.5, sites)[site] + 0.4 * task - days / 8000, 0.9)
    table = {
        "site": np.char.mod("S%05d", site),
        "task": np.array(["cutting", "grinding"])[task],
        "date": np.datetime64("2012-01-01") + days,
        "result": reported(value, rng.choice([1, 2], rows)),
    }
    return pd.DataFrame(table).to_csv(index=False)


def model(n: int) -> str:
    x = rng.normal(size=n).round(2)
    y = rng.lognormal(0.5 * x)
    seen = np.where(y < 0.6, "NA", y.round(3).astype(str))
    limit = np.where(y < 0.6, "0.6", "1000")
    return BUGS.format(n=n, x=",".join(x.astype(str)), y=",".join(seen), limit=",".join(limit))


def questionnaire(*size: int) -> str:
    return pd.DataFrame(answers(*size, seed=404)).add_prefix("q").to_csv(index=False)


def judged(rows: int, tasks: int) -> str:
    task = rng.integers(tasks, size=rows)
    result = reported(rng.lognormal(rng.normal(1, 1, tasks)[task]), 1)
    return pd.DataFrame({"task": task, "judged": 1 + task % 4, "result": result}).to_csv(
        index=False
    )


def cases():
    """The verb, a description, the file's text and the options."""
    small, large, by_site = laboratory(14), laboratory(500_000), laboratory(30_000, 2500)
    result = {"value": "result"}
    for verb, options in (("read", result), ("fit", result), ("decide", result | {"oel": 20})):
        yield verb, "14 rows", small, options
        yield verb, "500,000 rows", large, options
        yield verb, "2,500 groups", by_site, options | {"by": "site"}
    judging = result | {"by": "task", "oel": 20, "judgement": "judged"}
    yield "audit", "10 groups", judged(80, 10), judging
    yield "audit", "1,000 groups", judged(12_000, 1000), judging
    yield "compare", "14 rows", small, result | {"seed": 1}
    yield "compare", "20,000 rows", laboratory(20_000), result | {"seed": 1}
    few, many = monitoring(60, 4), monitoring(12_000, 300)
    for verb, options in (("trend", {"time": "date"}), ("contrast", {"group": "task"})):
        yield verb, "60 rows", few, result | options | {"seed": 1}
        yield verb, "300 groups of 40", many, result | options | {"by": "site", "seed": 1}
    formula = {"formula": "result ~ task + date + (1|site)", "seed": 1}
    yield "model", "60 rows", few, formula
    yield "model", "12,000 rows, 300 sites", many, formula
    line = {"y": "y", "x": "x", "group": "job", "seed": 1}
    yield "regress", "120 rows, 5 groups", chemicals(120, 5), line
    yield "regress", "4,000 rows, 100 groups", chemicals(4000, 100), line
    tree = {"levels": "major,broad"}
    yield "impute", "150 jobs", summaries(rng, jobs(rng, (10, 150))).to_csv(index=False), tree
    raw = measurements(rng, jobs(rng, (40, 3000)).assign(n=lambda t: t.n.clip(upper=1) * 200))
    text = raw[["major", "broad", "value"]].round(1).to_csv(index=False)
    yield "impute", f"3,000 jobs, {len(raw):,} rows", text, tree
    yield "cluster", "600 jobs x 100", questionnaire(600, 100, 300), {}
    yield "cluster", "20,000 jobs x 250", questionnaire(20_000, 250, 8000), {}
    yield "replicate", "40 rows", model(40), {"seed": 1}
    yield "replicate", "600 rows", model(600), {"seed": 1}


def cold_and_warm(start) -> tuple[float, float]:
    began = time.time()
    first, warm = map(float, start())
    return first - began, warm


def on_page(page, served, verb: str, path: Path, options: dict) -> float:
    def once() -> float:
        page.goto(served.url(f"/ask/{verb}"))
        if verb == "replicate":
            page.locator("textarea").first.fill(path.read_text())
        else:
            upload(page, path)
        for name, value in options.items():
            is_list = name == "levels"
            enter(page, **{name: value.split(",") if is_list else value})
        began = time.perf_counter()
        press_run(page)
        assert page.locator(".result").count(), page.get_by_role("alert").all_inner_texts()
        return time.perf_counter() - began

    once()
    return once()


def measure(verb: str, path: Path, options: dict, page: float) -> list[str]:
    call = json.dumps([verb, str(path), options])
    flags = [f"--{name}={value}" for name, value in options.items()]
    python = cold_and_warm(lambda: run(sys.executable, "-c", PYTHON, call).split())
    r = cold_and_warm(lambda: in_r(R.format(call=call)))
    began = time.time()
    peak = peak_megabytes("nondetect", verb, path, *flags)
    times = python[1], r[1], page, python[0], time.time() - began, r[0]
    return [*map(duration, times), f"{peak:,.0f} MB"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, serving(folder) as served, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        for verb, size, text, options in cases():
            path = Path(folder, "model.txt" if verb == "replicate" else "data.csv")
            path.write_text(text)
            cells = measure(verb, path, options, on_page(page, served, verb, path, options))
            print(f"| `{verb}` | {size} | {' | '.join(cells)} |", flush=True)
