"""Radial basis functions: s(x) = sum_i w_i phi(|x - x_i|) + p(x), with p a polynomial.

The multiquadric is Hardy's (1971) and the thin plate Duchon's (1977). Tuning minimises the
leave-one-out residuals w_i / Q_ii of Rippa (1999); see `closed_forms`.
"""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from sklearn.base import clone

from surrogates.arrays import Array, Indices
from surrogates.base import (
    MAX_TUNING_ROWS,
    InterpolationWarning,
    Surrogate,
    check_ridge,
    tuning_rows,
)
from surrogates.box import UnitBox
from surrogates.closed_forms import Smoother
from surrogates.kernel.expansion import Expansion, KernelBasis
from surrogates.kernel.system import kernel_size, orthonormal_basis, project_out
from surrogates.sites import label_points, merge_sites

SHAPES = np.array([0.02, 0.07, 0.2, 0.5, 1.5])  # times the unit box's diagonal
SMOOTHINGS = 10.0 ** np.arange(-11.0, 2.1, 0.5)
TOLERATED_MISS = 1e-4  # of the response's range


@dataclass(eq=False, repr=False)
class RBF(Surrogate):
    """Radial basis function model, with distances r in the unit box.

    `kernel` is "multiquadric", sqrt(r^2 + shape^2) with a constant term, or "thin_plate",
    r^2 log r with a linear term. `smoothing` is added to the kernel matrix's diagonal; at 0 the
    model interpolates. Either may be "auto", to minimise the training rows' leave-one-out error.
    `bounds`, shape (d, 2), fixes the unit box. `random_state` picks the rows to tune on when
    there are over 1,000. After fitting, `shape_` and `smoothing_` hold the values in use.
    """

    kernel: str = "multiquadric"
    shape: float | Literal["auto"] = 1.0
    smoothing: float | Literal["auto"] = 0.0
    bounds: ArrayLike | None = None
    random_state: int | None = 0

    @property
    def shape_(self) -> float:
        """The multiquadric's c."""
        return float(1 / next(iter(self.solution_.basis.scales), 1.0))

    @property
    def smoothing_(self) -> float:
        """The smoothing in use."""
        return self.solution_.ridge / self._kernel_factor(self.shape_)

    def _after_fit(self, X: Array, y: Array) -> None:
        # A miss comes from a raised ridge or from rounding, and either needs huge weights.
        worst = (self.solution_.ridge + 1e-13) * np.abs(self.solution_.weights).sum()
        if self._interpolates() and worst > TOLERATED_MISS * np.ptp(y):
            _, _, (points, responses) = self._prepare(X, y)
            miss = np.abs(self.solution_.predict(points) - responses).max()
            if miss > TOLERATED_MISS * np.ptp(responses):
                warnings.warn(
                    f"the RBF misses its own training data by up to {miss:.3g}, as its kernel is "
                    'too flat for these rows: try shape="auto", and smoothing="auto" for noise',
                    InterpolationWarning,
                    stacklevel=3,
                )

    def _interpolates(self) -> bool:
        return self.smoothing == 0

    def frozen(self) -> Self:
        """Return an unfitted copy that keeps the tuned shape and smoothing."""
        if not self._tunes():
            return clone(self)
        tuned = {"shape": self.shape_, "smoothing": self.smoothing_, "bounds": self.box_.bounds}
        return clone(self).set_params(**tuned)

    def _check_parameters(self) -> None:
        if self.kernel not in ("multiquadric", "thin_plate"):
            raise ValueError(f'kernel must be "multiquadric" or "thin_plate", not {self.kernel!r}')
        if self.shape != "auto" and not (isinstance(self.shape, Real) and 0 < self.shape < np.inf):
            raise ValueError(f'shape must be a positive number or "auto", not {self.shape!r}')
        check_ridge("smoothing", self.smoothing)

    def _tunes(self) -> bool:
        return "auto" in (self.shape, self.smoothing)

    def _kernel_factor(self, shape: float) -> float:
        """Our kernels are the documented ones times this, and so is the smoothing."""
        return 2.0 if self.kernel == "thin_plate" else 1 / shape

    def _basis(self, points: Array, shape: float) -> KernelBasis:
        scale = 1.0 if self.kernel == "thin_plate" else 1 / shape
        return KernelBasis(self.kernel, points, np.full(points.shape[1], scale))

    def _tune(self, points: Array, y: Array) -> tuple[float, float]:
        """Return the shape and the ridge."""
        if self.shape != "auto":
            shapes = np.array([self.shape], dtype=float)
        elif self.kernel == "thin_plate":
            shapes = np.ones(1)
        else:
            shapes = SHAPES * np.sqrt(max(points.shape[1], 1))
        ridges = np.array(
            [
                SMOOTHINGS
                if self.smoothing == "auto"
                else [self.smoothing * self._kernel_factor(c)]
                for c in shapes
            ]
        )
        if ridges.size == 1:
            return shapes[0], ridges[0, 0]
        points, y = tuning_rows(points, y, MAX_TUNING_ROWS, self.random_state)
        sites = label_points(points)
        points, y = merge_sites(points, y, sites)
        errors = [
            _leave_one_out_errors(self._basis(points, shape), y, np.bincount(sites), choices)
            for shape, choices in zip(shapes, ridges, strict=True)
        ]
        best = np.unravel_index(np.argmin(errors), ridges.shape)
        return shapes[best[0]], ridges[best]

    def _solve_each(self, samples: list[tuple[Array, Array]], box: UnitBox) -> list[Expansion]:
        tuned = [(points, y, *self._tune(points, y)) for points, y in samples]
        return [Expansion.solve(self._basis(points, c), y, ridge) for points, y, c, ridge in tuned]

    def _smoother(self, points: Array, y: Array, box: UnitBox) -> Smoother | None:
        if self._tunes():
            return None
        shape, ridge = self._tune(points, y)
        return self._basis(points, shape).smoother(y, ridge)


def _leave_one_out_errors(basis: KernelBasis, y: Array, counts: Indices, ridges: Array) -> Array:
    """Return the mean squared a_i / Q_ii for each ridge; one eigendecomposition serves them all.

    Each of `y` is the mean of `counts` runs, and so has the ridge over that count. Scaling rows
    and columns by the counts' roots gives all the same ridge again.
    """
    roots = np.sqrt(counts)[:, None]
    trend, _ = orthonormal_basis(roots * basis.trend(basis.points))
    K = basis.matrix()
    if counts.max() > 1:
        K *= roots * roots.T
    y = (y - y[0]) * roots[:, 0]
    size = kernel_size(K)
    # A negative fill puts the trend's directions first, where they are cut off.
    values, vectors = eigh(project_out(K, trend, -size)[0], driver="evd", check_finite=False)
    values, vectors = values[trend.shape[1] :], vectors[:, trend.shape[1] :]
    inverse = 1 / (np.maximum(values, 1e-14 * size)[:, None] + ridges)
    with np.errstate(divide="ignore", invalid="ignore"):
        residuals = vectors @ (inverse * (y @ vectors)[:, None]) / (vectors**2 @ inverse)
    return np.mean(np.nan_to_num(residuals) ** 2, axis=0)
