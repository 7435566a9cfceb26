"""The linear system of a kernel model, solved by one Cholesky factorisation."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from surrogates.arrays import Array, Indices
from surrogates.kernel.functions import diagonal

RANK_TOLERANCE = 1e-10
# Beyond this condition number a closed form keeps fewer than five digits.
MAX_CONDITION = 1e11


def orthonormal_basis(columns: Array) -> tuple[Array, Array]:
    """Return an orthonormal basis U of the columns' span, and T such that U = columns @ T."""
    if columns.shape[1] == 1 and columns.any():
        scale = np.full((1, 1), 1 / np.sqrt(np.vdot(columns, columns)))
        return columns * scale, scale
    left, singular, right = np.linalg.svd(columns, full_matrices=False)
    kept = singular > RANK_TOLERANCE * singular.max(initial=0.0)
    return left[:, kept], right[kept].T / singular[kept]


def kernel_size(K: Array) -> float:
    """Return the scale of K's rounding errors. A thin plate on two points can be all zeros."""
    return max(K.max(), -K.min(), 1e-8)


def project_out(K: Array, basis: Array, fill: float) -> tuple[Array, Array]:
    """Overwrite K. Return the lower triangle of (I - UU') K (I - UU') + fill UU', and K U."""
    kernel_basis = K @ basis
    inner = basis.T @ kernel_basis
    diagonal(inner)[:] += fill
    half = kernel_basis - 0.5 * (basis @ inner)
    return blas.dsyr2k(-1.0, basis, half, beta=1.0, c=K.T, lower=1, overwrite_c=1), kernel_basis


class KernelSystem:
    """The bordered system [[K + ridge I, P], [P', 0]] of a kernel matrix K and a trend P.

    The weights are orthogonal to P, and on that subspace K is positive definite, so we factorise
    its projection. P is cut to its rank. If rounding makes the factorisation fail, the ridge is
    raised tenfold until it succeeds.
    """

    def __init__(self, matrix: Callable[[], Array], trend: Array, ridge: float) -> None:
        self.basis, self.to_basis = orthonormal_basis(trend)
        self.ridge, self.raised = ridge, False
        while True:
            # Built anew for each attempt, so that only one n x n array is ever held.
            K = matrix()
            self.size = kernel_size(K)
            projected, kernel_basis = project_out(K, self.basis, self.size)
            diagonal(projected)[:] += self.ridge
            self.factor, failed = lapack.dpotrf(projected, lower=1, overwrite_a=1)
            if not failed:
                break
            if not self.ridge < self.size:
                raise ValueError("the kernel matrix overflowed: check bounds and parameters")
            self.ridge, self.raised = max(10 * self.ridge, 1e-14 * self.size), True
        self.kernel_basis = kernel_basis + self.ridge * self.basis

    def solve(self, y: Array) -> tuple[Array, Array]:
        """Return the kernel weights and the trend's coefficients, the constant first."""
        # Taking off one response makes a constant y exact, and a large offset harmless.
        shifted = y - y[0]
        weights = self._project(lapack.dpotrs(self.factor, self._project(shifted), lower=1)[0])
        coefficients = self.to_basis @ (shifted @ self.basis - weights @ self.kernel_basis)
        coefficients[0] += y[0]
        return weights, coefficients

    @cached_property
    def root(self) -> Array:
        """R such that R R' is Q, the leading n x n block of the system's inverse."""
        root = lapack.dtrtri(self.factor, lower=1)[0]
        return blas.dgemm(-1.0, root @ self.basis, self.basis, 1.0, root, 0, 1, 1).T

    def is_accurate(self) -> bool:
        """Whether identities in Q match refitting."""
        return not self.raised and self.size * np.vdot(self.root, self.root) < MAX_CONDITION

    @property
    def precisions(self) -> Array:
        """Q_ii, by which a row's weight is divided to give its leave-one-out residual."""
        return np.vecdot(self.root, self.root)

    def variance(self, kernel: Array, trend: Array, own: Array | float) -> Array:
        """Return k(z, z) - b' inv(A) b for m points z, with b = [kernel row, trend row].

        `kernel` is (m, n) and is overwritten, `trend` is (m, p), and `own` is k(z, z).
        """
        return self._whiten(kernel, trend, own)[0]

    def covariance(self, kernel: Array, trend: Array, among: Array) -> Array:
        """Return the m x m matrix whose diagonal is `variance`; `among` holds every k(z, z')."""
        trend_covariance, coordinates, whitened = self._explain(kernel, trend)
        through_trend = trend_covariance @ coordinates.T
        return among - 0.5 * (through_trend + through_trend.T) - whitened @ whitened.T

    def influence(
        self, rows: Indices, kernel: Array, trend: Array, own: Array | float
    ) -> tuple[Array, Array]:
        """Return the weight of one row's response in each prediction, and `variance`."""
        variance, whitened = self._whiten(kernel, trend, own)
        through_trend = np.vecdot(trend @ self.to_basis, self.basis[rows])
        return through_trend + np.vecdot(self.root[rows], whitened), variance

    def _whiten(self, kernel: Array, trend: Array, own: Array | float) -> tuple[Array, Array]:
        trend_covariance, coordinates, whitened = self._explain(kernel, trend)
        return own - np.vecdot(trend_covariance, coordinates) - np.vecdot(
            whitened, whitened
        ), whitened

    def _explain(self, kernel: Array, trend: Array) -> tuple[Array, Array, Array]:
        """Return the factors of b' inv(A) b = trend_covariance . coordinates + |whitened|^2."""
        # Start from the smallest weights that reproduce the trend, then correct them freely.
        coordinates, along_trend = trend @ self.to_basis, kernel @ self.basis
        left_over = along_trend - coordinates @ (self.kernel_basis.T @ self.basis)
        remainder = blas.dgemm(
            -1.0,
            np.hstack([self.kernel_basis, self.basis]),
            np.hstack([coordinates, left_over]).T,
            beta=1.0,
            c=kernel.T,
            overwrite_c=1,
        )
        whitened = blas.dtrsm(1.0, self.factor, remainder, lower=1, overwrite_b=1).T
        return along_trend + left_over, coordinates, whitened

    def _project(self, vectors: Array) -> Array:
        return vectors - self.basis @ (self.basis.T @ vectors)
