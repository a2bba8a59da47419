"""Slips that a new user makes get the right answer, or a message that names the cause."""

import pandas as pd
import pytest

import nondetect as nd
from support import row

YEARS = pd.DataFrame({"year": [2019, 2020, 2020, 2021], "result": [1, 2, 3, 40]})
NOISE = [70, 71, 72, 70.5, 71.5, 69]


@pytest.mark.parametrize("where", ["year>=2020", "year <= 2020", "year~=2020", YEARS.year > 2019])
def test_a_comparison_is_not_taken_for_equality(where):
    with pytest.raises(nd.InputError, match=r"^where"):
        nd.fit(YEARS, where=where)


def test_an_exclusion_that_matches_nothing_is_pointed_out():
    assert 'No row has year "219"' in str(nd.fit(YEARS, where="year!=219"))


@pytest.mark.parametrize("verb", [nd.fit, nd.decide])
@pytest.mark.parametrize("header", ["Leq (dBA)", "noise_dBA", "LEX8h dB(A)", "dBA", "Level dB"])
def test_decibels_are_not_lognormal(verb, header):
    assert row(verb({header: NOISE}, oel=85), "sigma").estimate > 0
    with pytest.raises(nd.InputError, match='dist="normal"'):
        verb({header: NOISE}, oel=85, dist="lognormal")


def test_a_chemical_called_dba_is_not_noise():
    assert row(nd.fit({"conc_DBA": NOISE}), "gm").estimate == pytest.approx(70.66, abs=0.1)


def test_the_mean_of_decibels_is_qualified():
    assert "sound energy" in " ".join(nd.fit(NOISE, unit="dBA", dist="normal").findings())


def test_audit_puts_noise_in_categories_of_sound_energy():
    data, options = {"noise_dBA": NOISE, "judged": [1] * 6}, {"oel": 85, "dist": "normal"}
    assert row(nd.audit(data, judgement="judged", **options), "data_category").estimate == 1
    with pytest.raises(nd.InputError, match="sound energy"):
        nd.audit(data, judgement="judged", statistic="am", **options)


@pytest.mark.parametrize("verb", [nd.fit, nd.decide])
@pytest.mark.parametrize(("fault", "censored"), [("0", 1), ("ND", 2)])
def test_a_group_that_is_set_aside_keeps_its_counts(verb, fault, censored):
    data = {"job": [*"aaabbb"], "result": ["1", "2", "3", fault, "<1", "200"]}
    result = verb(data, by="job", oel=10)
    assert [row(result, x, job="b").estimate for x in ("n", "n_censored")] == [3, censored]


def test_empty_cells_beside_marked_non_detects_have_no_value(csv):
    result = nd.fit(csv("result,LOD\n1,0.5\n,0.5\nND,0.5\n,0.5\n4,0.5\n"))
    assert "2 with no value" in " ".join(result.details())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nd.decide([1, 2, 3], oel=5, cuts=[10, 50, 100]), "not percentages"),
        (lambda: nd.impute([1], shrink_sd="no"), "true or false"),
        (lambda: nd.fit([1, 2]).report("a.pdf"), r"end in \.html"),
        (
            lambda: nd.regress(
                {"x": [1, 2, 3], "dBA": [80, 85, 83]}, y="dBA", x="x", dist="lognormal"
            ),
            "already logarithms",
        ),
    ],
)
def test_options_that_would_mislead_are_refused(call, message):
    with pytest.raises(nd.InputError, match=message):
        call()


def test_the_data_may_be_given_by_name():
    assert nd.decide(data=[1, 2, 3], oel=1000).verdicts() == {"": "acceptable"}


def test_a_method_that_is_no_text_is_refused():
    with pytest.raises(nd.InputError, match="method= cannot be"):
        nd.fit([1, 2, 3], method=3)


def test_a_group_that_is_set_aside_is_not_called_undetected_or_unjudged():
    data = {"job": [*"aaabbb"], "result": [1, 2, 3, 0, 5, 200], "judged": [2] * 6}
    assert "Nothing was detected" not in str(nd.fit(data, by="job").group("b"))
    said = " ".join(nd.audit(data, by="job", oel=10, judgement="judged").findings())
    assert "b is not counted: row 4: 0 is not above zero" in said
    assert "Without a judgement" not in said
