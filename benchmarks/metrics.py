"""What is measured of a fitted model on a test set."""

from math import isfinite, nan
from typing import Any

import numpy as np

from surrogates.arrays import Array
from surrogates.protocol import has_std, predict_checked, predict_uncertainty


def measure(fitted: Any, X: Array, y: Array) -> tuple[float, float, float]:
    """Return R², RMSE and the coverage of 90% intervals."""
    errors = predict_checked(fitted, X.copy()) - y
    if np.ptp(y) == 0:
        raise ValueError("the test responses are constant, so R² is undefined")
    mse = float(np.mean(errors**2))
    r2 = 1 - mse / float(y.var())
    if not isfinite(r2):
        raise ValueError("the test error overflows")
    coverage = nan
    if has_std(fitted):
        _, _, low, high = predict_uncertainty(fitted, X.copy(), 0.9)
        coverage = float(np.mean((low <= y) & (y <= high)))
    return r2, mse**0.5, coverage
