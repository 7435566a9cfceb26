"""Kernels as functions of squared distance.

Each takes an array of t = -r^2, the sign that spares the Gaussian a pass over memory, and
overwrites it with the result. Signs are those that make a kernel (conditionally) positive definite.
"""

from collections.abc import Callable

import numpy as np

from surrogates.arrays import Array, Mask

TINY = 1e-300
# Rounding the exponential's cusp keeps its slope finite where two rows share their inputs.
CUSP = 1e-3


def left_factor(points: Array) -> Array:
    """Return A such that A @ right_factor(others) is minus the squared distances."""
    factor = np.empty((*points.shape[:-1], points.shape[-1] + 2))
    factor[..., :-2] = points
    factor[..., -2] = np.einsum("...j,...j->...", points, points)
    factor[..., -1] = 1.0
    return factor


def right_factor(left: Array) -> Array:
    """Return the partner of a `left_factor`; one matrix product then gives every distance."""
    factor = 2.0 * left
    factor[..., -2] = -1.0
    factor[..., -1] = -left[..., -2]
    return factor.mT


def negative_squared_distances(points: Array) -> Array:
    """Return minus the squared distances among `points`, shape (..., n, d) to (..., n, n)."""
    left = left_factor(points)
    t = left @ right_factor(left)
    diagonal(t)[:] = 0.0
    return t


def diagonal(matrices: Array) -> Array:
    """Return a writable view of the diagonals."""
    view = matrices.diagonal(0, -2, -1)
    view.flags.writeable = True
    return view


def gaussian(t: Array, where: Mask | bool = True) -> Array:
    """exp(-r^2)."""
    return np.exp(t, out=t, where=where)


def gaussian_with_slope(t: Array, where: Mask | bool) -> tuple[Array, Array]:
    """Return the Gaussian and its derivative by t."""
    values = gaussian(t, where)
    return values, values.copy()


def matern52_with_slope(t: Array, where: Mask | bool) -> tuple[Array, Array]:
    """Return (1 + s + s^2 / 3) exp(-s), with s = sqrt(5) r, and its derivative by t."""
    np.abs(t, out=t)
    t *= 5.0
    slope = np.sqrt(t)
    decay = np.negative(slope)
    np.exp(decay, out=decay, where=where)
    slope += 1.0
    slope *= decay
    t *= decay
    t *= 1 / 3
    t += slope
    slope *= 5 / 6
    return t, slope


def matern52(t: Array) -> Array:
    """The Matern 5/2 correlation."""
    return matern52_with_slope(t, True)[0]


def multiquadric(t: Array) -> Array:
    """-sqrt(r^2 + 1). Dividing the points by c gives the shape c, up to a factor."""
    np.subtract(1.0, t, out=t)
    return np.negative(np.sqrt(t, out=t), out=t)


def thin_plate(t: Array) -> Array:
    """r^2 log(r^2), which is twice r^2 log r."""
    np.abs(t, out=t)
    t += TINY
    t *= np.log(t)
    return t


def exponential(t: Array) -> Array:
    """exp(-r), the Matern 1/2 correlation, with r = sqrt(CUSP^2 - t) - CUSP. It overwrites `t`."""
    np.sqrt(np.abs(np.subtract(CUSP**2, t, out=t), out=t), out=t)
    return np.exp(np.subtract(CUSP, t, out=t), out=t)


def exponential_with_slope(t: Array, where: Mask | bool) -> tuple[Array, Array]:
    """Return the exponential and its derivative by t."""
    slope = np.sqrt(np.abs(CUSP**2 - t))
    np.exp(np.subtract(CUSP, slope, out=t), out=t)
    slope *= 2.0
    return t, np.divide(t, slope, out=slope)


KERNELS: dict[str, Callable[[Array], Array]] = {
    "gaussian": gaussian,
    "matern52": matern52,
    "exponential": exponential,
    "multiquadric": multiquadric,
    "thin_plate": thin_plate,
}
CORRELATIONS = {"gaussian": gaussian_with_slope, "matern52": matern52_with_slope}
