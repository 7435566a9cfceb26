"""A fitted surrogate for each response, ready to predict in the table's own names and units."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.errors import InputError, unknown
from surrobench.tables.cells import fold
from surrogates import UnitBox, has_std


@dataclass(frozen=True, eq=False)
class Response:
    """One target's fitted `estimator`, the name of that `surrogate`, and its CV error.

    `good_runs` and `failed_runs` are rows of inputs in the table's units, before any logarithm.
    The estimator takes inputs after it, and predicts in the target's own units.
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


@dataclass(frozen=True, eq=False)
class Prediction:
    """One target's predictions, and the reasons to doubt them. Every array has shape (m,).

    `std` is None if the surrogate has none. `near_failure` is true where the nearest training
    run is one that failed.
    """

    mean: np.ndarray
    std: np.ndarray | None
    outside: np.ndarray
    near_failure: np.ndarray


def take_logs(X: np.ndarray, inputs: Sequence[str], log_inputs: Sequence[str]) -> np.ndarray:
    """X with the natural logarithm of the named columns: not finite unless they are positive."""
    logged = [name in log_inputs for name in inputs]
    transformed = np.array(X, dtype=float)
    with np.errstate(divide="ignore", invalid="ignore"):
        transformed[:, logged] = np.log(transformed[:, logged])
    return transformed


@dataclass(frozen=True, eq=False)
class Model:
    """What `select` delivers: a `Response` for each target, on the same named inputs."""

    inputs: tuple[str, ...]
    responses: dict[str, Response]
    log_inputs: tuple[str, ...] = ()

    def predict(self, X: Any, target: str | None = None) -> np.ndarray:
        """Predict from a data frame or a dict, by name, or an array in the order of `inputs`.

        The shape is (m,) for one target and (m, k) for several. A row gives nan if an input is
        missing, or is not positive where its logarithm is needed.
        """
        points, usable = self._usable(self._as_array(X))
        responses = [self._response(target)] if target else list(self.responses.values())
        means = np.full((len(usable), len(responses)), np.nan)
        if len(points):
            means[usable] = np.column_stack([each.estimator.predict(points) for each in responses])
        return means[:, 0] if len(responses) == 1 else means

    def assess(self, X: Any, *, std: bool = True) -> dict[str, Prediction]:
        """Predict every target, with its standard deviation and the marks of doubtful rows."""
        rows = self._as_array(X)
        return {name: self._assess(each, rows, std) for name, each in self.responses.items()}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `surrobench.load` reads. It appears whole or not at all."""
        from surrobench.modelfile import save  # That module builds Models, so it imports this one.

        save(self, path)

    def _response(self, target: str) -> Response:
        if target not in self.responses:
            raise unknown("target", target, self.responses)
        return self.responses[target]

    def _usable(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows that the estimators can take, in their form, and the mask of those rows."""
        points = take_logs(X, self.inputs, self.log_inputs)
        usable = np.isfinite(points).all(axis=1)
        return points[usable], usable

    def _assess(self, response: Response, X: np.ndarray, with_std: bool) -> Prediction:
        points, usable = self._usable(X)
        mean = np.full(len(X), np.nan)
        std = mean.copy() if with_std and has_std(response.estimator) else None
        near_failure = np.zeros(len(X), dtype=bool)
        if len(points):
            if std is None:
                mean[usable] = response.estimator.predict(points)
            else:
                mean[usable], std[usable] = response.estimator.predict(points, return_std=True)
            if len(response.failed_runs):
                near_failure[usable] = self._nearest_failed(response, points)
        return Prediction(mean, std, response.outside(X), near_failure)

    def _nearest_failed(self, response: Response, points: np.ndarray) -> np.ndarray:
        from sklearn.metrics import pairwise_distances_argmin

        runs, _ = self._usable(np.vstack([response.good_runs, response.failed_runs]))
        box = UnitBox.around(runs)
        if not box.varying.any():
            return np.zeros(len(points), dtype=bool)
        nearest = pairwise_distances_argmin(box.scale(points), box.scale(runs))
        return nearest >= len(response.good_runs)

    def _as_array(self, X: Any) -> np.ndarray:
        labels = list(X if isinstance(X, Mapping) else getattr(X, "columns", []))
        columns = [X[_named_column(labels, name)] for name in self.inputs] if labels else None
        try:
            values = np.column_stack(np.broadcast_arrays(*columns)) if columns else X
            rows = np.asarray(values, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"the inputs must be numbers: {error}") from None
        if rows.ndim == 1:
            rows = rows[:, None] if len(self.inputs) == 1 else rows[None, :]
        if rows.ndim != 2 or rows.shape[1] != len(self.inputs):
            raise InputError(
                f"expected a column for each of {', '.join(self.inputs)}, got shape {np.shape(X)}"
            )
        return rows


def _named_column(labels: list[Any], name: str) -> Any:
    found = [label for label in labels if str(label) == name]
    found = found or [label for label in labels if fold(str(label)) == fold(name)]
    if len(found) != 1:
        raise InputError(f"the data needs one column {name!r}, and has {len(found)}")
    return found[0]
