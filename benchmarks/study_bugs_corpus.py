"""Run the BUGS examples unedited, and compare each with the table on its page.

    ./run python benchmarks/study_bugs_corpus.py FOLDER [NAME...] [--seconds N]

FOLDER is `Examples` of the GitHub repository MultiBUGS/MultiBUGS-txt. Each example has the default
options and two minutes, on an idle machine, after which it is interrupted as by Ctrl-C. It is
reproduced if it ends in time, every mean is within a quarter of its published SD or four Monte
Carlo errors of the difference, and the chains have mixed well enough to tell.
"""

import argparse
import signal
import threading
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

import nondetect as nd

ENDING = ".odc.cp"
MIXED_RHAT, MIXED_ESS = 1.05, 100
# Where the page's first table is of another variant than the files, or more data are needed.
TABLE_NUMBER = {"Eyetracking": 1, "t-df": 1}
FILES = {"Stagnant": "Stagnantc"}
MORE_DATA = {"StVeit": ["RCdata"]}
# From the second set of initial values, JAGS does not find the posterior.
ONE_START = {"Schools"}


def published(page: Path, number: int) -> pd.DataFrame:
    lines = [line.split() for line in page.read_text(encoding="utf-8").splitlines()]
    start = [at for at, words in enumerate(lines) if "MC_error" in words][number]
    header, rows = ["node", *lines[start]], []
    for words in lines[start + 1 :]:
        if len(words) != len(header):
            break
        rows.append(words)
    table = pd.DataFrame(rows, columns=header).set_index("node")
    return table[["mean", "sd", "MC_error"]].astype(float).drop("deviance", errors="ignore")


@contextmanager
def interrupted_after(seconds: float) -> Iterator[None]:
    timer = threading.Timer(seconds, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def study(folder: Path, name: str, seconds: float) -> tuple[str, str]:
    """The verdict, and its detail."""

    def files(*stems: str) -> list[Path]:
        return [path for stem in stems if (path := folder / f"{stem}{ENDING}").exists()]

    paper = published(files(name)[0], TABLE_NUMBER.get(name, 0))
    name, began = FILES.get(name, name), time.monotonic()
    try:
        with interrupted_after(seconds):
            result = nd.replicate(
                files(f"{name}model")[0],
                data=files(f"{name}data", *MORE_DATA.get(name, [])),
                inits=files(f"{name}inits", f"{name}inits1")[: 1 if name in ONE_START else 2],
                against=paper.reset_index(),
                seed=1,
            )
    except nd.NondetectError as error:
        return "refused", " ".join(str(error).split())
    except KeyboardInterrupt:
        result = None
    if not (result and result.run):
        return "out of time", "no draws yet"
    ours = result.summary().set_index("quantity").reindex(paper.index)
    if absent := list(ours.index[ours["method"].isna()]):
        return "other model", f"no node {', '.join(absent[:3])}"
    mixed = not ((ours["rhat"] > MIXED_RHAT) | (ours["ess"] < MIXED_ESS)).any()
    error = np.hypot((ours["sd"] / np.sqrt(ours["ess"])).fillna(0), paper["MC_error"])
    allowed = np.maximum(paper["sd"] / 4, 4 * error).clip(lower=1e-9)
    share = ((ours["mean"] - paper["mean"]).abs() / allowed).fillna(np.inf)
    worst = share.idxmax()
    verdict = "not mixed" if not mixed else "differs" if share.max() > 1 else "reproduced"
    detail = (
        f"{len(paper)} means, {result.run.length:,} draws, ESS {ours['ess'].min():.0f}, "
        f"{'glm, ' if 'glm' in result.recipe.model.modules else ''}furthest is {worst}, "
        f"{ours['mean'][worst]:.4g} for {paper['mean'][worst]:.4g} ({share.max():.0%} of the limit)"
    )
    if time.monotonic() - began > seconds:
        return "out of time", f"{verdict} so far: {detail}"
    return verdict, detail


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seconds", type=float, default=120, help="for each")
    given = parser.parse_args()
    warnings.simplefilter("ignore", nd.NondetectWarning)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    stems = {path.name.removesuffix(ENDING) for path in given.folder.glob(f"*{ENDING}")}
    names = given.names or sorted(
        name for name in stems if {f"{name}model", f"{name}data", f"{name}inits"} <= stems
    )
    verdicts: Counter[str] = Counter()
    for name in names:
        began = time.monotonic()
        verdict, detail = study(given.folder, name, given.seconds)
        verdicts[verdict] += 1
        print(f"| {name} | {verdict} | {detail} | {time.monotonic() - began:.0f} s |", flush=True)
    print(f"{verdicts['reproduced']} of {len(names)} reproduced: {dict(verdicts)}")


if __name__ == "__main__":
    main()
