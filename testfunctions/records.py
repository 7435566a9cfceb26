"""The two kinds of problem: a function to call anywhere, and a table of finished runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Function:
    """A deterministic response on a box.

    `formula` takes one row per input, shape (d, n), so that it can unpack its inputs by name.
    `ranges` holds each input's (low, high).
    """

    name: str
    kind: str
    formula: Callable[[Array], Array] = field(repr=False)
    ranges: tuple[tuple[float, float], ...] = field(repr=False)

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
