"""95% intervals: Wilson's for a rate, and a paired bootstrap of functions and trials.

A bootstrapped quantity is an array whose first entry is the observed value and whose other
entries are its replicates. Differences and ratios of such arrays stay paired.
"""

from dataclasses import dataclass
from functools import lru_cache, reduce
from statistics import NormalDist

import numpy as np

from benchmarks.analysis.choices import divide

REPLICATES = 2000
# With fewer to redraw, a bootstrap interval is too rough to rest a conclusion on.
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

    def widened(self, other: "Interval") -> "Interval":
        """Return the same value, with limits that hold those of `other` too."""
        return Interval(self.value, np.fmin(self.low, other.low), np.fmax(self.high, other.high))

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


def bootstrap_sums(rows: np.ndarray, seed: int) -> np.ndarray:
    """Bootstrap the sum of a cell's `rows`, which are trials. Returns shape (1 + REPLICATES, ...).

    A replicate draws n - 1 of the n trials, since drawing n understates the variance by
    (n - 1) / n. One trial has NaN replicates.
    """
    flat = rows.reshape(len(rows), int(np.prod(rows.shape[1:])))
    sums = np.tile(flat.sum(axis=0), (1 + REPLICATES, 1))
    if len(rows):
        sums[1:] = _resampled_sums(flat, np.random.default_rng(seed)) if len(rows) > 1 else np.nan
    return sums.reshape(1 + REPLICATES, *rows.shape[1:])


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
    """Means of `values`, shape (trials, ...), over any set of cells. NaN is left out.

    The trials are sorted by cell, and `counts` says how many each cell has.
    """

    def __init__(self, values: np.ndarray, counts: np.ndarray) -> None:
        known = np.isfinite(values)
        cells = np.split(np.stack([np.where(known, values, 0.0), known], 1), counts.cumsum()[:-1])
        # Only a few are kept, as a large study's replicates would fill the memory.
        self._sums = lru_cache(maxsize=64)(lambda cell: bootstrap_sums(cells[cell], cell))

    def over(self, cells: np.ndarray, units: np.ndarray | None = None) -> np.ndarray:
        """Return the bootstrapped mean over the trials of `cells`.

        `units` codes the cells 0, 1, ... by function. A replicate then draws all but one of the
        functions, with replacement, and redraws the trials of each drawn one.
        """
        if units is None:
            total = reduce(np.add, map(self._sums, cells))
        else:
            count = units.max() + 1
            rng = np.random.default_rng(count)
            drawn = rng.integers(count, size=(REPLICATES, count - 1))
            total = np.zeros_like(self._sums(cells[0]))
            for unit in range(count):
                parts = map(self._sums, cells[units == unit])
                sums = reduce(np.add, (np.where(np.isnan(part), part[0], part) for part in parts))
                total[0] += sums[0]
                times = (drawn == unit).sum(axis=1)
                for again in range(times.max()):
                    wanting = 1 + np.flatnonzero(times > again)
                    total[wanting] += sums[1 + rng.integers(REPLICATES, size=len(wanting))]
        return divide(total[:, 0], total[:, 1])
