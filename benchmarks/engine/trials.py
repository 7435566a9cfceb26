"""One trial: fit and test each model, and let each method score the candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isfinite, nan
from time import perf_counter
from typing import Any

import numpy as np

import cvmethods
import surrogates
from benchmarks.engine.pools import RowPool
from benchmarks.engine.problems import FunctionFailure, Problem, Split
from benchmarks.engine.rows import FitRow, Rows, ScoreRow, TrialKey
from benchmarks.metrics import fit_and_measure
from surrogates.arrays import Array
from surrokit.guard import FAILURES, reason
from surrokit.recipes.recipe import Recipe, global_seed


@dataclass(frozen=True)
class Trial:
    """What is still to compute on one design: models to test, and candidates for each method."""

    problem: Problem
    rows: int
    repeat: int
    models: tuple[Recipe, ...]
    candidates: dict[Recipe, tuple[Recipe, ...]]
    metrics: tuple[Recipe, ...] = ()

    @property
    def key(self) -> TrialKey:
        """Its name in the store."""
        return TrialKey(self.problem.fingerprint, self.rows, self.repeat)

    def pieces(self) -> Iterator["Trial"]:
        """Yield trials of one row each, which together give the same rows."""
        for model in self.models:
            yield replace(self, models=(model,), candidates={})
        for method, candidates in self.candidates.items():
            for candidate in candidates:
                yield replace(self, models=(), candidates={method: (candidate,)})

    def failed(self, failure: str) -> Rows:
        """Return its rows, all marked with `failure`."""
        return Rows(
            [FitRow(self.key, model.fingerprint, {}, failure) for model in self.models],
            [
                ScoreRow(self.key, candidate.fingerprint, method.fingerprint, failure=failure)
                for method, candidates in self.candidates.items()
                for candidate in candidates
            ],
        )

    def __call__(self) -> Rows:
        """Return its rows. A failure is a row too."""
        try:
            split = self.problem.split(self.rows, self.repeat)
        except FunctionFailure as failure:
            return self.failed(str(failure))
        seed, found = self.problem.seed_for("fit", self.rows, self.repeat), Rows()
        for model in self.models:
            with global_seed(seed):
                found.fits.append(self._fit(model, split, seed))
        for method, candidates in self.candidates.items():
            found.scores.extend(self._scores(method, candidates, split, seed))
        return found

    def _model(self, recipe: Recipe, split: Split, seed: int) -> Any:
        model = with_truth(recipe.seeded(seed), split.truth)
        return surrogates.with_categories(model, self.problem.categories)

    def _fit(self, recipe: Recipe, split: Split, seed: int) -> FitRow:
        metrics = {metric.fingerprint: metric.prototype() for metric in self.metrics}
        found: dict[str, float] = {"samples": len(split.y), "least_run": split.least_run}
        try:
            model = surrogates.with_bounds(self._model(recipe, split, seed), split.bounds.copy())
            found |= fit_and_measure(model, split.X, split.y, split.X_test, split.y_test, metrics)
        except FAILURES as error:
            return FitRow(self.key, recipe.fingerprint, found, reason(error))
        return FitRow(self.key, recipe.fingerprint, found)

    def _scores(
        self, method: Recipe, candidates: tuple[Recipe, ...], split: Split, seed: int
    ) -> list[ScoreRow]:
        scorer = method.seeded(seed)
        models = [self._model(each, split, seed) for each in candidates]
        is_table = isinstance(self.problem.source, RowPool)
        if is_table and isinstance(scorer, cvmethods.Reference) and scorer.region == "auto":
            scorer.region = "data"  # A table's bounds are only its range, which it may not fill.
        start, failure = perf_counter(), ""
        try:
            X, y, bounds = split.X.copy(), split.y.copy(), split.bounds.copy()
            with global_seed(seed):
                scores = compare(scorer, models, X, y, bounds, split.groups, split.truth)
        except FAILURES as error:
            if len(candidates) > 1:  # One by one, to find out whose failure it is.
                return [
                    row for one in candidates for row in self._scores(method, (one,), split, seed)
                ]
            scores, failure = [(nan, 0)], reason(error)
        share = (perf_counter() - start) / len(candidates)
        return [
            ScoreRow(self.key, candidate.fingerprint, method.fingerprint, *score, share, failure)
            for candidate, score in zip(candidates, scores, strict=True)
        ]


def with_truth(user: Any, truth: Any) -> Any:
    """Give the true function to a method or a model whose `function` is None, and return it."""
    if getattr(user, "function", ...) is None:
        user.function = truth
    return user


def compare(
    method: Any,
    models: list[Any],
    X: Array,
    y: Array,
    bounds: Array | None,
    groups: Any,
    truth: Any,
) -> list[tuple[float, int]]:
    """Return each model's finite score, with the true runs that it took beyond X, or raise."""
    method = with_truth(method, truth)
    if groups is None and isinstance(method, cvmethods.GroupFolds):
        groups = np.arange(len(y))  # The runs of a design are independent.
    results = list(method.compare(models, X, y, bounds=bounds, groups=groups))
    scores = [float(getattr(result, "score", result)) for result in results]
    if len(scores) != len(models):
        raise ValueError(f"the method gave {len(scores)} scores for {len(models)} models")
    if not all(map(isfinite, scores)):
        raise ValueError("the score is NaN or infinite")
    extra_runs = [int(getattr(result, "extra_runs", 0)) for result in results]
    return list(zip(scores, extra_runs, strict=True))
