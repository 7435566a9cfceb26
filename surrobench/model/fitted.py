"""A fitted surrogate for each response, ready to predict in the table's own names and units."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from surrobench.model import archive
from surrobench.model.response import Response
from surrogates.protocol import has_std, predict_uncertainty
from surrogates.region import Region
from surrogates.sites import nearest_rows
from surrogates.space import Space
from surrokit.errors import InputError, unknown
from surrokit.frames import named_rows

if TYPE_CHECKING:
    from surrobench.explain import Explanation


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


@dataclass(frozen=True, eq=False)
class Model:
    """What `select` delivers: a `Response` for each target, on one `space` of named inputs."""

    space: Space
    responses: dict[str, Response]

    @property
    def inputs(self) -> tuple[str, ...]:
        """The inputs' names."""
        return self.space.names

    def rows(self, X: Any) -> np.ndarray:
        """Return a data frame or a dict, by name, or an array, as rows of `space`."""
        return named_rows(X, self.inputs, self.space.levels, "the data")

    def predict(self, X: Any, target: str | None = None) -> np.ndarray:
        """Predict from a data frame or a dict, by name, or an array in the order of `inputs`.

        The shape is (m,) for one target and (m, k) for several. A row gives nan if an input is
        missing, is a level that no run had, or is not positive where its logarithm is needed.
        """
        rows, names = self.rows(X), self._targets(target)
        means = np.column_stack([self._values(name, rows, None)[0] for name in names])
        return means[:, 0] if len(names) == 1 else means

    def predict_interval(
        self, X: Any, level: float = 0.9, target: str | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the limits that hold a new run with probability `level`, shaped as `predict`'s."""
        rows, names = self.rows(X), self._targets(target)
        for response in (self.responses[name] for name in names):
            if not has_std(response.estimator):
                raise InputError(
                    f"{response.surrogate} has no deviations, so it gives no intervals"
                )
        ends = np.stack([self._values(name, rows, level)[2:] for name in names], axis=-1)
        low, high = ends[..., 0] if len(names) == 1 else ends
        return low, high

    def assess(self, X: Any, *, std: bool = True, level: float = 0.9) -> dict[str, Prediction]:
        """Predict every target, with its uncertainty and the marks of doubtful rows."""
        return self.assess_rows(self.rows(X), level if std else None)

    def assess_rows(self, rows: np.ndarray, level: float | None) -> dict[str, Prediction]:
        """Do the same for rows of `space`. Without a `level`, leave out the uncertainty."""
        found = {}
        for name, response in self.responses.items():
            values = self._values(name, rows, level if has_std(response.estimator) else None)
            mean, std, low, high = values if len(values) > 1 else (values[0], None, None, None)
            marks = self.regions[name].outside(rows), self._near_failure(response, rows)
            found[name] = Prediction(mean, std, low, high, *marks)
        return found

    def explain(self, at: Any = None, *, seed: int = 0) -> "Explanation":
        """Find which inputs matter to each target, and how. Print the result for the answer.

        Slices go through the centre, or through the rows of `at`, given as to `predict`.
        """
        from surrobench.explain import explain

        return explain(self.space, self.responses, None if at is None else self.rows(at), seed)

    @cached_property
    def regions(self) -> dict[str, Region]:
        """Where each target's good runs lie."""
        return {name: Region(self.space, each.good_runs) for name, each in self.responses.items()}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `surrobench.load` reads. It appears whole or not at all."""
        archive.write(self.space, self.responses, path)

    # What scikit-learn's inspection tools ask of a fitted regressor.

    def score(self, X: Any, y: Any) -> float:
        """Return R², averaged over the targets."""
        from sklearn.metrics import r2_score

        return r2_score(y, self.predict(X))

    def fit(self, X: Any, y: Any) -> NoReturn:
        """Refuse: a model comes fitted."""
        raise InputError("this model is already fitted: for other runs, call surrobench.select")

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())

    def _targets(self, target: str | None) -> list[str]:
        if target and target not in self.responses:
            raise unknown("target", target, self.responses)
        return [target] if target else list(self.responses)

    def _values(self, target: str, rows: np.ndarray, level: float | None) -> np.ndarray:
        """The predictions as a row; with a `level`, the deviations and intervals below it."""
        response, usable = self.responses[target], self.space.is_usable(rows)
        for column in self.space.columns("category"):  # All runs of a level may have failed.
            usable &= np.isin(rows[:, column], response.good_runs[:, column])
        values = np.full((1 if level is None else 4, len(rows)), np.nan)
        if usable.any() and level is None:
            values[:, usable] = np.ravel(response.estimator.predict(rows[usable]))
        elif usable.any() and level is not None:
            values[:, usable] = predict_uncertainty(response.estimator, rows[usable], level)
        return values

    def _near_failure(self, response: Response, rows: np.ndarray) -> np.ndarray:
        marks = np.zeros(len(rows), dtype=bool)
        if len(response.failed_runs) and (usable := self.space.is_usable(rows)).any():
            runs = np.vstack([response.good_runs, response.failed_runs])
            _, nearest = nearest_rows(self.space.embed(rows[usable]), self.space.embed(runs))
            marks[usable] = nearest >= len(response.good_runs)
        return marks


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model file. Raises InputError if it is foreign, damaged or of a newer format."""
    return Model(*archive.read(path))
