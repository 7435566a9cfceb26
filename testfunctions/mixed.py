"""Published functions with categories or integers among their inputs."""

import numpy as np

from testfunctions.records import Array, Function

# Moments of inertia over the squared area: four shapes, each solid and with two hollows.
_INERTIAS = np.array(
    [0.0833, 0.139, 0.380, 0.0796, 0.133, 0.363, 0.0859, 0.136, 0.360, 0.0922, 0.138, 0.369]
)


def section_beam(x: Array) -> Array:
    """Tip deflection (m) of a steel cantilever under 50 kN, for one of 12 cross-sections.

    After Roustant and others (2020), as set by Saves and others (2023).
    """
    section, length, area = x
    return 50e3 * length**3 / (3 * 200e9 * area**2 * _INERTIAS[section.astype(int)])


def ten_curves(x: Array) -> Array:
    """A category chooses one of ten unrelated curves (Munoz Zuniga and Sinoquet, 2020)."""
    t, level = x
    turn = np.pi * t
    curves = [
        np.cos(3.6 * (turn - 2 * np.pi)) + t - 1,
        2 * np.cos(1.1 * np.pi * np.exp(t)) - t / 2 + 2,
        np.cos(2 * turn) + t / 2,
        t * (np.cos(3.4 * (turn - np.pi)) - (t - 1) / 2),
        -(t**2) / 2,
        2 * np.cos(np.pi / 4 * np.exp(-(t**4))) ** 2 - t / 2 + 1,
        t * np.cos(3.4 * turn) - t / 2 + 1,
        2 - t * (np.cos(3.5 * turn) + t / 2),
        1 - t**5 / 2,
        -(np.cos(2.5 * turn) ** 2) * np.sqrt(t) - np.log(t + 0.5) / 2 - 1.3,
    ]
    return np.choose(level.astype(int), curves)


def mixed_branin(x: Array) -> Array:
    """A standardised Branin function that two switches scale and shift (Pelamatti, 2020)."""
    u, v = 15 * x[0] - 5, 15 * x[1]
    valley = v - 5 * u**2 / (4 * np.pi**2) + 5 * u / np.pi - 6
    branin = valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(u) + 10
    case = (2 * x[2] + x[3]).astype(int)
    scale, shift = np.array([[1, 0.4, -0.75, -0.5], [0, 1.1, 5.2, -2.1]])[:, case]
    return scale * (branin - 54.8104) / 51.9496 + shift


def mixed_goldstein(x: Array) -> Array:
    """A polynomial in which two categories each stand for 20, 50 or 80 (Pelamatti, 2020)."""
    a, b = x[:2]
    c, d = 20 + 30 * x[2:]
    linear = 53.3108 + 0.184901 * a - 0.0870775 * b - 0.106959 * c + 0.00242482 * d
    powers = -5.02914 * a**3 + 0.0772522 * a**4 + 7.98772 * c**3 + 1.32851 * d**3
    pairs = b * (1700.4 * c + 3842.8 * d) - 198.969 * c * d
    pairs -= a * (1463.93 * b + 3015.88 * c + 2722.91 * d)
    triples = a * b * (18.6025 * c - 1.88719 * d) + c * d * (25.0923 * a - 56.2199 * b)
    return linear + 1e-6 * (powers + pairs + triples)


def pressure_vessel(x: Array) -> Array:
    """Cost ($) of a vessel whose plates come in sixteenths of an inch (Sandgren, 1990)."""
    shell, head = x[:2] / 16
    radius, length = x[2:]
    material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    return material + shell**2 * (3.1661 * length + 19.84 * radius)


_REAL, _WHOLE, _LEVEL = "continuous", "integer", "category"
# fmt: off
FUNCTIONS = (
    Function("ten-curves", "mixed", ten_curves, ((0, 1), (0, 9)), (_REAL, _LEVEL)),
    Function("section-beam", "mixed", section_beam,
             ((0, 11), (10, 20), (1, 2)), (_LEVEL, _REAL, _REAL)),
    Function("mixed-branin", "mixed", mixed_branin,
             ((0, 1),) * 4, (_REAL, _REAL, _LEVEL, _LEVEL)),
    Function("mixed-goldstein", "mixed", mixed_goldstein,
             ((0, 100), (0, 100), (0, 2), (0, 2)), (_REAL, _REAL, _LEVEL, _LEVEL)),
    Function("pressure-vessel", "mixed", pressure_vessel,
             ((1, 99), (1, 99), (10, 200), (10, 200)), (_WHOLE, _WHOLE, _REAL, _REAL)),
)
# fmt: on
