"""Sites: the distinct places in a design. Rows that coincide share one site."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from surrogates.arrays import Array, Indices, blocks
from surrogates.box import UnitBox

MOST_INPUTS_FOR_TREE = 12  # beyond, a tree visits most of its leaves and a scan is quicker
LINKS = 16
COINCIDENT = 1e-8
ROUNDING = 1e-4  # of a column's range: what writing it with five or six digits can change


def site_labels(X: Array, bounds: ArrayLike | None = None) -> Indices:
    """Number the sites of `X` from 0 in order of appearance, and return each row's number."""
    return label_points(UnitBox.around(X, bounds).scale(X))


def label_runs(points: Array, y: Array) -> Indices:
    """Number the runs. A row that repeats another's inputs and response is a copy, not a run."""
    return label_points(np.column_stack([points, (y - y[0]) / (np.ptp(y) or 1.0)]), ROUNDING)


def label_points(points: Array, tolerance: float = COINCIDENT) -> Indices:
    """Do the work of `site_labels` on points that are already in the unit box."""
    rows, inputs = points.shape
    if inputs == 0:
        return np.zeros(rows, dtype=np.intp)
    # Rows that lie apart along one direction cannot coincide, which settles most rows at once.
    direction = np.sqrt(np.arange(2.0, inputs + 2))
    projections = points @ direction / np.sqrt(direction @ direction)
    order = projections.argsort()
    close = np.diff(projections[order]) <= tolerance
    component = np.arange(rows)
    if not close.any():
        return component
    suspects = np.union1d(order[:-1][close], order[1:][close])
    component[suspects] = rows + single_linkage(points[suspects], tolerance)
    return in_order_of_appearance(component)


def single_linkage(points: Array, radius: float) -> Indices:
    """Label the sets of points that steps of at most `radius` connect."""
    # Points are snapped to a fine grid and linked to their nearest few, so that the work stays
    # linear where thousands crowd together.
    cells = np.round(points * (10 * np.sqrt(points.shape[1]) / radius))
    _, first, to_first = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    kept = points[first]
    distances, neighbours = KDTree(kept).query(kept, LINKS, distance_upper_bound=radius)
    linked = np.isfinite(distances)
    pairs = (np.nonzero(linked)[0], neighbours[linked])
    links = coo_array((np.ones(linked.sum()), pairs), shape=(len(kept),) * 2)
    return connected_components(links, directed=False)[1][to_first.ravel()]


def in_order_of_appearance(labels: Indices) -> Indices:
    """Renumber labels from 0, in the order in which they first occur."""
    _, first_rows, dense = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first_rows))[dense]


def merge_sites(points: Array, y: Array, labels: Indices) -> tuple[Array, Array]:
    """Return the mean point and the mean response of each site."""
    counts = np.bincount(labels)
    if len(counts) == len(y):
        return points, y
    totals = np.zeros((len(counts), points.shape[1]))
    np.add.at(totals, labels, points)
    return totals / counts[:, None], np.bincount(labels, y) / counts


def replicate_variance(points: Array, y: Array) -> float:
    """Return the variance of a new run about its site's mean, from runs that share a site."""
    points, y = merge_sites(points, y, label_runs(points, y))
    sites = label_points(points)
    means = merge_sites(points, y, sites)[1]
    pooled = np.sum((y - means[sites]) ** 2) / max(len(y) - len(means), 1)
    return float(pooled * (1 + np.mean(1 / np.bincount(sites))))


def nearest_rows(points: Array, rows: Array) -> tuple[Array, Indices]:
    """Return the distance from each point to the nearest of `rows`, and which that is."""
    if points.shape[1] <= MOST_INPUTS_FOR_TREE:
        return KDTree(rows).query(points)
    nearest, squares = np.empty(len(points), dtype=np.intp), np.vecdot(rows, rows)
    for block in blocks(len(points), len(rows), at_least=64):
        nearest[block] = (squares - 2 * points[block] @ rows.T).argmin(axis=1)
    return np.linalg.norm(points - rows[nearest], axis=1), nearest
