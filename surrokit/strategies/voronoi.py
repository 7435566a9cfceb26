"""Runs where the model errs most, by CV-Voronoi sampling (Xu, Liu, Wang and Jiang, 2014).

Each run owns a cell: the part of the space that is nearer to it than to any other run. A new run
goes in the cell whose run was predicted worst when held out, as far from the samples as that cell
allows. Cells are never built: a cloud of random rows stands in for them. It needs no posterior.
"""

import numpy as np

from surrogates.arrays import Array, Mask
from surrogates.sites import nearest_rows
from surrokit.strategies.situation import Situation

CLOUD_POINTS = 100_000
CLOUD_NUMBERS = 5_000_000  # bounds the memory for many inputs
CLOUD_PAIRS = 1_000_000_000  # bounds the time for many runs
FAILURE_BERTH = 2.0  # a failed run is kept this many times as far away as a good one


def cv_voronoi(situation: Situation, count: int) -> Array:
    """Cells take turns in order of error, and each new run keeps away from those before it."""
    embed, failed = situation.space.embed, situation.failed
    runs = embed(situation.X)
    size = min(CLOUD_POINTS, CLOUD_NUMBERS // runs.shape[1], max(CLOUD_PAIRS // len(runs), count))
    cloud = situation.draw(size)
    cloud = cloud[situation.log_success(cloud) > -np.inf]
    points = embed(cloud)
    errors = np.max([belief.errors() for belief in situation.beliefs.values()], axis=0)
    # Repeated runs share one cell, with the largest of their errors.
    sites, site_of = np.unique(runs[~failed], axis=0, return_inverse=True)
    site_errors = np.zeros(len(sites))
    np.maximum.at(site_errors, site_of.ravel(), errors[~failed])
    room, cell = nearest_rows(points, sites)
    for others, berth in ((runs[failed], FAILURE_BERTH), (embed(situation.pending), 1.0)):
        if len(others):
            room = np.minimum(room, nearest_rows(points, others)[0] / berth)

    turns = np.zeros(len(sites), dtype=int)
    chosen: list[int] = []
    while len(chosen) < count and len(eligible := np.flatnonzero(room > 1e-9)):
        eligible = eligible[_is_least(turns[cell[eligible]])]
        eligible = eligible[_is_least(-site_errors[cell[eligible]])]
        best = eligible[room[eligible].argmax()]
        chosen.append(best)
        turns[cell[best]] += 1
        room = np.minimum(room, np.linalg.norm(points - points[best], axis=1))
    return cloud[chosen]


def _is_least(values: np.ndarray) -> Mask:
    return values == values.min()
