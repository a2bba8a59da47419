"""What each verb answers, in the user's words, with an example to try.

A verb that is not named here is still offered, under its own summary.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import nondetect
from nondetect.verbs import Verb, verb_of

type Given = Mapping[str, Any]


def _as_chosen(given: Given) -> Given | None:
    return {}


def _no_results(given: Given) -> Given | None:
    return None


def _if_raw(given: Given) -> Given | None:
    return {} if "value" in given else None


def _left_side(given: Given) -> Given | None:
    """Only where it is the plain name of a column."""
    found = re.match(r"\s*([\w.]+)\s*~", given.get("formula", ""))
    return {"value": [found[1]]} if found else _if_raw(given)


def _chemicals(given: Given) -> Given | None:
    """Only where `read` would see them just as the regression does."""
    is_plain = not any(name.startswith(("x_", "y_", "sample")) for name in given)
    return {"value": [given["y"], *given.get("x", [])]} if "y" in given and is_plain else None


@dataclass(frozen=True)
class Question:
    """One verb, as the page offers it.

    Attributes:
        files: The example's files in examples/, by option.
        typed: The example's other options, as they would be typed.
        takes: What the first file is: "table", "code" (which may be edited) or any other "file".
        results: From the options given, those that make `read` find the same results; None if it
            cannot, and the table is shown without them.
    """

    name: str
    text: str
    about: str = ""
    files: Mapping[str, str] = field(default_factory=dict)
    typed: Mapping[str, str | list[str]] = field(default_factory=dict)
    takes: str = "table"
    results: Callable[[Given], Given | None] = _as_chosen

    @property
    def verb(self) -> Verb:
        return verb_of(getattr(nondetect, self.name))


TOPICS = {
    "Exposure and exposure limits": [
        Question(
            "decide",
            "Is exposure acceptable?",
            "A verdict against an exposure limit, for one group or hundreds.",
            {"data": "simulated_tasks.csv"},
            {"oel": "oel", "by": "task"},
        ),
        Question(
            "fit",
            "Summarise my results",
            "Mean, spread and 95th percentile, with no number put in for a non-detect.",
            {"data": "simulated_wells.csv"},
            {"by": ["analyte", "well"]},
        ),
        Question(
            "audit",
            "How good were our judgements?",
            "Judged exposure categories against the measurements that came later.",
            {"data": "simulated_tasks.csv", "judgement": "simulated_judgements.csv"},
            {"oel": "oel", "by": "task"},
        ),
    ],
    "Patterns": [
        Question(
            "trend",
            "Is there a trend?",
            "Whether results rise or fall over time, and how fast.",
            {"data": "simulated_groundwater.csv"},
            {"time": "date", "by": "well"},
        ),
        Question(
            "contrast",
            "Do the groups differ?",
            "Wells, sites or periods against each other, or against a baseline.",
            {"data": "simulated_groundwater.csv"},
            {"group": "well"},
        ),
        Question(
            "model",
            "What drives the results?",
            "The effects of tasks, controls or places, by a formula such as silica ~ task.",
            {"data": "simulated_silica.csv"},
            {"formula": "silica ~ task + ventilation + date + (1|plant)"},
            results=_left_side,
        ),
        Question(
            "regress",
            "Can one chemical predict another?",
            "Estimate a chemical that was rarely detected from others measured with it.",
            {"data": "oil_spill.csv"},
            {"y": "xylene", "x": "thc"},
            results=_chemicals,
        ),
    ],
    "Studies": [
        Question(
            "impute",
            "Complete a job-exposure matrix",
            "Estimates for jobs with few measurements or none, from the jobs near them.",
            {"data": "simulated_jem.csv"},
            {"levels": ["major", "broad"], "unit": "dBA"},
            results=_if_raw,
        ),
        Question(
            "cluster",
            "Group jobs for expert rating",
            "Jobs with like questionnaire answers, so that each group is rated once.",
            {"data": "simulated_questionnaire.csv"},
            {"id": "job", "ignore": "title"},
            results=_no_results,
        ),
        Question(
            "replicate",
            "Run a published model",
            "WinBUGS, OpenBUGS or JAGS code, as it was printed.",
            {"model": "censored_survival.txt"},
            takes="code",
        ),
    ],
    "Checks and saved work": [
        Question(
            "compare",
            "Does the method matter?",
            "The Bayesian answer beside those of NADA and maximum likelihood.",
            {"data": "epa_manganese.csv"},
        ),
        Question(
            "read",
            "How is my file read?",
            "Its results, non-detects and units, without any analysis.",
            {"data": "simulated_wells.csv"},
        ),
        Question(
            "summarise",
            "Check draws from R",
            "Summaries and convergence for an mcmc.list in an .rds file.",
            {"samples": "simulated_draws.rds"},
            takes="file",
        ),
        Question(
            "show",
            "Open a saved result",
            "A .nd file from this page, Python, R or the command line.",
            takes="file",
        ),
        Question("doctor", "Is everything installed?", "The versions of JAGS, R and NADA."),
    ],
}
_named = {question.name for questions in TOPICS.values() for question in questions}
TOPICS["More"] = [
    Question(name, getattr(nondetect, name).__doc__.splitlines()[0], results=_no_results)
    for name in nondetect.VERBS
    if name not in _named
]
QUESTIONS = {question.name: question for questions in TOPICS.values() for question in questions}
