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
    are constant. For each row, `predictions` and `losses` hold the mean over the times it was held
    out, or NaN if it never was. `units` labels the rows whose errors depend on each other.
    """

    mse: float
    rmse: float
    q2: float
    predictions: Array = field(repr=False)
    losses: Array = field(repr=False)
    units: Indices = field(repr=False)

    @classmethod
    def pool(cls, y: Array, rows: Indices, predicted: Array, loss: str, units: Indices) -> Self:
        """Pool the values `predicted` for the held-out `rows`, which may repeat."""
        actual = y[rows]
        losses = LOSSES[loss](actual - predicted, actual)
        mse = float(np.mean((actual - predicted) ** 2))
        q2 = 1 - mse / float(actual.var()) if np.ptp(actual) > 0 else np.nan
        times = np.bincount(rows, minlength=len(y))
        times_or_nan = np.where(times > 0, times, np.nan)
        predictions, row_losses = (
            np.bincount(rows, values, len(y)) / times_or_nan for values in (predicted, losses)
        )
        return cls(float(losses.mean()), mse, mse**0.5, q2, predictions, row_losses, units)
