"""Intervals cover what they say, repeats are used, and no warp blows anything up."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import RBFInterpolator
from sklearn.base import clone
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from surrogates import PRS, RBF, Encoded, GPAverage, Kriging, LogResponse
from surrogates.gp.warp import InverseWarp

UNIT = [[0, 1]] * 2
PROBABILISTIC = [Kriging(), Kriging("matern52", "auto"), GPAverage()]


def wave(X):
    return np.sin(5 * X[:, 0]) * np.cos(3 * X[:, -1]) + np.abs(X[:, 1] - 0.4)


def coverage(model, X, y, new, actual):
    low, high = clone(model).fit(X, y).predict_interval(new)
    return np.mean((low <= actual) & (actual <= high))


@pytest.mark.parametrize("model", PROBABILISTIC, ids=repr)
def test_intervals_cover_new_runs_of_a_replicated_design(model):
    shares = []
    for rng in map(np.random.default_rng, range(12)):
        X, new = np.repeat(rng.random((20, 2)), 5, axis=0), rng.random((300, 2))
        y, actual = (wave(rows) + rng.normal(0, 0.3, len(rows)) for rows in (X, new))
        shares.append(coverage(model, X, y, new, actual))
    assert 0.85 < np.mean(shares) < 0.96


def test_kriging_is_calibrated_with_few_rows_for_its_length_scales():
    shares = []
    for rng in map(np.random.default_rng, range(20)):
        X, new = rng.random((25, 5)), rng.random((300, 5))
        shares.append(coverage(Kriging(), X, wave(X), new, wave(new)))
    assert 0.85 < np.mean(shares) < 0.95


def test_a_new_fit_is_calibrated_anew():
    first, second = np.random.default_rng(0).random((2, 15, 2))
    used = Kriging().fit(first, wave(first))
    used.predict_interval(first)
    fresh = Kriging().fit(second, wave(second))
    assert used.fit(second, wave(second)).calibration_ == fresh.calibration_


def test_models_with_a_noise_term_weigh_each_replicate():
    rng = np.random.default_rng(0)
    X, new = np.repeat(rng.random((8, 2)), [9, 1, 1, 4, 1, 2, 1, 1], axis=0), rng.random((9, 2))
    y = wave(X) + rng.normal(0, 0.5, len(X))
    kernel = kernels.RBF(0.5) + kernels.WhiteKernel(0.2) + 1e7
    theirs = GaussianProcessRegressor(kernel, optimizer=None).fit(X, y).predict(new)
    assert_allclose(
        Kriging(nugget=0.2, theta=2, bounds=UNIT).fit(X, y).predict(new), theirs, atol=1e-5
    )
    spline = RBF("thin_plate", smoothing=0.1, bounds=UNIT).fit(X, y)
    assert_allclose(spline.predict(new), RBFInterpolator(X, y, smoothing=0.1)(new), atol=1e-8)


@pytest.mark.parametrize("model", [*PROBABILISTIC, RBF(shape="auto", smoothing="auto")], ids=repr)
def test_a_copy_of_a_run_is_no_evidence_of_exactness(model):
    rng = np.random.default_rng(0)
    X, new = rng.random((30, 2)), rng.random((50, 2))
    y = wave(X) + rng.normal(0, 0.2, 30)
    twice = clone(model).fit(np.vstack([X, X]), np.append(y, y.round(6)))
    assert_allclose(twice.predict(new), clone(model).fit(X, y).predict(new), atol=1e-3)


def skewed_blend(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.dirichlet([6, 0.8, 0.6, 0.6], rows)
    return X, 8 * np.exp(9 * X[:, 1] + 6 * X[:, 2] - 3 * X[:, 3] + rng.normal(0, 0.6, rows))


@pytest.mark.parametrize("model", [GPAverage(), LogResponse(Kriging("matern52", "auto"))], ids=repr)
@pytest.mark.parametrize("seed", range(5))
def test_no_warp_blows_up_just_outside_skewed_noisy_data(model, seed):
    X, y = skewed_blend(40, seed)
    new = X.mean(axis=0) + 1.3 * (X - X.mean(axis=0))
    assert np.abs(clone(model).fit(X, y).predict_uncertainty(new)).max() < 25 * y.max()


def test_a_wild_logarithm_is_cut_off_but_a_power_law_goes_on():
    X = np.array([[0.0], [0.01], [0.02], [0.99], [1.0]])
    wild = LogResponse(PRS()).fit(X[:4], [1, 3, 8, 1])
    assert wild.predict([[0.5]]) == pytest.approx(4 * 8)
    law = Encoded(LogResponse(PRS(1)), logged=[0]).fit(X + 1, (X[:, 0] + 1) ** 3)
    assert law.predict([[100.0]]) == pytest.approx(1e6)


@given(bend=st.floats(-12, 12))
def test_the_inverse_warp_is_increasing_invertible_and_grows_like_a_line(bend):
    unwarp, warped = InverseWarp.bounded(bend), np.linspace(-0.3, 1.3, 33)
    assert_allclose(unwarp.undo(unwarp(warped)), warped, atol=1e-6)
    assert (np.diff(unwarp(warped)) > 0).all()
    assert np.abs(unwarp(np.array([-10.0, 10.0]))).max() < 11


def test_the_interval_of_a_log_model_is_that_of_the_logarithm():
    X, y = skewed_blend(30, 0)
    inner = Kriging("matern52", "auto")
    low, high = LogResponse(inner).fit(X, y).predict_interval(X[:5], level=0.8)
    mean, std = clone(inner).fit(X, np.log(y)).predict(X[:5], return_std=True)
    assert_allclose(np.log([low, high]), [mean - 1.28155 * std, mean + 1.28155 * std], rtol=1e-4)


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_the_interval_of_an_average_holds_the_quantiles_of_its_mixture(level):
    X, y = skewed_blend(25, 1)
    fitted, new, rng = GPAverage().fit(X, y), (X[:3] + X[3:6]) / 2, np.random.default_rng(0)
    mixture, draws = fitted.solution_, []
    assert len(mixture.members) > 1
    for member, weight in zip(mixture.members, mixture.weights, strict=True):
        mean, std = member.expansion.predict_with_std(fitted.box_.scale(new))
        draws.append(member.unwarp(rng.normal(mean, std, (int(400_000 * weight), 3))))
    expected = np.quantile(
        y.min() + np.ptp(y) * np.vstack(draws), [0.5 - level / 2, 0.5 + level / 2], 0
    )
    assert_allclose(fitted.predict_interval(new, level), expected, rtol=0.02)


def test_a_level_in_percent_is_refused():
    X, y = skewed_blend(8, 0)
    with pytest.raises(ValueError, match="between 0 and 1"):
        Kriging().fit(X, y).predict_interval(X, level=90)


def test_masked_values_and_missing_times_are_not_numbers():
    X, y = skewed_blend(8, 0)
    with pytest.raises(ValueError, match="NaN"):
        PRS().fit(X, np.ma.masked_greater(y, np.median(y)))
    with pytest.raises(ValueError, match="NaN"):
        PRS().fit(np.array([[1], [2], ["NaT"]], "m8[s]"), y[:3])
