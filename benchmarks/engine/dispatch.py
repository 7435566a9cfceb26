"""Handing the missing trials to a pool, longest first, and storing what comes back."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from time import perf_counter

from benchmarks.engine.plan import StudyPlan
from benchmarks.engine.problems import Problem
from benchmarks.engine.rows import Rows, TrialKey
from benchmarks.engine.store import Store
from benchmarks.engine.trials import Trial
from surrokit.pool import Lost, Pool, completed
from surrokit.recipes.recipe import Recipe

# Long enough to hide the cost of sending and storing, short enough that little is lost on a stop.
BATCH_SECONDS = 0.5


@dataclass(frozen=True)
class Batch:
    """Trials of one problem and size, or else a piece: one row of a trial."""

    trials: list[Trial]
    is_piece: bool = False

    def __call__(self) -> tuple[Rows, float]:
        """Return the rows, and the seconds that they took."""
        rows, start = Rows(), perf_counter()
        for trial in self.trials:
            rows.extend(trial())
        return rows, perf_counter() - start


def missing_count(plan: StudyPlan, store: Store) -> int:
    """Return how many trials lack a row."""
    return sum(1 for cell in _cells(plan) for _ in _missing(plan, store, *cell))


def compute_missing(
    plan: StudyPlan, store: Store, pool: Pool, advance: Callable[[float], None]
) -> None:
    """Compute and store every row that the store lacks, calling `advance` with trials done.

    A batch that dies or runs late is computed again row by row, so that only the row at fault
    fails. So is the rest of its cell, which would likely fare the same.
    """
    pace: dict[tuple[Problem, int], float] = {}
    fragile: set[tuple[Problem, int]] = set()
    lost: deque[Trial] = deque()

    def pieces(trial: Trial) -> Iterator[Batch]:
        yield from (Batch([piece], is_piece=True) for piece in trial.pieces())
        advance(1)

    def batches() -> Iterator[Batch]:
        for cell in _cells(plan):
            trials = _missing(plan, store, *cell)
            while some := list(islice(trials, max(1, int(BATCH_SECONDS / pace.get(cell, 1))))):
                if cell in fragile:
                    lost.extend(some)
                else:
                    yield Batch(some)
                yield from salvage()

    def salvage() -> Iterator[Batch]:
        while lost:
            yield from pieces(lost.popleft())

    for tasks in (batches(), salvage()):
        for batch, result in completed(pool, tasks, plan.study.timeout):
            first = batch.trials[0]
            if not isinstance(result, Lost):
                store.add(result[0])
                if not batch.is_piece:
                    pace[first.problem, first.rows] = result[1] / len(batch.trials)
                    advance(len(batch.trials))
            elif batch.is_piece:
                store.add(first.failed(result.reason))
            else:
                fragile.add((first.problem, first.rows))
                lost.extend(batch.trials)


def _cells(plan: StudyPlan) -> list[tuple[Problem, int]]:
    return sorted(plan.entrants, key=lambda cell: cell[1], reverse=True)


def _missing(plan: StudyPlan, store: Store, problem: Problem, rows: int) -> Iterator[Trial]:
    entrants = plan.entrants[problem, rows]
    models, ranked = _distinct(entrants), _distinct(m for m in entrants if m in plan.surrogates)
    metrics = {metric.fingerprint for metric in plan.metrics}
    for repeat in range(plan.repeats(problem)):
        fitted, scored = store.held(TrialKey(problem.fingerprint, rows, repeat), metrics)
        unfitted = tuple(model for model in models if model.fingerprint not in fitted)
        unscored = {
            method: tuple(c for c in ranked if (c.fingerprint, method.fingerprint) not in scored)
            for method in _distinct(plan.methods)
        }
        candidates = {method: some for method, some in unscored.items() if some}
        if unfitted or candidates:
            yield Trial(problem, rows, repeat, unfitted, candidates, plan.metrics)


def _distinct(recipes: Iterable[Recipe]) -> list[Recipe]:
    """Entries that differ only in their labels share their rows."""
    return list({recipe.fingerprint: recipe for recipe in recipes}.values())
