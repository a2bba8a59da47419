"""Code as it is handed round: documents, scripts, folders, R's files and printed tables."""

import json
import subprocess
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nondetect as nd
from replicating import assert_posterior, data_of, run, translated
from support import row

BODY = "{\n for (i in 1:N) { y[i] ~ dnorm(mu, 1) }  # Bob's\n mu ~ dnorm(0, 1.0E-6)\n}"
MODEL, DATA, Y = f"model {BODY}", "list(N = 4, y = c(1, 2, 3, 6))", [1, 2, 3, 6]
R_SCRIPT = f"""library(R2WinBUGS); files <- Sys.glob("raw/*.csv")
sink("m.txt"); cat("
{MODEL}
", fill = TRUE); sink()
conc <- c(10, 20,
  30, 60)
mu <- 3  # the truth
plot(conc, col = "#FF0000")
d <- list(y = conc / 10, N = length(conc))
start <- function() {{ list(mu = rnorm(1)) }}
out <- bugs(d, start, c("mu"), "m.txt")
d <- list(y = 0, N = 1)
"""
PYTHON = f'import pyjags\ncode = """\n{MODEL}"""\ny = np.array({Y})\n'
PYTHON += "m = pyjags.Model(code, data=dict(y=y, N=len(y)))\n"
FORMS = {
    "script.R": R_SCRIPT,
    "notes.Rmd": f"Bob's wells: y <- 1 {{\n\n```{{r}}\n{R_SCRIPT}```\nThat's all.",
    "function.R": f"m <- function() {BODY}\ny <- c(1, 2, 3, 6)\nN = 4\njags(c('y', 'N'), m)",
    "lines.R": 'm <- c("model {", "for (i in 1:N) { y[i] ~ dnorm(mu, 1) }",\n "mu ~ dflat() }")\n'
    f"j <- jags.model(textConnection(m), data = {DATA})",
    "escaped.R": f'm <- "{MODEL.replace("\n", "\\n")}"\nwin.data <- {DATA}',
    "nimble.R": f"code <- nimbleCode({BODY})\n"
    "m <- nimbleModel(code, constants = list(N = 4), data = list(y = c(1, 2, 3, 6)))",
    "brugs.R": f'm <- "{MODEL}"\nmodelCheck("m.txt")\nmodelData(bugsData({DATA}))\nmodelCompile()',
    "script.py": PYTHON,
    "book.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": ["%time\n", PYTHON]}]}),
    "readme.md": f"# Wells\n```\n{MODEL}\n```\nWe used N = 9, or so.\n```\n{DATA}\n```\n",
    "named.txt": f"Model wells;\n{BODY}\n{DATA}",
    "capitals.txt": f"We take y ~ N(mu, 1) for\n1 2 3 6\nMODEL\n{BODY}\n{DATA}",
    "numbered.txt": f"model2{BODY}\n}}\n{DATA}",
    "counted.txt": f"{MODEL}\nlist(y = c(1, 2, 3, 6), N = length(y))",
    "late.txt": f"{MODEL}\nInits\nlist(mu = 0)\nlist(N = 4)\nlist(y = c(1, 2, 3, 6))",
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_data(csv, name):
    found = data_of(csv(FORMS[name], name))
    assert {key: list(x) for key, x in found.items()} == {"N": [4], "y": Y}


@pytest.mark.parametrize(
    "change",
    [
        "conc[2] <- NA",
        "conc[conc == 20] = NA",
        "conc <- jitter(conc)",
        "for (i in 1:4) {\n conc[i] <- 0 }",
        "if (TRUE)\n conc <- c(1, 1, 1, 1)",
        "if (FALSE) x <- 1 else conc = c(1, 1, 1, 1)",
        "rev(conc) -> conc",
        "is.na(conc) <- 2",
        "conc %<>% log",
        "conc <- conc[-1]",
        "load('elsewhere.RData')",
        "data(conc)",
    ],
)
def test_a_value_that_the_script_changes_is_never_taken(csv, change):
    path = csv(R_SCRIPT.replace("mu <- 3", change), "script.R")
    with pytest.raises(nd.InputError, match="works out y"):
        translated(path)
    np.testing.assert_array_equal(data_of(path, DATA)["y"], Y)


