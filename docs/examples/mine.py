"""A new surrogate with error bars: Bayesian regression on random cosine features."""

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import BayesianRidge


class Cosines(RegressorMixin, BaseEstimator):
    """A study sets `bounds` and `random_state`."""

    def __init__(self, frequency=2.0, bounds=None, random_state=None):
        self.frequency = frequency
        self.bounds = bounds
        self.random_state = random_state

    def fit(self, X, y):
        rng = np.random.default_rng(self.random_state)
        self.weights_ = rng.normal(0, self.frequency / X.shape[1] ** 0.5, (X.shape[1], 200))
        self.phases_ = rng.uniform(0, 2 * np.pi, 200)
        self.box_ = np.array([X.min(0), X.max(0)] if self.bounds is None else self.bounds.T)
        self.ridge_ = BayesianRidge().fit(self._features(X), y)
        return self

    def predict(self, X, return_std=False):
        return self.ridge_.predict(self._features(X), return_std=return_std)

    def _features(self, X):
        low, high = self.box_
        return np.cos((X - low) / (high - low) @ self.weights_ + self.phases_)
