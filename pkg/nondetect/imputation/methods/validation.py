"""Hide measured jobs, impute them, and compare with what was measured."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from nondetect.errors import InputError
from nondetect.imputation.inputs.model import JobModel
from nondetect.imputation.inputs.tree import JobTree
from nondetect.imputation.methods.exact import TreePosterior
from nondetect.imputation.methods.matrix import SOURCE, labels
from nondetect.measurements import Bools, Floats, Ints
from nondetect.records import record
from nondetect.results.notes import Note
from nondetect.results.table import Rows, quantile_levels

VALIDATIONS = ("holdout", "kfold")
HELD_SHARE = 50 / 239  # as in the paper
FEWEST_JOBS = 5
MOST_UNSCORED = 0.05  # of the hidden means
LOWEST_UNSCORED = Note(
    "unscored",
    "Many hidden jobs have no detects. Without these lowest jobs, the errors would mislead.",
)


@record
@dataclass(frozen=True, eq=False)
class Validation:
    """For each hidden sample mean, on the model's scale.

    Attributes:
        held: Its place in the evidence.
        predicted: (estimate, lower, upper) x mean. The interval allows for sampling error.
        unscored: How many more were hidden whose data only bound their mean.
        hidden: Which of the evidence was hidden at some time.
    """

    description: str
    held: Ints
    observed: Floats
    predicted: Floats
    parent_mean: Floats
    unscored: int
    hidden: Bools | None = None

    @classmethod
    def of(cls, problem: JobModel, kind: str, folds: int, level: float, seed: int) -> Self:
        evidence = problem.evidence
        # A job's data at all times are hidden together.
        job, jobs = pd.factorize(pd.Series([path[: problem.depth] for path in evidence.paths]))
        if len(jobs) < FEWEST_JOBS:
            raise InputError(f"Validation needs at least {FEWEST_JOBS} jobs with data.")
        order = np.random.default_rng(seed).permutation(len(jobs))
        if kind == "holdout":
            # The paper hides the jobs with one measurement first.
            order = order[np.argsort(np.bincount(job, evidence.n)[order] > 1, kind="stable")]
            parts = [order[: round(HELD_SHARE * len(jobs))]]
            description = f"Hold-out validation of {len(parts[0]):,} of {len(jobs):,} jobs"
        else:
            parts = np.array_split(order, min(folds, len(jobs)))
            description = f"{len(parts)}-fold validation of {len(jobs):,} jobs"
        tree = JobTree.of(evidence.paths + problem.opinions.paths)
        nodes, (mean, variance) = tree.find(evidence.paths), evidence.sample_means()
        predicted, baseline = np.full((len(mean), 3), np.nan), np.empty(len(mean))
        for part in parts:
            hidden = np.isin(job, part)
            rest = TreePosterior.of(replace(problem, evidence=evidence.take(~hidden)))
            noise = np.bincount(nodes, np.nan_to_num(variance), len(tree))
            noisy = rest.marginals(tree)[0].blurred(noise)
            predicted[hidden] = noisy.quantiles(quantile_levels(level))[nodes[hidden]]
            known = np.where(np.isnan(mean), evidence.mean, mean)
            baseline[hidden] = _parent_means(tree, nodes, known, hidden)
        hidden = ~np.isnan(predicted[:, 0])
        held = np.flatnonzero(hidden & ~np.isnan(mean))
        if not len(held):
            raise InputError("No hidden job has a detect to compare with. Use `validate=kfold`.")
        unscored = int(hidden.sum()) - len(held)
        return cls(
            description, held, mean[held], predicted[held].T, baseline[held], unscored, hidden
        )

    @property
    def covered(self) -> Bools:
        return (self.predicted[1] <= self.observed) & (self.observed <= self.predicted[2])

    @property
    def has_errors(self) -> bool:
        """Whether the means that could be scored are enough to stand for all that were hidden."""
        return self.unscored <= MOST_UNSCORED * (self.unscored + len(self.held))

    def rows(self) -> list[Rows]:
        parts = []
        for method, guess in (("exact", self.predicted[0]), ("parent_mean", self.parent_mean)):
            rows, error = Rows.empty(method, ["coverage", "bias", "rmse"]), guess - self.observed
            if self.has_errors:
                rows.fill("bias", estimate=error.mean())
                rows.fill("rmse", estimate=np.sqrt((error**2).mean()))
            else:
                rows.note(LOWEST_UNSCORED, quantities=["bias", "rmse"])
            parts.append(rows)
        parts[0].fill("coverage", estimate=self.covered.mean())
        parts[1].note(Note(SOURCE, "The parent's mean has no interval."), quantities=["coverage"])
        count = Rows.empty("data", ["n_validated"])
        count.fill("n_validated", estimate=len(self.held))
        return [count, *parts]

    def table(self, problem: JobModel) -> pd.DataFrame:
        values = problem.family.from_scale(
            np.vstack([self.observed, self.predicted, self.parent_mean])
        )
        names = ["observed", "estimate", "lower", "upper", "parent_mean"]
        return pd.DataFrame(
            labels([problem.evidence.paths[i] for i in self.held], problem.columns)
            | dict(zip(names, values, strict=True))
            | {"measurements": problem.evidence.n[self.held].astype(int), "covered": self.covered}
        )


def _parent_means(tree: JobTree, nodes: Ints, mean: Floats, hidden: Bools) -> Floats:
    """The plain average of the job means that remain in the nearest group that has any."""
    count, total = tree.totals(nodes[~hidden]), tree.totals(nodes[~hidden], mean[~hidden])
    group = nodes[hidden]
    for _ in tree.layers:
        group = np.where(count[group] > 0, group, tree.parent[group])
    return total[group] / count[group]
