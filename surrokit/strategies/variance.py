"""Runs that make the model more accurate, by integrated variance reduction (Cohn, 1996).

With C the posterior covariance on a cloud of rows, and n the noise, a run at row i lowers the
variance at row j by C_ij^2 / (C_ii + n), whatever its response. The next run has the largest sum
of these, and C then loses that run's part.
"""

import numpy as np
from scipy.linalg import blas
from scipy.spatial.distance import cdist

from surrogates.arrays import Array
from surrogates.gp.process import Process
from surrokit.strategies.situation import Situation

CLOUD = 700  # rows over which the variance is summed
FACES = 300  # further candidates, many of them on the ends of the ranges
CALM = 0.25  # of the usual variance is kept where nearby runs brought no surprise


def variance_reduction(situation: Situation, count: int) -> Array:
    """Return the runs that most lower the summed variance of all responses."""
    cloud = situation.draw(max(CLOUD, 2 * count))
    rows = np.vstack([cloud, situation.draw(FACES, beyond=0.2)])
    # Accuracy matters where runs succeed, and any limits are kept.
    success = np.exp(situation.log_success(rows))
    wanted = ((success > 0) * np.exp(situation.within_limits()(rows)))[: len(cloud)]
    varying = {n: belief for n, belief in situation.beliefs.items() if np.nanstd(belief.y) > 0}
    laws = [_linearised(situation.processes(n), rows, np.nanstd(b.y)) for n, b in varying.items()]
    is_open = (success > 0) & situation.is_new(rows)
    chosen: list[np.intp] = []
    while len(chosen) < count and is_open.any():
        gains = sum(
            wanted @ C[: len(cloud)] ** 2 / (C.diagonal().clip(0) + noise) for C, noise in laws
        )
        best = np.where(is_open, gains * success, -1).argmax()
        for C, noise in laws:
            column = C[best] / np.sqrt(max(C[best, best], 0) + noise[best])
            blas.dger(-1.0, column, column, a=C.T, overwrite_a=1)
        chosen.append(best)
        is_open &= (rows != rows[best]).any(axis=1)
    return rows[chosen]


def _linearised(processes: list[Process], rows: Array, unit: np.floating) -> tuple[Array, Array]:
    """Return the covariance and the noise of one Gaussian that stands for the whole posterior."""
    covariance, noise, medians = np.zeros((len(rows),) * 2), np.zeros(len(rows)), []
    for process in processes:
        own, mean = process.covariance(rows), process.mean(rows)
        step = np.sqrt(own.diagonal().clip(0)) + 1e-9 * (1 + np.abs(mean))
        slopes = np.sqrt(process.weight) * process.slope(mean, step) / unit
        slopes *= _roughness(process, rows)
        own *= slopes
        own *= slopes[:, None]
        covariance += own
        noise += slopes**2 * process.noise
        medians.append(process.respond(mean) / unit)
    weights = np.array([process.weight for process in processes])
    disagreement = np.sqrt(weights)[:, None] * (medians - weights @ medians)
    covariance += disagreement.T @ disagreement
    # Rounding must not make a row that is all but known look informative.
    return covariance, noise + 1e-6 * np.abs(covariance.diagonal()).mean() + 1e-30


def _roughness(process: Process, rows: Array) -> Array:
    """Scale the deviation by how much nearby runs surprised the process, which cannot itself."""
    points, surprises = process.surprises()
    squares = surprises**2 / (np.mean(surprises**2) or 1.0)
    weights = np.maximum(cdist(process.encode(rows), points), 1e-9) ** -4.0
    return np.sqrt(CALM + weights @ squares / weights.sum(axis=1))
