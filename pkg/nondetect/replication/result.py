"""The result of `replicate`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from nondetect.errors import InputError
from nondetect.records import record
from nondetect.replication.inputs.pasted import Change
from nondetect.results.draws import Draws, not_converged
from nondetect.results.notes import Note
from nondetect.results.outlook import UNFINISHED
from nondetect.results.result import BayesianResult
from nondetect.results.sampling import Recipe, Run
from nondetect.results.table import Rows, long_table

CRITERIA = ("Dhat", "pD", "DIC", "pV", "DIC_pV")
PUBLISHED = "published"  # the code of the notes that begin so:
NO_DRAWS_YET = "UNFINISHED: interrupted before burn-in was over, so there are no draws."
AGREES, DIFFERS = "Reproduces the published", "Differs from the published"


@record
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Replication(BayesianResult):
    """A published model, run in JAGS.

    Attributes:
        dialect: bugs or jags; None if nothing showed which and it made no difference.
        changes: What was translated, each with the user's line and the reason.
        comparison: A row for each figure of `against`, with its verdict.
        lines: For each line of `code`, the user's line that it came from, or 0.
        fixed: The monitored nodes whose values the data fix.
        interrupted: Whether Ctrl-C came before there were draws.
    """

    wording = "nondetect.replication.wording:REPLICATION"
    public = ("dialect", "changes", "comparison")

    recipe: Recipe
    run: Run | None
    dialect: str | None
    changes: Sequence[Change]
    comparison: pd.DataFrame | None
    lines: Sequence[int]
    account: Sequence[str]
    remarks: Sequence[str]
    has_dic: bool
    fixed: Sequence[str] = ()
    interrupted: bool = False

    @property
    def code(self) -> str:
        """The model that JAGS ran."""
        return self.recipe.model.code

    def draws(self) -> Draws:
        if not self.run:
            not_run = "The model was translated but not run, so there are no draws."
            raise InputError(NO_DRAWS_YET if self.interrupted else not_run)
        return Draws(self.run.draws)

    def recipes(self) -> Mapping[str, Recipe]:
        return {"": self.recipe}


def tabulate(
    run: Run | None, level: float, comparison: pd.DataFrame | None, dhat: float | None
) -> pd.DataFrame:
    """`dhat` is the deviance at the posterior means, or None if DIC is not wanted."""
    if not run:
        return long_table([Rows.empty("jags", [])])
    parts = [rows := run.rows("jags", level)]
    if comparison is not None:
        for verdict, opening in (("differs", DIFFERS), ("reproduced", AGREES)):
            for node, figures in comparison[comparison["verdict"] == verdict].groupby("quantity"):
                said = Note(PUBLISHED, f"{opening} {', '.join(figures['figure'])}.")
                rows.note(said, quantities=[str(node)])
    if dhat is not None:
        parts.append(criteria := _criteria(rows, dhat))
        if not run.diagnoses["deviance"].converged:
            criteria.note(not_converged(run.length))
        if run.ended and run.ended.code == UNFINISHED:
            criteria.note(run.ended)
    return long_table(parts)


def _criteria(rows: Rows, dhat: float) -> Rows:
    criteria = Rows.empty("jags", CRITERIA)
    mean, pv = rows.get("deviance", "mean"), rows.get("deviance", "sd") ** 2 / 2
    dhat = dhat if math.isfinite(dhat) else math.nan
    figures = {
        "Dhat": dhat,
        "pD": mean - dhat,
        "DIC": 2 * mean - dhat,
        "pV": pv,
        "DIC_pV": mean + pv,
    }
    for name, figure in figures.items():
        criteria.fill(name, estimate=figure)
    if math.isnan(dhat):
        criteria.note(
            "As in BUGS, there is no pD where the data depend directly on a discrete unknown, or "
            "are impossible at the posterior means. Compare models by DIC_pV.",
            quantities=["Dhat", "pD", "DIC"],
        )
    criteria.note(
        "pV is half the variance of the deviance, as R2jags and jagsUI give it.",
        quantities=["pV", "DIC_pV"],
    )
    return criteria
