"""Time-weighted averages over a shift, or over a short-term exposure limit's own period."""

from dataclasses import replace

import numpy as np

from nondetect.errors import InputError
from nondetect.measurements import Bools, Floats, Ints, Measurements
from nondetect.reading.decibels import in_decibels
from nondetect.shifts.amounts import DAY, LEAST_SAMPLED, SHIFT, in_words
from nondetect.shifts.limits import LimitTable
from nondetect.shifts.overlaps import time_sampled
from nondetect.shifts.sums import (
    combinations,
    leaving_out,
    remarking,
    units_of,
    weighted_sums,
    with_more_groups,
)
from nondetect.shifts.timing import Timing
from nondetect.words import amount, counted

LONGEST_SHORT_TERM = 120  # minutes
MOST_SAMPLED = 2  # times a short-term period; a longer sample would hide the peak
TOO_BRIEF = "sampled too briefly to stand for the period"


def averaged(
    data: Measurements,
    sample: Ints,
    timing: Timing,
    periods: Floats,
    overlap: str | None,
    copied: Bools,
) -> tuple[Measurements, Measurements]:
    """The averages that can stand for their group's period, and those that cannot.

    Args:
        sample, timing: Of each row.
        periods: Of each group, in minutes.
        overlap: The option.
        copied: The rows that are in a short-term group too, so are not lost if left out here.
    """
    period, minutes = periods[data.group], timing.minutes
    # Two peaks on one day are two samples, but three tubes of five minutes are one.
    whole_peak = (period < LONGEST_SHORT_TERM) & (minutes > period / 2)
    into = combinations(data.group, sample, np.where(whole_peak, 1 + np.arange(len(data)), 0))
    sampled, included = time_sampled(timing, into, period == SHIFT, overlap)
    if (wrong := (period == SHIFT) & (sampled[into] > DAY)).any():
        raise InputError(
            f"row {data.row[wrong.argmax()]}: its shift was sampled for "
            f"{in_words(sampled[into[wrong.argmax()]])}, which is over a day. Check the unit of "
            "`duration`, add the date to `sample`, or give another `period`."
        )
    data = _without(data, included, copied, "within a longer sample of their shift")
    into, minutes, period = into[~included], minutes[~included], period[~included]
    added = np.bincount(into, minutes)
    longer = np.where(period == SHIFT, np.maximum(1, sampled[into] / SHIFT), 1)
    sums = weighted_sums(data, into, minutes / added[into] * longer)
    untimed = np.bincount(into, np.isnan(timing.start[~included])) > 0
    in_turn = untimed & (np.bincount(into) > 1) & (sampled == added)
    period = periods[sums.group]
    brief = sampled < LEAST_SAMPLED * period
    long = (period < LONGEST_SHORT_TERM) & (sampled > MOST_SAMPLED * period)
    elsewhere = np.bincount(into, ~copied[~included]) == 0
    kept = _without(sums, brief, elsewhere, TOO_BRIEF)
    kept = leaving_out(kept, long[~brief], "sampled too long to show a short-term peak")
    emptied = np.flatnonzero((kept.count() == 0) & (sums.count() > 0)).tolist()
    faults = {group: _none_suits(periods[group]) for group in emptied}
    if not len(kept):
        raise InputError(faults[emptied[0]])
    used = ~brief & ~long
    kept = remarking(kept, *_remarks(kept, sampled[used], period[used], in_turn[used]))
    return replace(kept, faults={**kept.faults, **faults}), sums.take(~used & ~elsewhere)


def _without(data: Measurements, unwanted: Bools, elsewhere: Bools, reason: str) -> Measurements:
    """Those that are used `elsewhere` do not count as left out."""
    moved = unwanted & elsewhere
    rest = replace(data.take(~moved), joined=data.joined + int(moved.sum()))
    return leaving_out(rest, unwanted[~moved], reason)


def with_short_term(
    data: Measurements, minutes: Floats, table: LimitTable, limits: Floats, periods: Floats
) -> tuple[Measurements, Floats, Floats, Ints]:
    """An agent's second limit gets a group of its own, of the rows that are short enough.

    Also returns the places of the rows that were so copied.
    """
    if not (agent := table.agent_labels(data)):
        return data, limits, periods, np.zeros(0, np.intp)
    shortest = np.full(data.n_groups, np.inf)
    np.minimum.at(shortest, data.group, minutes)
    further = [
        (group, limit)
        for group, own in enumerate(table.of_groups(data))
        for limit in own[1:]
        if shortest[group] <= MOST_SAMPLED * limit.minutes
    ]
    if not further:
        return data, limits, periods, np.zeros(0, np.intp)
    groups = [group for group, _ in further]
    rows = [
        np.flatnonzero((data.group == group) & (minutes <= MOST_SAMPLED * limit.minutes))
        for group, limit in further
    ]
    labels = {name: x[groups] for name, x in data.labels.items()}
    labels[agent[0]] += np.array([f" ({in_words(x.minutes)})" for _, x in further], object)
    own = np.repeat(np.arange(len(rows)), [*map(len, rows)])
    more = replace(data.take(np.concatenate(rows)), group=own)
    return (
        with_more_groups(data, more, labels, units_of(data)[groups].tolist()),
        np.append(limits, [limit.in_unit_of(data, group) for group, limit in further]),
        np.append(periods, [limit.minutes for _, limit in further]),
        np.concatenate(rows),
    )


def cautions_on(unused: Measurements, limits: Floats) -> list[str]:
    """Name the highest of the samples that were set aside though they are above their limit."""
    ratio = unused.lower / limits[unused.group]
    if not (over := ratio > 1).any():
        return []
    top = int(np.where(over, ratio, 0).argmax())
    group = int(unused.group[top])
    name = f" of {unused.names[group]}" if unused.labels else ""
    return [
        f"Set aside for their duration, but above the exposure limit: "
        f"{counted(int(over.sum()), 'sample')}. The highest is row {unused.row[top]}{name}, at "
        f"{amount(float(f'{unused.lower[top]:.4g}'), unused.unit_of(group))}. Find its cause, "
        "and hold a brief sample against a short-term exposure limit."
    ]


def _none_suits(period: float) -> str:
    least = in_words(LEAST_SAMPLED * period)
    if period < LONGEST_SHORT_TERM:
        return (
            f"No sample lasted from {least} to {in_words(MOST_SAMPLED * period)}, so none can "
            f"stand for {in_words(period)}."
        )
    return (
        f"No sample lasted {least}, so none can stand for {in_words(period)}. Join consecutive "
        "ones with `sample`, or for a short-term exposure limit give `period=15 min`."
    )


def _remarks(data: Measurements, sampled: Floats, period: Floats, in_turn: Bools) -> list[str]:
    periods = " or ".join(in_words(each) for each in np.unique(period)[::-1])
    how = ", with decibels added as energy" if in_decibels(data).any() else ""
    said = [f"Results are time-weighted averages over {periods}{how}."]
    if partial := int((sampled < period).sum()):
        said.append(
            f"In {counted(partial, 'sample')}, unsampled time was taken to be like sampled time."
        )
    if (long := (period == SHIFT) & (sampled > SHIFT)).any():
        said.append(
            f"In {counted(int(long.sum()), 'shift')} of over 8 h (up to "
            f"{in_words(sampled[long].max())}), the average was raised in proportion to the time."
        )
    if added := int((long & in_turn).sum()):
        said[-1] += f" In {added:,} of them, several rows were taken to follow one another."
    return said
