from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import nondetect as nd
from support import in_r, interval, r_vector, row


def simulated(seed, sizes=(14, 18, 11)):
    rng, site = np.random.default_rng(seed), np.repeat(list("abc")[: len(sizes)], sizes)
    true = (rng.lognormal(size=len(site)) * np.where(site == "b", 3, 1)).round(1)
    limit = rng.choice([0.5, 1, 2], len(site), p=[0.6, 0.3, 0.1])
    return pd.DataFrame({"site": site, "result": np.maximum(true, limit), "censored": true < limit})


def two(a, b, **columns):
    return pd.DataFrame({"site": ["a"] * len(a) + ["b"] * len(b), "result": [*a, *b]} | columns)


def contrast(data, **options):
    return nd.contrast(data, **{"value": "result", "group": "site"} | options)


@cache
def atrazine():
    """Junk and others (1980), from NADA."""
    found = in_r("data(Atra, package = 'NADA'); Atra[c('June', 'Sept', 'JuneCen', 'SeptCen')]")
    value, below = found.reshape(2, -1)
    columns = {"site": np.repeat(["June", "Sept"], 24), "well": np.tile(range(24), 2)}
    return pd.DataFrame(columns | {"result": value, "censored": below > 0})


def test_the_tests_are_cendiffs_and_the_boxes_are_cenfits():
    data = simulated(1)
    chisq, *rest = in_r(f"""suppressMessages(library(NADA))
        y <- {r_vector(data["result"])}; below <- {r_vector(data["censored"])} > 0
        site <- rep(1:3, c(14, 18, 11))
        test <- function(k) cendiff(y[k], below[k], factor(site[k]))$chisq
        pairs <- pchisq(c(test(site != 3), test(site != 2), test(site != 1)), 1, lower.tail = FALSE)
        curve <- cenfit(y[site == 2], below[site == 2])@survfit
        at <- function(share) max(curve$time[curve$surv < share - 1e-9 & curve$n.event > 0])
        c(test(site > 0), p.adjust(pairs, "BH"), at(0.25), at(0.5), at(0.75))""")
    result = contrast(data, method="peto,nada")
    for method in ("peto", "nada"):
        assert row(result, "chisq", method).estimate == pytest.approx(chisq)
        assert row(result, "p", method).estimate == pytest.approx(stats.chi2.sf(chisq, 2))
        pairs = [row(result, f"p[{both}]", method).estimate for both in ("a,b", "a,c", "b,c")]
        assert pairs == pytest.approx(rest[:3])
    box = next(x for x in result.plot("boxes").axes[0].collections if x.get_gid() == "quartiles 1")
    assert [ends[0, 0] for ends in box.get_segments()] == pytest.approx(rest[3:])


def test_without_censoring_a_curve_is_the_empirical_one():
    value, share = contrast(two([3, 1, 2, 4], [5, 6])).plot("curves").axes[0].lines[0].get_data()
    np.testing.assert_allclose([value, share], [[1, 1, 2, 3, 4], [0, 0.25, 0.5, 0.75, 1]])


def test_pairs_give_nada2s_p_from_a_long_or_a_wide_table():
    data = atrazine()
    result = contrast(data, paired="well")
    assert row(result, "p").estimate == pytest.approx(0.002320926)
    assert "higher in Sept than in June" in result.findings()[0]
    cells = np.where(data["censored"], "<", "") + data["result"].astype(str)
    wide = data.assign(cell=cells).pivot(index="well", columns="site", values="cell").reset_index()
    found = nd.contrast(wide, value="June,Sept", paired="well")
    assert row(found, "p").estimate == pytest.approx(0.002320926)


def test_pairs_narrow_the_interval_to_about_that_of_their_differences():
    rng = np.random.default_rng(2)
    logs = rng.normal(size=300) + rng.normal([[0], [0.5]], 0.5, (2, 300))
    result = contrast(two(*np.exp(logs), id=np.tile(range(300), 2)), paired="id", method="mle")
    ends = stats.ttest_rel(logs[1], logs[0]).confidence_interval()
    found = np.log(interval(result, "gm_ratio"))
    assert found[0] == pytest.approx(np.mean(ends))
    assert found[2] - found[1] == pytest.approx(ends[1] - ends[0], rel=0.03)


