"""Every verb on huge and tiny-valued input, interrupted, with a worker killed, and on a full disk.

`./run python benchmarks/study_robustness.py [WORD]` prints how each case ended, or those with WORD
in their name. It fails on a traceback, a hang, a stray process or a stray file.
"""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bench_interfaces import chemicals, judged, laboratory, model, monitoring, questionnaire

MEMORY, SECONDS = 4 * 2**30, 240
LINE, TREE = "--y=y --x=x --group=job", "--levels=major,broad --value=value"
DATED = {
    "trend": "--value=result --time=date",
    "contrast": "--value=result --group=task",
    "model": "--formula=result~task+date+(1|site)",
}
AUDIT = "audit --value=result --by=task --oel=20 --judgement=judged"
FOREVER = "--burn=9999999"


def tree(rows: int, exponent: str = "") -> str:
    lines = (f"M{i % 7},J{i % 70},{60 + i * 37 % 31}{exponent}" for i in range(rows))
    return "\n".join(["major,broad,value", *lines])


def repeated(text: str, times: int) -> str:
    header, _, rows = text.partition("\n")
    return f"{header}\n{rows * times}"


def interrupt(process: psutil.Popen) -> None:
    os.killpg(process.pid, signal.SIGINT)


def kill_a_worker(process: psutil.Popen) -> None:
    max(process.children(), key=lambda child: child.cpu_times().user).kill()


def cases():
    """A name, the file's text, the command, and what to do to it once it is at work."""
    small, pairs, tiny = laboratory(30), chemicals(60, 3), "result\n1e-300\n<2e-300\n5e-300\n9e-300"
    huge = repeated(laboratory(100_000), 100)
    for words in ("read", "fit", "compare", "decide --oel=20"):
        yield "10 million rows", huge, f"{words} --value=result", None
        yield "values near 1e-300", tiny, words.replace("20", "2e-99"), None
    yield "10 million rows", repeated(chemicals(100_000, 50), 100), f"regress {LINE}", None
    tiny_pairs = pairs.replace("\n", "e-300\n").replace("ye-300", "y")
    yield "values near 1e-300", tiny_pairs, f"regress {LINE}", None
    yield "10 million rows", repeated(tree(100_000) + "\n", 100), f"impute {TREE}", None
    yield "values near 1e-300", tree(700, "e-300"), f"impute {TREE}", None
    dated, long = monitoring(60, 4), repeated(monitoring(100_000, 50), 100)
    for verb, words in DATED.items():
        yield "10 million rows", long, f"{verb} {words}", None
        tiny_dated = dated.replace("\n", "e-300\n").replace("resulte-300", "result")
        yield "values near 1e-300", tiny_dated, f"{verb} {words}", None
        yield "a full disk", dated, f"{verb} {words} --save=a.nd", None
        yield "Ctrl-C", dated, f"{verb} {words} --method=jags {FOREVER}", interrupt
        # A group whose worker dies is tried again, so this run must have an end.
        yield "a killed worker", dated, f"{verb} {words} --method=jags --burn=400000", kill_a_worker
    yield "Ctrl-C", monitoring(12_000, 300), f"model {DATED['model']} {FOREVER}", interrupt
    yield "Ctrl-C", monitoring(2_000_000, 40), f"trend {DATED['trend']} --by=site", interrupt
    yield "10 million rows", repeated(judged(100_000, 50), 100), AUDIT, None
    for verb in ("summarise", "show"):
        yield "10 million rows", huge, verb, None
    yield "3 million jobs", repeated(questionnaire(30_000, 100, 2000), 100), "cluster", None
    endless = "model { for (i in 1:100000000) { y[i] ~ dnorm(0, 1) } }"
    yield "100 million nodes", endless, "replicate", None
    yield "values near 1e-300", "model { y ~ dunif(1.0E-300, 2.0E-300) }", "replicate", None

    sampled = (
        (small, "compare --value=result"),
        (small, "decide --value=result --oel=20 --method=jags"),
        (pairs, f"regress {LINE} --method=jags"),
        (tree(700), f"impute {TREE} --method=jags"),
        (model(300), "replicate"),
    )
    for text, words in sampled:
        yield "Ctrl-C", text, f"{words} {FOREVER}", interrupt
        yield "a killed worker", text, f"{words} {FOREVER}", kill_a_worker
    sites = laboratory(600_000, 100_000)
    yield "Ctrl-C", sites, "fit --value=result --by=site", interrupt
    yield "Ctrl-C", sites, "decide --value=result --by=site --oel=20", interrupt
    yield "Ctrl-C", chemicals(20_000, 500), f"regress {LINE} {FOREVER}", interrupt
    yield "Ctrl-C", questionnaire(40_000, 300, 30_000), "cluster", interrupt
    groups = "fit --value=result --by=site --method=jags"
    yield "a killed worker", laboratory(6000, 300), groups, kill_a_worker

    for text, words in (
        (small, "fit --value=result --export=exported"),
        (small, "decide --value=result --oel=20 --report=a.html"),
        (pairs, f"regress {LINE} --completed=a.csv"),
        (tree(700), f"impute {TREE} --matrix=a.xlsx"),
        (questionnaire(600, 100, 300), "cluster --workbook=a.xlsx"),
        (model(30), "replicate --out=a.json"),
    ):
        yield "a full disk", text, words, None


def cpu_seconds(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return sum(p.cpu_times().user for p in (process, *process.children()))
    return 0


def in_session(leader: int) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            if os.getsid(process.pid) == leader and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def run(name: str, text: str, words: str, meddle, folder: Path) -> tuple[str, list[str]]:
    """How it ended, and what was wrong with that."""

    def cap() -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        if name == "a full disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    (folder / "input").write_text(text)
    process = psutil.Popen(
        ["nondetect", *words.split(), "input"], cwd=folder, text=True, preexec_fn=cap,
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True,
    )  # fmt: skip
    if meddle:
        while cpu_seconds(process) < 9 and process.poll() is None:
            time.sleep(0.1)
        meddle(process)
    began, faults = time.perf_counter(), []
    try:
        said = process.communicate(timeout=SECONDS)[1].strip()
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        said, faults = "", ["a hang"]
    took = time.perf_counter() - began
    psutil.wait_procs(in_session(process.pid), timeout=3)
    checks = {
        "a traceback": "Traceback" in said,
        "a crash": process.returncode not in (0, 1, 2, 130),
        "a stray process": in_session(process.pid),
        "a stray file": sum(path.is_file() for path in folder.rglob("*")) > 1,
    }
    last = said.rpartition("\n")[2][:150]
    ending = f"status {process.returncode} after {took:.1f} s. {last}"
    return ending, faults + [fault for fault, found in checks.items() if found]


if __name__ == "__main__":
    failed = False
    for name, text, words, meddle in cases():
        if "".join(sys.argv[1:]) in f"{name} {words}":
            with tempfile.TemporaryDirectory() as folder:
                ending, faults = run(name, text, words, meddle, Path(folder))
            failed |= bool(faults)
            verdict = f"FAILED with {', '.join(faults)}: " * bool(faults)
            print(f"{words.split()[0]}, {name}: {verdict}{ending}", flush=True)
    sys.exit(failed)
