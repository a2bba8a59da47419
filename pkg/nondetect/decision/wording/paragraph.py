"""How a decision was reached: in short for a display, and as a paper's methods section."""

from collections.abc import Sequence

from nondetect.decision.inputs.question import Question
from nondetect.decision.inputs.scenario import Modelled
from nondetect.decision.methods.answer import Answer
from nondetect.decision.methods.bounds import ranges
from nondetect.decision.result import Decision
from nondetect.results.assessment import how_risk_is_read
from nondetect.results.checks import HOW_CHECKED
from nondetect.results.citations import BANERJEE, JAGS, Paragraph
from nondetect.results.sentences import credible_intervals
from nondetect.words import rounded

EXPOSTATS = "Expostats and WebExpo (software). IRSST report R-1065."
EN_689 = (
    "EN 689:2018. Workplace exposure: measurement of exposure by inhalation to chemical agents."
)
PRIORS = {
    "expostats": "uniform on the log GM; lognormal on the log GSD, from published workplaces",
    "uniform": "uniform on the log GM and the log GSD",
    "banerjee": "a category by its weight, then a uniform log GSD, then a uniform log GM",
    "area": "each category's weight is spread evenly over its area",
    "hewett": "the density in each category is its weight, so wide categories gain",
}
WORKERS_PRIOR = "uniform on the log GM; lognormal on the log GSD between workers, and within them"
COMPUTED = {
    "exact": "by numerical integration",
    "jags": "by Markov chain Monte Carlo in JAGS",
    "hmc": "by Hamiltonian Monte Carlo",
    "gibbs": "by Markov chain Monte Carlo (slice sampling within Gibbs)",
}


def _prior(answer: Answer) -> str:
    question = answer.question
    text = WORKERS_PRIOR if "rho" in answer.rows.quantities else PRIORS[answer.name]
    if not question.family.on_logs:
        text = text.replace("log GM", "mean").replace("log GSD", "SD")
        text = text.replace("from published workplaces", "scaled to the data")
    if not question.at_work.any():
        text = text.replace("from published workplaces", "as in Expostats")
    if len(question.oel) == 1 and (answer.bounds or question.gm_range or question.gsd_range):
        text += f"; {ranges(question, answer.prior.box, 0)}"
    if question.weights is not None and not answer.judged:
        text += f"; it ignores the {question.source}"
    return text


def _additions(question: Question, models: Sequence[Modelled]) -> list[str]:
    said = []
    for modelled in models:
        levels = "two-level" if len(modelled.statistics) > 1 else "one-level"
        name = modelled.name.replace("_", " ")
        said.append(f'The weights came from the "{name}" model, by {levels} Monte Carlo.')
    if errors := [*dict.fromkeys(f"{each.error:g}" for each in models if each.error > 1)]:
        said.append(
            f"A model was taken to be right to within a factor of {' or '.join(errors)}, nine "
            "times in ten. The scenario's model_error sets that factor."
        )
    if question.categories.doses:
        said.append(
            "Percentages of the exposure limit are of sound energy, which halves with every 3 dB."
        )
    if question.past:
        said.append(f"An earlier study counted as {question.past.n:,} more measurements.")
    if question.error_cv:
        cv = " to ".join(dict.fromkeys(f"{100 * end:.3g}%" for end in question.error_cv))
        said.append(f"Each measurement had a normal error with a coefficient of variation of {cv}.")
    return said


def details(result: Decision) -> list[str]:
    answers = result.answers
    question = answers[0].question
    said = [question.data.account(), *question.data.remarks] if len(question.data) else []
    for answer in answers[:1] if question.label else answers:
        said.append(f"Prior, {answer.name}: {_prior(answer)}.")
        if answer.run:
            said.append(f"Sampled by {answer.rows.method}: {answer.run.describe()}")
    if answers[0].judged and len(question.data):
        said.append(
            'The "data alone" are under the expostats prior. The likelihood is under '
            f"{answers[0].name} with equal weights, so the two can differ."
        )
    said += _additions(question, result.models)
    if not answers[0].run:
        said.append(f"Seed of any simulation: {answers[0].sampling.seed}.")
    return said


def model_sentences(question: Question) -> list[str]:
    """The distribution and the categories."""
    data, doses = question.data, question.categories.doses
    cuts = [f"{100 * cut:.4g}%" for cut in doses or question.categories.cuts]
    where = f", separately for each {' and '.join(data.labels)}" if data.labels else ""
    said = [f"Exposure was modelled as {question.dist}{where}."]
    if censored := int((~data.detected).sum()):
        said.append(
            f"The {censored:,} of {len(data):,} values that were censored entered the likelihood "
            "as the probability of their interval; none was substituted."
        )
    return [
        *said,
        f"The {question.statistic.words} was placed in {len(question.categories)} categories, "
        f"with borders at {', '.join(cuts)} of the exposure limit"
        f"{', in sound energy' if doses else ''} (Banerjee et al. 2014).",
    ]


def paragraph(result: Decision) -> Paragraph:
    answers, modelled = result.answers, result.modelled
    answer, question = answers[0], answers[0].question
    said = model_sentences(question)
    if "rho" in answer.rows.quantities:
        said.append("Each worker had a random level, about which that worker's days varied.")
    said.append(f"The prior was {answer.name} ({_prior(answer)}).")
    if answer.judged and not modelled and question.weights is not None:
        weights = ", ".join(f"{rounded(100 * w)}%" for w in question.weights[:, 0])
        shown = f" ({weights})" if len(question.oel) == 1 else ""
        said.append(f"The weights of the categories were a professional judgement{shown}.")
    if answer.bounds and answer.bounds.widened.any():
        said.append("The prior's bounds were widened where the data pressed against them.")
    said += _additions(question, result.models)
    if len(answers) > 1:
        said.append(f"The analysis was repeated under: {', '.join(a.label for a in answers[1:])}.")
    if len(question.data):
        said.append(f"The posterior was computed {COMPUTED[answer.rows.method]}.")
        said.append(credible_intervals(question.level))
        if result.against is not None:
            said.append("Groups were compared through independent posterior draws.")
        said += [HOW_CHECKED] if question.checked else []
        if question.checks and "workers" in question.checks.p:
            said.append("Differences between workers were checked likewise (F test, at 0.1%).")
    if at_work := len(question.data) and question.at_work.any():
        said.append("The tests of EN 689:2018 used the measurements alone.")
    said.append(how_risk_is_read(question.statistic.words))
    sources = [BANERJEE, EXPOSTATS, *([EN_689] if at_work else [])]
    return Paragraph(" ".join(said), sources + ([JAGS] if answer.rows.method == "jags" else []))
