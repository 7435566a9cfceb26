import numpy as np
import pytest
from smt.problems import HierarchicalGoldstein, MixedCantileverBeam

from testfunctions import SUITES, Function, get


def draws(function, rows=200):
    X = np.random.default_rng(0).uniform(*function.bounds.T, (rows, function.dimension))
    return np.where(np.array(function.kinds) == "continuous", X, X.round())


def test_the_beam_is_that_of_smt():
    X = draws(get("section-beam"))
    from_one = X + np.array([1, 0, 0])  # smt counts the sections from 1.
    expected = MixedCantileverBeam()._evaluate(from_one)
    np.testing.assert_allclose(get("section-beam")(X), expected, rtol=1e-12)


def test_the_ten_curves_have_their_published_minimum():
    grid = np.stack(np.meshgrid(np.linspace(0, 1, 20001), range(10)), axis=-1).reshape(-1, 2)
    assert get("ten-curves")(grid).min() == pytest.approx(-2.329605, abs=2e-6)


def test_the_vessel_has_its_published_cost_at_the_best_design():
    cost = get("pressure-vessel")([[13, 7, 42.0984456, 176.6365958]])
    assert cost == pytest.approx(6059.714335, abs=1e-4)


def test_branin_has_the_values_recorded_from_sb_arch_opt():
    values = get("mixed-branin")([[0.3, 0.6, a, b] for a in (0, 1) for b in (0, 1)])
    np.testing.assert_allclose(values, [-0.60950856, 0.85619658, 5.65713142, -1.79524572], 1e-7)


def test_goldstein_has_the_values_recorded_from_sb_arch_opt():
    values = get("mixed-goldstein")([[30, 0, 0, 2], [95, 0, 2, 1]])
    np.testing.assert_allclose(values, [50.125089982, 41.561760955])


def test_goldstein_is_that_of_smt_but_for_the_two_exponents_that_smt_varies():
    X = draws(get("mixed-goldstein"))
    theirs = np.zeros((len(X), 11))  # Both exponents are 0.
    theirs[:, [2, 3, 7, 8]] = X
    powers = 7.72522e-8 * (X[:, 0] ** 4 - 1) + 7.98772e-6 * ((20 + 30 * X[:, 2]) ** 3 - 1)
    expected = HierarchicalGoldstein()(theirs).ravel() + powers
    np.testing.assert_allclose(get("mixed-goldstein")(X), expected)


@pytest.mark.parametrize("name", SUITES["mixed"])
@pytest.mark.parametrize("value", [0.5, -1, 100])
def test_a_level_that_does_not_exist_is_refused(name, value):
    function = get(name)
    X = draws(function)
    assert np.isfinite(function(X)).all()
    X[0, np.array(function.kinds) != "continuous"] = value
    with pytest.raises(ValueError, match="whole numbers"):
        function(X)


def test_inputs_are_continuous_unless_said_otherwise():
    assert get("branin").kinds == ("continuous", "continuous")
    with pytest.raises(ValueError, match="kinds must give"):
        Function("f", "mixed", sum, ((0, 1),), ("boolean",))
