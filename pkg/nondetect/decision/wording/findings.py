"""The decision in plain sentences. The first gives the answer."""

import numpy as np
from scipy.special import ndtr

from nondetect.decision.methods.answer import FEWEST_SAMPLES, Answer
from nondetect.decision.methods.contrasts import compared
from nondetect.decision.methods.en689 import INAPPLICABLE
from nondetect.decision.methods.further import undecided
from nondetect.decision.methods.workers import MOST_OVEREXPOSED
from nondetect.decision.result import Decision
from nondetect.decision.wording.register import LOWER_LIMITS, REVIEW, shown_risks, too_few
from nondetect.decision.wording.words import settling
from nondetect.measurements import Bools, Ints
from nondetect.results.assessment import MOST_NAMED, verdict
from nondetect.results.notes import having
from nondetect.results.table import Rows
from nondetect.words import (
    ACCEPTABLE_BELOW,
    PROBLEMATIC_FROM,
    counted,
    estimated,
    percent,
    rounded,
    share,
    some,
)

# Data with a lower GSD are so far from the expostats prior that it visibly raises the risk.
LEAST_USUAL_GSD = 1.15
TOO_EVEN = "If they are decibels, give `dist=normal`; otherwise compare with `prior=uniform`."
FAR_BELOW = (
    "Three, four or more non-detects are acceptable all the same if their detection limits are at "
    "most 10%, 15% or 20% of the exposure limit."
)


def findings(result: Decision) -> list[str]:
    answer = result.answers[0]
    alone = len(answer.fitted) == 1
    said = of_group(result, 0) if alone else many_groups(answer)
    said[1:1] = answer.question.cautions
    if len(result.answers) > 1:
        across = across_priors(result.answers)
        # The first sentence is also read alone, so a disagreement belongs in it.
        said[:1] = [f"{said[0]} {across}"] if disputed(result.answers).any() else [said[0], across]
    if result.contrasts and result.against is not None:
        said += contrasts(answer, result.contrasts, result.against)
    return [*said, *(more_samples(result) if alone else []), key(answer)]


def key(answer: Answer) -> str:
    """What a reader needs to know to read a verdict."""
    question, statistic = answer.question, answer.question.statistic
    meaning = "the long-run average"
    if statistic.name != "am":
        meaning = f"the level that {100 * (1 - ndtr(statistic.scale)):.3g}% of values exceed"
    blind = (
        " Where nothing was detected, the chance is under a cautious prior, and one of "
        f"{PROBLEMATIC_FROM:.0%} or more is undecided."
    )
    if passes_regardless(answer).any():
        blind += f" {FAR_BELOW}"
    return (
        f"How to read this: the {statistic.words} is {meaning}, and the {question.chance} is the "
        "probability that it lies above the exposure limit. A chance under "
        f"{ACCEPTABLE_BELOW:.0%} counts as acceptable, one of {PROBLEMATIC_FROM:.0%} or more as "
        f"problematic, and one in between as tolerable.{blind if answer.blind.any() else ''}"
    )


def passes_regardless(answer: Answer) -> Bools:
    """Where non-detects are acceptable though their cautious chance is not."""
    return (
        (answer.verdicts == "acceptable")
        & answer.blind
        & (answer.cautious_risk >= ACCEPTABLE_BELOW)
    )


def likeliest(answer: Answer, group: int, prefix: str = "") -> str:
    categories, shares = answer.question.categories, answer.chart(prefix)[:, group]
    best = int(shares.argmax())
    return (
        f"category {categories.numbers[best]} ({categories.spans()[best]} of the exposure limit), "
        f"at {percent(shares[best])}"
    )


def too_even(answer: Answer) -> Bools:
    """The groups whose verdict may come from a prior that expects far more spread."""
    question, data = answer.question, answer.question.sufficient
    even = (data.n_detected >= FEWEST_SAMPLES) & (data.spread < np.log(LEAST_USUAL_GSD))
    even &= (data.n_detected == data.n) & (answer.assessment.risk >= ACCEPTABLE_BELOW)
    even &= data.floor < question.score_at(1.0)
    return even & (question.family.on_logs and (answer.name == "expostats" or answer.conflict))


def overexposed_workers(answer: Answer, only: int | None = None) -> list[str]:
    """Those whose own risk is problematic, which their group's verdict can hide."""
    names = answer.question.data.names
    placed = len(names) > 1 and only is None
    found = sorted(answer.worker_risks(), key=lambda each: -each[2])
    named = [
        f"{worker}{f' in {names[group]}' if placed else ''} ({percent(risk)} chance)"
        for group, worker, risk in found
        if risk >= PROBLEMATIC_FROM and only in (None, group)
    ]
    whose = "Workers whose own exposure is" if answer.question.at_work.any() else "On their own,"
    return [f"{whose} problematic: {some(named)}."] if named else []


