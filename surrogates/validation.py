"""scikit-learn's input checks, skipped for arrays that plainly pass them.

On a small design those checks take longer than the fit.
"""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from surrogates.arrays import Array


def _is_clean(values: Any, dimensions: int) -> bool:
    return (
        type(values) is np.ndarray
        and values.dtype == np.float64
        and values.ndim == dimensions
        and values.size > 0
        and bool(np.isfinite(values).all())
    )


def training_data(model: BaseEstimator, X: Any, y: Any) -> tuple[Array, Array]:
    """Return X and y as finite float arrays, and record the inputs' number and names."""
    if _is_clean(X, 2) and _is_clean(y, 1) and len(X) == len(y):
        vars(model).pop("feature_names_in_", None)
        model.n_features_in_ = X.shape[1]
        return X, y
    X, y = validate_data(model, X, y, dtype=float, y_numeric=True)
    return X, y.astype(float)


def query_data(model: BaseEstimator, X: Any) -> Array:
    """Return X as a finite float array, if it matches what `model` was fitted to."""
    expected = getattr(model, "n_features_in_", None)
    if _is_clean(X, 2) and X.shape[1] == expected and not hasattr(model, "feature_names_in_"):
        return X
    check_is_fitted(model)
    return validate_data(model, X, dtype=float, reset=False)
