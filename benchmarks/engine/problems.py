"""Where a trial's training and test rows come from: a function, a fixed table or a pool of rows."""

from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from inspect import signature
from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import surrogates
from benchmarks.designs import latin_hypercube, seed_from
from benchmarks.engine.pools import RowPool
from surrogates.arrays import Array
from surrogates.space import Space
from surrokit.guard import FAILURES, reason
from surrokit.recipes.recipe import Recipe, global_seed
from testfunctions import DrawnTable, FixedTable
from testfunctions.instances import instance

TABLE = "table"  # stands for the design of runs that exist already


@dataclass(frozen=True)
class Split:
    """The rows of one trial. `truth` runs the function at more points, with the trial's noise."""

    X: Array
    y: Array
    X_test: Array
    y_test: Array
    bounds: Array
    groups: NDArray[Any] | None = None
    truth: "Truth | None" = None
    least_run: float = nan  # the least of `y`, before any noise


class FunctionFailure(Exception):
    """A function gave no usable responses, or a design no usable points."""


@dataclass(frozen=True)
class Problem:
    """A function or table, with the settings that decide its rows.

    A table has no `design`. Instance 0 is the function itself.
    """

    fingerprint: str
    label: str = field(compare=False)
    source: Recipe | RowPool | FixedTable = field(compare=False)
    dimension: int = field(compare=False)
    seed: int = field(compare=False)
    noise: float = field(compare=False)
    test_size: int = field(compare=False)
    design: Recipe | None = field(compare=False)
    instance: int = field(compare=False)

    @property
    def pooled(self) -> bool:
        """Whether it enters the pooled rates, as all do but the tables with their own test rows."""
        return not isinstance(self.source, FixedTable)

    @property
    def is_repeated(self) -> bool:
        """Whether its trials are random draws. A fixed table has one trial for each size."""
        return self.pooled or isinstance(self.source, DrawnTable)

    @property
    def categories(self) -> list[int]:
        """The positions of the inputs that are categories."""
        if isinstance(self.source, Recipe):
            kinds = _kinds(self.source.prototype())
            return [column for column, kind in enumerate(kinds) if kind == "category"]
        return list(getattr(self.source, "categorical", ()))

    def seed_for(self, purpose: str, rows: int, repeat: int) -> int:
        """Return the seed of one purpose in one trial, whatever its design and noise level."""
        size = f"{rows} rows" if rows % self.dimension else rows // self.dimension
        return self._seed(purpose, size, repeat)

    def _seed(self, *names: str | int) -> int:
        return seed_from(self.seed, self.label, *names, *[self.instance] * bool(self.instance))

    def split(self, rows: int, repeat: int) -> Split:
        """Return the rows of a trial, with noise on the training responses alone."""
        seed = self.seed_for("noise", rows, repeat)
        exact = self._exact(rows, self.seed_for("design", rows, repeat), seed)
        exact = replace(exact, least_run=float(exact.y.min()))
        if not self.noise:
            return exact
        deviation = self.noise * exact.y_test.std()
        noise = np.random.default_rng(seed).normal(0, deviation, len(exact.y))
        truth = exact.truth and replace(exact.truth, seed=seed, deviation=deviation)
        if truth and self.design and is_sequential(self.design.prototype()):
            return replace(exact, y=truth(exact.X), truth=truth)  # the noise that the design saw
        return replace(exact, y=exact.y + noise, truth=truth)

    def _exact(self, rows: int, seed: int, noise_seed: int) -> Split:
        source = self.source
        if isinstance(source, FixedTable):
            draw = np.random.default_rng(seed).permutation if self.is_repeated else np.arange
            chosen = draw(len(source.y))[:rows]
            X, y = source.X[chosen], source.y[chosen]
            return Split(X, y, source.X_test, source.y_test, source.bounds)
        if isinstance(source, RowPool):
            return _drawn(source, rows, seed)
        variant = self._seed("instance") if self.instance else None
        test = _test_set(source, variant, self.test_size, self._seed("test"))
        if isinstance(test, str):
            raise FunctionFailure(test)
        function = _function(source, variant)
        truth = Truth(function, noise_seed, self.noise * test[1].std())
        X = points(self.design.prototype() if self.design else None, function, rows, seed, truth)
        bounds = np.array(function.bounds, dtype=float)
        return Split(X, _responses(function, X, seed), *test, bounds, truth=Truth(function, seed))


