"""Continuous functions whose slope jumps."""

import numpy as np

from testfunctions.records import Array, Function

_SOBOL_INERTNESS = np.array([0, 1, 4.5, 9, 99, 99, 99, 99])[:, None]


def bukin(x: Array) -> Array:
    """Bukin's sixth function: a cusp along a parabola."""
    x1, x2 = x
    return 100 * np.sqrt(np.abs(x2 - 0.01 * x1**2)) + 0.01 * np.abs(x1 + 10)


def charalambous_bandler(x: Array) -> Array:
    """The minimax problem CB2: the largest of three convex pieces."""
    a, b = x
    return np.max([a**2 + b**4, (2 - a) ** 2 + (2 - b) ** 2, 2 * np.exp(b - a)], axis=0)


def four_branch(x: Array) -> Array:
    """The margin of a series system, which fails with the first of its four branches."""
    along, across = x[0] + x[1], x[0] - x[1]
    curved = 3 + 0.1 * across**2 - np.abs(along) / np.sqrt(2)
    return np.minimum(curved, 6 / np.sqrt(2) - np.abs(across))


def alpine(x: Array) -> Array:
    """The first Alpine function: rectified waves along every input."""
    return np.sum(np.abs(x * np.sin(x) + 0.1 * x), axis=0)


def rosen_suzuki(x: Array) -> Array:
    """The minimax form of a quadratic programme: its objective plus ten times the worst breach."""
    a, b, c, d = x
    objective = a**2 + b**2 + 2 * c**2 + d**2 - 5 * a - 5 * b - 21 * c + 7 * d
    constraints = [
        a**2 + b**2 + c**2 + d**2 + a - b + c - d - 8,
        a**2 + 2 * b**2 + c**2 + 2 * d**2 - a - d - 10,
        2 * a**2 + b**2 + c**2 + 2 * a - b - d - 5,
    ]
    return objective + 10 * np.max(constraints, axis=0, initial=0)


def genz_continuous(x: Array) -> Array:
    """Genz's continuous integrand, with every rate 5 and its peak at the centre."""
    return np.exp(-5 * np.sum(np.abs(x - 0.5), axis=0))


def schwefel_max(x: Array) -> Array:
    """Schwefel's problem 2.21: the largest magnitude among the inputs."""
    return np.max(np.abs(x), axis=0)


def sobol_g(x: Array) -> Array:
    """A product of V shapes, of which the first four matter."""
    return np.prod((np.abs(4 * x - 2) + _SOBOL_INERTNESS) / (1 + _SOBOL_INERTNESS), axis=0)


def maxquad(x: Array) -> Array:
    """Lemarechal's problem: the largest of five convex quadratics."""
    i = np.arange(1, len(x) + 1)
    coupling = np.triu(np.exp(np.divide.outer(i, i)) * np.cos(np.outer(i, i)), k=1)
    coupling += coupling.T
    pieces = []
    for k in range(1, 6):
        diagonal = abs(np.sin(k)) * (i / 10 + np.abs(coupling).sum(axis=1))
        matrix = np.sin(k) * coupling + np.diag(diagonal)
        pieces.append(np.sum(x * (matrix @ x), axis=0) - (np.exp(i / k) * np.sin(i * k)) @ x)
    return np.max(pieces, axis=0)


FUNCTIONS = (
    Function("bukin", "kinked", bukin, ((-15, -5), (-3, 3))),
    Function("charalambous-bandler", "kinked", charalambous_bandler, ((-2, 2),) * 2),
    Function("four-branch", "kinked", four_branch, ((-5, 5),) * 2),
    Function("alpine-3", "kinked", alpine, ((-10, 10),) * 3),
    Function("rosen-suzuki", "kinked", rosen_suzuki, ((-3, 3),) * 4),
    Function("genz-continuous-4", "kinked", genz_continuous, ((0, 1),) * 4),
    Function("schwefel-max-6", "kinked", schwefel_max, ((-100, 100),) * 6),
    Function("sobol-g-8", "kinked", sobol_g, ((0, 1),) * 8),
    Function("maxquad", "kinked", maxquad, ((-1, 1),) * 10),
)
