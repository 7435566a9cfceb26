"""Seeded Latin hypercubes, and seeds that depend on names alone."""

import hashlib

import numpy as np
import pydoe
from numpy.typing import ArrayLike, NDArray

# Comparing hypercubes takes all pairwise distances, and gains little on larger designs.
MAXIMIN_ROWS = 1000


def latin_hypercube(bounds: ArrayLike, rows: int, seed: int) -> NDArray[np.float64]:
    """Return a design of shape (rows, d) within `bounds`, of shape (d, 2).

    As in MATLAB's `lhsdesign`, points are jittered within their strata, and of five hypercubes
    the one whose closest pair is farthest apart is kept. Past `MAXIMIN_ROWS` only one is drawn.
    """
    lower, upper = np.asarray(bounds, dtype=float).T
    criterion = "maximin" if 1 < rows <= MAXIMIN_ROWS else None
    unit = pydoe.lhs(len(lower), rows, criterion, seed=np.random.default_rng(seed))
    return lower + unit * (upper - lower)


def seed_from(*names: str | int) -> int:
    """Hash names to a 32-bit seed that is the same in every process and on every machine."""
    return int.from_bytes(hashlib.sha256(repr(names).encode()).digest()[:4], "big")
