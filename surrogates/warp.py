"""A one-parameter family of increasing maps of [0, 1] onto itself.

With bend c, t goes to log(1 + (e^c - 1) t) / c. That is the identity at c = 0, a logarithm with
its origin ever closer below t = 0 as c grows, and the mirror image of that for negative c.
"""

import numpy as np

from surrogates.arrays import Array

# How far past the data the inverse stays exponential. Beyond, it is straight and cannot explode.
REACH = 0.2


def _nonzero(bend: Array | float) -> Array:
    return np.where(np.abs(bend) < 1e-4, 1e-4, bend)


def warp(t: Array, bend: Array | float) -> Array:
    """Map `t`, continuing along the tangents outside [0, 1]."""
    c, inside = _nonzero(bend), t.clip(0.0, 1.0)
    growth = np.expm1(c)
    warped = np.log1p(growth * inside) / c
    return warped + (t - inside) * growth / (c * (1 + growth * inside))


def warp_derivative(t: Array, warped: Array, bend: Array) -> Array:
    """Return the derivative of `warped` = warp(t, bend) by the bend, for t in [0, 1]."""
    c = _nonzero(bend)
    return (t * np.exp(c * (1 - warped)) - warped) / c


def log_slope(warped: Array, bend: Array) -> Array:
    """Return the log of the map's slope where it takes the values `warped`."""
    c = _nonzero(bend)
    return np.log(np.expm1(c) / c) - c * warped


def log_slope_derivative(warped: Array, derivative: Array, bend: Array) -> Array:
    """Return the derivative of `log_slope` by the bend, given that of `warped`."""
    c = _nonzero(bend)
    return -1 / np.expm1(-c) - 1 / c - warped - c * derivative


def unwarp(warped: Array, bend: float) -> Array:
    """Invert the map."""
    c = float(_nonzero(bend))
    tame = np.minimum(warped, 1 + REACH) if c > 0 else np.maximum(warped, -REACH)
    return (np.expm1(c * tame) + (warped - tame) * c * np.exp(c * tame)) / np.expm1(c)
