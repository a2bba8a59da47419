import numpy as np
import pytest
from scipy import special, stats

import nondetect as nd
from nondetect.replication.inputs import arithmetic
from nondetect.replication.inputs.graph import Graph
from nondetect.replication.inputs.parsing import parse
from replicating import assert_posterior, moments, run, translated, values_of

X = {"x": [1, 10, 100, 1000, 10000], "N": 3}
EITHER = "model { a ~ dnorm(sum(x[1:N+1]), 1) %s }"


def test_ranges_keep_each_dialects_meaning():
    sums = ["sum(x[1:N+1])", "sum(x[2:N-1])", "trunc(-1.5)"]
    assert list(values_of(sums, X, dialect="bugs")) == [1111, 10, -1]
    assert list(values_of(sums, X, dialect="jags")) == [1110, 11, -1]


@pytest.mark.parametrize(
    ("more", "data", "dialect"),
    [
        ("\n b ~ dflat()", X, "bugs"),
        ("\n b <- a^2", X, "jags"),
        ("", "list(x = c(1, 2, 3, 4), N = 3)", "bugs"),
        ("", "x <- c(1, 2, 3, 4)\nN <- 3", "jags"),
        ("\n for (i in 1:N-1) { b[i] ~ dnorm(0, 1) }", X, "bugs"),
    ],
)
def test_the_dialect_is_told_by_evidence(more, data, dialect):
    assert translated(EITHER % more, data).dialect == dialect


@pytest.mark.parametrize("more", ["", "\n b ~ dflat()\n d <- a^2"])
def test_it_asks_where_the_dialects_differ_and_nothing_decides(more):
    with pytest.raises(nd.InputError, match=r"line 1: .*1:\(N \+ 1\).*dialect="):
        translated(EITHER % more, X)
    assert translated("model { a ~ dnorm(sum(x[1:(N+1)]), 1) }", X).dialect is None


def test_functions_that_jags_lacks():
    known = {
        "ranked(v[], 2)": 3,
        "ranked(v[], 3)": 3,
        "rank(v[], 1)": 4,
        "rank(v[], 2)": 3,
        "inprod2(v[], v[])": 68,
        "geometric.mean(v[])": 63**0.25,
        "gammap(2, 1.5)": special.gammainc(2, 1.5),
        "cumulative(y, 2)": stats.norm.cdf(2, 1, 0.5),
        "density(y, 2)": stats.norm.pdf(2, 1, 0.5),
        "deviance(y, y)": -2 * stats.norm.logpdf(0, 1, 0.5),
        "cdf.gamma(2, 3, 4)": stats.gamma.cdf(2, 3, scale=0.25),
        "pdf.geom0(2, 0.3)": stats.geom.pmf(3, 0.3),
        "pdf.ggamma(2, 3, 0.5, 1.5)": stats.gengamma.pdf(2, 3, 1.5, scale=2),
        "pdf.hyper(2, 5, 4, 12, 1.5)": stats.nchypergeom_fisher.pmf(2, 12, 5, 4, 1.5),
        "pdf.gev(2, 1, 3, 0.2)": stats.genextreme.pdf(2, -0.2, 1, 3),
        "pdf.gev(2, 1, 3, 0)": stats.gumbel_r.pdf(2, 1, 3),
        "pdf.gpar(2, 1, 3, 0.2)": stats.genpareto.pdf(2, 0.2, 1, 3),
        "pdf.f(2, 3, 5, 1, 4)": stats.f.pdf(2, 3, 5, 1, 0.5),
        "pdf.weib3(2, 2, 4, 1.5)": stats.weibull_min.pdf(2, 2, 1.5, 0.5),
        "pdf.gumbel(2, 1, 4)": stats.gumbel_r.pdf(2, 1, 0.25),
        "pdf.inv.gauss(2, 1.5, 3)": stats.invgauss.pdf(2, 0.5, scale=3),
        "pdf.log.logis(2, 3, 1.5)": stats.fisk.pdf(2, 3, scale=1.5),
        "+1 - -2": 3,
    }
    expressions = [*list(known)[:-1], f"{list(known)[-1]}\n y ~ dnorm(1, 4)"]
    found = values_of(expressions, {"v": [7, 3, 1, 3], "y": 0})
    assert dict(zip(known, found, strict=True)) == pytest.approx(known, rel=1e-6)


def test_constants_are_worked_out_as_jags_does():
    """Loop ranges, limits and the checks of indicators all rest on this."""
    binary = ("pow", "equals")
    unary = [f for f in arithmetic.ELEMENTWISE if f[0].isalpha() and f not in (*binary, "ifelse")]
    operators = [f for f in arithmetic.ELEMENTWISE if not f[0].isalpha()]
    texts = [f"{f}({1.5 if f.endswith('cosh') else 0.3})" for f in unary]
    texts += [f"3 {f} 2" for f in operators] + [f"{f}(3, 2)" for f in binary]
    texts += [f"{f}(v)" for f in ("sum", "prod", "mean", "sd", "max", "min", "length")]
    texts += [f"inprod({f}(v), v)" for f in ("sort", "order", "rank")]
    texts += ["round(2.5)", "round(-2.5)", "step(0)", "ifelse(0, 1, 2)", "-2^2", "2^3^2", "2^-1"]
    texts += ["v %*% v", "inprod(M %*% t(M)[, 1], rep(2, 2))".replace("t(M)[, 1]", "M[1, ]")]
    texts += ["inprod(c(M), 1:4)", "sum(dim(M))", "8 / 4 / 2", "sum(2 * 1:3)", "sum(-1:2)"]
    data = {"v": np.array([7.0, 3, 1, 3]), "M": np.array([[1.0, 2], [3, 5]])}
    body = "\n".join(f"out[{at}] <- {text}" for at, text in enumerate(texts, 1))
    ours = Graph(parse(f"model {{ {body} }}"), data).values["out"]
    theirs = values_of(texts, data, dialect="jags")
    assert dict(zip(texts, ours, strict=True)) == pytest.approx(
        dict(zip(texts, theirs, strict=True))
    )


