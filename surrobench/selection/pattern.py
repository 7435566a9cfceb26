"""Patterns in a design that change what a cross-validation error means.

Everything here sorts or counts columns, so time and memory grow like the table itself.
"""

from dataclasses import dataclass
from math import comb

import numpy as np

from surrogates import UnitBox, site_labels
from surrogates.polynomial.prs import monomials
from surrogates.space import Space

COMPOSITE_LEVELS = 5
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
class Pattern:
    """What the inputs look like. `levels` counts the different values of each.

    A design `for_quadratic`, such as a composite one, determines that and little more.
    """

    levels: np.ndarray
    for_quadratic: bool
    one_at_a_time: bool
    sweeps: Sweeps | None


def examine(X: np.ndarray, space: Space) -> Pattern:
    """Count levels, and look for one-at-a-time designs and sweeps."""
    sites = site_labels(X)
    _, first, sites = np.unique(sites, return_index=True, return_inverse=True)
    levels = np.column_stack([np.unique(column, return_inverse=True)[1] for column in X[first].T])
    several_vary = np.count_nonzero(levels.any(axis=0)) > 1
    one_at_a_time = several_vary and _is_one_at_a_time(levels)
    sweeps = None
    if several_vary and not one_at_a_time:
        sweeps = _longest_sweeps(levels, sites, space.columns("category"))
    counts = levels.max(axis=0) + 1
    for_quadratic = not space.levels and _is_for_quadratic(X[first], counts)
    return Pattern(counts, for_quadratic, bool(one_at_a_time), sweeps)


def _is_for_quadratic(sites: np.ndarray, levels: np.ndarray) -> bool:
    points = UnitBox.around(sites).scale(sites)
    terms = comb(points.shape[1] + 2, 2)
    if levels.max() > COMPOSITE_LEVELS or not terms < len(points) <= min(3 * terms, 1000):
        return False
    columns = monomials(points, 2)
    return np.linalg.matrix_rank(columns - columns.mean(axis=0), rtol=1e-8) == terms - 1


def _is_one_at_a_time(levels: np.ndarray) -> bool:
    base = [np.bincount(column).argmax() for column in levels.T]
    return bool(np.count_nonzero(levels != base, axis=1).max() <= 1)


def _longest_sweeps(levels: np.ndarray, sites: np.ndarray, categories: list[int]) -> Sweeps | None:
    # A row's hash is a sum over its columns, so leaving one column out is one subtraction.
    rng = np.random.default_rng(0)
    terms = [rng.integers(2**64, size=c.max() + 1, dtype=np.uint64)[c] for c in levels.T]
    total = np.sum(terms, axis=0, dtype=np.uint64)
    found = []
    for column, term in enumerate(terms):
        _, labels, lengths = np.unique(total - term, return_inverse=True, return_counts=True)
        in_sweeps = np.mean(lengths[labels] >= SHORTEST_SWEEP)
        if column not in categories and len(lengths) >= FEWEST_SWEEPS and in_sweeps >= 0.5:
            found.append(Sweeps(column, labels[sites]))
    return min(found, key=lambda sweeps: sweeps.count, default=None)