def test_a_row_without_a_partner_is_counted_and_one_with_two_is_refused():
    data = two([1, 2, 3, 4], [2, 4, 7], id=[1, 2, 3, 4, 1, 2, 3])
    assert "1 row without a partner" in row(contrast(data, paired="id"), "p").note
    with pytest.raises(nd.InputError, match='row 2: id "1" occurs twice'):
        contrast(data.assign(id=[1, 1, 3, 4, 1, 2, 3]), paired="id")


def test_ratios_are_those_of_fits_own_figures_and_of_jagss_draws():
    data = simulated(3, (25, 30))
    result = contrast(data, method="exact,mle,jags", seed=1, jobs=1, draws=5000)
    fitted = nd.fit(data, by="site", method="mle")
    for name in ("gm", "am", "p95", "gsd"):
        a, b = (row(fitted, name, site=site).estimate for site in "ab")
        assert row(result, f"{name}_ratio", "mle").estimate == pytest.approx(b / a)
        exact, sampled = (np.log(interval(result, f"{name}_ratio", m)) for m in ("exact", "jags"))
        # At an ESS of 2,000, a 2.5% point has an error of 1.5% of the interval's width.
        assert np.abs(exact - sampled).max() < 0.06 * (exact[2] - exact[1])
    gm = result.draws()["gm"]
    assert row(result, "gm_lower", "jags").estimate == (gm[..., 1] < gm[..., 0]).mean()


def test_decibels_give_differences_close_to_welchs():
    a, b = np.random.default_rng(4).normal([[80], [83]], [[2], [4]], (2, 200))
    result = contrast(two(a, b), unit="dBA")
    ends = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    for method in ("exact", "mle"):
        assert interval(result, "am_difference", method)[1:] == pytest.approx(ends, abs=0.01)


def test_values_above_a_range_get_gehans_scores_which_are_then_kruskal_and_walliss():
    a, b = [1, 2, 3, 5, 9], [4, 6, 7, 10, 10]
    result = contrast(two(a, [*b[:3], ">9.5", ">9.5"]))
    assert row(result, "p").estimate == pytest.approx(stats.kruskal(a, b).pvalue)
    assert "Gehan" in result.findings()[0]
    paired = contrast(two(a, [*b[:3], ">9.5", ">9.5"], id=[*range(5)] * 2), paired="id")
    gaps = np.subtract(*stats.rankdata(a + b).reshape(2, -1))
    assert row(paired, "chisq").estimate == pytest.approx(gaps.sum() ** 2 / (gaps @ gaps))


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from([1e-10, 1e6]))
def test_neither_the_unit_nor_the_order_of_rows_matters(seed, factor):
    data = simulated(seed)
    other = data.sample(frac=1, random_state=seed).assign(result=data["result"] * factor)
    one, another = (
        contrast(x).summary().query("quantity not in ['gm', 'am', 'p95']") for x in (data, other)
    )
    pd.testing.assert_frame_equal(one, another, rtol=1e-4)


def test_nada_is_corrected_where_it_merges_small_values():
    data = simulated(5, (12, 12)).assign(result=lambda d: d["result"] * 1e-9)
    assert "misleads" in row(contrast(data, method="nada"), "p").note


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (two(["<1", "<2"], ["<1", "<5"]), "No detects"),
        (two([1, 2, 3], ["<5", "<5"]), "limits lie above"),
        (two([2, 2], [2, 2]), "they are the same"),
        (two([1, 2, "<1"], []), "only one group"),
    ],
)
def test_what_cannot_be_told_is_left_empty_with_its_reason(data, reason):
    result = contrast(data, method="peto,exact,mle,nada")
    for method in ("peto", "nada"):
        assert np.isnan(row(result, "p", method).estimate)
        assert reason in row(result, "p", method).note
    assert reason in result.findings()[0] and repr(result)
    assert all(result.plot(kind).axes for kind in result.plots())


