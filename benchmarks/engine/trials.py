"""One trial: fit and test each model, and let each method score the candidates."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isfinite, nan
from time import perf_counter
from typing import Any

import numpy as np

import cvmethods
import surrogates
from benchmarks.engine.problems import Array, FunctionFailure, Problem, RowPool, Split
from benchmarks.engine.rows import FitRow, Rows, ScoreRow, TrialKey
from benchmarks.metrics import measure
from surrokit.guard import FAILURES, reason
from surrokit.recipes.recipe import Recipe, global_seed


@dataclass(frozen=True)
class Trial:
    """What is still to compute on one design: models to test, and candidates for each method."""

    problem: Problem
    size: int
    repeat: int
    models: tuple[Recipe, ...]
    candidates: dict[Recipe, tuple[Recipe, ...]]

    @property
    def key(self) -> TrialKey:
        """Its name in the store."""
        return TrialKey(self.problem.fingerprint, self.size, self.repeat)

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
            [FitRow(self.key, model.fingerprint, failure=failure) for model in self.models],
            [
                ScoreRow(self.key, candidate.fingerprint, method.fingerprint, failure=failure)
                for method, candidates in self.candidates.items()
                for candidate in candidates
            ],
        )

    def __call__(self) -> Rows:
        """Return its rows. A failure is a row too."""
        try:
            split = self.problem.split(self.size, self.repeat)
        except FunctionFailure as failure:
            return self.failed(str(failure))
        seed, rows = self.problem.seed_for("fit", self.size, self.repeat), Rows()
        for model in self.models:
            with global_seed(seed):
                rows.fits.append(self._fit(model, split, seed))
        for method, candidates in self.candidates.items():
            rows.scores.extend(self._scores(method, candidates, split, seed))
        return rows

    def _fit(self, model: Recipe, split: Split, seed: int) -> FitRow:
        try:
            fitted = surrogates.with_bounds(model.seeded(seed), split.bounds.copy())
            start = perf_counter()
            fitted.fit(split.X.copy(), split.y.copy())
            seconds = perf_counter() - start
            return FitRow(
                self.key, model.fingerprint, *measure(fitted, split.X_test, split.y_test), seconds
            )
        except FAILURES as error:
            return FitRow(self.key, model.fingerprint, failure=reason(error))

    def _scores(
        self, method: Recipe, candidates: tuple[Recipe, ...], split: Split, seed: int
    ) -> list[ScoreRow]:
        scorer, *models = (recipe.seeded(seed) for recipe in (method, *candidates))
        is_table = isinstance(self.problem.source, RowPool)
        if is_table and isinstance(scorer, cvmethods.Reference) and scorer.region == "auto":
            scorer.region = "data"  # A table's bounds are only its range, which it may not fill.
        start = perf_counter()
        try:
            X, y, bounds = split.X.copy(), split.y.copy(), split.bounds.copy()
            with global_seed(seed):
                scores, failure = compare(scorer, models, X, y, bounds, split.groups), ""
        except FAILURES as error:
            if len(candidates) > 1:  # One by one, to find out whose failure it is.
                return [
                    row for one in candidates for row in self._scores(method, (one,), split, seed)
                ]
            scores, failure = [nan], reason(error)
        share = (perf_counter() - start) / len(candidates)
        return [
            ScoreRow(self.key, candidate.fingerprint, method.fingerprint, score, share, failure)
            for candidate, score in zip(candidates, scores, strict=True)
        ]


def compare(
    method: Any, models: list[Any], X: Array, y: Array, bounds: Array | None, groups: Any
) -> list[float]:
    """Return the method's finite score for each model, or raise."""
    if groups is None and isinstance(method, cvmethods.GroupFolds):
        groups = np.arange(len(y))  # The runs of a design are independent.
    results = method.compare(models, X, y, bounds=bounds, groups=groups)
    scores = [float(getattr(result, "score", result)) for result in results]
    if len(scores) != len(models):
        raise ValueError(f"the method gave {len(scores)} scores for {len(models)} models")
    if not all(map(isfinite, scores)):
        raise ValueError("the score is NaN or infinite")
    return scores
