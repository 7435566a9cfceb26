"""Smooth functions with several peaks and valleys."""

import numpy as np

from testfunctions.records import Array, Function

_HARTMANN_DEPTHS = np.array([1.0, 1.2, 3.0, 3.2])
_HARTMANN_STEEPNESS = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
_HARTMANN_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


def forrester(x: Array) -> Array:
    """A shallow and a deep minimum on a line."""
    return (6 * x[0] - 2) ** 2 * np.sin(12 * x[0] - 4)


def goldstein_price(x: Array) -> Array:
    """A polynomial of degree eight with four minima, spanning six orders of magnitude."""
    a, b = x
    first = (a + b + 1) ** 2 * (19 - 14 * a + 3 * a**2 - 14 * b + 6 * a * b + 3 * b**2)
    second = (2 * a - 3 * b) ** 2 * (18 - 32 * a + 12 * a**2 + 48 * b - 36 * a * b + 27 * b**2)
    return (1 + first) * (30 + second)


def six_hump_camel(x: Array) -> Array:
    """Six minima, in pairs about the origin."""
    a, b = x
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + 4 * (b**2 - 1) * b**2


def ishigami(x: Array) -> Array:
    """Ishigami's function with a = 7 and b = 0.1."""
    x1, x2, x3 = x
    return np.sin(x1) * (1 + 0.1 * x3**4) + 7 * np.sin(x2) ** 2


def ackley(x: Array) -> Array:
    """A rippled funnel."""
    funnel = np.exp(-0.2 * np.sqrt(np.mean(x**2, axis=0)))
    ripples = np.exp(np.mean(np.cos(2 * np.pi * x), axis=0))
    return 20 * (1 - funnel) + np.e - ripples


def levy(x: Array) -> Array:
    """Waves that grow with the distance from the minimum."""
    w = 1 + (x - 1) / 4
    middle = (w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2)
    last = (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    return np.sin(np.pi * w[0]) ** 2 + middle.sum(axis=0) + last


def styblinski_tang(x: Array) -> Array:
    """A tilted double well along every input."""
    return np.sum(x**4 - 16 * x**2 + 5 * x, axis=0) / 2


def hartmann(x: Array) -> Array:
    """Four Gaussian wells in six dimensions."""
    wells = zip(_HARTMANN_STEEPNESS, _HARTMANN_CENTRES, strict=True)
    distances = np.array([(x.T - centre) ** 2 @ steepness for steepness, centre in wells])
    return -_HARTMANN_DEPTHS @ np.exp(-distances)


def griewank(x: Array) -> Array:
    """A wide quadratic bowl with fine ripples."""
    periods = np.sqrt(np.arange(1, len(x) + 1))[:, None]
    return 1 + np.sum(x**2, axis=0) / 4000 - np.prod(np.cos(x / periods), axis=0)


FUNCTIONS = (
    Function("forrester", "multimodal", forrester, ((0, 1),)),
    Function("goldstein-price", "multimodal", goldstein_price, ((-2, 2),) * 2),
    Function("six-hump-camel", "multimodal", six_hump_camel, ((-2, 2), (-1, 1))),
    Function("ackley-3", "multimodal", ackley, ((-32.768, 32.768),) * 3),
    Function("ishigami", "multimodal", ishigami, ((-np.pi, np.pi),) * 3),
    Function("levy-4", "multimodal", levy, ((-10, 10),) * 4),
    Function("styblinski-tang-5", "multimodal", styblinski_tang, ((-5, 5),) * 5),
    Function("hartmann-6", "multimodal", hartmann, ((0, 1),) * 6),
    Function("griewank-10", "multimodal", griewank, ((-600, 600),) * 10),
)
