"""How a trend was found: the details, and the methods paragraph."""

import numpy as np

from nondetect.linear.posterior import SAMPLERS
from nondetect.linear.standard import PRIOR_IN_WORDS
from nondetect.results import citations
from nondetect.results.citations import Paragraph
from nondetect.results.sentences import CENSORING, credible_intervals, describe_data
from nondetect.trends.inputs.series import Series
from nondetect.trends.methods.caveats import DEPENDENT
from nondetect.trends.result import Trend
from nondetect.words import counted, joined


def details(result: Trend) -> list[str]:
    series, data = result.series, result.series.data
    span = " to ".join(f"{x:g}" for x in (series.time.min(), series.time.max()))
    seasons = counted(len(np.unique(series.season)), "season")
    within = f", within {seasons} by {series.season_name}" if series.season_name else ""
    said = [data.account(), *data.remarks, f"Time runs from {span}{within}."]
    if not series.in_years:
        said.append(f"{series.time_name} holds neither dates nor years, so its own unit is used.")
    elif 0 < np.ptp(series.time) < 1:
        said.append("That is less than a year, so a year's change is an extrapolation.")
    if repeats := _repeats(series):
        said.append(f"Samples that repeat the time of another: {repeats:,}.")
    if result.parts.keys() & set(SAMPLERS):
        said.append(f"Prior: {PRIOR_IN_WORDS}.")
        each = f"{counted(result.sampling.chains, 'chain')} for each group"
        grouped = [f"Sampling: {each}, seed {result.sampling.seed}."] if data.labels else []
        said += [*(run.describe() for run in result.runs.values()), *grouped]
    return said


def _repeats(series: Series) -> int:
    block = series.blocks[0]
    order = np.lexsort((series.time, block))
    return int(((np.diff(block[order]) == 0) & (np.diff(series.time[order]) == 0)).sum())


def paragraph(result: Trend) -> Paragraph:
    series, methods, level = result.series, result.parts, f"{result.level * 100:g}%"
    values = "the natural logs of the values" if series.family.on_logs else "the values"
    said, sources = [describe_data(series.data)], []
    if "kendall" in methods:
        test = "Kendall's test"
        if series.season_name:
            test = f"the seasonal Kendall test, with seasons by {series.season_name}"
        said.append(
            f"A trend was tested by {test}. A pair of results counted only if its order was "
            "certain, and the p-value is two-sided, from the permutation variance with a "
            f"correction for continuity. The slope of {values} is that of Akritas, Theil and Sen, "
            f"and its {level} interval holds the slopes that the test does not reject."
        )
        if series.terms:
            said.append(f"Results and times were first adjusted for {joined(series.terms)}.")
        sources.append(citations.HELSEL)
    if methods.keys() & {"mle", *SAMPLERS}:
        terms = ["time", *series.terms, *(["the seasons"] if series.season_name else [])]
        said.append(f"A linear regression of {values} on {joined(terms)} had normal errors.")
        said += [] if series.data.detected.all() else [CENSORING]
    if "mle" in methods:
        said.append(
            f"Maximum-likelihood estimates have {level} profile-likelihood intervals and a "
            "likelihood-ratio test."
        )
    ways = {"hmc": "by Hamiltonian Monte Carlo", "jags": "in JAGS"}
    if used := [words for method, words in ways.items() if method in methods]:
        said.append(f"The posterior was sampled {joined(used)} (prior: {PRIOR_IN_WORDS}).")
        said.append(credible_intervals(result.level))
        sources += [citations.JAGS] if "jags" in methods else []
    if "nada" in methods:
        said.append(f"The R package NADA gave its own test and slope of {values} (cenken).")
        sources.append(citations.NADA)
    if any("p_adjusted" in rows.quantities for rows in methods.values()):
        said.append("P-values were adjusted over the groups by Benjamini and Hochberg's method.")
    if "kendall" in methods and methods["kendall"].noted(DEPENDENT.code).any():
        said.append(
            "Where the ranks of the residuals were correlated at one time or at successive times, "
            "the variance of Kendall's S was raised to allow for that. Otherwise samples were "
            "taken to be independent, given the trend."
        )
    else:
        said.append("Samples were taken to be independent of each other, given the trend.")
    return Paragraph(" ".join(said), sources)
