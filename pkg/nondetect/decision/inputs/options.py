"""The options that `decide` and `audit` share, and the question that they pose."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import numpy as np
from scipy.special import ndtri

from nondetect.dataset import Dataset
from nondetect.decision.inputs.question import Past, Question, Range, Statistic
from nondetect.errors import InputError
from nondetect.families import Family
from nondetect.families.normal import LARGEST
from nondetect.measurements import Floats, Measurements
from nondetect.options import Number, Text, number, whole_number
from nondetect.reading.decibels import in_decibels
from nondetect.results.categories import AIHA, AIHA_MERGED, Categories
from nondetect.shifts.limits import is_table

SMOOTH = ("expostats", "uniform")
BANDED = ("banerjee", "area", "hewett")
MOST_CUTS = 20
MOST_FURTHER = 100


StatisticName = Annotated[
    str,
    Text("What is held against the exposure limit: p95, am, or another percentile such as p90."),
]
Cuts = Annotated[
    Sequence[float],
    Number(
        "The borders of the categories, as fractions of the exposure limit. By default AIHA's.",
        1e-12,
        1e12,
        many=True,
    ),
]
GmRange = Annotated[
    Sequence[float],
    Number("The least and the greatest GM, as multiples of the exposure limit.", many=True),
]
GsdRange = Annotated[Sequence[float], Number("The least and the greatest GSD.", many=True)]


def priors_named(names: Sequence[str], judged: bool) -> list[str]:
    if not names:
        return ["banerjee" if judged else "expostats"]
    if "all" in names:
        return [*BANDED, *SMOOTH] if judged else [*SMOOTH, *BANDED]
    if judged and not set(names) & set(BANDED):
        raise InputError(
            f"The {names[0]} prior has no place for a judgement or a scenario. "
            f"Leave out `prior`, or choose from: {', '.join(BANDED)}."
        )
    return list(names)


def statistic_named(given: object, on_logs: bool) -> Statistic:
    name = str(given).strip().casefold()
    if name in ("am", "mean"):
        return Statistic("am", "arithmetic mean", 0.5 if on_logs else 0.0, 2)
    if not re.fullmatch(r"p[5-9]\d(\.\d{1,3})?", name):
        raise InputError(
            f'`statistic` cannot be "{given}". Choose am, p95, or another percentile from p50 '
            "to p99.9."
        )
    ending = {"1": "st", "2": "nd", "3": "rd"}.get(name[-1], "th")
    return Statistic(name, f"{name[1:]}{ending} percentile", float(ndtri(float(name[1:]) / 100)))


def categories_for(cuts: Sequence[float], n_weights: int | None, banded: bool) -> Categories:
    """AIHA's five, unless four weights or an unweighted category prior ask for Banerjee's four."""
    if not cuts:
        if n_weights not in (None, 4, 5):
            raise InputError(
                f"The judgement needs 4 weights (categories 1-4) or 5 (categories 0-4), not "
                f"{n_weights}. For other categories, give `cuts`."
            )
        return AIHA_MERGED if n_weights == 4 or (n_weights is None and banded) else AIHA
    given = tuple(cuts)
    if not 0 < len(given) <= MOST_CUTS or any(low >= high for low, high in pairwise(given)):
        raise InputError(
            f"`cuts` must be 1 to {MOST_CUTS} increasing fractions of the exposure limit, "
            "such as 0.1,0.5,1."
        )
    if given[0] > 1 or (given[0] == 1 and 100 in given):
        raise InputError(
            "`cuts` are fractions of the exposure limit, not percentages: 10,50,100 is 0.1,0.5,1."
        )
    if n_weights not in (None, len(given) + 1):
        raise InputError(
            f"The judgement needs {len(given) + 1} weights, one more than the cuts, "
            f"not {n_weights}."
        )
    return AIHA if given == AIHA.cuts else Categories(given)


def posed(
    dataset: Dataset,
    categories: Categories,
    *,
    level: float,
    statistic: str,
    usual_cuts: bool,
    gm_range: Sequence[float],
    gsd_range: Sequence[float],
) -> Question:
    """From the options that `decide` and `audit` share."""
    assert dataset.oel is not None and dataset.over is not None
    on_logs = dataset.family.on_logs
    classified = statistic_named(statistic, on_logs)
    return Question(
        dataset.data,
        dataset.family.name,
        level,
        oel=dataset.oel,
        over=dataset.over,
        statistic=classified,
        categories=_for_noise(categories, usual_cuts, classified.name, dataset.data, dataset.oel),
        gm_range=_range_of("gm_range", gm_range, 0 if on_logs else -LARGEST),
        gsd_range=_range_of("gsd_range", gsd_range, 1 if on_logs else 0),
    )


def with_limits(dataset: Dataset, oel: float | str) -> Dataset:
    """Without the groups that have no exposure limit."""
    unlimited = np.isnan(np.array(dataset.oel))[dataset.data.group]
    where = (
        "the table of exposure limits" if is_table(oel, dataset.table) else f'the column "{oel}"'
    )
    rest = dataset.setting_aside(
        unlimited, f"has no exposure limit. Give its group one in {where}."
    )
    # One sentence for all, since an export may have hundreds of agents that nobody asked about.
    said = f"It has no exposure limit. Give it one in {where}."
    faults = {**rest.data.faults, **dict.fromkeys(dataset.unlimited, said)}
    return replace(rest, responses=[replace(rest.data, faults=faults)])


def _for_noise(
    categories: Categories, usual: bool, statistic: str, data: Measurements, limits: Floats
) -> Categories:
    """If all is in decibels against one limit, the `usual` categories are of sound energy."""
    noise = in_decibels(data) & ~np.isin(np.arange(data.n_groups), list(data.faults))
    if statistic == "am" and noise.any():
        raise InputError(
            "The mean of decibels understates the average sound energy. Use a percentile, or "
            "give the results as doses, in percent of the exposure limit."
        )
    if (limits <= 0).any():
        raise InputError("`oel` must be a positive number, since categories are fractions of it.")
    if usual and in_decibels(data).all() and len(known := set(limits[limits > 0])) == 1:
        return categories.in_decibels(number("An exposure limit in decibels", known.pop(), 20))
    return categories


def _range_of(option: str, given: Sequence[float], above: float) -> Range | None:
    if not given:
        return None
    ends = [number(f"Each end of `{option}`", end, above, LARGEST) for end in given]
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"`{option}` must be two numbers, the lower one first.")
    return ends[0], ends[1]


def error_range(ends: Sequence[float], family: Family) -> Range | None:
    if not ends:
        return None
    if len(ends) > 2 or not 0 <= ends[0] <= ends[-1] < 1:
        raise InputError(
            "`error_cv` must be a fraction from 0 to below 1, such as 0.2 for 20%, or a range of "
            "two, the lower one first."
        )
    if not family.on_logs:
        raise InputError("`error_cv` is in proportion to the value: it needs lognormal data.")
    return (ends[0], ends[-1]) if ends[-1] > 0 else None


def past_study(figures: Sequence[float], family: Family) -> Past | None:
    if not figures:
        return None
    if len(figures) != 3:
        raise InputError(
            "`past` must be three numbers: GM, GSD and n (normal data: mean, SD and n)."
        )
    n = whole_number("The n of `past`", figures[2], 2, 10**6)
    if not family.on_logs:
        mean = number("The mean of `past`", figures[0], -LARGEST, LARGEST)
        return Past(mean, number("The SD of `past`", figures[1], 0, LARGEST), n)
    gm, gsd = number("The GM of `past`", figures[0], 0), number("The GSD of `past`", figures[1], 1)
    return Past(np.log(gm), np.log(gsd), n)
