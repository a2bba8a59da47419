"""`regress`."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack, cast

from nondetect.errors import InputError
from nondetect.families import LOGNORMAL, NORMAL, Dist
from nondetect.options import Amount, Choice, Column, Count, InputFile, Text, choice, split
from nondetect.options.shared import ExposureLimit, Level
from nondetect.reading import Source, chosen_part, open_table
from nondetect.reading.variables import Kind
from nondetect.reading.words import folded
from nondetect.regression.inputs.agents import Agents
from nondetect.regression.inputs.columns import Chemical
from nondetect.regression.inputs.data import RegressionData
from nondetect.regression.inputs.line import Line
from nondetect.regression.inputs.model import RESIDUAL_SDS, STRUCTURES
from nondetect.regression.inputs.priors import PRIORS, VARIANCE_PRIORS, PriorChoice
from nondetect.regression.methods.choosing import METHODS, SAMPLERS, fit_methods
from nondetect.regression.result import MOST_IMPUTATIONS, Regression
from nondetect.results.formats import to_csv
from nondetect.results.outputs import OutputFile
from nondetect.results.sampling import Sampling
from nondetect.results.table import check_labels
from nondetect.shifts.options import PairedOptions, SampleOptions
from nondetect.verbs import verb

MOST_PREDICTORS, MOST_ROWS = 10, 2_000_000

OfY = partial(Column, section="reading")
OfX = partial(Column, section="reading", many=True)


@verb(
    completed=OutputFile(
        "Write completed data sets, for multiple imputation, to this CSV file.",
        lambda result, given: to_csv(result.completed(given["imputations"])).encode(),
    ),
    save_prior=OutputFile(
        "Write the fitted line to this JSON file, to be the prior for other data.",
        lambda result, _: result.line().to_json().encode(),
    ),
)
def regress(
    data: Annotated[
        Source,
        InputFile("A file or a DataFrame, with a column or with rows for each chemical."),
    ],
    /,
    *,
    y: Annotated[str, Column("The chemical to estimate: a column, or an analyte.", section="main")],
    x: Annotated[
        Sequence[str],
        Column("The chemicals that predict it.", section="main", many=True),
    ],
    group: Annotated[
        Sequence[str],
        Column("Columns that divide the rows into exposure groups.", section="main", many=True),
    ] = (),
    covariates: Annotated[
        Sequence[str],
        Column("Other predictors, which are not logged: numbers, dates or categories.", many=True),
    ] = (),
    categorical: Annotated[
        Sequence[str], Column("Covariates that are categories, though coded as numbers.", many=True)
    ] = (),
    structure: Annotated[
        Sequence[str],
        Choice(
            "One or more of hierarchical (the default with groups), common_slope, common_line (the "
            "default without) and intercept_only; or all. Several are ranked.",
            STRUCTURES,
            many=True,
        ),
    ] = (),
    residual_sd: Annotated[
        str,
        Choice(
            "each, for a scatter about the line that differs between groups, or common, for one "
            "that all share, as in an ordinary mixed model.",
            RESIDUAL_SDS,
        ),
    ] = "each",
    method: Annotated[
        Sequence[str],
        Choice(
            "One or more of gibbs, jags, and for the common line mle, nada and drop. "
            "kendall gives the rank correlation.",
            METHODS,
            many=True,
        ),
    ] = ("gibbs",),
    prior: Annotated[
        str | os.PathLike[str] | Regression,
        InputFile(
            "default, which pools groups and is scaled by the data; groth; or an earlier "
            "result, or a file from save_prior, whose line becomes the prior."
        ),
    ] = "default",
    variance_prior: Annotated[
        str,
        Choice("inverse_gamma, or uniform on the logs of GSDs from 1.01 to 12.", VARIANCE_PRIORS),
    ] = "inverse_gamma",
    oel: ExposureLimit = None,
    dist: Dist = None,
    x_dist: Annotated[
        Sequence[str],
        Text("lognormal or normal for each x, as `dist` is for y.", many=True),
    ] = (),
    predict: Annotated[
        Source | None,
        InputFile("A file or DataFrame of new rows. Adds a prediction of y for each."),
    ] = None,
    imputations: Annotated[
        int, Count("The number of data sets in `completed`.", 1, MOST_IMPUTATIONS, section="output")
    ] = 20,
    value: Annotated[
        str | None,
        Column(
            "For a table with a row for each chemical, which needs `sample`: its column of "
            "results, if several could be.",
            section="reading",
        ),
    ] = None,
    y_flag: Annotated[
        str | None,
        OfY("A column of signs or qualifiers for y, or one that is true for a non-detect."),
    ] = None,
    x_flag: Annotated[Sequence[str], OfX("The same for each x.")] = (),
    y_detected: Annotated[str | None, OfY("A column that is true where y was detected.")] = None,
    x_detected: Annotated[Sequence[str], OfX("The same for each x.")] = (),
    y_limit: Annotated[
        str | float | None,
        Amount(
            "The detection limit of y: a column, or one number for all rows.", section="reading"
        ),
    ] = None,
    x_limit: Annotated[
        Sequence[str | float], Amount("The same for each x.", section="reading", many=True)
    ] = (),
    y_unit: Annotated[str | None, OfY("The unit of y: a column, or a unit such as ppb.")] = None,
    x_unit: Annotated[Sequence[str], OfX("The same for each x.")] = (),
    y_limit_unit: Annotated[
        str | None, OfY("The unit of y's detection limits, if it differs: a column or a unit.")
    ] = None,
    x_limit_unit: Annotated[Sequence[str], OfX("The same for each x.")] = (),
    level: Level = 0.95,
    sampling: Sampling,
    **reading: Unpack[PairedOptions],
) -> Regression:
    """Predict one chemical from others, when any of them may be censored or missing."""
    if (predict is not None or oel is not None) and not set(method) & set(SAMPLERS):
        raise InputError("`oel` and `predict` need the method gibbs or jags.")
    table = chosen_part(open_table(data, reading), reading)
    if len(table.row) > MOST_ROWS:
        raise InputError(f"regress takes at most {MOST_ROWS:,} rows. Choose some with `where`.")
    both = {"to_unit": reading.get("to_unit"), "filled": reading.get("filled")}
    of_x = {"flag": x_flag, "detected": x_detected, "unit": x_unit, "limit_unit": x_limit_unit}
    of_y = {"flag": y_flag, "detected": y_detected, "unit": y_unit, "limit_unit": y_limit_unit}
    each_x = {key: table.names(given, keep_empty=True) for key, given in of_x.items()}
    dists = [choice("`x_dist`", each, (LOGNORMAL.name, NORMAL.name)) for each in split(x_dist)]
    chemicals = Chemical.each("x", table.names(x), **each_x, limit=x_limit, dist=dists, **both)
    if not 0 < len(chemicals) <= MOST_PREDICTORS:
        raise InputError(f"`x` must name from 1 to {MOST_PREDICTORS} chemicals.")
    chemicals += Chemical.each("y", [y], **of_y, limit=y_limit, dist=dist, **both)
    groups = table.find_all(group)
    kinds: dict[str, Kind | None] = dict.fromkeys(table.find_all(covariates))
    kinds |= dict.fromkeys(table.find_all(categorical), "category")
    names = [table.named(c.column) or folded(c.column) for c in chemicals] + [*groups, *kinds]
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(f'"{min(twice)}" can be only one of y, x, a covariate and a group.')
    sums = {key: x for key, x in reading.items() if key in SampleOptions.__optional_keys__}
    agents = Agents.of(table, chemicals, value, cast(SampleOptions, sums))
    problem = RegressionData.read(agents, kinds, groups, oel, level)
    check_labels(problem.labels, own=["structure", "row"])

    structures = _structures(structure, problem)
    chosen_prior = _prior(prior, variance_prior, residual_sd, problem)
    parts, posteriors = fit_methods(problem, structures, method, chosen_prior, sampling)
    result = Regression.of(problem, parts, posteriors, structures, chosen_prior, sampling)
    return result if predict is None else result.with_predictions(predict)


def _structures(given: Sequence[str], problem: RegressionData) -> list[str]:
    possible = STRUCTURES if problem.y.n_groups > 1 else ("common_line", "intercept_only")
    named = given or possible[:1]
    # With one group, the structures that differ only between groups are the common line.
    return list(dict.fromkeys(name if name in possible else "common_line" for name in named))


def _prior(
    given: str | os.PathLike[str] | Regression,
    variances: str,
    residual_sd: str,
    problem: RegressionData,
) -> PriorChoice:
    on_logs = all(family.on_logs for family in problem.families)
    if not on_logs and (str(given).lower() != "default" or variances != "inverse_gamma"):
        raise InputError(
            "That prior is about logs. For decibels and other normal data, leave out `prior` and "
            "`variance_prior`."
        )
    if isinstance(given, Regression):
        line = given.line()
    elif str(given).lower() not in PRIORS and (
        Path(str(given)).suffix or Path(str(given)).exists()
    ):
        line = Line.read(Path(str(given)))
    else:
        return PriorChoice(
            choice("`prior`", given, PRIORS), variances, None, residual_sd, scaled=True
        )
    line.check([m.name for m in problem.measured], [m.unit for m in problem.measured])
    return PriorChoice("default", variances, line, residual_sd, scaled=True)
