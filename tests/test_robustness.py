"""Whatever a verb is given or meets, it ends in a result or a clear error, and leaves no mess."""

import pickle
import random
import resource
import warnings

import pytest

import nondetect as nd
from samples import SAMPLES
from support import MANGANESE, THORLEY, command

EVERY_VERB = pytest.mark.parametrize("sample", SAMPLES.values(), ids=list(SAMPLES))
HOPELESS = {
    "empty": lambda text: b"",
    "blank": lambda text: b"\n \n,,\n",
    "one line": lambda text: text.partition(b"\n")[0],
    "binary": lambda text: random.Random(1).randbytes(5000),
    "broken workbook": lambda text: b"PK\x03\x04" + bytes(500),
    "nested": lambda text: b"([{" * 50_000,
}
AWKWARD = {
    "one row": lambda text: b"\n".join(text.split(b"\n")[:2]),
    "cut short": lambda text: text[: len(text) // 2],
    "open quote": lambda text: text.replace(b"\n", b'\n"', 1),
    "ragged": lambda text: text + b"1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n",
    "overflow": lambda text: text.replace(b"1\n", b"1e999\n", 1),
}


@EVERY_VERB
def test_hopeless_input_is_refused(sample, tmp_path):
    for name, spoil in HOPELESS.items():
        (tmp_path / name).write_bytes(spoil(sample.path.read_bytes()))
    for data in (*(tmp_path / name for name in HOPELESS), tmp_path, tmp_path / "absent", object()):
        with pytest.raises(nd.InputError):
            sample.run(data)


@pytest.mark.parametrize("name", ["a.rds", "CODAindex.txt", "a.nd"])
@pytest.mark.parametrize("verb", [nd.summarise, nd.show])
def test_hopeless_draws_and_results_are_refused(verb, name, tmp_path):
    for spoil in HOPELESS.values():
        for file in (name, "CODAchain1.txt"):
            (tmp_path / file).write_bytes(spoil(SAMPLES["fit"].path.read_bytes()))
        with pytest.raises(nd.InputError):
            verb(tmp_path / name)


@EVERY_VERB
def test_awkward_input_gets_a_result_or_a_plain_error(sample, tmp_path):
    for name, spoil in AWKWARD.items():
        (tmp_path / name).write_bytes(spoil(sample.path.read_bytes()))
        try:
            with warnings.catch_warnings(action="ignore", category=nd.NondetectWarning):
                result = sample.run(tmp_path / name)
        except nd.InputError as error:
            assert len(str(error)) < 1000, name
        else:
            assert result.findings(), name


@EVERY_VERB
def test_a_result_survives_pickling(sample):
    result = sample.run()
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_ctrl_c_in_compiled_code_is_still_ctrl_c(monkeypatch):
    def interrupted(*_):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr("nondetect.linear.leapfrog.run_chain", interrupted)
    with pytest.raises(KeyboardInterrupt):
        SAMPLES["model"].run()


def capped(limit, most):
    return lambda: resource.setrlimit(limit, (most, most))


@pytest.mark.parametrize(
    ("option", "name"),
    [("--out", "a.csv"), ("--out", "a.xlsx"), ("--report", "a.html"), ("--plot", "a.png")],
)
def test_a_full_disk_leaves_the_old_file_and_nothing_else(option, name, tmp_path):
    (tmp_path / name).write_text("old")
    full = capped(resource.RLIMIT_FSIZE, 200)
    done = command("fit", MANGANESE, option, name, cwd=tmp_path, preexec_fn=full)
    assert done.returncode != 0
    assert "cannot be written" in done.stderr
    assert "Traceback" not in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "old"}


def test_rows_past_a_limit_are_refused_or_noted(monkeypatch):
    monkeypatch.setattr("nondetect.regression.verb.MOST_ROWS", 20)
    monkeypatch.setattr("nondetect.distribution.methods.nada.MOST_ROWS", 20)
    with pytest.raises(nd.InputError, match="at most 20 rows"):
        SAMPLES["regress"].run()
    table = SAMPLES["fit"].run(method="ros").summary().query("method == 'ros'")
    assert table.estimate.isna().all()
    assert table.note.str.contains("more than 20 rows").all()


def test_an_export_that_fails_half_way_replaces_nothing(tmp_path):
    SAMPLES["fit"].run(seed=1).export(tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    full = capped(resource.RLIMIT_FSIZE, 2 * max(map(len, before.values())))
    done = command("fit", THORLEY, "--form=dinterval", "--export", tmp_path, preexec_fn=full)
    assert "cannot be written" in done.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_tiny_values_give_the_same_answer_or_a_reason():
    def jobs(scale):
        values = [(1 + i * 37 % 31) * scale for i in range(60)]
        return {"group": list("ABC") * 20, "job": list("abcdef") * 10, "value": values}

    usual, tiny = (nd.impute(jobs(x), levels="group,job").matrix().estimate for x in (1, 1e-300))
    assert (tiny * 1e300).tolist() == pytest.approx(usual.tolist())
    with pytest.raises(nd.InputError, match="out of range"):
        nd.impute(jobs(1e-300), levels="group,job", dist="normal")
