import io
import pickle
from importlib.resources import files

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import testfunctions
from testfunctions.rotor.__main__ import main

TABLE = testfunctions.get("rotor-table")


@pytest.fixture(scope="module")
def rotor():
    pytest.importorskip("neuralfoil")
    return testfunctions.get("rotor")


@pytest.mark.parametrize(
    ("X", "y", "rows"), [(TABLE.X, TABLE.y, 220), (TABLE.X_test, TABLE.y_test, 50)]
)
def test_each_part_of_the_table_is_a_latin_hypercube(X, y, rows):
    assert (X.shape, y.shape) == ((rows, 22), (rows,))
    low, high = TABLE.bounds.T
    strata = np.sort((X - low) / (high - low), axis=0) * rows
    assert np.abs(strata - np.arange(rows)[:, None] - 0.5).max() < 0.502  # Inputs are rounded.


def test_the_command_remakes_the_shipped_table(rotor, capsys):
    main()
    remade = capsys.readouterr().out
    shipped = files("testfunctions.rotor").joinpath("table.csv").read_text("utf-8")
    assert remade.splitlines()[0] == shipped.splitlines()[0]
    rows = np.loadtxt(io.StringIO(remade), delimiter=",", skiprows=1)
    np.testing.assert_allclose(rows[:, :-1], np.vstack([TABLE.X, TABLE.X_test]), atol=2e-6)
    np.testing.assert_allclose(rows[:, -1], np.r_[TABLE.y, TABLE.y_test], rtol=1e-6)
    np.testing.assert_array_equal(rotor.bounds, TABLE.bounds)


def test_the_pools_thrusts_are_the_solvers(rotor):
    pool = testfunctions.get("rotor-pool")
    assert (pool.X.shape, pool.X_test.shape) == ((4000, 22), (1000, 22))
    for X, y in (pool.X, pool.y), (pool.X_test, pool.y_test):
        np.testing.assert_allclose(rotor(X[::199]), y[::199], atol=1e-5)


def test_every_variable_changes_thrust_by_half_a_percent_or_more(rotor):
    centre = rotor.bounds.mean(axis=1)
    low, high = (np.where(np.eye(22), end, centre) for end in rotor.bounds.T)
    assert np.abs(rotor(high) / rotor(low) - 1).min() > 0.005


def test_thrust_does_not_depend_on_the_batch(rotor):
    together = rotor(TABLE.X[:70])
    for row in (0, 63, 64, 69):
        assert rotor(TABLE.X[[row]]) == pytest.approx(together[[row]], rel=1e-10)


def test_four_times_the_stations_change_thrust_by_under_one_percent(rotor):
    refined = rotor.formula(TABLE.X[:10].T, stations=(16, 64))
    np.testing.assert_allclose(refined, TABLE.y[:10], rtol=0.01)


@given(corner=arrays(bool, 22), reach=st.floats(0, 1))
def test_designs_out_to_the_corners_give_upward_thrust(rotor, corner, reach):
    design = reach * np.where(corner, *rotor.bounds.T) + (1 - reach) * rotor.bounds.mean(axis=1)
    assert 1 < rotor([design])[0] < 20


def test_the_rotor_is_an_ordinary_function(rotor):
    assert pickle.loads(pickle.dumps(rotor)) == rotor
    assert rotor(np.empty((0, 22))).shape == (0,)
    with pytest.raises(ValueError, match=r"shape \(n, 22\)"):
        rotor(np.zeros(22))
