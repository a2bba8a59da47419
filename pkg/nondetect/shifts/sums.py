"""The weighted sum of intervals, and the changes of grouping that go with it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.reading.decibels import in_decibels
from nondetect.reading.units import converted

DIGITS = 13  # Sums are rounded, so that the order of the rows cannot part two equal results.


def weighted_sums(
    data: Measurements, into: Ints, weights: Floats, incomplete: Bools | bool = False
) -> Measurements:
    """One measurement for each value of `into`, with the group and the number of its first row.

    A non-detect adds nothing to the lower end, and its detection limit to the upper. Decibels add
    as energy.

    Args:
        into: The sum that each row goes into, numbered from 0 without gaps.
        incomplete: The sums that lack a term, and so have no upper end.
    """
    noise = in_decibels(data)[data.group]
    _, first = np.unique(into, return_index=True)

    def added(ends: Floats) -> Floats:
        terms = np.where(np.isneginf(ends) | (weights == 0), 0, ends)
        terms[noise] = 10 ** (ends[noise] / 10)
        total = np.bincount(into, weights * terms).astype(float)
        with np.errstate(divide="ignore"):
            total[noise[first]] = 10 * np.log10(total[noise[first]])
        return _rounded(total)

    if zeros := int((data.detected & (data.upper == 0) & (np.bincount(into)[into] > 1)).sum()):
        data = remarking(
            data,
            f"Zeros were added as true zeros ({zeros:,}). If they are non-detects, give `limit`.",
        )
    seen = np.bincount(into, ~data.below & (weights > 0)) > 0
    return replace(
        data.take(first),
        lower=np.where(seen, added(data.lower), -np.inf),
        upper=np.where(incomplete, np.inf, added(data.upper)),
        joined=data.joined + len(data) - len(first),
    )


def _rounded(values: Floats) -> Floats:
    with np.errstate(all="ignore"):
        scale = 10 ** (DIGITS - np.ceil(np.log10(np.abs(values))))
        return np.where(np.isfinite(values * scale), np.round(values * scale) / scale, values)


def combinations(*codes: Ints) -> Ints:
    """A number for each different combination of codes, from 0 without gaps."""
    found = np.zeros(len(codes[0]), np.intp)
    for code in codes:
        found = pd.factorize(found * (int(code.max(initial=0)) + 1) + code, sort=True)[0]
    return found


def leaving_out(data: Measurements, unwanted: Bools, reason: str) -> Measurements:
    """The reason completes "Left out: 3 ..."."""
    left_out = Counter(data.left_out) + Counter({reason: int(unwanted.sum())})
    return replace(data.take(~unwanted), left_out=dict(left_out))


def remarking(data: Measurements, *remarks: str) -> Measurements:
    """With sentences on which the figures depend."""
    return replace(data, remarks=(*data.remarks, *remarks), assumed=(*data.assumed, *remarks))


def units_of(data: Measurements) -> NDArray[Any]:
    return np.array([data.unit_of(group) for group in range(data.n_groups)], object)


def with_units(data: Measurements, units: NDArray[Any]) -> Measurements:
    """Only the names change."""
    known = set(units) - {""}
    return replace(data, units=units, unit=known.pop() if len(known) == 1 else "")


def rescaled(data: Measurements, factors: Floats, units: NDArray[Any]) -> Measurements:
    """Each row times its factor, in its group's new unit."""
    lower, upper = (converted(ends, factors) for ends in (data.lower, data.upper))
    return with_units(replace(data, lower=lower, upper=upper), units)


def groups_without(data: Measurements, label: str) -> Ints:
    """The group that each would be part of if one grouping column were ignored."""
    codes = [pd.factorize(x)[0] for name, x in data.labels.items() if name != label]
    return combinations(np.zeros(data.n_groups, np.intp), *codes)


def merged(data: Measurements, label: str) -> Measurements:
    """Without one grouping column. The groups that it parted must have the same unit."""
    whole = groups_without(data, label)
    _, first = np.unique(whole, return_index=True)
    labels = {name: x[first] for name, x in data.labels.items() if name != label}
    units = np.full(len(first), "", object)
    np.maximum.at(units, whole, units_of(data))
    found = replace(data, group=whole[data.group], labels=labels, faults={}, aside={})
    faults = {int(whole[group]): why for group, why in data.faults.items()}
    found = with_units(found, units)
    return found.without_groups(faults) if faults else found


def with_more_groups(
    data: Measurements,
    more: Measurements,
    labels: Mapping[str, NDArray[Any]],
    units: Sequence[str],
) -> Measurements:
    """`more` are worked out from rows that `data` already counts. Their groups start from 0."""
    both = replace(
        data,
        lower=np.concatenate([data.lower, more.lower]),
        upper=np.concatenate([data.upper, more.upper]),
        row=np.concatenate([data.row, more.row]),
        group=np.concatenate([data.group, more.group + data.n_groups]),
        labels={name: np.concatenate([x, labels[name]]) for name, x in data.labels.items()},
        factors=None if data.factors is None else np.append(data.factors, np.ones(len(more))),
        joined=data.joined - len(more),
    )
    return with_units(both, np.array([*units_of(data), *units], object))
