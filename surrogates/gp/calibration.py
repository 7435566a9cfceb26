"""Making a Gaussian process's deviations as large as its errors are.

Length scales fitted to few rows suit those rows too well, so the textbook deviation is too small.
As in normalised conformal prediction, the factor that mends it is a quantile of
|held-out residual| / deviation, from folds that are each tuned afresh.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from surrogates.arrays import Array
from surrogates.box import UnitBox
from surrogates.protocol import normal_quantile
from surrogates.sites import site_labels

LEVEL = 0.9
FOLDS = 10
AMPLE_RESIDUALS = 200  # further folds would cost a fit each, and hardly move the quantile
FEWEST_SITES = 4

FitEach = Callable[[list[tuple[Array, Array]]], list[tuple[UnitBox, Any]]]


@dataclass(frozen=True)
class Calibration:
    """A deviation s becomes sqrt((`factor` s)^2 + `noise`)."""

    factor: float = 1.0
    noise: float = 0.0

    def __call__(self, std: Array) -> Array:
        return np.sqrt((self.factor * std) ** 2 + self.noise)


def held_out_factor(fit_each: FitEach, X: Array, y: Array, noise: float) -> float:
    """Return the factor with which intervals hold the share `LEVEL` of the held-out responses."""
    sites = site_labels(X)
    if sites.max() + 1 < FEWEST_SITES or np.ptp(y) == 0:
        return 1.0
    fold_of = np.random.default_rng(0).permutation(sites.max() + 1)[sites] % FOLDS
    count = min(fold_of.max() + 1, -(-AMPLE_RESIDUALS * FOLDS // len(y)))
    folds = [fold_of == fold for fold in range(count)]
    fits = fit_each([(X[~fold], y[~fold]) for fold in folds])
    ratios = []
    for fold, (box, solution) in zip(folds, fits, strict=True):
        mean, std = solution.predict_with_std(box.scale(X[fold]))
        needed = np.sqrt(np.maximum(((y[fold] - mean) / normal_quantile(LEVEL)) ** 2 - noise, 0.0))
        ratios.append(needed[std > 0] / std[std > 0])
    if not len(pooled := np.concatenate(ratios)):
        return 1.0
    # Weibull's positions, k / (n + 1), are the chances that a new ratio falls below each.
    return float(np.quantile(pooled, LEVEL, method="weibull"))
