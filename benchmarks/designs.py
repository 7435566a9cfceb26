"""Designs of experiments, and seeds that depend on names alone.

A design maps `bounds`, shape (d, 2), a number of `rows` and a `seed` to at most that many points.
"""

import hashlib
import warnings
from collections.abc import Callable
from math import prod

import numpy as np
import pydoe
from numpy.typing import ArrayLike, NDArray
from scipy.stats import qmc

Array = NDArray[np.float64]

# Improving a hypercube takes all pairs of rows, and gains little on larger designs.
MAXIMIN_ROWS = 1000


def latin_hypercube(bounds: ArrayLike, rows: int, seed: int) -> Array:
    """The paper's Latin hypercube: of five, the one whose closest pair is farthest apart.

    As in MATLAB's `lhsdesign`, points are jittered within their strata. Past `MAXIMIN_ROWS` only
    one hypercube is drawn.
    """
    criterion = "maximin" if 1 < rows <= MAXIMIN_ROWS else None
    rng = np.random.default_rng(seed)
    return _scaled(pydoe.lhs(_inputs(bounds), rows, criterion, seed=rng), bounds)


def optimised_hypercube(bounds: ArrayLike, rows: int, seed: int) -> Array:
    """A Latin hypercube whose centred discrepancy is lowered by swaps."""
    optimization = "random-cd" if rows <= MAXIMIN_ROWS else None
    sampler = qmc.LatinHypercube(_inputs(bounds), optimization=optimization, rng=seed)
    return _scaled(sampler.random(rows), bounds)


def sobol(bounds: ArrayLike, rows: int, seed: int) -> Array:
    """The first points of a scrambled Sobol sequence."""
    with warnings.catch_warnings(action="ignore"):  # that rows is no power of two
        return _scaled(qmc.Sobol(_inputs(bounds), rng=seed).random(rows), bounds)


def random(bounds: ArrayLike, rows: int, seed: int) -> Array:
    """Independent, uniform points."""
    return _scaled(np.random.default_rng(seed).random((rows, _inputs(bounds))), bounds)


def factorial(bounds: ArrayLike, rows: int, seed: int) -> Array:
    """The largest full grid that fits, whose numbers of levels differ by one at most."""
    inputs = _inputs(bounds)
    _require(2**inputs, rows)
    levels = [2] * inputs
    while prod(finer := [*levels[1:], levels[0] + 1]) <= rows:
        levels = finer
    shuffled = np.random.default_rng(seed).permutation(levels)
    return _scaled(pydoe.fullfact(shuffled) / (shuffled - 1), bounds)


def composite(bounds: ArrayLike, rows: int, seed: int, centres: int = 1) -> Array:
    """The face-centred central composite design: corners, faces and the centre."""
    inputs = _inputs(bounds)
    _require(2**inputs + 2 * inputs + centres, rows, inputs < 2)
    return _scaled((pydoe.ccdesign(inputs, center=(0, centres), face="faced") + 1) / 2, bounds)


def box_behnken(bounds: ArrayLike, rows: int, seed: int, centres: int = 1) -> Array:
    """The Box-Behnken design: a square for each pair of inputs, and the centre."""
    inputs = _inputs(bounds)
    _require(2 * inputs * (inputs - 1) + centres, rows, inputs < 3)
    return _scaled((pydoe.bbdesign(inputs, center=centres) + 1) / 2, bounds)


DESIGNS: dict[str, Callable[..., Array]] = {
    "lhs": latin_hypercube,
    "optimised-lhs": optimised_hypercube,
    "sobol": sobol,
    "random": random,
    "factorial": factorial,
    "composite": composite,
    "box-behnken": box_behnken,
}


def seed_from(*names: str | int) -> int:
    """Hash names to a 32-bit seed that is the same in every process and on every machine."""
    return int.from_bytes(hashlib.sha256(repr(names).encode()).digest()[:4], "big")


def _inputs(bounds: ArrayLike) -> int:
    return len(np.asarray(bounds))


def _scaled(unit: Array, bounds: ArrayLike) -> Array:
    lower, upper = np.asarray(bounds, dtype=float).T
    return (lower + unit * (upper - lower)).clip(lower, upper)  # 1 may round past the bound


def _require(needed: int, rows: int, lacks_inputs: bool = False) -> None:
    if lacks_inputs:
        raise ValueError("there are too few inputs for it")
    if needed > rows:
        raise ValueError(f"it needs {needed:,} rows")
