"""The covariance of `GPAverage`: a stationary kernel on warped inputs, plus polynomial terms."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from surrogates.arrays import Array, Indices, blocks
from surrogates.gp.columns import Columns
from surrogates.gp.warp import warp
from surrogates.kernel.expansion import KernelBasis

DEGREE = 8
MAX_PAIRED_INPUTS = 30  # the number of pairs grows with the square
MAX_PAIRS_WITH_LEVELS = 600


@lru_cache(maxsize=8)
def column_pairs(columns: Columns) -> tuple[Indices, Indices]:
    """Return the first and the second column of each product term."""
    first, second = np.triu_indices(len(columns.factors), 1)
    has_level = columns.is_level[first] | columns.is_level[second]
    kept = columns.owners[first] != columns.owners[second]
    kept &= columns.ties.shape[1] <= MAX_PAIRED_INPUTS
    if np.sum(kept & has_level) > MAX_PAIRS_WITH_LEVELS:
        kept &= ~has_level
    return first[kept], second[kept]


def terms(points: Array, columns: Columns, curved: bool = False) -> Array:
    """Return Chebyshev polynomials of each number in turn, each level, then products of pairs.

    All have about unit variance. Outside the box the polynomials follow their tangents, which
    predicts better, or if `curved` go on as they are, which gives the more honest variance.
    """
    x, degrees = 2 * points[:, ~columns.is_level] - 1, np.arange(1, DEGREE + 1)
    inside = x.clip(-1e6, 1e6) if curved else x.clip(-1.0, 1.0)
    additive = chebvander(inside, DEGREE)[..., 1:]
    if (x != inside).any():
        additive += np.abs(x - inside)[..., None] * additive * degrees**2
    linear = np.where(columns.is_level, points, 3**0.5 * (2 * points - 1))
    first, second = column_pairs(columns)
    products = linear[:, first] * linear[:, second]
    return np.hstack([2**0.5 * additive.reshape(len(x), -1), points[:, columns.is_level], products])


def coordinates(
    points: Array, warped: Array, scales: Array, slant: Array, columns: Columns
) -> Array:
    """Return the kernel's coordinates: each warped column, then the positions along `slant`.

    The numbers share one slanted axis, which lets the kernel follow a ridge across the inputs.
    Each category has an axis of its own, where `slant` places its levels: like ones lie close, as
    in the latent-variable process of Zhang, Tao, Chen and Apley (2020).
    """
    on_axis = np.eye(columns.axes.max(initial=0) + 1)[columns.axes]
    along = (points - 0.5) @ (slant[..., None] * on_axis)
    return np.concatenate([(warped - 0.5) * scales, along], axis=-1)


@dataclass(frozen=True)
class CompositeBasis(KernelBasis):
    """Adds each input's bend, a slanted axis, and a prior variance for all `terms` or for none."""

    bends: Array
    slant: Array
    variances: Array
    columns: Columns

    def _stretch(self, points: Array) -> Array:
        return coordinates(points, warp(points, self.bends), self.scales, self.slant, self.columns)

    def _terms(self, points: Array, curved: bool = False) -> Array:
        if not len(self.variances):
            return points[:, :0]
        return terms(points, self.columns, curved) * np.sqrt(self.variances)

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
