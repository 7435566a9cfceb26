"""Any regressor, on inputs that are categories or are modelled by their logarithm."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone

from surrogates.arrays import Array
from surrogates.box import UnitBox
from surrogates.gp.process import Process, posterior
from surrogates.protocol import (
    IntervalMixin,
    Regressor,
    Uncertainty,
    fit_clone,
    freeze,
    has_std,
    predict_uncertainty,
    size_refusal,
    with_bounds,
)
from surrogates.space import Space
from surrogates.validation import query_data, training_data

MAX_LEVELS = 200


@dataclass(frozen=True)
class Encoding:
    """For each input, its number of `levels` or 0 if it is a number; and the `logged` inputs."""

    levels: tuple[int, ...]
    logged: tuple[int, ...] = ()

    @classmethod
    def of(cls, space: Space) -> Self:
        """Return the encoding of a space's rows."""
        levels = (len(each.levels) * (each.kind == "category") for each in space.inputs)
        return cls(tuple(levels), tuple(space.columns("log")))

    def __call__(self, X: Array) -> Array:
        """Return the models' columns: a number or its logarithm, or a 0/1 column for each level."""
        X, logged = X.copy(), list(self.logged)
        if not (X[:, logged] > 0).all():
            raise ValueError(
                f"the inputs in columns {logged} must be positive, for their logarithm"
            )
        X[:, logged] = np.log(X[:, logged])
        if not any(self.levels):
            return X
        pairs = zip(X.T[..., None], self.levels, strict=True)
        return np.hstack([np.rint(x) == np.arange(n) if n else x for x, n in pairs], dtype=float)

    @property
    def factors(self) -> tuple[int, ...]:
        """For each of those columns, -1 if it is a number, or else the position of its category."""
        return tuple(k if n else -1 for k, n in enumerate(self.levels) for _ in range(n or 1))

    def tell(self, model: Regressor) -> Regressor:
        """Return a clone in which every model that can use the `factors` has them."""
        model = clone(model)
        own = model.get_params(deep=False) if any(self.levels) else {}
        if own.get("factors", ()) is None:
            model.set_params(factors=self.factors)
        elif hasattr(own.get("estimator"), "get_params"):
            model.set_params(estimator=self.tell(own["estimator"]))
        elif all(hasattr(each, "get_params") for each in own.get("estimators", [None])):
            model.set_params(estimators=list(map(self.tell, own["estimators"])))
        return model


@dataclass(eq=False, repr=False)
class Encoded(IntervalMixin, RegressorMixin, BaseEstimator):
    """Takes inputs in their own units, and gives `estimator` the columns that it needs.

    The `categorical` columns hold the positions of levels, from 0, and become 0/1 columns, which
    Kriging and `GPAverage` treat as one input. The `logged` columns become their logarithms.
    `levels`, as in `Encoding`, is by default read from `bounds`, or else from the rows.
    """

    estimator: Regressor
    categorical: Sequence[int] = ()
    logged: Sequence[int] = ()
    bounds: ArrayLike | None = None
    levels: Sequence[int] | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to inputs `X`, shape (n, d), and responses `y`, shape (n,)."""
        inputs, responses = training_data(self, X, y)
        limits = UnitBox.around(inputs, self.bounds).bounds
        levels = np.zeros(len(limits), dtype=int)
        for column in self.categorical:
            if not 0 <= limits[column, 0] <= limits[column, 1] < MAX_LEVELS:
                raise ValueError(f"column {column} must hold levels from 0 to {MAX_LEVELS - 1}")
            levels[column] = round(limits[column, 1]) + 1
        self.encoding_ = Encoding(tuple(self.levels or levels.tolist()), tuple(self.logged))
        bounds = None
        if self.bounds is not None:
            bounds = self.encoding_(limits.T).T
            bounds[np.array(self.encoding_.factors) >= 0] = 0, 1
        model = with_bounds(self.encoding_.tell(self.estimator), bounds)
        self.estimator_ = fit_clone(model, self.encoding_(inputs), responses)
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Return the predictions, shape (m,), and on request their standard deviations."""
        if return_std:
            return self.predict_uncertainty(X)[:2]
        queries = query_data(self, X)
        return self.estimator_.predict(self.encoding_(queries))

    def predict_uncertainty(self, X: ArrayLike, level: float = 0.9) -> Uncertainty:
        """Return predictions, deviations and intervals, for the work of the deviations alone."""
        queries = query_data(self, X)
        return predict_uncertainty(self.estimator_, self.encoding_(queries), level)

    @property
    def gives_std(self) -> bool:
        """Whether the inner model has deviations."""
        return has_std(self.estimator)

    def posterior(self) -> list[Process]:
        """Pass on the inner model's processes."""
        return [each.behind(encode=self.encoding_) for each in posterior(self.estimator_)]

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Pass on the inner model's limit."""
        return size_refusal(self.estimator, rows, inputs)

    def frozen(self) -> Self:
        """Return an unfitted copy that keeps the inner model's tuning. It needs `bounds`."""
        return clone(self).set_params(estimator=freeze(self.estimator_))


def with_categories(model: Regressor, columns: Sequence[int]) -> Regressor:
    """Return a model that takes these `columns` as categories, coded 0, 1, ..."""
    return Encoded(model, tuple(columns)) if len(columns) else model


def on_space(model: Regressor, space: Space) -> Regressor:
    """Return a model that takes the rows of `space`."""
    categorical, logged = tuple(space.columns("category")), tuple(space.columns("log"))
    levels = Encoding.of(space).levels
    return Encoded(model, categorical, logged, levels=levels) if categorical or logged else model
