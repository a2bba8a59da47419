import hashlib
import io

import numpy as np
import pytest

import nondetect as nd
from nondetect.measurements import Measurements
from nondetect.univariate.adequacy import Completed
from nondetect.univariate.population import Population
from support import MANGANESE, THORLEY


def said(data, **options):
    return " ".join(nd.fit(data, method=["exact", "mle", "nada"], **options).findings())


def test_agreement_and_the_reasons_for_its_absence():
    assert "agree" in said(THORLEY)
    assert "Wald" not in said(THORLEY)
    assert "Wald intervals" in said(MANGANESE)
    assert "only 3 detects" in said(["<1", 1.5, 4, 20])
    assert "chosen prior" in said([500, 900, 1200, 3000], prior="thorley")
    assert "no maximum-likelihood estimate" in said([3])
    assert "upper bounds" in said(["<1", "<1"])


def test_the_first_finding_is_the_answer_with_its_unit():
    result = nd.fit(MANGANESE, method="mle", unit="ppb", oel=50)
    share, figures = result.findings()[:2]
    assert "limit of 50 ppb is estimated at 11% (95% interval" in share
    assert "mean is estimated at 23.0 ppb" in figures
    assert "at most" in nd.fit(["<1", "<1"]).findings()[0]
    assert "no estimate. No detects" in nd.fit(["<1", "<1"], method="mle").findings()[0]


def test_the_paragraph_follows_the_options():
    text = nd.fit(MANGANESE, method=["mle", "drop"], level=0.9).paragraph().text
    assert "25 measurements" in text
    assert "90% profile-likelihood" in text
    assert "dropping" in text
    assert "posterior" not in text
    assert "Thorley" in nd.fit(THORLEY, prior="thorley").paragraph().sources[0]


def test_standard_input_gets_a_checksum(monkeypatch):
    content = b"x\n1\n<2\n3\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert nd.fit("-").call.checksums() == {"standard input": hashlib.sha256(content).hexdigest()}


def test_data_that_are_not_lognormal_are_called_out():
    values = np.random.default_rng(1).gamma(0.4, size=100)
    assert "do not look lognormal" in said(values)
    assert "no clear departure" in said(THORLEY)


@pytest.mark.parametrize("limits", ["none", "one", "each row"])
def test_the_check_raises_few_false_alarms(limits):
    rng, alarms, tries = np.random.default_rng(2), 0, 400
    for _ in range(tries):
        values = rng.normal(size=80)
        limit = {"none": -9, "one": 0, "each row": rng.normal(size=80)}[limits]
        data = Measurements.between(
            np.where(values < limit, -np.inf, values), np.fmax(values, limit)
        )
        alarms += Completed.of(Population(data, "normal", 0.95), 0, 1).p_value() < 0.05
    error = 3 * np.sqrt(0.05 * 0.95 / tries)
    assert alarms / tries < 0.05 + error
    assert limits != "none" or alarms / tries > 0.05 - error


def test_plots_show_the_data(tmp_path):
    result = nd.compare({"$x^$": ["<1", 1.5, 2, ">4", "[2-3]", 3.1]}, seed=1, oel=3)
    assert list(result.plots()) == ["estimates", "distribution", "qq", "traces"]
    for kind in result.plots():
        result.plot(kind).savefig(tmp_path / f"{kind}.png")
    points = {line.get_label(): line.get_ydata() for line in result.plot("qq").axes[0].lines}
    assert points["detect"] == pytest.approx([1.5, 2, 3.1])
    assert points["below this detection limit"] == pytest.approx([1])
    assert points["above this value"] == pytest.approx([4])
