"""A polynomial of the unit box, multiplied out into powers of the inputs in their own units."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.polynomial import Legendre, Polynomial

from surrogates.box import UnitBox

Term = tuple[float, tuple[int, ...]]


def in_powers(
    products: Iterable[Term], family: type[Legendre | Polynomial], box: UnitBox
) -> list[Term]:
    """Return (coefficient, exponents) pairs: the constant first, and then by degree.

    Each of `products` is a coefficient and, for each input that varies in `box`, the degree of its
    polynomial of `family`, on the input's range scaled to [-1, 1].
    """
    varying = np.flatnonzero(box.varying).tolist()

    @cache
    def expanded(column: int, degree: int) -> list[float]:
        scaled = family.basis(degree, domain=box.bounds[column])
        return scaled.convert(kind=Polynomial).coef.astype(float).tolist()

    constant = (0,) * len(box.lower)
    total = defaultdict(float, {constant: 0.0})
    for coefficient, degrees in products:
        parts = [(coefficient, constant)]
        for column, degree in zip(varying, degrees, strict=True):
            if degree:
                parts = [
                    (value * factor, (*powers[:column], power, *powers[column + 1 :]))
                    for value, powers in parts
                    for power, factor in enumerate(expanded(column, degree))
                    if factor
                ]
        for value, powers in parts:
            total[powers] += value
    order = sorted(total, key=lambda powers: (-sum(powers), powers), reverse=True)
    return [(float(total[powers]), powers) for powers in order]
