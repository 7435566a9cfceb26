"""Any regressor, fitted to the logarithms of some of its inputs."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin

from surrogates.arrays import Array
from surrogates.protocol import (
    IntervalMixin,
    Regressor,
    Uncertainty,
    fit_clone,
    has_std,
    predict_uncertainty,
)
from surrogates.validation import query_data, training_data


class LogInputs(IntervalMixin, RegressorMixin, BaseEstimator):
    """Takes inputs in their own units, and gives `estimator` the logarithm of these `columns`."""

    def __init__(self, estimator: Regressor, columns: Sequence[int] = ()) -> None:
        self.estimator = estimator
        self.columns = columns

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs `X`, shape (n, d), and responses `y`, shape (n,)."""
        inputs, responses = training_data(self, X, y)
        self.estimator_ = fit_clone(self.estimator, self._logged(inputs), responses)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictions, shape (m,), and on request their standard deviations."""
        if return_std:
            return self.predict_uncertainty(X)[:2]
        points = self._logged(query_data(self, X))
        return self.estimator_.predict(points)

    def predict_uncertainty(self, X: ArrayLike, level: float = 0.9) -> Uncertainty:
        """Return predictions, deviations and intervals, for the work of the deviations alone."""
        points = self._logged(query_data(self, X))
        return predict_uncertainty(self.estimator_, points, level)

    @property
    def gives_std(self) -> bool:
        """Whether the inner model has deviations."""
        return has_std(self.estimator)

    def _logged(self, X: Array) -> Array:
        points, columns = X.copy(), list(self.columns)
        if not (points[:, columns] > 0).all():
            raise ValueError(
                f"the inputs in columns {columns} must be positive, for their logarithm"
            )
        points[:, columns] = np.log(points[:, columns])
        return points
