"""Scoring and fitting candidates, here or in worker processes. Where changes no result.

A plug-in always gets workers, so that its crash costs only its own place in the ranking. So does
everything under a time limit. Other work gets them if it would take longer than they take to start.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from time import process_time
from typing import Any

import numpy as np

from cvmethods import HeldOutMethod, HeldOutScore, Sample, Score
from cvmethods.held_out import Fold
from surrobench.selection.plan import Plan
from surrogates import size_refusal
from surrogates.protocol import fit_clone
from surrogates.wrappers.encoded import Encoding
from surrokit.guard import FAILURES, reason
from surrokit.pool import LocalPool, Lost, ThisProcess, job_count
from surrokit.recipes.recipe import Recipe, global_seed, prepare

PROBE_ROWS = 200
SECONDS_WORTH_WORKERS = 4.0  # twice what they take to start


@dataclass(frozen=True)
class Job:
    """A call of `work` on a fresh object from each of the `recipes`, for columns so encoded."""

    work: Callable[..., Any]
    recipes: tuple[Recipe, ...]
    seed: int
    encoding: Encoding

    def __call__(self) -> Any:
        try:
            with global_seed(self.seed):
                return self.work(*map(self._fresh, self.recipes))
        except FAILURES as error:
            return Lost(reason(error).removeprefix("ValueError: "))

    def _fresh(self, recipe: Recipe) -> Any:
        made = recipe.seeded(self.seed)
        return self.encoding.tell(made) if recipe.kind == "surrogate" else made


def pool_for(plans: Iterable[Plan]) -> LocalPool:
    """Return the pool for these plans. Its workers start only if they are needed."""
    plans = list(plans)
    recipes = [recipe for plan in plans for recipe in plan.candidates.values()]
    return LocalPool(plans[0].options.n_jobs, partial(prepare, recipes, Job))


@dataclass(frozen=True)
class Scorer:
    """Does the work of one plan. A candidate that fails goes to `skipped`, with the reason."""

    plan: Plan
    pool: LocalPool
    skipped: dict[str, str] = field(default_factory=dict)

    def held_out(
        self,
        names: list[str],
        method: Recipe,
        sample: Sample,
        advance: Callable[[], None] = lambda: None,
    ) -> dict[str, HeldOutScore]:
        """Score the named candidates on the same folds."""
        splitter = method.seeded(self.plan.options.seed)
        folds = splitter.folds(sample)
        if type(splitter).scorer is not HeldOutMethod.scorer:  # It scores in a way of its own.
            return self._each(names, lambda name: self.run(partial(_score, sample), [name], method))
        for name in names:
            if refusal := size_refusal(self.plan.candidates[name].prototype(), *sample.X.shape):
                self.skipped[name] = refusal
                advance()
        sent = {n: self._send(n, method, sample, folds) for n in names if n not in self.skipped}

        def score(name: str) -> HeldOutScore | Lost:
            parts = [self.pool.result(future) for future in sent[name]]
            parts = parts or [self.run(partial(_predict, sample, folds), [name], method)]
            advance()
            if lost := next((part for part in parts if isinstance(part, Lost)), None):
                return lost
            with np.errstate(over="ignore", invalid="ignore"):
                pooled = splitter.pool(sample, folds, np.concatenate(parts))
            return pooled if np.isfinite(pooled.mse) else Lost("its held-out errors overflow")

        # The quick ones fill the time that the workers need for the others.
        scores = self._each(sorted(sent, key=lambda name: bool(sent[name])), score)
        return {name: scores[name] for name in names if name in scores}

    def ranked(self, names: list[str], method: Recipe) -> dict[str, Score] | Lost:
        """Compare all together, as probabilities need that. After a failure, find the culprits."""
        sample, options = self.plan.sample, self.plan.options
        slow = any(self._is_slow(name, sample, len(sample.y)) for name in names)
        jobs = job_count(options.n_jobs) if slow and not self._is_isolated(names, method) else 1
        compare = partial(_compare, sample, jobs)
        scores = self.run(compare, names, method)
        if isinstance(scores, Lost):
            names = list(self._each(names, lambda name: self.run(compare, [name], method)))
            scores = self.run(compare, names, method) if names else []
        return scores if isinstance(scores, Lost) else dict(zip(names, scores, strict=True))

    def run(self, work: Callable[..., Any], names: list[str], *methods: Recipe) -> Any:
        """Return `work(*methods, *models)` for the named candidates, or `Lost`."""
        pool = self.pool if self._is_isolated(names, *methods) else ThisProcess()
        return pool.result(pool.submit(self._job(work, names, *methods), self.plan.options.timeout))

    def _job(self, work: Callable[..., Any], names: list[str], *methods: Recipe) -> Job:
        models = (self.plan.candidates[name] for name in names)
        return Job(work, (*methods, *models), self.plan.options.seed, Encoding.of(self.plan.space))

    def _each(self, names: list[str], compute: Callable[[str], Any]) -> dict[str, Any]:
        results = {name: compute(name) for name in names}
        self.skipped.update(
            {n: each.reason for n, each in results.items() if isinstance(each, Lost)}
        )
        return {name: each for name, each in results.items() if name not in self.skipped}

    def _send(self, name: str, method: Recipe, sample: Sample, folds: list[Fold]) -> list[Future]:
        """Share a candidate's folds among the workers, if it is to have any."""
        if not (self._is_isolated([name], method) or self._is_slow(name, sample, len(folds))):
            return []
        size = -(-len(folds) // self.pool.capacity())
        jobs = (
            self._job(partial(_predict, sample, folds[start : start + size]), [name], method)
            for start in range(0, len(folds), size)
        )
        return [self.pool.submit(job, self.plan.options.timeout) for job in jobs]

    def _is_isolated(self, names: list[str], *methods: Recipe) -> bool:
        recipes = [*methods, *(self.plan.candidates[name] for name in names)]
        has_plug_in = any(recipe.is_named and not recipe.is_ours for recipe in recipes)
        return self.plan.options.timeout is not None or (has_plug_in and self.pool.capacity() > 1)

    def _is_slow(self, name: str, sample: Sample, refits: int) -> bool:
        """Judge by one fit to a few rows."""
        if self.pool.capacity() == 1 or self._is_isolated([name]):
            return False
        rows = np.random.default_rng(0).permutation(len(sample.y))[:PROBE_ROWS]
        seconds = self.run(partial(_seconds_to_fit, sample.X[rows], sample.y[rows]), [name])
        if isinstance(seconds, Lost):
            return False
        return seconds * refits * (len(sample.y) / len(rows)) ** 2 >= SECONDS_WORTH_WORKERS


def _seconds_to_fit(X: np.ndarray, y: np.ndarray, model: Any) -> float:
    start = process_time()
    fit_clone(model, X, y)
    return process_time() - start


def _predict(sample: Sample, folds: list[Fold], method: HeldOutMethod, model: Any) -> np.ndarray:
    return method.predict_folds(model, sample, folds)


def _score(sample: Sample, method: HeldOutMethod, model: Any) -> Score:
    return method.scorer(sample)(model)


def _compare(sample: Sample, jobs: int, method: Any, *models: Any) -> list[Score]:
    if hasattr(method, "n_jobs"):
        method.n_jobs = jobs
    results = method.compare(list(models), sample.X, sample.y, None, sample.groups)
    scores = [each if hasattr(each, "score") else Score(float(each)) for each in results]
    if not np.isfinite([score.score for score in scores]).all():
        raise ValueError("its score is not finite")
    return scores
