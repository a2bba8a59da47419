"""BUGS's functions and distributions that JAGS lacks: their exact equivalents, or why none."""

import re
from collections.abc import Mapping
from dataclasses import replace

from nondetect.replication.inputs.draft import Draft
from nondetect.replication.inputs.parsing import template
from nondetect.replication.inputs.syntax import (
    Expr,
    Program,
    Refusal,
    Relation,
    call,
    variable,
)

# By name and number of arguments, which are a, b, c and d. `sort(rank(a))` counts 1, 2, 3...
# BUGS rounds a position down.
FUNCTIONS = {
    ("softplus", 1): "max(a, 0) + log(1 + exp(-abs(a)))",
    ("inprod2", 2): "inprod(a, b)",
    ("geometric.mean", 1): "exp(mean(log(a)))",
    ("gammap", 2): "pgamma(b, a, 1)",
    ("ranked", 2): "inprod(a, rank(a) == trunc(b + 1.0E-10))",
    ("rank", 2): "sum(a <= inprod(a, sort(rank(a)) == trunc(b + 1.0E-10)))",
}
DISTRIBUTIONS = {
    ("dgeom0", 1): "dnegbin(a, 1)",
    ("dgeom", 1): "dgeom1(a)",
    ("dggamma", 3): "dgen.gamma(a, b, c)",
    ("gen.gamma", 3): "dgen.gamma(a, b, c)",
    ("ddirich", 1): "ddirch(a)",
}
ROUNDED_DOWN = "trunc(a) - (trunc(a) > a)"
# Of the line through the two points of (b, c) that have these ranks.
SLOPE = " / ".join(f"inprod({v}, (rank(b) == {{0}}) - (rank(b) == {{1}}))" for v in "cb")
# JAGS has these too, with another meaning.
FALSE_FRIENDS = {
    ("interp.lin", 3): (
        f"interp.lin(a, b, c) + min(a - min(b), 0) * ({SLOPE.format(2, 1)})"
        f" + max(a - max(b), 0) * ({SLOPE.format('length(b)', 'length(b) - 1')})",
        "BUGS goes on beyond the first and last point, and JAGS stops there.",
    ),
    ("dhyper", 4): ("dhyper(a, c - a, b, d)", "The arguments differ between BUGS and JAGS."),
}
# Of x. The shape e is c, moved off zero, and z is 1 + e (x - a) / b. Kept above zero, z is p and
# x is u. A tiny t keeps 0 / 0 away.
LOG_DENSITIES = {
    ("dgev", 3): "log(step(z)) - log(b) - (1 + 1 / e) * log(p) - min(pow(p, -1 / e), 1.0E300)",
    ("dgpar", 3): "log(step(z) * step(x - a)) - log(b) - (1 + 1 / e) * log(p)",
    ("df", 4): "logdensity.f(sqrt(d) * (x - c), a, b) + log(d) / 2",
    ("dweib3", 3): "logdensity.weib(x - c, a, b)",
    ("dgumbel", 2): "log(b) - b * (x - a) - min(exp(b * (a - x)), 1.0E300)",
    ("dinv.gauss", 2): "logdensity.norm((x - a) / a, 0, b / u) - log(u) + log(x > 0)",
    ("dlog.logis", 2): "logdensity.logis(log(u), log(b), a) - log(u) + log(x > 0)",
    (
        "dtriang",
        3,
    ): "log(max(0, min((x - a + t) / (b - a + t), (c - x + t) / (c - b + t))) * 2 / (c - a))",
    (
        "dtrap",
        4,
    ): "log(max(0, min(1, (x - a + t) / (b - a + t), (d - x + t) / (d - c + t)))"
    " * 2 / (c + d - a - b))",
}
BETWEEN_ENDS = ("dtriang", "dtrap")  # the first and the last parameter
# Those that JAGS has no function for.
CUMULATIVES = {
    ("dunif", 2): "min(1, max(0, (x - a) / (b - a)))",
    ("dcat", 1): "inprod(a, sort(rank(a)) <= x) / sum(a)",
    ("dbern", 1): "pbin(x, a, 1)",
    ("dgeom1", 1): "pnegbin(x - 1, a, 1)",
    ("dgev", 3): "exp(-min(pow(p, -1 / e), 1.0E300))",
    ("dgpar", 3): "step(x - a) * (1 - min(pow(p, -1 / e), 1))",
    ("df", 4): "pf(sqrt(d) * (x - c), a, b)",
    ("dweib3", 3): "pweib(x - c, a, b)",
    ("dgumbel", 2): "exp(-exp(b * (a - x)))",
    ("dinv.gauss", 2): "phi(sqrt(b / u) * (u / a - 1))"
    " + exp(2 * b / a + log(phi(-sqrt(b / u) * (u / a + 1))))",
    ("dlog.logis", 2): "plogis(log(u), log(b), a)",
    ("dtrap", 4): "ifelse(x < b, pow(max(x - a, 0), 2) / (b - a + t), ifelse(x < c, 2 * x - a - b,"
    " c + d - a - b - pow(max(d - x, 0), 2) / (d - c + t))) / (c + d - a - b)",
    ("dtriang", 3): "ifelse(x < b, pow(max(x - a, 0), 2) / (b - a + t) / (c - a),"
    " 1 - pow(max(c - x, 0), 2) / (c - b + t) / (c - a))",
}
MODULE_OF = {
    **dict.fromkeys(("dnormmix", "dbetabin"), "mix"),
    **dict.fromkeys(("dmstate", "mexp"), "msm"),
    **dict.fromkeys(("dscaled.gamma", "dscaled.wishart"), "glm"),
    **dict.fromkeys(("dordered.logit", "dordered.probit"), "glm"),
}
PROPERTIES = {"cumulative": "cdf", "density": "pdf", "deviance": "dev"}
NO_EQUIVALENT = {
    r"cut": "stops the flow of information, which no JAGS model can do",
    r"ode(\..+)?|integral|solution|piecewise|iter\.map": "needs a solver, which JAGS lacks",
    r"mv\.car|car\.(l1|proper)|spatial\..+|d?pois\.conv": "is a spatial model that JAGS lacks",
    r"jump\..+|co\.selection.*|(.+\.)?spline\..+": "needs reversible jumps, which JAGS lacks",
    r"replicate\..+|(post|prior)\.p\.value|p\.valueM": "draws inside a function, which JAGS cannot",
    r"eigen\.vals|dstable|dzipf|dpolygene": "has no equivalent in JAGS",
}


