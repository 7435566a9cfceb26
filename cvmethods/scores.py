"""What methods return, and how losses are pooled."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from surrogates.arrays import Array, Indices


def _relative(residuals: Array, y: Array) -> Array:
    if not y.all():
        raise ValueError("relative error is undefined, as a response is zero")
    return np.abs(residuals / y)


LOSSES: dict[str, Callable[[Array, Array], Array]] = {
    "squared": lambda residuals, y: residuals**2,
    "absolute": lambda residuals, y: np.abs(residuals),
    "relative": _relative,
}


@dataclass(frozen=True)
class Score:
    """A candidate's result. A lower `score` is better."""

    score: float


@dataclass(frozen=True)
class HeldOutScore(Score):
    """Errors on held-out rows, pooled over all predictions and never averaged over folds.

    `score` is the mean loss. `q2` is 1 - mse / variance of the held-out responses, or NaN if they
    are constant. For each row, `predictions`, `losses` and `absolute_errors` hold the mean over
    the times it was held out, or NaN if it never was. `units` and `weights` are the sample's.
    """

    mse: float
    rmse: float
    q2: float
    predictions: Array = field(repr=False)
    losses: Array = field(repr=False)
    units: Indices = field(repr=False)
    weights: Array = field(repr=False)
    absolute_errors: Array = field(repr=False)

    @classmethod
    def pool(
        cls,
        y: Array,
        rows: Indices,
        predicted: Array,
        loss: str,
        units: Indices,
        weights: Array | None = None,
    ) -> Self:
        """Pool the values `predicted` for the held-out `rows`, which may repeat."""
        weights = np.ones(len(y)) if weights is None else weights
        actual, residuals = y[rows], y[rows] - predicted

        def mean(values: Array) -> float:
            return float(np.average(values, weights=weights[rows]))

        losses, mse = LOSSES[loss](residuals, actual), mean(residuals**2)
        q2 = 1 - mse / mean((actual - mean(actual)) ** 2) if np.ptp(actual) > 0 else np.nan
        times = np.bincount(rows, minlength=len(y))
        predictions, row_losses, absolute = (
            np.bincount(rows, values, len(y)) / np.where(times > 0, times, np.nan)
            for values in (predicted, losses, np.abs(residuals))
        )
        return cls(
            mean(losses), mse, mse**0.5, q2, predictions, row_losses, units, weights, absolute
        )

    @property
    def observations(self) -> int:
        """The number of independent errors: of points, or of groups."""
        return len(np.unique(self.units[~np.isnan(self.losses)]))
