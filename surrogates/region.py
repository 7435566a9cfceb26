"""The region that a table's runs cover, beyond which a prediction is an extrapolation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surrogates.arrays import Array, Mask
from surrogates.space import Space

MARGIN = 0.1  # of the runs' extent along a thin direction
THIN = 0.75  # of the least variance that chance would give independent inputs


@dataclass(frozen=True, eq=False)
class Region:
    """The ranges, levels and sums of the `runs`, less the corners that correlated inputs leave."""

    space: Space
    runs: Array

    def outside(self, X: Array) -> Mask:
        """Mark the rows beyond the region. A missing value is no evidence of that."""
        outside = ((self.runs.min(axis=0) > X) | (self.runs.max(axis=0) < X)).any(axis=1)
        complete = np.isfinite(X).all(axis=1)
        for column in self.space.columns("category"):
            outside |= complete & ~np.isin(X[:, column], self.runs[:, column])
        outside |= complete & ~self.space.keeps_sums(X)
        if self.thin_directions.size:
            rest = complete & ~outside
            own, new = (self._numbers(rows) @ self.thin_directions for rows in (self.runs, X[rest]))
            slack = np.maximum(MARGIN * np.ptp(own, axis=0), 0.02)
            outside[rest] = ((new < own.min(axis=0) - slack) | (new > own.max(axis=0) + slack)).any(
                1
            )
        return outside

    @cached_property
    def thin_directions(self) -> Array:
        """The principal axes of the standardised runs along which they hardly spread.

        By Marchenko and Pastur (1967), n rows of d independent inputs have no variance much below
        (1 - sqrt(d / n))^2.
        """
        numbers = self._numbers(np.unique(self.runs, axis=0))
        rows, inputs = numbers.shape
        if not 1 < inputs < rows:
            return np.empty((inputs, 0))
        variances, axes = np.linalg.eigh(np.cov(numbers.T, bias=True))
        return axes[:, variances < THIN * (1 - np.sqrt(inputs / rows)) ** 2]

    @cached_property
    def _deviations(self) -> Array:
        """Of each input that is a varying number, and 0 for the others."""
        deviations = self.space.to_unit(np.unique(self.runs, axis=0)).std(axis=0)
        deviations[self.space.columns("category")] = 0
        return deviations * (np.ptp(self.runs, axis=0) > 0)

    def _numbers(self, X: Array) -> Array:
        varying = self._deviations > 0
        return self.space.to_unit(X)[:, varying] / self._deviations[varying]
