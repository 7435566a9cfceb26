from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from surrogates import GPAverage, Kriging, freeze, from_state, to_state
from surrogates.base import unit_range
from surrogates.gp.candidate import Candidate
from surrogates.gp.columns import Columns
from surrogates.gp.composite import CompositeBasis, terms
from surrogates.gp.posterior import Posterior
from surrogates.gp.prior import GENERAL
from surrogates.gp.warp import InverseWarp, warp
from surrogates.kernel.expansion import Expansion
from surrogates.kernel.functions import exponential

NUMBERS = Columns((-1,) * 5)
RNG = np.random.default_rng(0)
X, QUERIES = RNG.random((40, 5)), RNG.random((500, 5))
SHAPES = {
    "additive": lambda X: np.sin(5 * X).sum(axis=1),
    "power law": lambda X: np.prod((0.3 + X) ** [2, -1, 1, 0.5, -2], axis=1),
    "ridge": lambda X: np.tanh(2 * (X - 0.5) @ [1, -1, 1, 0.5, 1]),
}


@given(bend=st.floats(-8, 8))
def test_the_warp_keeps_the_ends_and_inverts(bend):
    t = np.linspace(0, 1, 9)
    assert_allclose(warp(t, bend)[[0, -1]], [0, 1], atol=1e-10)
    assert_allclose(InverseWarp.bounded(bend)(warp(t, bend)), t, atol=1e-10)
    assert (np.diff(warp(np.linspace(-2, 3, 30), bend)) > 0).all()


def test_a_member_agrees_with_scikit_learn_on_its_own_features():
    scales, bends, slant = np.random.default_rng(1).uniform(0.5, 2, (3, 5))
    variances = np.random.default_rng(2).uniform(0, 0.1, 50)

    def features(points):
        stationary = np.column_stack([warp(points, bends) * scales, points @ slant])
        return np.hstack([1e4 * stationary, terms(points, NUMBERS) * variances**0.5])

    class Linear(kernels.DotProduct):
        def __call__(self, X, Y=None):
            return super().__call__(X[:, 6:], None if Y is None else Y[:, 6:])

    kernel = kernels.RBF([1e4 / 2**0.5] * 6 + [1e30] * 50) + Linear(sigma_0=1e3)
    y, some = SHAPES["ridge"](X), QUERIES[:6]
    theirs = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(features(X), y)
    mean, covariance = theirs.predict(features(some), return_cov=True)
    ours = Expansion.solve(
        CompositeBasis("gaussian", X, scales, bends, slant, variances, NUMBERS), y, 0.01
    )
    prediction, std = ours.predict_with_std(some)
    assert_allclose(prediction, mean, atol=1e-5)
    assert_allclose(std**2 / ours.process_variance, np.diag(covariance) + 0.01, rtol=1e-5)
    draws = ours.draw(some, 200_000, np.random.default_rng(0))
    assert_allclose(np.cov(draws.T) / ours.process_variance, covariance, atol=0.04)


@pytest.mark.parametrize("shape", SHAPES)
def test_each_structure_pays_where_it_should(shape):
    function = SHAPES[shape]
    average, kriging = (
        np.std(model.fit(X, function(X)).predict(QUERIES) - function(QUERIES))
        for model in (GPAverage(), Kriging())
    )
    assert average < 0.6 * kriging


@pytest.mark.parametrize("rows", [120, 400])
def test_intervals_cover_noisy_observations(rows):
    rng = np.random.default_rng(0)
    points = rng.random((rows + 2000, 2))
    y = np.sin(4 * points).sum(axis=1) + rng.normal(0, 0.1, len(points))
    mean, std = GPAverage().fit(points[:rows], y[:rows]).predict(points[rows:], return_std=True)
    assert 0.85 < np.mean(np.abs(mean - y[rows:]) < 1.645 * std) < 0.95


def test_a_frozen_copy_repeats_the_fit():
    y = SHAPES["power law"](X)
    fitted = GPAverage().fit(X, y)
    assert_allclose(freeze(fitted).fit(X, y).predict(QUERIES), fitted.predict(QUERIES), rtol=1e-6)


