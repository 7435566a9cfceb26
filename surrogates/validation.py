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


def as_floats(values: Any) -> Array:
    """Return numbers as floats, and times as seconds. Whatever marks a missing value gives NaN."""
    if np.ma.isMaskedArray(values):
        return np.where(np.ma.getmaskarray(values), np.nan, as_floats(values.data))
    array = np.asarray(values)
    if array.dtype.kind in "mM":
        return (array - np.zeros((), array.dtype)) / np.timedelta64(1, "s")
    if array.dtype == object:
        from pandas import isna  # Only it knows all of None, NA and NaT.

        array = np.where(isna(array), np.nan, array)
    return array.astype(float)


def _unmasked(values: Any) -> Any:
    """scikit-learn would read what lies under a mask, and NaT as a huge negative number."""
    if hasattr(values, "select_dtypes"):
        has_times = values.select_dtypes(["datetime", "timedelta"]).shape[1]
        return values.apply(as_floats) if has_times else values
    is_time = getattr(getattr(values, "dtype", None), "kind", "") in ("m", "M")
    return as_floats(values) if is_time or np.ma.isMaskedArray(values) else values


def training_data(model: BaseEstimator, X: Any, y: Any) -> tuple[Array, Array]:
    """Return X and y as finite float arrays, and record the inputs' number and names."""
    if _is_clean(X, 2) and _is_clean(y, 1) and len(X) == len(y):
        vars(model).pop("feature_names_in_", None)
        model.n_features_in_ = X.shape[1]
        return X, y
    X, y = validate_data(model, _unmasked(X), _unmasked(y), dtype=float, y_numeric=True)
    return X, y.astype(float)


def query_data(model: BaseEstimator, X: Any) -> Array:
    """Return X as a finite float array, if it matches what `model` was fitted to."""
    expected = getattr(model, "n_features_in_", None)
    if _is_clean(X, 2) and X.shape[1] == expected and not hasattr(model, "feature_names_in_"):
        return X
    check_is_fitted(model)
    return validate_data(model, _unmasked(X), dtype=float, reset=False)
