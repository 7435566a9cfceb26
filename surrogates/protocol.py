"""How to ask any regressor for what it may offer beyond `fit` and `predict`.

Each function uses the model's own method if it has one, and otherwise does the plain thing.
"""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from surrogates.arrays import Array, Indices

Regressor = Any  # scikit-learn's contract is a convention, not a class


@dataclass(frozen=True)
class Refit:
    """A sample to fit from scratch, and the points to predict afterwards."""

    X: Array
    y: Array
    queries: Array


class Uncertainty(NamedTuple):
    """Predictions, standard deviations and the ends of intervals, each of shape (m,)."""

    mean: Array
    std: Array
    low: Array
    high: Array

    @classmethod
    def normal(cls, mean: Array, std: Array, level: float) -> "Uncertainty":
        """Return the central intervals of normal laws."""
        half_width = normal_quantile(level) * std
        return cls(mean, std, mean - half_width, mean + half_width)


def normal_quantile(level: float) -> float:
    """Return z such that a standard normal draw lies within -z to z with probability `level`."""
    if not 0 < level < 1:
        raise ValueError(f"level must lie between 0 and 1, as in 0.9, not {level!r}")
    return NormalDist().inv_cdf(0.5 + level / 2)


def offers(model: Regressor, shortcut: str) -> bool:
    """Return whether `model` has this method, and it stands for the model's `fit` and `predict`.

    A subclass that redefines either inherits shortcuts that know nothing of the change.
    """
    for cls in type(model).__mro__:
        if shortcut in vars(cls):
            return True
        if "fit" in vars(cls) or "predict" in vars(cls):
            return False
    return False


def predict_uncertainty(fitted: Regressor, X: ArrayLike, level: float = 0.9) -> Uncertainty:
    """Predict with intervals: the model's own quantiles, or else normal ones from its deviation."""
    if offers(fitted, "predict_uncertainty"):
        return fitted.predict_uncertainty(X, level)
    if not has_std(fitted):
        raise ValueError(f"{type(fitted).__name__} has no deviations, so it gives no intervals")
    mean, std = fitted.predict(X, return_std=True)
    return Uncertainty.normal(np.ravel(mean), np.ravel(std), level)


class IntervalMixin:
    """Gives a regressor that has deviations the method `predict_interval`."""

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> tuple[Array, Array]:
        """Return the limits, each of shape (m,), that hold a new run with probability `level`."""
        return predict_uncertainty(self, X, level)[2:]


def predict_checked(fitted: Regressor, X: Array) -> Array:
    """Return finite predictions of shape (m,), or raise ValueError with what is wrong."""
    return _checked(fitted, fitted.predict(X), len(X))


def _checked(model: Regressor, predictions: ArrayLike, count: int) -> Array:
    values, name = np.asarray(predictions, dtype=float), type(model).__name__
    if values.shape not in ((count,), (count, 1)):
        raise ValueError(f"{name} predicted shape {values.shape}, where ({count},) was due")
    if not np.isfinite(values).all():
        raise ValueError(f"{name} predicted NaN or infinity")
    return values.ravel()


def fit_clone(model: Regressor, X: Array, y: Array) -> Regressor:
    """Fit a clone, on copies of the data so that a model that edits them harms no other."""
    fitted = clone(model)
    fitted.fit(X.copy(), y.copy())
    return fitted


def refit_predictions(model: Regressor, refits: Sequence[Refit]) -> list[Array]:
    """Make each refit and predict its queries, as one batch if the model offers that."""
    if offers(model, "refit_predictions"):
        results = model.refit_predictions(refits)
    else:
        results = [fit_clone(model, refit.X, refit.y).predict(refit.queries) for refit in refits]
    return [
        _checked(model, values, len(refit.queries))
        for values, refit in zip(results, refits, strict=True)
    ]


def held_out_shortcut(model: Regressor, X: Array, y: Array, folds: Sequence[Indices]) -> Array:
    """Predict the rows of each fold in turn without refitting; NaN where the model cannot."""
    if folds and offers(model, "held_out_predictions"):
        return model.held_out_predictions(X, y, folds)
    return np.full(sum(map(len, folds)), np.nan)


def move_shortcut(
    model: Regressor,
    X: Array,
    y: Array,
    sites: Sequence[Indices],
    targets: Array,
    responses: Array | None,
) -> Array:
    """Predict each site after moving its rows to a target; NaN as above.

    The moved rows take `responses`, or without them the model's own predictions.
    """
    if offers(model, "moved_predictions"):
        return model.moved_predictions(X, y, sites, targets, responses)
    return np.full(len(sites), np.nan)


def with_bounds(model: Regressor, bounds: ArrayLike | None) -> Regressor:
    """Return an unfitted clone, given `bounds` if it takes them and has none of its own."""
    model = clone(model)
    if bounds is not None and model.get_params(deep=False).get("bounds", ()) is None:
        model.set_params(bounds=bounds)
    return model


def has_std(model: Regressor) -> bool:
    """Return whether `predict(X, return_std=True)` works."""
    if hasattr(model, "steps"):
        return has_std(model.steps[-1][1])
    takes_flag = "return_std" in inspect.signature(model.predict).parameters
    return takes_flag and getattr(model, "gives_std", True)


def size_refusal(model: Regressor, rows: int, inputs: int) -> str | None:
    """Say why `model` cannot serve a table of this size, or return None if it can."""
    return model.size_refusal(rows, inputs) if hasattr(model, "size_refusal") else None


def freeze(fitted: Regressor) -> Regressor:
    """Return an unfitted model that keeps the hyperparameters to which `fitted` was tuned.

    A model says how with `frozen()`. scikit-learn's pipelines, searches and Gaussian processes
    are known by their attributes. Any other model counts as having nothing to tune.
    """
    if hasattr(fitted, "frozen"):
        return fitted.frozen()
    if hasattr(fitted, "best_estimator_"):
        return freeze(fitted.best_estimator_)
    model = clone(fitted)
    if hasattr(fitted, "steps"):
        name, last = fitted.steps[-1]
        return model.set_params(**{name: freeze(last)})
    if hasattr(fitted, "kernel_") and hasattr(fitted, "optimizer"):
        return model.set_params(kernel=clone(fitted.kernel_), optimizer=None)
    return model