def signature(node: Expr) -> tuple[str, int]:
    return node.text if node.kind == "call" else "", len(node.parts)


def only_in_bugs(node: Expr) -> bool:
    shared = signature(node) in (("ddirich", 1), ("dggamma", 3))
    return not shared and (
        signature(node) in FUNCTIONS | DISTRIBUTIONS | LOG_DENSITIES
        or signature(node)[0] in (*PROPERTIES, "dflat", "dloglik", "dgeom1", "car.normal")
        or signature(node)[0].startswith(("cdf.", "pdf.", "dev."))
    )


def refuse_what_has_none(program: Program) -> None:
    for relation in program.relations:
        for node in relation.value.walk():
            for pattern, reason in NO_EQUIVALENT.items():
                if re.fullmatch(pattern, signature(node)[0]):
                    raise Refusal(f"{node.text} {reason}. Run this model in BUGS.", relation.line)


def needed_modules(program: Program) -> list[str]:
    used = {signature(node)[0] for relation in program.relations for node in relation.value.walk()}
    return sorted({MODULE_OF[name] for name in used & MODULE_OF.keys()})


def log_density(distribution: Expr, x: Expr) -> Expr:
    if signature(distribution) in LOG_DENSITIES:
        return _written_out(LOG_DENSITIES, distribution, x)
    if signature(distribution) == ("dgeom1", 1):
        return _filled("logdensity.negbin(x - 1, a, 1)", distribution, x=x)
    return call(f"logdensity.{distribution.text[1:]}", x, *distribution.parts)


