"""Products of Legendre polynomials, which are orthonormal over the unit box.

A product is a row of degrees a, one for each input:

    psi_a(u) = prod_j sqrt(2 a_j + 1) P_aj(2 u_j - 1)

Candidates come in the order of the hyperbolic norm of Blatman and Sudret (2011,
doi:10.1016/j.jcp.2010.12.021), sum_j a_j^q with q < 1, which puts interactions late.
"""

import heapq
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
from numpy.polynomial.legendre import legvander

from surrogates.arrays import Array, Indices, blocks
from surrogates.polynomial.prs import MAX_DEGREE

HYPERBOLIC = 0.75
# Its norm, and the (input, degree) of each of its factors.
_Product = tuple[float, tuple[tuple[int, int], ...]]


@dataclass(frozen=True)
class Candidates:
    """Products of at least one input. A `cost` is the log of how many are as simple or simpler."""

    degrees: Indices
    factors: Indices
    costs: Array


def factors_of(degrees: Array | Indices) -> Indices:
    """Return the rows of `_table` that multiply to each product, shape (most inputs, products)."""
    if not ((degrees >= 0) & (degrees <= MAX_DEGREE)).all():
        raise ValueError(f"a polynomial's degrees must be from 0 to {MAX_DEGREE}")
    present = degrees > 0
    inputs = np.argsort(~present, axis=1, kind="stable")[:, : present.sum(axis=1).max(initial=0)]
    return (np.take_along_axis(degrees, inputs, axis=1) * degrees.shape[1] + inputs).T.astype(
        np.intp
    )


def _table(points: Array, degree: int) -> Array:
    values = legvander(2 * points - 1, degree) * np.sqrt(2 * np.arange(degree + 1) + 1)
    return np.ascontiguousarray(values.T, dtype=float).reshape(-1, len(points))


def products(points: Array, factors: Indices) -> Array:
    """Return each product at each point, shape (products, m)."""
    values = np.ones((factors.shape[1], len(points)))
    for block in blocks(len(points) if factors.size else 0, len(values), at_least=128):
        table = _table(points[block], int(factors.max()) // points.shape[1])
        for factor in factors:
            values[:, block] *= table[factor]
    return values


def highest_degrees(points: Array, degree: int) -> tuple[int, ...]:
    """An input that takes k values can show a degree of k - 1 at most."""
    steps = np.count_nonzero(np.diff(np.sort(points, axis=0), axis=0), axis=0)
    return tuple(np.minimum(steps, degree).tolist())


@lru_cache(maxsize=16)
def candidates(highest: tuple[int, ...], degree: int, limit: int) -> Candidates:
    """Return the simplest products of total `degree` at most: every linear one, and up to `limit`.

    Products of equal norm come all or none, so that the order of the inputs changes nothing.
    """
    found: list[_Product] = []
    queue: list[_Product] = [
        (1.0, ((column, 1),)) for column, most in enumerate(highest) if most and degree
    ]
    limit = max(limit, len(queue))
    while queue and len(found) < limit:
        found.append(heapq.heappop(queue))
        *head, (last, power) = parts = found[-1][1]
        # A product is reached once: by raising, adding or moving on its last input.
        longer = []
        following = next((k for k in range(last + 1, len(highest)) if highest[k]), None)
        if sum(each for _, each in parts) < degree:
            longer += [(*head, (last, power + 1))] * (power < highest[last])
            longer += [(*parts, (following, 1))] if following else []
        longer += [(*head, (following, 1))] if following and head and power == 1 else []
        for each in longer:
            heapq.heappush(queue, (round(sum(a**HYPERBOLIC for _, a in each), 9), each))
    found = [each for each in found if not queue or each[0] < queue[0][0]]
    degrees = np.zeros((len(found), len(highest)), dtype=np.intp)
    for row, (_, parts) in zip(degrees, found, strict=True):
        for column, power in parts:
            row[column] = power
    sizes = [len(list(shell)) for _, shell in groupby(norm for norm, _ in found)]
    return Candidates(degrees, factors_of(degrees), np.log(np.repeat(np.cumsum(sizes), sizes)))
