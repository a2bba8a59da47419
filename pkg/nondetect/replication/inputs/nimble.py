"""NIMBLE's named parameters, in BUGS's order and form."""

from collections.abc import Sequence

from nondetect.replication.inputs.syntax import Expr, Refusal

ALIASES = {"expit": "ilogit", "iprobit": "phi", "lgamma": "loggam", "lfactorial": "logfact"}
PRECISION = {"tau": "a", "sd": "1 / pow(a, 2)", "var": "1 / a"}
RATE = {"rate": "a", "scale": "1 / a"}
# For each of BUGS's parameters, NIMBLE's names, and how each gives it from its own value a.
PARAMETERS: dict[str, Sequence[dict[str, str]]] = {
    "dnorm": ({"mean": "a"}, PRECISION),
    "dlnorm": ({"meanlog": "a"}, {f"{name}log": form for name, form in PRECISION.items()}),
    "dt": ({"mu": "a"}, {"tau": "a", "sigma": PRECISION["sd"], "sigma2": "1 / a"}, {"df": "a"}),
    "dgamma": ({"shape": "a"}, RATE),
    "dexp": (RATE,),
    "dweib": ({"shape": "a"}, {"lambda": "a", "scale": "pow(a, -first)", "rate": "pow(a, first)"}),
    "dlogis": ({"location": "a"}, RATE),
    "ddexp": ({"location": "a"}, RATE),
    "dunif": ({"min": "a"}, {"max": "a"}),
    "dbeta": ({"shape1": "a"}, {"shape2": "a"}),
    "dcar_normal": ({"adj": "a"}, {"weights": "a"}, {"num": "a"}, {"tau": "a"}, {"zero_mean": "a"}),
    "dchisq": ({"df": "a"},),
    "dpois": ({"lambda": "a"},),
    "ddirch": ({"alpha": "a"},),
    "dmnorm": ({"mean": "a"}, {"prec": "a", "cov": "inverse(a)"}),
    "dwish": ({"R": "a", "S": "inverse(a)"}, {"df": "a"}),
    **dict.fromkeys(("dbern", "dcat"), ({"prob": "a"},)),
    **dict.fromkeys(("dbin", "dbinom", "dnegbin", "dmulti"), ({"prob": "a"}, {"size": "a"})),
}


def in_order(
    name: str, arguments: Sequence[Expr | tuple[str, Expr]], line: int
) -> list[tuple[str, Expr]]:
    """For each parameter, its form and the value that goes into it."""
    named = dict(each for each in arguments if isinstance(each, tuple))
    unnamed = [each for each in arguments if isinstance(each, Expr)]
    given, found = ", ".join(named), []
    for forms in PARAMETERS.get(name, ()):
        if keyword := next(iter(forms.keys() & named), None):
            found.append((forms[keyword], named.pop(keyword)))
        elif unnamed:
            found.append(("a", unnamed.pop(0)))
    if not len(found) == len(arguments) == len(PARAMETERS.get(name, ())):
        raise Refusal(f"{name} with {given} cannot be translated. Give BUGS's parameters.", line)
    return found
