"""Regressors that combine, or choose among, several models by their cross-validation scores.

Each does its cross-validation inside `fit`, so its own CV error refits the weights in every fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, RegressorMixin, clone

from cvmethods.choice import choose
from cvmethods.held_out import HeldOutMethod
from cvmethods.method import Method
from cvmethods.paid import NEEDS_FUNCTION, NewRuns, TrueFunction
from cvmethods.refitting import as_tuned
from cvmethods.sample import Sample
from cvmethods.scores import HeldOutScore
from cvmethods.splitters import KFold, LeaveOneOut
from surrogates import Kriging, UnitBox, size_refusal, with_bounds
from surrogates.arrays import Array
from surrogates.protocol import Regressor, fit_clone, predict_checked
from surrogates.validation import query_data, training_data


class _Ensemble(RegressorMixin, BaseEstimator):
    estimators: Sequence[Regressor]
    method: Method | None
    bounds: ArrayLike | None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Score the estimators, weigh them, and fit those that have a weight to all rows."""
        inputs, responses = training_data(self, X, y)
        models = [with_bounds(model, self.bounds) for model in self.estimators]
        if not models:
            raise ValueError("an ensemble needs at least one estimator")
        self.weights_, self.estimators_ = self._combine(models, inputs, responses)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the predictions at `X`, shape (m,)."""
        queries = query_data(self, X)
        predictions = np.array([predict_checked(model, queries) for model in self.estimators_])
        return self._blend(queries, predictions, self.weights_[self.weights_ > 0])

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Pass on the first limit that an estimator is past."""
        refusals = (size_refusal(model, rows, inputs) for model in self.estimators)
        return next(filter(None, refusals), None)

    def _combine(self, models: list[Regressor], X: Array, y: Array) -> tuple[Array, list[Any]]:
        """Return the weights, and a fitted model for each that is not zero."""
        method = LeaveOneOut() if self.method is None else self.method
        self.scores_ = method.compare(models, X, y, self.bounds)
        weights = self._weigh(X, y)
        return weights, [fit_clone(models[k], X, y) for k in np.flatnonzero(weights)]

    def _weigh(self, X: Array, y: Array) -> Array:
        raise NotImplementedError

    def _blend(self, queries: Array, predictions: Array, weights: Array) -> Array:
        return weights @ predictions


@dataclass(eq=False, repr=False)
class WeightedAverage(_Ensemble):
    """The weighted average of Viana, Haftka and Steffen.

    The weights are non-negative, sum to one and minimise the mean squared held-out error of the
    blend. `method` is a held-out method, LOO-CV by default.
    """

    estimators: Sequence[Regressor]
    method: Method | None = None
    bounds: ArrayLike | None = None

    def _weigh(self, X: Array, y: Array) -> Array:
        if not isinstance(self.scores_[0], HeldOutScore):
            raise ValueError("a weighted average needs a method that holds rows out")
        errors = np.column_stack([y - score.predictions for score in self.scores_])
        errors = errors[~np.isnan(errors[:, 0])]
        errors /= np.linalg.norm(errors, axis=0).min() or 1.0
        # Minimising |Ew|^2 + (sum(w) - 1)^2 gives a multiple of the constrained optimum.
        system = np.vstack([errors, np.ones(errors.shape[1])])
        weights = nnls(system, np.append(np.zeros(len(errors)), 1.0))[0]
        return weights / weights.sum()


