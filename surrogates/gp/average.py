"""An average of Gaussian processes.

`prior` lists their structures, `posterior` tunes each, `candidate` weighs them, `averaging` puts
those steps together, and `mixture` is the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from surrogates.arrays import Array
from surrogates.base import ProbabilisticSurrogate
from surrogates.box import UnitBox
from surrogates.gp.averaging import Averaging
from surrogates.gp.columns import Columns
from surrogates.gp.mixture import Member, Mixture
from surrogates.gp.process import Process
from surrogates.gp.warp import warp
from surrogates.kernel.expansion import Expansion
from surrogates.protocol import Uncertainty
from surrogates.threads import one_thread
from surrogates.validation import query_data

MAX_INPUTS = 200


@dataclass(eq=False, repr=False)
class GPAverage(ProbabilisticSurrogate):
    """An average of Gaussian processes, weighted by how well they predict. It needs no tuning.

    Each has a smooth or a rough kernel and a noise term, and some have warped inputs and
    responses, a slanted axis or polynomial terms. A gross outlier is left out.
    `bounds`, shape (d, 2), fixes the unit box. `random_state` picks the rows to tune on when there
    are over 200. `like` is for `frozen`: the members whose hyperparameters to keep.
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
        averaging = Averaging(Columns.within(self.factors, box), self.random_state)
        return [averaging.solve(points, y) for points, y in samples]


def _resolve(mixture: Mixture, points: Array, y: Array) -> Mixture:
    """Fit the members of `mixture` to other rows, tuning nothing."""
    if mixture.outliers is not None:
        rows = np.column_stack([points, y])[:, None]
        kept = np.isclose(rows, mixture.outliers, 1e-12, 0).all(axis=2).sum(axis=1) == 0
        points, y = points[kept], y[kept]
    shares = (y - mixture.low) / (mixture.span or 1.0)
    members = []
    for member in mixture.members:
        old = member.expansion
        new = Expansion.solve(
            replace(old.basis, points=points), warp(shares, member.unwarp.bend), old.ridge
        )
        members.append(Member(replace(new, process_variance=old.process_variance), member.unwarp))
    return replace(mixture, members=tuple(members))
