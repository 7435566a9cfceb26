"""Using worker processes for refits where that pays. It changes no result."""

from collections.abc import Callable
from pickle import PicklingError
from time import perf_counter
from typing import Any, TypeVar

import numpy as np
from joblib.externals.loky.process_executor import BrokenProcessPool, TerminatedWorkerError

from benchmarks.guard import FAILURES
from cvmethods import Sample
from surrobench.selection.methods import configured
from surrogates.protocol import fit_clone

Result = TypeVar("Result")

PROBE_ROWS = 200
SECONDS_WORTH_WORKERS = 4.0  # twice what they take to start


def worthwhile_jobs(model: Any, sample: Sample, refits: int, jobs: int) -> int:
    """Return `jobs` if a small trial fit suggests that the refits take long, and otherwise 1."""
    if jobs == 1:
        return 1
    rows = np.random.default_rng(0).permutation(len(sample.y))[:PROBE_ROWS]
    scale = refits * (len(sample.y) / len(rows)) ** 2
    # A first fit may be slow only because it imports something.
    for _ in range(2):
        start = perf_counter()
        try:
            fit_clone(model, sample.X[rows], sample.y[rows])
        except FAILURES:
            return 1
        if (perf_counter() - start) * scale < SECONDS_WORTH_WORKERS:
            return 1
    return min(jobs, refits)


def with_workers(method: Any, jobs: int, work: Callable[[Any], Result]) -> Result:
    """Return `work(method)` on `jobs` processes, or on this one if the model cannot be sent."""
    try:
        return work(configured(method, n_jobs=jobs))
    except (PicklingError, BrokenProcessPool) as error:
        if jobs == 1 or isinstance(error, TerminatedWorkerError):
            raise
    return work(configured(method, n_jobs=1))
