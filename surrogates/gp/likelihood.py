"""The likelihood of Gaussian processes with a constant trend, for a stack of problems at once.

The trend and the process variance are profiled out, leaving the negative log-likelihood

    n/2 log(y'Qy / n) + 1/2 log det K.

With alpha = Qy, its derivative is 1/2 tr(inv(K) dK) - 1/2 alpha' dK alpha / variance. The average
information of Gilmour, Thompson and Cullis (1995) stands in for the Hessian.

Only lower triangles are computed or read. The transpose of each is LAPACK's upper triangle in
Fortran order, so the routines work in place.
"""

from functools import lru_cache

import numpy as np
from scipy.linalg import blas, lapack

from surrogates.arrays import Array, Indices, Mask
from surrogates.kernel.functions import CORRELATIONS, diagonal, negative_squared_distances


@lru_cache(maxsize=4)
def _lower_triangle(rows: int) -> Mask:
    return np.tri(rows, dtype=bool)


def symmetric_product(lower: Array, columns: Array) -> Array:
    """Multiply symmetric matrices, given by their lower triangles, by columns."""
    product = np.empty(columns.shape)
    for matrix, right, out in zip(lower, columns, product, strict=True):
        blas.dsymm(1.0, matrix.T, right.T, 0.0, out.T, 1, 0, 1)
    return product


class Likelihood:
    """Factorises covariances `K`, shape (B, n, n), in place, for responses `y`, shape (B, n).

    `value` is infinite where K is not positive definite. Call `invert` before `derivatives`.
    """

    def __init__(self, K: Array, y: Array) -> None:
        self._factor, self.rows = K, y.shape[1]
        whitened = np.ones((len(y), 2, self.rows))
        whitened[:, 1] = y
        failed = np.zeros(len(y), dtype=bool)
        for b, matrix in enumerate(K.mT):
            if lapack.dpotrf(matrix, 0, 1, 1)[1]:
                failed[b], matrix[:] = True, np.eye(self.rows)
            blas.dtrsm(1.0, matrix, whitened[b].T, 0, 0, 1, 0, 1)
        ones, responses = whitened[:, 0], whitened[:, 1]
        self._trend = ones / np.sqrt(np.vecdot(ones, ones))[:, None]
        self._residuals = responses - self._trend * np.vecdot(self._trend, responses)[:, None]
        self.variance = np.vecdot(self._residuals, self._residuals) / self.rows + 1e-300
        self.value = 0.5 * self.rows * np.log(self.variance) + np.log(diagonal(K)).sum(axis=1)
        self.value[failed] = np.inf

    def invert(self) -> None:
        """Set `root` = inv(L), the lower triangle `inverse` of inv(K), and `weights` = Qy."""
        for matrix in self._factor.mT:
            lapack.dtrtri(matrix, 0, 0, 1)
        self.root, self.inverse = self._factor, self._factor.copy()
        for matrix in self.inverse.mT:
            lapack.dlauum(matrix, 0, 1)
        self.weights = (self._residuals[:, None] @ self.root)[:, 0]

    def nugget_sensitivity(self, nugget: Array) -> tuple[Array, Array]:
        """Return the trace and product of the log of a `nugget`, shape (B, 1)."""
        trace = nugget * diagonal(self.inverse).sum(axis=1, keepdims=True)
        return trace, (nugget * self.weights)[..., None]

    def derivatives(self, *sensitivities: tuple[Array, Array]) -> tuple[Array, Array]:
        """Return the gradient and the average information matrix, which stands in for the Hessian.

        Each sensitivity covers p parameters. With dK the derivative of K by each, it holds the
        traces tr(inv(K) dK), shape (B, p), and the products dK Qy, shape (B, n, p). The information
        is positive semi-definite, and costs one thin matrix product, not p square ones.
        """
        traces, products = (
            np.concatenate(part, axis=-1) for part in zip(*sensitivities, strict=True)
        )
        whitened = self.root @ products
        whitened -= self._trend[..., None] * (self._trend[:, None] @ whitened)
        variance = self.variance[:, None, None]
        fit = self._residuals[:, None] @ whitened / variance
        information = whitened.mT @ whitened / variance - fit.mT * fit / self.rows
        return 0.5 * (traces - fit[:, 0]), 0.5 * information


class Correlation:
    """The correlations among `points`, shape (B, n, d), already divided by their length scales."""

    def __init__(self, kernel: str, points: Array) -> None:
        self.points = points
        lower = _lower_triangle(points.shape[1])
        self.matrix, self.slope = CORRELATIONS[kernel](negative_squared_distances(points), lower)
        diagonal(self.slope)[:] = 0.0

    def sensitivity(
        self, likelihood: Likelihood, tangents: Array, moved: Indices | slice = slice(None)
    ) -> tuple[Array, Array]:
        """Return traces and products for p parameters that each move one coordinate of the points.

        `tangents` (B, n, p) holds the derivatives of the coordinates `moved`. With s a coordinate
        and m its tangent, dK_ij = -2 slope_ij (s_i - s_j)(m_i - m_j). Multiplying that out turns
        every sum over pairs into a matrix product, so no n x n x d array is needed.
        """
        s, ones = self.points[..., moved], np.ones((*tangents.shape[:2], 1))
        base, both = np.concatenate([ones, self.points], axis=2), s * tangents
        weighted = symmetric_product(likelihood.inverse * self.slope, base)
        traces = 4 * (tangents * weighted[..., 1:][..., moved] - both * weighted[..., :1]).sum(
            axis=1
        )
        columns = np.concatenate([tangents, both, base], axis=2) * likelihood.weights[..., None]
        summed, p = symmetric_product(self.slope, columns), tangents.shape[2]
        of_tangent, of_both, of_base = summed[..., :p], summed[..., p : 2 * p], summed[..., 2 * p :]
        of_one, of_s = of_base[..., :1], of_base[..., 1:][..., moved]
        return traces, 2 * (tangents * of_s + s * of_tangent - both * of_one - of_both)
