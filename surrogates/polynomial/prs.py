"""The polynomial response surface of Box and Wilson (1951).

With F the n x p matrix of all monomials up to the degree, the coefficients are b = pinv(F) y.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from math import comb
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from surrogates.arrays import Array, Indices, blocks
from surrogates.base import Surrogate
from surrogates.box import UnitBox
from surrogates.closed_forms import Smoother
from surrogates.kernel.system import MAX_CONDITION, orthonormal_basis
from surrogates.polynomial.powers import Term, in_powers

MAX_DEGREE = 30
MAX_TERMS = 6_000
MAX_ENTRIES = 50_000_000


def check_degree(degree: object) -> None:
    """Raise ValueError unless a polynomial can have this degree."""
    if not isinstance(degree, Integral) or not 0 <= int(degree) <= MAX_DEGREE:
        raise ValueError(f"degree must be a whole number from 0 to {MAX_DEGREE}, not {degree!r}")


@cache
def _factors(inputs: int, degree: int) -> Indices:
    """For each monomial but the constant, the columns of [1, x] that multiply to it."""
    choices = list(combinations_with_replacement(range(inputs + 1), degree))[1:]
    return np.array(choices, dtype=np.intp).reshape(len(choices), degree)


def monomials(points: Array, degree: int) -> Array:
    """Return every monomial of degree 1 to `degree` in the points, scaled to [-1, 1]."""
    columns = np.vstack([np.ones(len(points)), 2 * points.T - 1])
    factors = _factors(points.shape[1], degree)
    terms = np.ones((len(factors), len(points)))
    for factor in factors.T:
        terms *= columns[factor]
    return terms.T


@dataclass(frozen=True)
class Polynomial:
    """A fitted polynomial."""

    degree: int
    constant: float
    coefficients: Array

    def predict(self, points: Array) -> Array:
        """Return the values at points of the unit box."""
        terms = comb(points.shape[1] + self.degree, points.shape[1])
        if self.degree > MAX_DEGREE or terms != len(self.coefficients) + 1:
            raise ValueError("the polynomial's degree does not match its coefficients")
        values = np.empty(len(points))
        for block in blocks(len(points), len(self.coefficients), at_least=64):
            values[block] = monomials(points[block], self.degree) @ self.coefficients
        return values + self.constant


class _LeastSquares:
    """The minimum-norm fit. Centring the terms leaves the constant unpenalised."""

    def __init__(self, points: Array, y: Array, degree: int) -> None:
        terms = monomials(points, degree)
        # Centring on a row first makes a column that never changes exactly zero.
        first = terms[0].copy()
        terms -= first
        offsets = terms.mean(axis=0)
        terms -= offsets
        self.y, self.degree, self.means = y, degree, first + offsets
        self.basis, self.to_basis = orthonormal_basis(terms)
        level = y[0] + np.mean(y - y[0])
        self.centred = y - level
        coefficients = self.to_basis @ (self.centred @ self.basis)
        self.polynomial = Polynomial(degree, level - self.means @ coefficients, coefficients)

    def smoother(self) -> Smoother | None:
        rows, rank = self.basis.shape
        inverse_singular = np.linalg.norm(self.to_basis, axis=0)
        if rank and (inverse_singular[-1] / inverse_singular[0]) ** 2 > MAX_CONDITION:
            return None
        constant = np.full((rows, 1), rows**-0.5)
        interpolates = rank == rows - 1

        def influence(moved: Indices, points: Array) -> tuple[Array, Array, Array]:
            terms = monomials(points, self.degree) - self.means
            coordinates = terms @ self.to_basis
            weight = 1 / rows + (coordinates * self.basis[moved]).sum(axis=1)
            unseen = terms - (coordinates / inverse_singular**2) @ self.to_basis.T
            novelty = (unseen**2).sum(axis=1)
            if interpolates:
                variance = novelty
            else:
                variance = 1 + 1 / rows + (coordinates**2).sum(axis=1)
                variance[novelty > 1e-20] = np.nan  # the moved point raises the rank
            return self.polynomial.predict(points), weight, variance

        if interpolates:
            # Then it is a kernel model, whose kernel is the inner product of the terms.
            root = self.basis * inverse_singular
            return Smoother(self.y, root @ (self.centred @ root), constant, root, influence)
        residuals = self.centred - self.basis @ (self.centred @ self.basis)
        return Smoother(self.y, residuals, np.hstack([constant, self.basis]), None, influence)


class PRS(Surrogate):
    """Polynomial response surface: every term up to `degree`, by least squares.

    Inputs are scaled to [-1, 1] over `bounds`, shape (d, 2), or else over the training rows.
    If the rows do not determine every term, the coefficients of least norm are taken.
    """

    def __init__(self, degree: int = 2, bounds: ArrayLike | None = None) -> None:
        self.degree = degree
        self.bounds = bounds

    def terms(self) -> list[Term]:
        """Return the fit as (coefficient, exponents) pairs in the inputs' units, constant first."""
        check_is_fitted(self)
        fit, inputs = self.solution_, int(self.box_.varying.sum())
        degrees = [
            tuple(np.bincount(factors, minlength=inputs + 1)[1:].tolist())
            for factors in _factors(inputs, fit.degree)
        ]
        scaled = zip([fit.constant, *fit.coefficients], [(0,) * inputs, *degrees], strict=True)
        return in_powers(scaled, np.polynomial.Polynomial, self.box_)

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Say why a table of this size is past the model's limit, if it is."""
        self._check_parameters()
        terms = comb(inputs + self.degree, inputs)
        if terms > MAX_TERMS or rows * terms > MAX_ENTRIES:
            return (
                f"a polynomial serves at most {MAX_TERMS:,} terms and {MAX_ENTRIES:,} rows times "
                f"terms, and this one has {terms:,} terms for {rows:,} rows"
            )
        return None

    def _check_parameters(self) -> None:
        check_degree(self.degree)

    def _merged_rows(self, points: Array, y: Array) -> Indices:
        return np.arange(len(y))

    def _solve_each(self, samples: list[tuple[Array, Array]], box: UnitBox) -> list[Polynomial]:
        return [_LeastSquares(points, y, int(self.degree)).polynomial for points, y in samples]

    def _smoother(self, points: Array, y: Array, box: UnitBox) -> Smoother | None:
        return _LeastSquares(points, y, int(self.degree)).smoother()