def test_transformed_data_move_to_a_data_block():
    model = """model;
    {
        for (i in 1:3) {
            z[i] <- log(y[i]) - shift
            z[i] ~ dnorm(mu, 1)
        }
        shift <- sqrt(one)
        mu ~ dflat()
    }"""
    result = run(model, {"y": [1, 10, 100], "one": 1})
    assert_posterior(result, "mu", np.log(10) - 1, 3**-0.5)
    assert [change.line for change in result.changes] == [4, 7, 8]
    assert result.code.startswith("data {")


@pytest.mark.parametrize(
    "likelihood",
    [
        "zero[i] <- 0\n zero[i] ~ dpois(pow(y[i] - mu, 2) / 2 + 10)",
        "dummy[i] <- 0\n dummy[i] ~ dloglik(L[i])\n L[i] <- -pow(y[i] - mu, 2) / 2",
    ],
)
def test_a_likelihood_written_out(likelihood):
    model = f"model {{ for (i in 1:4) {{ {likelihood} }}\n mu ~ dflat() }}"
    assert_posterior(run(model, {"y": [1, 2, 3, 6]}), "mu", 3, 0.5)


def test_a_distribution_that_jags_lacks_with_a_censored_value():
    model = "model { for (i in 1:3) { y[i] ~ dgev(mu, 1, 0.2) C(, 0) }\n mu ~ dnorm(0, 1) }"
    grid = np.linspace(-4, 4, 1601)
    each = stats.genextreme(-0.2, grid)
    density = each.logpdf(1) + each.logpdf(3) + each.logcdf(0) - grid**2 / 2
    assert_posterior(run(model, {"y": [1, 3, np.nan]}), "mu", *moments(grid, density))


def test_unsized_targets_and_reserved_names():
    model = "model { p[] ~ ddirich(data[])\n y[] ~ dmulti(p[], 6)\n var <- p[1] }"
    result = run(model, {"data": [1, 1, 1], "y": [3, 2, 1]})
    assert_posterior(result, "var", stats.beta.mean(4, 5), stats.beta.std(4, 5))


def test_text_pasted_from_a_pdf():
    model = (
        "model {\n m \u2190 \u22122 \u00d7 1.0E \u2212 1\n"
        " x\u00a0\u223c d\ufb02at()\n t < \u2212 4\n y \u02dc dnorm(x \u2013 m, t) }"
    )
    result = run(model, "list(y = \u2212 1)")
    assert_posterior(result, "x", -1.2, 0.5)
    assert {c.line for c in result.changes if c.reason == "Typeset characters."} == {2, 3, 4, 5}


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("b <- cut(a)", "cut stops the flow"),
        ("b[1:2] ~ car.l1(v[], v[], v[], a)", "car.l1 is a spatial model"),
        ("b[1:2, 1] <- ode.solution(v[], v[], D(b[1:2, 1], a), 0, 1)", "ode.solution needs"),
        ("D(b[1], t) <- a", "differential equation"),
        ("b <- b + a", "depend on itself"),
        ("b ~ dnorm(d, 1); d ~ dnorm(b, 1)", "cycle"),
        ("b ~ dnorm(v[3], 1)", r"there is no v\[3\]"),
        ("b ~ dnorm(gap[2], 1)", r"gap\[2\] is needed"),
        ("b ~ dnorm(V[1], 1)", "letter case matters"),
        ("b ~ dnorm(v[1, 1], 1)", "wrong number of subscripts"),
        ("b ~ dnorm(a, 1", "cannot stand here"),
        ("b <- a\u00b2", "cannot stand here"),
        ("for (i in 1:a) { b[i] <- 1 }", "must fix the loop's range"),
        ("b ~ dnormal(a, 1)", "Unknown distribution: dnormal"),
        ("b <- nosuch(a)", "Unknown function: nosuch"),
        ("b[1:3] <- v[]", "Dimension mismatch"),
        ("b ~ dunif(b)", "cycle"),
        ("for (i in 1:2) { b ~ dunif(0, i) }", "redefine"),
        ("b ~ dnorm(a)", "Incorrect number of parameters"),
        ("a ~ dnorm(1, 1)", "already defined on line 4"),
        ("v[2] ~ dbern(ilogit(a))", "inconsistent with parents"),
        ("v[1] ~ dnorm(a, -1)", "Invalid parent values"),
    ],
)
def test_refusals_name_the_users_line(statement, message):
    model = f"# A remark\n\nmodel {{\n a ~ dflat() I(-1, 1)\n\n {statement} }}"
    with pytest.raises(nd.InputError, match=f"(?s)^line 6: .*{message}"):
        run(model, {"v": [1, 2], "gap": [1, np.nan]}, draws=10)
