import pickle
import sys

import numpy as np
import pytest

import testfunctions
from benchmarks import registry
from surrokit.errors import InputError

uqtestfuns = pytest.importorskip("uqtestfuns")

AMONG_OURS = {"Borehole", "Dette8D", "Friedman6D", "Friedman10D", "OTLCircuit", "Piston"}
AMONG_OURS |= {"RobotArm", "UndampedOscillator", "Welch20D", "WingWeight"}
BORROWED = [name for name in testfunctions.SUITES["arena"] if ":" in name]


def test_normal_lognormal_and_uniform_marginals_give_the_boreholes_customary_ranges():
    theirs, ours = testfunctions.get("uqtestfuns:Borehole"), testfunctions.get("borehole")
    np.testing.assert_allclose(theirs.bounds[:3], ours.bounds[:3], rtol=0.005)
    X = np.random.default_rng(0).uniform(*theirs.bounds.T, (20, 8))
    np.testing.assert_allclose(theirs(X), ours(X))


@pytest.mark.parametrize("name", BORROWED)
def test_a_borrowed_function_is_finite_on_its_box_and_can_be_sent_to_workers(name):
    function = pickle.loads(pickle.dumps(registry.function(name)))
    X = np.random.default_rng(0).uniform(*function.bounds.T, (20, function.dimension))
    assert np.isfinite(function(X)).all()


def test_the_arena_follows_its_rule():
    tagged = {"tag": "metamodeling", "output_dimension": 1, "tabulate": False}
    names = {
        name
        for inputs in range(3, 21)
        for name in uqtestfuns.list_functions(input_dimension=inputs, **tagged) or []
    }
    assert {f"uqtestfuns:{name}" for name in names - AMONG_OURS} == set(BORROWED)


def test_parameters_go_to_the_library():
    assert registry.function("uqtestfuns:Ackley", input_dimension=7).dimension == 7


@pytest.mark.parametrize(
    ("name", "message"),
    [("Frank3", "Franke3"), ("CoffeeCup", "150 responses"), ("Ackley", "input_dimension")],
)
def test_a_function_that_cannot_serve_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        registry.function(f"uqtestfuns:{name}")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uqtestfuns", None)
    monkeypatch.delitem(sys.modules, "testfunctions.uq", raising=False)
    with pytest.raises(InputError, match=r"surrobench\[uq\]"):
        registry.function("uqtestfuns:Franke3")
