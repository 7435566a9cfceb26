"""Any regressor, fitted to the logarithm of a positive response."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import Tags

from surrogates.arrays import Array, Indices, lengths
from surrogates.box import UnitBox
from surrogates.gp.process import Process, posterior
from surrogates.protocol import (
    IntervalMixin,
    Refit,
    Regressor,
    Uncertainty,
    fit_clone,
    freeze,
    has_std,
    held_out_shortcut,
    predict_uncertainty,
    refit_predictions,
    size_refusal,
    with_bounds,
)
from surrogates.validation import query_data, training_data

# A prediction may pass the largest response by this factor, or by this share of their decades.
HEADROOM, HEADROOM_SHARE = 4.0, 0.3


@dataclass(frozen=True)
class Ceiling:
    """The highest logarithm to predict: `top` in the `box`, plus `rise` for each width outside."""

    box: UnitBox
    top: float
    rise: float

    @classmethod
    def over(cls, X: Array, logs: Array) -> Self:
        """Return the ceiling of a sample."""
        rise = float(np.ptp(logs))
        top = float(logs.max() + max(np.log(HEADROOM), HEADROOM_SHARE * rise))
        return cls(UnitBox.around(X), top, rise)

    def exp(self, logs: Array, X: Array) -> Array:
        """Return the exponential of the logarithms at `X`, cut off at the ceiling."""
        points = self.box.scale(X)
        outside = np.abs(points - points.clip(0.0, 1.0)).sum(axis=1)
        return np.exp(np.minimum(logs, self.top + self.rise * outside))


def _log(y: Array) -> Array:
    if not (y > 0).all():
        raise ValueError(f"a log response must be positive, but the least is {y.min():g}")
    return np.log(y)


class LogResponse(IntervalMixin, RegressorMixin, BaseEstimator):
    """Fits `estimator` to log(y), and predicts in the units of y, always above zero.

    The prediction is a median. Its deviation is the first-order one, y times that of log(y), and
    its interval is that of log(y). The exponential would turn a wild logarithm into an absurd
    value, so none passes a few times the largest response. Outside the rows' ranges, that ceiling
    rises as fast as a power law through the responses could.
    """

    def __init__(self, estimator: Regressor, bounds: ArrayLike | None = None) -> None:
        self.estimator = estimator
        self.bounds = bounds

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs `X`, shape (n, d), and positive responses `y`, shape (n,)."""
        inputs, responses = training_data(self, X, y)
        logs = _log(responses)
        self.estimator_ = fit_clone(self._inner(), inputs, logs)
        self.ceiling_ = Ceiling.over(inputs, logs)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictions, shape (m,), and on request their standard deviations."""
        if return_std:
            return self.predict_uncertainty(X)[:2]
        queries = query_data(self, X)
        return self.ceiling_.exp(np.ravel(self.estimator_.predict(queries)), queries)

    def predict_uncertainty(self, X: ArrayLike, level: float = 0.9) -> Uncertainty:
        """Return predictions, deviations and intervals, for the work of the deviations alone."""
        queries = query_data(self, X)
        logs = predict_uncertainty(self.estimator_, queries, level)
        median, low = self.ceiling_.exp(np.array([logs.mean, logs.low]), queries)
        # Only a prediction raises the ceiling outside the rows: mere ignorance does not.
        most = np.maximum(np.exp(self.ceiling_.top), HEADROOM * median)
        high = np.exp(np.minimum(logs.high, np.log(most)))
        return Uncertainty(median, np.minimum(median * logs.std, most), low, high)

    @property
    def gives_std(self) -> bool:
        """Whether the inner model has deviations."""
        return has_std(self.estimator)

    def posterior(self) -> list[Process]:
        """Pass on the inner model's processes, with the ceiling that holds among the rows."""
        return [
            each.behind(
                respond=lambda logs: np.exp(np.minimum(logs, self.ceiling_.top)),
                latent=lambda y: np.log(np.maximum(y, 1e-300)),
            )
            for each in posterior(self.estimator_)
        ]

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Pass on the inner model's limit."""
        return size_refusal(self.estimator, rows, inputs)

    def frozen(self) -> Self:
        """Return an unfitted copy that keeps the inner model's tuning."""
        return clone(self).set_params(estimator=freeze(self.estimator_))

    def refit_predictions(self, refits: Sequence[Refit]) -> list[Array]:
        """Pass on the inner model's batched refits."""
        logged = [Refit(refit.X, _log(refit.y), refit.queries) for refit in refits]
        return [
            Ceiling.over(refit.X, refit.y).exp(logs, refit.queries)
            for refit, logs in zip(logged, refit_predictions(self._inner(), logged), strict=True)
        ]

    def held_out_predictions(self, X: Array, y: Array, folds: Sequence[Indices]) -> Array:
        """Pass on the inner model's closed form, except where a fold's ceiling may be reached."""
        logs, sizes = _log(y), lengths(folds)
        predicted = held_out_shortcut(self._inner(), X, logs, folds)
        least_top = np.sort(logs)[-1 - np.repeat(sizes, sizes)]
        return np.exp(np.where(predicted < least_top + np.log(HEADROOM), predicted, np.nan))

    def _inner(self) -> Regressor:
        return with_bounds(self.estimator, self.bounds)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags
