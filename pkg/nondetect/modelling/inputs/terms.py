"""The right side of a formula, expanded into terms by R's rules."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from nondetect.errors import InputError
from nondetect.modelling.inputs.syntax import Node, parse, sides

MOST_TERMS = 200

type Term = tuple[Node, ...]
"""The variables that are multiplied together. The intercept has none."""


@dataclass(frozen=True)
class RandomTerms:
    """The effects that vary between the levels of one grouping."""

    grouping: Term
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Terms:
    """`fixed` starts with the intercept. Main effects come before interactions."""

    fixed: tuple[Term, ...]
    random: tuple[RandomTerms, ...]

    @classmethod
    @lru_cache(64)
    def of(cls, formula: str) -> Self:
        everything = _expanded(parse(sides(formula)[1]), [()])
        if () not in everything:
            raise InputError(
                "A model without an intercept would depend on the unit. Leave out the 0 or -1; "
                "`predict` gives the geometric mean of each level."
            )
        fixed = [term for term in everything if not any(x.kind == "random" for x in term)]
        random: dict[frozenset[Node], tuple[Term, list[Term]]] = {}
        for term in (term for term in everything if term not in fixed):
            effects, groupings = term[0].parts if len(term) == 1 else (term[0], term[0])
            if len(term) > 1 or "|" in f"{effects}{groupings}":
                raise InputError('Add each random term by itself, as in "task + (1|worker)".')
            for grouping in _expanded(groupings, []):
                own = random.setdefault(frozenset(grouping), (grouping, []))[1]
                own[:] = _distinct([*own, *_expanded(effects, [()])])
                if not (own and grouping):
                    raise InputError(f'"{term[0]}" needs an effect and a column, as in (1|worker).')
        return cls(
            tuple(sorted(fixed, key=len)),
            tuple(RandomTerms(by, tuple(sorted(own, key=len))) for by, own in random.values()),
        )

    @property
    def variables(self) -> list[Node]:
        """Of the fixed terms and the random slopes."""
        terms = [*self.fixed, *(term for each in self.random for term in each.terms)]
        return list(dict.fromkeys(variable for term in terms for variable in term))

    @property
    def groupings(self) -> list[Node]:
        return list(dict.fromkeys(x for each in self.random for x in each.grouping))


def _expanded(node: Node, before: list[Term]) -> list[Term]:
    """The terms `before`, with those of `node` added or taken away."""
    match node:
        case Node("number", "1"):
            return _distinct([*before, ()])
        case Node("number", "0"):
            return _without(before, [()])
        case Node("name", "."):
            raise InputError(
                "Name each term. A dot would also take in flags, detection limits and labels."
            )
        case Node("number" | "string"):
            raise InputError(
                f'{node} is not a term. Put arithmetic inside I(), as in "I(year - 2000)", and '
                "backticks round a column's name that has spaces or signs."
            )
        case Node("brackets", _, (inner,)):
            return _expanded(inner, before)
        case Node("negative", _, (inner,)):
            return _without(before, _expanded(inner, []))
        case Node("operation", "+", (left, right)):
            return _expanded(right, _expanded(left, before))
        case Node("operation", "-", (left, right)):
            kept, unwanted = _expanded(left, before), _expanded(right, [])
            if len(rest := _without(kept, unwanted)) == len(kept):
                raise InputError(
                    f'"{right}" is taken away but was never added. Put a difference inside I(), '
                    "and backticks round a column's name that has a hyphen."
                )
            return rest
        case Node("operation", "^", (left, right)):
            found = base = _expanded(left, [])
            if len(base) < 2 or not (right.kind == "number" and right.text.isdecimal()):
                raise InputError(f'For a power, write "I({node})". Alone, ^ crosses terms.')
            for _ in range(min(int(right.text), len(base)) - 1):
                found = _distinct([*found, *_crossed(found, base)])
            return _distinct([*before, *found])
        case Node("operation", sign, (left, right)):
            first, second = _expanded(left, []), _expanded(right, [])
            outer = [tuple(dict.fromkeys(x for term in first for x in term))]
            own = {":": [], "*": [*first, *second], "/": first}[sign]
            return _distinct([*before, *own, *_crossed(outer if sign == "/" else first, second)])
    return _distinct([*before, (node,)])


def _crossed(first: list[Term], second: list[Term]) -> list[Term]:
    return [tuple(dict.fromkeys([*one, *other])) for one in first for other in second]


def _distinct(terms: list[Term]) -> list[Term]:
    found: dict[frozenset[Node], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
    if len(found) > MOST_TERMS:
        raise InputError(f"`formula` may have at most {MOST_TERMS} terms.")
    return list(found.values())


def _without(terms: list[Term], unwanted: list[Term]) -> list[Term]:
    return [term for term in terms if set(term) not in map(set, unwanted)]