@pytest.mark.parametrize("change", ["y[0] = 9", "y *= 2", "y.sort()", "y = np.log(y)"])
def test_nor_one_that_python_changes(csv, change):
    with pytest.raises(nd.InputError, match="works out y"):
        translated(csv(PYTHON.replace("m = ", f"{change}\nm = "), "script.py"))


def test_a_script_is_never_run(csv, tmp_path):
    script = R_SCRIPT.replace("conc / 10", f"file.create('{tmp_path / 'ran'}')")
    with pytest.raises(nd.InputError, match="read, not run"):
        translated(csv(script, "script.R"))
    assert not (tmp_path / "ran").exists()


def test_a_script_finds_its_files_beside_it(csv):
    csv(MODEL, "wells.bug")
    csv("site,conc\na,1\nb,2\nc,3\nd,6\n", "wells.csv")
    script = (
        'w <- read.csv("C:/me/wells.csv")\nbugs(list(y = log(w$conc), N = nrow(w)), NULL, "mu",'
    )
    np.testing.assert_allclose(data_of(csv(f'{script} "wells.bug")', "run.R"))["y"], np.log(Y))


BESIDE = {
    "a.txt": "# wells\nsite conc\na 1\nb 2\nc 3\nd 6\n",
    "b.txt": "conc\nr1 1\nr2 2\nr3 3\nr4 6\n",
    "c.csv": "1;1,0\n2;2,0\n3;3,0\n4;6,0\n",
    "conc.csv": "conc\n9\n",
    "data/conc.csv": "conc\n1\n2\n3\n6\n",
}


@pytest.mark.parametrize(
    "reading",
    [
        'w <- read.table("a.txt", header = TRUE); y <- w[, "conc"]',
        'w <- read.table(file = "b.txt"); y <- w[["conc"]]',
        'f <- "c.csv"; w <- read.csv2(f, header = FALSE); y <- w[, 2]',
        'w <- read.csv(file.path("data", "conc.csv")); y <- with(w, conc)',
        'w <- read.table(header = T, text = "y\n1\n2\n3\n6"); attach(w)',
        "y <- c(1, 2, 3, 6); w <- data.frame(y = c(0, 0, 0, 0)); attach(w)",
        "x <- c(1, 2, 3, 5); y <- x + as.numeric(x > 4)",
    ],
)
def test_a_script_reads_its_tables_as_r_does(csv, tmp_path, reading):
    (tmp_path / "data").mkdir()
    for name, text in BESIDE.items():
        csv(text, name)
    script = f'm <- "{MODEL}"\n{reading}\nstr(d <- list(y = y, N = length(y)))\njags(d, m)'
    assert list(data_of(csv(script, "run.R"))["y"]) == Y


@pytest.mark.parametrize(
    ("reading", "said"),
    [
        ('w <- read.csv("w.csv", skip = 1); y <- w$y', "read, not run"),
        ('w <- read.csv("w.csv"); attach(w); attach(other)', "read, not run"),
        ('w <- read.csv("w.csv"); attach(w); y[2] <- NA', "read, not run"),
        ('w <- read.csv("../lost.csv"); y <- w$y', "lost.csv: put that in its folder"),
    ],
)
def test_a_table_that_may_be_another_is_not_taken(csv, reading, said):
    csv("y\n1\n2\n3\n6\n", "w.csv")
    with pytest.raises(nd.InputError, match=said):
        translated(csv(f'm <- "{MODEL}"\n{reading}\njags(list(y = y, N = 4), m)', "run.R"))


def test_a_simulation_does_not_borrow_the_next_models_data():
    simulation = "model { for (i in 1:N) { y[i] ~ dnorm(0, 1) } }"
    assert set(data_of(f"{simulation}\n{MODEL}\n{DATA}", choose="model1")) == {"N"}


def test_slips_that_do_not_touch_the_model_are_passed_over():
    text = f"{MODEL}\nlist(N = 4 y = c(1, 2, 3, 6))\nIn R, list(z = qq(1)) and\n}}"
    assert list(data_of(text)["y"]) == Y


