"""The posterior of `GPAverage`'s hyperparameters: its mode and evidence for each structure."""

from dataclasses import dataclass

import numpy as np

from surrogates.arrays import Array, Indices, blocks
from surrogates.composite import terms
from surrogates.kernels import diagonal
from surrogates.kriging_search import JITTER
from surrogates.likelihood import Correlation, Likelihood
from surrogates.newton import minimise
from surrogates.prior import STRUCTURES, prior_for
from surrogates.warp import log_slope, log_slope_derivative, warp, warp_derivative

THETA_SHIFTS = np.array([-1.5, 0.0, 1.5, 3.0])
START_LOG_NUGGET = -9.0
TOLERANCE = 0.2


@dataclass(frozen=True)
class Mode:
    """The most probable parameters of one kernel and structure.

    `freedom` is the number of parameters that the data, and not the prior, have determined.
    """

    kernel: str
    structure: int
    parameters: Array
    log_evidence: float
    freedom: float


@dataclass(frozen=True)
class _Evaluation:
    value: Array
    likelihood: Likelihood
    correlation: Correlation
    scales: Array
    warped_points: Array
    scaled_terms: Array
    warped_y: Array
    prior_gradient: Array


def ridge(log_nugget: Array, variances: Array) -> Array:
    """Return the nugget, plus the rounding error of a kernel with these terms' variances."""
    return np.exp(log_nugget) + JITTER * (1 + variances.sum(axis=-1, keepdims=True))


class Posterior:
    """The negative log posterior of one kernel, given `points` and responses `y` in [0, 1]."""

    def __init__(self, kernel: str, points: Array, y: Array) -> None:
        self.kernel, self.points, self.y = kernel, points, y
        self.prior, self.terms = prior_for(points.shape[1]), terms(points)
        # The warp is anchored at the extreme responses, so they say nothing about its bend.
        self.interior = ((y > y.min()) & (y < y.max())).astype(float)

    def search(self) -> list[Mode]:
        """Find a mode for every structure, from the best of a few length scales."""
        structures = np.arange(len(STRUCTURES))
        starts = np.tile(self.prior.means, (len(THETA_SHIFTS), 1, 1))
        starts[..., self.prior.theta] += THETA_SHIFTS[:, None, None]
        starts[..., self.prior.nugget] = START_LOG_NUGGET
        which, x = np.tile(structures, len(starts)), np.concatenate(starts)
        values = np.concatenate(
            [self._evaluate(which[b], x[b]).value for b in blocks(len(x), len(self.y) ** 2)]
        )
        best = values.reshape(len(starts), -1).argmin(axis=0)
        return self.climb(structures, starts[best, structures])

    def climb(self, structures: Indices, starts: Array) -> list[Mode]:
        """Find the mode of each structure from its start, with Laplace's estimate of evidence."""
        lower, upper = (np.tile(x, (len(starts), 1)) for x in (self.prior.lower, self.prior.upper))
        modes, values, hessians = minimise(
            lambda k, x: self.objective(structures[k], x), starts, lower, upper, TOLERANCE
        )
        evidence = self.prior.log_normalisers[structures] - values
        evidence -= 0.5 * np.linalg.slogdet(hessians)[1]
        from_prior = np.linalg.solve(hessians, self.prior.precisions[structures])
        freedom = (1 - diagonal(from_prior)).sum(axis=1)
        found = zip(structures, modes, evidence, freedom, strict=True)
        return [Mode(self.kernel, *fields) for fields in found]

    def objective(self, structures: Indices, x: Array) -> tuple[Array, Array, Array]:
        """Return the value, its gradient and its information matrix."""
        prior, at = self.prior, self._evaluate(structures, x)
        likelihood = at.likelihood
        likelihood.invert()

        bending = warp_derivative(self.points, at.warped_points, x[:, None, prior.bends])
        motions = np.concatenate([0.5 * at.correlation.points, at.scales * bending], axis=2)
        whitened = likelihood.root @ at.scaled_terms
        term_traces = np.einsum("bnm,bnm->bm", whitened, whitened)
        term_pushes = at.scaled_terms * (likelihood.weights[:, None] @ at.scaled_terms)
        # Moving the responses by dy acts on the fit like a push of -2 dy, and the warp's Jacobian
        # takes the place of the trace.
        bend = x[:, prior.response_bend]
        dy = warp_derivative(self.y, at.warped_y, bend)
        jacobian = log_slope_derivative(at.warped_y, dy, bend) @ self.interior
        gradient, information = likelihood.derivatives(
            at.correlation.sensitivity(likelihood, motions),
            (term_traces @ prior.to_log_variances, term_pushes @ prior.to_log_variances),
            likelihood.nugget_sensitivity(np.exp(x[:, prior.nugget])),
            (-2 * jacobian[:, None], -2 * dy[..., None]),
        )
        return at.value, gradient + at.prior_gradient, information + prior.precisions[structures]

    def _evaluate(self, structures: Indices, x: Array) -> _Evaluation:
        prior, bend = self.prior, x[:, self.prior.response_bend]
        scales = np.exp(0.5 * x[:, None, prior.theta])
        points, y = warp(self.points, x[:, None, prior.bends]), warp(self.y, bend)
        correlation = Correlation(self.kernel, (points - 0.5) * scales)
        variances = np.exp(x[:, prior.polynomial] @ prior.to_log_variances.T)
        scaled_terms = self.terms * np.sqrt(variances)[:, None]
        K = correlation.matrix
        K += scaled_terms @ scaled_terms.mT
        diagonal(K)[:] += ridge(x[:, prior.nugget], variances)
        likelihood = Likelihood(K, y)
        offsets = x - prior.means[structures]
        pull = (prior.precisions[structures] @ offsets[..., None])[..., 0]
        value = likelihood.value - log_slope(y, bend) @ self.interior + np.vecdot(pull, offsets) / 2
        return _Evaluation(value, likelihood, correlation, scales, points, scaled_terms, y, pull)
