"""The posterior of `GPAverage`'s hyperparameters: its mode and evidence for each structure."""

from dataclasses import dataclass

import numpy as np

from surrogates.arrays import Array, Indices, blocks
from surrogates.gp.columns import Columns
from surrogates.gp.composite import coordinates, terms
from surrogates.gp.kriging_search import JITTER
from surrogates.gp.likelihood import Correlation, Likelihood
from surrogates.gp.newton import minimise
from surrogates.gp.prior import STRUCTURES, prior_for
from surrogates.gp.warp import log_slope, log_slope_derivative, warp, warp_derivative
from surrogates.kernel.functions import diagonal

THETA_SHIFTS = np.array([-1.5, 0.0, 1.5, 3.0])
START_LOG_NUGGET = -9.0
LATENT_START = 0.7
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


def _with_terms(structures: Indices) -> list[int]:
    return [b for b, structure in enumerate(structures) if STRUCTURES[structure].polynomial]


class Posterior:
    """The negative log posterior of one kernel, given `points` and responses `y` in [0, 1]."""

    def __init__(self, kernel: str, points: Array, y: Array, columns: Columns) -> None:
        self.kernel, self.points, self.y, self.columns = kernel, points, y, columns
        self.prior, self.terms = prior_for(columns), terms(points, columns)
        own = np.arange(points.shape[1])
        self.moved = np.concatenate([own, own, len(own) + columns.axes])
        # The warp is anchored at the extreme responses, so they say nothing about its bend.
        self.interior = ((y > y.min()) & (y < y.max())).astype(float)

    def search(self) -> list[Mode]:
        """Find a mode for every structure, from the best of a few length scales."""
        structures = np.arange(len(STRUCTURES))
        starts = np.tile(self.prior.means, (len(THETA_SHIFTS), 1, 1))
        starts[..., self.prior.theta] += THETA_SHIFTS[:, None, None]
        starts[..., self.prior.nugget] = START_LOG_NUGGET
        # A slanted axis starts along the steepest direction of a plane, and takes over from theta.
        slope = np.linalg.lstsq(self.points - self.points.mean(axis=0), self.y)[0]
        for k, structure in enumerate(STRUCTURES):
            # So does a category's axis, where the levels start in the order of their effects.
            for axis in range(
                not structure.slanted, 1 + structure.latent * self.columns.axes.max(initial=0)
            ):
                on_axis = self.columns.axes == axis
                along = slope * on_axis * (LATENT_START if axis else 2)
                starts[:, k, self.prior.slant] += along / (np.linalg.norm(slope[on_axis]) + 1e-9)
            starts[:, k, self.prior.theta] -= 1.5 * structure.slanted
        which, x = np.tile(structures, len(starts)), np.concatenate(starts)
        values = np.concatenate(
            [self._evaluate(which[b], x[b]).value for b in blocks(len(x), len(self.y) ** 2)]
        )
        best = values.reshape(len(starts), -1).argmin(axis=0)
        return self._climb(structures, starts[best, structures])

    def resume(self, modes: list[Mode]) -> list[Mode]:
        """Find the modes near those of another kernel or of fewer rows."""
        starts = np.array([mode.parameters for mode in modes])
        # Matern-5/2 needs longer length scales than the Gaussian to be as smooth.
        starts[[mode.kernel != self.kernel for mode in modes], self.prior.theta] -= 0.5
        return self._climb(np.array([mode.structure for mode in modes]), starts)

    def _climb(self, structures: Indices, starts: Array) -> list[Mode]:
        """Find the mode of each structure from its start, with Laplace's estimate of evidence."""
        lower, upper = (np.tile(x, (len(starts), 1)) for x in (self.prior.lower, self.prior.upper))
        modes, values, hessians = minimise(
            lambda k, x: self.objective(structures[k], x), starts, lower, upper, TOLERANCE
        )
        evidence = self.prior.log_normalisers[structures] - values
        evidence -= 0.5 * np.linalg.slogdet(hessians)[1]
        from_prior = np.linalg.solve(hessians, self.prior.precisions[structures])
        freedom = modes.shape[1] - np.trace(from_prior, axis1=1, axis2=2)
        found = zip(structures, modes, evidence, freedom, strict=True)
        return [Mode(self.kernel, *fields) for fields in found]

    def objective(self, structures: Indices, x: Array) -> tuple[Array, Array, Array]:
        """Return the value, its gradient and its information matrix."""
        prior, at = self.prior, self._evaluate(structures, x)
        likelihood = at.likelihood
        likelihood.invert()

        by_bend = warp_derivative(self.points, at.warped_points, self._by_column(x, prior.bends))
        by_slant = np.broadcast_to(self.points - 0.5, by_bend.shape)
        tangents = np.dstack(
            [0.5 * at.correlation.points[..., : by_bend.shape[2]], at.scales * by_bend, by_slant]
        )
        term_traces = np.zeros((len(x), self.terms.shape[1]))
        for b in _with_terms(structures):
            term_traces[b] = ((likelihood.root[b] @ at.scaled_terms[b]) ** 2).sum(axis=0)
        term_weights = (likelihood.weights[:, None] @ at.scaled_terms).mT
        term_products = at.scaled_terms @ (term_weights * prior.to_log_variances)
        # Moving the responses by dy acts on the fit like dK Qy = -2 dy, and the warp's Jacobian
        # takes the place of the trace.
        bend = x[:, prior.response_bend]
        dy = warp_derivative(self.y, at.warped_y, bend)
        jacobian = log_slope_derivative(at.warped_y, dy, bend) @ self.interior
        traces, products = at.correlation.sensitivity(likelihood, tangents, self.moved)
        gradient, information = likelihood.derivatives(
            (self._by_parameter(traces), self._by_parameter(products)),
            (term_traces @ prior.to_log_variances, term_products),
            likelihood.nugget_sensitivity(np.exp(x[:, prior.nugget])),
            (-2 * jacobian[:, None], -2 * dy[..., None]),
        )
        return at.value, gradient + at.prior_gradient, information + prior.precisions[structures]

    def _by_column(self, x: Array, part: slice) -> Array:
        return x[:, None, part][..., self.columns.owners]

    def _by_parameter(self, values: Array) -> Array:
        """Add up, along the last axis, what the columns that share a scale or a bend contribute."""
        by_scale, by_bend, by_slant = np.split(values, 3, axis=-1)
        return np.concatenate([*map(self.columns.tied, (by_scale, by_bend)), by_slant], axis=-1)

    def _evaluate(self, structures: Indices, x: Array) -> _Evaluation:
        prior, bend = self.prior, x[:, self.prior.response_bend]
        scales = np.exp(0.5 * self._by_column(x, prior.theta))
        points, y = warp(self.points, self._by_column(x, prior.bends)), warp(self.y, bend)
        correlation = Correlation(
            self.kernel, coordinates(self.points, points, scales, x[:, prior.slant], self.columns)
        )
        variances = np.exp(x[:, prior.polynomial] @ prior.to_log_variances.T)
        scaled_terms = self.terms * np.sqrt(variances)[:, None]
        K = correlation.matrix
        for b in _with_terms(structures):
            K[b] += scaled_terms[b] @ scaled_terms[b].T
        diagonal(K)[:] += ridge(x[:, prior.nugget], variances)
        likelihood = Likelihood(K, y)
        offsets = x - prior.means[structures]
        prior_gradient = (prior.precisions[structures] @ offsets[..., None])[..., 0]
        value = (
            likelihood.value
            - log_slope(y, bend) @ self.interior
            + np.vecdot(prior_gradient, offsets) / 2
        )
        return _Evaluation(
            value, likelihood, correlation, scales, points, scaled_terms, y, prior_gradient
        )
