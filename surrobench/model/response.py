"""One response's fitted surrogate, with the runs that it was fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Response:
    """One target's fitted `estimator`, the name of that `surrogate`, and its CV error.

    `good_runs` and `failed_runs` are rows of inputs. They, the estimator's inputs and its
    predictions are all in the table's units.
    """

    estimator: Any
    surrogate: str
    cv_rmse: float
    good_runs: np.ndarray
    failed_runs: np.ndarray

    @property
    def bounds(self) -> np.ndarray:
        """The training range of each input, shape (d, 2)."""
        return np.column_stack([self.good_runs.min(axis=0), self.good_runs.max(axis=0)])

    def outside(self, X: np.ndarray) -> np.ndarray:
        """Whether each row has an input beyond the training range."""
        low, high = self.bounds.T
        return ((low > X) | (high < X)).any(axis=1)
