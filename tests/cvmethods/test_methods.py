"""Fairness: no leaks, shared folds, pooled errors, and models that are not ours."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection
from sklearn.base import BaseEstimator, clone
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from smt.surrogate_models import KRG

import cvmethods
from cvmethods import HeldOutScore, KFold, LeaveOneOut, MoveOneAway, Sample, choose, paired_gap
from surrogates import PRS, RBF, GPAverage, Kriging, SmtRegressor, freeze

FOUR = [PRS(), RBF("multiquadric"), RBF("thin_plate"), Kriging()]
HELD_OUT = [
    LeaveOneOut(),
    KFold(4),
    cvmethods.GroupFolds(),
    cvmethods.SpatialBlocks(),
    cvmethods.Forward(),
    cvmethods.LeavePairOut(40),
    cvmethods.MonteCarlo(),
    cvmethods.CorrectedMonteCarlo(),
    cvmethods.Bootstrap(),
    cvmethods.HeldOut(model_selection.ShuffleSplit(3, train_size=0.5, random_state=0)),
]


def sample(rows=16, inputs=2, seed=0):
    X = np.random.default_rng(seed).random((rows, inputs))
    return X, np.sin(6 * X[:, 0]) + np.abs(X[:, -1] - 0.4)


def pooled(fold_sizes, fold_mses):
    errors = np.sqrt(np.repeat(fold_mses, fold_sizes))
    rows = np.arange(len(errors))
    return HeldOutScore.pool(rows * 1.0, rows, rows + errors, "squared", rows)


@pytest.mark.parametrize(
    ("sizes", "fold_mses", "expected"),
    [
        ([4, 4, 2], [2, 2, 9], 3.4),
        ([4, 4, 2], [3, 3, 3], 3.0),
        ([2, 2, 2], [4, 1, 4], 3.0),
        ([2, 2, 2], [2, 3, 1], 2.0),
        ([2, 2, 2], [1, 6, 2], 3.0),
        ([3, 3, 3, 3], [5, 3, 4, 4], 4.0),
        ([3, 3, 3, 3], [4, 4, 4, 5], 4.25),
        ([6, 2], [2, 8], 3.5),
        ([5, 5, 5], [1.2, 2.4, 3.6], 2.4),
        ([30], [720_000 / 30], 24_000),
    ],
)
def test_errors_are_pooled_over_rows_not_folds(sizes, fold_mses, expected):
    score = pooled(sizes, fold_mses)
    assert (score.score, score.mse, score.rmse**2) == pytest.approx((expected,) * 3)


def test_the_favourite_yields_only_to_a_clear_gap():
    scores = {"a": pooled([4, 4, 2], [2, 2, 9]), "b": pooled([4, 4, 2], [3, 3, 3])}
    gaps = scores["a"].losses - scores["b"].losses
    assert paired_gap(*scores.values()) == pytest.approx((0.4, gaps.std(ddof=1) / 10**0.5))
    assert (choose(scores), choose(scores, favourite="a")) == ("b", "a")
    assert choose({**scores, "c": pooled([10], [0.1])}, favourite="a") == "c"
    assert choose({**scores, "a": pooled([9, 1], [3, 900])}, favourite="a") == "b"


@pytest.mark.parametrize(
    "model", [*FOUR, GPAverage(), cvmethods.WeightedAverage(FOUR[:2])], ids=repr
)
@pytest.mark.parametrize("row", [0, 7])
def test_a_response_never_reaches_its_own_prediction(model, row):
    X, y = sample(12)
    changed = y + 100 * (np.arange(12) == row)
    before, after = (LeaveOneOut().evaluate(model, X, v).predictions for v in (y, changed))
    assert after[row] == pytest.approx(before[row], abs=1e-7)
    assert not np.allclose(before, after)


def test_kriging_has_no_skill_on_noise_unless_frozen():
    rngs = map(np.random.default_rng, range(10))
    tables = [(rng.random((50, 10)), rng.normal(size=50)) for rng in rngs]
    retuned, frozen = (
        np.mean([LeaveOneOut(retune=retune).evaluate(Kriging(), *table).q2 for table in tables])
        for retune in (True, False)
    )
    assert retuned <= 0 < frozen


@pytest.mark.parametrize("method", [LeaveOneOut(), MoveOneAway(), KFold()], ids=repr)
def test_units_and_constant_inputs_change_no_score(method):
    X, y = sample()
    plain = [score.score for score in method.compare(FOUR, X, y)]
    other = np.column_stack([X * [1e-6, 40] + [0, 273], np.full(16, 2.0)])
    converted = [score.score / 1e6 for score in method.compare(FOUR, other, 1e3 * y - 5e4)]
    assert_allclose(converted, plain, rtol=1e-4)


@pytest.mark.parametrize("method", HELD_OUT, ids=repr)
def test_folds_are_seeded_and_never_train_on_a_held_out_site(method):
    X, y = sample(24)
    X[20:] = X[:4]
    data = Sample.checked(X, y, None, np.arange(24) // 3)
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    for fold, again in zip(method.folds(data), clone(method).folds(data), strict=True):
        assert_array_equal(fold.held_out, again.held_out)
        rest = np.setdiff1d(range(24), fold.held_out) if fold.training is None else fold.training
        assert not np.isin(data.site_labels[fold.held_out], data.site_labels[rest]).any()
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002
    ours, theirs = method.compare([PRS(1), Ridge(alpha=1e-12)], X, y, groups=data.groups)
    assert ours.score == pytest.approx(theirs.score)


def test_groups_leave_whole_and_time_runs_forward():
    data = Sample.checked(*sample(24), None, np.repeat(list("abcdef"), 4))
    assert all(len(fold.held_out) % 4 == 0 for fold in cvmethods.GroupFolds().folds(data))
    assert all(f.training.max() < f.held_out.min() for f in cvmethods.Forward().folds(data))


def test_leave_pair_out_lists_each_pair_once():
    folds = cvmethods.LeavePairOut().folds(Sample(*sample(7)))
    assert sorted(tuple(f.held_out) for f in folds) == [
        (i, j) for i in range(7) for j in range(i + 1, 7)
    ]


def test_a_pipeline_scores_as_in_scikit_learn():
    X, y = sample()
    pipeline = make_pipeline(StandardScaler(), Ridge())
    expected = model_selection.cross_val_predict(pipeline, X, y, cv=model_selection.LeaveOneOut())
    score = LeaveOneOut().evaluate(pipeline, X, y)
    assert_allclose(score.predictions, expected)
    assert score.q2 == pytest.approx(1 - np.mean((y - expected) ** 2) / y.var())
    for loss, values in {"absolute": y - expected, "relative": 1 - expected / y}.items():
        assert LeaveOneOut(loss=loss).evaluate(pipeline, X, y).score == pytest.approx(
            np.abs(values).mean()
        )


def test_other_libraries_models_are_frozen_too():
    X, y = sample()
    search = model_selection.GridSearchCV(Ridge(), {"alpha": [0.01, 100]}, cv=2).fit(X, y)
    assert (
        freeze(make_pipeline(StandardScaler(), search)).steps[-1][1].alpha
        == search.best_params_["alpha"]
    )
    process = GaussianProcessRegressor(alpha=0.01).fit(X, y)
    assert (freeze(process).optimizer, freeze(process).kernel) == (None, process.kernel_)
    theirs = SmtRegressor(KRG(corr="matern52", n_start=1)).fit(X, y)
    refitted = freeze(theirs).fit(X[2:], y[2:]).model_
    assert_allclose(refitted.optimal_theta, theirs.model_.optimal_theta)
    assert refitted.options["corr"] == "matern52"


@pytest.mark.parametrize("method", [LeaveOneOut, MoveOneAway])
def test_freezing_changes_nothing_without_tuning(method):
    retuned, frozen = (method(retune=r).compare(FOUR[:3], *sample()) for r in (True, False))
    assert [score.score for score in retuned] == [score.score for score in frozen]


def test_processes_change_no_result():
    one, two = (LeaveOneOut(n_jobs=jobs).evaluate(Kriging(), *sample()) for jobs in (1, 2))
    assert_allclose(one.predictions, two.predictions, rtol=1e-10)


@pytest.mark.parametrize("rows", [40, 600])
def test_moves_have_the_stated_spread_and_stay_in_the_box(rows):
    X, y = sample(rows, 3)
    data = Sample(X, y, np.array([[0.0, 1.0]] * 3))
    distances = np.linalg.norm(X[:, None] - X, axis=2) + 9 * np.eye(rows)
    steps = MoveOneAway(spread=0.02, draws=200).targets(data) - X
    sigma = 0.02 * distances.min(axis=1) / 3**0.5
    assert np.std(steps / sigma[:, None]) == pytest.approx(1, abs=0.03)
    wide = MoveOneAway(spread=30).targets(data)
    assert 0 < wide.min() < wide.max() < 1


def test_a_constant_response_has_no_q2():
    score = LeaveOneOut().evaluate(Kriging(), sample()[0], np.full(16, 0.1))
    assert score.rmse == 0
    assert np.isnan(score.q2)


@pytest.mark.parametrize(("value", "cause"), [([np.nan], "NaN"), ([[1, 2]], "shape")])
def test_bad_predictions_are_named(value, cause):
    class Broken(BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return value

    with pytest.raises(ValueError, match=cause):
        LeaveOneOut().evaluate(Broken(), *sample())
