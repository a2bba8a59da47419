"""Long-lived worker processes. JAGS and R can crash, hold global state and ignore Ctrl-C."""

import atexit
import multiprocessing.util
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from nondetect.errors import EngineError


@dataclass
class _Workers:
    """The executors that one process started, by name."""

    executors: dict[str, Any] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


# By process id, since a forked child inherits executors that it cannot use. R's mclapply forks
# without telling Python, so a hook would not see that.
_by_process: dict[int, _Workers] = {}


def _own() -> _Workers:
    if os.getpid() not in _by_process:
        _by_process.setdefault(os.getpid(), _Workers())
        # A child of multiprocessing skips atexit, and would wait for its workers for ever.
        multiprocessing.util.Finalize(None, stop, exitpriority=100)
    return _by_process[os.getpid()]


def submit[T](worker: str, function: Callable[..., T], *arguments: object) -> Future[T]:
    """Queue a call in the named process, which starts on first use and keeps its state."""
    from loky import ProcessPoolExecutor

    own = _own()
    with own.lock:
        if worker in own.executors:
            try:
                return own.executors[worker].submit(function, *arguments)
            except BrokenExecutor:
                pass  # It died while idle, so nothing is lost by starting another.
        # A daemon may not start processes, lest it orphan them. Ours end when their parent does.
        multiprocessing.current_process().daemon = False
        own.executors[worker] = ProcessPoolExecutor(
            max_workers=1,
            initializer=_serve,
            initargs=(os.getpid(),),
            env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        )
        return own.executors[worker].submit(function, *arguments)


@contextmanager
def supervising(engine: str) -> Iterator[None]:
    """Turn a crash into an error, and on Ctrl-C end the work that is under way."""
    try:
        yield
    except BrokenExecutor:
        raise EngineError(f"{engine} crashed or was killed. The next call restarts it.") from None
    except KeyboardInterrupt:
        stop()
        raise


@atexit.register
def stop() -> None:
    """Kill every worker."""
    own = _by_process.get(os.getpid(), _Workers())
    with own.lock:
        # loky's own kill_workers can print a traceback if calls are still queued.
        for executor in own.executors.values():
            for process in list(executor._processes.values()):
                process.terminate()
        while own.executors:
            executor = own.executors.popitem()[1]
            feeder = getattr(executor._call_queue, "_thread", None)
            executor.shutdown(wait=True)
            # loky leaves this thread freeing semaphores, and warns of a leak if Python exits first.
            if feeder:
                feeder.join(timeout=1)


def _serve(parent: int) -> None:
    # A terminal sends Ctrl-C to the workers too; the parent alone decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Standard output belongs to the parent's results.
    os.dup2(2, 1)

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
