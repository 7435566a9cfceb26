"""The one pool of worker processes. It serves `n_jobs` here, and `surrokit.pool` above."""

import os
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any

import cloudpickle
from joblib.externals.loky.backend import get_context
from pebble import ProcessPool
from threadpoolctl import threadpool_limits


class Unsendable(Exception):
    """A task or its result cannot pass between processes."""


class Processes:
    """`jobs` processes of one thread each, whose output is dropped and which end with this one.

    Each first calls `warm_up`, so that slow imports count against no task's time limit.
    """

    def __init__(self, jobs: int, warm_up: Callable[[], Any] | None = None) -> None:
        try:
            preparation = _packed(warm_up)
        except Unsendable:
            preparation = b""
        # Unlike multiprocessing's contexts, loky's does not run the user's script again.
        self._pool = ProcessPool(
            jobs,
            initializer=_start,
            initargs=(_Silence(), os.getpid(), preparation),
            context=get_context("loky"),
        )

    def submit(self, task: Callable[[], Any], timeout: float | None = None) -> Future:
        """Start `task`. `result` gives its outcome."""
        return self._pool.schedule(_run, (_packed(task),), timeout=timeout)

    @staticmethod
    def result(future: Future) -> Any:
        """Return what a task returned, or raise its error, `TimeoutError` or `ProcessExpired`."""
        return _unpacked(future.result())

    def close(self) -> None:
        """End the processes, and whatever they are running."""
        self._pool.stop()
        self._pool.join()


shared_processes = cache(Processes)  # Starting takes seconds, so repeated calls keep theirs.


def _packed(value: Any) -> bytes:
    try:
        return cloudpickle.dumps(value)
    except Exception as error:
        raise Unsendable(str(error)) from None


def _unpacked(data: bytes) -> Any:
    try:
        return cloudpickle.loads(data)
    except Exception as error:
        raise Unsendable(str(error)) from None


def _run(packed_task: bytes) -> bytes:
    task = _unpacked(packed_task)
    with threadpool_limits(1):
        return _packed(task())


class _Silence:
    """Acts as it is unpickled: a worker whose pool closes while it starts would print an error."""

    def __reduce__(self) -> tuple[Callable[[], None], tuple]:
        return _drop_output, ()


def _drop_output() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)


def _start(_silence: None, parent: int, warm_up: bytes) -> None:
    warnings.simplefilter("ignore")
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "RAYON")})
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    with suppress(Exception):  # The task that meets the same error will report it.
        _unpacked(warm_up)()


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