@dataclass(frozen=True)
class Truth:
    """A function's responses with normal noise of this `deviation`.

    The noise is seeded by each point, so that every candidate meets the same, in any order.
    """

    function: Any
    seed: int
    deviation: float = 0.0

    @property
    def kinds(self) -> tuple:
        """The kind of each input."""
        return _kinds(self.function)

    def __call__(self, X: ArrayLike) -> Array:
        """Return the responses, with integers and categories taken at their nearest value."""
        X = np.array(X, dtype=float)
        low, high = np.array(self.function.bounds, dtype=float).T
        is_continuous = np.array(_kinds(self.function)) == "continuous"
        X = np.where(is_continuous, X, X.round().clip(low, high))
        y = _responses(self.function, X, self.seed)
        if not self.deviation:
            return y
        seeds = (seed_from(self.seed, row.tobytes().hex()) for row in X)
        return y + [np.random.default_rng(seed).normal(0, self.deviation) for seed in seeds]


def is_sequential(design: Any) -> bool:
    """Return whether a design looks at the responses."""
    return "function" in signature(design).parameters


def points(design: Any, function: Any, rows: int, seed: int, truth: Truth | None = None) -> Array:
    """Return the design's points in the function's inputs, or raise `FunctionFailure`."""
    space = Space.from_bounds(function.bounds, _kinds(function))
    is_mixed = set(_kinds(function)) != {"continuous"} and not is_sequential(design)
    design = partial(design, function=truth) if is_sequential(design) else design
    box = np.array([(0.0, 1.0)] * len(space.inputs)) if is_mixed else space.bounds
    try:
        with global_seed(seed):
            X = np.array(design(box.copy(), rows, seed), dtype=float)
    except FAILURES as error:
        raise FunctionFailure(f"the design raised {reason(error)}") from error
    if X.shape[1:] != (len(box),) or not 2 <= len(X) <= rows:
        raise FunctionFailure(f"the design gave shape {X.shape}, not up to {(rows, len(box))}")
    slack = 1e-9 * np.ptp(box, axis=1)
    if not ((box[:, 0] - slack <= X) & (box[:, 1] + slack >= X)).all():
        raise FunctionFailure("the design gave points outside the bounds")
    return space.from_unit(X.clip(0, 1)) if is_mixed else X


def _kinds(function: Any) -> tuple:
    return tuple(getattr(function, "kinds", ())) or ("continuous",) * len(function.bounds)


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
def _function(recipe: Recipe, variant: int | None) -> Any:
    return recipe.prototype() if variant is None else instance(recipe.prototype(), variant)


@lru_cache(maxsize=8)
def _test_set(
    recipe: Recipe, variant: int | None, rows: int, seed: int
) -> tuple[Array, Array] | str:
    """Return the test rows, or why there are none: a slow function should not fail twice."""
    function = _function(recipe, variant)
    try:
        X = points(latin_hypercube, function, rows, seed)
        return X, _responses(function, X, seed)
    except FunctionFailure as failure:
        return str(failure)


def _responses(function: Any, X: Array, seed: int) -> Array:
    try:
        with global_seed(seed):
            y = np.array(function(X.copy()), dtype=float)
    except FAILURES as error:
        raise FunctionFailure(f"the function raised {reason(error)}") from error
    if y.shape not in ((len(X),), (len(X), 1)):
        raise FunctionFailure(f"the function gave shape {y.shape} for {len(X)} points")
    if not np.isfinite(y).all():
        raise FunctionFailure("the function gave NaN or infinite values")
    return y.ravel()
