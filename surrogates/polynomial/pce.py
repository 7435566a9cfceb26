"""Sparse polynomial chaos: least squares on the few products of Legendre polynomials that matter.

    y(u) = c_0 + sum_a c_a psi_a(u)

`legendre` has the candidates psi_a, and `pursuit` chooses among them.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.polynomial import Legendre
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from surrogates.arrays import Array, Indices, blocks
from surrogates.base import Surrogate, tuning_rows
from surrogates.box import UnitBox
from surrogates.polynomial.legendre import candidates, factors_of, highest_degrees, products
from surrogates.polynomial.powers import Term, in_powers
from surrogates.polynomial.prs import MAX_ENTRIES, check_degree
from surrogates.polynomial.pursuit import MAX_TERMS, pursue

CANDIDATES = 2000
CHOICE_ROWS = 5000  # terms are chosen on this many, and fitted to all
MAX_INPUTS = 1000


@dataclass(frozen=True)
class Chaos:
    """A fitted expansion. `degrees`, shape (terms, d), has a row for each coefficient."""

    constant: float
    coefficients: Array
    degrees: Array

    @classmethod
    def solve(cls, points: Array, y: Array, degree: int) -> Self:
        """Choose the terms and fit them."""
        some, responses = tuning_rows(points, y, CHOICE_ROWS, 0)
        offered = candidates(highest_degrees(some, degree), degree, CANDIDATES)
        degrees = offered.degrees[pursue(products(some, offered.factors), offered.costs, responses)]
        terms = products(points, factors_of(degrees))
        means, level = terms.mean(axis=1), y[0] + np.mean(y - y[0])
        terms -= means[:, None]
        coefficients = np.linalg.lstsq(terms.T, y - level)[0]
        return cls(level - means @ coefficients, coefficients, degrees.astype(float))

    @cached_property
    def _factors(self) -> Indices:
        return factors_of(self.degrees)

    def predict(self, points: Array) -> Array:
        """Return the values at points of the unit box."""
        values = np.empty(len(points))
        for block in blocks(len(points), len(self.coefficients), at_least=1024):
            values[block] = self.coefficients @ products(points[block], self._factors)
        return values + self.constant


@dataclass(eq=False, repr=False)
class PCE(Surrogate):
    """Sparse polynomial chaos expansion: it chooses its own terms, up to a total `degree`.

    The polynomials are orthonormal over `bounds`, shape (d, 2), or else over the rows' ranges.
    """

    degree: int = 10
    bounds: ArrayLike | None = None

    def terms(self) -> list[Term]:
        """Return the fit as (coefficient, exponents) pairs in the inputs' units, constant first."""
        check_is_fitted(self)
        chaos, degrees = self.solution_, self.solution_.degrees.astype(int)
        coefficients = chaos.coefficients * np.sqrt(2 * degrees + 1).prod(axis=1)
        constant = (chaos.constant, (0,) * degrees.shape[1])
        others = zip(coefficients, map(tuple, degrees.tolist()), strict=True)
        return in_powers([constant, *others], Legendre, self.box_)

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Say why a table of this size is past the model's limit, if it is."""
        if inputs > MAX_INPUTS:
            return f"PCE serves at most {MAX_INPUTS:,} inputs, and there are {inputs:,}"
        if rows > (most := MAX_ENTRIES // max(inputs, MAX_TERMS)):
            return f"PCE serves at most {most:,} rows of these inputs, and there are {rows:,}"
        return None

    def _check_parameters(self) -> None:
        check_degree(self.degree)

    def _solve_each(self, samples: list[tuple[Array, Array]], box: UnitBox) -> list[Chaos]:
        return [Chaos.solve(points, y, int(self.degree)) for points, y in samples]
