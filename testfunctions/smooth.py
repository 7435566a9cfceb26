"""Smooth functions whose shape is mostly a broad trend."""

import numpy as np

from testfunctions.records import Array, Function


def branin(x: Array) -> Array:
    """A curved valley with three equal minima."""
    x1, x2 = x
    valley = x2 - 5.1 * x1**2 / (4 * np.pi**2) + 5 * x1 / np.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x1) + 10


def currin(x: Array) -> Array:
    """Currin's exponential function: a steep rise along the first input, then a plateau."""
    x1, x2 = x
    with np.errstate(divide="ignore", over="ignore"):  # The limit at x2 = 0 is the wanted value.
        decay = 1 - np.exp(-0.5 / np.abs(x2))
    return decay * np.polyval([2300, 1900, 2092, 60], x1) / np.polyval([100, 500, 4, 20], x1)


def franke(x: Array) -> Array:
    """Franke's first function: two hills and a dip on a slope."""
    u, v = 9 * x
    return (
        0.75 * np.exp(-((u - 2) ** 2 + (v - 2) ** 2) / 4)
        + 0.75 * np.exp(-((u + 1) ** 2) / 49 - (v + 1) / 10)
        + 0.5 * np.exp(-((u - 7) ** 2 + (v - 3) ** 2) / 4)
        - 0.2 * np.exp(-((u - 4) ** 2) - (v - 7) ** 2)
    )


def park(x: Array) -> Array:
    """Park's first function, with x1 taken under the root so that x1 = 0 is defined."""
    x1, x2, x3, x4 = x
    return (np.sqrt(x1**2 + (x2 + x3**2) * x4) - x1) / 2 + (x1 + 3 * x4) * np.exp(1 + np.sin(x3))


def friedman(x: Array) -> Array:
    """Friedman's first function, without its inert inputs."""
    x1, x2, x3, x4, x5 = x
    return 10 * np.sin(np.pi * x1 * x2) + 20 * (x3 - 0.5) ** 2 + 10 * x4 + 5 * x5


def dette_pepelyshev(x: Array) -> Array:
    """Strongly curved in three inputs and gently in five more."""
    x1, x2, x3 = x[:3]
    curved = 4 * (x1 - 2 + 8 * x2 - 8 * x2**2) ** 2 + (3 - 4 * x2) ** 2
    gentle = np.arange(4, 9) @ np.log1p(np.cumsum(x[2:], axis=0)[1:])
    return curved + 16 * np.sqrt(x3 + 1) * (2 * x3 - 1) ** 2 + gentle


def dixon_price(x: Array) -> Array:
    """A quartic bowl that chains each input to the one before."""
    return (x[0] - 1) ** 2 + np.arange(2, len(x) + 1) @ (2 * x[1:] ** 2 - x[:-1]) ** 2


def rosenbrock(x: Array) -> Array:
    """The banana valley."""
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2, axis=0)


def welch(x: Array) -> Array:
    """A screening problem: six of the twenty inputs dominate, and two do nothing."""
    v = dict(enumerate(x, start=1))
    slopes = {2: 0.05, 3: 0.08, 5: 1, 6: -0.03, 7: 0.03, 9: -0.09, 10: -0.01, 11: -0.07}
    slopes |= {14: -0.04, 15: 0.06, 17: -0.01, 18: -0.03, 19: -5}
    curved = 5 * v[12] / (1 + v[1]) + 5 * (v[4] - v[20]) ** 2 + 40 * v[19] ** 3 + 0.25 * v[13] ** 2
    return curved + sum(slope * v[i] for i, slope in slopes.items())


FUNCTIONS = (
    Function("branin", "smooth", branin, ((-5, 10), (0, 15))),
    Function("currin", "smooth", currin, ((0, 1),) * 2),
    Function("franke", "smooth", franke, ((0, 1),) * 2),
    Function("park", "smooth", park, ((0, 1),) * 4),
    Function("friedman", "smooth", friedman, ((0, 1),) * 5),
    Function("dette-pepelyshev", "smooth", dette_pepelyshev, ((0, 1),) * 8),
    Function("dixon-price-10", "smooth", dixon_price, ((-10, 10),) * 10),
    Function("rosenbrock-10", "smooth", rosenbrock, ((-5, 10),) * 10),
    Function("welch", "smooth", welch, ((-0.5, 0.5),) * 20),
)
