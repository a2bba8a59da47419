"""From BUGS to JAGS. Each step leaves alone what JAGS already takes with the same meaning."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nondetect.replication.inputs.draft import Draft
from nondetect.replication.inputs.graph import MULTIVARIATE
from nondetect.replication.inputs.parsing import template
from nondetect.replication.inputs.syntax import (
    EMPTY,
    Expr,
    Loop,
    Refusal,
    Relation,
    call,
    number,
    span,
    variable,
)
from nondetect.replication.methods import dialect, equivalents, observed
from nondetect.replication.methods.bounds import is_data, translate_bounds
from nondetect.replication.methods.checks import check_reads, check_single_definitions, on_cycles
from nondetect.replication.methods.intervals import (
    check_indicators,
    check_possible,
    doubts,
    intervals,
)
from nondetect.replication.methods.spatial import car_normal

# Its density is the same, to the last bit, wherever a value is within 1e40 of zero.
FLAT = template("dnorm(0, 1.0E-100)")
SYMMETRIC = ("dmnorm", "dmnorm.vcov", "dmt")


def translate(draft: Draft, written_in: str | None) -> None:
    as_bugs = written_in == "bugs"
    if as_bugs:
        dialect.regroup_ranges(draft)
    equivalents.replace_missing(draft, as_bugs)
    if as_bugs:
        dialect.read_as_bugs(draft)
    for found in intervals(draft.graph):
        check_indicators(draft.graph, found)
        draft.cautions += doubts(found)
    observed.work_out_partial_data(draft)
    if written_in != "jags":
        draft.revise(lambda relation: observed.unchecked_tricks(draft, relation))
    for step in (car_normal, _size_target, _split_vector, observed.broken_counts, _zeros_trick):
        draft.revise(lambda relation, step=step: step(draft, relation))  # type: ignore[misc]
    observed.move_transformed_data(draft)
    observed.open_cycles(draft)
    translate_bounds(draft)
    draft.revise(lambda relation: _flatten(draft, relation))
    draft.revise(lambda relation: _shift_geometric(draft, relation))
    for relation, read in on_cycles(draft.graph):
        raise Refusal(
            f"{relation.target} depends on {read}, which depends on it in turn. BUGS can sample "
            "such a cycle, but JAGS needs a model without one.",
            relation.line,
        )
    check_reads(draft.graph)
    check_single_definitions(draft.graph)
    for found in intervals(draft.graph):
        check_possible(draft.graph, found)


def _size_target(draft: Draft, relation: Relation) -> Iterator[Relation]:
    target = relation.target
    sized = {*draft.data, *(declared.text for declared in draft.program.declared)}
    pieces = draft.graph.subscripts(relation, target)
    if EMPTY not in target.parts or relation.name in sized or not pieces:
        yield relation
        return
    parts = (
        span(number(1), number(index.size)) if part == EMPTY else part
        for part, index in zip(target.parts, pieces[0][1], strict=True)
    )
    new = variable(relation.name, *parts)
    draft.note(relation.line, f"{target} is {new}", "JAGS needs the size of what is defined.")
    yield replace(relation, target=new)


def _split_vector(draft: Draft, relation: Relation) -> Iterator[Relation]:
    """JAGS takes a vector whole or not at all. The density of x at mean m is that of 0 at m - x,
    so each element can be a node of its own, and the parameters keep their samplers."""
    distribution, target, line = relation.value, relation.target, relation.line
    if not relation.random or distribution.text not in MULTIVARIATE:
        yield relation
        return
    partly = (draft.graph.observed_share(relation) % 1).any()
    if not (partly or relation.bounds):
        yield relation
        return
    if distribution.text not in SYMMETRIC or (relation.bounds and relation.bounds.text == "T"):
        how = "bounded" if relation.bounds else "partly observed"
        raise Refusal(f"JAGS has no equivalent of a {how} {distribution.text}.", line)
    counter = variable(draft.fresh("j"))
    one, first, last = _element_of(draft, target, counter, line)
    bounds = relation.bounds and call(
        relation.bounds.text,
        *(
            end if end.kind != "variable" else _element_of(draft, end, counter, line)[0]
            for end in relation.bounds.parts
        ),
    )
    count = last if first == number(1) else template("b - a + 1", a=first, b=last)
    loops = (*relation.loops, Loop(counter.text, span(number(1), count), line))
    centred = template("a - b", a=distribution.parts[0], b=target)
    density = call(distribution.text, centred, *distribution.parts[1:])
    zero = replace(relation, target=_zeros_like(draft, target), value=density, bounds=None)
    reason = "JAGS cannot take a vector that is partly missing or censored."
    draft.note(line, f"{target} ~ {distribution} is {zero}, with flat elements", reason)
    draft.lacks_deviance = f"line {line} has a vector that is partly missing or censored"
    yield replace(relation, target=one, value=FLAT, bounds=bounds, loops=loops)
    yield zero


def _element_of(draft: Draft, vector: Expr, at: Expr, line: int) -> tuple[Expr, Expr, Expr]:
    """Its element number `at`, and its first and last subscript."""
    shape = draft.graph.values[vector.text].shape
    parts = list(vector.parts or (EMPTY,) * len(shape))
    axes = [axis for axis, part in enumerate(parts) if part == EMPTY or part.is_range]
    if len(axes) != 1:
        raise Refusal(f"{vector} must be a vector with one range, such as x[i, 1:3].", line)
    first, last = parts[axes[0]].parts or (number(1), number(shape[axes[0]]))
    parts[axes[0]] = at if first == number(1) else template("a - 1 + j", a=first, j=at)
    return variable(vector.text, *parts), first, last


def _zeros_like(draft: Draft, target: Expr) -> Expr:
    zeros = np.zeros(draft.graph.values[target.text].shape)
    return replace(target, text=draft.supply(f"{target.text}.zero", zeros))


def _zeros_trick(draft: Draft, relation: Relation) -> Iterator[Relation]:
    """A dloglik of our own may also give the ends of its values."""
    if not relation.random or relation.value.text != "dloglik" or not relation.value.parts:
        yield relation
        return
    zero, (logged, *ends) = _zeros_like(draft, relation.target), relation.value.parts
    reason = "A Poisson zero has the log probability that is wanted, less a constant."
    draft.note(relation.line, f"dloglik(L) is {zero} ~ dpois(1.0E6 - L)", reason)
    draft.log_densities[zero.text] = relation.name, logged
    if (draft.graph.observed_share(relation) < 1).any() and is_data(draft, relation):
        draft.lacks_deviance = f"line {relation.line} has gaps, and a density that JAGS lacks"
    if ends:
        logged = template("a + log(c - b)", a=logged, b=ends[0], c=ends[-1])
    yield replace(relation, value=call("dunif", *ends) if ends else FLAT)
    yield replace(relation, target=zero, value=template("dpois(1.0E6 - a)", a=logged), bounds=None)


def _flatten(draft: Draft, relation: Relation) -> Iterator[Relation]:
    if relation.random and equivalents.signature(relation.value) == ("dflat", 0):
        draft.note(relation.line, f"dflat() is {FLAT}", "JAGS has no improper priors.")
        relation = replace(relation, value=FLAT)
    yield relation


def _shift_geometric(draft: Draft, relation: Relation) -> Iterator[Relation]:
    """A geometric count has no memory, so one that starts at 1 is one from 0 that is not 0."""
    if relation.random and equivalents.signature(relation.value) == ("dgeom1", 1):
        lower, upper = relation.bounds.parts if relation.bounds else (EMPTY, EMPTY)
        bounds = call("T", number(1) if lower == EMPTY else call("max", number(1), lower), upper)
        value = call("dnegbin", *relation.value.parts, number(1))
        draft.note(relation.line, f"{relation.value} is {value} {bounds}", "JAGS lacks dgeom1.")
        relation = replace(relation, value=value, bounds=bounds)
    yield relation
