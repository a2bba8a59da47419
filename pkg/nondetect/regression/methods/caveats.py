"""What a group's own rows cannot tell: a note where others lend it, and a reason where none do."""

import numpy as np

from nondetect.measurements import Bools
from nondetect.numerics.sufficient import mean_and_squares
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.inputs.model import Parameters, RegressionModel
from nondetect.regression.methods.quantities import residual, summaries
from nondetect.results.notes import Note
from nondetect.results.table import Rows

MOSTLY_CENSORED, FEW_ROWS = 0.8, 5  # Groth et al. advise caution beyond these.
FEW_GROUPS = 5
ADJUSTMENT = "adjustment"  # the code of notes that views give in their headings
MOST_FROM_PRIOR = 0.2  # of the precision of a slope
APART, INFLATED = 3, 1.25  # standard errors, and times the SD
UNLIKE = Note(
    "unlike_the_rest",
    "Its samples lie too far from the other groups' for pooling, which takes that for scatter. "
    "Give `residual_sd=common`, or judge it alone with decide.",
)
FROM_PRIOR = Note("from_prior", "The data say little of this slope, so much of it is the prior.")


def slopes_from_prior(model: RegressionModel, draws: Parameters) -> Bools:
    """For each x, whether the prior supplies much of what is known of y's overall slope."""
    slopes = np.arange(1, model.data.n_variables)
    if model.equations.column[-1, 1] != 1:  # y's equation has no x
        return np.zeros(len(slopes), bool)
    tightness = model.prior.overall_precision[-1].diagonal()[slopes]
    return draws.overall[-1, slopes].var(axis=(1, 2)) * tightness > MOST_FROM_PRIOR


def note_adjustment(problem: RegressionData, rows: Rows) -> None:
    """A slope holds the other predictors fixed. The correlation beside it does not."""
    if problem.adjusted_for:
        for suffix in problem.suffixes:
            for name in {f"slope{suffix}", f"overall_slope{suffix}"} & {*rows.quantities}:
                rows.note(
                    Note(ADJUSTMENT, f"Adjusted for {problem.adjusted_for}."), quantities=[name]
                )
            for name in {f"correlation{suffix}"} & {*rows.quantities}:
                rows.note(
                    Note(ADJUSTMENT, f"Not adjusted for {problem.adjusted_for}."), quantities=[name]
                )


def note_priors(
    problem: RegressionData, model: RegressionModel, draws: Parameters, rows: Rows
) -> None:
    """Mark the figures that are largely their prior."""
    for suffix, leans in zip(problem.suffixes, slopes_from_prior(model, draws), strict=True):
        for name in {f"slope{suffix}", f"overall_slope{suffix}"} & {*rows.quantities}:
            rows.note(FROM_PRIOR if leans else "", quantities=[name])
    scatter = [name for name in rows.quantities if name.startswith("variance[")]
    if scatter and problem.y.n_groups < FEW_GROUPS:
        said = f"Under {FEW_GROUPS} groups: much of the scatter of their lines is the prior."
        rows.note(said, quantities=scatter)


def withhold_unlike(problem: RegressionData, rows: Rows) -> None:
    """A small group far from the rest gets their level and a huge spread, though its samples
    have neither. Its 95th percentile stays, with the note."""
    family, y = problem.family, problem.family.scaled(problem.y)
    names = [f"{name}_y" for name in summaries(family) if name != "p95"]
    mu, sigma = (family.to_scale(rows.get(name)) for name in names[:2])
    if np.isnan(sigma).all():
        return
    y = y.take(~y.missing)
    n = y.count()
    own = np.sqrt(mean_and_squares(y.recorded, y.group, n)[1] / np.maximum(n - 1, 1))
    usual = np.nanmedian(sigma)
    margin = (APART * usual / np.sqrt(np.maximum(n, 1)))[y.group]
    sides = (y.lower > mu[y.group] + margin, y.upper < mu[y.group] - margin)
    unlike = (2 * np.maximum(*map(y.count, sides)) > n) & (sigma > INFLATED * np.fmax(own, usual))
    lines = ("intercept", "slope", "correlation", residual(problem))
    for name in [*names, *(x for x in rows.quantities if x.startswith(lines))]:
        rows.figures[:, rows.quantities.index(name), unlike] = np.nan
    rows.note(UNLIKE, unlike)


def note_sparse_groups(problem: RegressionData, rows: Rows, pooled: bool) -> np.ndarray:
    """Add the notes, and return which figures to withhold, as quantity x group."""
    withheld = np.zeros(rows.notes.shape, dtype=bool)
    count, tied = problem.y.count(), problem.sample.tied()
    blind = np.zeros(len(count), dtype=bool)
    for k, m in enumerate(problem.measured):
        measured, located = m.count(~m.missing), m.count(~m.below & ~m.above)
        for groups, fact in [
            (measured == 0, f"No result for {m.name}"),
            ((measured > 0) & (located == 0), f"No detect of {m.name}"),
        ]:
            borrowed = "its figures rest on the other groups and the model."
            unknown = "this prior cannot place the group. The default prior can."
            rows.note(f"{fact}: {borrowed if pooled else unknown}", groups)
        blind |= located == 0
        mostly = (located > 0) & (located < (1 - MOSTLY_CENSORED) * measured - 1e-9)
        rows.note(
            f"Over {MOSTLY_CENSORED:.0%} of {m.name} is censored, so much rests on the line "
            "holding below the detection limits.",
            mostly,
        )
        rows.note(
            f"Every result for {m.name} is the same, so the group has no correlation and says "
            "nothing of a slope.",
            tied[k],
        )
        withheld[[name.startswith("correlation") for name in rows.quantities]] |= tied[k]
    lent = "the other groups" if pooled and len(count) > 1 else "the prior"
    rows.note(f"One row: its spread and slope come from {lent}.", (count == 1) & ~blind)
    few = (count > 1) & (count < FEW_ROWS) & ~blind
    rows.note(f"Under {FEW_ROWS} rows: much comes from {lent}.", few)
    return withheld if pooled else withheld | blind
