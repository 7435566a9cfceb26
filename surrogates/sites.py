"""Sites: the distinct places in a design. Rows that coincide share one site."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from surrogates.arrays import Array, Indices
from surrogates.box import UnitBox

COINCIDENT = 1e-8


def site_labels(X: Array, bounds: ArrayLike | None = None) -> Indices:
    """Number the sites of `X` from 0 in order of appearance, and return each row's number."""
    return label_points(UnitBox.around(X, bounds).scale(X))


def label_points(points: Array) -> Indices:
    """Do the work of `site_labels` on points that are already in the unit box."""
    rows, inputs = points.shape
    if inputs == 0:
        return np.zeros(rows, dtype=np.intp)
    # Rows that lie apart along one direction cannot coincide, which settles most rows at once.
    direction = np.sqrt(np.arange(2.0, inputs + 2))
    shadows = points @ direction / np.sqrt(direction @ direction)
    order = shadows.argsort()
    close = np.diff(shadows[order]) <= COINCIDENT
    component = np.arange(rows)
    if not close.any():
        return component
    suspects = np.union1d(order[:-1][close], order[1:][close])
    # Exact repeats go first: many of them would make the list of close pairs quadratic.
    distinct, to_distinct = np.unique(points[suspects].round(10), axis=0, return_inverse=True)
    pairs = KDTree(distinct).query_pairs(COINCIDENT, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), pairs.T), shape=(len(distinct),) * 2)
    component[suspects] = rows + connected_components(links, directed=False)[1][to_distinct.ravel()]
    _, first_rows, component = np.unique(component, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[component]


def merge_sites(points: Array, y: Array, labels: Indices) -> tuple[Array, Array]:
    """Return the mean point and the mean response of each site."""
    counts = np.bincount(labels)
    if len(counts) == len(y):
        return points, y
    totals = np.zeros((len(counts), points.shape[1]))
    np.add.at(totals, labels, points)
    return totals / counts[:, None], np.bincount(labels, y) / counts
