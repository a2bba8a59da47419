"""Sums over agents: totals of congeners, and the index of a mixture."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nondetect.errors import InputError, about
from nondetect.measurements import Floats, Ints, Measurements
from nondetect.reading import Table
from nondetect.reading.decibels import in_decibels
from nondetect.reading.words import folded, words
from nondetect.shifts.limits import LimitTable, is_table, name_key, table_from
from nondetect.shifts.options import DataOptions
from nondetect.shifts.sums import (
    combinations,
    groups_without,
    leaving_out,
    merged,
    remarking,
    weighted_sums,
    with_more_groups,
)
from nondetect.words import counted, joined, some

INDEX = "index"  # the unit of a mixture, whose limit is 1
ALREADY_A_SUM = re.compile(r"(total|sum|σ|∑)\b|.*\b(total|sum)\)?$")  # noqa: RUF001


def total_column(
    table: Table, options: DataOptions, by: Sequence[str], sample: Sequence[str]
) -> str | None:
    """Several columns of results are grouped as "analyte", and a row of them is a sample."""
    if not (given := options.get("total")):
        if options.get("factors") is not None:
            raise InputError("`factors` are the weights of a sum. Name its column with `total`.")
        return None
    if len(table.names(options.get("value"))) > 1:
        if folded(given) != "analyte" or table.named(given):
            raise InputError("To add up several columns of results, give `total=analyte`.")
        return "analyte"
    if (total := table.find(given)) in (*by, *sample):
        raise InputError(f'"{total}" is added up by `total`, so it cannot be in `by` or `sample`.')
    if not sample:
        raise InputError("`total` adds up the rows of each sample. Name its columns with `sample`.")
    return total


def limits_of_totals(data: Measurements, total: str, limits: Floats) -> Floats:
    whole = groups_without(data, total)
    found = np.full(whole.max() + 1, np.nan)
    np.fmax.at(found, whole, limits)
    if (limits < found[whole]).any():
        raise InputError(
            f'The exposure limit differs with "{total}", but a total has only one. For agents with '
            'exposure limits of their own, give `oel` as a table with a column "mixture".'
        )
    return found


def totalled(data: Measurements, column: str, sample: Ints, weights: Floats) -> Measurements:
    """For each sample, the sum over a grouping column, which then goes."""
    names = list(dict.fromkeys(data.labels[column][data.count() > 0]))
    sums = [name for name in names if ALREADY_A_SUM.match(folded(name))]
    if 0 < len(sums) < len(names) / 2:
        raise InputError(
            f'"{sums[0]}" looks like a sum already, and would count twice. Leave it out with '
            f"`where={column}!={sums[0]}`, or rename it."
        )
    found, incomplete = _summed(data, groups_without(data, column)[data.group], sample, weights)
    found = leaving_out(found, found.missing, "with a term missing and no other detected")
    if not len(found):
        raise InputError(
            f'No sample has a detect, or a result for every "{column}". Check `sample` and `total`.'
        )
    said = f'Results are {"" if (weights == 1).all() else "weighted "}sums over "{column}"'
    said += f" ({some(names, 4)}). A non-detect adds from zero to its detection limit."
    return remarking(merged(found, column), said, *_lacking(incomplete, "a term of the sum"))


def factors_of(table: Table, data: Measurements, column: str, given: Any) -> Floats:
    """Each row's weight in a total: from a column of the data, or from a table of its own."""
    rule = "is not a factor of zero or more."
    if given is None:
        return np.ones(len(data))
    if not is_table(given, table):
        rows = table.at(data.row)
        rows.refuse(given, ~((factors := rows.numbers(given)) >= 0), rule)
        return factors
    with about("In the table of factors"):
        own = table_from(given, column, "factor")
        names = own.named(column) or next(iter(own.columns))
        others = [name for name in own.columns if name != names]
        named = [x for x in others if {"factor", "factors", "tef", "rpf", "weight"} & {*words(x)}]
        if len(named or others) != 1:
            raise InputError(f'There must be a column "{column}", and one named "factor".')
        (values,) = named or others
        own.refuse(values, ~((factors := own.numbers(values)) >= 0), rule)
        keys = [name_key(name or "") for name in own.text(names).to_pylist()]
        known = dict(zip(keys, factors, strict=True))
        own.refuse(names, factors != [known[key] for key in keys], "has two different factors.")
    each = np.array([known.get(name_key(name), np.nan) for name in data.labels[column]])
    if (unknown := np.isnan(each[data.group])).any():
        name = data.labels[column][data.group[unknown.argmax()]]
        raise InputError(
            f'row {data.row[unknown.argmax()]}: "{name}" has no factor. Add it to `factors`, with '
            "0 if it is not to count."
        )
    return each[data.group]


