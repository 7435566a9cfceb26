import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from cvmethods import EAHF, BestOf, LeaveOneOut, MoveOneAway, WeightedAverage
from surrogates import PRS, RBF, Kriging

MODELS = [PRS(), RBF("multiquadric"), RBF("thin_plate"), Kriging()]
X = np.random.default_rng(3).random((18, 2))
Y = np.abs(X[:, 0] - 0.5) + np.sin(4 * X[:, 1])
QUERIES = np.random.default_rng(4).random((20, 2))
PREDICTIONS = np.array([clone(model).fit(X, Y).predict(QUERIES) for model in MODELS])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("ensemble", [WeightedAverage, EAHF, BestOf])
def test_scikit_learn_contract(ensemble):
    check_estimator(ensemble([PRS(1), PRS(2)]))


def test_weights_minimise_the_held_out_error():
    errors = np.array([Y - score.predictions for score in LeaveOneOut().compare(MODELS, X, Y)])
    best = minimize(
        lambda w: np.sum((w @ errors) ** 2),
        np.full(4, 0.25),
        bounds=[(0, 1)] * 4,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-14,
    )
    fitted = WeightedAverage(MODELS).fit(X, Y)
    assert_allclose(fitted.weights_, best.x, atol=1e-4)
    assert_allclose(fitted.predict(QUERIES), fitted.weights_ @ PREDICTIONS)


@pytest.mark.parametrize("method", [LeaveOneOut(), MoveOneAway()], ids=repr)
def test_e_ahf_follows_its_definition(method):
    scores = np.array([score.score for score in method.compare(MODELS, X, Y)])
    kept = PREDICTIONS[scores - scores.min() <= 0.5 * np.ptp(scores)]
    assert 1 < len(kept) < 4
    std = Kriging().fit(X, Y).predict(QUERIES, return_std=True)[1]
    weights = np.exp(-((kept - PREDICTIONS[scores.argmin()]) ** 2) / (2 * std**2))
    expected = (weights * kept).sum(axis=0) / weights.sum(axis=0)
    assert_allclose(EAHF(MODELS, method).fit(X, Y).predict(QUERIES), expected)


def test_best_of_refits_the_pick():
    pick = np.argmin([score.score for score in LeaveOneOut().compare(MODELS, X, Y)])
    assert_allclose(BestOf(MODELS).fit(X, Y).predict(QUERIES), PREDICTIONS[pick])


def test_a_weighted_average_refuses_a_method_that_holds_nothing_out():
    with pytest.raises(ValueError, match="holds rows out"):
        WeightedAverage(MODELS, MoveOneAway()).fit(X, Y)
