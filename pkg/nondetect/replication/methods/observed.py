"""What BUGS lets a model do with its data, and JAGS does not."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nondetect.measurements import Bools
from nondetect.replication.inputs.arithmetic import INVERSE_LINKS
from nondetect.replication.inputs.draft import Draft, above
from nondetect.replication.inputs.graph import Graph
from nondetect.replication.inputs.parsing import template
from nondetect.replication.inputs.syntax import Expr, Refusal, Relation, call
from nondetect.replication.methods.checks import on_cycles
from nondetect.replication.methods.equivalents import signature
from nondetect.words import counted

# The log probability of a count x, in a form that needs no whole numbers.
COUNTS = {
    ("dbin", 2): "loggam(b + 1) - loggam(x + 1) - loggam(b - x + 1) + log(step(a) * step(1 - a))"
    " + x * log(max(a, 1.0E-300)) + (b - x) * log(max(1 - a, 1.0E-300))",
    ("dpois", 1): "x * log(max(a, 1.0E-300)) - a - loggam(x + 1) + log(step(a))",
    ("dnegbin", 2): "loggam(x + b) - loggam(b) - loggam(x + 1) + log(step(a) * step(1 - a))"
    " + b * log(max(a, 1.0E-300)) + x * log(max(1 - a, 1.0E-300))",
}
# The count that is observed, operations that can take its parameter out of range, and the log
# probability.
TRICKS = {
    ("dpois", 1): (0, {"+", "-", "log"}, "-a"),
    ("dbern", 1): (1, {"/", "exp"}, "log(max(a, 0))"),
}


def work_out_partial_data(draft: Draft) -> None:
    """Transformed data with gaps, which no data block can hold, are given as values."""
    graph = draft.graph
    partial = set()
    for name, relations in graph.defining.items():
        logical = [r for r in relations if not r.random and r.block == "model"]
        if logical and (random := graph.random(name)):
            derived, modelled = graph.covered(*logical), graph.covered(*random)
            gaps = modelled & (~derived | np.isnan(graph.values[name]))
            if (derived & modelled).any() and (gaps.any() or name in draft.data):
                partial.add(name)
    for name in sorted(partial):
        sources = above(draft.program, [name], through_random=False)
        logical = [r for r in graph.relations if r.name in sources and not r.random]
        unknown = any(
            graph.random(each) and np.isnan(graph.values[each]).any() for each in sources - {name}
        )
        if unknown or not all(_lacks_only_data(graph, relation) for relation in logical):
            continue
        for relation in logical:
            reason = "JAGS cannot transform data that are partly missing or censored."
            draft.note(relation.line, f"{relation.target} is worked out beforehand", reason)
            draft.data[relation.name] = graph.values[relation.name]
        draft.revise(lambda old, done=logical: [] if old in done else [old])  # type: ignore[misc]


def _lacks_only_data(graph: Graph, relation: Relation) -> bool:
    """Whether every gap in its values comes from a gap in what it reads, as log(-1) does not."""
    explained = graph.observed_share(relation) == 1
    for read in relation.reads(relation.value):
        for passes, cells in graph.cells(relation, read):
            gaps = np.isnan(graph.values[read.text].ravel()[cells]) & (cells >= 0)
            explained[passes] |= gaps.any(axis=1)
    return bool(explained.all())


def move_transformed_data(draft: Draft) -> None:
    """With them go the constants that they need, and those that would close a cycle."""
    graph = draft.graph
    logical = [r for r in graph.relations if not r.random and r.block == "model"]
    waiting = [r for r, _ in on_cycles(graph) if not r.random and graph.fixed(r, r.value)]
    for relation in logical:
        random = graph.random(relation.name)
        if random and (twice := graph.covered(relation) & graph.covered(*random)).any():
            if (unknown := twice & np.isnan(graph.values[relation.name])).any():
                raise Refusal(
                    f"{graph.label(relation.name, int(unknown.argmax()))} has both a value and a "
                    "distribution, which only a function of the data may have, and here the data "
                    "do not give it. Check the data, or transform them beforehand.",
                    relation.line,
                )
            waiting.append(relation)
    moved = set()
    while waiting:
        if (relation := waiting.pop()) not in moved:
            moved.add(relation)
            needed = {read.text for read in relation.reads()}
            waiting += [r for r in logical if r.name in needed and graph.fixed(r, r.value)]

    def revised(relation: Relation) -> Iterator[Relation]:
        if relation in moved:
            reason = "JAGS transforms data only there."
            draft.note(relation.line, f"{relation.target} moves to a data block", reason)
        yield replace(relation, block="data") if relation in moved else relation

    draft.revise(revised)


def open_cycles(draft: Draft) -> None:
    """Where a cycle passes through an observed node, a copy of its values opens it."""
    graph = draft.graph
    reads = [(r, x) for r, x in on_cycles(graph) if graph.random(x.text) and graph.fixed(r, x)]
    copies = {
        name: draft.supply(f"{name}.value", graph.values[name])
        for name in sorted({read.text for _, read in reads})
    }

    def revised(relation: Relation) -> Iterator[Relation]:
        own = {read: replace(read, text=copies[read.text]) for r, read in reads if r is relation}
        for read, copy in own.items():
            draft.note(relation.line, f"{read} is {copy}", "A copy of the data opens the cycle.")

        def copied(expression: Expr) -> Expr:
            return expression.rewrite(lambda node: own.get(node, node))

        bounds = relation.bounds and copied(relation.bounds)
        yield replace(relation, value=copied(relation.value), bounds=bounds) if own else relation

    draft.revise(revised)


def unchecked_tricks(draft: Draft, relation: Relation) -> Iterator[Relation]:
    """In the zeros trick BUGS lets the mean be negative, and in the ones trick it lets the
    probability pass 1. JAGS would cut those parts off the posterior, without a word."""
    trick = TRICKS.get(signature(relation.value)) if relation.random else None
    if trick and not relation.bounds and relation.block == "model":
        (count, signs, form), (parameter,) = trick, relation.value.parts
        counts = draft.graph.scalars(relation, relation.target)
        if counts.size and (counts == count).all() and signs & _operations(draft, parameter):
            logged = call("dloglik", template(form, a=parameter))
            reason = f"In BUGS, {parameter} may leave the range that {relation.value.text} allows."
            draft.note(relation.line, f"{relation.value} is {logged}", reason)
            relation = replace(relation, value=logged)
    yield relation


def _operations(draft: Draft, expression: Expr) -> set[str]:
    """Those in it, or in the definition of the node that it is."""
    if expression.kind != "variable":
        return {node.text for node in expression.walk() if node.kind in ("operator", "call")}
    found: set[str] = set()
    for source in draft.graph.defining.get(expression.text, ()):
        if source.link:
            found.add(INVERSE_LINKS[source.link])
        elif not source.random:
            found |= {x.text for x in source.value.walk() if x.kind in ("operator", "call")}
    return found


def broken_counts(draft: Draft, relation: Relation) -> Iterator[Relation]:
    """Counts such as 0.5, which a continuity correction leaves."""
    form = COUNTS.get(signature(relation.value)) if relation.random else None
    if not form or relation.bounds or not (broken := _broken(draft.graph, relation)).any():
        yield relation
        return
    draft.cautions.append(
        f"Line {relation.line}: {relation.name} has {counted(int(broken.sum()), 'count')} with a "
        f"fraction, which {relation.value.text} takes as it stands."
    )
    parameters = dict(zip("ab", relation.value.parts, strict=False))
    logged = replace(
        relation, value=call("dloglik", template(form, x=relation.target, **parameters))
    )
    if not np.isnan(draft.graph.scalars(relation, relation.target)).any():
        yield logged
        return
    yield draft.listed(~broken, relation, relation)
    yield draft.listed(broken, relation, logged)


def _broken(graph: Graph, relation: Relation) -> Bools:
    count = graph.scalars(relation, relation.target)
    size = np.full(len(count), np.nan)
    if relation.value.text == "dbin":
        size = graph.scalars(relation, relation.value.parts[1])
    broken = (count >= 0) & ((count % 1 > 0) | (size % 1 > 0))
    if broken.any() and (impossible := (count < 0) | (count > size)).any():
        raise Refusal(
            f"{relation.name} has the count {count[impossible][0]:g}, which {relation.value} "
            "cannot give. Check the data.",
            relation.line,
        )
    return broken
