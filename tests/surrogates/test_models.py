"""What holds of every model, on ordinary and on awkward data."""

import json
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import surrogates
from surrogates import PCE, PRS, RBF, GPAverage, InterpolationWarning, Kriging, LogResponse

INTERPOLATORS = [RBF("multiquadric"), RBF("thin_plate"), Kriging()]
SMOOTHERS = [RBF(shape="auto", smoothing="auto"), Kriging("matern52", "auto"), GPAverage()]
MODELS = [PRS(), PCE(), *INTERPOLATORS, *SMOOTHERS]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)


def sample(rows=20, inputs=2, seed=0):
    X = np.random.default_rng(seed).random((rows, inputs))
    return X, np.sin(6 * X[:, 0]) + np.abs(X[:, -1] - 0.4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [*MODELS, LogResponse(PRS())], ids=repr)
def test_scikit_learn_contract(model):
    check_estimator(model)


@every_model
@given(seed=st.integers(0, 99), scale=st.sampled_from([1e-9, 0.3, 1e7]), offset=st.floats(-50, 50))
def test_units_and_offsets_change_nothing(model, seed, scale, offset):
    X, y = sample(12, seed=seed)
    queries = sample(9, seed=100)[0]
    plain = clone(model).fit(X, y).predict(queries)
    converted = clone(model).fit((X + offset) * [scale, 2], (y - offset) * scale)
    assert_allclose(
        converted.predict((queries + offset) * [scale, 2]) / scale + offset, plain, atol=1e-4
    )


@pytest.mark.parametrize("model", INTERPOLATORS, ids=repr)
@pytest.mark.parametrize("shift", [0.0, 1e-12])
def test_interpolators_merge_coinciding_rows(model, shift):
    X, y = np.array([[0], [1], [1 + shift], [2], [3]]), [0, 1, 1.2, 4, 9]
    assert_allclose(clone(model).fit(X, y).predict(X), [0, 1.1, 1.1, 4, 9], atol=1e-5)


@pytest.mark.parametrize("model", INTERPOLATORS, ids=repr)
def test_dense_smooth_data_stay_accurate(model):
    X, queries = sample(800)[0], 0.1 + 0.8 * sample(50, seed=1)[0]
    fitted = clone(model).fit(X, np.sin(3 * X).sum(axis=1))
    assert_allclose(fitted.predict(queries), np.sin(3 * queries).sum(axis=1), atol=2e-4)


@every_model
def test_a_constant_response_is_predicted(model):
    X = sample()[0]
    assert_array_equal(clone(model).fit(X, np.full(20, 0.7)).predict(X + 0.1), 0.7)


@every_model
def test_constant_inputs_are_ignored(model):
    X, y = sample(30, 1)
    wide = np.column_stack([X, np.full(30, 2), np.full(30, 5)])
    alone = clone(model).fit(X, y).predict(0.9 * X)
    assert alone.shape == (30,)
    assert_allclose(clone(model).fit(wide, y).predict(wide * [0.9, 1, 1]), alone)


@every_model
@pytest.mark.parametrize("rows", [1, 2, 3])
def test_very_few_rows_give_sane_predictions(model, rows):
    X, y = sample(rows, 3)
    assert np.abs(clone(model).fit(X, y).predict(X + 0.01)).max() < 10
    assert np.abs(clone(model).fit(X[:, :1], y).predict(X[:, :1] + 0.01)).max() < 10


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.booleans()), min_size=1))
def test_sites_are_the_rows_that_coincide(rows):
    X = np.array([(a + 1e-11 * nudge, b) for a, b, nudge in rows])
    distinct = list(dict.fromkeys(row[:2] for row in rows))
    expected = [distinct.index(row[:2]) for row in rows]
    assert_array_equal(surrogates.site_labels(X, [[0, 3], [0, 3]]), expected)


def test_thin_plate_interpolates_collinear_points():
    X, y = np.array([[0, 0], [1, 1], [2, 2], [3, 3]]), [1, 4, 2, 8]
    assert_allclose(RBF("thin_plate").fit(X, y).predict(X), y)


def test_a_flat_rbf_says_that_it_misses_its_data():
    X = np.linspace(0, 1, 30)[:, None]
    with pytest.warns(InterpolationWarning, match="misses its own training data"):
        RBF(shape=100).fit(X, np.sin(6 * X[:, 0]))


@pytest.mark.parametrize("model", SMOOTHERS, ids=repr)
def test_smoothers_see_through_noise(model):
    X = sample(150)[0]
    truth = np.sin(3 * X).sum(axis=1)
    fitted = clone(model).fit(X, truth + np.random.default_rng(1).normal(0, 0.1, 150))
    assert np.std(fitted.predict(X) - truth) < 0.05


def test_kriging_is_sure_at_its_rows_and_unsure_far_away():
    X, y = sample()
    fitted = Kriging().fit(X, y)
    assert fitted.predict(X, return_std=True)[1].max() < 1e-4
    assert fitted.predict(X + 5, return_std=True)[1].min() > 0.3


def test_theta_bounds_apply_to_standardised_inputs():
    X, y = sample(30, 3)
    theta = Kriging(theta_bounds=(0.1, 20), bounds=[[0, 1]] * 3).fit(X, y).theta_
    assert (theta * X.var(axis=0, ddof=1))[1] == pytest.approx(0.1)  # y ignores this input


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (PRS(degree=1.5), "degree"),
        (RBF("cubic"), "kernel"),
        (RBF(shape=0), "shape"),
        (RBF(smoothing=-1), "smoothing"),
        (Kriging(nugget="fit"), "nugget"),
        (Kriging(theta=[1, 2, 3]), "theta"),
        (Kriging(theta_bounds=(2, 1)), "theta_bounds"),
        (Kriging(bounds=[0, 1]), r"shape \(2, 2\)"),
        (Kriging(bounds=[[1, 0], [0, 1]]), "lower limit"),
        (LogResponse(PRS()), "must be positive"),
    ],
)
def test_bad_arguments_are_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(*sample())


@every_model
def test_a_huge_table_allocates_no_square_matrix(model):
    X, y = sample(100_000)
    tracemalloc.start()
    if surrogates.size_refusal(model, *X.shape):
        with pytest.raises(ValueError, match="at most 10,000 rows"):
            clone(model).fit(X, y)
    else:
        clone(model).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6


@pytest.mark.parametrize("model", [*MODELS, LogResponse(Kriging())], ids=repr)
def test_stored_state_predicts_identically(model):
    X, y = sample()
    fitted = clone(model).fit(X, y + 2)
    tree, arrays = surrogates.to_state(fitted)
    loaded = surrogates.from_state(json.loads(json.dumps(tree)), arrays)
    options = {"return_std": True} if surrogates.has_std(model) else {}
    assert_array_equal(loaded.predict(X * 0.9, **options), fitted.predict(X * 0.9, **options))


def test_stored_state_builds_only_our_classes():
    with pytest.raises(ValueError, match="malformed"):
        surrogates.from_state({"class": "Popen", "arguments": {}, "fitted": {}}, {})
