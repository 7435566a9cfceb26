import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import testfunctions
from testfunctions import SUITES

ANALYTIC = [testfunctions.get(name) for name in SUITES["analytic"]]
each_function = pytest.mark.parametrize("function", ANALYTIC, ids=SUITES["analytic"])


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


@each_function
@given(data=st.data())
def test_a_point_in_the_box_has_one_finite_value_in_any_batch(function, data):
    fractions = data.draw(arrays(float, (3, function.dimension), elements=st.floats(0, 1)))
    low, high = function.bounds.T
    X = low + (high - low) * np.vstack([fractions, 0 * low, 1 + 0 * low])
    X.flags.writeable = False
    with np.errstate(all="raise", under="ignore"):
        y = function(X)
    assert y.shape == (5,)
    assert np.isfinite(y).all()
    np.testing.assert_allclose(y, [function([x])[0] for x in X], rtol=1e-12, atol=1e-10)


@each_function
def test_functions_can_be_sent_to_workers(function):
    assert pickle.loads(pickle.dumps(function)) == function


@each_function
def test_no_points_give_no_values(function):
    assert function(np.empty((0, function.dimension))).shape == (0,)


@each_function
def test_the_manual_lists_each_function(function):
    manual = (Path(__file__).parents[2] / "docs" / "test-functions.md").read_text("utf-8")
    suite = "tuning" if function.name in SUITES["tuning"] else "untuned"
    assert f"| `{function.name}` | {function.kind} | {function.dimension} | {suite} |" in manual


@pytest.mark.parametrize("shape", [(), (2,), (4, 3), (4, 1), (4, 2, 1)])
def test_a_wrong_shape_is_refused(shape):
    with pytest.raises(ValueError, match=r"branin takes an array of shape \(n, 2\)"):
        testfunctions.get("branin")(np.zeros(shape))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_non_finite_inputs_are_refused(value):
    with pytest.raises(ValueError, match="finite inputs"):
        testfunctions.get("branin")([[0, value]])


def test_editing_the_bounds_does_not_change_the_catalogue():
    testfunctions.get("forrester").bounds[:] = 7
    assert testfunctions.get("forrester").bounds.tolist() == [[0, 1]]


def test_an_unknown_name_is_a_key_error():
    with pytest.raises(KeyError, match="brannin"):
        testfunctions.get("brannin")


def test_every_function_is_in_exactly_one_half_of_the_split():
    assert sorted(SUITES["tuning"] + SUITES["untuned"]) == sorted(SUITES["analytic"])
    assert {*SUITES["paper"], "forrester"} <= set(SUITES["tuning"])
    others = {*SUITES["mixed"], "rotor", "rotor-table", "rotor-pool"}
    assert set(testfunctions.names()) == {*SUITES["analytic"], *others}


def test_no_formula_appears_twice():
    assert len({function.formula for function in ANALYTIC}) == len(ANALYTIC)


def test_all_but_the_live_rotor_need_numpy_alone():
    result = run_python(
        "import sys; sys.modules.update(dict.fromkeys(['scipy', 'neuralfoil', 'pydoe']))\n"
        "import testfunctions; print(testfunctions.get('rotor-table').dimension)"
    )
    assert result.stdout == "22\n"


def test_the_live_rotor_names_its_extra():
    result = run_python(
        "import sys; sys.modules['neuralfoil'] = None\n"
        "import testfunctions; testfunctions.get('rotor')"
    )
    assert "ImportError: The live rotor needs the 'rotor' extra" in result.stderr
