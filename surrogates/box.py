"""The unit box in which every model works."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from surrogates.arrays import Array, Mask


@dataclass(frozen=True)
class UnitBox:
    """Maps each input's range to [0, 1] and drops the inputs that have no range."""

    lower: Array
    upper: Array

    @classmethod
    def around(cls, X: Array, bounds: ArrayLike | None = None) -> Self:
        """Return the box of `bounds`, shape (d, 2), or without them the range of `X`."""
        if bounds is None:
            return cls(X.min(axis=0), X.max(axis=0))
        limits = np.array(bounds, dtype=float)
        if limits.shape != (X.shape[1], 2):
            raise ValueError(
                f"bounds must have shape ({X.shape[1]}, 2), a lower and an upper limit for each "
                f"input, but have shape {limits.shape}"
            )
        lower, upper = limits.T
        if not (np.isfinite(limits).all() and (lower <= upper).all()):
            raise ValueError("bounds must be finite, with each lower limit before its upper limit")
        return cls(lower, upper)

    @cached_property
    def varying(self) -> Mask:
        """Which inputs have a range. One that differs only by rounding has none."""
        return self.upper - self.lower > 1e-15 * np.abs(self.upper)

    @property
    def bounds(self) -> Array:
        """The limits, shape (d, 2)."""
        return np.column_stack([self.lower, self.upper])

    def scale(self, X: Array) -> Array:
        """Return the varying columns of `X` in unit coordinates."""
        varying = self.varying
        return (X - self.lower).compress(varying, axis=1) / (self.upper - self.lower)[varying]

    def unscale(self, points: Array) -> Array:
        """Invert `scale`, restoring the constant columns."""
        X = np.tile(self.lower, (len(points), 1))
        X[:, self.varying] += points * (self.upper - self.lower)[self.varying]
        return X