def cumulative(distribution: Expr, x: Expr) -> Expr:
    if signature(distribution) in CUMULATIVES:
        return _written_out(CUMULATIVES, distribution, x)
    return call(f"p{distribution.text[1:]}", x, *distribution.parts)


def replace_missing(draft: Draft, as_bugs: bool) -> None:
    def equivalent(node: Expr, line: int) -> Expr:
        reason = f"JAGS has no {node.text} of this form."
        if text := (FUNCTIONS | DISTRIBUTIONS).get(signature(node)):
            new = _filled(text, node)
        elif as_bugs and signature(node) in FALSE_FRIENDS:
            text, reason = FALSE_FRIENDS[signature(node)]
            new = _filled(text, node)
        elif node.kind == "call" and node.text in PROPERTIES and len(node.parts) == 2:
            distribution = _distribution_of(draft.program, node.parts[0], line)
            name = f"{PROPERTIES[node.text]}.{distribution.text[1:]}"
            new = property_of(call(name, node.parts[1], *distribution.parts), line)
        elif node.kind == "call" and node.text.startswith(("cdf.", "pdf.", "dev.")) and node.parts:
            new = property_of(node, line)
        else:
            return node
        if only_in_bugs(node) or signature(node) in FALSE_FRIENDS:
            draft.note(line, f"{node} is {new}", reason)
        return new

    def property_of(node: Expr, line: int) -> Expr:
        kind, _, name = node.text.partition(".")
        x, distribution = node.parts[0], equivalent(call(f"d{name}", *node.parts[1:]), line)
        if kind == "cdf":
            return cumulative(distribution, x)
        logged = log_density(distribution, x)
        return template("exp(a)" if kind == "pdf" else "-2 * a", a=logged)

    def revised(relation: Relation) -> list[Relation]:
        relation = relation.rewrite(equivalent)
        if not (relation.random and signature(relation.value) in LOG_DENSITIES):
            return [relation]
        name = relation.value.text
        if relation.bounds and relation.bounds.text == "T":
            raise Refusal(f"a truncated {name} has no equivalent in JAGS.", relation.line)
        draft.note(relation.line, f"{name} is written as its log density", "JAGS lacks it.")
        logged, parts = log_density(relation.value, relation.target), relation.value.parts
        ends = (parts[0], parts[-1]) if name in BETWEEN_ENDS else ()
        return [replace(relation, value=call("dloglik", logged, *ends))]

    draft.revise(revised)


def _filled(text: str, node: Expr, **more: Expr) -> Expr:
    return template(text, **dict(zip("abcd", node.parts, strict=False)), **more)


def _written_out(forms: Mapping[tuple[str, int], str], distribution: Expr, x: Expr) -> Expr:
    shape = _filled("ifelse(abs(c) < 1.0E-8, 1.0E-8, c)", distribution)
    z = _filled("1 + e * (x - a) / b", distribution, e=shape, x=x)
    p, u = (template("max(a, 1.0E-300)", a=each) for each in (z, x))
    return _filled(
        forms[signature(distribution)],
        distribution,
        x=x,
        e=shape,
        z=z,
        p=p,
        u=u,
        t=template("1.0E-300"),
    )


def _distribution_of(program: Program, node: Expr, line: int) -> Expr:
    """The distribution that the model gives `node`, with the node's own subscripts."""
    sources = [r for r in program.relations if r.random and r.name == node.text]
    if node.kind == "variable" and len(sources) == 1:
        (source,) = sources
        counters = {variable(loop.counter) for loop in source.loops}
        pairs = list(zip(source.target.parts, node.parts, strict=False))
        matched = {own: given for own, given in pairs if own in counters}
        truncated = source.bounds and source.bounds.text == "T"
        if len(matched) == len(counters) and not truncated:
            return source.value.rewrite(lambda part: matched.get(part, part))
    raise Refusal(
        f"{node} must have one plain distribution for its density or probability to be taken. "
        "Write that out with a function such as dnorm(x, mu, tau) or pnorm(x, mu, tau).",
        line,
    )
