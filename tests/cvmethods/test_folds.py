"""No fold trains on a twin, the group or the future of what it predicts; and the user's own model
is what gets scored."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import model_selection
from smt.surrogate_models import KRG

import cvmethods
from cvmethods import HeldOut, HeldOutScore, LeaveOneOut, MoveOneAway, Sample
from cvmethods.choice import clearly_worse
from cvmethods.clusters import Clusters
from surrogates import PRS, RBF, Kriging, LogResponse, SmtRegressor, freeze

RNG = np.random.default_rng(0)
X = RNG.random((16, 2))
Y = 2 + np.sin(4 * X[:, 0]) + X[:, 1]
METHODS = [
    LeaveOneOut(),
    cvmethods.KFold(3),
    cvmethods.GroupFolds(),
    cvmethods.SpatialBlocks(2),
    cvmethods.Forward(),
    cvmethods.LeavePairOut(),
    cvmethods.MonteCarlo(),
    cvmethods.Bootstrap(),
    HeldOut(model_selection.KFold(3)),
    HeldOut(model_selection.LeaveOneGroupOut()),
    HeldOut(model_selection.TimeSeriesSplit(4)),
    HeldOut(model_selection.PredefinedSplit([-1] * 22 + [0, 1])),
]


def rows_of(method, sample):
    for held_out, training in method.folds(sample):
        everything = np.arange(len(sample.y))
        yield held_out, np.setdiff1d(everything, held_out) if training is None else training


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
@pytest.mark.parametrize("method", METHODS, ids=repr)
@given(seed=st.integers(0, 999))
def test_no_splitter_trains_on_a_held_out_group_or_site(method, seed):
    rng = np.random.default_rng(seed)
    x, groups = rng.integers(0, 30, 24), rng.permutation(24) // 2
    for held_out, training in rows_of(method, Sample.checked(x[:, None], x, None, groups)):
        assert not {*groups[held_out]} & {*groups[training]}
        assert not {*x[held_out]} & {*x[training]}


def test_groups_that_share_a_run_are_each_held_out():
    x = np.array([0, 1, 2, 0, 3, 4])
    sample = Sample.checked(x[:, None], x, None, [0, 0, 1, 1, 2, 2])
    folds = rows_of(HeldOut(model_selection.LeaveOneGroupOut()), sample)
    assert [(held.tolist(), rest.tolist()) for held, rest in folds] == [
        ([0, 1], [2, 4, 5]),
        ([2, 3], [1, 4, 5]),
        ([4, 5], [0, 1, 2, 3]),
    ]


def test_time_order_and_predefined_folds_survive_repeats():
    x = np.array([0, 1, 2, 3, 0, 4, 1, 5])
    sample = Sample.checked(x[:, None], x, None, None)
    timed = rows_of(HeldOut(model_selection.TimeSeriesSplit(3)), sample)
    assert all(training.max() < held_out.min() for held_out, training in timed)
    [(held_out, training)] = rows_of(
        HeldOut(model_selection.PredefinedSplit([-1] * 6 + [0, 0])), sample
    )
    assert (held_out.tolist(), training.tolist()) == ([6, 7], [0, 2, 3, 4, 5])


def test_a_crowd_counts_once_and_a_dense_sweep_is_no_crowd():
    crowd = np.vstack([X, X[0] + RNG.normal(0, 1e-3, (30, 2))])
    y = RNG.normal(size=46)
    sample = Sample(crowd, y, clusters=Clusters.find(crowd, y))
    assert len({*sample.twins[[0, *range(16, 46)]]}) == 1
    score = LeaveOneOut().scorer(sample)(PRS())
    squares = (y - score.predictions) ** 2
    assert score.mse == pytest.approx(
        np.mean([squares[sample.units == u].mean() for u in {*sample.units}])
    )
    sweeps = np.column_stack([np.repeat(X[:3], 40, axis=0), np.tile(np.linspace(0, 1, 40), 3)])
    assert Clusters.find(sweeps, sweeps[:, 2]).points.max() == 119


@pytest.mark.parametrize("groups", [2, 3, 5, 12])
def test_the_stated_confidence_holds_at_any_number_of_groups(groups):
    rows, rng = np.arange(4 * groups), np.random.default_rng(groups)

    def score():
        errors = np.repeat(rng.normal(10, 1, groups), 4)
        return HeldOutScore.pool(rows * 1.0, rows, rows + errors, "absolute", rows // 4)

    assert 0.015 < np.mean([clearly_worse(score(), score()) for _ in range(2000)]) < 0.035


@pytest.mark.parametrize("model", [Kriging(), RBF(), PRS(), LogResponse(PRS())], ids=repr)
@pytest.mark.parametrize(
    "method", [LeaveOneOut(), LeaveOneOut(retune=False), MoveOneAway()], ids=repr
)
def test_a_subclass_is_scored_by_its_own_predict_and_fit(model, method):
    class Shifted(type(model)):
        def predict(self, X):
            return super().predict(X) + 100

    class Misfitted(type(model)):
        def fit(self, X, y):
            return super().fit(X, y + 100)

    for subclass in (Shifted, Misfitted):
        assert method.evaluate(subclass(**model.get_params(deep=False)), X, Y).mse > 90**2


def test_freezing_keeps_the_noise_of_smt():
    X = np.linspace(0, 1, 30)[:, None]
    noisy = np.sin(4 * X[:, 0]) + np.random.default_rng(0).normal(0, 0.2, 30)
    fitted = SmtRegressor(KRG(eval_noise=True, n_start=1)).fit(X, noisy)
    frozen = freeze(fitted)
    assert frozen.model.options["hyper_opt"] == "NoOp"
    assert np.abs(fitted.predict(X) - noisy).max() > 0.05
    assert_allclose(frozen.fit(X, noisy).predict(X), fitted.predict(X), atol=1e-3)
