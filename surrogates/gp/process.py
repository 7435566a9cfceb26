"""A fitted model's posterior, as weighted Gaussian processes behind increasing maps.

A model that has one offers `posterior()`. Wrappers pass on that of the model inside them.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surrogates.arrays import Array
from surrogates.kernel.expansion import Expansion
from surrogates.protocol import Regressor, offers

Map = Callable[[Array], Array]


@dataclass(frozen=True)
class Process:
    """With probability `weight`, the response is `respond(f(encode(X)))` for a Gaussian process f.

    `latent` is the inverse of `respond`. The `expansion` gives the mean of f, and `informed` its
    covariance: it also knows of the runs that are still to be made.
    """

    weight: float
    expansion: Expansion
    informed: Expansion
    encode: Map
    respond: Map = np.asarray
    latent: Map = np.asarray

    @property
    def noise(self) -> float:
        """The variance of a run about f."""
        return self.informed.process_variance * self.informed.ridge

    def mean(self, X: Array) -> Array:
        """Return the mean of f, shape (m,)."""
        return self.expansion.predict(self.encode(X))

    def moments(self, X: Array) -> tuple[Array, Array]:
        """Return the mean and the standard deviation of f, each of shape (m,)."""
        points = self.encode(X)
        # Rounding leaves a variance no surer than the smallest ridge.
        least = max(1e-14 * self.informed.process_variance, 1e-200)
        std = np.sqrt(np.maximum(self.informed.variance(points), least))
        return self.expansion.predict(points), std

    def covariance(self, X: Array) -> Array:
        """Return the covariance of f, shape (m, m)."""
        return self.informed.covariance(self.encode(X))

    def slope(self, values: Array, step: Array | float) -> Array:
        """Return by how much the response grows with f, within `step` of these values."""
        return (self.respond(values + step) - self.respond(values - step)) / (2 * step)

    def expecting(self, X: Array) -> Self:
        """Return the process as it will be after runs at `X`, if they come out as predicted."""
        basis = self.informed.basis
        wider = replace(basis, points=np.vstack([basis.points, self.encode(X)]))
        return replace(self, informed=replace(self.informed, basis=wider))

    def scaled(self, factor: float) -> Self:
        """Return the process with its deviations multiplied by `factor`."""
        variance = self.informed.process_variance * factor**2
        return replace(self, informed=replace(self.informed, process_variance=variance))

    def surprises(self) -> tuple[Array, Array]:
        """Return the encoded runs, and each one's leave-one-out residual over its deviation."""
        return self.expansion.basis.points, self.expansion.standardised_residuals()

    def behind(
        self, encode: Map = np.asarray, respond: Map = np.asarray, latent: Map = np.asarray
    ) -> Self:
        """Return the process of a wrapper that maps the inputs and the response further."""
        return replace(
            self,
            encode=lambda X: self.encode(encode(X)),
            respond=lambda values: respond(self.respond(values)),
            latent=lambda y: self.latent(latent(y)),
        )


def posterior(fitted: Regressor) -> list[Process]:
    """Return the processes of a fitted model, or none if it has no posterior."""
    return fitted.posterior() if offers(fitted, "posterior") else []
