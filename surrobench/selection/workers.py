"""Whether a candidate's refits are worth starting worker processes. It changes no result."""

from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.guard import FAILURES
from cvmethods import Sample
from surrogates.protocol import fit_clone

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
