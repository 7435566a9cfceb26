"""Every model against an independent library or a certified value."""

import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from smt.surrogate_models import KRG

from surrogates import PRS, RBF, Kriging, SmtRegressor

UNIT = [[0, 1]] * 3


def sample(rows=25, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.random((rows, 3))
    return X, np.sin(7 * X[:, 0]) * np.cos(4 * X[:, 1]) + X[:, 2], rng.random((40, 3))


@pytest.mark.parametrize("smoothing", [0.0, 0.03])
@pytest.mark.parametrize("shape", [0.3, 1.0])
def test_multiquadric_agrees_with_scipy(shape, smoothing):
    X, y, queries = sample()
    # scipy's kernel is ours over c, so its smoothing is too.
    theirs = RBFInterpolator(X, y, None, smoothing / shape, "multiquadric", 1 / shape)
    ours = RBF("multiquadric", shape, smoothing, UNIT).fit(X, y)
    assert_allclose(ours.predict(queries), theirs(queries), atol=1e-8, rtol=0)


@pytest.mark.parametrize("smoothing", [0.0, 0.03])
def test_thin_plate_agrees_with_scipy(smoothing):
    X, y, queries = sample()
    ours = RBF("thin_plate", smoothing=smoothing, bounds=UNIT).fit(X, y)
    theirs = RBFInterpolator(X, y, smoothing=smoothing)
    assert_allclose(ours.predict(queries), theirs(queries), atol=1e-8, rtol=0)


def test_kriging_agrees_with_smt_at_a_fixed_theta():
    X, y, queries = sample()
    theta = np.array([1.5, 0.7, 0.3])
    theirs = SmtRegressor(KRG(theta0=theta, hyper_opt="NoOp", theta_bounds=[1e-8, 1e3])).fit(X, y)
    ours = Kriging(theta=theta / X.var(axis=0, ddof=1), bounds=UNIT).fit(X, y)
    assert_allclose(ours.predict(queries, True), theirs.predict(queries, True), atol=1e-8, rtol=0)


def test_matern_kriging_with_a_nugget_agrees_with_scikit_learn():
    X, y, queries = sample()
    theta = np.array([9.0, 4.0, 1.0])
    # A constant of huge variance stands for the unknown mean.
    kernel = kernels.Matern(theta**-0.5, nu=2.5) + kernels.WhiteKernel(0.01) + 1e7
    mean, std = GaussianProcessRegressor(kernel, optimizer=None).fit(X, y).predict(queries, True)
    ours = Kriging("matern52", 0.01, theta, bounds=UNIT).fit(X, y)
    assert_allclose(ours.predict(queries), mean, atol=1e-5)
    process_std = ours.solution_.process_variance**0.5
    assert_allclose(ours.predict(queries, True)[1] / process_std, std, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_kriging_finds_the_maximum_of_the_literal_likelihood(seed):
    X, y, _ = sample(30, seed)

    def deviance(logs):
        K = np.exp(-((X[:, None] - X) ** 2) @ np.exp(logs)) + 1e-13 * np.eye(30)
        weights = np.linalg.solve(K, np.ones(30))
        residual = y - weights @ y / weights.sum()
        return 30 * np.log(residual @ np.linalg.solve(K, residual)) + np.linalg.slogdet(K)[1]

    best = min(minimize(deviance, [s] * 3, method="Nelder-Mead").fun for s in (0.0, 2.0))
    assert deviance(np.log(Kriging(bounds=UNIT).fit(X, y).theta_)) < best + 0.2


@pytest.mark.parametrize("rows", [6, 10, 30])
def test_prs_is_the_least_squares_fit_of_least_norm(rows):
    X, y, queries = sample(rows)
    theirs = make_pipeline(PolynomialFeatures(2, include_bias=False), LinearRegression())
    expected = theirs.fit(2 * X - 1, y).predict(2 * queries - 1)
    assert_allclose(PRS(bounds=UNIT).fit(X, y).predict(queries), expected, atol=1e-8)


# Certified residual standard deviations: NIST Statistical Reference Datasets, linear regression.
@pytest.mark.parametrize(
    ("name", "degree", "terms", "certified"),
    [
        ("Longley", 1, 7, 304.854073561965),
        ("Pontius", 2, 3, 0.205177424076185e-03),
        ("Filip", 10, 11, 0.334801051324544e-02),
    ],
)
def test_prs_matches_nist(name, degree, terms, certified):
    path = Path(os.environ.get("NIST_STRD", ""), f"{name}.dat")
    if not path.exists():
        pytest.skip("set NIST_STRD to a folder of NIST's linear regression files")
    data = np.loadtxt(path, skiprows=60)
    X, y = data[:, 1:], data[:, 0]
    residuals = y - PRS(degree).fit(X, y).predict(X)
    assert np.sqrt(residuals @ residuals / (len(y) - terms)) == pytest.approx(certified, rel=1e-8)
