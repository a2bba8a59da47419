"""The methods paragraph of a regression."""

from collections.abc import Sequence

from nondetect.regression.inputs.columns import labelled
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.methods.posterior import StructurePosterior
from nondetect.regression.result import Regression
from nondetect.regression.wording.kendall import RANKS
from nondetect.results import citations
from nondetect.results.assessment import how_risk_is_read
from nondetect.results.citations import Paragraph
from nondetect.results.sentences import CENSORING, credible_intervals
from nondetect.words import counted

MODELS = {
    "hierarchical": "each group has its own line, and the lines scatter about an overall one",
    "common_slope": "each group has its own intercept, and all have one slope",
    "common_line": "all rows share one line and one distribution",
    "intercept_only": "each chemical is estimated without the other",
}
RESIDUALS = {
    "each": "each group has its own residual SD",
    "common": "all groups have one residual SD",
}
SAMPLED_BY = {"gibbs": "by Gibbs sampling", "jags": "in JAGS"}
FREQUENTIST = {
    "mle": "One line for all rows was fitted by maximum likelihood, with Wald intervals.",
    "nada": "One line for all rows was fitted with cenreg in the R package NADA.",
    "drop": "For contrast, a line was fitted to the rows with no censored value; it is biased.",
}


def details(result: Regression) -> list[str]:
    said = [result.problem.account(), *result.problem.remarks]
    if result.posteriors:
        name = result.posteriors[0].structure.name
        said += [f"Structure: {name}; {MODELS[name]}.", f"Prior: {result.prior.description}."]
        if any(posterior.structure.groups > 1 for posterior in result.posteriors):
            used = result.prior.residual_sd
            (other,) = RESIDUALS.keys() - {used}
            said.append(f"Scatter: {RESIDUALS[used]}. Compare with `residual_sd={other}`.")
    return said + [f"{p.method}, {p.structure.name}: {p.run.describe()}" for p in result.posteriors]


def paragraph(result: Regression) -> Paragraph:
    problem, posteriors, table = result.problem, result.posteriors, result.table
    methods = set(table["method"][table["estimate"].notna()]) - {"data"}
    said = _data(problem)
    said += [RANKS] if "kendall" in methods else []
    if not methods - {"kendall"}:
        return Paragraph(" ".join([*said, "No line was fitted."]))
    *others, y = (
        f"the log of {chemical.name}" if chemical.family.on_logs else chemical.name
        for chemical in problem.chemicals
    )
    others += [covariate.name for covariate in problem.covariates]
    kinds = {str(family) for family in problem.families}
    said.append(
        f"{y.replace('the log', 'The natural log')} was regressed on {' and '.join(others)}, "
        f"with every chemical taken as {' or '.join(sorted(kinds))} (Groth et al., 2017). "
        f"{CENSORING}"
    )
    if problem.sample.missing.any():
        said.append("Missing results were taken to be missing at random.")
    if posteriors:
        said += _bayesian(problem, posteriors)
    said += [sentence for method, sentence in FREQUENTIST.items() if method in methods]
    tools = {"jags": citations.JAGS, "nada": citations.NADA}
    return Paragraph(" ".join(said), [citations.GROTH, *(tools[m] for m in tools if m in methods)])


def _data(problem: RegressionData) -> list[str]:
    y = problem.y
    groups = f" in {counted(y.n_groups, 'group')} by {' and '.join(y.labels)}" if y.labels else ""
    said = [f"The data were {counted(len(y), 'sample')}{groups}."]
    for m in (y, *problem.measured[:-1]):
        censored, missing = int((~m.detected & ~m.missing).sum()), int(m.missing.sum())
        said.append(
            f"Of {counted(len(m) - missing, 'result')} for {labelled(m)}, {censored:,} "
            f"({censored / max(len(m) - missing, 1):.0%}) {'was' if censored == 1 else 'were'} "
            "censored."
        )
    return said + ([f"Left out: {y.reasons()}."] if y.reasons() else [])


def _bayesian(problem: RegressionData, posteriors: Sequence[StructurePosterior]) -> list[str]:
    first, run = posteriors[0].structure, posteriors[0].run
    chains = counted(run.sampling.chains, "chain")
    residuals = f"; {RESIDUALS[first.prior.residual_sd]}" if first.groups > 1 else ""
    said = [
        f"In the model, {MODELS[first.name]}{residuals} (prior: {first.prior.description}). The "
        f"posterior was computed {SAMPLED_BY[posteriors[0].method]}, with {chains} of "
        f"{run.length:,} draws after a burn-in of {run.sampling.burn:,}. "
        f"{credible_intervals(problem.level)}"
    ]
    if len(names := dict.fromkeys(p.structure.name.replace("_", " ") for p in posteriors)) > 1:
        said.append(
            f"The structures {', '.join(names)} were compared by how well they predicted from the "
            "measured predictors, beside Gelfand and Ghosh's posterior predictive loss, D."
        )
    if problem.oel is not None:
        said.append(how_risk_is_read("95th percentile"))
    return said
