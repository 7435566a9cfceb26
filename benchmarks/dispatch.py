"""Handing the missing trials to workers, longest first, and storing what comes back."""

import threading
from collections.abc import Callable, Iterator
from itertools import islice
from time import perf_counter

import numpy as np
from threadpoolctl import ThreadpoolController

from benchmarks.guard import silenced
from benchmarks.parallel import Lost, Workers, completed
from benchmarks.plan import Plan
from benchmarks.problems import Problem
from benchmarks.rows import Rows, TrialKey
from benchmarks.store import Store
from benchmarks.trials import Trial

# Long enough to hide the cost of sending and storing, short enough that little is lost on a stop.
BATCH_SECONDS = 0.5
WORKER_DIED = "it ended its worker process (a crash, an exit or too much memory)"

# Output streams and the global generator belong to the process, and a Dask worker may have threads.
_ONE_AT_A_TIME = threading.Lock()


def missing_count(plan: Plan, store: Store) -> int:
    """Return how many trials lack a row."""
    return sum(1 for cell in _cells(plan) for _ in _missing(plan, store, *cell))


def compute_missing(
    plan: Plan, store: Store, workers: Workers, advance: Callable[[int], None]
) -> None:
    """Compute and store every row that the store lacks, calling `advance` with trials done."""
    pace: dict[tuple[Problem, int], float] = {}

    def batches() -> Iterator[list[Trial]]:
        for cell in _cells(plan):
            trials = _missing(plan, store, *cell)
            while batch := list(islice(trials, max(1, int(BATCH_SECONDS / pace.get(cell, 1))))):
                yield batch

    lost: list[Trial] = []
    for batch, result in completed(workers, run_batch, batches()):
        if isinstance(result, Lost):
            lost += batch
        else:
            rows, seconds = result
            store.add(rows)
            pace[batch[0].problem, batch[0].size] = seconds / len(batch)
            advance(len(batch))
    for trial in lost:
        _salvage(trial, store, workers)
        advance(1)


def run_batch(trials: list[Trial]) -> tuple[Rows, float]:
    """Return the rows of some trials, and the seconds that they took."""
    rows = Rows()
    with _ONE_AT_A_TIME, silenced(), ThreadpoolController().limit(limits=1):
        start, state = perf_counter(), np.random.get_state()  # noqa: NPY002
        for trial in trials:
            rows.extend(trial.run())
        np.random.set_state(state)  # noqa: NPY002
        return rows, perf_counter() - start


def _salvage(trial: Trial, store: Store, workers: Workers) -> None:
    """Compute a lost trial row by row, so that only a row that kills its worker again fails."""
    pieces = [[piece] for piece in trial.pieces()]
    for together in [pieces] if workers.isolated else [[piece] for piece in pieces]:
        for [piece], result in completed(workers, run_batch, together):
            store.add(piece.failed(WORKER_DIED) if isinstance(result, Lost) else result[0])


def _cells(plan: Plan) -> list[tuple[Problem, int]]:
    cells = [(problem, size) for problem in plan.problems for size in plan.study.sizes]
    return sorted(cells, key=lambda cell: cell[0].dimension * cell[1], reverse=True)


def _missing(plan: Plan, store: Store, problem: Problem, size: int) -> Iterator[Trial]:
    # Entries that differ only in their labels share their rows.
    models = dict.fromkeys(plan.surrogates + plan.delivered)
    ranked = dict.fromkeys(plan.surrogates)
    for repeat in range(plan.repeats(problem)):
        fitted, scored = store.held(TrialKey(problem.fingerprint, size, repeat))
        unfitted = tuple(model for model in models if model.fingerprint not in fitted)
        unscored = {
            method: tuple(c for c in ranked if (c.fingerprint, method.fingerprint) not in scored)
            for method in plan.methods
        }
        candidates = {method: some for method, some in unscored.items() if some}
        if unfitted or candidates:
            yield Trial(problem, size, repeat, unfitted, candidates)
