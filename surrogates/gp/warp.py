"""A one-parameter family of increasing maps of [0, 1] onto itself.

With bend c, t goes to log(1 + (e^c - 1) t) / c. That is the identity at c = 0, a logarithm with
its origin ever closer below t = 0 as c grows, and the mirror image of that for negative c.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surrogates.arrays import Array

# How far past the data, in their own ranges, the inverse follows its exponential. A process earns
# more than the least by its accuracy: an exact power law goes on, and a noisy guess does not.
LEAST_REACH, MOST_REACH = 0.5, 100.0
REACH_TIMES_ERROR = 0.15


def _nonzero(bend: Array | float) -> Array:
    return np.where(np.abs(bend) < 1e-4, 1e-4, bend)


def warp(t: Array, bend: Array | float) -> Array:
    """Map `t`, continuing along the tangents outside [0, 1]."""
    c, inside = _nonzero(bend), t.clip(0.0, 1.0)
    growth = np.expm1(c)
    warped = np.log1p(growth * inside) / c
    if (t == inside).all():
        return warped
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


@dataclass(frozen=True)
class InverseWarp:
    """The way back from warped responses, which cannot explode.

    It is exact up to the warped value `knee`, on the side where it grows exponentially, and goes
    on from there as a line of the given `slope`.
    """

    bend: float
    knee: float
    slope: float

    @classmethod
    def bounded(cls, bend: float, error: float = np.inf) -> Self:
        """Beyond its reach, magnify an extrapolation no more than the unwarped response would.

        `error` is the RMSE of the warped values. Times the bend, it is a relative error.
        """
        c = float(_nonzero(bend))
        reach = np.clip(REACH_TIMES_ERROR / (abs(c) * error + 1e-300), LEAST_REACH, MOST_REACH)
        return cls(c, float(np.log1p(np.expm1(c) * (1 + reach if c > 0 else -reach)) / c), 1.0)

    def __call__(self, warped: Array) -> Array:
        c = self.bend
        tame = np.minimum(warped, self.knee) if c > 0 else np.maximum(warped, self.knee)
        return np.expm1(c * tame) / np.expm1(c) + (warped - tame) * self.slope

    def undo(self, t: Array) -> Array:
        """Return the warped values that map to `t`; infinite past the map's asymptote."""
        c, at_knee = self.bend, self(np.array(self.knee))
        tame = np.minimum(t, at_knee) if c > 0 else np.maximum(t, at_knee)
        with np.errstate(divide="ignore"):
            return np.log1p(np.maximum(np.expm1(c) * tame, -1.0)) / c + (t - tame) / self.slope
