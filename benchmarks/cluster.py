"""Workers on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any
from uuid import uuid4

from benchmarks.errors import InputError
from benchmarks.parts import environment
from benchmarks.sources import code_digest

CONNECT_SECONDS = 10
MOST_IN_FLIGHT = 2000


class ClusterWorkers:
    """The workers of a running scheduler, which may come and go."""

    # Dask blames a death on every task that was queued on the worker.
    isolated = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            raise InputError("--scheduler needs Dask: pip install 'surrobench[dask]'") from error
        # It would log tracebacks for a lost connection, which we report in one line.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
        # A thread waits for each result. Dask's own executor fails if one has to be recomputed.
        self._threads = ThreadPoolExecutor(MOST_IN_FLIGHT)
        self.deaths: tuple[type[BaseException], ...] = (KilledWorker,)

    def capacity(self) -> int:
        """Keep a second item waiting on each worker, to hide the network's delay."""
        with self._connected():
            return min(2 * max(1, len(self._client.nthreads())), MOST_IN_FLIGHT)

    def submit(self, work: Callable[[Any], Any], item: Any) -> Future:
        """Start `work(item)` on a worker that has the same code as we do."""
        return self._threads.submit(self._result, partial(_on_same_code, _code(), work, item))

    def close(self) -> None:
        """Disconnect, which drops our tasks and leaves the cluster running."""
        self._client.close()
        self._threads.shutdown(cancel_futures=True)

    def _result(self, task: Callable[[], Any]) -> Any:
        with self._connected():
            return self._client.submit(task, key=f"surrobench-{uuid4().hex}").result()

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | OSError):
                raise
            raise InputError(
                "lost the Dask scheduler. Finished trials are stored, and the same command resumes"
            ) from error


def _on_same_code(code: str, work: Callable[[Any], Any], item: Any) -> Any:
    if code != _code():
        raise InputError(
            "a Dask worker has other versions of surrobench, numpy, scipy, scikit-learn or pydoe "
            "than this machine: install the same ones, and restart the workers"
        )
    return work(item)


@cache
def _code() -> str:
    return environment("function") + environment("surrogate") + code_digest(["testfunctions"])
