"""Sobol indices against their definitions, and their intervals against the truth."""

import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator

import surrobench
import testfunctions
from benchmarks.designs import latin_hypercube
from surrobench.explain.dependence import dependent_inputs
from surrobench.explain.draws import process_values
from surrobench.explain.subject import Subject
from surrobench.model import Model, Response
from surrogates import GPAverage, Kriging
from surrogates.space import Input, Space
from surrogates.sums import FixedSum


class Known(BaseEstimator):
    def __init__(self, formula):
        self.formula = formula

    def predict(self, X):
        return self.formula(X)


def effects_of(formula, space, runs=None):
    """Explain a function itself, as a model without error whose runs span the space."""
    if runs is None:
        levels = np.linspace(0, 1, 12)[:, None] * np.ones(len(space.inputs))
        runs = space.from_unit(np.random.default_rng(0).permuted(levels, axis=0))
    response = Response(Known(formula), "known", 0.0, runs, runs[:0])
    return Model(space, {"y": response}).explain()["y"]


def values(indices, names):
    return [indices[name].value for name in names]


def test_ishigami_has_its_published_indices():
    ishigami = testfunctions.get("ishigami")
    space = Space.from_bounds(ishigami.bounds)
    found = effects_of(ishigami, space)
    assert values(found.first, space.names) == pytest.approx([0.3139, 0.4424, 0], abs=0.003)
    assert values(found.total, space.names) == pytest.approx([0.5576, 0.4424, 0.2437], abs=0.003)
    assert list(found.interactions) == [("x1", "x3")]
    assert found.interactions["x1", "x3"].value == pytest.approx(0.2437, abs=0.005)


@pytest.mark.parametrize("scale", [1e-150, 1.0, 1e150])
def test_levels_count_equally_as_in_a_full_factorial(scale):
    inputs = (
        Input.of_levels("alloy", ["a", "b", "c"]),
        Input("fins", "integer", 2, 5),
        Input.of_levels("wall", [1, 1.5, 9]),
    )

    def formula(X):
        return np.array([3, 0, 1])[X[:, 0].astype(int)] * X[:, 1] + X[:, 2]

    grid = np.stack(np.meshgrid(range(3), range(2, 6), [1, 1.5, 9], indexing="ij"), axis=-1)
    y, space = formula(grid.reshape(-1, 3)).reshape(3, 4, 3), Space(inputs)
    first = [y.mean(axis=tuple({0, 1, 2} - {k})).var() / y.var() for k in range(3)]
    total = [y.var(axis=k).mean() / y.var() for k in range(3)]
    found = effects_of(lambda X: scale * formula(X), space)
    assert values(found.first, space.names) == pytest.approx(first, abs=0.003)
    assert values(found.total, space.names) == pytest.approx(total, abs=0.003)


@pytest.mark.parametrize("highs", [(1, 1, 1), (0.8, 0.8, 0.5), (0.5, 0.45, 0.4)])
def test_a_blend_against_rejection_sampling(highs):
    def formula(X):
        return 3 * X[:, 0] + 4 * X[:, 1] * X[:, 2] + X[:, 3]

    rng = np.random.default_rng(1)
    X = np.column_stack([rng.dirichlet([1, 1, 1], 600_000), rng.random(600_000)])
    X = X[(X[:, :3] <= highs).all(axis=1)]
    bounds = np.column_stack([X.min(axis=0), X.max(axis=0)])
    space = Space(Space.from_bounds(bounds).inputs, (FixedSum((0, 1, 2), 1.0),))
    found = effects_of(formula, space, X[[*X.argmin(axis=0), *X.argmax(axis=0)]])
    y = formula(X)
    first = [y[np.argsort(x)][: len(y) // 50 * 50].reshape(50, -1).mean(axis=1).var() for x in X.T]
    assert values(found.first, space.names) == pytest.approx(first / y.var(), abs=0.02)
    assert found.total["x1 + x2 + x3"].value == pytest.approx(1 - 1 / 12 / y.var(), abs=0.02)
    assert not found.interactions


def test_draws_have_the_posterior_mean_and_covariance():
    rng = np.random.default_rng(0)
    runs = rng.random((12, 2))
    [process] = Kriging(kernel="matern52", theta=4.0).fit(runs, np.sin(5 * runs[:, 0])).posterior()
    X = rng.random((4, 100, 2))
    drawn = process_values(process, X, rng.random((160, 2)), 4000, rng).reshape(4000, -1)
    expected = process.covariance(X.reshape(-1, 2))
    largest = expected.diagonal().max()
    assert drawn.mean(axis=0) == pytest.approx(
        process.mean(X.reshape(-1, 2)), abs=0.06 * largest**0.5
    )
    assert np.abs(np.cov(drawn.T) - expected).max() < 0.08 * largest


@pytest.mark.parametrize("model", ["gp-average", "prs", "rbf-tps"])
def test_intervals_hold_the_truth_and_narrow_with_runs(model):
    def formula(X):
        return np.sin(4 * X[:, 0]) + 2 * X[:, 1] * X[:, 2] ** 2

    uniform = [stats.uniform()] * 3
    truth = stats.sobol_indices(func=lambda U: formula(U.T), n=2**13, dists=uniform, rng=0)
    covered, widths = [], {20: [], 90: []}
    for rows, design in [(20, 0), (20, 1), (20, 2), (90, 3)]:
        X = np.vstack([latin_hypercube([(0, 1)] * 3, rows - 2, design), np.zeros(3), np.ones(3)])
        y = formula(X) + 0.05 * np.random.default_rng(design).normal(size=rows)
        if model == "gp-average":
            response = Response(GPAverage().fit(X, y), model, 0.1, X, X[:0])
            fitted = Model(Space.from_bounds([(0, 1)] * 3), {"y": response})
        else:
            fitted = surrobench.select(X, y, models=model).model
        total = fitted.explain()["y"].total
        for name, true in zip(fitted.inputs, truth.total_order, strict=True):
            covered.append(total[name].low <= true <= total[name].high)
            widths[rows].append(total[name].high - total[name].low)
    assert sum(covered) >= 9
    assert np.mean(widths[90]) < min(0.8 * np.mean(widths[20]), 0.2)


def test_independent_inputs_are_never_called_dependent_and_tied_ones_are():
    rng = np.random.default_rng(0)

    def dependent(X):
        space = Space.learn(list("abcdefgh")[: X.shape[1]], X, {})
        return dependent_inputs(Subject("y", space, Response(None, "", 0, X, X[:0])))

    assert not any(dependent(rng.random((rows, 8))) for rows in (4, 8, 12, 30) for _ in range(10))
    a, b, c, d = rng.random((4, 40))
    assert dependent(np.column_stack([a, b, a + 0.2 * c])) == ["a", "c"]
    assert dependent(np.column_stack([a, b, (b - 0.5) ** 2])) == ["b", "c"]
    assert dependent(np.column_stack([a, b, c, d, a + b - c])) == ["a", "b", "c", "e"]
    assert dependent(np.column_stack([rng.dirichlet([1, 1, 1], 40), d])) == []


def test_a_posterior_is_doubted_as_far_as_it_predicts_badly():
    X = np.random.default_rng(0).random((30, 2))
    sure = Kriging(theta=[1.0, 0.0]).fit(X, X[:, 0])

    def highest_total(cv_rmse):
        model = Model(Space.from_bounds([(0, 1)] * 2), {"y": Response(sure, "", cv_rmse, X, X[:0])})
        return model.explain()["y"].total["x2"].high

    assert highest_total(0.003) < 0.001
    assert highest_total(0.2) > 0.1
