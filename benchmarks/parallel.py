"""Work spread over processes, local or on a cluster, that carries on when one of them dies."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol, TypeVar

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from benchmarks.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR")
} | {"VECLIB_MAXIMUM_THREADS": "1"}


@dataclass(frozen=True)
class Lost:
    """Stands for the result of an item whose worker died."""


class Workers(Protocol):
    """Somewhere to run work."""

    deaths: tuple[type[BaseException], ...]
    """What a future raises if its worker died."""
    isolated: bool
    """Whether a death loses only the item that was running."""

    def capacity(self) -> int:
        """Return how many items to keep in flight."""

    def submit(self, work: Callable[[Any], Any], item: Any) -> Future:
        """Start `work(item)`."""

    def close(self) -> None:
        """Drop whatever is still running."""


class ThisProcess:
    """No workers: items run one by one in the caller's process."""

    deaths: tuple[type[BaseException], ...] = ()
    isolated = True

    def capacity(self) -> int:
        return 1

    def submit(self, work: Callable[[Any], Any], item: Any) -> Future:
        future: Future = Future()
        future.set_result(work(item))
        return future

    def close(self) -> None:
        pass


class LocalWorkers:
    """Processes on this machine, started when needed.

    Each has a pool of its own, because a death breaks a whole pool: this way it costs one item,
    and we know which.
    """

    deaths: tuple[type[BaseException], ...] = (BrokenProcessPool,)
    isolated = True

    def __init__(self, jobs: int | None = None) -> None:
        self._jobs = job_count(jobs)
        self._pools: dict[Future, ProcessPoolExecutor] = {}

    def capacity(self) -> int:
        return self._jobs

    def submit(self, work: Callable[[Any], Any], item: Any) -> Future:
        pool = self._idle_pool() or ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_THREAD
        )
        try:
            future = pool.submit(work, item)
        except BrokenProcessPool:
            return self.submit(work, item)
        self._pools[future] = pool
        return future

    def close(self) -> None:
        for future, pool in self._pools.items():
            pool.shutdown(kill_workers=not future.done())

    def _idle_pool(self) -> ProcessPoolExecutor | None:
        finished = next((future for future in self._pools if future.done()), None)
        return self._pools.pop(finished) if finished else None


def job_count(jobs: int | None) -> int:
    """Return the number of processes to use: `jobs`, or by default one for each core."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    return jobs or cpu_count()


def completed(
    workers: Workers, work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[tuple[Item, Result | Lost]]:
    """Yield each item with its result as it finishes. Items are drawn only as workers free up."""
    waiting = iter(items)
    running: dict[Future, Item] = {}
    finished: dict[Future, Item] = {}
    while True:
        for item in islice(waiting, max(0, workers.capacity() - len(running))):
            running[workers.submit(work, item)] = item
        # Only now, so that no worker idles while the caller deals with a result.
        for future, item in finished.items():
            yield (
                item,
                Lost() if isinstance(future.exception(), workers.deaths) else future.result(),
            )
        if not running:
            return
        done = wait(running, return_when=FIRST_COMPLETED).done
        finished = {future: running.pop(future) for future in done}


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
