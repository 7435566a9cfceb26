"""What the rivals share: checked arrays, and the unit box that their manuals ask for."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from surrogates.arrays import Array
from surrogates.base import kernel_size_refusal
from surrogates.box import UnitBox
from surrogates.protocol import IntervalMixin
from surrogates.validation import query_data, training_data

_QUERIES_AT_ONCE = 500  # Some libraries form the covariance of all the points asked for.


class Rival(IntervalMixin, RegressorMixin, BaseEstimator):
    """A library's model, given inputs in the unit box and responses of mean 0 and variance 1."""

    gives_std = True

    def __init__(self, bounds: ArrayLike | None = None, random_state: int = 0) -> None:
        self.bounds = bounds
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the library's model."""
        inputs, responses = training_data(self, X, y)
        if refusal := self.size_refusal(*inputs.shape):
            raise ValueError(refusal)
        self.box_ = UnitBox.around(inputs, self.bounds)
        self.centre_, self.spread_ = responses.mean(), responses.std() or 1.0
        standard = (responses - self.centre_) / self.spread_
        self.model_ = self._train(self.box_.scale(inputs), standard)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictions, shape (m,), and on request the deviations of new observations."""
        points = query_data(self, X)
        starts = range(_QUERIES_AT_ONCE, len(points), _QUERIES_AT_ONCE)
        parts = np.split(self.box_.scale(points), starts)
        mean = self.centre_ + self.spread_ * np.concatenate([self._mean(p).ravel() for p in parts])
        if not return_std:
            return mean
        variance = np.concatenate([self._variance(part).ravel() for part in parts])
        return mean, self.spread_ * np.sqrt(np.maximum(variance, 0))

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Hold the rivals to the limit of our kernel models."""
        return kernel_size_refusal(rows)

    def _train(self, points: Array, y: Array) -> Any:
        raise NotImplementedError

    def _mean(self, points: Array) -> Array:
        return self.model_.predict(points)

    def _variance(self, points: Array) -> Array:
        raise ValueError(f"{type(self).__name__} has no deviations")
