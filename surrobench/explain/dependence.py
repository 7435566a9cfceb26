"""Inputs that moved together in the runs, so that their effects cannot be told apart."""

import numpy as np
from scipy.special import betaincinv

from surrobench.explain.subject import Subject
from surrogates.arrays import Array

LEAST_SHARE = 0.4  # of an input's variance, that the others must explain
CHANCE = 0.002  # of a false alarm among independent inputs
MOST_ROWS, MOST_COLUMNS = 2_000, 60


def dependent_inputs(subject: Subject) -> list[str]:
    """Name the inputs that follow from one other input, as a parabola, or linearly from all.

    The parts of a sum are expected to, and are compared only with the inputs outside it.
    """
    runs = np.unique(subject.response.good_runs, axis=0)
    points = subject.space.embed(runs[:: len(runs) // MOST_ROWS + 1])
    widths = [int(each.count) if each.kind == "category" else 1 for each in subject.space.inputs]
    owners = np.repeat(np.arange(len(widths)), widths)
    varying = np.ptp(points, axis=0) > 0
    points, owners = points[:, varying], owners[varying]
    points = (points - points.mean(axis=0)) / points.std(axis=0)
    chance, found = CHANCE / max(len(owners), 1) ** 2, set()
    for values, owner in zip(points.T, owners, strict=True):
        whole = subject.sum_of(owner)
        others = np.flatnonzero(~np.isin(owners, whole.columns if whole else owner))
        if not len(others):
            continue
        X = points[:, others]
        nearest = np.hypot(values @ X, values @ X**2).argmax()
        if _follows(values, X[:, [nearest]] ** [1, 2], chance):
            found |= {owner, owners[others[nearest]]}
        elif len(others) <= MOST_COLUMNS and _follows(values, X, chance):
            found.add(owner)
    return [subject.space.names[column] for column in sorted(found)]


def _follows(values: Array, X: Array, chance: float) -> bool:
    """Whether the adjusted R² of standardised `values` on `X` is large, and beyond `chance`."""
    X = X - X.mean(axis=0)
    coefficients, _, rank, _ = np.linalg.lstsq(X, values, rcond=1e-9)
    left, freedom = np.mean((values - X @ coefficients) ** 2), len(X) - 1 - rank
    if freedom < 1 or left * (len(X) - 1) / freedom > 1 - LEAST_SHARE:
        return False
    return bool(left < betaincinv(freedom / 2, rank / 2, chance))
