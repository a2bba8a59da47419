"""BUGS or JAGS? It matters only for arithmetic in ranges and subscripts, and a few functions."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from nondetect.errors import InputError
from nondetect.measurements import Floats
from nondetect.replication.inputs.draft import Draft, above
from nondetect.replication.inputs.graph import Graph
from nondetect.replication.inputs.parsing import template
from nondetect.replication.inputs.syntax import Expr, Program, Refusal, Relation, grouped, span
from nondetect.replication.methods.checks import check_reads
from nondetect.replication.methods.equivalents import (
    FALSE_FRIENDS,
    ROUNDED_DOWN,
    only_in_bugs,
    signature,
)
from nondetect.replication.methods.support import DISCRETE

DIALECTS = ("bugs", "jags")
JAGS_ONLY = {
    *("^", "%*%", "<", "<=", ">", ">=", "==", "!=", "&&", "||"),
    *("dinterval", "dsum", "dround", "dmnorm.vcov", "dscaled.gamma", "dscaled.wishart"),
    *("ifelse", "length", "dim", "c", "rep", "t", "order", "pnorm", "qnorm"),
}
EQUAL_WITHIN = 1e-6
COUNTS = (*DISCRETE, "dmulti", "dinterval")
WHOLE_FUNCTIONS = ("equals", "max", "min", "step")  # all that BUGS allows in a subscript

type Evidence = dict[str, str]
"""For each dialect that has one, a reason to think that the model is in it."""


def decide(draft: Draft, given: str | None, hints: Evidence) -> tuple[str | None, str]:
    """The dialect (None if it is unknown and makes no difference), and a sentence saying why."""
    if given:
        return given, f"Read as {given.upper()}, as asked."
    evidence = dict(reversed(list(_in_code(draft.program, draft.data))))
    difference = None if len(evidence) == 1 else next(_differences(draft), None)
    if difference and not evidence:
        evidence = _by_trial(draft) or hints
    if len(evidence) == 1:
        ((dialect, reason),) = evidence.items()
        return dialect, f"Read as {dialect.upper()}: {reason}."
    if difference:
        line, what = difference
        signs = f"the signs conflict ({'; '.join(evidence.values())})"
        raise Refusal(
            f"{what}, and {signs if evidence else 'nothing shows which this model is'}. "
            "Say which with `dialect=bugs` or `dialect=jags`.",
            line,
        )
    return None, "The code means the same in BUGS and JAGS."


def regroup_ranges(draft: Draft) -> None:
    """In BUGS the colon binds last."""

    def regrouped(expression: Expr, line: int) -> Expr:
        ends = None if expression.is_range else _ends(expression)
        if not ends:
            return expression
        new = span(*ends)
        draft.note(line, f"{expression} is {new}", "In BUGS the colon binds last, in JAGS first.")
        return new

    def in_subscripts(node: Expr, line: int) -> Expr:
        if node.kind != "variable":
            return node
        return replace(node, parts=tuple(regrouped(part, line) for part in node.parts))

    def revised(relation: Relation) -> list[Relation]:
        loops = tuple(replace(x, over=regrouped(x.over, x.line)) for x in relation.loops)
        return [replace(relation, loops=loops).rewrite(in_subscripts)]

    draft.revise(revised)


def read_as_bugs(draft: Draft) -> None:
    """The differences that only the data can show."""
    _divide_whole_numbers(draft)
    draft.revise(lambda relation: [_loosen_equals(draft, relation)])
    draft.revise(lambda relation: [_whole_factorials(draft, relation)])


def _whole_factorials(draft: Draft, relation: Relation) -> Relation:
    def may_have_fraction(argument: Expr) -> bool:
        if draft.graph.fixed(relation, argument):
            return bool((draft.graph.scalars(relation, argument) % 1 > 0).any())
        names = above(draft.program, (x.text for x in relation.reads(argument)), False)
        sources = (r for name in names for r in draft.graph.random(name))
        return any(r.value.text not in COUNTS for r in sources)

    def rounded(node: Expr, line: int) -> Expr:
        if signature(node) != ("logfact", 1) or not may_have_fraction(node.parts[0]):
            return node
        new = template("logfact(trunc(a + 1.0E-10))", a=node.parts[0])
        draft.note(line, f"{node} is {new}", "BUGS drops the fraction before a factorial.")
        return new

    changed = relation.rewrite(rounded)
    return relation if changed.value == relation.value else changed


def _loosen_equals(draft: Draft, relation: Relation) -> Relation:
    def loosened(node: Expr, line: int) -> Expr:
        if signature(node) != ("equals", 2):
            return node
        gap = template("abs(a - b)", a=node.parts[0], b=node.parts[1])
        gaps = draft.graph.scalars(relation, gap)
        if not ((gaps > 0) & (gaps < EQUAL_WITHIN)).any():
            return node
        new = template(f"a < {EQUAL_WITHIN}", a=gap)
        draft.note(line, f"{node} is {new}", "In BUGS, values this close are equal.")
        return new

    changed = relation.rewrite(loosened)
    return relation if changed.value == relation.value else changed


def _divide_whole_numbers(draft: Draft) -> None:
    """In BUGS, division in a subscript or a range drops the remainder."""
    quotients: dict[Relation, list[Expr]] = {}

    def rounded(index: Expr, found: list[Expr]) -> Expr:
        if index.kind == "variable" or (index.kind == "call" and index.text not in WHOLE_FUNCTIONS):
            return index
        index = replace(index, parts=tuple(rounded(part, found) for part in index.parts))
        if index.kind == "operator" and index.text == "/":
            found.append(index)
            return grouped(template(ROUNDED_DOWN, a=index))
        return index

    def revised(relation: Relation) -> Relation:
        found: list[Expr] = []

        def in_subscripts(node: Expr, _: int) -> Expr:
            if node.kind != "variable":
                return node
            return replace(node, parts=tuple(rounded(part, found) for part in node.parts))

        loops = tuple(replace(x, over=rounded(x.over, found)) for x in relation.loops)
        new = replace(relation, loops=loops).rewrite(in_subscripts)
        quotients[new] = found
        return new

    whole = {relation: revised(relation) for relation in draft.program.relations}
    if not any(quotients.values()):
        return
    graph = Graph(replace(draft.program, relations=list(whole.values())), draft.data)
    inexact = [
        (relation.line, quotient)
        for relation, found in quotients.items()
        for quotient in found
        if (graph.scalars(relation, quotient) % 1).any()
    ]
    for line, quotient in inexact:
        reason = "In a subscript or a range, BUGS divides whole numbers."
        draft.note(line, f"{quotient} is rounded down", reason)
    if inexact:
        draft.revise(lambda relation: [whole[relation]])


def _ends(expression: Expr) -> tuple[Expr, ...] | None:
    """What stands left and right of a colon that no bracket encloses."""
    if expression.is_range:
        return expression.parts
    if expression.kind != "operator" or len(expression.parts) != 2:
        return None
    left, right = expression.parts
    if ends := _ends(left):
        return ends[0], replace(expression, parts=(ends[1], right))
    if ends := _ends(right):
        return replace(expression, parts=(left, ends[0])), ends[1]
    return None


def _as_bugs(draft: Draft) -> Draft:
    other = Draft(draft.program, draft.data)
    regroup_ranges(other)
    with suppress(InputError):  # A reading that fails is found out when it is tried.
        read_as_bugs(other)
    return other


def _differences(draft: Draft) -> Iterator[tuple[int, str]]:
    for change in _as_bugs(draft).changes:
        yield change.line, f"{change.what} in BUGS but not in JAGS"
    for relation in draft.program.relations:
        for node in (node for part in relation.inputs() for node in part.walk()):
            if signature(node) in FALSE_FRIENDS:
                yield relation.line, f"{node.text} differs between BUGS and JAGS"


def _in_code(program: Program, data: Mapping[str, Floats]) -> Iterator[tuple[str, str]]:
    """What only one of them would have accepted."""
    if program.declared:
        yield "jags", "it has a var statement"
    defined = {relation.name for relation in program.relations}
    random = {relation.target for relation in program.relations if relation.random}
    for relation in program.relations:
        where, bounds = f"line {relation.line}", relation.bounds.text if relation.bounds else ""
        unknowns = {read.text for read in relation.reads(relation.value)} & defined
        if relation.block == "data":
            yield "jags", "it has a data block"
        elif not relation.random and relation.target in random:
            yield "bugs", f"{where} transforms data inside the model"
        if bounds == "C" or (bounds == "I" and (unknowns or relation.name in data)):
            yield "bugs", f"{where} has {bounds}(,)"
        for node in (node for part in relation.inputs() for node in part.walk()):
            if only_in_bugs(node):
                yield "bugs", f"{where} has {node.text}"
            elif node.kind in ("call", "operator") and node.text in JAGS_ONLY:
                yield "jags", f"{where} has {node.text}"


def _by_trial(draft: Draft) -> Evidence:
    """A reading that steps outside the arrays cannot be the one that the authors ran."""
    failures = {}
    for dialect, reading in (("bugs", _as_bugs(draft)), ("jags", draft)):
        try:
            check_reads(Graph(reading.program, reading.data))
        except InputError as error:
            failures[dialect] = error
    if "jags" in failures:
        return {"bugs": f"JAGS's reading fails ({str(failures['jags']).rstrip('.')})"}
    if "bugs" in failures:
        return {"jags": f"BUGS's reading fails ({str(failures['bugs']).rstrip('.')})"}
    return {}
