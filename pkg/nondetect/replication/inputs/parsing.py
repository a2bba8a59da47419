"""From a model's text to its tree, by the grammar in model.lark."""

from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from nondetect.replication.inputs import nimble, syntax
from nondetect.replication.inputs.syntax import (
    EMPTY,
    Expr,
    Loop,
    Program,
    Refusal,
    Relation,
    TooLarge,
)

MOST_CHARACTERS = 1_000_000
LINKS = ("log", "logit", "probit", "cloglog")


def parse(text: str) -> Program:
    if len(text.strip()) > MOST_CHARACTERS:
        raise Refusal(f"A model may have {MOST_CHARACTERS:,} characters. Use loops and data.")
    program: Program = parsed(_parser(), text, "program")
    if not any(relation.block == "model" for relation in program.relations):
        raise Refusal("The model is empty.")
    return program


def template(text: str, **names: Expr) -> Expr:
    """An expression of our own, with the user's in place of some of its variables."""
    return _expression(text).substitute(names)


def parsed(parser: Lark, text: str, start: str, first_line: int = 1) -> Any:
    """What the parser builds, or a refusal that shows the place."""
    session, token = parser.parse_interactive(text, start), Token("", "", line=1, column=1)
    try:
        for token in session.iter_parse():  # noqa: B007 (the last token locates an error)
            pass
        return session.feed_eof(token)
    except TooLarge as error:
        raise Refusal(str(error), (token.line or 1) + first_line - 1) from None
    except UnexpectedInput as error:
        found = getattr(error, "token", None) or getattr(error, "char", "")
        near = text.split("\n")[error.line - 1][max(0, error.column - 40) : error.column + 30]
        what = f'"{found[:30]}" cannot stand here' if found else "the text ends too soon"
        raise Refusal(
            f"{what}: {near.strip()}\nLook for a missing bracket, comma or operator.",
            error.line + first_line - 1,
        ) from None


@cache
def _parser() -> Lark:
    starts = ["program", "expression"]
    return Lark.open("model.lark", __file__, parser="lalr", start=starts, transformer=_Tree())


@lru_cache
def _expression(text: str) -> Expr:
    return parsed(_parser(), text, "expression")


@v_args(inline=True)
class _Tree(Transformer[Token, Any]):
    """A method for each rule of the grammar. Statements become flat lists of relations."""

    def program(
        self, declared: list[Expr], data: list[Relation] | None, model: list[Relation]
    ) -> Program:
        return Program([*(data or []), *model], declared)

    def declarations(self, *targets: Expr) -> list[Expr]:
        return list(targets)

    def data(self, body: list[Relation]) -> list[Relation]:
        return [replace(relation, block="data") for relation in body]

    def block(self, *statements: list[Relation]) -> list[Relation]:
        return [relation for statement in statements for relation in statement]

    def loop(self, counter: Any, over: Expr, body: list[Relation]) -> list[Relation]:
        if any(len(relation.loops) >= syntax.MOST_LOOPS for relation in body):
            raise Refusal(f"loops may nest {syntax.MOST_LOOPS} deep.", counter.line)
        loop = Loop(str(counter), over, counter.line)
        return [replace(relation, loops=(loop, *relation.loops)) for relation in body]

    def stochastic(
        self, target: Expr, tilde: Any, name: str, arguments: list[Expr] | None, bounds: Expr | None
    ) -> list[Relation]:
        distribution = self.call(name, arguments or [])
        if name == "dconstraint" and arguments:
            distribution = syntax.call("dbern", *distribution.parts)
        return [Relation(target, distribution, tilde.line, random=True, bounds=bounds)]

    def enclosed(
        self, target: Expr, tilde: Any, opening: str, name: str, arguments: list[Expr], *ends: Expr
    ) -> list[Relation]:
        return self.stochastic(target, tilde, name, arguments, self.bounds("T", *ends))

    def logical(self, target: Expr, arrow: Any, value: Expr) -> list[Relation]:
        return [Relation(target, value, arrow.line)]

    def linked(self, link: Any, target: Expr, *rest: Any) -> list[Relation]:
        if link in ("D", "F"):
            kind = "a differential equation" if link == "D" else "a function to integrate or solve"
            raise Refusal(f"{link}(...) defines {kind}, and JAGS has no solver.", link.line)
        if link not in LINKS or len(rest) > 2:
            raise Refusal(f"{link}(...) is not one of the links {', '.join(LINKS)}.", link.line)
        return [Relation(target, rest[-1], link.line, link=str(link))]

    def bounds(self, opening: str, lower: Expr, upper: Expr) -> Expr:
        return syntax.call(opening[0], lower, upper)

    def slot(self, expression: Expr = EMPTY) -> Expr:
        return expression

    def arguments(self, *expressions: Expr) -> list[Expr]:
        return list(expressions)

    def binary(self, left: Expr, operator: str, right: Expr) -> Expr:
        return Expr("operator", operator.replace("**", "^"), (left, right))

    def negative(self, _: str, operand: Expr) -> Expr:
        return Expr("operator", "-", (operand,))

    def positive(self, _: str, operand: Expr) -> Expr:
        return operand

    def number(self, text: str) -> Expr:
        return Expr("number", str(text))

    def variable(self, name: str, *subscripts: Expr) -> Expr:
        return syntax.variable(str(name), *subscripts)

    def named(self, keyword: str, value: Expr) -> tuple[str, Expr]:
        return keyword.rstrip("=").strip(), value

    def call(self, name: Any, arguments: list[Any]) -> Expr:
        if any(isinstance(each, tuple) for each in arguments):
            forms = nimble.in_order(name, arguments, name.line)
            arguments = [template(form, a=value, first=forms[0][1]) for form, value in forms]
        if name == "dcar_normal":
            if arguments[4:] != [syntax.number(1)]:
                raise Refusal("dcar_normal can be translated only with zero_mean = 1.", name.line)
            return syntax.call("car.normal", *arguments[:4])
        return syntax.call(nimble.ALIASES.get(name, str(name)), *arguments)

    def group(self, expression: Expr) -> Expr:
        return Expr("group", "", (expression,))
