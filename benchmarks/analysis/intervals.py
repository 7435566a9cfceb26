"""95% intervals: Wilson's for a rate, and a paired bootstrap within cells for the rest.

A bootstrapped quantity is an array whose first entry is the observed value and whose other
entries are its replicates. Differences and ratios of such arrays stay paired.
"""

from dataclasses import dataclass
from functools import reduce
from statistics import NormalDist

import numpy as np

from benchmarks.analysis.choices import divide

REPLICATES = 2000
# With fewer designs in a cell, a bootstrap interval is too rough to rest a conclusion on.
MIN_DESIGNS = 5
_Z = NormalDist().inv_cdf(0.975)
_BLOCK = 50_000  # draws held in memory at once


@dataclass(frozen=True)
class Interval:
    """An observed value and its 95% limits, which are NaN where the data give none."""

    value: float
    low: float = np.nan
    high: float = np.nan

    def excludes(self, value: float) -> bool:
        """Whether there are limits and `value` lies outside them."""
        return bool(value < self.low or value > self.high)

    def columns(self, name: str) -> dict[str, float]:
        """Return the three numbers as a data frame's columns."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def wilson(rate: float, trials: int) -> Interval:
    """Return Wilson's score interval for a rate observed over `trials`."""
    shrinkage = _Z**2 / trials
    centre = (rate + shrinkage / 2) / (1 + shrinkage)
    half = np.sqrt(shrinkage * (rate * (1 - rate) + shrinkage / 4)) / (1 + shrinkage)
    return _rounded(rate, centre - half, centre + half)


def percentile(bootstrapped: np.ndarray) -> Interval:
    """Return the percentile interval of a bootstrapped quantity, where its replicates exist."""
    replicates = bootstrapped[1:][np.isfinite(bootstrapped[1:])]
    if len(replicates) < 0.975 * REPLICATES:
        return _rounded(bootstrapped[0])
    value, (low, high) = bootstrapped[0], np.quantile(replicates, [0.025, 0.975])
    # The replicates of a step function, such as a rank of averages, can all miss its value.
    return _rounded(value, min(low, value), max(high, value))


def _rounded(*numbers: float) -> Interval:
    # Round-off must not decide on which side of zero a limit lies.
    return Interval(*(round(float(number), 12) + 0.0 for number in numbers))


def bootstrap_sums(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Bootstrap each cell's sum of `values`, whose rows are trials sorted by cell.

    Returns shape (cells, 1 + REPLICATES, ...). A replicate draws n - 1 of a cell's n trials,
    since drawing n understates the variance by (n - 1) / n. One trial has NaN replicates.
    """
    flat = values.reshape(len(values), int(np.prod(values.shape[1:])))
    sums = np.zeros((len(counts), 1 + REPLICATES, flat.shape[1]))
    for cell, (count, end) in enumerate(zip(counts, counts.cumsum(), strict=True)):
        rows = flat[end - count : end]
        sums[cell, 0] = rows.sum(axis=0)
        if count == 1:
            sums[cell, 1:] = np.nan
        elif count > 1:
            sums[cell, 1:] = _resampled_sums(rows, np.random.default_rng(cell))
    return sums.reshape(len(counts), 1 + REPLICATES, *values.shape[1:])


def _resampled_sums(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    count, step = len(rows), max(1, _BLOCK // len(rows))
    sums = []
    for start in range(0, REPLICATES, step):
        block = min(step, REPLICATES - start)
        drawn = rng.integers(count, size=(block, count - 1)) + count * np.arange(block)[:, None]
        times = np.bincount(drawn.ravel(), minlength=block * count).reshape(block, count)
        sums.append(times @ rows)
    return np.concatenate(sums) * (count / (count - 1))


class BootstrappedMeans:
    """Means of `values`, shape (trials, ...), over any set of cells. NaN is left out."""

    def __init__(self, values: np.ndarray, counts: np.ndarray) -> None:
        known = np.isfinite(values)
        if known.all():
            self._sums = bootstrap_sums(values, counts)
            self._counts = counts.reshape(-1, *[1] * values.ndim)
        else:
            both = bootstrap_sums(np.stack([np.where(known, values, 0), known], axis=-1), counts)
            self._sums, self._counts = both[..., 0], both[..., 1]

    def over(self, cells: np.ndarray) -> np.ndarray:
        """Return the bootstrapped mean over the trials of `cells`."""
        return divide(
            reduce(np.add, (self._sums[c] for c in cells)), self._counts[cells].sum(axis=0)
        )
