"""A replication in plain sentences."""

from nondetect.replication.inputs.published import ASSUMED_ESS, ERRORS_ALLOWED
from nondetect.replication.result import NO_DRAWS_YET, Replication
from nondetect.results.citations import JAGS, Paragraph
from nondetect.results.draws import ESS_ABOVE, RHAT_BELOW
from nondetect.words import counted, some


def findings(result: Replication) -> list[str]:
    changes = counted(len(result.changes), "change") if result.changes else "no change"
    if result.interrupted:
        said = [f"The model needs {changes} to run in JAGS.", NO_DRAWS_YET]
    elif not result.run:
        said = [f"The model needs {changes} to run in JAGS. It was checked, but not run."]
    elif ended := result.run.ended:
        verdict = "met the criteria so far" if result.run.converged else "NOT converged"
        said = [f"The model ran in JAGS with {changes}, and its chains have {verdict}.", ended.text]
    elif result.run.converged:
        said = [f"The model ran in JAGS with {changes}, and its chains converged."]
    else:
        slow = [name for name, each in result.run.diagnoses.items() if not each.converged]
        said = [
            f"The model ran in JAGS with {changes}, but its chains have NOT converged for "
            f"{some(slow)}. Run more draws before relying on it."
        ]
    if result.comparison is not None:
        verdicts = result.comparison["verdict"]
        reproduced = verdicts == "reproduced"
        first = (
            f"This run reproduces {reproduced.sum():,} of "
            f"{counted(len(verdicts), 'published figure')}, within Monte Carlo error and "
            "rounding."
        )
        for verdict, rows in result.comparison[~reproduced].groupby("verdict"):
            first += f" {str(verdict).capitalize()}: {some(list(rows['quantity'].unique()))}."
        said.insert(0, first)
    return [*said, *result.remarks]


def details(result: Replication) -> list[str]:
    no_run = "No draws." if result.interrupted else "Not run."
    return [*result.account, f"JAGS: {result.run.describe()}" if result.run else no_run]


def paragraph(result: Replication) -> Paragraph:
    language = "BUGS" if result.dialect == "bugs" else "BUGS-language"
    said = ["The JAGS model" if result.dialect == "jags" else f"The {language} model"]
    said[0] += " was read by nondetect"
    if result.changes:
        said[0] += f" and rewritten for JAGS with {counted(len(result.changes), 'change')}"
    if result.run:
        model, sampling = result.recipe.model, result.run.sampling
        modules = f" (with {' and '.join(model.modules)} loaded)" if model.modules else ""
        said.append(
            f"JAGS{modules} ran {counted(sampling.chains, 'chain')} of {result.run.length:,} "
            f"draws, after {model.adapt:,} iterations of adaptation and {sampling.burn:,} of "
            f"burn-in. The chains {'met' if result.run.converged else 'did not meet'} the "
            f"criteria of a rank-normalised R-hat below {RHAT_BELOW} and an effective sample "
            f"size above {ESS_ABOVE:,}. Estimates are posterior means and medians, with "
            f"{result.level * 100:g}% equal-tailed intervals"
        )
    if result.has_dic:
        said.append(
            "The deviance counts each censored value by the probability of its interval. DIC's "
            "penalty pD is the mean deviance less the deviance at the posterior means of the "
            "random parents; pV is half the variance of the deviance"
        )
    if result.comparison is not None:
        said.append(
            "A published figure counts as reproduced if it lies within its rounding plus "
            f"{ERRORS_ALLOWED} Monte Carlo errors of the difference between the two runs. "
            "Where the table gives no such error, its effective sample size was taken as "
            f"{ASSUMED_ESS:,}"
        )
    return Paragraph(". ".join(said) + ".", [JAGS])
