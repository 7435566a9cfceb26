"""Designs that look at the responses: a hypercube, and then runs that a strategy chooses.

A design that has a parameter `function` is given the problem's responses as a callable on rows,
with its noise, and its `kinds` of input.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from benchmarks import registry
from benchmarks.designs import latin_hypercube
from cvmethods import default_method
from surrogates import Space, with_bounds, with_categories
from surrogates.arrays import Array
from surrogates.gp.process import posterior
from surrogates.protocol import fit_clone
from surrokit.strategies import STRATEGIES, Belief, Goal, Situation, Strategy, find_strategy
from surrokit.strategies.situation import STEPS_TO_OPTIMUM


def sequential(
    bounds: ArrayLike,
    rows: int,
    seed: int,
    function: Any,
    strategy: str | Strategy,
    start: int = 5,
    batch: int = 1,
    model: str = "gp-average",
) -> Array:
    """A hypercube of `start` rows an input, grown by a `strategy` in rounds of `batch` runs."""
    space, choose = Space.from_bounds(bounds, function.kinds), find_strategy(strategy)
    inputs, rng = len(space.inputs), np.random.default_rng(seed)
    unfitted = with_categories(registry.surrogate(model), space.columns("category"))
    unfitted, allowed = with_bounds(unfitted, bounds), space.with_positions()
    X = space.from_unit(latin_hypercube([(0, 1)] * inputs, min(start * inputs, rows), seed))
    y = function(X)
    while len(X) < rows:
        fitted = fit_clone(unfitted, X, y)
        belief = Belief(y, fitted, posterior(fitted), partial(_errors, unfitted, X, y))
        situation = Situation(
            space, allowed, X, X[:0], {"y": belief}, Goal("y", 1.0), (), rng, STEPS_TO_OPTIMUM
        )
        new = np.asarray(choose(situation, min(batch, rows - len(X))))
        if not len(new):
            break
        X, y = np.vstack([X, new]), np.append(y, function(new))
    return X


def _errors(model: Any, X: Array, y: Array) -> Array:
    return default_method(len(y)).evaluate(model, X, y).absolute_errors / (y.std() or 1.0)


SEQUENTIAL_DESIGNS = {"sequential": sequential} | {
    name: partial(sequential, strategy=name) for name in STRATEGIES
}
