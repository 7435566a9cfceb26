"""The pool on a Dask cluster. Dask only carries tasks: each worker has a local pool to run them."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import current_process
from typing import Any
from uuid import uuid4

import cloudpickle

from surrokit.errors import InputError
from surrokit.pool import DIED, LocalPool, Lost, Pool

CONNECT_SECONDS = 10
MOST_IN_FLIGHT = 2000

_POOLS: dict[tuple[str, int], Pool] = {}  # on a Dask worker, by run and thread


class ClusterPool:
    """The workers of a running scheduler, which may come and go.

    Before its first task, each passes its pool to `admit`, which raises if it is not to be used.
    """

    def __init__(self, address: str, warm_up: Callable[[], Any]) -> None:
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
        self._killed, self._run, self._warm_up = KilledWorker, uuid4().hex, warm_up
        self.admit: Callable[[Pool], None] | None = None

    def capacity(self) -> int:
        """Keep a second task waiting on each worker, to hide the network's delay."""
        with self._connected():
            return min(2 * max(1, len(self._client.nthreads())), MOST_IN_FLIGHT)

    def submit(self, task: Callable[[], Any], timeout: float | None) -> Future:
        try:
            parcel = cloudpickle.dumps(
                (_serve, self._run, self._warm_up, self.admit, task, timeout)
            )
        except Exception as error:
            raise InputError(f"an entry cannot be sent to the cluster: {error}") from error
        return self._threads.submit(self._deliver, parcel)

    def result(self, future: Future) -> Any:
        return future.result()

    def close(self) -> None:
        """Disconnect, which drops our tasks and leaves the cluster running."""
        with suppress(Exception):  # The cluster may be gone already.
            self._client.run(_opener(), cloudpickle.dumps((_release, self._run)), on_error="ignore")
        self._client.close()
        self._threads.shutdown(cancel_futures=True)

    def _deliver(self, parcel: bytes) -> Any:
        with self._connected():
            try:
                sent = self._client.submit(_opener(), parcel, key=f"surrobench-{uuid4().hex}")
                return cloudpickle.loads(sent.result())
            except self._killed:
                return Lost(DIED)
            except (ImportError, AttributeError) as error:
                raise InputError(
                    f"a Dask worker cannot load the work ({error}): install the same surrobench "
                    "and plug-ins there as here"
                ) from error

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


def _opener() -> Callable[[bytes], bytes]:
    """A function that travels by value, so that the scheduler need not have surrobench."""

    def open_parcel(parcel: bytes) -> bytes:
        function, *arguments = cloudpickle.loads(parcel)
        return cloudpickle.dumps(function(*arguments))

    return open_parcel


def _serve(run: str, warm_up: Any, admit: Any, task: Any, timeout: float | None) -> Any:
    key = run, threading.get_ident()
    if key not in _POOLS:
        current_process().daemon = False  # or it could start no process
        pool = LocalPool(1, warm_up)
        try:
            if admit:
                admit(pool)
        except BaseException:
            pool.close()
            raise
        _POOLS[key] = pool
    return _POOLS[key].result(_POOLS[key].submit(task, timeout))


def _release(run: str) -> None:
    for key in [key for key in _POOLS if key[0] == run]:
        _POOLS.pop(key).close()
