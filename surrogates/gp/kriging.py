"""Ordinary Kriging (Sacks, Welch, Mitchell and Wynn, 1989).

With R the correlations among the rows, r those with a new point and m the fitted constant:

    prediction = m + r' inv(R) (y - m)
    variance   = s^2 (1 - r' inv(R) r + (1 - 1' inv(R) r)^2 / 1' inv(R) 1)
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from surrogates.arrays import Array, blocks
from surrogates.base import (
    MAX_TUNING_ROWS,
    ProbabilisticSurrogate,
    check_ridge,
    tuning_rows,
    unit_range,
)
from surrogates.box import UnitBox
from surrogates.closed_forms import Smoother
from surrogates.gp.calibration import Calibration, held_out_factor
from surrogates.gp.columns import Columns
from surrogates.gp.kriging_search import JITTER, KrigingSearch
from surrogates.gp.process import Process
from surrogates.kernel.expansion import Expansion, KernelBasis
from surrogates.kernel.functions import CORRELATIONS
from surrogates.protocol import Uncertainty
from surrogates.sites import replicate_variance

MIN_THETA = 1e-6


@dataclass(eq=False, repr=False)
class Kriging(ProbabilisticSurrogate):
    """Kriging with a constant trend and one length scale per input, by maximum likelihood.

    With r^2 = sum(theta_j (u_j - u'_j)^2) in the unit box, `kernel` is "gaussian", exp(-r^2), or
    "matern52". `nugget` is the noise variance over the process variance, or "auto" to fit it; at
    0 the model interpolates. `theta`, a number or one per input, fixes the length scales.
    `theta_bounds`, a pair, limits their search instead; as in DACE and smt, it applies to inputs
    of unit standard deviation. `bounds`, shape (d, 2), fixes the unit box. `random_state` picks
    the rows to tune on when there are over 1,000. `factors` marks the 0/1 columns of each
    category, as `with_categories` sets it. After fitting, see `theta_` and `nugget_`.
    """

    kernel: str = "gaussian"
    nugget: float | Literal["auto"] = 0.0
    theta: ArrayLike | None = None
    theta_bounds: tuple[float, float] | None = None
    bounds: ArrayLike | None = None
    random_state: int | None = 0
    factors: Sequence[int] | None = None

    @property
    def theta_(self) -> Array:
        """The theta of each input, 0 for a constant one."""
        theta = np.zeros(self.n_features_in_)
        theta[self.box_.varying] = self.solution_.basis.scales**2
        return theta

    @property
    def nugget_(self) -> float:
        """The nugget in use."""
        return max(self.solution_.ridge - JITTER, 0.0)

    @cached_property
    def calibration_(self) -> Calibration:
        """What mends the deviations. It takes refits, so it waits until one is asked for."""
        X, y = self._sample
        noise = replicate_variance(self.box_.scale(X), y) if self._interpolates() else 0.0
        factor = held_out_factor(self._fit_each, X, y, noise) if self._tunes() else 1.0
        return Calibration(factor, noise)

    def posterior(self) -> list[Process]:
        """Return the one process, with its calibrated variance."""
        fit, calibration = self.solution_, self.calibration_
        variance = fit.process_variance * max(calibration.factor, 0.1) ** 2
        ridge = fit.ridge + calibration.noise / (variance or 1.0)
        return [
            Process(1.0, fit, replace(fit, process_variance=variance, ridge=ridge), self.box_.scale)
        ]

    def frozen(self) -> Self:
        """Return an unfitted copy that keeps the tuned length scales and nugget."""
        if not self._tunes():
            return clone(self)
        tuned = {"theta": self.theta_, "nugget": self.nugget_, "bounds": self.box_.bounds}
        return clone(self).set_params(**tuned)

    def _check_parameters(self) -> None:
        if self.kernel not in CORRELATIONS:
            raise ValueError(f'kernel must be "gaussian" or "matern52", not {self.kernel!r}')
        check_ridge("nugget", self.nugget)
        if self.theta_bounds is not None:
            limits = np.asarray(self.theta_bounds, dtype=float)
            if limits.shape != (2,) or not 0 < limits[0] <= limits[1] < np.inf:
                raise ValueError(
                    f"theta_bounds must be a positive lower and upper limit, not {limits}"
                )

    def _after_fit(self, X: Array, y: Array) -> None:
        self._sample = X.copy(), y.copy()
        self.__dict__.pop("calibration_", None)

    def _uncertainty(self, solution: Expansion, points: Array, level: float) -> Uncertainty:
        mean, std = solution.predict_with_std(points)
        return Uncertainty.normal(mean, self.calibration_(std), level)

    def _interpolates(self) -> bool:
        return self.nugget == 0

    def _tunes(self) -> bool:
        return self.theta is None or self.nugget == "auto"

    def _fixed_theta(self, box: UnitBox) -> Array:
        theta = np.asarray(1.0 if self.theta is None else self.theta, dtype=float)
        if theta.shape not in ((), box.lower.shape) or not ((theta >= 0) & (theta < np.inf)).all():
            raise ValueError(f"theta must be a number from 0 up, or one per input, not {theta}")
        return np.broadcast_to(theta, box.lower.shape)[box.varying]

    def _theta_limits(self, points: Array, box: UnitBox) -> tuple[Array, Array]:
        ones = np.ones_like(points[:, 0])
        if self.theta is not None:
            fixed = ones * np.maximum(self._fixed_theta(box), 1e-300)
            return fixed, fixed
        if self.theta_bounds is None:
            # At the upper limit, even neighbours along one input are all but uncorrelated.
            return MIN_THETA * ones, 4.0 * points.shape[1] ** 2 * ones
        variance = np.maximum(points.var(axis=1, ddof=1), 1e-12)
        return self.theta_bounds[0] / variance, self.theta_bounds[1] / variance

    def _tune(self, samples: list[tuple[Array, Array]], box: UnitBox) -> list[tuple[Array, float]]:
        """Return theta and the nugget for each of several samples of one shape."""
        nugget = None if self.nugget == "auto" else float(self.nugget)
        if not self._tunes() or len(samples[0][1]) == 1:
            return [(self._fixed_theta(box), nugget or 0.0)] * len(samples)
        subsets = [tuning_rows(*sample, MAX_TUNING_ROWS, self.random_state) for sample in samples]
        tuned: list[tuple[Array, float]] = []
        columns = Columns.within(self.factors, box)
        for batch in blocks(len(subsets), len(subsets[0][1]) ** 2):
            points, y = (np.array(arrays) for arrays in zip(*subsets[batch], strict=True))
            points -= points.mean(axis=1, keepdims=True)
            search = KrigingSearch(self.kernel, points, unit_range(y) - 0.5, nugget, columns)
            tuned += zip(*search.run(*self._theta_limits(points, box)), strict=True)
        return tuned

    def _solve_each(self, samples: list[tuple[Array, Array]], box: UnitBox) -> list[Expansion]:
        return [
            Expansion.solve(KernelBasis(self.kernel, points, np.sqrt(theta)), y, JITTER + nugget)
            for (points, y), (theta, nugget) in zip(samples, self._tune(samples, box), strict=True)
        ]

    def _smoother(self, points: Array, y: Array, box: UnitBox) -> Smoother | None:
        if self._tunes():
            return None
        basis = KernelBasis(self.kernel, points, np.sqrt(self._fixed_theta(box)))
        return basis.smoother(y, JITTER + float(self.nugget))
