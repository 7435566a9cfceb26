import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm
from sklearn import metrics as reference
from sklearn.linear_model import BayesianRidge, Ridge

from benchmarks.metrics import MEASURES, crps, fit_and_measure

Z = norm.ppf(0.95)


@pytest.fixture
def rows():
    X = np.random.default_rng(0).random((230, 2))
    y = np.sin(4 * X[:, 0]) + X[:, 1]
    return X[:30], y[:30], X[30:], y[30:]


@pytest.mark.parametrize(("below", "above"), [(1, 1), (0.2, 3), (2, 0), (0, 0)])
@pytest.mark.parametrize("y", [-2.0, 0.0, 0.7])
def test_crps_is_its_integral(below, above, y):
    def law(t):
        deviation = above if t > 0 else below
        return norm.cdf(t / deviation) if deviation else float(t > 0)

    integral, _ = quad(lambda t: (law(t) - (t >= y)) ** 2, -30, 30, points=[0, y])
    arrays = (np.array([value], dtype=float) for value in (y, 0, -Z * below, Z * above))
    assert crps(*arrays) == pytest.approx(integral, abs=1e-8)


def test_measures_agree_with_scikit_learn(rows):
    model, (*_, X, y) = BayesianRidge(), rows
    found = fit_and_measure(model, *rows, {})
    mean, std = model.predict(X, return_std=True)
    losses = [reference.mean_pinball_loss(y, norm.ppf(p, mean, std), alpha=p) for p in (0.05, 0.95)]
    expected = {
        "test_r2": reference.r2_score(y, mean),
        "nrmse": reference.root_mean_squared_error(y, mean) / y.std(),
        "mae": reference.mean_absolute_error(y, mean),
        "max_error": reference.max_error(y, mean),
        "interval_score": 20 * sum(losses),
        "coverage_50": np.mean(abs(y - mean) <= norm.ppf(0.75) * std),
    }
    assert set(found) == set(MEASURES) - {"least_run"}  # which the trial adds
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_a_model_without_uncertainty_is_taken_to_be_certain(rows):
    found = fit_and_measure(Ridge(), *rows, {"spread": lambda y, predicted, std: std.max()})
    assert (found["crps"], found["interval_score"] / 20) == pytest.approx((found["mae"],) * 2)
    assert found["spread"] == 0
    assert "coverage" not in found


def test_a_metric_that_raises_or_edits_its_data_costs_only_its_own_value(rows):
    def vandal(y, predicted):
        y[:] = 0
        raise ValueError

    plug_ins = {"vandal": vandal, "mine": reference.mean_absolute_error}
    found = fit_and_measure(Ridge(), *rows, plug_ins)
    assert np.isnan(found["vandal"])
    assert found["mine"] == pytest.approx(found["mae"])
