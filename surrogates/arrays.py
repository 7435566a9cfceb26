"""Array types, and the size of block that stays in a processor's cache."""

from collections.abc import Iterator, Sequence, Sized

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

CACHED_NUMBERS = 40_000
# Triangular solves need this many right-hand sides to run at full speed.
SOLVE_BLOCK = 256


def blocks(count: int, numbers_each: int, at_least: int = 1) -> Iterator[slice]:
    """Split `count` items into slices whose working arrays stay in cache."""
    size = max(at_least, CACHED_NUMBERS // max(numbers_each, 1))
    return (slice(start, start + size) for start in range(0, count, size))


def lengths(items: Sequence[Sized]) -> Indices:
    """Return the length of each item."""
    return np.fromiter(map(len, items), np.intp, len(items))


def positions_by_key(keys: list) -> list[list[int]]:
    """Group positions by equal key, so that items of one shape can be stacked."""
    positions: dict[object, list[int]] = {}
    for position, key in enumerate(keys):
        positions.setdefault(key, []).append(position)
    return list(positions.values())


def rows_by_label(labels: Indices) -> list[Indices]:
    """Return the rows that carry each of the labels 0, 1, ..."""
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels)).tolist()
    return [order[start:end] for start, end in zip([0, *ends], ends, strict=False)]
