"""The posterior of `GPAverage`'s hyperparameters: its mode and evidence for each structure.

At the mode t, with Hessian H, Laplace's method (Rasmussen and Williams, 2006, section 5.2) gives

    log evidence = log p(y | t) + log p(t) - 1/2 log det(H / 2 pi)
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surrogates.arrays import Array, Indices, blocks
from surrogates.gp.columns import Columns
from surrogates.gp.composite import coordinates, terms
from surrogates.gp.correlations import Correlations
from surrogates.gp.kriging_search import JITTER
from surrogates.gp.likelihood import Likelihood
from surrogates.gp.newton import Objective, minimise
from surrogates.gp.prior import STRUCTURES, prior_for
from surrogates.gp.sparse import SparseTerms
from surrogates.gp.warp import log_slope, log_slope_derivative, warp, warp_derivative
from surrogates.kernel.functions import diagonal

THETA_SHIFTS = np.array([-1.5, 0.0, 1.5, 3.0])
START_LOG_NUGGET = -9.0
LATENT_START = 0.7
TOLERANCE = 0.2
TOLERANCE_A_ROW = 0.006  # a gain of this much for each row is one of 0.6% in error
PACE_STEPS, CATCHING_UP = 2, 10.0
SEARCH_STEPS, RESUMED_STEPS = 30, 6


@dataclass(frozen=True)
class Mode:
    """The most probable parameters of one structure.

    `freedom` is the number of parameters that the data, and not the prior, have determined.
    `value` is the negative log posterior there.
    """

    structure: int
    parameters: Array
    log_evidence: float
    freedom: float
    value: float
    sparse: SparseTerms | None


@dataclass(frozen=True)
class _Evaluation:
    value: Array
    likelihood: Likelihood
    correlation: Correlations
    scales: Array
    warped_points: Array
    scaled_terms: dict[int, Array]
    warped_y: Array
    prior_gradient: Array


def ridge(log_nugget: Array, variances: Array) -> Array:
    """Return the nugget, plus the rounding error of a kernel with these terms' variances."""
    return np.exp(log_nugget) + JITTER * (1 + variances.sum(axis=-1, keepdims=True))


class _Race:
    """An objective that reports no slope for a problem that is not worth another step.

    That is one that has had its `steps`, or that is behind the leader and not catching up.
    The leader may be an earlier problem, whose value is `to_beat`.
    """

    def __init__(self, objective: Objective, count: int, steps: int, to_beat: float) -> None:
        self.to_beat = to_beat
        self.objective, self.steps, self.history = objective, steps, [np.full(count, np.inf)]

    def __call__(self, which: Indices, x: Array) -> tuple[Array, Array, Array]:
        value, gradient, hessian = self.objective(which, x)
        best = self.history[-1].copy()
        best[which] = np.minimum(best[which], value)
        self.history.append(best)
        if len(self.history) > self.steps:
            gradient[:] = 0.0
        elif len(self.history) > PACE_STEPS + 1:
            pace = self.history[-1 - PACE_STEPS] - best
            gradient[(best - min(best.min(), self.to_beat) > CATCHING_UP * pace)[which]] = 0.0
        return value, gradient, hessian


