"""How a contrast was made: the details, and the methods paragraph."""

from nondetect.contrasts.methods.ranks import GEHAN, SHUFFLED
from nondetect.contrasts.result import Contrast
from nondetect.contrasts.wording.findings import name_of_test
from nondetect.results import citations
from nondetect.results.citations import Paragraph
from nondetect.results.sentences import CENSORING, credible_intervals, describe_data
from nondetect.words import counted, joined


def details(result: Contrast) -> list[str]:
    comparison, data = result.comparison, result.comparison.data
    said = [data.account(), *data.remarks]
    if comparison.paired_by:
        said.append(f"Rows are paired by {joined(comparison.paired_by)}.")
    if result.ratios.keys() & {"exact", "jags"}:
        said.append(f"Prior: {comparison.problem.fit_prior.description}.")
    if "jags" in result.ratios:
        chains = counted(result.sampling.chains, "chain")
        said.append(f"JAGS: {chains} for each group, seed {result.sampling.seed}.")
    return said


def paragraph(result: Contrast) -> Paragraph:
    comparison, problem = result.comparison, result.comparison.problem
    said, sources = [describe_data(comparison.data)], []
    if tests := result.tests.get("peto"):
        name = name_of_test(comparison, tests)
        pairs = f", with pairs by {joined(comparison.paired_by)}" if comparison.paired_by else ""
        said.append(
            f"The groups of {comparison.column} were compared by a two-sided rank test "
            f"({name}){pairs}."
        )
        if tests.overall.noted(GEHAN.code).any():
            said.append("Gehan's scores were used for values above a range or in an interval.")
        if tests.overall.noted(SHUFFLED.code).any():
            said.append("For small groups, the p-value came from random permutations of the rows.")
        sources.append(citations.HELSEL)
    if "nada" in result.tests:
        said.append("The R package NADA gave its own Peto-Peto test (cendiff).")
        sources.append(citations.NADA)
    if result.tests and len(comparison.levels) > 2:
        said.append("Where tests were several, Benjamini and Hochberg's method adjusted their p.")
    if result.ratios:
        kind = "ratios to" if problem.family.on_logs else "differences from"
        said.append(
            f"For the {kind} the baseline, a {problem.dist} distribution with its own spread was "
            "fitted to each group."
        )
        said += [] if comparison.data.detected.all() else [CENSORING]
    ways = {"exact": "by numerical integration", "jags": "by Markov chain Monte Carlo in JAGS"}
    if used := [words for method, words in ways.items() if method in result.ratios]:
        said.append(
            f"The posterior was computed {joined(used)} (prior: {problem.fit_prior.description}), "
            f"with the groups taken as independent. {credible_intervals(result.level)}"
        )
        sources += [citations.JAGS] if "jags" in result.ratios else []
    if "mle" in result.ratios:
        pairs = ", allowing for the correlation within pairs" if comparison.paired_by else ""
        said.append(
            "Maximum-likelihood contrasts have intervals that combine the two groups' "
            f"profile-likelihood intervals by the method of variance estimates recovery{pairs}."
        )
    return Paragraph(" ".join(said), sources)
