"""Every shortcut against the literal definition, written out here with plain fits."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import clone

from cvmethods import KFold, LeaveOneOut, LeavePairOut, MoveOneAway, Sample
from surrogates import PRS, RBF, Kriging, LogResponse, freeze, with_bounds
from surrogates.base import Surrogate

UNTUNED = [
    PRS(),
    RBF("multiquadric", shape=0.4),
    RBF("thin_plate"),
    RBF("thin_plate", smoothing=0.01),
    Kriging(theta=8.0),
    Kriging("matern52", nugget=0.05, theta=3.0),
    LogResponse(PRS()),
]
UNIT = np.array([[0.0, 1.0]] * 3)
untuned = pytest.mark.parametrize("model", UNTUNED, ids=repr)
with_and_without_bounds = pytest.mark.parametrize("bounds", [None, UNIT], ids=["range", "bounds"])


def sample(rows, seed=0):
    X = np.random.default_rng(seed).random((rows, 3))
    return X, 3 + np.sin(7 * X[:, 0]) * np.cos(4 * X[:, 1]) + X[:, 2]


def refit_folds(method, model, X, y, bounds):
    totals, times = np.zeros(len(y)), np.zeros(len(y))
    for fold in method.folds(Sample(X, y, bounds)):
        rest = np.setdiff1d(np.arange(len(y)), fold.held_out)
        fitted = with_bounds(model, bounds).fit(X[rest], y[rest])
        totals[fold.held_out] += fitted.predict(X[fold.held_out])
        times[fold.held_out] += 1
    return totals / times


def refit_moves(method, model, X, y, bounds):
    data, model = Sample(X, y, bounds), with_bounds(model, bounds)
    full, errors = clone(model).fit(X, y), []
    for draw in method.targets(data):
        for rows, target in zip(data.sites, draw, strict=True):
            moved_X, moved_y = X.copy(), y.copy()
            moved_X[rows] = target
            if method.response == "model":
                moved_y[rows] = full.predict([target])
            errors.extend(y[rows] - clone(model).fit(moved_X, moved_y).predict(X[rows]))
    return np.mean(np.square(errors))


def assert_all_methods_literal(model, X, y, bounds):
    for method in LeaveOneOut(), KFold(4):
        shortcut = method.evaluate(model, X, y, bounds).predictions
        assert_allclose(shortcut, refit_folds(method, model, X, y, bounds), rtol=1e-8, atol=1e-8)
    for method in MoveOneAway(draws=2), MoveOneAway(response="kept"):
        literal = refit_moves(method, model, X, y, bounds)
        assert method.evaluate(model, X, y, bounds).mse == pytest.approx(literal, 1e-8, 1e-16)


# A quadratic in three inputs has ten terms; at 12 rows, each of four folds loses its rank.
@untuned
@with_and_without_bounds
@pytest.mark.parametrize("rows", [5, 7, 10, 11, 12, 24])
def test_closed_forms(model, bounds, rows):
    assert_all_methods_literal(model, *sample(rows), bounds)


@untuned
@with_and_without_bounds
@pytest.mark.parametrize("rows", [8, 20])
def test_repeated_rows(model, bounds, rows):
    X, y = sample(rows)
    X[3] = X[6] = X[1]
    assert_all_methods_literal(model, X, y, bounds)


@untuned
@with_and_without_bounds
def test_a_row_of_leverage_one(model, bounds):
    X, y = sample(20)
    X[1:, 2] = 0.5
    assert_all_methods_literal(model, X, y, bounds)


@with_and_without_bounds
def test_a_grid_that_cannot_determine_the_squares(bounds):
    X = np.array(np.meshgrid([0.1, 0.9], [0.2, 0.5, 0.8], [0.1, 0.4, 0.9])).reshape(3, -1).T
    assert_all_methods_literal(PRS(), X, sample(18)[1], bounds)


@given(model=st.sampled_from(UNTUNED), rows=st.integers(4, 14), seed=st.integers(0, 999))
def test_leave_pair_out(model, rows, seed):
    X, y = sample(rows, seed)
    shortcut = LeavePairOut().evaluate(model, X, y, UNIT).predictions
    assert_allclose(shortcut, refit_folds(LeavePairOut(), model, X, y, UNIT), rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("model", UNTUNED[:-1], ids=repr)
@pytest.mark.parametrize("method", [LeaveOneOut(), MoveOneAway(), KFold(4)], ids=repr)
def test_closed_forms_fit_nothing(model, method, monkeypatch):
    monkeypatch.delattr(Surrogate, "_fit_each")
    assert method.evaluate(model, *sample(24), UNIT).score > 0


@pytest.mark.parametrize("rows", [70, 120])
def test_a_large_ill_conditioned_system_is_as_near_to_refitting_as_that_is_to_itself(rows):
    X, y = sample(rows)
    X, y, model = X[:, :2], y - X[:, 2], RBF(bounds=UNIT[:2])
    shortcut = model.held_out_predictions(X, y, list(np.arange(rows)[:, None]))
    with warnings.catch_warnings(action="ignore"):
        literal = refit_folds(LeaveOneOut(), model, X, y, None)
        reordered = refit_folds(LeaveOneOut(), model, X[::-1], y[::-1], None)[::-1]
    assert np.linalg.norm(shortcut - literal) < 10 * np.linalg.norm(reordered - literal)
    assert np.linalg.norm(shortcut - y) == pytest.approx(np.linalg.norm(literal - y), rel=0.02)


def test_an_ill_conditioned_system_is_refitted():
    X = np.linspace(0, 1, 40)[:, None]
    folds = list(np.arange(40)[:, None])
    assert np.isnan(RBF(bounds=[[0, 1]]).held_out_predictions(X, np.sin(X[:, 0]), folds)).all()


@with_and_without_bounds
@pytest.mark.parametrize(
    "model", [Kriging(), Kriging("matern52", "auto"), RBF(shape="auto", smoothing="auto")], ids=repr
)
def test_batched_tuning_equals_single_fits(model, bounds):
    assert_all_methods_literal(model, *sample(16), bounds)


@pytest.mark.parametrize("model", [Kriging(), RBF(shape="auto", smoothing="auto")], ids=repr)
def test_frozen_folds_keep_the_full_fit(model):
    X, y = sample(20)
    frozen = freeze(clone(model).fit(X, y))
    assert_allclose(clone(frozen).fit(X, y).predict(X / 2), clone(model).fit(X, y).predict(X / 2))
    shortcut = LeaveOneOut(retune=False).evaluate(model, X, y).predictions
    assert_allclose(shortcut, refit_folds(LeaveOneOut(), frozen, X, y, None), rtol=1e-7)
    literal = refit_moves(MoveOneAway(), frozen, X, y, None)
    assert MoveOneAway(retune=False).evaluate(model, X, y).mse == pytest.approx(literal)
