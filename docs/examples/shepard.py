"""A plug-in surrogate: inverse-distance weighting."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, RegressorMixin


class Shepard(RegressorMixin, BaseEstimator):
    """Predicts a mean of the responses in which nearer rows count for more."""

    def __init__(self, power=3.0):
        self.power = power

    def fit(self, X, y):
        spans = np.ptp(X, axis=0)
        self.scale_ = np.where(spans > 0, spans, 1.0)
        self.X_, self.y_ = X / self.scale_, np.array(y)
        return self

    def predict(self, X):
        weights = np.maximum(cdist(X / self.scale_, self.X_), 1e-12) ** -self.power
        return weights @ self.y_ / weights.sum(axis=1)