def test_of_several_tables_the_nearest_is_compared_unless_one_is_chosen():
    text = f"{MODEL}\n{DATA}\nnode mean sd\nmu 7.0 0.5\nnode mean sd\nmu 3.0 0.5\n"
    result = run(text)
    assert list(result.comparison["published"]) == ["3.0", "0.5"]
    assert "Of 2 printed tables" in " ".join(result.findings())
    assert run(text, choose="results1").comparison["verdict"][0] == "differs"


def test_an_event_that_never_came_up_matches_a_rare_one_only():
    model = "model { x ~ dnorm(0, 1)\n rare <- step(x - 6)\n other <- step(x - 7) }"
    table = "node mean sd\nrare 0.0001 0.01\nother 0.2 0.4\n"
    verdicts = run(model, against=table).comparison["verdict"]
    assert list(verdicts) == ["reproduced", "reproduced", "differs", "differs"]


def test_nimbles_parameters():
    code = """nimbleCode({ a ~ dnorm(sd = 2, mean = 1)
        b ~ dgamma(3, scale = 2)\n c ~ T(dnorm(0, var = 4), 0, )\n d ~ dweib(2, scale = 3) })"""
    result = run(code)
    assert_posterior(result, "a", 1, 2)
    assert_posterior(result, "b", 6, 12**0.5)
    assert_posterior(result, "c", 1.59577, 1.20562)
    assert_posterior(result, "d", 2.65868, 1.38975)
    with pytest.raises(nd.InputError, match="dgamma with mean, sd cannot"):
        translated("nimbleCode({ a ~ dgamma(mean = 1, sd = 2) })")


SEVERAL = f"""{MODEL}\nData\n{DATA}
With a gap\nlist(N = 4, y = c(1, 2, 3, NA))
\tnode\tmean\tsd\n\tmu\t2.0\t0.58
Robustly
{MODEL.replace("dnorm(mu, 1)", "dt(mu, 1, 4)")}\nlist(N = 2, y = c(7, 8))"""


def test_several_models_and_sets_of_data_are_listed_for_a_choice():
    with pytest.raises(
        nd.InputError, match=r"(?s)model1: line 1.*model2: line 12, with y ~ dt"
    ) as e:
        translated(SEVERAL)
    assert list(e.value.questions[0].answers.values()) == ["model1", "model2"]
    with pytest.raises(nd.InputError, match="data2: line 8"):
        translated(SEVERAL, choose="model1")
    assert list(data_of(SEVERAL, choose="model2")["y"]) == [7, 8]
    assert set(run(SEVERAL, choose="model1,data2").comparison["verdict"]) == {"reproduced"}
    assert run(SEVERAL, choose="model1,data1").comparison is None
    with pytest.raises(nd.InputError, match="Two or more"):
        translated(SEVERAL, choose="model3")


@pytest.mark.parametrize(
    "text",
    [
        f"{MODEL}\n z ~ dnorm(mu, 1)\n{DATA}",
        f"{MODEL}\nMore\n z <- 1\n}}\n{DATA}",
        f"{MODEL}\nlist(N = 1)\ny[]\n1\nEND\n2 3",
    ],
)
def test_what_a_stray_bracket_cuts_off_is_not_prose(text):
    with pytest.raises(nd.InputError, match="outside the model"):
        translated(text)


def test_a_column_cannot_silently_fix_a_parameter(csv):
    table = csv("conc,mu\n1,7\n2,7\n3,7\n6,7\n")
    sources = ["N=length(y)", "y=conc", table]
    for data in (sources, [*sources[:2], pd.read_csv(table)]):
        with pytest.raises(nd.InputError, match="would fix the model's unknown mu"):
            translated(MODEL, data)
    found = data_of(MODEL, [*sources, "mu=NULL"])
    assert {key: list(x) for key, x in found.items()} == {"N": [4], "y": Y}
    model = (
        "model { for (i in 1:4) { conc[i] ~ dnorm(b * mu[i], 1)\n mu[i] ~ dexp(1) }\n b ~ dexp(1) }"
    )
    assert list(data_of(model, [table, "mu=mu"])["mu"]) == [7] * 4