def the_verdict(answer: Answer, group: int) -> list[str]:
    question, rows, word = answer.question, answer.rows, answer.verdicts[group]
    assessment, source, risk = answer.assessment, question.source, rows.get("risk")[group]
    chance = (
        f"probability that the {question.statistic.words} is above {assessment.limit(group)} is"
    )
    if word == "conflict":
        alone = rows.get("risk_data_only")[group]
        return [
            f"The {source} and the data conflict. Until that is resolved, treat exposure as "
            f"{assessment.verdicts[group]}.",
            f"The {chance} {percent(alone)} from the data alone ({verdict(alone)}), and "
            f"{percent(risk)} with the {source} ({verdict(risk)}).",
            f"The {source} favours {likeliest(answer, group, 'prior_')}; the data favour "
            f"{likeliest(answer, group, 'likelihood_')}. {REVIEW.format(source=source)}",
        ]
    if not word:
        return [f"There is no verdict. {rows.reason('risk', group)}".strip()]
    if not answer.blind[group]:
        return [assessment.sentence(group)]
    n, cautious = int(question.sampled.n[group]), answer.cautious_risk[group]
    chance = f"Under a cautious prior, the {chance} {percent(cautious)}."
    if word != "undecided":
        number = question.categories.numbers[answer.category[group]]
        return [
            f"Exposure is {word}: nothing was detected in {counted(n, 'sample')}. {chance}",
            f"The samples point to category {number} or below, and cannot say how low exposure is."
            + (f" {LOWER_LIMITS}" if word == "tolerable" else ""),
        ]
    why = f"the detection limits are too near the exposure limit for so few samples. {LOWER_LIMITS}"
    if n < FEWEST_SAMPLES and cautious < PROBLEMATIC_FROM:
        why = f"there are too few samples. Take at least {FEWEST_SAMPLES}."
    return [f"Undecided: nothing was detected, but {why}", chance]


def of_group(result: Decision, group: int) -> list[str]:
    answer = result.answers[0]
    question, rows, word = answer.question, answer.rows, answer.verdicts[group]
    statistic, unit = question.statistic, question.data.unit_of(group)
    said = the_verdict(answer, group)
    if not len(question.data):
        said.append(f"There are no measurements, so this rests on the {question.source} alone.")
    if too_even(answer)[group]:
        said.append(
            "The samples vary far less than the prior expects of exposures, so the chance may be "
            f"overstated. {TOO_EVEN}"
        )
    said += answer.assessment.checks(group)
    said += overexposed_workers(answer, group)
    if word not in ("conflict", "undecided") and not np.isnan(answer.supported_chart[0, group]):
        size = estimated(rows.interval(statistic.name, group), question.level, unit)
        size = size and f"The {statistic.words} is {size}. "
        said.append(f"{size}Exposure is most likely in {likeliest(answer, group)}.")
    if scenario := result.scenario:
        size = estimated(scenario.interval(scenario.quantities[0], group), question.level, unit)
        said.append(f"By the model alone, the {statistic.words} is {size}.")
    if answer.fitted[group] and word:
        said += _qualifications(answer, group)
    return said + (en689(answer, result.tests, group) if question.at_work[group] else [])


def _qualifications(answer: Answer, group: int) -> list[str]:
    question, rows, word, said = answer.question, answer.rows, answer.verdicts[group], []
    if answer.uninformative[group]:
        if word not in ("undecided", "conflict"):
            said.append(
                "Nothing was detected, and the detection limits are too near the exposure limit "
                f"for the samples to decide alone. The verdict rests on the {question.source}."
            )
    elif answer.judged and word not in ("conflict", "undecided") and not answer.blind[group]:
        if np.isnan(cautious := answer.cautious_risk[group]):
            alone = rows.get("risk_data_only")[group]
            said.append(f"From the data alone the chance is {percent(alone)} ({verdict(alone)}).")
        else:
            said.append(
                f"Nothing was detected, so that leans on the {question.source}. From the data "
                f"alone, under a cautious prior, the chance is {percent(cautious)}."
            )
    if too_few(answer)[group]:
        said.append(
            f"With only {counted(int(question.sampled.n[group]), 'sample')}, the verdict leans on "
            "what is assumed beforehand (the prior)."
        )
    if answer.bounds and answer.bounds.widened[group]:
        said.append("The samples reach beyond the prior's usual bounds, so those were widened.")
    if "rho" in rows.quantities and not np.isnan(rows.get("rho")[group]):
        said.append(
            f"Differences between workers make up {percent(rows.get('rho')[group])} of the "
            f"variance. The probability that more than {MOST_OVEREXPOSED:.0%} of workers are "
            f"overexposed is {percent(rows.get('risk_individual')[group])}."
        )
    return said


