"""Run one function on many groups: in worker processes, or on a Dask cluster."""

import io
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import closing, redirect_stderr
from typing import Any

from nondetect.bridges import workers
from nondetect.errors import EngineError, InputError, NondetectWarning, SetupError

ATTEMPTS = 3
CRASHED = "The worker crashed or was killed each time that it tried this group."
CONNECT_SECONDS = 10


def map_groups[Task, Answer](
    function: Callable[[Task], Answer],
    tasks: Sequence[Task],
    jobs: int | None = None,
    scheduler: str | None = None,
    advance: Callable[[int], None] = lambda steps: None,
) -> list[Answer | EngineError | InputError]:
    """The answer for each task, in order, or the error that stopped that task alone.

    `function` runs inside a worker, so it should use `Sampling(jobs=0)` and `r.call(here=True)`.
    Its warnings and progress bars are silenced. If a worker dies, only its current task is rerun.

    Args:
        jobs: Local processes; by default one for each core.
        scheduler: The address of a Dask scheduler, to use its workers instead.
        advance: Called with 1 as each task ends, such as a progress bar's `advance`.
    """
    finished = (
        _on_cluster(function, tasks, scheduler) if scheduler else _locally(function, tasks, jobs)
    )
    answers = {}
    with workers.supervising("A worker"), closing(finished):
        for index, answer in finished:
            answers[index] = answer
            advance(1)
    return [answers[index] for index in range(len(tasks))]


def _quietly(function: Callable[[Any], Any], task: Any) -> Any:
    with warnings.catch_warnings(), redirect_stderr(io.StringIO()):
        warnings.simplefilter("ignore", NondetectWarning)
        try:
            return function(task)
        except (EngineError, InputError) as error:
            return error


def _locally(
    function: Callable[[Any], Any], tasks: Sequence[Any], jobs: int | None
) -> Generator[tuple[int, Any]]:
    """Each process has an executor of its own, since one death breaks a whole pool."""
    from loky import cpu_count

    waiting = deque((index, 1) for index in range(len(tasks)))
    idle = [f"group-{slot}" for slot in reversed(range(jobs or cpu_count()))]
    running: dict[Future[Any], tuple[str, int, int]] = {}
    while waiting or running:
        while waiting and idle:
            worker, (index, attempt) = idle.pop(), waiting.popleft()
            call = workers.submit(worker, _quietly, function, tasks[index])
            running[call] = worker, index, attempt
        for call in wait(running, return_when=FIRST_COMPLETED).done:
            worker, index, attempt = running.pop(call)
            idle.append(worker)
            if not isinstance(call.exception(), BrokenExecutor):
                yield index, call.result()
            elif attempt < ATTEMPTS:
                waiting.append((index, attempt + 1))
            else:
                yield index, EngineError(CRASHED)


def _on_cluster(
    function: Callable[[Any], Any], tasks: Sequence[Any], scheduler: str
) -> Generator[tuple[int, Any]]:
    try:
        import distributed
    except ImportError:
        raise SetupError("A scheduler needs Dask. Run `pip install distributed`.") from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            said = f"The scheduler at {scheduler} has no workers yet. Waiting for one."
            warnings.warn(said, NondetectWarning, stacklevel=2)
        calls = client.map(_in_child, [function] * len(tasks), list(tasks), pure=False)
        index = {call.key: i for i, call in enumerate(calls)}
        for call in distributed.as_completed(calls, loop=client.loop):
            try:
                yield index[call.key], call.result()
            except distributed.KilledWorker:
                yield index[call.key], EngineError(CRASHED)
            except CancelledError:
                raise EngineError(f"The Dask scheduler at {scheduler} stopped.") from None
            call.release()  # Or Dask would compute it again if its worker died.


def _in_child(function: Callable[[Any], Any], task: Any) -> Any:
    """Dask runs tasks in threads, and neither JAGS nor R can share a process between threads."""
    for _ in range(ATTEMPTS):
        call = workers.submit(f"group-thread-{threading.get_ident()}", _quietly, function, task)
        if not isinstance(call.exception(), BrokenExecutor):
            return call.result()
    return EngineError(CRASHED)
