"""Folds for runs as people collect them, such that the error describes new points of the region.

Held out alone, a row with a near twin is predicted by that twin, and a crowd of rows around an
optimum outvotes the rest of the region. So near rows leave together, and count once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Self

import numpy as np

from surrogates import UnitBox
from surrogates.arrays import Array, Indices, Mask, rows_by_label
from surrogates.gp.columns import Columns
from surrogates.kernel.system import orthonormal_basis
from surrogates.polynomial.prs import monomials
from surrogates.sites import (
    in_order_of_appearance,
    label_points,
    label_runs,
    merge_sites,
    single_linkage,
)

NEAR = 0.25  # of the design's spacing, n^(-1/d) in the unit box
WIDEST = 0.4  # of an input's range: a longer chain of near rows is a sweep, not a point
HIGH_LEVERAGE = 0.9
MOST_QUADRATIC_TERMS = 200


@dataclass(frozen=True)
class Clusters:
    """Three labels for each row.

    Rows of one of the `points` count once. Rows of one of the `parts` leave together: that is all
    of a point, or one replicate of it. The rows that are `kept` are never held out.
    """

    points: Indices
    parts: Indices
    kept: Mask

    @classmethod
    def find(cls, X: Array, y: Array, factors: Sequence[int] | None = None) -> Self:
        """Find the clusters. The responses serve only to tell a replicate from a copy.

        `factors` is 0 or more for the 0/1 columns of categories, as in `Encoding`.
        """
        box = UnitBox.around(X)
        unit, columns = box.scale(X), Columns.within(factors, box)
        is_level = columns.is_level
        sites, runs = label_points(unit), label_runs(unit, y)
        if sites.any() and is_level.all() and sites.max() + 1 == columns.ties.sum(axis=0).prod():
            # Every combination of levels was run, so a new run can only be a replicate.
            return cls(runs, runs, np.zeros(len(y), dtype=bool))
        # Parts that sum to a constant, or an input derived from others, span fewer dimensions.
        spreads = np.linalg.svd((unit - unit.mean(axis=0))[:, ~is_level], compute_uv=False)
        dimensions = int(np.sum(spreads > 0.01 * spreads.max(initial=0.0)))
        per_combination = (sites.max() + 1) / (label_points(unit[:, is_level]).max() + 1)
        spacing = per_combination ** (-1 / max(dimensions, 1))
        points = _compact_clusters(unit, NEAR * spacing) if sites.any() else sites
        # A point that was run more often than most, such as a composite design's centre, holds
        # the design together. Its replicates leave one at a time.
        runs_at, sites_at = (_distinct_in(points, labels) for labels in (runs, sites))
        is_replicated = (sites_at == 1) & (runs_at > np.quantile(runs_at, 0.75, method="lower"))
        parts = np.where(is_replicated[points], len(y) + runs, points)
        centre = _indispensable_centre(merge_sites(unit, y, points)[0], NEAR * spacing)
        return cls(points, in_order_of_appearance(parts), (centre & ~is_replicated)[points])


def _compact_clusters(unit: Array, radius: float) -> Indices:
    """Single linkage, with half the radius within any chain that reaches far across the box."""
    labels = single_linkage(unit, radius)
    for rows in rows_by_label(labels.copy()):
        if len(rows) > 1 and np.ptp(unit[rows], axis=0).max() > WIDEST:
            labels[rows] = labels.max() + 1 + _compact_clusters(unit[rows], radius / 2)
    return in_order_of_appearance(labels)


def _distinct_in(points: Indices, labels: Indices) -> Indices:
    return np.bincount(np.unique(points * len(labels) + labels) // len(labels))


def _indispensable_centre(points: Array, radius: float) -> Mask:
    """Mark the centre, if the other points cannot determine a quadratic without it.

    The outer points of composite and Box-Behnken designs lie on a sphere, or nearly so. Predicting
    the centre from them says nothing of the model that is fitted with it.
    """
    count, inputs = points.shape
    is_centre = np.linalg.norm(points - 0.5, axis=1) < radius / 2
    if not is_centre.any() or comb(inputs + 2, 2) > MOST_QUADRATIC_TERMS:
        return np.zeros(count, dtype=bool)
    basis, _ = orthonormal_basis(np.column_stack([np.ones(count), monomials(points, 2)]))
    leverage = (basis**2).sum(axis=1)
    return is_centre & (leverage > HIGH_LEVERAGE) & (np.median(leverage) < HIGH_LEVERAGE)
