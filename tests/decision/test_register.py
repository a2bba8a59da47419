"""What is handed over: the register, the workbook, the report and the terminal's summary."""

import re

import numpy as np
import pandas as pd
import pytest

import nondetect as nd
from nondetect.results.report import to_html
from nondetect.results.sketches import BELOW
from support import ROOT, command, interval, row

EXPORT, LIMITS = (ROOT / "examples" / f"{x}.csv" for x in ("simulated_export", "example_limits"))
REVIEW = {"oel": LIMITS, "by": "job", "where": "type=personal", "sample": "worker,date"}
REVIEW |= {"duration": "minutes", "title": "Annual review", "seed": 1}


@pytest.fixture(scope="module")
def review():
    return nd.decide(EXPORT, **REVIEW)


@pytest.fixture(scope="module")
def many():
    values = np.random.default_rng(1).lognormal(-2, 1, 600)
    return nd.decide({"g": [f"<b>{i // 6}" for i in range(600)], "x": values}, by="g", oel=1)


def test_the_register_has_the_tables_figures(review):
    register = review.register().set_index(["job", "agent"])
    line, where = register.loc["Welding", "manganese"], {"job": "Welding", "agent": "manganese"}
    assert (line.verdict, line.n, line.oel, line.unit) == ("problematic", 14, 50, "ug/m3")
    assert line.risk == row(review, "risk", **where).estimate
    assert [line.p95, line.p95_lower, line.p95_upper] == interval(review, "p95", **where)
    assert (line.en689, line.category[0], line.next_step[:6]) == ("fails", "4", "Reduce")
    assert register.loc["Grinding", "respirable dust"].failed_checks == "rising"
    assert len(register) == len(review.verdicts()) == 17


def test_one_command_goes_from_the_export_to_the_workbook(review, tmp_path):
    words = [f"--{name}={value}" for name, value in REVIEW.items()]
    assert command("decide", EXPORT, *words, "--out", tmp_path / "r.xlsx").returncode == 0
    sheets = pd.read_excel(tmp_path / "r.xlsx", sheet_name=None, header=None, engine="calamine")
    assert list(sheets) == ["register", "findings", "results"]
    assert sheets["register"].iloc[0, 0] == "Annual review"
    found = pd.read_excel(tmp_path / "r.xlsx", header=3, nrows=17, engine="calamine")
    assert found["highest sample"].iloc[-1] == "<0.668"
    assert "4 (over 100%)" in " ".join(sheets["register"].iloc[-2:, 0])
    assert list(found["verdict"]) == list(review.register()["verdict"])
    np.testing.assert_allclose(found["chance of overexposure"], review.register()["risk"])


def test_a_saved_review_gives_the_same_report(review, tmp_path):
    review.save(tmp_path / "r.nd")
    copy = nd.load(tmp_path / "r.nd")
    assert to_html(copy, pictures=False) == to_html(review, pictures=False)


def test_the_report_links_every_group_to_its_section(many):
    page = to_html(many)
    links, sections = (
        re.findall(r'href="#group-(\d+)"', page),
        re.findall(r'id="group-(\d+)"', page),
    )
    assert links == sections and len(set(links)) == 100
    assert page.count("<svg") == 200 and "<b>" not in page
    assert not re.search("<svg|<img", to_html(many, pictures=False))


def test_a_terminal_ends_with_the_conclusion(many, review):
    assert len(repr(many).splitlines()) < 60
    assert "In short: Exposure is problematic in 3 of 17" in repr(review).splitlines()[-2]


def test_a_section_plots_its_samples():
    table = {
        "worker": list("BAB"),
        "date": ["2026-01-01", "2026-07-02", "2027-01-01"],
        "result": ["3", "<1", "2"],
    }
    section = nd.decide(table, oel=10, sample="worker,date").handover().section(0)
    by_date, qq, by_worker = section.sketches()
    np.testing.assert_allclose([by_date.x, by_date.y], [[2026, 2026.4986, 2027], [3, 1, 2]], 1e-6)
    assert (by_date.kinds[1], by_date.limit) == (BELOW, 10)
    np.testing.assert_allclose([qq.x[1:], qq.y[1:]], [[0, 0.8694], [2, 3]], atol=1e-4)
    assert qq.y[0] < 1 and qq.kinds[0] == BELOW
    assert list(by_worker.x) == [1, 0, 1] and ">A</text>" in by_worker.svg()


def test_water_is_not_told_about_workers():
    result = nd.decide([1, 2, 3, 2.5, 1.2, 4], oel=10, unit="ug/L")
    assert not re.search(r"(?i)EN 689|work(er|place)|overexposure", to_html(result, pictures=False))
    assert "EN 689" in repr(nd.decide([1, 2, 3, 2.5, 1.2, 4], oel=10, unit="f/ml"))


def test_the_plot_of_the_statistic_gives_each_category_its_area():
    result = nd.decide([24.7, 64.1, 13.8, 43.7, 19.9, 133, 32.1], oel=200, seed=1)
    steps = [patch.get_data() for patch in result.plot("categories").axes[0].patches]
    areas = [each.values @ np.diff(np.log(each.edges)) for each in steps]
    expected = [row(result, f"category[{k}]").estimate for k in range(5)]
    assert areas == pytest.approx(expected, abs=0.02)  # The plot leaves out 1.2% in the tails.
