"""The correlations of `GPAverage`, whose stack of processes may each have another kernel."""

from collections.abc import Sequence

import numpy as np

from surrogates.arrays import Array, Mask
from surrogates.gp.likelihood import Correlation
from surrogates.kernel.functions import CORRELATIONS, KERNELS, diagonal, negative_squared_distances

# Rounding the exponential's cusp keeps its slope finite where two rows share their inputs.
CUSP = 1e-3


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


KERNELS["exponential"] = exponential
_WITH_SLOPE = CORRELATIONS | {"exponential": exponential_with_slope}


class Correlations(Correlation):
    """As `Correlation`, with a kernel for each problem."""

    def __init__(self, kernels: Sequence[str], points: Array) -> None:
        self.points, self.matrix = points, negative_squared_distances(points)
        self.slope = np.empty_like(self.matrix)
        for b, kernel in enumerate(kernels):
            self.matrix[b], self.slope[b] = _WITH_SLOPE[kernel](self.matrix[b], True)
        diagonal(self.slope)[:] = 0.0
