"""Using worker processes for refits, where that pays or protects. It changes no result."""

import faulthandler
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import current_process
from pickle import PicklingError
from time import process_time
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from joblib.externals.loky.process_executor import BrokenProcessPool, TerminatedWorkerError

from benchmarks.guard import FAILURES, silenced
from cvmethods import Sample
from surrobench.selection.candidates import Entrant
from surrobench.selection.methods import configured
from surrogates.arrays import Array, Indices
from surrogates.protocol import Refit, fit_clone, held_out_shortcut, refit_predictions

Result = TypeVar("Result")

PROBE_ROWS = 200
SECONDS_WORTH_WORKERS = 4.0  # twice what they take to start


@dataclass(frozen=True)
class StandIn:
    """What a held-out method sends to workers: each builds the model itself, and keeps it quiet."""

    entrant: Entrant

    def held_out_predictions(self, X: Array, y: Array, folds: Sequence[Indices]) -> Array:
        """The model's shortcut, if it has one. This runs in the main process."""
        return held_out_shortcut(self.entrant.build(), X, y, folds)

    def refit_predictions(self, refits: Sequence[Refit]) -> list[Array]:
        """Make each refit, and predict its queries."""
        if current_process().name != "MainProcess":
            faulthandler.disable()  # A crash is reported in one line, not by a dump of the stack.
        with silenced():
            return refit_predictions(self.entrant.build(), refits)


def worthwhile_jobs(entrant: Entrant, sample: Sample, refits: int, most: int) -> int:
    """Return how many processes should refit it: 1 if a small trial fit suggests that is quick.

    A plug-in always gets workers, so that its crash costs only its own place in the ranking.
    """
    jobs = min(most, refits)
    if jobs == 1 or entrant.is_plug_in:
        return jobs
    rows = np.random.default_rng(0).permutation(len(sample.y))[:PROBE_ROWS]
    model, start = entrant.build(), process_time()
    try:
        fit_clone(model, sample.X[rows], sample.y[rows])
    except FAILURES:
        return 1
    seconds = (process_time() - start) * refits * (len(sample.y) / len(rows)) ** 2
    return jobs if seconds >= SECONDS_WORTH_WORKERS else 1


@contextmanager
def starting(jobs: int) -> Iterator[None]:
    """Run the block while `jobs` workers start and import, if that is more than one."""
    # With the settings of `cvmethods.refitting`, which then finds these workers ready.
    with parallel_config("loky", inner_max_num_threads=1):
        ready = Parallel(jobs, return_as="generator")(delayed(_ready)() for _ in range(jobs))
    try:
        yield
    finally:
        with suppress(BrokenProcessPool):  # The first refit starts new ones.
            list(ready)


def _ready() -> None:
    """Nothing: to find this function, a worker imports all that a refit needs."""


def with_workers(method: Any, jobs: int, work: Callable[[Any], Result]) -> Result:
    """Return `work(method)` on `jobs` processes, or on this one if the model cannot be sent."""
    try:
        return work(configured(method, n_jobs=jobs))
    except TerminatedWorkerError:
        raise ValueError("its process crashed, or was killed for lack of memory") from None
    except (PicklingError, BrokenProcessPool):
        return work(configured(method, n_jobs=1))
