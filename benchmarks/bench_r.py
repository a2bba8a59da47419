"""What R adds to a warm, printed call: the same simulated data, held by R and held by Python.

Both calls run in one process and take turns, so that they meet the same machine.
"""

from timing import in_r, show

REPEATS = {10: 51, 1_000_000: 3}

PYTHON = """
import time, pandas as pd, nondetect as nd
def timed(call):
    began = time.perf_counter()
    repr(eval(call))
    return time.perf_counter() - began
"""
R = """
library(nondetect)
set.seed(1)
obs <- signif(rlnorm({n}), 6)
censored <- obs < 0.75
obs[censored] <- 0.75
numbers <- data.frame(obs, censored, site = factor(rep_len(c("a", "b"), {n})))
python <- reticulate::py_run_string(r"({python})")
python$path <- path <- tempfile(fileext = ".csv")
python$obs <- array(obs)
python$censored <- array(censored)
reticulate::py_run_string("
text = pd.DataFrame(dict(conc=[('<' if c else '') + str(x) for x, c in zip(obs, censored)]))
text.to_csv(path, index=False)
numbers = pd.DataFrame(dict(obs=obs, censored=censored.astype(bool)))
numbers['site'] = pd.Categorical.from_codes(numbers.index % 2, ['a', 'b'])")
timed <- function(call) {{
  began <- Sys.time()
  capture.output(print(eval(call)))
  as.double(Sys.time() - began, units = "secs")
}}
for (case in list({cases})) {{
  if (grepl("text", case[1])) text <- read.csv(path, colClasses = "character")
  times <- replicate({repeats} + 2, c(timed(str2lang(case[1])), python$timed(case[2])))
  cat(apply(times[, -(1:2)], 1, median), "")
}}
"""
ROLES = "value='obs', flag='censored'"
CASES = {
    "fit, NADA's pair": ("nd_fit(obs, censored)", f"nd.fit(numbers.iloc[:, :2], {ROLES})"),
    "fit, by a factor": (
        f"nd_fit(numbers, {ROLES}, by='site')",
        f"nd.fit(numbers, {ROLES}, by='site')",
    ),
    "fit, a file": ("nd_fit(path)", "nd.fit(path)"),
    "decide, NADA's pair": (
        "nd_decide(obs, censored, oel=5)",
        f"nd.decide(numbers.iloc[:, :2], {ROLES}, oel=5)",
    ),
    # Last, since a million strings slow each of R's later garbage collections.
    "fit, text such as <0.75": ("nd_fit(text)", "nd.fit(text)"),
}


def main() -> None:
    cases = ", ".join(f'c("{in_r}", "{in_python}")' for in_r, in_python in CASES.values())
    for n, repeats in REPEATS.items():
        times = in_r(R.format(n=n, repeats=repeats, cases=cases, python=PYTHON))
        for case, ours, theirs in zip(CASES, times[::2], times[1::2], strict=True):
            show(f"From R: {case}, {n:,} rows", ours, "Python", theirs)
