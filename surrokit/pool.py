"""Tasks run here, in worker processes or on a cluster: with a time limit, and whatever dies."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol, TypeVar

from joblib import cpu_count
from pebble import ProcessExpired
from threadpoolctl import ThreadpoolController

from cvmethods.processes import Processes, Unsendable
from surrokit.errors import InputError
from surrokit.guard import silenced

Task = TypeVar("Task", bound=Callable[[], Any])
DIED = "it ended its worker process (a crash, an exit or too much memory)"
LATE = "it passed the time limit"


@dataclass(frozen=True)
class Lost:
    """Stands for the result of a task that did not end."""

    reason: str


class Pool(Protocol):
    """Somewhere to run tasks, each on one thread and with its output dropped."""

    def capacity(self) -> int:
        """Return how many tasks to keep in flight."""

    def submit(self, task: Callable[[], Any], timeout: float | None) -> Future:
        """Start `task`, and allow it `timeout` seconds."""

    def result(self, future: Future) -> Any:
        """Return a task's result, or `Lost`."""

    def close(self) -> None:
        """Drop whatever is still running."""


class ThisProcess:
    """No workers. A crash ends the caller too, and only Python code can be stopped when late."""

    def capacity(self) -> int:
        return 1

    def submit(self, task: Callable[[], Any], timeout: float | None) -> Future:
        future: Future = Future()
        try:
            with silenced(), ThreadpoolController().limit(limits=1), _alarm(timeout):
                future.set_result(task())
        except _Late:
            future.set_result(Lost(f"{LATE} of {timeout:g} s"))
        return future

    def result(self, future: Future) -> Any:
        return future.result()

    def close(self) -> None:
        pass


class LocalPool:
    """Processes on this machine, started by the first task. One that cannot be sent runs here."""

    def __init__(self, jobs: int | None = None, warm_up: Callable[[], Any] | None = None) -> None:
        self._jobs = job_count(jobs)
        self._processes = Processes(self._jobs, warm_up)
        self._running: dict[Future, tuple[Callable[[], Any], float | None]] = {}

    def capacity(self) -> int:
        return self._jobs

    def submit(self, task: Callable[[], Any], timeout: float | None) -> Future:
        future: Future = Future()
        try:
            future = self._processes.submit(task, timeout)
        except Unsendable as error:
            future.set_exception(error)
        self._running[future] = task, timeout
        return future

    def result(self, future: Future) -> Any:
        task, timeout = self._running.pop(future)
        try:
            return self._processes.result(future)
        except ProcessExpired:
            return Lost(DIED)
        except TimeoutError:
            return Lost(f"{LATE} of {timeout:g} s")
        except Unsendable:
            return ThisProcess().submit(task, timeout).result()

    def close(self) -> None:
        self._processes.close()


def job_count(jobs: int | None) -> int:
    """Return the number of processes to use: `jobs`, or by default one for each core."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    return jobs or cpu_count()


def completed(
    pool: Pool, tasks: Iterable[Task], timeout: float | None = None
) -> Iterator[tuple[Task, Any]]:
    """Yield each task with its result or `Lost`. Tasks are drawn only as workers free up."""
    waiting = iter(tasks)
    running: dict[Future, Task] = {}
    finished: dict[Future, Task] = {}
    while True:
        for task in islice(waiting, max(0, pool.capacity() - len(running))):
            running[pool.submit(task, timeout)] = task
        # Only now, so that no worker idles while the caller deals with a result.
        for future, task in finished.items():
            yield task, pool.result(future)
        if not running:
            return
        done = wait(running, return_when=FIRST_COMPLETED).done
        finished = {future: running.pop(future) for future in done}


class _Late(BaseException):
    """Not an Exception, which the late code might catch."""


@contextmanager
def _alarm(seconds: float | None) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _Late

    can_ring = hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()
    if not (seconds and can_ring):
        yield
        return
    handler, timer = (
        signal.signal(signal.SIGALRM, ring),
        signal.setitimer(signal.ITIMER_REAL, seconds),
    )
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
