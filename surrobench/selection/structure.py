"""Patterns in a design that change what a cross-validation error means.

Everything here sorts or counts columns, so time and memory grow like the table itself.
"""

from dataclasses import dataclass

import numpy as np

from surrogates import site_labels

SHORTEST_SWEEP = 3
FEWEST_SWEEPS = 4


@dataclass(frozen=True)
class Sweeps:
    """Runs that share every input but `column`; `labels` names each row's sweep."""

    column: int
    labels: np.ndarray

    @property
    def count(self) -> int:
        """The number of sweeps."""
        return int(self.labels.max()) + 1


@dataclass(frozen=True)
class Structure:
    """What the inputs look like. `sites` is equal for rows that coincide."""

    sites: np.ndarray
    constant: np.ndarray
    one_at_a_time: bool
    sweeps: Sweeps | None

    @property
    def distinct(self) -> int:
        """The number of different points."""
        return len(np.unique(self.sites))

    @property
    def repeated(self) -> np.ndarray:
        """Mask of the rows whose inputs occur again in another row."""
        return np.bincount(self.sites)[self.sites] > 1


def examine(X: np.ndarray) -> Structure:
    """Look for repeated rows, constant inputs, one-at-a-time designs and sweeps."""
    sites = site_labels(X)
    _, first, sites = np.unique(sites, return_index=True, return_inverse=True)
    levels = np.column_stack([np.unique(column, return_inverse=True)[1] for column in X[first].T])
    constant = np.ptp(X, axis=0) == 0
    several_vary = np.count_nonzero(~constant) > 1
    one_at_a_time = several_vary and _is_one_at_a_time(levels)
    sweeps = _longest_sweeps(levels, sites) if several_vary and not one_at_a_time else None
    return Structure(sites, constant, bool(one_at_a_time), sweeps)


def _is_one_at_a_time(levels: np.ndarray) -> bool:
    base = [np.bincount(column).argmax() for column in levels.T]
    return bool(np.count_nonzero(levels != base, axis=1).max() <= 1)


def _longest_sweeps(levels: np.ndarray, sites: np.ndarray) -> Sweeps | None:
    # A row's hash is a sum over its columns, so leaving one column out is one subtraction.
    rng = np.random.default_rng(0)
    terms = [rng.integers(2**64, size=c.max() + 1, dtype=np.uint64)[c] for c in levels.T]
    total = np.sum(terms, axis=0, dtype=np.uint64)
    found = []
    for column, term in enumerate(terms):
        _, labels, lengths = np.unique(total - term, return_inverse=True, return_counts=True)
        in_sweeps = np.mean(lengths[labels] >= SHORTEST_SWEEP)
        if len(lengths) >= FEWEST_SWEEPS and in_sweeps >= 0.5:
            found.append(Sweeps(column, labels[sites]))
    return min(found, key=lambda sweeps: sweeps.count, default=None)
