"""The search for Kriging's hyperparameters: log theta for each input, then the log nugget."""

from dataclasses import dataclass

import numpy as np

from surrogates.arrays import Array, Indices, blocks
from surrogates.gp.columns import Columns
from surrogates.gp.likelihood import Correlation, Likelihood
from surrogates.gp.newton import minimise
from surrogates.kernel.functions import diagonal

# Always on the diagonal: about the rounding error of a factorisation.
JITTER = 1e-13
THETA_SUMS = np.array([0.6, 3.0, 15.0, 75.0])
START_NUGGET = 1e-3
MAX_NUGGET = 100.0
# Two levels are a squared distance of 2 apart, and two values of a unit range 1/6 on average.
LEVEL_SHARE = 1 / 12


def _starts(inputs: int) -> Array:
    """Return the thetas to screen: equal ones, and with few inputs also each input leading."""
    equal = np.outer(THETA_SUMS / inputs, np.ones(inputs))
    if not 1 < inputs <= 3:
        return equal
    leading = 0.05 + np.eye(inputs)
    return np.vstack([equal, 5.0 * leading, 30.0 * leading])


@dataclass(frozen=True)
class KrigingSearch:
    """Maximum likelihood for samples `points` (B, n, d) and `y` (B, n), each on its own.

    `nugget` is None if it is to be fitted. The levels of a category share one theta.
    """

    kernel: str
    points: Array
    y: Array
    nugget: float | None
    columns: Columns

    def run(self, lowest: Array, highest: Array) -> tuple[Array, Array]:
        """Return theta (B, d), within the given limits of that shape, and the nuggets (B,)."""
        (count, rows), owners = self.y.shape, self.columns.owners
        first = np.unique(owners, return_index=True)[1]
        inputs, lower, upper = len(first), np.log(lowest[:, first]), np.log(highest[:, first])
        starts = np.log(_starts(inputs) * np.where(self.columns.is_category, LEVEL_SHARE, 1.0))
        starts = starts[:, None].clip(lower, upper)
        if self.nugget is None:
            lower, upper, starts = (
                np.insert(logs, inputs, np.log(nugget), axis=-1)
                for logs, nugget in ((lower, JITTER), (upper, MAX_NUGGET), (starts, START_NUGGET))
            )
        everyone = np.arange(count)
        problems, logs = np.tile(everyone, len(starts)), np.concatenate(starts)
        values = np.concatenate(
            [self._factorise(problems[b], logs[b])[1].value for b in blocks(len(logs), rows**2)]
        )
        start = starts[values.reshape(-1, count).argmin(axis=0), everyone]
        best = np.exp(minimise(self.objective, start, lower, upper)[0])
        return best[:, owners], best[:, -1] if self.nugget is None else np.full(count, self.nugget)

    def objective(self, problems: Indices, logs: Array) -> tuple[Array, Array, Array]:
        """Return the negative log-likelihood, its gradient and its information matrix."""
        correlation, likelihood = self._factorise(problems, logs)
        likelihood.invert()
        traces, products = correlation.sensitivity(likelihood, 0.5 * correlation.points)
        parts = [(self.columns.tied(traces), self.columns.tied(products))]
        if self.nugget is None:
            parts.append(likelihood.nugget_sensitivity(np.exp(logs[:, -1:])))
        return likelihood.value, *likelihood.derivatives(*parts)

    def _factorise(self, problems: Indices, logs: Array) -> tuple[Correlation, Likelihood]:
        scales = np.exp(0.5 * logs[:, None, self.columns.owners])
        correlation = Correlation(self.kernel, self.points[problems] * scales)
        nugget = np.exp(logs[:, -1:]) if self.nugget is None else self.nugget
        diagonal(correlation.matrix)[:] += JITTER + nugget
        return correlation, Likelihood(correlation.matrix, self.y[problems])
