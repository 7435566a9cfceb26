"""The next runs to make, by CV-Voronoi sampling.

Each run owns a cell: the part of the box that is nearer to it than to any other run. A new run
goes in the cell whose run was predicted worst when held out, as far from the samples as that cell
allows. Cells are never built: a cloud of random points stands in for them.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances_argmin_min

from surrobench.model import take_logs
from surrobench.selection import Options, Selection, carry_out, make_plans
from surrobench.selection.plan import Models
from surrobench.selection.runs import as_runs
from surrokit.errors import InputError, unknown
from surrokit.tables import Runs

MOST_RUNS = 1_000
CLOUD_POINTS = 100_000
CLOUD_NUMBERS = 5_000_000  # bounds the memory for many inputs
CLOUD_PAIRS = 1_000_000_000  # bounds the time for many runs
MOST_INPUTS_FOR_TREE = 12  # beyond, a tree visits most of its leaves and a scan is quicker
FAILURE_BERTH = 2.0  # a failed run is kept this many times as far away as a good one


def suggest(
    X: Any,
    y: Any,
    runs: int = 1,
    *,
    bounds: Any = None,
    models: Models = None,
    log: str | Sequence[str] = (),
    keep: Sequence[float] = (),
    seed: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Return the inputs of the next `runs` runs, most useful first.

    `bounds` is an array of shape (d, 2), or a dict of (low, high) for some inputs by name. The
    others keep to the range of the data. The remaining arguments are those of `select`, whose
    winners give the errors. A nan in `y` marks a failed run, and its surroundings are avoided.
    """
    names = [log] if isinstance(log, str) else log
    options = Options(models, log=names, seed=seed, n_jobs=n_jobs, keep=keep)
    return propose(as_runs(X, y), options, runs, bounds)[0]


def propose(
    made: Runs, options: Options, count: int, bounds: Any, progress: bool = False
) -> tuple[pd.DataFrame, Selection]:
    """Return the next runs, and the selection whose errors placed them."""
    if not 1 <= count <= MOST_RUNS:
        raise InputError(f"ask for 1 to {MOST_RUNS:,} runs, not {count}")
    plans = make_plans(made, options)
    box = _box(made, bounds, options.log)
    selection = carry_out(plans, progress)
    X, scaled = (take_logs(rows, made.inputs, options.log) for rows in (made.X, box.T))
    points = cv_voronoi(X, _errors(selection), scaled.T, count, options.seed)
    logged = np.isin(made.inputs, options.log)
    points[:, logged] = np.exp(points[:, logged])
    return pd.DataFrame(points.clip(*box.T), columns=list(made.inputs)), selection


def cv_voronoi(
    X: np.ndarray, errors: np.ndarray, bounds: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """Return `count` points within `bounds`, given each run's CV error, or nan if it failed.

    Cells take turns in order of error, and each new point keeps away from those before it.
    """
    low, high = bounds.T
    size = min(CLOUD_POINTS, CLOUD_NUMBERS // len(low), max(CLOUD_PAIRS // len(X), count))
    cloud = np.random.default_rng(seed).uniform(low, high, (size, len(low)))
    span = np.ptp(np.vstack([X, low, high]), axis=0)
    span[span == 0] = 1
    samples, unit = (X - low) / span, (cloud - low) / span

    failed = np.isnan(errors)
    # Repeated runs share one cell, with the largest of their errors.
    sites, site_of = np.unique(samples[~failed], axis=0, return_inverse=True)
    site_errors = np.zeros(len(sites))
    np.maximum.at(site_errors, site_of.ravel(), errors[~failed])
    room, cell = _nearest(unit, sites)
    if failed.any():
        to_failure = _nearest(unit, samples[failed])[0]
        safe = to_failure >= room
        if safe.sum() < count:
            raise InputError("the bounds leave no room that is nearer to good runs than to failed")
        room = np.minimum(room, to_failure / FAILURE_BERTH)
        cloud, unit, room, cell = cloud[safe], unit[safe], room[safe], cell[safe]

    turns = np.zeros(len(sites), dtype=int)
    chosen: list[int] = []
    for _ in range(count):
        eligible = np.flatnonzero(room > 0)
        if not len(eligible):
            raise InputError(f"the bounds leave room for only {len(chosen)} new runs")
        eligible = eligible[_is_least(turns[cell[eligible]])]
        eligible = eligible[_is_least(-site_errors[cell[eligible]])]
        best = eligible[room[eligible].argmax()]
        chosen.append(best)
        turns[cell[best]] += 1
        room = np.minimum(room, cdist(unit[[best]], unit)[0])
    return cloud[chosen]


def _is_least(values: np.ndarray) -> np.ndarray:
    return values == values.min()


def _nearest(points: np.ndarray, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if points.shape[1] <= MOST_INPUTS_FOR_TREE:
        return KDTree(samples).query(points)
    indices, distances = pairwise_distances_argmin_min(points, samples)
    return distances, indices


def _errors(selection: Selection) -> np.ndarray:
    """Each run's largest held-out error, in its response's deviations; nan if any one failed."""
    columns = []
    for ranking in selection.targets.values():
        plan = ranking.plan
        column = np.full(len(plan.good), np.nan)
        y = plan.sample.y
        if ranking.winner is None:
            column[plan.good] = 0
        elif plan.target in plan.options.log:
            ratios = ranking.winner.held_out.predictions / y
            column[plan.good] = np.abs(np.log(ratios)) / np.log(y).std()
        else:
            column[plan.good] = np.abs(ranking.residuals) / y.std()
        # A run that is never held out has no error, and has not failed.
        columns.append(np.where(plan.good, np.nan_to_num(column), np.nan))
    errors = np.max(columns, axis=0)
    if np.isnan(errors).all():
        raise InputError("no run gave every response: suggest for one response at a time")
    return errors


def _box(made: Runs, bounds: Any, log: Sequence[str]) -> np.ndarray:
    box = np.column_stack([made.X.min(axis=0), made.X.max(axis=0)])
    if bounds is None:
        return box
    if not isinstance(bounds, Mapping):
        if np.shape(bounds) != box.shape:
            raise InputError(f"bounds must have shape {box.shape}, not {np.shape(bounds)}")
        bounds = dict(zip(made.inputs, bounds, strict=True))
    for name, ends in bounds.items():
        if name not in made.inputs:
            raise unknown("input", str(name), made.inputs)
        if np.shape(ends) != (2,) or not np.isfinite(ends).all() or ends[0] > ends[1]:
            raise InputError(f"the bounds of {name!r} must be two finite numbers, the lower first")
        if name in log and ends[0] <= 0:
            raise InputError(f"the logarithm of {name!r} needs a positive lower bound")
        box[made.inputs.index(name)] = ends
    return box
