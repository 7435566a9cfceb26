"""OpenTURNS' sparse polynomial chaos."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import openturns as ot

from benchmarks.rivals.base import Rival
from surrogates.arrays import Array

MAX_DEGREE = 10  # OpenTURNS' default
MAX_TERMS = 2000
_PATIENCE = 2


class SparseChaos(Rival):
    """Legendre polynomials, chosen by least-angle regression and corrected leave-one-out error.

    The manual warns that the result is sensitive to the degree. So that error also chooses the
    degree (Blatman and Sudret, 2011), and between the full and the default hyperbolic basis.
    """

    gives_std = False

    def _train(self, points: Array, y: Array) -> Any:
        inputs = points.shape[1]
        orders = [
            ot.LinearEnumerateFunction(inputs),
            ot.HyperbolicAnisotropicEnumerateFunction(inputs, 0.5),
        ]
        fits = (fit for order in orders for fit in _by_rising_degree(points, y, order))
        return min(fits, key=lambda fit: fit[0])[1]

    def _mean(self, points: Array) -> Array:
        return np.array(self.model_(points))


def _by_rising_degree(points: Array, y: Array, order: Any) -> Iterator[tuple[float, Any]]:
    """Yield the error and the model of each degree, until the error has stopped falling."""
    marginals = [ot.Uniform(0, 1)] * points.shape[1]
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * len(marginals), order)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    errors: list[float] = []
    for degree in range(1, MAX_DEGREE + 1):
        terms = order.getBasisSizeFromTotalDegree(degree)
        if errors and (terms > MAX_TERMS or np.argmin(errors) < len(errors) - _PATIENCE):
            return
        chaos = ot.FunctionalChaosAlgorithm(
            points,
            y[:, None],
            ot.JointDistribution(marginals),
            ot.FixedStrategy(basis, terms),
            ot.LeastSquaresStrategy(selection),
        )
        chaos.run()
        result = chaos.getResult()
        errors.append(min(result.getErrorHistory()))
        yield errors[-1], result.getMetaModel()
