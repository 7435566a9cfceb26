"""Where a trial's training and test rows come from: a function, a fixed table or a pool of rows."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import surrogates
from benchmarks.designs import latin_hypercube, seed_from
from surrokit.errors import InputError
from surrokit.guard import FAILURES, reason
from surrokit.progress import note
from surrokit.recipes.recipe import Recipe, global_seed
from surrokit.tables import ReadOptions, pick_columns, read_table
from surrokit.tables.failure_codes import refuse_failure_codes
from testfunctions import FixedTable

Array = NDArray[np.float64]


@dataclass(frozen=True)
class RowPool:
    """Existing runs. Each trial trains on a random draw of them and tests on the rest.

    Rows of one group are never on both sides. Without `groups`, coinciding rows form a group.
    """

    X: Array
    y: Array
    groups: NDArray[Any] | None = None


@dataclass(frozen=True)
class Split:
    """The rows of one trial."""

    X: Array
    y: Array
    X_test: Array
    y_test: Array
    bounds: Array
    groups: NDArray[Any] | None = None


def read_pool(
    path: Path,
    target: str,
    inputs: str | list[str],
    group: str | list[str] | None = None,
    missing: str | list[str] | None = None,
    keep: float | list[float] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
) -> RowPool:
    """Read a study's `table` entry as `select` would. These parameters are the entry's keys."""
    sheet, encoding = (str(value) if value else None for value in (sheet, encoding))
    table = read_table(path, ReadOptions(encoding, sheet, decimal, _texts(missing)))
    runs = pick_columns(table, _texts(target), _texts(inputs), _texts(group))
    if len(runs.targets) > 1:
        raise InputError("it can have one target: give each of the others an entry of its own")
    refuse_failure_codes(runs, np.ravel([] if keep is None else keep).tolist(), "line")
    for text in runs.notes:
        note(f"{path.name}: {text}")
    [y] = runs.targets.values()
    good = np.isfinite(y)
    return RowPool(runs.X[good], y[good], None if runs.groups is None else runs.groups[good])


def _texts(value: object) -> list[str] | None:
    """TOML gives a column's position, or a failure code, as a number."""
    if value is None:
        return None
    return [str(item) for item in (value if isinstance(value, list) else [value])]


class FunctionFailure(Exception):
    """A function gave no usable responses."""


@dataclass(frozen=True)
class Problem:
    """A function or table, with the settings that decide its rows."""

    fingerprint: str
    label: str = field(compare=False)
    source: Recipe | RowPool | FixedTable = field(compare=False)
    dimension: int = field(compare=False)
    seed: int = field(compare=False)
    noise: float = field(compare=False)
    test_size: int = field(compare=False)

    @property
    def pooled(self) -> bool:
        """Whether its trials are independent draws. A fixed table has one trial for each size."""
        return not isinstance(self.source, FixedTable)

    def seed_for(self, *names: str | int) -> int:
        """Return the seed of one purpose in one trial."""
        return seed_from(self.seed, self.label, *names)

    def split(self, size: int, repeat: int) -> Split:
        """Return the rows of a trial, with noise on the training responses alone."""
        exact = self._exact(size * self.dimension, self.seed_for("design", size, repeat))
        if not self.noise:
            return exact
        rng = np.random.default_rng(self.seed_for("noise", size, repeat))
        noise = rng.normal(0, self.noise * exact.y_test.std(), len(exact.y))
        return replace(exact, y=exact.y + noise)

    def _exact(self, rows: int, seed: int) -> Split:
        source = self.source
        if isinstance(source, FixedTable):
            X, y = source.X[:rows], source.y[:rows]
            return Split(X, y, source.X_test, source.y_test, source.bounds)
        if isinstance(source, RowPool):
            return _drawn(source, rows, seed)
        test = _test_set(source, self.test_size, self.seed_for("test"))
        if isinstance(test, str):
            raise FunctionFailure(test)
        bounds = np.array(source.prototype().bounds, dtype=float)
        X = latin_hypercube(bounds, rows, seed)
        return Split(X, _responses(source, X, seed), *test, bounds)


def _drawn(pool: RowPool, rows: int, seed: int) -> Split:
    groups = surrogates.site_labels(pool.X) if pool.groups is None else pool.groups
    distinct, members = np.unique(groups, return_inverse=True)
    turn = np.random.default_rng(seed).permutation(len(distinct))[members]
    train = np.sort(np.argsort(turn, kind="stable")[:rows])  # In the table's order, for `forward`.
    test = turn > turn[train].max()
    if test.sum() < 2:
        raise FunctionFailure("the training groups leave fewer than two rows to test on")
    bounds = np.column_stack([pool.X.min(axis=0), pool.X.max(axis=0)])
    kept = None if pool.groups is None else members[train]
    return Split(pool.X[train], pool.y[train], pool.X[test], pool.y[test], bounds, kept)


@lru_cache(maxsize=8)
def _test_set(function: Recipe, rows: int, seed: int) -> tuple[Array, Array] | str:
    """Return the test rows, or why there are none: a slow function should not fail twice."""
    X = latin_hypercube(function.prototype().bounds, rows, seed)
    try:
        return X, _responses(function, X, seed)
    except FunctionFailure as failure:
        return str(failure)


def _responses(function: Recipe, X: Array, seed: int) -> Array:
    try:
        with global_seed(seed):
            y = np.array(function.prototype()(X.copy()), dtype=float)
    except FAILURES as error:
        raise FunctionFailure(f"the function raised {reason(error)}") from error
    if y.shape not in ((len(X),), (len(X), 1)):
        raise FunctionFailure(f"the function gave shape {y.shape} for {len(X)} points")
    if not np.isfinite(y).all():
        raise FunctionFailure("the function gave NaN or infinite values")
    return y.ravel()
