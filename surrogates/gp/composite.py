"""The covariance of `GPAverage`: a stationary kernel on warped inputs, plus polynomial terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from surrogates.arrays import Array, Indices, blocks
from surrogates.gp.warp import warp
from surrogates.kernel.expansion import KernelBasis

DEGREE = 8
MAX_PAIRED_INPUTS = 30  # the number of pairs grows with the square


def input_pairs(inputs: int) -> tuple[Indices, ...]:
    """Return the first and the second input of each product term."""
    return np.triu_indices(inputs if inputs <= MAX_PAIRED_INPUTS else 0, 1)


def terms(points: Array, curved: bool = False) -> Array:
    """Return Chebyshev polynomials of each input in turn, then the products of pairs of inputs.

    All have about unit variance. Outside the box the polynomials follow their tangents, which
    predicts better, or if `curved` go on as they are, which gives the more honest variance.
    """
    x, degrees = 2 * points - 1, np.arange(1, DEGREE + 1)
    inside = x.clip(-1e6, 1e6) if curved else x.clip(-1.0, 1.0)
    additive = chebvander(inside, DEGREE)[..., 1:]
    if (x != inside).any():
        additive += np.abs(x - inside)[..., None] * additive * degrees**2
    first, second = input_pairs(x.shape[1])
    return np.hstack([2**0.5 * additive.reshape(len(x), -1), 3 * x[:, first] * x[:, second]])


def coordinates(points: Array, warped: Array, scales: Array, slant: Array) -> Array:
    """Return the kernel's coordinates: each warped input, then the position along `slant`.

    That last axis lets the kernel follow a ridge that runs across the inputs.
    """
    along = (points - 0.5) @ slant[..., None]
    return np.concatenate([(warped - 0.5) * scales, along], axis=-1)


@dataclass(frozen=True)
class CompositeBasis(KernelBasis):
    """Adds each input's bend, a slanted axis, and a prior variance for all `terms` or for none."""

    bends: Array
    slant: Array
    variances: Array

    def _stretch(self, points: Array) -> Array:
        return coordinates(points, warp(points, self.bends), self.scales, self.slant)

    def _terms(self, points: Array, curved: bool = False) -> Array:
        if not len(self.variances):
            return points[:, :0]
        return terms(points, curved) * np.sqrt(self.variances)

    @cached_property
    def _own_terms(self) -> Array:
        return self._terms(self.points)

    def matrix(self) -> Array:
        """Return the n x n kernel matrix."""
        matrix = super().matrix()
        for block in blocks(len(matrix), len(matrix), at_least=64):
            matrix[block] += self._own_terms[block] @ self._own_terms.T
        return matrix

    def rows(self, points: Array) -> Array:
        """Return the kernels at `points`, shape (m, n), for variances."""
        return super().rows(points) + self._terms(points, curved=True) @ self._own_terms.T

    def combine(self, points: Array, weights: Array) -> Array:
        """Return the weighted sum of the kernels at `points`, for predictions."""
        return super().combine(points, weights) + self._terms(points) @ (weights @ self._own_terms)

    def among(self, points: Array) -> Array:
        """Return the kernel matrix of other points."""
        scaled = self._terms(points, curved=True)
        return super().among(points) + scaled @ scaled.T

    def own(self, points: Array) -> Array:
        """Return the kernel between each point and itself."""
        return 1.0 + (self._terms(points, curved=True) ** 2).sum(axis=1)
