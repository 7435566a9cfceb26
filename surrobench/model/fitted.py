"""A fitted surrogate for each response, ready to predict in the table's own names and units."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from surrobench.model import archive
from surrobench.model.response import Response
from surrogates import UnitBox, has_std
from surrogates.protocol import predict_uncertainty
from surrogates.validation import as_floats
from surrokit.errors import InputError, unknown
from surrokit.tables.cells import fold


@dataclass(frozen=True, eq=False)
class Prediction:
    """One target's predictions, and the reasons to doubt them. Every array has shape (m,).

    `std`, and the ends `low` and `high` of the interval, are None if the surrogate has no
    deviations. `near_failure` is true where the nearest training run is one that failed.
    """

    mean: np.ndarray
    std: np.ndarray | None
    low: np.ndarray | None
    high: np.ndarray | None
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
        rows = self._as_array(X)
        usable = self._usable(rows)
        responses = self._responses(target)
        means = np.full((len(rows), len(responses)), np.nan)
        if usable.any():
            means[usable] = np.column_stack([r.estimator.predict(rows[usable]) for r in responses])
        return means[:, 0] if len(responses) == 1 else means

    def predict_interval(
        self, X: Any, level: float = 0.9, target: str | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the limits that hold a new run with probability `level`, shaped as `predict`'s."""
        rows, responses = self._as_array(X), self._responses(target)
        for response in responses:
            if not has_std(response.estimator):
                raise InputError(
                    f"{response.surrogate} has no deviations, so it gives no intervals"
                )
        found = [self._assess(response, rows, True, level) for response in responses]
        ends = np.moveaxis(np.array([(each.low, each.high) for each in found]), 0, -1)
        low, high = ends[..., 0] if len(responses) == 1 else ends
        return low, high

    def assess(self, X: Any, *, std: bool = True, level: float = 0.9) -> dict[str, Prediction]:
        """Predict every target, with its uncertainty and the marks of doubtful rows."""
        rows = self._as_array(X)
        return {name: self._assess(each, rows, std, level) for name, each in self.responses.items()}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `surrobench.load` reads. It appears whole or not at all."""
        archive.write(archive.Contents(self.inputs, self.responses, self.log_inputs), path)

    def _responses(self, target: str | None) -> list[Response]:
        if target and target not in self.responses:
            raise unknown("target", target, self.responses)
        return [self.responses[target]] if target else list(self.responses.values())

    def _usable(self, X: np.ndarray) -> np.ndarray:
        """The mask of the rows that the estimators can take."""
        return np.isfinite(take_logs(X, self.inputs, self.log_inputs)).all(axis=1)

    def _assess(self, response: Response, X: np.ndarray, std: bool, level: float) -> Prediction:
        usable, std = self._usable(X), std and has_std(response.estimator)
        values = np.full((4 if std else 1, len(X)), np.nan)
        near_failure = np.zeros(len(X), dtype=bool)
        if usable.any():
            rows, estimator = X[usable], response.estimator
            values[:, usable] = (
                predict_uncertainty(estimator, rows, level)
                if std
                else estimator.predict(rows).ravel()
            )
            if len(response.failed_runs):
                near_failure[usable] = self._nearest_failed(response, rows)
        mean, deviation, low, high = values if std else (values[0], None, None, None)
        return Prediction(mean, deviation, low, high, response.outside(X), near_failure)

    def _nearest_failed(self, response: Response, X: np.ndarray) -> np.ndarray:
        from sklearn.metrics import pairwise_distances_argmin

        made = np.vstack([response.good_runs, response.failed_runs])
        points, runs = (take_logs(rows, self.inputs, self.log_inputs) for rows in (X, made))
        runs = runs[self._usable(made)]
        box = UnitBox.around(runs)
        if not box.varying.any():
            return np.zeros(len(points), dtype=bool)
        nearest = pairwise_distances_argmin(box.scale(points), box.scale(runs))
        return nearest >= len(response.good_runs)

    def _as_array(self, X: Any) -> np.ndarray:
        labels = list(X if isinstance(X, Mapping) else getattr(X, "columns", []))
        columns = [X[_named_column(labels, name)] for name in self.inputs] if labels else None
        try:
            if columns:
                X = np.column_stack(np.broadcast_arrays(*map(as_floats, columns)))
            rows = as_floats(X)
        except (TypeError, ValueError) as error:
            raise InputError(f"the inputs must be numbers: {error}") from None
        if rows.ndim == 1:
            rows = rows[:, None] if len(self.inputs) == 1 else rows[None, :]
        if rows.ndim != 2 or rows.shape[1] != len(self.inputs):
            raise InputError(
                f"expected a column for each of {', '.join(self.inputs)}, got shape {np.shape(X)}"
            )
        return rows


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model file. Raises InputError if it is foreign, damaged or of a newer format."""
    return Model(*archive.read(path))


def _named_column(labels: list[Any], name: str) -> Any:
    found = [label for label in labels if str(label) == name]
    found = found or [label for label in labels if fold(str(label)) == fold(name)]
    if len(found) != 1:
        raise InputError(f"the data needs one column {name!r}, and has {len(found)}")
    return found[0]