class Posterior:
    """The negative log posterior, given `points` and responses `y` in [0, 1].

    The structure with `sparse` terms needs them, and then they are the only terms.
    """

    def __init__(
        self, points: Array, y: Array, columns: Columns, sparse: SparseTerms | None = None
    ) -> None:
        self.points, self.y, self.columns, self.sparse = points, y, columns, sparse
        self.prior = prior_for(columns)
        self.terms, self.to_log_variances = terms(points, columns), self.prior.to_log_variances
        if sparse:
            self.terms = sparse.at(points)
            self.to_log_variances = np.zeros((len(sparse.sizes), self.to_log_variances.shape[1]))
            self.to_log_variances[:, -1] = 1.0
        own = np.arange(points.shape[1])
        self.moved = np.concatenate([own, own, len(own) + columns.axes])
        # The warp is anchored at the extreme responses, so they say nothing about its bend.
        self.interior = ((y > y.min()) & (y < y.max())).astype(float)

    def search(self, chosen: Sequence[int], rivals: Sequence[Mode] = ()) -> list[Mode]:
        """Find a mode for each of these structures, from the best of a few length scales.

        A search is cut short once it has no prospect of matching the others, or the `rivals`.
        """
        structures = np.array(chosen)
        starts = np.tile(self.prior.means[structures], (len(THETA_SHIFTS), 1, 1))
        starts[..., self.prior.theta] += THETA_SHIFTS[:, None, None]
        starts[..., self.prior.nugget] = START_LOG_NUGGET
        # A slanted axis starts along the steepest direction of a plane, and takes over from theta.
        slope = np.linalg.lstsq(self.points - self.points.mean(axis=0), self.y)[0]
        for k, structure in enumerate(STRUCTURES[each] for each in chosen):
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
        to_beat = min((mode.value for mode in rivals), default=np.inf)
        to_beat -= self.sparse.price if self.sparse else 0.0
        return self._climb(structures, starts[best, np.arange(len(best))], SEARCH_STEPS, to_beat)

    def resume(self, mode: Mode) -> Mode:
        """Find the mode near that of fewer rows."""
        return self._climb(np.array([mode.structure]), mode.parameters[None], RESUMED_STEPS)[0]

    def _climb(
        self, structures: Indices, starts: Array, steps: int, to_beat: float = np.inf
    ) -> list[Mode]:
        """Find the mode of each structure from its start, with Laplace's estimate of evidence."""
        lower, upper = (np.tile(x, (len(starts), 1)) for x in (self.prior.lower, self.prior.upper))
        race = _Race(lambda k, x: self.objective(structures[k], x), len(starts), steps, to_beat)
        tolerance = max(TOLERANCE, TOLERANCE_A_ROW * len(self.y))
        modes, values, hessians = minimise(race, starts, lower, upper, tolerance)
        evidence = self.prior.log_normalisers[structures] - values
        evidence -= 0.5 * np.linalg.slogdet(hessians)[1]
        from_prior = np.linalg.solve(hessians, self.prior.precisions[structures])
        freedom = modes.shape[1] - np.trace(from_prior, axis1=1, axis2=2)
        if self.sparse:
            evidence -= self.sparse.price
            freedom += len(self.sparse.sizes)
        found = zip(structures, modes, evidence, freedom, values, strict=True)
        return [Mode(*fields, self.sparse) for fields in found]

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
        term_traces = np.zeros((len(x), self.to_log_variances.shape[1]))
        term_products = np.zeros((len(x), len(self.y), term_traces.shape[1]))
        for b, scaled in at.scaled_terms.items():
            term_traces[b] = ((likelihood.root[b] @ scaled) ** 2).sum(
                axis=0
            ) @ self.to_log_variances
            term_weights = likelihood.weights[b] @ scaled
            term_products[b] = scaled @ (term_weights[:, None] * self.to_log_variances)
        # Moving the responses by dy acts on the fit like dK Qy = -2 dy, and the warp's Jacobian
        # takes the place of the trace.
        bend = x[:, prior.response_bend]
        dy = warp_derivative(self.y, at.warped_y, bend)
        jacobian = log_slope_derivative(at.warped_y, dy, bend) @ self.interior
        traces, products = at.correlation.sensitivity(likelihood, tangents, self.moved)
        gradient, information = likelihood.derivatives(
            (self._by_parameter(traces), self._by_parameter(products)),
            (term_traces, term_products),
            likelihood.nugget_sensitivity(np.exp(x[:, prior.nugget])),
            (-2 * jacobian[:, None], -2 * dy[..., None]),
        )
        return at.value, gradient + at.prior_gradient, information + prior.precisions[structures]

    def _by_column(self, x: Array, part: slice) -> Array:
        return x[:, None, part][..., self.columns.owners]

    def _by_parameter(self, values: Array) -> Array:
        """Add up, along the last axis, what the columns that share a scale or a bend contribute."""
        if not self.columns.is_level.any():
            return values
        by_scale, by_bend, by_slant = np.split(values, 3, axis=-1)
        return np.concatenate([*map(self.columns.tied, (by_scale, by_bend)), by_slant], axis=-1)

    def _evaluate(self, structures: Indices, x: Array) -> _Evaluation:
        prior, bend = self.prior, x[:, self.prior.response_bend]
        scales = np.exp(0.5 * self._by_column(x, prior.theta))
        points, y = warp(self.points, self._by_column(x, prior.bends)), warp(self.y, bend)
        kinds = [STRUCTURES[structure] for structure in structures]
        correlation = Correlations(
            [kind.kernel for kind in kinds],
            coordinates(self.points, points, scales, x[:, prior.slant], self.columns),
        )
        K, scaled_terms = correlation.matrix, {}
        variances = np.exp(x[:, prior.polynomial] @ self.to_log_variances.T)
        variances *= self.sparse.sizes**2 if self.sparse else 1.0
        for b, kind in enumerate(kinds):
            if kind.polynomial or kind.sparse:
                scaled_terms[b] = self.terms * np.sqrt(variances[b])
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
