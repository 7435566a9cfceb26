"""The kernels for categories."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from smt.design_space import CategoricalVariable, DesignSpace, FloatVariable
from smt.surrogate_models import KRG, MixIntKernelType

from cvmethods import LeaveOneOut
from surrogates import Encoded, GPAverage, Kriging, LogResponse, with_categories

BOUNDS = [[0, 1], [0, 7]]


def sample(rows, seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.random(rows), rng.permutation(rows) % 8])
    return X, 3 + np.sin(
        6 * X[:, 0] + np.array([0, 2, 0.1, 2.1, 1, 0.2, 1.1, 2.2])[X[:, 1].astype(int)]
    )


def test_kriging_agrees_with_the_gower_kernel_of_smt():
    (X, y), new = sample(24, 0), sample(9, 1)[0]
    theirs = KRG(
        design_space=DesignSpace([FloatVariable(0, 1), CategoricalVariable(list("abcdefgh"))]),
        categorical_kernel=MixIntKernelType.GOWER,
        theta0=[12.0, 0.7],
        hyper_opt="NoOp",
        print_global=False,
    )
    theirs.set_training_values(X, y)
    theirs.train()
    # Two levels differ in two of our 0/1 columns.
    ours = Encoded(Kriging(theta=[12.0] + [0.35] * 8), [1], bounds=BOUNDS).fit(X, y)
    assert_allclose(ours.predict(new), theirs.predict_values(new).ravel(), atol=1e-6)


def test_the_levels_of_a_category_share_a_length_scale_inside_wrappers_too():
    theta = (
        with_categories(LogResponse(Kriging()), [1])
        .fit(*sample(32, 0))
        .estimator_.estimator_.theta_
    )
    assert np.ptp(theta[1:]) == 0 < abs(theta[0] - theta[1])


def test_the_average_learns_which_levels_are_alike():
    (X, y), (new, actual) = sample(40, 0), sample(400, 1)
    learnt, shared = (
        np.std(with_categories(model, [1]).fit(X, y).predict(new) - actual)
        for model in (GPAverage(), Kriging())
    )
    assert learnt < 0.5 * shared


@pytest.mark.parametrize("model", [Kriging(), GPAverage()], ids=repr)
def test_the_order_of_the_levels_changes_nothing(model):
    X, y = sample(24, 0)
    recoded = np.column_stack([X[:, 0], (3 * X[:, 1] + 5) % 8])
    first, second = (
        clone(with_categories(model, [1])).fit(rows, y).predict(rows * [0.9, 1])
        for rows in (X, recoded)
    )
    assert_allclose(first, second, atol=1e-4)


@pytest.mark.parametrize("retune", [True, False])
def test_a_fold_may_lack_a_level(retune):
    X, y = sample(12, 0)
    score = LeaveOneOut(retune=retune).evaluate(with_categories(Kriging(), [1]), X, y, BOUNDS)
    assert score.rmse < 2
