"""The terms of a sparse chaos expansion as part of a process's covariance.

The terms were picked to suit the responses, which their evidence does not know. So it pays a price:
the nats that name them, and more as they use up the rows.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from surrogates.arrays import Array, Indices
from surrogates.gp.composite import CompositeBasis
from surrogates.polynomial.legendre import candidates, factors_of, highest_degrees, products
from surrogates.polynomial.pursuit import pursue

DEGREE = 10
CANDIDATES_A_ROW = 5
TERM_PRICE = 0.5
CROWDING_PRICE = 3.0  # for each term, times the terms' share of the rows
MARGIN = 0.15  # this far outside the box the terms go on as they are, and then straight


@dataclass(frozen=True)
class SparseTerms:
    """The `degrees` of some products, the `sizes` of their coefficients, and their `price`.

    `error` is the mean squared leave-one-out error of least squares on them.
    """

    degrees: Indices
    sizes: Array
    price: float
    error: float

    @classmethod
    def choose(cls, points: Array, y: Array) -> Self:
        """Choose the terms as `PCE` does."""
        rows = len(y)
        limit = CANDIDATES_A_ROW * 2 ** int(np.log2(rows) + 0.5)  # alike for a table's folds
        offered = candidates(highest_degrees(points, DEGREE), DEGREE, limit)
        terms = products(points, offered.factors)
        kept = pursue(terms, offered.costs, y)
        count, centred = len(kept), y - y.mean()
        basis, triangle = np.linalg.qr(terms[kept].T - terms[kept].mean(axis=1))
        sizes = np.abs(np.linalg.solve(triangle, centred @ basis)) / y.std()
        room = np.maximum(1 - 1 / rows - np.vecdot(basis, basis), 1e-10)
        error = np.mean(((centred - basis @ (centred @ basis)) / room) ** 2)
        naming = np.maximum(offered.costs[kept] - np.log(np.arange(1, count + 1)), 0.0).sum()
        price = naming + count * (TERM_PRICE + CROWDING_PRICE * count / rows)
        return cls(offered.degrees[kept], sizes, float(price), float(error))

    def at(self, points: Array) -> Array:
        """Return the terms, shape (m, terms)."""
        return products(points, factors_of(self.degrees)).T


@dataclass(frozen=True)
class SparseBasis(CompositeBasis):
    """Its terms are the products of Legendre polynomials that have these `degrees`."""

    degrees: Array

    @cached_property
    def _factors(self) -> Indices:
        return factors_of(self.degrees)

    def _terms(self, points: Array, curved: bool = False) -> Array:
        near = points.clip(-1e6, 1e6) if curved else points.clip(-MARGIN, 1 + MARGIN)
        values = products(near, self._factors)
        if (near != points).any():
            values += 1e6 * (products(near + 1e-6 * (points - near), self._factors) - values)
        return values.T * np.sqrt(self.variances)
