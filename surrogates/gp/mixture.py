"""A fitted `GPAverage`: a weighted mixture of Gaussian processes on warped responses."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from surrogates.arrays import Array
from surrogates.gp.warp import InverseWarp
from surrogates.kernel.expansion import Expansion
from surrogates.protocol import Uncertainty, normal_quantile

BISECTIONS = 14
# Knowing nothing, one would be off by about half the responses' range.
MAX_STD = 0.5


@dataclass(frozen=True)
class Member:
    """One Gaussian process, and the map from its values back to shares of the responses' range."""

    expansion: Expansion
    unwarp: InverseWarp


@dataclass(frozen=True)
class Mixture:
    """Weighted members that predict the response as a share of `span` above `low`.

    `outliers` holds the rows that were left out, if any: each one's point, and then its response.
    """

    members: tuple[Member, ...]
    weights: Array
    low: float
    span: float
    outliers: Array | None = None

    def predict(self, points: Array) -> Array:
        """Return the weighted mean of the members' medians, at points of the unit box."""
        medians = [member.unwarp(member.expansion.predict(points)) for member in self.members]
        return self.low + self.span * (self.weights @ medians)

    def uncertainty(self, points: Array, level: float) -> Uncertainty:
        """Add the mixture's quantiles, and a deviation that covers the members' disagreement."""
        means, stds = np.swapaxes(
            [member.expansion.predict_with_std(points) for member in self.members], 0, 1
        )
        # Outside the box, a polynomial term's variance grows with the 16th power of the distance.
        beyond = ((points - points.clip(0.0, 1.0)) ** 2).sum(axis=1)
        stds = stds.clip(1e-300, MAX_STD + np.sqrt(beyond))
        medians = self._unwarped(means)
        mean = self.weights @ medians
        z = normal_quantile(0.9)
        spreads = (self._unwarped(means + z * stds) - self._unwarped(means - z * stds)) / (2 * z)
        # There, also allow for a curvature that the rows could not show.
        curvature = 0.5 * beyond
        std = np.sqrt(self.weights @ (spreads**2 + (medians - mean) ** 2) + curvature**2)
        z = normal_quantile(level)
        below = np.maximum(mean - self._quantile(means, stds, -z), 0.0)
        above = np.maximum(self._quantile(means, stds, z) - mean, 0.0)
        low, high = mean - np.hypot(below, z * curvature), mean + np.hypot(above, z * curvature)
        mean, low, high = (self.low + self.span * shares for shares in (mean, low, high))
        return Uncertainty(mean, self.span * std, low, high)

    def draw(self, points: Array, count: int, rng: np.random.Generator) -> Array:
        """Return joint posterior draws, shape (count, m)."""
        shares = rng.multinomial(count, self.weights)
        draws = [
            member.unwarp(member.expansion.draw(points, share, rng))
            for member, share in zip(self.members, shares, strict=True)
            if share
        ]
        return self.low + self.span * rng.permutation(np.vstack(draws))

    def _unwarped(self, values: Array) -> Array:
        return np.array([m.unwarp(row) for m, row in zip(self.members, values, strict=True)])

    def _quantile(self, means: Array, stds: Array, z: float) -> Array:
        """Solve sum_k w_k Phi((warp_k(t) - mean_k) / std_k) = Phi(z), between the members' own."""
        own = self._unwarped(means + z * stds)
        low, high = own.min(axis=0), own.max(axis=0)
        for _ in range(BISECTIONS if len(own) > 1 else 0):
            middle = (low + high) / 2
            warped = np.array([member.unwarp.undo(middle) for member in self.members])
            with np.errstate(over="ignore"):
                too_low = self.weights @ ndtr((warped - means) / stds) < ndtr(z)
            low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
        return (low + high) / 2
