"""The search for Kriging's hyperparameters: log theta for each input, then the log nugget."""

from dataclasses import dataclass

import numpy as np

from surrogates.arrays import Array, Indices
from surrogates.kernels import diagonal
from surrogates.likelihood import Correlation, Likelihood
from surrogates.newton import minimise

# Always on the diagonal: about the rounding error of a factorisation.
JITTER = 1e-13
THETA_SUMS = np.array([0.3, 1.2, 5.0, 20.0, 80.0, 320.0])
START_NUGGET = 1e-3
MAX_NUGGET = 100.0


@dataclass(frozen=True)
class KrigingSearch:
    """Maximum likelihood for samples `points` (B, n, d) and `y` (B, n), each on its own.

    `nugget` is None if it is to be fitted.
    """

    kernel: str
    points: Array
    y: Array
    nugget: float | None

    def run(self, lowest: Array, highest: Array) -> tuple[Array, Array]:
        """Return theta (B, d), within the given limits of that shape, and the nuggets (B,)."""
        count, _, inputs = self.points.shape
        lower, upper = np.log(lowest), np.log(highest)
        starts = np.clip(np.log(THETA_SUMS / inputs)[:, None, None], lower, upper)
        if self.nugget is None:
            lower, upper, starts = (
                np.insert(logs, inputs, np.log(nugget), axis=-1)
                for logs, nugget in ((lower, JITTER), (upper, MAX_NUGGET), (starts, START_NUGGET))
            )
        everyone = np.arange(count)
        values = [self._factorise(everyone, start)[1].value for start in starts]
        start = starts[np.argmin(values, axis=0), everyone]
        best = np.exp(minimise(self.objective, start, lower, upper)[0])
        return best[:, :inputs], best[:, -1] if self.nugget is None else np.full(count, self.nugget)

    def objective(self, problems: Indices, logs: Array) -> tuple[Array, Array, Array]:
        """Return the negative log-likelihood, its gradient and its information matrix."""
        correlation, likelihood = self._factorise(problems, logs)
        likelihood.invert()
        traces, pushes = correlation.sensitivity(likelihood, 0.5 * correlation.points)
        if self.nugget is None:
            nugget = np.exp(logs[:, -1:])
            trace = nugget * diagonal(likelihood.inverse).sum(axis=1, keepdims=True)
            traces = np.concatenate([traces, trace], axis=1)
            pushes = np.concatenate([pushes, (nugget * likelihood.weights)[..., None]], axis=2)
        return likelihood.value, *likelihood.derivatives(traces, pushes)

    def _factorise(self, problems: Indices, logs: Array) -> tuple[Correlation, Likelihood]:
        scales = np.exp(0.5 * logs[:, None, : self.points.shape[2]])
        correlation = Correlation(self.kernel, self.points[problems] * scales)
        nugget = np.exp(logs[:, -1:]) if self.nugget is None else self.nugget
        diagonal(correlation.matrix)[:] += JITTER + nugget
        return correlation, Likelihood(correlation.matrix, self.y[problems])