def test_files_that_r_saves(tmp_path):
    script = """y <- matrix(c(1:5, NA), 2, dimnames = list(NULL, c("a", "b", "c")))
        g <- factor(c("v", "u")); saveRDS(list(y = y, g = g), "list.rds")
        f <- function() 1; fit <- lm(y[1, ] ~ 1); save(y, g, f, fit, file = "loose.RData")
        d <- list(y = y, g = g); mu <- 3; save(d, mu, file = "listed.rda")
        y <- as.data.frame(y); dump(c("y", "g"), "frame.R")"""
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    model = (
        "model { for (i in 1:2) { for (j in 1:3) { y[i, j] ~ dnorm(mu, g[i]) } }\n mu ~ dflat() }"
    )
    for name in ("list.rds", "loose.RData", "listed.rda", "frame.R"):
        found = data_of(model, tmp_path / name)
        np.testing.assert_array_equal(found["y"], [[1, 3, 5], [2, 4, np.nan]])
        assert list(found["g"]) == [2, 1]
        assert "mu" not in found


TABLES = {
    "winbugs": "Node statistics\n\t node\t mean\t sd\t MC error\t2.5%\tmedian\t97.5%\t"
    "start\tsample\n\tmu\t3.0\t0.5\t0.005\t2.02\t3.0\t3.98\t1001\t9000\ndic.stats()\nDIC\n"
    "\tDbar\tDhat\tpD\tDIC\ny\t22.3\t21.3\t1.0\t23.3\n",
    "jagsui": "    mean    sd  2.5%   50% 97.5% overlap0 f  Rhat n.eff\n"
    "mu 3.000 0.500 2.020 3.000 3.980    FALSE 1 1.000  3000\n",
    "r2jags": "## 3 chains\n##    mu.vect sd.vect 2.5%\n## mu   3.00    0.50 2.02\n"
    "##     50% 97.5%\n## mu 3.00  3.98\n",
    "coda": "1. Empirical mean\n\n   Mean  SD Naive SE Time-series SE\nmu 3.00 0.5 0.005 0.005\n\n"
    "2. Quantiles for each variable:\n\n   2.5%  50% 97.5%\nmu 2.02 3.00  3.98\n",
}


@pytest.mark.parametrize("printer", TABLES)
def test_tables_as_they_are_printed(csv, printer):
    comparison = run(MODEL, DATA, against=csv(TABLES[printer], "table.txt")).comparison
    assert sorted(comparison["published"].astype(float)) == [0.5, 2.02, 3, 3, 3.98]
    assert set(comparison["verdict"]) == {"reproduced"}


def test_bugs_pads_four_digits_and_no_more_is_forgiven():
    for printed, verdict in (
        ("1890.0", "reproduced"),
        ("1891.0", "differs"),
        ("1890.1", "differs"),
    ):
        table = f"node mean sd\nyear {printed} 1.0\n"
        comparison = run("model { year ~ dnorm(1889.7, 1) }", against=table).comparison
        assert comparison["verdict"][0] == verdict


SCRIPTS = {
    "winbugs": "display('log')\ncheck('C:/me/Wells.txt')\ndata('C:/me/data.txt')\ncompile(1)\n"
    "inits(1, 'C:\\me\\inits1.txt')\nset(mu)\nsave('C:/me/log.txt')",
    "openbugs": "modelCheck('wells.txt')\nmodelData('data.txt')\nmodelCompile(1)\n"
    "modelInits('inits1.txt',1)\nsamplesSet(mu)\nmodelSaveLog('log.txt')",
    "jags": 'model in wells.txt\ndata in "data.txt"\ncompile, nchains(1)\n'
    'parameters in "inits1.txt", chain(1)\nmonitor mu, thin(2)\nparameters to "out.R"',
}


@pytest.mark.parametrize("program", SCRIPTS)
def test_a_working_folder(tmp_path, program):
    files = {"wells.txt": MODEL, "data.txt": DATA, "inits1.txt": "list(mu = 2)", "old.txt": MODEL}
    for name, text in (
        files | {"script.txt": SCRIPTS[program], "log.txt": TABLES["winbugs"]}
    ).items():
        (tmp_path / name).write_text(text)
    result = run(tmp_path)
    assert_posterior(result, "mu", 3, 0.5)
    assert result.recipe.model.inits == [{"mu": 2}]
    assert (result.comparison is None) == (program == "jags")
    (tmp_path / "data.txt").unlink()
    with pytest.raises(nd.InputError, match=r"needs \".*data.txt"):
        translated(tmp_path / "script.txt")


