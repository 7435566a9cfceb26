"""Workers on a Dask cluster."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from typing import Any

from benchmarks.errors import InputError
from benchmarks.parts import environment
from benchmarks.sources import code_digest

CONNECT_SECONDS = 10


class ClusterWorkers:
    """The workers of a running scheduler, which may come and go."""

    # Dask blames a death on every task that was queued on the worker.
    isolated = False

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ImportError as error:
            raise InputError("--scheduler needs Dask: pip install 'surrobench[dask]'") from error
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address}: {error}") from error
        self._executor = self._client.get_executor(pure=False)
        self.deaths: tuple[type[BaseException], ...] = (KilledWorker,)

    def capacity(self) -> int:
        """Keep a second item waiting on each worker, to hide the network's delay."""
        return 2 * max(1, len(self._client.nthreads()))

    def submit(self, work: Callable[[Any], Any], item: Any) -> Future:
        """Start `work(item)` on a worker that has the same code as we do."""
        return self._executor.submit(partial(_on_same_code, _code(), work, item))

    def close(self) -> None:
        """Disconnect, which drops our tasks and leaves the cluster running."""
        self._client.close()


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
