"""What our regressors share: validation, scaling, limits, and the shortcuts' bookkeeping."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from numbers import Real
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from surrogates.arrays import SOLVE_BLOCK, Array, Indices, Mask, blocks, lengths, positions_by_key
from surrogates.box import UnitBox
from surrogates.closed_forms import Smoother
from surrogates.protocol import IntervalMixin, Refit, Uncertainty
from surrogates.sites import label_points, label_runs, merge_sites
from surrogates.threads import one_thread
from surrogates.validation import query_data, training_data

MAX_KERNEL_ROWS = 10_000
MAX_TUNING_ROWS = 1_000


class InterpolationWarning(UserWarning):
    """An interpolator had to be regularised so far that it misses its own training data."""


class Solution(Protocol):
    """A fitted model as a function on the unit box."""

    def predict(self, points: Array) -> Array: ...


def kernel_size_refusal(rows: int) -> str | None:
    """Say why an n x n matrix of this many rows is too large, if it is."""
    if rows > MAX_KERNEL_ROWS:
        return f"kernel models serve at most {MAX_KERNEL_ROWS:,} rows, and there are {rows:,}"
    return None


def check_ridge(name: str, value: Any) -> None:
    """Raise ValueError unless `value` is a finite number from 0 up, or "auto"."""
    if value != "auto" and not (isinstance(value, Real) and 0 <= float(value) < np.inf):
        raise ValueError(f'{name} must be a number from 0 up or "auto", not {value!r}')


def unit_range(y: Array) -> Array:
    """Map each row of responses onto [0, 1], so that their units change nothing."""
    low, span = y.min(axis=-1, keepdims=True), np.ptp(y, axis=-1, keepdims=True)
    return (y - low) / np.where(span > 0, span, 1.0)


def tuning_rows(points: Array, y: Array, limit: int, seed: int | None) -> tuple[Array, Array]:
    """Return the rows to tune on: all of them, or a seeded subset of `limit`."""
    if len(y) <= limit:
        return points, y
    rows = np.random.default_rng(seed).choice(len(y), limit, replace=False)
    return points[rows], y[rows]


class Surrogate(RegressorMixin, BaseEstimator):
    """Base of our regressors. A subclass solves problems that are scaled to the unit box."""

    bounds: ArrayLike | None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs `X`, shape (n, d), and responses `y`, shape (n,)."""
        sample = training_data(self, X, y)
        [(self.box_, self.solution_)] = self._fit_each([sample])
        self._after_fit(*sample)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the predictions at `X`, shape (m,)."""
        return self._predict(X, lambda solution, points: solution.predict(points))[0]

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Say why a table of this size is past the model's limit, if it is."""
        return kernel_size_refusal(rows)

    def refit_predictions(self, refits: Sequence[Refit]) -> list[Array]:
        """Fit afresh to each sample and predict its queries. The fits advance as one batch."""
        fits = self._fit_each([(refit.X, refit.y) for refit in refits])
        return [
            solution.predict(box.scale(refit.queries))
            for refit, (box, solution) in zip(refits, fits, strict=True)
        ]

    @one_thread()
    def held_out_predictions(self, X: Array, y: Array, folds: Sequence[Indices]) -> Array:
        """Predict the rows of each fold from all other rows, in closed form or else as NaN."""
        smoother, labels, serves = self._closed_form(X, y, folds)
        served = np.repeat(serves, lengths(folds))
        predictions = np.full(len(served), np.nan)
        if smoother is None:
            return predictions
        usable = list(compress(folds, serves))
        if len(smoother.y) == len(y):
            solved = smoother.held_out(usable)
        else:
            sites = [np.unique(labels[fold], return_inverse=True) for fold in usable]
            merged = smoother.held_out([distinct for distinct, _ in sites])
            solved = [values[rows] for values, (_, rows) in zip(merged, sites, strict=True)]
        predictions[served] = np.concatenate(solved)
        return predictions

    @one_thread()
    def moved_predictions(
        self, X: Array, y: Array, sites: Sequence[Indices], targets: Array, responses: Array | None
    ) -> Array:
        """Predict each site after moving its rows to a target, in closed form or else as NaN."""
        predictions = np.full(len(sites), np.nan)
        smoother, labels, serves = self._closed_form(X, y, sites)
        if smoother is None:
            return predictions
        box = UnitBox.around(X, self.bounds)
        if self.bounds is None:
            serves &= ((targets >= box.lower) & (targets <= box.upper)).all(axis=1)
        # The identity moves one row of the system, so repeats must have been merged into one.
        sizes = lengths(sites)
        rows = labels[np.concatenate(sites)[np.cumsum(sizes) - 1]]
        moves = np.flatnonzero(serves & (np.bincount(labels)[rows] == sizes))
        for block in blocks(len(moves), len(y), at_least=SOLVE_BLOCK):
            some = moves[block]
            new = None if responses is None else responses[some]
            predictions[some] = smoother.moved(rows[some], box.scale(targets[some]), new)
        return predictions

    def _solve_each(self, samples: list[tuple[Array, Array]], box: UnitBox) -> Sequence[Solution]:
        """Solve samples whose inputs vary where those of `box` do."""
        raise NotImplementedError

    def _smoother(self, points: Array, y: Array, box: UnitBox) -> Smoother | None:
        """Factorise for the closed forms. A model that has something to tune returns None."""
        return None

    def _check_parameters(self) -> None:
        """Raise ValueError if a constructor argument is unusable."""

    def _after_fit(self, X: Array, y: Array) -> None:
        """Do what a user's own fit needs, and a fold's does not."""

    def _interpolates(self) -> bool:
        """Whether the model has no noise term, and so can take only one response at a site."""
        return False

    def _merged_rows(self, points: Array, y: Array) -> Indices:
        """Label the rows that are fitted as one, by their mean."""
        return label_points(points) if self._interpolates() else label_runs(points, y)

    def _prepare(self, X: Array, y: Array) -> tuple[UnitBox, Indices, tuple[Array, Array]]:
        if refusal := self.size_refusal(*X.shape):
            raise ValueError(refusal)
        box = UnitBox.around(X, self.bounds)
        points = box.scale(X)
        labels = self._merged_rows(points, y)
        return box, labels, merge_sites(points, y, labels)

    @one_thread()
    def _fit_each(self, samples: list[tuple[Array, Array]]) -> list[tuple[UnitBox, Any]]:
        self._check_parameters()
        prepared = [self._prepare(X, y) for X, y in samples]
        fits: dict[int, Solution] = {}
        for alike in positions_by_key(
            [(box.varying.tobytes(), len(y)) for box, _, (_, y) in prepared]
        ):
            solutions = self._solve_each([prepared[k][2] for k in alike], prepared[alike[0]][0])
            fits.update(zip(alike, solutions, strict=True))
        return [(box, fits[k]) for k, (box, _, _) in enumerate(prepared)]

    def _closed_form(
        self, X: Array, y: Array, folds: Sequence[Indices]
    ) -> tuple[Smoother | None, Indices, Mask]:
        """Return the smoother, each row's place in it, and the folds that it can serve."""
        self._check_parameters()
        box, labels, (points, responses) = self._prepare(X, y)
        serves = np.ones(len(folds), dtype=bool)
        rows = np.concatenate(folds)
        fold_of = np.repeat(np.arange(len(folds)), lengths(folds))
        if self.bounds is None:
            # A fold that takes a column's extreme with it changes the scaling.
            for extreme in np.hstack([box.lower == X, box.upper == X]).T:
                serves &= np.bincount(fold_of, extreme[rows], len(folds)) < extreme.sum()
        if len(responses) < len(y):
            # A fold that takes only part of a site changes that site's mean.
            counts = np.bincount(labels)
            taken, count = np.unique(fold_of * len(y) + labels[rows], return_counts=True)
            serves[taken[count < counts[taken % len(y)]] // len(y)] = False
        smoother = self._smoother(points, responses, box) if serves.any() else None
        return smoother, labels, serves

    @one_thread()
    def _predict(
        self, X: ArrayLike, predict: Callable[[Any, Array], Any], outputs: int = 1
    ) -> Array:
        """Return the rows that `predict(solution, points)` gives, computed block by block."""
        queries = query_data(self, X)
        results = np.empty((outputs, len(queries)))
        for block in blocks(len(queries), queries.shape[1], at_least=1024):
            results[:, block] = predict(self.solution_, self.box_.scale(queries[block]))
        return results


class ProbabilisticSurrogate(IntervalMixin, Surrogate):
    """Base of the regressors that also know how far off they may be."""

    # They hold for the `predict` below as they do for the one that it replaces.
    refit_predictions = Surrogate.refit_predictions
    held_out_predictions = Surrogate.held_out_predictions
    moved_predictions = Surrogate.moved_predictions

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictions, shape (m,), and on request their standard deviations.

        A deviation is that of a new observation, so it includes any fitted noise.
        """
        return self.predict_uncertainty(X)[:2] if return_std else super().predict(X)

    def predict_uncertainty(self, X: ArrayLike, level: float = 0.9) -> Uncertainty:
        """Return predictions, deviations and intervals, for the work of the deviations alone."""
        return Uncertainty(*self._predict(X, partial(self._uncertainty, level=level), 4))

    def _uncertainty(self, solution: Any, points: Array, level: float) -> Uncertainty:
        raise NotImplementedError