@dataclass(eq=False, repr=False)
class EAHF(_Ensemble):
    """The extended adaptive hybrid function of Song and others, reconstructed from its abstract.

    Scores of `method` (LOO-CV by default) are normalised to 0-1, and models above `threshold` are
    dropped. The best is the baseline. At each x, a model weighs exp(-(y - y_base)^2 / (2 s^2)),
    where s is Kriging's standard deviation. `weights_` is 1 for the baseline and 0 if dropped.
    """

    estimators: Sequence[Regressor]
    method: Method | None = None
    threshold: float = 0.5
    bounds: ArrayLike | None = None

    def _weigh(self, X: Array, y: Array) -> Array:
        if not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold must lie from 0 to 1, not {self.threshold!r}")
        self.kriging_ = Kriging(bounds=self.bounds).fit(X, y)
        scores = np.array([score.score for score in self.scores_])
        normalised = (scores - scores.min()) / (np.ptp(scores) or 1.0)
        return np.where(normalised <= self.threshold, 1 / (1 + normalised), 0.0)

    def _blend(self, queries: Array, predictions: Array, weights: Array) -> Array:
        gaps = predictions - predictions[np.argmax(weights)]
        std = np.maximum(self.kriging_.predict(queries, return_std=True)[1], 1e-300)
        with np.errstate(over="ignore"):
            local = np.exp(-0.5 * (gaps / std) ** 2)
        return np.average(predictions, axis=0, weights=local)


@dataclass(eq=False, repr=False)
class BestOf(_Ensemble):
    """The one estimator that `method` (LOO-CV by default) picks, refitted to all rows.

    The estimator at position `favourite` is kept unless another is clearly better.
    """

    estimators: Sequence[Regressor]
    method: Method | None = None
    favourite: int | None = None
    bounds: ArrayLike | None = None

    def _weigh(self, X: Array, y: Array) -> Any:
        return np.eye(len(self.scores_))[choose(dict(enumerate(self.scores_)), self.favourite)]


@dataclass(eq=False, repr=False)
class KFoldAverage(_Ensemble):
    """K-fold averaging, after Jung and Hu (2015).

    Each fold of `method` (five shuffled folds by default) picks the estimator that best predicts
    its held-out rows. The prediction is the mean of those K fits, each without its fold.
    """

    estimators: Sequence[Regressor]
    method: Method | None = None
    bounds: ArrayLike | None = None

    def _combine(self, models: list[Regressor], X: Array, y: Array) -> tuple[Array, list[Any]]:
        method = KFold() if self.method is None else self.method
        if not isinstance(method, HeldOutMethod):
            raise ValueError("K-fold averaging needs a method that holds rows out")
        sample, picks = Sample.checked(X, y, self.bounds, None), []
        models = [as_tuned(model, sample, method.retune) for model in models]
        for fold in method.folds(sample):
            rows = fold.training_rows(len(y))
            fits = [fit_clone(model, X[rows], y[rows]) for model in models]
            predictions = (predict_checked(fit, X[fold.held_out]) for fit in fits)
            losses = [method.pool(sample, [fold], values).score for values in predictions]
            picks.append(fits[np.argmin(losses)])
        return np.full(len(picks), 1 / len(picks)), picks


@dataclass(eq=False, repr=False)
class TwiceTheRuns(_Ensemble):
    """The model that a user ends with, who can pay for twice the n runs that `fit` is given.

    A `method` that runs `function` picks an estimator, which is refitted to the old and the new
    runs. For any other, all 2n runs are made afresh, as one Latin hypercube.
    """

    estimators: Sequence[Regressor]
    method: Method | None = None
    function: TrueFunction | None = None
    bounds: ArrayLike | None = None
    random_state: int | None = 0

    def refusal(self) -> str:
        """Say that more runs cannot come from a table."""
        return f"a model of twice the runs {NEEDS_FUNCTION}"

    def _combine(self, models: list[Regressor], X: Array, y: Array) -> tuple[Array, list[Any]]:
        import pydoe

        method = LeaveOneOut() if self.method is None else clone(self.method)
        if method.refusal():
            method.set_params(function=self.function)
        else:
            rng, box = np.random.default_rng(self.random_state), UnitBox.around(X, self.bounds)
            X = box.unscale(pydoe.lhs(box.varying.sum(), 2 * len(y), "maximin", seed=rng))
            y = NewRuns.made(self, X).y
        self.scores_ = method.compare(models, X, y, self.bounds)
        if runs := getattr(self.scores_[0], "runs", None):
            X, y = np.vstack([X, runs.X]), np.append(y, runs.y)
        pick = choose(dict(enumerate(self.scores_)))
        return np.eye(len(models))[pick], [fit_clone(models[pick], X, y)]
