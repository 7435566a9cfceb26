"""A fitted kernel model: a weighted sum of kernels plus a polynomial trend."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import lapack

from surrogates.arrays import SOLVE_BLOCK, Array, Indices, blocks
from surrogates.closed_forms import Smoother
from surrogates.kernel.functions import (
    KERNELS,
    left_factor,
    negative_squared_distances,
    right_factor,
)
from surrogates.kernel.system import KernelSystem

# Rounding moves the held-out residuals of an ill-conditioned system as much when it is refitted as
# in the closed form. Still, on this few rows a refit costs nothing and settles any doubt.
FEW_ROWS = 50


@dataclass(frozen=True)
class KernelBasis:
    """The kernels centred on `points`, whose distances are measured after times `scales`."""

    kernel: str
    points: Array
    scales: Array

    @cached_property
    def _centre(self) -> Array:
        # Distances come from inner products, which lose least near the origin.
        return self.points.sum(axis=0) / len(self.points)

    @cached_property
    def _right(self) -> Array:
        return np.ascontiguousarray(right_factor(left_factor(self._stretch(self.points))))

    def _stretch(self, points: Array) -> Array:
        return (points - self._centre) * self.scales

    def matrix(self) -> Array:
        """Return the n x n kernel matrix."""
        return self._pairwise(self.points)

    def among(self, points: Array) -> Array:
        """Return the kernel matrix of other points."""
        return self._pairwise(points)

    def _pairwise(self, points: Array) -> Array:
        matrix = negative_squared_distances(self._stretch(points))
        for block in blocks(len(matrix), len(matrix)):
            KERNELS[self.kernel](matrix[block])
        return matrix

    def rows(self, points: Array) -> Array:
        """Return the kernels at `points`, shape (m, n)."""
        return KERNELS[self.kernel](left_factor(self._stretch(points)) @ self._right)

    def combine(self, points: Array, weights: Array) -> Array:
        """Return rows(points) @ weights, without holding more than a block of the rows."""
        left, sums = left_factor(self._stretch(points)), np.empty(len(points))
        for block in blocks(len(points), len(weights)):
            sums[block] = KERNELS[self.kernel](left[block] @ self._right) @ weights
        return sums

    def own(self, points: Array) -> Array | float:
        """Return the kernel between each point and itself."""
        return KERNELS[self.kernel](np.zeros(1))[0]

    def trend(self, points: Array) -> Array:
        """Return the trend's terms: a constant, and for the thin plate the linear ones too."""
        constant = np.ones((len(points), 1))
        if self.kernel != "thin_plate":
            return constant
        return np.hstack([constant, points - self._centre])

    def system(self, ridge: float) -> KernelSystem:
        """Factorise the system that gives the weights."""
        return KernelSystem(self.matrix, self.trend(self.points), ridge)

    def smoother(self, y: Array, ridge: float) -> Smoother | None:
        """Return what the closed forms need, or None if they would be inaccurate."""
        system = self.system(ridge)
        is_accurate = system.is_accurate()
        if not is_accurate and len(y) <= FEW_ROWS:
            return None
        weights, coefficients = system.solve(y)

        def influence(sites: Indices, points: Array) -> tuple[Array, Array, Array]:
            rows, trend, own = self.rows(points), self.trend(points), self.own(points) + ridge
            return rows @ weights + trend @ coefficients, *system.influence(sites, rows, trend, own)

        return Smoother(y, weights, system.basis, system.root, influence if is_accurate else None)


@dataclass(frozen=True)
class Expansion:
    """The solution of a kernel system. It keeps no n x n matrix until a deviation is asked for."""

    basis: KernelBasis
    ridge: float
    weights: Array
    coefficients: Array
    process_variance: float

    @classmethod
    def solve(cls, basis: KernelBasis, y: Array, ridge: float) -> Self:
        """Fit `y` at the basis's points."""
        system = basis.system(ridge)
        weights, coefficients = system.solve(y)
        variance = max(float(weights @ (y - y[0])) / len(y), 0.0)
        return cls(basis, system.ridge, weights, coefficients, variance)

    def predict(self, points: Array) -> Array:
        """Return the predictions at points of the unit box."""
        trend = self.basis.trend(points) @ self.coefficients
        return self.basis.combine(points, self.weights) + trend

    @cached_property
    def _system(self) -> KernelSystem:
        return self.basis.system(self.ridge)

    def variance(self, points: Array) -> Array:
        """Return the function's variance, without noise, if the kernel is a correlation."""
        variance = np.empty(len(points))
        for block in blocks(len(points), len(self.basis.points), SOLVE_BLOCK):
            some = points[block]
            rows, trend = self.basis.rows(some), self.basis.trend(some)
            variance[block] = self._system.variance(rows, trend, self.basis.own(some))
        return self.process_variance * variance

    def covariance(self, points: Array) -> Array:
        """Return the m x m matrix whose diagonal is `variance`."""
        rows, trend = self.basis.rows(points), self.basis.trend(points)
        return self.process_variance * self._system.covariance(
            rows, trend, self.basis.among(points)
        )

    def standardised_residuals(self) -> Array:
        """Return each leave-one-out residual over its deviation, a_i / sqrt(Q_ii variance)."""
        precisions = self._system.precisions * self.process_variance
        return self.weights / np.sqrt(np.maximum(precisions, 1e-300))

    def held_out_share(self) -> float:
        """Return the mean squared leave-one-out residual over the variance of the responses."""
        residuals = self.weights / np.maximum(self._system.precisions, 1e-300)
        y = self.predict(self.basis.points) + self.ridge * self.weights
        return float(np.mean(residuals**2) / max(y.var(), 1e-300))

    def predict_with_std(self, points: Array) -> tuple[Array, Array]:
        """Add the standard deviation of a new observation."""
        variance = self.variance(points) + self.process_variance * self.ridge
        return self.predict(points), np.sqrt(np.maximum(variance, 0.0))

    def draw(self, points: Array, count: int, rng: np.random.Generator) -> Array:
        """Return `count` joint posterior draws of the function at `points`, shape (count, m)."""
        # A pivoted factorisation stops at the rank, where a plain one would fail.
        factor, order, rank, _ = lapack.dpstrf(self.covariance(points))
        root = np.triu(factor[:rank])[:, np.argsort(order)]
        return self.predict(points) + rng.normal(size=(count, rank)) @ root
