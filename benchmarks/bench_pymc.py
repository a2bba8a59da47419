"""`fit` and `regress` beside PyMC with nutpie, on one core. PyMC's compile time is not counted."""

import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import nondetect as nd
from bench_fit import EFFECTIVE, write
from timing import seconds, show

ROOT = Path(__file__).resolve().parent.parent
DRAWS = 4000


def logs(cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Centred, with the limit for a non-detect; and which those are."""
    values = np.log(cells.str.lstrip("<").astype(float).to_numpy())
    return values - values.mean(), cells.str.startswith("<").to_numpy()


def distribution(cells: pd.Series):
    import pymc as pm

    y, below = logs(cells)
    with pm.Model() as model:
        normal = pm.Normal.dist(pm.Flat("mu"), pm.LogNormal("sigma", 0, 1))
        pm.Censored("y", normal, lower=np.where(below, y, -np.inf), observed=y)
    return model, ["mu", "sigma"]


def regression(table: pd.DataFrame):
    """Groth's hierarchical model as NUTS likes it: non-centred, with censored y integrated out."""
    import pymc as pm
    import pytensor.tensor as pt

    (x, x_below), (y, y_below) = logs(table.thc), logs(table.xylene)
    group, names = pd.factorize(table.job)
    with pm.Model() as model:
        spread = pm.HalfNormal("spread", [1, 0.7, 0.2])
        offsets = pm.Normal("offsets", shape=(len(names), 3))
        line = pm.Deterministic("line", pm.Normal("overall", 0, 10, shape=3) + spread * offsets)
        rate = pm.Exponential("rate", 1, shape=2)
        sigma = pm.Deterministic("sigma", pm.Gamma("tau", 1, rate, shape=(len(names), 2)) ** -0.5)
        depth = pm.HalfFlat("depth", shape=int(x_below.sum()))
        whole = pt.as_tensor(x)[x_below].inc(-depth)
        pm.Potential("x", pm.logp(pm.Normal.dist(line[group, 0], sigma[group, 0]), whole))
        normal = pm.Normal.dist(line[group, 1] + line[group, 2] * whole, sigma[group, 1])
        pm.Censored("y", normal, lower=np.where(y_below, y, -np.inf), observed=y)
    return model, ["line", "sigma", "overall"]


def nutpie_seconds(model, names: list[str]) -> float:
    """Scaled to 10,000 effective draws of the slowest of `names`."""
    import arviz
    import nutpie

    compiled = nutpie.compile_pymc_model(model)
    began = time.perf_counter()
    trace = nutpie.sample(compiled, draws=DRAWS, chains=4, cores=1, seed=1, progress_bar=False)
    took = time.perf_counter() - began
    sizes = [arviz.ess(trace, var_names=names, method=kind) for kind in ("bulk", "tail")]
    return took * EFFECTIVE / min(float(ess[name].min()) for ess in sizes for name in names)


def install_pymc() -> None:
    if not find_spec("nutpie"):
        install = "-m", "pip", "install", "--quiet", "--editable", f"{ROOT}[bench]"
        subprocess.run([sys.executable, *install], check=True)


def main() -> None:
    install_pymc()
    peer = "PyMC with nutpie, to ESS 10,000"
    with tempfile.TemporaryDirectory() as folder:
        for n in (9, 1000):
            cells = write(Path(folder, "data.csv"), n)
            ours = seconds(lambda cells=cells: str(nd.fit(cells)), repeats=50)
            show(f"`fit`, n = {n:,}", ours, peer, nutpie_seconds(*distribution(pd.Series(cells))))

    table = pd.read_csv(ROOT / "examples" / "oil_spill.csv", dtype=str)

    def effective_draws() -> float:
        options = {"y": "xylene", "x": "thc", "group": "job", "draws": DRAWS, "seed": 1, "jobs": 1}
        result = nd.regress(table, **options)
        str(result)
        return result.summary().ess.min()

    ours = seconds(effective_draws, repeats=3) * EFFECTIVE / effective_draws()
    show("`regress`, 169 rows, to ESS 10,000", ours, peer, nutpie_seconds(*regression(table)))