def test_a_working_folder_finds_its_model_where_the_script_left_it(csv, tmp_path):
    (tmp_path / "run").mkdir()
    csv(MODEL, "m.txt")
    csv(DATA, "run/data.txt")
    script = "modelCheck('Z:/me/m.txt')\nmodelData('Z:/me/run/data.txt')\nmodelCompile(1)"
    assert list(data_of(csv(script, "run/script.txt"))["y"]) == Y
    with pytest.raises(nd.InputError, match="Put that file"):
        translated(csv(script.replace("me/m.txt", "other/m.txt"), "run/script.txt"))


def test_an_export_is_a_working_folder(tmp_path):
    (first := run(MODEL, DATA, chains=2, draws=50)).export(tmp_path)
    np.testing.assert_array_equal(
        run(tmp_path, chains=2, draws=50).draws()["mu"], first.draws()["mu"]
    )


def test_thinning_keeps_every_nth_draw():
    every, thinned = run(MODEL, DATA, draws=60), run(MODEL, DATA, draws=20, thin=3)
    np.testing.assert_array_equal(thinned.draws()["mu"], every.draws()["mu"][:, 2::3])


@pytest.mark.filterwarnings("ignore::nondetect.NondetectWarning")
@pytest.mark.parametrize(("index", "chain"), [("CODAindex", "CODAchain"), ("codaIndex", "coda")])
def test_coda_files(tmp_path, index, chain):
    (tmp_path / f"{index}.txt").write_text("mu\t1\t4\nb[1,2]\t5\t8\n")
    for k in (1, 2):
        (tmp_path / f"{chain}{k}.txt").write_text("".join(f"{i % 4}\t{k * i}\n" for i in range(8)))
    assert row(nd.summarise(tmp_path), "b[1,2]")["mean"] == 1.5 * 5.5
    (tmp_path / f"{chain}2.txt").write_text("1 1\n")
    with pytest.raises(nd.InputError, match="one finished run"):
        nd.summarise(tmp_path / f"{index}.txt")


TEXTS = [text for name, text in FORMS.items() if name != "book.ipynb"] + [SEVERAL]
SIGNS = st.sampled_from([*"(){}[],\"'#\n$=~-", "", "<-", "list(", "NULL", "N", "c()", "y", "0"])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(TEXTS), st.lists(st.tuples(st.floats(0, 1), SIGNS), max_size=3))
def test_any_slip_gives_a_model_or_a_refusal(text, slips):
    for share, sign in slips:
        at = int(share * len(text))
        text = text[:at] + sign + text[at + 1 :]
    with suppress(nd.InputError):
        assert "model {" in translated(text).code


@pytest.mark.parametrize("heading", ["", "Inits"])
def test_initial_values_in_a_file_of_data_fix_nothing(heading):
    model = translated(MODEL, f"{DATA}\n{heading}\nlist(mu = 2)").recipe.model
    assert (set(model.data), model.inits) == ({"N", "y"}, [{"mu": 2}])


def test_a_column_with_gaps_is_a_covariate_only_if_every_row_has_a_distribution(csv):
    model = (
        "model { for (i in 1:3) { y[i] ~ dnorm(a[1], 1) }\n for (j in 1:%d) { a[j] ~ dexp(1) } }"
    )
    table = csv("y,a\n1,5\n2,\n3,7\n")
    assert "a" in data_of(model % 3, table, monitor="a")
    with pytest.raises(nd.InputError, match="would fix"):
        translated(model % 2, table)


def test_data_that_are_worked_out_beside_a_model_are_not_passed_over():
    with pytest.raises(nd.InputError, match="not evaluated"):
        translated(f"{MODEL}\nN <- 2\ny <- log(c(1, 2))")


def test_rounding_noise_is_no_difference():
    model = "model { a ~ dnorm(0, 1)\n zero <- (a + 0.1) - a - 0.1 }"
    comparison = run(model, against="node mean sd\nzero 4.258E-17 1.0E-10\n").comparison
    assert set(comparison["verdict"]) == {"reproduced"}
