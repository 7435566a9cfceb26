"""One response's model, and the region over which it is explained: the ranges of its good runs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from surrogates.arrays import Array
from surrogates.protocol import has_std, normal_quantile, predict_checked, predict_uncertainty
from surrogates.space import Input, Space
from surrogates.sums import FixedSum
from surrogates.wrappers.encoded import Encoded
from surrogates.wrappers.log_response import LogResponse

LEVEL = 0.9


class Fitted(Protocol):
    """What is needed of `surrobench.model.Response`, whose package depends on this one."""

    @property
    def estimator(self) -> Any: ...
    @property
    def surrogate(self) -> str: ...
    @property
    def cv_rmse(self) -> float: ...
    @property
    def good_runs(self) -> Array: ...
    @property
    def failed_runs(self) -> Array: ...
    @property
    def unit(self) -> str: ...


@dataclass(frozen=True, eq=False)
class Subject:
    """The `response` called `name`, whose estimator takes rows of `space`."""

    name: str
    space: Space
    response: Fitted

    @cached_property
    def domain(self) -> Space:
        """The values that the good runs span. A category lists the positions of its levels."""
        inputs = []
        for each, values in zip(self.space.inputs, self.response.good_runs.T, strict=True):
            inputs.append(
                Input.of_levels(each.name, np.unique(values).tolist())
                if each.levels
                else replace(each, low=float(values.min()), high=float(values.max()))
            )
        return Space(tuple(inputs), self.space.sums)

    @cached_property
    def layers(self) -> list[Any]:
        """The estimator and, if it is a wrapper, the models inside it."""
        layers = [self.response.estimator]
        while isinstance(layers[-1], Encoded | LogResponse):
            layers.append(layers[-1].estimator_)
        return layers

    @property
    def is_logged(self) -> bool:
        """Whether the model is fitted to the response's logarithm."""
        return any(isinstance(layer, LogResponse) for layer in self.layers)

    @cached_property
    def at_runs(self) -> Array:
        """The predictions at the good runs."""
        return self.predict(self.response.good_runs)

    @property
    def error(self) -> float:
        """The held-out RMSE. A model that has none is trusted no more than the mean."""
        rmse = self.response.cv_rmse
        return rmse if np.isfinite(rmse) else float(self.at_runs.std())

    @property
    def relative_error(self) -> float:
        """That error over the standard deviation of the predictions at the runs."""
        spread = float(self.at_runs.std())
        return self.error / spread if spread else np.inf

    def predict(self, X: Array) -> Array:
        """Predict rows of shape (..., d)."""
        flat = X.reshape(-1, X.shape[-1])
        return predict_checked(self.response.estimator, flat).reshape(X.shape[:-1])

    def off_by(self, values: Array, errors: Array | float) -> Array:
        """Move predictions by multiples of the held-out error, which is relative for a log."""
        if self.is_logged:
            return values * np.exp(errors * np.log1p(self.error / np.mean(self.at_runs**2) ** 0.5))
        return values + errors * self.error

    def band(self, X: Array) -> tuple[Array, Array, Array]:
        """Return the predictions, and the limits that hold a new run with probability `LEVEL`."""
        if has_std(self.response.estimator):
            mean, _, low, high = predict_uncertainty(self.response.estimator, X, LEVEL)
            return mean, low, high
        mean, z = self.predict(X), normal_quantile(LEVEL)
        return mean, self.off_by(mean, -z), self.off_by(mean, z)

    def sum_of(self, column: int) -> FixedSum | None:
        """Return the sum that an input is a part of, if any."""
        return next((each for each in self.space.sums if column in each.columns), None)

    def moved(self, X: Array, columns: list[int], values: Array) -> Array:
        """Return the rows with new `values`, shape (m, len(columns)), in `columns`.

        The other parts of a sum make up for the change. They keep their proportions above their
        least values, as far as their ranges allow (the Piepel direction of mixture designs).
        """
        X = np.array(np.broadcast_to(X, (len(values), X.shape[-1])))
        X[:, columns] = values
        for each in self.space.sums:
            own = [column for column in each.columns if column in columns]
            rest = [column for column in each.columns if column not in columns]
            if own and rest:
                low, high = self.domain.bounds[rest].T
                shares = np.maximum(X[:, rest] - low, 1e-9 * (high - low) + 1e-300)
                left = each.total - low.sum() - X[:, own].sum(axis=1, keepdims=True)
                X[:, rest] = low + _shared_out(left, shares, high - low)
        return X

    @cached_property
    def centre(self) -> Array:
        """The middle of each range, the level that was run most, and the runs' mean blend."""
        runs, position = self.response.good_runs, np.full(len(self.space.inputs), 0.5)
        for each in self.space.sums:
            position[list(each.columns)] = self.domain.to_unit(runs).mean(0)[list(each.columns)]
        row = self.domain.rounded(self.domain.nearest(position[None]))[0]
        for column in self.space.columns("category"):
            row[column] = np.bincount(runs[:, column].astype(int)).argmax()
        return row


def _shared_out(total: Array, shares: Array, limits: Array) -> Array:
    """Split each row's `total` in proportion to `shares`. What passes a limit goes to the rest."""
    full = np.zeros(shares.shape, dtype=bool)
    for _ in limits:
        left = total - (full * limits).sum(axis=1, keepdims=True)
        free = np.maximum((shares * ~full).sum(axis=1, keepdims=True), 1e-300)
        parts = np.where(full, limits, shares / free * left)
        full = parts >= limits
    return parts.clip(0, limits)
