"""The first runs to make: a Latin hypercube with balanced levels and uncorrelated inputs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from surrobench.inputs import check_sums, parse_input, parse_sums
from surrogates.space import Space
from surrokit.errors import InputError, unknown
from surrokit.tables import limits

if TYPE_CHECKING:
    import pandas as pd

ROWS_PER_INPUT = 10
MAXIMIN_ROWS = 1000  # Comparing designs takes all pairwise distances.
DRAWS = 5
SMALL_CORRELATION = 0.08
SWEEPS, SWAPS_TRIED = 40, 48
MOST_DECORRELATED = 200  # columns: a sweep's work grows with their square


def design(
    inputs: Mapping[str, Any],
    rows: int | None = None,
    *,
    sums: Mapping[Any, float | str] | None = None,
    log: Sequence[str] = (),
    seed: int = 0,
) -> "pd.DataFrame":
    """Return `rows` runs, by default ten for each input, rounded to digits that can be typed.

    Each of `inputs` is a range `(0.5, 2)`, `(6, 24, "int")` or `(0.01, 10, "log")`, or a list of
    values or of names. `sums` fixes totals, as in `{("a", "b", "c"): 100}`. The ranges
    that are named in `log` are logarithmic too.
    """
    import pandas as pd  # which the command does without, as it doubles the time

    return pd.DataFrame(design_columns(inputs, rows, sums or {}, log, seed))


def design_columns(
    inputs: Mapping[str, Any],
    rows: int | None,
    sums: Mapping[Any, Any],
    log: Sequence[str],
    seed: int,
) -> dict[str, np.ndarray]:
    """Return the columns of `design`."""
    if not isinstance(inputs, Mapping) or not inputs:
        raise InputError('describe the inputs in a dict, as in {"gap": (0.5, 2)}')
    if stray := next((name for name in log if name not in inputs), None):
        raise unknown("input", stray, inputs)
    parsed = tuple(
        parse_input(str(name), given, "log" if name in log else "continuous")
        for name, given in inputs.items()
    )
    space = Space(parsed, parse_sums(sums, parsed))
    check_sums(space)
    rows = ROWS_PER_INPUT * len(parsed) if rows is None else rows
    if not 1 <= rows <= min(limits.MAX_ROWS, limits.MAX_CELLS // len(parsed)) or seed < 0:
        raise InputError(
            f"a design is limited to 1 to {limits.MAX_ROWS:,} rows and {limits.MAX_CELLS:,} cells, "
            "and needs a seed from 0 up"
        )
    rng = np.random.default_rng(seed)
    draws = [_hypercube(space, rows, rng) for _ in range(DRAWS if rows <= MAXIMIN_ROWS else 1)]
    designs = [space.rounded(space.from_unit(U), max(200, 10 * rows)) for U in draws]
    best = max(designs, key=lambda X: _closest_pair(space.embed(X))) if draws[1:] else designs[0]
    return space.as_columns(best)


def _hypercube(space: Space, rows: int, rng: np.random.Generator) -> np.ndarray:
    """One point in each of `rows` strata of every input, near enough its middle to be rounded."""
    U = rng.permuted(np.tile(np.arange(rows) + 0.5, (len(space.inputs), 1)), axis=1).T
    scattered = space.columns("continuous", "log")
    U[:, scattered] += rng.uniform(-0.4, 0.4, (rows, len(scattered)))
    U /= rows
    if rows <= 10 * MAXIMIN_ROWS:  # Beyond that, chance leaves no correlation worth the name.
        _decorrelate(space, U, rng)
    return U


def _decorrelate(space: Space, U: np.ndarray, rng: np.random.Generator) -> None:
    """Swap values within columns while that lowers the sum of the correlations' fourth powers."""
    blocks = [
        Space((each,)).embed(each.from_unit(u)[:, None])
        for each, u in zip(space.inputs, U.T, strict=True)
    ]
    owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    if len(blocks) < 2 or len(owners) > MOST_DECORRELATED:
        return
    Z = np.hstack(blocks)
    Z -= Z.mean(axis=0)
    Z /= np.maximum(np.linalg.norm(Z, axis=0), 1e-9)
    for _ in range(SWEEPS):
        swapped = False
        for column in range(len(blocks)):
            own, others = np.flatnonzero(owners == column), owners != column
            correlations = Z[:, own].T @ Z[:, others]
            if np.abs(correlations).max() < SMALL_CORRELATION:
                continue
            pairs = rng.integers(len(U), size=(SWAPS_TRIED, 2))
            gaps = Z[pairs[:, 0]] - Z[pairs[:, 1]]
            costs = ((correlations - gaps[:, own, None] * gaps[:, None, others]) ** 4).sum(
                axis=(1, 2)
            )
            if costs.min() < (correlations**4).sum():
                pair, swapped = pairs[costs.argmin()], True
                U[pair, column], Z[pair[:, None], own] = (
                    U[pair[::-1], column],
                    Z[pair[::-1, None], own],
                )
        if not swapped:
            return


def _closest_pair(points: np.ndarray) -> float:
    squares = (points**2).sum(axis=1)
    distances = squares[:, None] + squares - 2 * points @ points.T
    np.fill_diagonal(distances, np.inf)
    return float(distances.min())
