"""The result of `regress`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from nondetect.errors import InputError
from nondetect.options import listed, whole_number
from nondetect.options.kinds import is_file
from nondetect.reading import Source, read_table
from nondetect.records import record
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.inputs.line import Line
from nondetect.regression.inputs.priors import PriorChoice
from nondetect.regression.methods import completion, prediction, quantities
from nondetect.regression.methods.choosing import Part
from nondetect.regression.methods.jags import build_model
from nondetect.regression.methods.posterior import Structure, StructurePosterior
from nondetect.results.draws import Draws
from nondetect.results.notes import with_note_text
from nondetect.results.result import BayesianResult
from nondetect.results.sampling import Recipe, Sampling
from nondetect.results.table import COLUMNS, VERDICT, grouping_columns, with_verdicts

MOST_IMPUTATIONS = 1000


@record
@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Regression(BayesianResult):
    """Draws, predictions and plots come from the first structure and sampler that were named."""

    wording = "nondetect.regression.wording:REGRESSION"

    problem: RegressionData
    parts: Sequence[Part]
    posteriors: Sequence[StructurePosterior]
    structures: Sequence[str]
    prior: PriorChoice
    sampling: Sampling

    @classmethod
    def of(
        cls,
        problem: RegressionData,
        parts: Sequence[Part],
        posteriors: Sequence[StructurePosterior],
        structures: Sequence[str],
        prior: PriorChoice,
        sampling: Sampling,
    ) -> Self:
        several = len({posterior.structure.name for posterior in posteriors}) > 1
        table = _joined([part.table(problem, several) for part in parts])
        if verdicts := [each.assessment.verdicts for each in posteriors if each.assessment]:
            table = with_verdicts(table, np.concatenate(verdicts))
        return cls(
            title=f"{problem.y.name} on {', '.join(problem.x_names)}: censored regression"
            + (" of logs" if all(family.on_logs for family in problem.families) else ""),
            table=table,
            level=problem.level,
            problem=problem,
            parts=parts,
            posteriors=posteriors,
            structures=structures,
            prior=prior,
            sampling=sampling,
        )

    @property
    def _posterior(self) -> StructurePosterior:
        if not self.posteriors:
            raise InputError(self.problem.obstacle() or "This needs the method gibbs or jags.")
        return self.posteriors[0]

    def predict(self, data: Source, group: str | Sequence[str] | None = None) -> pd.DataFrame:
        """The y of each new row, with its prediction interval.

        Args:
            data: New rows with the columns of the fit or, for one x, a list like `[300, "<100"]`.
            group: The group of every row: a label for each grouping column. A row whose group is
                not given, or was not in the data, is taken to be from a new group.
        """
        return with_note_text(self._predictions(data, group))

    def _predictions(self, data: Source, group: str | Sequence[str] | None) -> pd.DataFrame:
        table, problem = read_table([data] if _is_one_value(data) else data), self.problem
        table = replace(table, date_order=problem.table.date_order)
        columns = dict(table.columns)
        if list(columns) == ["value"] and len(problem.x_names) == 1:
            columns = {problem.x_names[0]: columns["value"]}
        if group is not None:
            if len(listed(group)) != len(problem.labels):
                raise InputError(f"group needs a label for each of: {list(problem.labels)}.")
            for name, label in zip(problem.labels, listed(group), strict=True):
                columns[name] = pa.repeat(str(label), len(table.row))
        return prediction.predictions(self._posterior, problem, replace(table, columns=columns))

    def with_predictions(self, data: Source) -> Self:
        rows = self._predictions(data, None).astype({"row": "str"})
        if "structure" in self.table:
            rows["structure"] = self._posterior.structure.name
        return replace(self, table=_joined([self.noted, rows]))

    def completed(self, imputations: int = 20) -> pd.DataFrame:
        """Copies of the data with every censored or missing value drawn, numbered by `imputation`.

        Analyse each copy alone, and combine the results by Rubin's rules.
        """
        count = whole_number("imputations", imputations, 1, MOST_IMPUTATIONS)
        return completion.completed(self._posterior, count)

    def line(self) -> Line:
        """The line of a new group, as a prior: it is as wide as groups differ."""
        posterior, problem = self._posterior, self.problem
        if posterior.structure.name == "intercept_only" or problem.covariates:
            raise InputError("Only a line with a slope and no covariates can serve as a prior.")
        if not all(family.on_logs for family in problem.families):
            raise InputError("Only a line between logs can serve as a prior.")
        group = np.array([prediction.NEW if posterior.structure.groups > 1 else 0])
        draws, rng = posterior.parameters.spaced(10**5), np.random.default_rng(self.sampling.seed)
        lines, _ = prediction.group_parameters(posterior, draws, group, rng)
        plain = np.array(list(quantities.coefficients(problem, lines[-1, :, 0]).values()))
        names, units = [m.name for m in problem.measured], [m.unit for m in problem.measured]
        return Line(plain.mean(axis=1), np.cov(plain), names, units)

    def draws(self) -> Draws:
        return self._posterior.draws()

    def recipes(self) -> Mapping[str, Recipe]:
        found = {}
        for name in self.structures:
            model = build_model(Structure.of(name, self.problem, self.prior).model, self.sampling)
            runs = (
                p.run for p in self.posteriors if (p.structure.name, p.method) == (name, "jags")
            )
            key = name if len(self.structures) > 1 else ""
            found[key] = Recipe.of(model, self.sampling, next(runs, None))
        return found


def _joined(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    judged = [VERDICT] if tables[0].columns[-1] == VERDICT else []
    labels = grouping_columns(table.drop(columns=judged))
    table = table[[*labels, *COLUMNS, *judged]].fillna(dict.fromkeys(judged, ""))
    return table.astype(dict.fromkeys(labels, "str"))


def _is_one_value(data: object) -> bool:
    """Such as 300 or "<100", which is no file."""
    return isinstance(data, Real) or (
        isinstance(data, str)
        and re.match(r"\s*[<>]?\s*[\d.]+(?![^\s])", data) is not None
        and not is_file(data)
    )