def test_intervals_allow_for_curvature_outside_the_rows():
    def quadratic(points):
        return (points**2).sum(axis=1)

    beyond = 1.6 * QUERIES - 0.3
    mean, std = GPAverage().fit(X, quadratic(X)).predict(beyond, return_std=True)
    assert np.mean(np.abs(mean - quadratic(beyond)) < 1.645 * std) > 0.8


def test_the_exponential_kernel_is_that_of_scikit_learn():
    squared = ((X[:, None] - X) ** 2).sum(axis=2)
    assert_allclose(exponential(-squared), kernels.Matern(nu=0.5)(X), atol=1e-3)


def test_the_residuals_behind_the_weights_are_those_of_refitting():
    y = unit_range(SHAPES["power law"](X) + np.random.default_rng(1).normal(0, 0.1, len(X)))
    for mode in Posterior(X, y, NUMBERS).search(GENERAL):
        candidate = Candidate.solve(mode, X, y, NUMBERS)
        expansion, unwarp = candidate.member.expansion, candidate.member.unwarp
        for row in range(0, len(y), 7):
            basis = replace(expansion.basis, points=np.delete(X, row, axis=0))
            rest = Expansion.solve(basis, warp(np.delete(y, row), unwarp.bend), expansion.ridge)
            held_out = unwarp(rest.predict(X[[row]]))
            assert_allclose(candidate.residuals[row], y[row] - held_out, atol=1e-6)


def test_a_sparse_polynomial_is_found_stored_and_goes_on_straight():
    def chain(points):
        return (points[:, :-1] ** 2 * points[:, 1:]).sum(axis=1)

    points, new = np.split(np.random.default_rng(0).uniform(-1, 1, (400, 8)), [90])
    fitted = GPAverage().fit(points, chain(points))
    assert_allclose(fitted.predict(new), chain(new), atol=1e-4)
    assert_allclose(from_state(*to_state(fitted)).predict(new), fitted.predict(new))
    near, far = fitted.predict(np.outer([10, 100], np.ones(8)))
    assert far < 12 * near


@pytest.mark.parametrize("rows", [50, 300])
def test_a_gross_outlier_is_left_out_and_ordinary_noise_is_not(rows):
    rng, function = np.random.default_rng(0), SHAPES["ridge"]
    points = rng.random((rows, 5))
    y = function(points) + rng.normal(0, 0.02, rows)
    clean = GPAverage().fit(points, y)
    y[7] += 3
    spoilt = GPAverage().fit(points, y)
    assert clean.solution_.outliers is None
    assert spoilt.solution_.outliers[:, -1].tolist() == [y[7]]
    errors = [np.std(model.predict(QUERIES) - function(QUERIES)) for model in (clean, spoilt)]
    assert errors[1] < 1.3 * errors[0]
    for same in freeze(spoilt).fit(points, y), from_state(*to_state(spoilt)):
        assert_allclose(same.predict(QUERIES), spoilt.predict(QUERIES), atol=1e-6)


def test_many_rows_are_still_averaged():
    rng = np.random.default_rng(0)
    points = rng.random((400, 5))
    y = np.abs(points - 0.4).max(axis=1) + rng.normal(0, 0.05, 400)
    assert len(GPAverage().fit(points, y).posterior()) > 1


def test_an_exact_power_law_is_followed_far_beyond_the_largest_response():
    def law(points):
        return np.prod((0.3 + points) ** 2, axis=1)

    corner = X.max(axis=0, keepdims=True)
    assert law(corner) > 3 * law(X).max()
    assert_allclose(GPAverage().fit(X, law(X)).predict(corner), law(corner), rtol=0.1)


def test_the_peak_of_an_exact_ridge_is_no_outlier():
    def peak(points):
        return (1 + points @ [5, 4, 3, 2, 1]) ** -6.0

    points = np.vstack([np.random.default_rng(0).random((80, 5)), np.full(5, 0.06)])
    fitted = GPAverage().fit(points, peak(points))
    assert fitted.solution_.outliers is None
    assert np.std(fitted.predict(QUERIES) - peak(QUERIES)) < 0.05 * np.std(peak(QUERIES))
