"""Any regressor, fitted to the logarithm of a positive response."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags

from surrogates.arrays import Array, Indices
from surrogates.protocol import (
    Refit,
    Regressor,
    freeze,
    has_std,
    held_out_shortcut,
    refit_predictions,
    size_refusal,
    with_bounds,
)
from surrogates.validation import query_data, training_data


def _log(y: Array) -> Array:
    if not (y > 0).all():
        raise ValueError(f"a log response must be positive, but the least is {y.min():g}")
    return np.log(y)


class LogResponse(RegressorMixin, BaseEstimator):
    """Fits `estimator` to log(y), and predicts in the units of y, always above zero.

    The prediction is a median. Its deviation is the first-order one, y times that of log(y).
    """

    def __init__(self, estimator: Regressor, bounds: ArrayLike | None = None) -> None:
        self.estimator = estimator
        self.bounds = bounds

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs `X`, shape (n, d), and positive responses `y`, shape (n,)."""
        inputs, responses = training_data(self, X, y)
        self.estimator_ = self._inner().fit(inputs, _log(responses))
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictions, shape (m,), and on request their standard deviations."""
        queries = query_data(self, X)
        if not return_std:
            return np.exp(self.estimator_.predict(queries))
        logs, std = self.estimator_.predict(queries, return_std=True)
        return np.exp(logs), np.exp(logs) * std

    @property
    def gives_std(self) -> bool:
        """Whether the inner model has deviations."""
        return has_std(self.estimator)

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Pass on the inner model's limit."""
        return size_refusal(self.estimator, rows, inputs)

    def frozen(self) -> "LogResponse":
        """Return an unfitted copy that keeps the inner model's tuning."""
        return LogResponse(freeze(self.estimator_), self.bounds)

    def refit_predictions(self, refits: Sequence[Refit]) -> list[Array]:
        """Pass on the inner model's batched refits."""
        logged = [Refit(refit.X, _log(refit.y), refit.queries) for refit in refits]
        return [np.exp(logs) for logs in refit_predictions(self._inner(), logged)]

    def held_out_predictions(self, X: Array, y: Array, folds: Sequence[Indices]) -> Array:
        """Pass on the inner model's closed form."""
        return np.exp(held_out_shortcut(self._inner(), X, _log(y), folds))

    def _inner(self) -> Regressor:
        return with_bounds(self.estimator, self.bounds)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags
