"""Other people's models, splitters and functions, checked and given the form that trials use."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone

import cvmethods
import surrogates
from surrokit.errors import InputError


class PlainRegressor(RegressorMixin, BaseEstimator):
    """Makes an object that has only `fit` and `predict` a scikit-learn regressor."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def fit(self, X: ArrayLike, y: ArrayLike) -> "PlainRegressor":
        """Fit a copy of the model."""
        self.model_ = copy.deepcopy(self.model)
        self.model_.fit(X, y)
        return self

    def predict(self, X: ArrayLike) -> Any:
        """Return the fitted copy's predictions."""
        return self.model_.predict(X)


def as_surrogate(model: Any) -> Any:
    """Return `model` as a scikit-learn regressor that can be cloned."""
    if hasattr(model, "predict_values"):
        model = surrogates.SmtRegressor(model)
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise InputError("a surrogate needs the methods fit(X, y) and predict(X)")
    if not hasattr(model, "get_params"):
        model = PlainRegressor(model)
    if hasattr(model, "_parameter_constraints"):
        model._validate_params()  # scikit-learn's own models would wait for their first fit.
    return clone(model)


def as_method(method: Any) -> Any:
    """Return `method`, or the held-out method that a scikit-learn splitter defines."""
    if hasattr(method, "compare"):
        return copy.deepcopy(method)  # As each trial will: better to fail now.
    if hasattr(method, "get_n_splits"):
        return cvmethods.HeldOut(method)
    raise InputError("a method needs compare(models, X, y, bounds, groups), or to be a splitter")


def as_function(function: Any) -> Any:
    """Return `function` if it is a table, or can be called and has sound bounds."""
    if hasattr(function, "X") and not callable(function):
        return function
    if not (callable(function) and hasattr(function, "bounds")):
        raise InputError("a function needs `bounds`, and to be callable on X")
    bounds = np.asarray(function.bounds, dtype=float)
    if bounds.ndim != 2 or bounds.shape[1] != 2 or not bounds.size:
        raise InputError(f"bounds must have shape (inputs, 2), not {bounds.shape}")
    if not (np.isfinite(bounds).all() and (bounds[:, 0] < bounds[:, 1]).all()):
        raise InputError("bounds must be finite, each lower one below its upper one")
    return function


ADAPTERS: dict[str, Callable[[Any], Any]] = {
    "surrogate": as_surrogate,
    "method": as_method,
    "function": as_function,
}
