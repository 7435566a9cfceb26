"""One response's fitted surrogate, with the runs that it was fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Response:
    """One target's fitted `estimator`, the name of that `surrogate`, and its CV error.

    `good_runs` and `failed_runs` are rows of inputs. They, the estimator's inputs and its
    predictions are all in the table's units, with a category as the position of its level.
    """

    estimator: Any
    surrogate: str
    cv_rmse: float
    good_runs: np.ndarray
    failed_runs: np.ndarray
    unit: str = ""

    @property
    def bounds(self) -> np.ndarray:
        """The training range of each input, shape (d, 2)."""
        return np.column_stack([self.good_runs.min(axis=0), self.good_runs.max(axis=0)])
