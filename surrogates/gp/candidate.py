"""A process at its mode, fitted to all the rows, with what decides its weight in the average.

With Q the leading block of the inverse system and a = Q y, row i is predicted from the others as
y_i - a_i / Q_ii, with the variance sigma^2 / Q_ii (Dubrule, 1983). The weight of process k is

    w_k ~ (error_k (1 + OPTIMISM freedom_k / n))^(-POWER) * evidence_k^(1 / TEMPERATURE)

where the error is the RMSE of those predictions, in the response's own units.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from surrogates.arrays import Array
from surrogates.gp.columns import Columns
from surrogates.gp.composite import CompositeBasis
from surrogates.gp.mixture import Member
from surrogates.gp.posterior import Mode, ridge
from surrogates.gp.prior import STRUCTURES, prior_for
from surrogates.gp.sparse import SparseBasis
from surrogates.gp.warp import InverseWarp, log_slope, warp
from surrogates.kernel.expansion import Expansion

POWER = 4.0
# The hyperparameters have seen the held-out rows, the more so the more of them the data have set.
OPTIMISM = 3.0
# No structure is exactly right, and evidence rewards the noise's shape as well as the predictions.
TEMPERATURE = 8.0
TEMPERATE_ROWS = 100  # beyond, it rises with the rows, as held-out errors grow surer
MIN_WEIGHT = 0.03
# Modes understate uncertainty, the more so the more parameters each row has had to determine.
WIDENING = 1.5


@dataclass(frozen=True)
class Candidate:
    """`residuals` are those of leaving one out, and `log_densities` say how likely each row was."""

    mode: Mode
    member: Member
    residuals: Array
    log_densities: Array

    @classmethod
    def solve(cls, mode: Mode, points: Array, y: Array, columns: Columns) -> Self:
        """Fit the process to `y` in [0, 1]."""
        prior, x, rows = prior_for(columns), mode.parameters, len(y)
        basis, bend = _basis(mode, points, columns), x[prior.response_bend].item()
        system, warped = basis.system(ridge(x[prior.nugget], basis.variances).item()), warp(y, bend)
        weights, coefficients = system.solve(warped)
        variance = max(float(weights @ (warped - warped[0])) / rows, 0.0)
        widened = variance * (1 + WIDENING * (1 + mode.freedom) / rows) ** 2
        precisions = system.precisions
        held_out = warped - weights / precisions
        error = np.sqrt(np.mean((warped - held_out) ** 2)) * (1 + OPTIMISM * mode.freedom / rows)
        expansion = Expansion(basis, system.ridge, weights, coefficients, widened)
        member = Member(expansion, InverseWarp.bounded(bend, error))
        # Each row is judged by the variance of the others, so that an outlier cannot hide itself.
        squares = weights**2 / precisions
        others = np.maximum(variance - squares / rows, 1e-6 * variance) + 1e-300
        log_densities = log_slope(warped, np.array(bend)) - 0.5 * (
            np.log(2 * np.pi * others / precisions) + rows * np.log1p(squares / (rows * others))
        )
        return cls(mode, member, y - member.unwarp(held_out), log_densities)

    @property
    def error(self) -> float:
        """The mean squared residual."""
        return float(np.mean(self.residuals**2)) + 1e-300


def weigh(candidates: Sequence[Candidate], most: int | None = None) -> Array:
    """Return the weights. Those that are negligible, or not among the `most` largest, are 0."""
    rows = len(candidates[0].residuals)
    temperature = TEMPERATURE * max(1.0, rows / TEMPERATE_ROWS)
    scores = np.array(
        [
            each.mode.log_evidence / temperature
            - POWER * np.log(each.error**0.5 * (1 + OPTIMISM * each.mode.freedom / rows))
            for each in candidates
        ]
    )
    weights = np.exp(scores - scores.max())
    weights[weights < MIN_WEIGHT * weights.sum()] = 0.0
    weights[np.argsort(-weights)[most or len(weights) :]] = 0.0
    return weights / weights.sum()


def _basis(mode: Mode, points: Array, columns: Columns) -> CompositeBasis:
    prior, x, structure = prior_for(columns), mode.parameters, STRUCTURES[mode.structure]
    scales, bends = np.exp(0.5 * x[prior.theta])[columns.owners], x[prior.bends][columns.owners]
    stationary = structure.kernel, points, scales, bends, x[prior.slant]
    if mode.sparse:
        variances = np.exp(x[prior.sparse]) * mode.sparse.sizes**2
        return SparseBasis(*stationary, variances, columns, mode.sparse.degrees.astype(float))
    variances = np.exp(prior.to_log_variances @ x[prior.polynomial])
    return CompositeBasis(*stationary, variances if structure.polynomial else x[:0], columns)