def many_groups(answer: Answer) -> list[str]:
    question, assessment = answer.question, answer.assessment
    source, listed = question.source, assessment.listed

    def both(group: int) -> str:
        alone, risk = (percent(answer.rows.get(x)[group]) for x in ("risk_data_only", "risk"))
        return f"{alone} from the data alone, {risk} with the {source}"

    judged = answer.judged & question.weighted
    return [
        *assessment.overview(),
        *listed(
            f"Where the {source} and the data conflict, the greater chance gives the verdict",
            answer.conflict,
            both,
        ),
        *overexposed_workers(answer),
        *(
            f"{said} {TOO_EVEN}"
            for said in listed(
                "The chance may be overstated where samples vary far less than the prior expects",
                too_even(answer),
            )
        ),
        *listed(
            "Undecided, since the detection limits are too high for so few samples",
            (answer.verdicts == "undecided") & ~assessment.overturned,
        ),
        *listed(
            f"With under {FEWEST_SAMPLES} samples, the verdict leans on what is assumed beforehand",
            too_few(answer),
        ),
        *listed(
            f"Resting on the {source}, since the detection limits are too high",
            answer.uninformative & judged & ~answer.conflict,
        ),
        *listed(
            "Without a judgement, so on equal weights", answer.judged & ~judged & answer.fitted
        ),
        *(listed("The prior's bounds were widened for", b.widened) if (b := answer.bounds) else []),
    ]


def disputed(answers: list[Answer]) -> Bools:
    """The groups whose verdict depends on the prior."""
    verdicts = np.array([answer.assessment.verdicts for answer in answers])
    return (verdicts != verdicts[0]).any(axis=0)


def across_priors(answers: list[Answer]) -> str:
    risks = np.array([shown_risks(answer)[0] for answer in answers])
    differs = disputed(answers)
    lead = f"That is under the {answers[0].label} prior."
    if len(differs) > 1:
        names = [answers[0].question.data.names[group] for group in np.flatnonzero(differs)]
        return f"{lead} The verdict depends on the prior in {some(names) or 'no group'}."
    if np.isnan(risks).any():
        return lead
    span = f"from {percent(risks.min())} to {percent(risks.max())}"
    if differs[0]:
        return f"{lead} The verdict depends on the prior: the chance runs {span}."
    return f"{lead} Every prior gives the same verdict, with a chance {span}."


def en689(answer: Answer, tests: Rows, group: int) -> list[str]:
    """The test that applies, and why it differs from the verdict if it does."""
    question, word = answer.question, answer.assessment.verdicts[group]
    test = "statistical" if not np.isnan(tests.get("ur")[group]) else "preliminary"
    outcome, note = tests.get(test)[group], tests.reason(test, group)
    if test == "preliminary" and having(tests.notes[0, group : group + 1], INAPPLICABLE.code)[0]:
        return []
    figures = ""
    if test == "statistical":
        ur, ut = (rounded(tests.get(name)[group], 4) for name in ("ur", "ut"))
        figures = f" (UR {ur}, where {ut} is needed)"
    said = f"EN 689's {test} test{figures}: {note[0].lower()}{note[1:]}"
    if np.isnan(outcome) or word in (
        "",
        "undecided",
        "acceptable" if outcome == 1 else "problematic",
    ):
        return [said]
    if question.statistic.name != "p95":
        why = f"It is about the 95th percentile, not the {question.statistic.words}."
    elif test == "preliminary":
        why = "It is a fixed rule on the highest sample, so it can differ from the verdict."
    elif outcome == 1 and word == "tolerable":
        why = "It asks for 70% confidence, so it passes most groups that are tolerable here."
    else:
        why = "It uses the samples alone, with no prior, so it can differ from the verdict."
    return [f"{said} {why}"]


def contrasts(answer: Answer, rows: Rows, against: Ints) -> list[str]:
    question, names = answer.question, answer.question.data.names
    statistic, said = question.statistic, []
    lower = rows.get(f"{statistic.name}_lower")
    for group in np.flatnonzero(~np.isnan(lower))[:MOST_NAMED].tolist():
        unit = "" if question.family.on_logs else question.data.unit_of(group)
        figures = rows.interval(compared(question)[statistic.name], group)
        size = estimated(figures, question.level, unit)
        said.append(
            f"{names[group]} against {names[against[group]]}: the probability that the "
            f"{statistic.words} is lower is {percent(lower[group])}. The "
            f"{'ratio' if question.family.on_logs else 'difference'} is {size}."
        )
    return said


def more_samples(result: Decision) -> list[str]:
    answer, sizes = result.answers[0], result.sizes
    if not undecided(answer)[0]:
        return []
    if not result.further:
        return [
            "For the chance that more samples would settle the question, give `further=3,6,12`."
        ]
    either, low = settling(result)[0]
    each = ", ".join(f"{share(p)} with {size}" for p, size in zip(either, sizes, strict=True))
    lead = "On the data alone, the" if answer.conflict[0] else "The"
    return [
        f"{lead} chance that further samples would settle the question (a chance under 5% or over "
        f"95%) is {each}. With {sizes[-1]}, the chance of ending acceptable is "
        f"{share(low[-1])}."
    ]
