"""A Bayesian average of Gaussian processes.

Each structure k sits at the mode t of its posterior, with Hessian H. Laplace's method (Rasmussen
and Williams, 2006, section 5.2) gives its evidence, and the weight follows:

    log E_k = log p(y | t) + log p(t) - 1/2 log det(H / 2 pi)
    w_k ~ E_k^(1 / TEMPERATURE)
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from surrogates.arrays import Array
from surrogates.base import MAX_TUNING_ROWS, ProbabilisticSurrogate, tuning_rows, unit_range
from surrogates.box import UnitBox
from surrogates.gp.columns import Columns
from surrogates.gp.composite import CompositeBasis
from surrogates.gp.mixture import Member, Mixture
from surrogates.gp.posterior import Mode, Posterior, ridge
from surrogates.gp.prior import STRUCTURES, prior_for
from surrogates.gp.process import Process
from surrogates.gp.warp import InverseWarp, warp
from surrogates.kernel.expansion import Expansion, KernelBasis
from surrogates.protocol import Uncertainty
from surrogates.threads import one_thread
from surrogates.validation import query_data

MAX_INPUTS = 200
SEARCH_ROWS = 250  # structures are compared on this many rows, and the best refined on more
# No structure is exactly right, so evidence counts half.
TEMPERATURE = 2.0
MIN_WEIGHT = 0.02
HOPELESS = 8.0  # a deficit in log evidence
# Modes understate uncertainty, the more so the more parameters each row has had to determine.
WIDENING = 2.0


@dataclass(eq=False, repr=False)
class GPAverage(ProbabilisticSurrogate):
    """An average of Gaussian processes, weighted by their evidence. It needs no tuning.

    The processes have a Gaussian or a Matern-5/2 kernel and a noise term, and some have
    warped inputs and responses, a slanted axis or polynomial terms.
    `bounds`, shape (d, 2), fixes the unit box. `random_state` picks the rows to tune on when there
    are over 250. `like` is for `frozen`: the members whose hyperparameters to keep.
    `factors` marks the 0/1 columns of each category, as `with_categories` sets it.
    """

    bounds: ArrayLike | None = None
    random_state: int | None = 0
    like: Mixture | None = None
    factors: Sequence[int] | None = None

    @one_thread()
    def sample_y(self, X: ArrayLike, n_samples: int = 1, random_state: int | None = 0) -> Array:
        """Draw functions from the posterior and return them at `X`, shape (m, n_samples)."""
        queries, rng = query_data(self, X), np.random.default_rng(random_state)
        return self.solution_.draw(self.box_.scale(queries), n_samples, rng).T

    def posterior(self) -> list[Process]:
        """Return a process for each member."""
        mixture = self.solution_
        low, span = mixture.low, mixture.span or 1.0
        return [
            Process(
                weight, m.expansion, m.expansion, self.box_.scale, m.unwarp, m.unwarp.undo
            ).behind(respond=lambda share: low + span * share, latent=lambda y: (y - low) / span)
            for m, weight in zip(mixture.members, mixture.weights, strict=True)
        ]

    def size_refusal(self, rows: int, inputs: int) -> str | None:
        """Say why a table of this size is past the model's limit, if it is."""
        if inputs > MAX_INPUTS:
            return f"GPAverage serves at most {MAX_INPUTS} inputs, and there are {inputs:,}"
        return super().size_refusal(rows, inputs)

    def frozen(self) -> Self:
        """Return an unfitted copy that keeps the members' hyperparameters and weights."""
        # replace() drops any cached factorisation, which each clone would otherwise copy.
        members = tuple(replace(m, expansion=replace(m.expansion)) for m in self.solution_.members)
        like = replace(self.solution_, members=members)
        return clone(self).set_params(like=like, bounds=self.box_.bounds)

    def _uncertainty(self, solution: Mixture, points: Array, level: float) -> Uncertainty:
        return solution.uncertainty(points, level)

    def _solve_each(self, samples: list[tuple[Array, Array]], box: UnitBox) -> list[Mixture]:
        if self.like is not None:
            return [_resolve(self.like, points, y) for points, y in samples]
        return [self._solve(points, y, Columns.within(self.factors, box)) for points, y in samples]

    def _solve(self, points: Array, y: Array, columns: Columns) -> Mixture:
        low, span, shares = float(y.min()), float(np.ptp(y)), unit_range(y)
        if span == 0:
            flat = KernelBasis("gaussian", points[:1], np.ones(points.shape[1]))
            constant = Member(Expansion.solve(flat, shares[:1], 1.0), InverseWarp.bounded(0.0))
            return Mixture((constant,), np.ones(1), low, 0.0)
        modes = self._modes(points, shares, columns)
        evidence = np.array([mode.log_evidence for mode in modes])
        weights = np.exp((evidence - evidence.max()) / TEMPERATURE)
        kept = np.flatnonzero(weights > MIN_WEIGHT * weights.sum())
        members = tuple(_member(modes[k], points, shares, columns) for k in kept)
        return Mixture(members, weights[kept] / weights[kept].sum(), low, span)

    def _modes(self, points: Array, y: Array, columns: Columns) -> list[Mode]:
        few = tuning_rows(points, y, SEARCH_ROWS, self.random_state)
        modes = Posterior("gaussian", *few, columns).search()
        # The rougher kernel starts from those modes that are still in the running.
        leading = max(mode.log_evidence for mode in modes)
        modes += Posterior("matern52", *few, columns).resume(
            [mode for mode in modes if mode.log_evidence >= leading - HOPELESS]
        )
        if len(y) <= SEARCH_ROWS:
            return modes
        best = max(modes, key=lambda mode: mode.log_evidence)
        many = tuning_rows(points, y, MAX_TUNING_ROWS, self.random_state)
        return Posterior(best.kernel, *many, columns).resume([best])


def _member(mode: Mode, points: Array, y: Array, columns: Columns) -> Member:
    prior, x = prior_for(columns), mode.parameters
    variances = np.exp(prior.to_log_variances @ x[prior.polynomial])
    if not STRUCTURES[mode.structure].polynomial:
        variances = variances[:0]
    scales, bend = np.exp(0.5 * x[prior.theta])[columns.owners], x[prior.response_bend].item()
    bends = x[prior.bends][columns.owners]
    basis = CompositeBasis(mode.kernel, points, scales, bends, x[prior.slant], variances, columns)
    expansion = Expansion.solve(basis, warp(y, bend), ridge(x[prior.nugget], variances).item())
    widened = expansion.process_variance * (1 + WIDENING * (1 + mode.freedom) / len(y)) ** 2
    return Member(replace(expansion, process_variance=widened), InverseWarp.bounded(bend))


def _resolve(mixture: Mixture, points: Array, y: Array) -> Mixture:
    """Fit the members of `mixture` to other rows, tuning nothing."""
    shares = (y - mixture.low) / (mixture.span or 1.0)
    members = []
    for member in mixture.members:
        old = member.expansion
        new = Expansion.solve(
            replace(old.basis, points=points), warp(shares, member.unwarp.bend), old.ridge
        )
        members.append(Member(replace(new, process_variance=old.process_variance), member.unwarp))
    return replace(mixture, members=tuple(members))
