"""The correlations of `GPAverage`, whose stack of processes may each have another kernel."""

from collections.abc import Sequence

import numpy as np

from surrogates.arrays import Array
from surrogates.gp.likelihood import Correlation
from surrogates.kernel.functions import (
    CORRELATIONS,
    diagonal,
    exponential_with_slope,
    negative_squared_distances,
)

_WITH_SLOPE = CORRELATIONS | {"exponential": exponential_with_slope}


class Correlations(Correlation):
    """As `Correlation`, with a kernel for each problem."""

    def __init__(self, kernels: Sequence[str], points: Array) -> None:
        self.points, self.matrix = points, negative_squared_distances(points)
        self.slope = np.empty_like(self.matrix)
        for b, kernel in enumerate(kernels):
            self.matrix[b], self.slope[b] = _WITH_SLOPE[kernel](self.matrix[b], True)
        diagonal(self.slope)[:] = 0.0
