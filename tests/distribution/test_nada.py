"""The bridge gives NADA's own answers, and withholds the ones that would mislead."""

import numpy as np
import pytest

import nondetect as nd
from support import MANGANESE, THORLEY, in_r, interval, row

IN_R = ["nada", "km", "ros"]


def test_answers_are_those_of_a_plain_r_session():
    expected = in_r(f"""
        suppressMessages(library(NADA))
        cells <- read.csv("{MANGANESE}")[[1]]
        obs <- as.numeric(sub("<", "", cells)); censored <- grepl("<", cells)
        fit <- cenmle(obs, censored); km <- cenfit(obs, censored); r <- ros(obs, censored)
        list(mean(fit)[c(1, 3, 4)], quantile(fit, 0.95, conf.int = TRUE)[2:4],
             mean(km)[1:2], quantile(km, 0.95), mean(r), quantile(r, 0.95))""")
    result = nd.fit(MANGANESE, method=IN_R)
    found = [*interval(result, "am", "nada"), *interval(result, "p95", "nada")]
    found += [*row(result, "am", "km")[["estimate", "sd"]], row(result, "p95", "km").estimate]
    found += [row(result, name, "ros").estimate for name in ("am", "p95")]
    assert found == pytest.approx(expected, rel=1e-10)


def test_thorleys_cenmle_figures():
    result = nd.fit(THORLEY, method="nada")
    assert row(result, "meanlog").estimate == pytest.approx(-0.02945614, abs=1e-8)
    assert row(result, "sdlog").estimate == pytest.approx(0.95384629, abs=1e-8)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["<20", "<20", "<50", "<50", "<70"], "detect"),
        ([5, 5, 5, 5], "same|different"),
        ([1, 2, 3, ">4"], "only non-detects"),
        ([1, 2, 3, "[2-4]"], "only non-detects"),
    ],
)
def test_nonsense_is_withheld(cells, reason):
    table = nd.fit(cells, method=IN_R).summary().query("method != 'data'")
    assert table.estimate.isna().all()
    assert table.note.str.contains(reason).all()


def test_the_gaussian_fit_is_shown_only_where_it_answers_the_question():
    other = row(nd.fit(MANGANESE, method="nada", dist="normal"), "am")
    assert np.isnan(other.estimate)
    assert "19.78" in other.note
    noise = nd.fit([85, 88, 91, "<80", 83], method=["nada", "mle"], dist="normal")
    assert row(noise, "am", "nada").estimate == pytest.approx(row(noise, "am", "mle").estimate)


def test_dropped_rows_and_r_warnings_reach_the_notes():
    note = row(nd.fit(["<1", 1.5, 2, 3, "<4", "<5"], method="ros"), "am").note
    assert "left out 2 non-detects" in note
    assert "R warns: Dropped censored values" in note


@pytest.mark.parametrize("method", ["km", "ros"])
def test_negative_values_only_shift_the_answer(method):
    def mean(shift):
        cells = [f"<{1 + shift}", f"<{3 + shift}", *(x + shift for x in (2, 4, 5, 9))]
        return row(nd.fit(cells, method=method, dist="normal"), "am").estimate

    assert mean(-6) == pytest.approx(mean(0) - 6)


def test_kaplan_meier_without_censoring_is_the_sample():
    result = nd.fit([1, 2, 3, 4, 10], method="km", oel=3)
    assert row(result, "am").estimate == pytest.approx(4)
    assert row(result, "exceedance").estimate == pytest.approx(0.4)