def with_mixtures(
    data: Measurements, oel: Floats, table: LimitTable, sample: Ints | None
) -> tuple[Measurements, Floats]:
    """A further group for each mixture of which two agents were measured in the same place."""
    data = remarking(data, *_unmeasured(data, table))
    if not (mixtures := _members(data, table)):
        return data, oel
    if sample is None:
        raise InputError(
            "A mixture adds up the agents of one sample. Name the columns that identify a sample "
            "with `sample`, as in `sample=worker,date`."
        )
    members = np.concatenate([groups for _, groups in mixtures])
    if in_decibels(data)[members].any():
        raise InputError("Decibels cannot be part of a mixture. Empty their cell in that column.")
    order, n = np.argsort(data.group, kind="stable"), data.count()
    rows = np.concatenate(
        [order[end - n[g] : end] for g, end in zip(members, n.cumsum()[members], strict=True)]
    )
    whole = np.repeat(np.arange(len(mixtures)), [n[groups].sum() for _, groups in mixtures])
    terms = data.take(rows)
    sums, incomplete = _summed(terms, whole, sample[rows], 1 / oel[terms.group])
    _, first = np.unique(combinations(whole, sample[rows]), return_index=True)
    sums = replace(sums, group=whole[first])
    agent, *others = table.agent_labels(data)
    labels = {name: x[[groups[0] for _, groups in mixtures]] for name, x in data.labels.items()}
    labels[agent] = np.array([name for name, _ in mixtures], object)
    for name in others:
        labels[name] = np.array([_shared(list(data.labels[name][g])) for _, g in mixtures], object)
    both = with_more_groups(data, sums.take(~sums.missing), labels, [INDEX] * len(mixtures))
    faults = {
        data.n_groups + i: f"It needs {data.names[group]}, which cannot be used."
        for i, (_, groups) in enumerate(mixtures)
        for group in groups
        if group in data.faults
    }
    made_of = dict.fromkeys(
        f"{name} ({joined(data.labels[agent][g].tolist())})" for name, g in mixtures
    )
    said = (
        "A mixture's index is the sum of its measured agents, each over its own exposure limit, "
        f"and is judged against 1: {some(list(made_of), 4)}."
    )
    both = remarking(both, said, *_lacking(incomplete, "an agent of the mixture"))
    return both.without_groups(faults) if faults else both, np.append(oel, np.ones(len(mixtures)))


def _unmeasured(data: Measurements, table: LimitTable) -> list[str]:
    """What a slip in a name would otherwise hide."""
    measured = {own[0].row for own in table.of_groups(data) if own}
    mixtures: dict[str, dict[str, bool]] = {}
    for (agent, *_), (limit, *_) in table.limits.items():
        for name in map(folded, limit.mixtures):
            agents = mixtures.setdefault(name, {})
            agents[agent] = agents.get(agent, False) or limit.row in measured
    said = []
    for name, agents in mixtures.items():
        absent = [agent for agent, found in agents.items() if not found]
        if len(agents) - len(absent) == 1:
            said.append(
                f'The mixture "{name}" has no index, since only one of its agents was measured.'
            )
        elif 0 < len(absent) < len(agents):
            said.append(f'The mixture "{name}" leaves out what was not measured: {some(absent)}.')
    return said


def _shared(labels: Sequence[str]) -> str:
    return labels[0] if len(set(labels)) == 1 else ""


def _members(data: Measurements, table: LimitTable) -> list[tuple[str, list[int]]]:
    """Each mixture's name, and its groups. They have the same labels but for the agent's."""
    agent, used = table.agent_labels(data)[:1], data.count() > 0
    aliases = [x for x in table.agent_labels(data)[1:] if _says_the_same(data, x, agent[0])]
    places = [x for name, x in data.labels.items() if name not in [*agent, *aliases]]
    found: dict[tuple[object, ...], tuple[str, list[int]]] = {}
    for group, limits in enumerate(table.of_groups(data)):
        for name in limits[0].mixtures if limits and (used[group] or group in data.faults) else ():
            key = (folded(name), *(labels[group] for labels in places))
            found.setdefault(key, (name, []))[1].append(group)
    mixtures = [(name, groups) for name, groups in found.values() if len(groups) > 1]
    agents = {*map(folded, data.labels[agent[0]])} if mixtures else set()
    for name, _ in mixtures:
        if folded(name) in agents:
            raise InputError(f'"{name}" names both an agent and a mixture. Rename the mixture.')
    return mixtures


def _says_the_same(data: Measurements, label: str, agent: str) -> bool:
    """As a CAS number does beside a name."""
    pairs = set(zip(data.labels[label], data.labels[agent], strict=True))
    return len(pairs) == len(set(data.labels[label]))


def _summed(
    data: Measurements, whole: Ints, sample: Ints, weights: Floats
) -> tuple[Measurements, int]:
    """The groups of `data` are the terms, and `whole` says which sum each row's group is in.

    Also returns how many samples lack a term that another sample of their sum has.
    """
    term = combinations(whole, data.group)
    pair = combinations(term, sample)
    if (twice := np.bincount(pair)[pair] > 1).any():
        first, second = data.row[pair == pair[twice.argmax()]][:2]
        raise InputError(
            f'rows {first} and {second} both give "{data.names[data.group[twice.argmax()]]}" for '
            "one sample. Add a column to `sample` that tells them apart or, if one followed the "
            "other, give `duration`."
        )
    into, counts = combinations(whole, sample), weights > 0
    _, one_of_each = np.unique(term[counts], return_index=True)
    needed = np.bincount(whole[counts][one_of_each], minlength=whole.max(initial=0) + 1)
    _, first_rows = np.unique(into, return_index=True)
    incomplete = np.bincount(into, counts) < needed[whole[first_rows]]
    return weighted_sums(data, into, weights, incomplete), int(incomplete.sum())


def _lacking(count: int, what: str) -> list[str]:
    said = f"For {counted(count, 'sample')} that lacked {what}, only a lower end is known."
    return [said] if count else []