def test_a_group_without_detects_is_tested_and_gets_a_bound():
    result = contrast(two([3, 5, 4, 8, 6, 7], ["<1"] * 6))
    assert row(result, "p").estimate < 0.01
    estimate, lower, upper = interval(result, "gm_ratio", "exact")
    assert np.isnan([estimate, lower]).all() and upper < 1


def test_a_group_with_limits_above_every_detect_takes_no_degree_of_freedom():
    data = two([1, 2, 3], [2.5, 4, 5])
    more = pd.concat([data, pd.DataFrame({"site": "c", "result": ["<9", "<9"]})])
    assert row(contrast(more), "p").estimate == pytest.approx(row(contrast(data), "p").estimate)


def test_by_compares_within_each_analyte_and_adjusts_over_them():
    parts = {"lead": simulated(6), "tin": simulated(7, (9, 9)), "zinc": two([1, 0], [2, 3])}
    data = pd.concat([x.assign(analyte=name) for name, x in parts.items()]).fillna(False)
    result = contrast(data, by="analyte", baseline="B")
    alone = [contrast(parts[name], baseline="b") for name in ("lead", "tin")]
    adjusted = stats.false_discovery_control([row(x, "p_corrected").estimate for x in alone])
    assert row(result, "p_adjusted", analyte="tin").estimate == pytest.approx(adjusted[1])
    found = interval(result, "am_ratio", "exact", analyte="tin", site="a")
    assert found == pytest.approx(interval(alone[1], "am_ratio", "exact"), rel=1e-3)
    assert "not above zero" in row(result, "p", analyte="zinc").note and repr(result)
    assert all(result.plot(kind).axes for kind in result.plots())
    with pytest.raises(nd.InputError, match="different analytes are not pooled"):
        contrast(data)


def test_groups_in_different_units_are_converted_or_refused():
    data = two([1, 2, 4], [1000, 2000, 4000], unit=["mg/L"] * 3 + ["ug/L"] * 3)
    assert row(contrast(data), "gm_ratio", "mle").estimate == pytest.approx(1)
    wide = pd.DataFrame({"before (mg/L)": [1, 2, 4], "after (ug/L)": [1000, 2000, 4000]})
    with pytest.raises(nd.InputError, match="to_unit"):
        nd.contrast(wide, value="before,after")
    converted = nd.contrast(wide, value="before,after", to_unit="mg/L")
    assert row(converted, "gm_ratio", "mle").estimate == pytest.approx(1)


def test_rows_without_a_group_are_counted_and_a_wrong_baseline_is_refused():
    data = two([1, 2, 4], [2, 5, 9]).assign(site=["a", "a", None, "b", "b", "b"])
    assert "Left out: 1 without site" in contrast(data).details()[0]
    with pytest.raises(nd.InputError, match='No group is "z"'):
        contrast(data, baseline="z")
    with pytest.raises(nd.InputError, match="Give group="):
        nd.contrast(data)


@pytest.mark.parametrize(
    ("data", "exact"),
    [
        (two([1, 2, 3], [4, 5, 6]), 2 / 20),
        (two(["<1"] * 20, ["<1", "<1", "<1", 3]), 4 / 24),
    ],
)
def test_small_groups_differ_only_if_shuffling_confirms_it(data, exact):
    result = contrast(data, method="peto")
    assert row(result, "p").estimate < 0.05
    assert row(result, "p_corrected").estimate == pytest.approx(exact, abs=0.01)
    assert "no clear difference" in result.findings()[0] and "p_corrected" in repr(result)


def test_close_pairs_give_about_the_interval_of_the_paired_t_test():
    rng = np.random.default_rng(0)
    a, ratio = rng.lognormal(0, 1.5, 12), rng.lognormal(0.4, 0.1, 12)
    result = contrast(two(a, a * ratio, well=[*range(12)] * 2), paired="well", method="mle")
    width = np.ptp(np.log(interval(result, "gm_ratio", "mle")[1:]))
    assert 1 < width / np.ptp(stats.ttest_1samp(np.log(ratio), 0).confidence_interval()) < 1.4
