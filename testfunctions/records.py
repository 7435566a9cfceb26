"""The two kinds of problem: a function to call anywhere, and a table of finished runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]

KINDS = ("continuous", "integer", "category")


@dataclass(frozen=True)
class Function:
    """A deterministic response on a box.

    `formula` takes one row per input, shape (d, n), so that it can unpack its inputs by name.
    `ranges` holds each input's (low, high), and `kinds` its entry of `KINDS`: by default all are
    continuous. A category of L levels is coded 0 to L - 1. `kind` is the function's own family.
    """

    name: str
    kind: str
    formula: Callable[[Array], Array] = field(repr=False)
    ranges: tuple[tuple[float, float], ...] = field(repr=False)
    kinds: tuple[str, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "kinds", tuple(self.kinds) or ("continuous",) * self.dimension)
        if len(self.kinds) != self.dimension or not set(self.kinds) <= set(KINDS):
            raise ValueError(f"kinds must give one of {KINDS} for each input, not {self.kinds}")

    @property
    def bounds(self) -> Array:
        """The box, shape (d, 2)."""
        return np.array(self.ranges, dtype=float)

    @property
    def dimension(self) -> int:
        """The number of inputs."""
        return len(self.ranges)

    def __call__(self, X: ArrayLike) -> Array:
        """The responses, shape (n,), at points of shape (n, d) in the function's own units."""
        points = np.asarray(X, dtype=float)
        if points.ndim != 2 or points.shape[1] != self.dimension:
            raise ValueError(
                f"{self.name} takes an array of shape (n, {self.dimension}), one point a row; "
                f"got shape {points.shape}"
            )
        if not np.isfinite(points).all():
            raise ValueError(f"{self.name} takes finite inputs; got nan or infinity")
        for column, kind in enumerate(self.kinds):
            values, (low, high) = points[:, column], self.ranges[column]
            if kind != "continuous" and (values != values.round().clip(low, high)).any():
                raise ValueError(
                    f"input {column + 1} of {self.name} takes whole numbers, {low:g} to {high:g}"
                )
        return self.formula(points.T)


@dataclass(frozen=True, eq=False)
class FixedTable:
    """Finished runs, split into training and test rows, inside `bounds` of shape (d, 2)."""

    name: str
    X: Array = field(repr=False)
    y: Array = field(repr=False)
    X_test: Array = field(repr=False)
    y_test: Array = field(repr=False)
    bounds: Array = field(repr=False)
    kind: str = "table"

    @property
    def dimension(self) -> int:
        """The number of inputs."""
        return len(self.bounds)


class DrawnTable(FixedTable):
    """A table so large that each trial can draw its own training rows from `X`."""
