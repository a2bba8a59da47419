"""The preliminary and the statistical test of EN 689:2018."""

import numpy as np
from scipy.special import nctdtrit

from nondetect.decision.inputs.question import Question
from nondetect.measurements import Bools, Floats, Ints
from nondetect.numerics.quantities import Z95
from nondetect.results.checks import Checks
from nondetect.results.notes import Note
from nondetect.results.table import Rows

FEWEST_FOR_STATISTICS = 6
# By the number of samples: the fraction of the limit that all must lie below.
PRELIMINARY = np.array([np.nan, np.nan, np.nan, 0.1, 0.15, 0.2])
OUTCOME = "en689"  # the code of its notes
UNSUPPORTED = "en689_unsupported"
INAPPLICABLE = Note("en689_inapplicable", "The test is for 3 to 5 lognormal samples.")


def threshold(n: Ints) -> Floats:
    """U_T: the one-sided tolerance factor for the 95th percentile, at 70% confidence."""
    (sizes,) = np.bincount(n).nonzero()
    root = np.sqrt(sizes)
    return (nctdtrit(sizes - 1, Z95 * root, 0.7) / root)[sizes.searchsorted(n)]


def tests(question: Question, checks: Checks | None) -> Rows:
    """1 is compliant and 0 is not. Past data, judgements and error play no part."""
    rows = Rows.empty("en689", ["preliminary", "statistical", "ur", "ut"], len(question.oel))
    _preliminary(question, rows)
    _statistical(question, checks, rows)
    return rows


def far_below(question: Question) -> Bools:
    """The groups whose samples are all as low as the preliminary test asks. Of more than five
    samples it is asked what is of five."""
    data, n = question.data, question.sampled.n
    low = (PRELIMINARY[np.minimum(n, FEWEST_FOR_STATISTICS - 1)] * question.oel)[data.group]
    # The product can miss a value that is exactly on the threshold by a rounding error.
    under = data.upper < low * np.where(data.detected, 1 - 1e-12, 1 + 1e-12)
    return (data.count(under) == n) & (n > 0) & question.family.on_logs


def _preliminary(question: Question, rows: Rows) -> None:
    data, n = question.data, question.sampled.n
    few = (n > 0) & (n < FEWEST_FOR_STATISTICS)
    applies, fails = few & question.family.on_logs, few & (question.over.count > 0)
    passes = applies & far_below(question)
    rows.fill("preliminary", estimate=np.where(fails, 0, np.where(passes, 1, np.nan)))
    left = ~fails & ~passes
    for groups, text in (
        (fails, "Not compliant, since a sample is above the exposure limit."),
        (passes, "Compliant."),
        (left & applies & (n >= 3), "Undecided. Take at least 6 samples."),
        (left & applies & (n < 3), "Undecided. The test needs 3 to 5 samples."),
        (
            applies & (data.count(data.below) > 0),
            "Non-detects count as just under their detection limits.",
        ),
    ):
        rows.note(Note(OUTCOME, text), groups, ["preliminary"])
    rows.note(INAPPLICABLE, left & ~applies, ["preliminary"])


def _statistical(question: Question, checks: Checks | None, rows: Rows) -> None:
    data = question.sampled
    enough, censored = data.n >= FEWEST_FOR_STATISTICS, data.n_detected < data.n
    mu, sigma = question.likeliest
    possible = enough & ~np.isnan(mu) & (data.n_located > 1)
    n = data.n[possible]
    # With this factor, uncensored data give the standard's own SD.
    ur = (question.score_at(1.0) - mu)[possible] / (sigma[possible] * np.sqrt(n / (n - 1)))
    ut = threshold(n)
    for name, values in (("ur", ur), ("ut", ut), ("statistical", ur >= ut)):
        rows.fill(name, possible, estimate=values)
    outcome = rows.get("statistical")
    if checks:
        checks = checks.against(outcome == 1, checks.borne)
        for group in np.flatnonzero(checks.matter).tolist():
            rows.fill("statistical", group, estimate=np.nan)
            said = (
                f"Undecided, since it assumes one stable {question.dist} distribution, and a "
                f"check of that failed ({checks.brief(group)})."
            )
            rows.note(Note(UNSUPPORTED, said), group, ["statistical"])
    for groups, text in (
        (outcome == 1, "Compliant."),
        (outcome == 0, "Not compliant."),
        (possible & censored, "Censored values enter by maximum likelihood."),
    ):
        rows.note(Note(OUTCOME, text), groups, ["statistical"])
    every = ["statistical", "ur", "ut"]
    rows.note(Note(OUTCOME, "The test needs at least 6 samples."), ~enough, every)
    rows.note(
        Note(OUTCOME, "The test needs two detects, and some spread."), enough & ~possible, every
    )
